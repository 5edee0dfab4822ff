"""Sizes a table's columns from its text, so that all formats break it alike. Widths are in em."""

import re
from typing import NamedTuple

from reportgen.document.pandoc import Node, plain_text
from reportgen.language.fonts import BUNDLED, CJK, width

CELL_PADDING = 1.1
# A narrower table is stretched to this share of the line.
LEAST_TABLE_SHARE = 0.7
# Text columns are set flush left from this width.
LONG_CELL = 11
# Text gets this much more room than it measures, and a column's head more again.
TEXT_ALLOWANCE = 1.03
HEAD_ALLOWANCE = 1.1
# Chinese can break anywhere, so a head in it may be wrapped down to this width.
WRAPPED_CHINESE_HEAD = 4
SHORT_TABLE_ROWS = 10
SHORT_TABLE_CHARACTERS = 750
TWO_LETTERS = re.compile(r"[^\W\d]{2}")
TEX_COMMAND = re.compile(r"\\[a-zA-Z]+")


class Columns(NamedTuple):
    """Each column's alignment, and its width as a share of the line."""

    aligns: list[str]
    widths: list[float]


def fit_columns(table: Node, line: float) -> Columns:
    """The columns of a Tabular on a line of this width. Heads wrap before any cell does."""
    aligns = []
    unwrapped = []
    needs = []
    heads = list(map(plain_text, table["header"]))
    for column, head in enumerate(heads):
        cells = [plain_text(row[column]) for row in table["rows"]]
        need = max(map(_ems, cells), default=0)
        needs.append(need)
        aligns.append(_alignment(cells, need))
        unwrapped.append(_column_width(need, _ems(head)))
    natural = unwrapped
    if sum(unwrapped) > line:
        natural = list(map(_column_width, needs, map(_wrapped_ems, heads), strict=True))
    widths = _shrunk(natural, line)
    stretch = max(LEAST_TABLE_SHARE * line / sum(widths), 1)
    return Columns(aligns, [round(ems * stretch / line, 4) for ems in widths])


def is_short(n_rows: int, content: str) -> bool:
    """A short table stays on one page. A longer one may run over, and so leaves no large gap."""
    return n_rows <= SHORT_TABLE_ROWS and len(content) < SHORT_TABLE_CHARACTERS


def _alignment(cells: list[str], widest: float) -> str:
    if widest > LONG_CELL and any(map(_has_words, cells)):
        return "left"
    return "center"


def _has_words(cell: str) -> bool:
    """A range such as "1 to 5" counts as a number."""
    return TWO_LETTERS.search(cell.replace(" to ", "")) is not None


def _column_width(widest_cell: float, head: float) -> float:
    return max(widest_cell, HEAD_ALLOWANCE * head) + CELL_PADDING


def _ems(words: str) -> float:
    """A formula's command, such as \\alpha, counts as one letter."""
    return TEXT_ALLOWANCE * width(TEX_COMMAND.sub("x", words), BUNDLED["latin"])


def _wrapped_ems(head: str) -> float:
    if CJK.search(head):
        return min(_ems(head), WRAPPED_CHINESE_HEAD)
    return max(map(_ems, head.split() or [""]))


def _shrunk(widths: list[float], line: float) -> list[float]:
    """Narrow the widest columns first, until the table fits."""
    room = line
    cap = max(widths)
    for n_placed, narrowest in enumerate(sorted(widths)):
        n_left = len(widths) - n_placed
        if narrowest * n_left > room:
            cap = room / n_left
            break
        room -= narrowest
    return [min(ems, cap) for ems in widths]
