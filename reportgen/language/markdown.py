"""Text as Markdown that shows just that text, and a team's Markdown as pandoc needs it."""

import re
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from reportgen.errors import refusal
from reportgen.language.fonts import CJK
from reportgen.language.numbers import Number

PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# As entities, these spaces survive the pass that closes up Chinese text.
SPACE_IN_CHINESE = re.compile(
    rf"(?<={CJK.pattern}) (?={CJK.pattern})|(?<=[\uff00-\uffef]) | (?=[\uff00-\uffef])"
)
# Formulas and code are matched too, so that they are left as they are.
OUTSIDE_DOLLARS = re.compile(
    r"\$\$.*?\$\$|```.*?```|^\\begin\{((?:align|equation|gather|eqnarray|multline)\*?)\}.*?\\end\{\1\}",
    re.DOTALL | re.MULTILINE,
)


def escape(value: object) -> Markup:
    """Any value as Markdown that shows just that text."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, Number | int | float):
        return Markup(str(value))
    text = PUNCTUATION.sub(r"\\\g<0>", re.sub(r"[\x00-\x1f]+", " ", str(value)))
    return Markup(SPACE_IN_CHINESE.sub("&#32;", text))


def pipe_table(header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> str:
    """A Markdown table whose cells show just their text."""
    if any(len(row) != len(header) for row in rows):
        raise refusal(
            f"every row needs {len(header)} cells, as the header has",
            f"每行须与表头一样有 {len(header)} 格",
        )
    lines = [
        "|".join(f" {escape(cell)} " for cell in row).replace("\n", " ") for row in (header, *rows)
    ]
    return "\n".join(f"|{line}|" for line in (lines[0], "|".join("-" * len(header)), *lines[1:]))


def tidied(markdown: str) -> str:
    """The team's Markdown without comments, with LaTeX's brackets as dollars, and 3*4*5 intact."""
    text = re.sub(r"<!--.*?-->", "", markdown, flags=re.DOTALL)
    text = re.sub(r"\\\((.+?)\\\)", lambda own: f"${own[1].strip()}$", text)
    text = re.sub(r"(?ms)^\\\[(.+?)\\\]$", r"$$\1$$", text)
    text = OUTSIDE_DOLLARS.sub(lambda own: f"\n$${own[0]}$$\n" if own[1] else own[0], text)
    parts = re.split(r"(\$\$.*?\$\$|\$[^$\n]*\$|`+[^`]*`+)", text, flags=re.DOTALL)
    parts[::2] = [re.sub(r"(?<=\d)\*(?=\d)", r"\\*", own) for own in parts[::2]]
    return "".join(parts).strip()
