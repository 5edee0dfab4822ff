"""The facts for the checklist beside the paper: how much is stock text, and what is still to do."""

import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from reportgen.document.chapters import Chapters
from reportgen.document.edition import Edition
from reportgen.document.marks import EXHIBITS
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import plain_text
from reportgen.document.shortening import Shortened
from reportgen.document.stale_numbers import NumberCheck, StaleNumber, TypedNumber
from reportgen.language.fonts import CJK, beyond_tex, lacking
from reportgen.results.answer import TableAnswer
from reportgen.results.document import Document

PROSE = ("Para", "OrderedList", "BulletList", "BlockQuote")
FILLED_IN = re.compile(r"“[^”]*”|−?\d[\d.]*%?")


class ChecklistFacts(NamedTuple):
    """The variables of checklist.md.j2."""

    rare: list[str]
    """Characters that TeX's usual fonts may lack."""
    shares: list[list[Any]]
    """Per section: its title, its characters of running text, the stock share and the team's."""
    untranslated: list[str]
    """Columns that put Chinese into a paper in another language."""
    undrawable: list[str]
    """Characters that no bundled font has."""
    stale: list[StaleNumber]
    untraced: list[TypedNumber]
    """The team's numbers whose results have changed, and those that are no result."""
    news: dict[str, list[str]]
    """By rewritten file, the stock sentences that have changed in more than their numbers."""
    shortening: dict[str, int]
    """`pages`, `most_pages`, `n_passages` and `is_moved`."""
    exhibits: list[list[str]]
    """The label, the caption and the key of each table, figure and equation; of one that is left out, the key."""


def checklist_facts(
    results: Document,
    document: Numbered,
    from_team: Counter[str],
    shortening: Shortened,
    numbers: NumberCheck,
) -> ChecklistFacts:
    """What the checklist says of a paper. `from_team` counts the team's characters by section."""
    text = plain_text(document.blocks)
    return ChecklistFacts(
        rare=beyond_tex(text) if "tex" in document.edition.paper.formats else [],
        shares=_shares(results, document, from_team),
        untranslated=_untranslated(results, document.edition),
        undrawable=lacking(text),
        stale=numbers.stale,
        untraced=numbers.untraced,
        news=numbers.news,
        shortening={
            name: getattr(shortening, name)
            for name in ("pages", "most_pages", "n_passages", "is_moved")
        },
        exhibits=[
            [block["label"], plain_text(block.get("caption", [])), block["key"]]
            for block in document.blocks
            if block["t"] in EXHIBITS and block["key"]
        ]
        + [["—", "", key] for key in sorted(shortening.left_out)],
    )


def _shares(results: Document, document: Numbered, from_team: Counter[str]) -> list[list[Any]]:
    percent = document.edition.terms.numbers.percent
    rows = []
    for key, text in _running_text(document).items():
        team = min(from_team[key] / len(text), 1)
        stock = max(len(FILLED_IN.sub("", text)) / len(text) - team, 0)
        title = section_title(key, results, document.edition)
        rows.append([title, len(text), percent(stock, 0), percent(team, 0)])
    return rows


def _running_text(document: Numbered) -> dict[str, str]:
    """Each section's prose, without its spaces."""
    texts: dict[str, str] = defaultdict(str)
    section = ""
    for block in document.blocks:
        if block["t"] == "Section":
            section = block["key"]
        is_prose = block["t"] in PROSE or block.get("kind") == "continued"
        if section and is_prose:
            texts[section] += re.sub(r"\s", "", plain_text(block))
    return texts


def section_title(key: str, results: Document, edition: Edition) -> str:
    """A question's own sections have keys such as q2-data."""
    question, name = re.fullmatch(r"(?:q(\d+)-)?(.*)", key).groups()  # type: ignore[union-attr]
    words = edition.words(results.questions[int(question or 1) - 1])
    title = words.values["sections"].get(name, name)
    if not question:
        return title
    return f"{title} ({Chapters(results, edition).label(int(question) - 1)})"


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
            texts = [words.titled(column.name)]
            texts += [words.level(column.name, level) for level in column.levels]
            if CJK.search("".join(texts)):
                found.append(column.name)
    return list(dict.fromkeys(found))
