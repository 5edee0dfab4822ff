"""Recognises the rows under a header that are no samples: notes, totals and repeated headers."""

import re

import numpy as np

from reportgen.tables.grid import Grid
from reportgen.tables.header import Header, is_word
from reportgen.tables.names import name_key, tidy
from reportgen.tables.values import is_quantity, parse_number

NOTE = re.compile(r"(notes?|source|备注|注|说明|(数据|资料)?来源)\d*[:.、]|制表|填表|审核人")
DASHES = re.compile(r"[-–—/=]*")
TOTALS = {
    "合计",
    "总计",
    "小计",
    "总和",
    "平均值",
    "均值",
    "标准差",
    "方差",
    "最大值",
    "最小值",
    "中位数",
}
TOTALS |= {"total", "totals", "subtotal", "grandtotal"}
# These can be real categories too, so they count only at the end and in a column of names.
STATISTICS = {"平均", "sum", "average", "mean", "median", "min", "max", "sd", "std", "count"}
FIRST_LETTERS = frozenset(word[0] for word in TOTALS) | frozenset("TSG ")
SUMMED_ROWS = 20_000


def sample_rows(grid: Grid, filled: np.ndarray, header: Header, body: np.ndarray) -> np.ndarray:
    body = _without_repeated_headers(grid, header, body)
    if len(body) > 1 and all(DASHES.fullmatch(tidy(cell)) for cell in grid.cells[body[0]]):
        body = body[1:]  # A rule under the header, or a row of units in which no column has one.
    leading = grid.cells[body, filled.argmax(axis=1)[body]]
    totals = [at for at, cell in enumerate(leading) if is_total(cell)]
    body = np.delete(body, totals) if len(totals) < (len(body) + grid.n_omitted) / 2 else body
    end = len(body)
    while end > 1 and _is_footer(grid, filled, header, body[:end]):
        end -= 1
    return body[:end]


def _word(cell: object) -> str:
    return name_key(tidy(cell)).rstrip(":")


def is_total(cell: object) -> bool:
    return isinstance(cell, str) and cell[:1] in FIRST_LETTERS and _word(cell) in TOTALS


def _without_repeated_headers(grid: Grid, header: Header, body: np.ndarray) -> np.ndarray:
    for row in header.rows:
        same = body
        for column in np.flatnonzero(grid.cells[row] != ""):
            same = same[grid.cells[same, column] == grid.cells[row, column]]
        body = np.setdiff1d(body, same, assume_unique=True)
    return body


def _is_footer(grid: Grid, filled: np.ndarray, header: Header, body: np.ndarray) -> bool:
    """Whether the last of these rows is no sample."""
    row, column = body[-1], int(filled[body[-1]].argmax())
    first = _word(grid.cells[row, column])
    if first in STATISTICS:
        above = grid.cells[body[-50:-1], column]
        return len(set(above)) > 0.8 * len(above)
    if NOTE.match(name_key(tidy(grid.cells[row, column]))):
        return True
    if any(is_quantity(cell) for cell in grid.cells[row, header.quantities]):
        return _adds_up(grid, filled, header, body)
    return _is_note(grid, filled, header, row, body[-2])


def _is_note(grid: Grid, filled: np.ndarray, header: Header, row: int, above: int) -> bool:
    cells, column = grid.cells[row, filled[row]], int(filled[row].argmax())
    width = max(int(filled[above].sum()), sum(map(bool, header.names)))
    if len(cells) >= width or len(cells) > 2 or not all(map(is_word, cells)):
        return False
    short_line = grid.widths is not None and grid.widths[row] < width
    sentence = (
        len(cells) == 1 and len(tidy(cells[0])) > 2 * len(tidy(grid.cells[above, column])) + 4
    )
    return bool(row > above + 1 or column in header.quantities or short_line or sentence)


def _adds_up(grid: Grid, filled: np.ndarray, header: Header, body: np.ndarray) -> bool:
    """A total without a label: its first cell is blank, and its numbers are the columns' sums."""
    row, above = body[-1], body[:-1]
    if (
        filled[row].argmax() <= filled[above[-1]].argmax()
        or not 4 < len(body) + grid.n_omitted < SUMMED_ROWS
    ):
        return False
    columns = [column for column in header.quantities if filled[row, column]][:3]
    parsed = [[parse_number(tidy(cell)) for cell in line] for line in grid.cells[body][:, columns]]
    numbers = np.array([[own[0] if own else 0.0 for own in line] for line in parsed])
    return bool(
        numbers[-1].any() and np.allclose(numbers[-1], numbers[:-1].sum(axis=0), rtol=1e-3, atol=0)
    )
