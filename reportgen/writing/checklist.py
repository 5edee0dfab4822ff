"""The facts for the checklist beside the paper: how much is stock text, and what is still to do."""

import re
from collections import Counter
from typing import Any

from reportgen.wording.fonts import CJK, lacking
from reportgen.writing.manuscript import Manuscript
from reportgen.writing.numbering import Numbered
from reportgen.writing.pandoc import plain_text

PROSE = ("Para", "OrderedList", "BulletList", "BlockQuote")


def checklist_facts(manuscript: Manuscript, document: Numbered) -> dict[str, Any]:
    return {
        "shares": _shares(manuscript, document),
        "untranslated": _untranslated(manuscript),
        "undrawable": lacking(plain_text(document.blocks)),
    }


def _shares(manuscript: Manuscript, document: Numbered) -> list[list[Any]]:
    """Per section: its characters of running text, the stock share and the team's share.

    What is neither a filled-in value nor the team's is stock.
    """
    sizes: Counter[str] = Counter()
    section, percent = "", manuscript.edition.terms.numbers.percent
    for block in document.blocks:
        section = block["key"] if block["t"] == "Section" else section
        if block["t"] in PROSE:
            sizes[section] += len(re.sub(r"\s", "", plain_text(block)))
    return [
        [
            name,
            size,
            percent(
                max(1 - (manuscript.from_team[name] + manuscript.from_results[name]) / size, 0), 0
            ),
            percent(min(manuscript.from_team[name] / size, 1), 0),
        ]
        for name, size in sizes.items()
        if name and size
    ]


def _untranslated(manuscript: Manuscript) -> list[str]:
    """Columns whose name or categories would put Chinese into a paper in another language."""
    if manuscript.edition.terms.values["chinese"]:
        return []
    found = []
    for analysis in manuscript.results.questions:
        words = manuscript.edition.words(analysis)
        for column in analysis.data.columns:
            texts = [
                words.titled(column.name),
                *(words.level(column.name, own) for own in column.levels),
            ]
            found += [column.name] if CJK.search("".join(texts)) else []
    return list(dict.fromkeys(found))
