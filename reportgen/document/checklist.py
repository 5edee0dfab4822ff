"""The facts for the checklist beside the paper: how much is stock text, and what is still to do."""

import re
from collections import Counter, defaultdict
from typing import Any

from reportgen.document.edition import Edition
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import plain_text
from reportgen.language.fonts import CJK, beyond_tex, lacking
from reportgen.results.answer import TableAnswer
from reportgen.results.document import Document

PROSE = ("Para", "OrderedList", "BulletList", "BlockQuote")
FILLED_IN = re.compile(r"“[^”]*”|−?\d[\d.]*%?")


def checklist_facts(
    results: Document, document: Numbered, from_team: Counter[str]
) -> dict[str, Any]:
    text = plain_text(document.blocks)
    return {
        "rare": beyond_tex(text) if "tex" in document.edition.paper.formats else [],
        "shares": _shares(results, document, from_team),
        "untranslated": _untranslated(results, document.edition),
        "undrawable": lacking(text),
    }


def _shares(results: Document, document: Numbered, from_team: Counter[str]) -> list[list[Any]]:
    """Per section: its characters of running text, the stock share and the team's share."""
    texts: dict[str, str] = defaultdict(str)
    section, percent = "", document.edition.terms.numbers.percent
    for block in document.blocks:
        section = block["key"] if block["t"] == "Section" else section
        if section and (block["t"] in PROSE or block.get("kind") == "continued"):
            texts[section] += re.sub(r"\s", "", plain_text(block))
    rows = []
    for name, text in texts.items():
        team = min(from_team[name] / len(text), 1)
        stock = max(len(FILLED_IN.sub("", text)) / len(text) - team, 0)
        rows.append(
            [
                _section_title(name, results, document.edition),
                len(text),
                percent(stock, 0),
                percent(team, 0),
            ]
        )
    return rows


def _section_title(key: str, results: Document, edition: Edition) -> str:
    """A question's own sections have keys such as q2-data."""
    question, name = re.fullmatch(r"(?:q(\d+)-)?(.*)", key).groups()  # type: ignore[union-attr]
    words = edition.words(results.questions[int(question or 1) - 1])
    title = words.values["sections"].get(name, name)
    return (
        f"{title} ({edition.terms.term('words.question', number=question)})" if question else title
    )


def _untranslated(results: Document, edition: Edition) -> list[str]:
    """Columns whose name or categories would put Chinese into a paper in another language."""
    if edition.terms.values["chinese"]:
        return []
    found = []
    for answer in results.questions:
        if not isinstance(answer, TableAnswer):
            continue
        words = edition.words(answer)
        for column in answer.data.columns:
            texts = [
                words.titled(column.name),
                *(words.level(column.name, own) for own in column.levels),
            ]
            found += [column.name] if CJK.search("".join(texts)) else []
    return list(dict.fromkeys(found))
