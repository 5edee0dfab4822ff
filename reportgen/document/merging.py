"""Joins the questions' lists of assumptions, strengths or weaknesses into one."""

import re
from collections import defaultdict

from markupsafe import Markup

from reportgen.document.chapters import Chapters
from reportgen.language.markdown import escape

ITEM_START = re.compile(r"^1\. ", re.MULTILINE)


def merged_lists(lists: dict[int, Markup], chapters: Chapters) -> Markup:
    """`lists` has each question's Markdown by its position. An item's first line is its lead."""
    details: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    other_text = []
    for position, text in lists.items():
        before, *items = ITEM_START.split(str(text))
        if before.strip():
            other_text.append(f"{before}\n\n")
        for item in items:
            lead, _, detail = item.partition("\n")
            details[lead.strip()][" ".join(detail.split())].append(position)
    lines = []
    for lead, by_detail in details.items():
        lines.append(f"1. {_item(lead, by_detail, chapters)}\n")
    return Markup("".join([*other_text, *lines]))


def _item(lead: str, by_detail: dict[str, list[int]], chapters: Chapters) -> str:
    """Each question is named beside the last that is said of it."""
    if len(chapters.results.questions) == 1:
        return " ".join([lead, *by_detail])
    if "" in by_detail:
        lead = _about(
            lead, [position for some in by_detail.values() for position in some], chapters
        )
    told = [
        _about(detail, positions, chapters) for detail, positions in by_detail.items() if detail
    ]
    return " ".join([lead, *told])


def _about(sentence: str, positions: list[int], chapters: Chapters) -> str:
    """The sentence, with the questions in brackets before its full stop."""
    words = sentence.removesuffix(".").removesuffix("。")
    stop = sentence[len(words) :]
    if words.endswith("\\"):
        words, stop = words[:-1], f"\\{stop}"
    brackets = chapters.edition.terms.term("words.about", questions=chapters.labels(positions))
    return f"{words}{escape(brackets)}{stop}"
