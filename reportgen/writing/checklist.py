"""The facts for the checklist beside the paper: how much is stock text, and what is still to do."""

import re
from collections import defaultdict
from typing import Any

from reportgen.wording.fonts import CJK, lacking
from reportgen.writing.manuscript import Manuscript
from reportgen.writing.numbering import Numbered
from reportgen.writing.pandoc import plain_text

PROSE = ("Para", "OrderedList", "BulletList", "BlockQuote")
FILLED_IN = re.compile(r"“[^”]*”|−?\d[\d.]*%?")


def checklist_facts(manuscript: Manuscript, document: Numbered) -> dict[str, Any]:
    return {
        "shares": _shares(manuscript, document),
        "untranslated": _untranslated(manuscript),
        "undrawable": lacking(plain_text(document.blocks)),
    }


def _shares(manuscript: Manuscript, document: Numbered) -> list[list[Any]]:
    """Per section: its characters of running text, the stock share and the team's share."""
    texts: dict[str, str] = defaultdict(str)
    section, percent = "", manuscript.edition.terms.numbers.percent
    for block in document.blocks:
        section = block["key"] if block["t"] == "Section" else section
        if section and (block["t"] in PROSE or block.get("kind") == "continued"):
            texts[section] += re.sub(r"\s", "", plain_text(block))
    rows = []
    for name, text in texts.items():
        team = min(manuscript.from_team[name] / len(text), 1)
        stock = max(len(FILLED_IN.sub("", text)) / len(text) - team, 0)
        rows.append([name, len(text), percent(stock, 0), percent(team, 0)])
    return rows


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
