"""Text as Markdown that shows just that text, and a team's Markdown as pandoc needs it."""

import re
from collections.abc import Callable, Sequence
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
FORMULA_OR_CODE = re.compile(r"(\$\$.*?\$\$|\$[^$\n]*\$|`+[^`]*`+)", re.DOTALL)


def escape(value: object) -> Markup:
    """Any value as Markdown that shows just that text."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, Number | int | float):
        return Markup(str(value))
    text = re.sub(r"[\x00-\x1f]+", " ", str(value))
    text = PUNCTUATION.sub(r"\\\g<0>", text)
    return Markup(SPACE_IN_CHINESE.sub("&#32;", text))


def pipe_table(header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> str:
    """A Markdown table whose cells show just their text."""
    if any(len(row) != len(header) for row in rows):
        raise refusal(
            f"every row needs {len(header)} cells, as the header has",
            f"每行须与表头一样有 {len(header)} 格",
        )
    rule = "|" + "|".join("-" * len(header)) + "|"
    return "\n".join([_table_line(header), rule, *map(_table_line, rows)])


def _table_line(row: Sequence[Any]) -> str:
    cells = "|".join(f" {escape(cell)} " for cell in row)
    return "|" + cells.replace("\n", " ") + "|"


def _inline_formula(match: re.Match[str]) -> str:
    return f"${match[1].strip()}$"


def _environment_in_dollars(match: re.Match[str]) -> str:
    is_environment = match[1] is not None
    if is_environment:
        return f"\n$${match[0]}$$\n"
    return match[0]


def tidied(markdown: str) -> str:
    """The team's Markdown without comments, with LaTeX's brackets as dollars, and 3*4*5 intact."""
    text = re.sub(r"<!--.*?-->", "", markdown, flags=re.DOTALL)
    text = re.sub(r"\\\((.+?)\\\)", _inline_formula, text)
    text = re.sub(r"(?ms)^\\\[(.+?)\\\]$", r"$$\1$$", text)
    text = OUTSIDE_DOLLARS.sub(_environment_in_dollars, text)
    return outside_formulas(text, lambda prose: re.sub(r"(?<=\d)\*(?=\d)", r"\\*", prose)).strip()


def outside_formulas(markdown: str, change: Callable[[str], str]) -> str:
    """The Markdown with each stretch between its formulas and its code changed."""
    parts = FORMULA_OR_CODE.split(markdown)
    parts[::2] = map(change, parts[::2])
    return "".join(parts)
