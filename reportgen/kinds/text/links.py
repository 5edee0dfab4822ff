"""Finds the pictures, the CSV tables and the headings in a chapter's Markdown."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote

from reportgen.file_names import file_within

# Code, formulas and comments are matched first, so that nothing inside them is taken for a link.
CODE = r"^[ \t]*(?P<fence>```+|~~~+)(?s:.*?)^[ \t]*(?P=fence)|`[^`\n]+`"
DISPLAYED = r"\$\$(?s:.*?)\$\$"
INLINE = r"(?<!\\)\$(?!\s)[^$\n]+(?<!\s)\$(?!\d)"
CODE_OR_FORMULA = f"{CODE}|{DISPLAYED}|{INLINE}"
UNTOUCHED = f"{CODE_OR_FORMULA}|<!--(?s:.*?)-->"
LINK = (
    r"(?P<shown>!?)\[(?P<caption>(?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]"
    r"\(<?(?P<source>(?:[^()<>\n]|\([^()\n]*\))+?)>?(?: \"[^\"\n]*\")?\)"
    r"(?P<attributes>\{[^{}\n]*\})?"
)
HEADING = r"^(?P<marks>#{1,6}) +(?P<words>.*)$"


def find_all(pattern: str, markdown: str, skipped: str = UNTOUCHED) -> list[re.Match[str]]:
    """The matches of a pattern, such as LINK, outside of what is `skipped`."""
    matches = re.finditer(f"{skipped}|(?P<found>{pattern})", markdown, re.MULTILINE)
    return [match for match in matches if match["found"] is not None]


def replace_all(
    pattern: str, markdown: str, new: Callable[[re.Match[str]], str], skipped: str = UNTOUCHED
) -> str:
    """The Markdown with each match that `find_all` gives replaced."""
    for match in reversed(find_all(pattern, markdown, skipped)):
        markdown = markdown[: match.start()] + new(match) + markdown[match.end() :]
    return markdown


def shown_sources(markdown: str) -> list[str]:
    """What stands in the brackets of each `![caption](source)`."""
    return [link["source"] for link in find_all(LINK, markdown) if link["shown"]]


def file_of(source: str, chapter: Path) -> Path | None:
    """The file that a link names, unless it is missing or lies outside the chapter's folder."""
    return file_within(chapter.parent, unquote(source).replace("\\", "/"))
