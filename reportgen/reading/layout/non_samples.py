"""Recognises the rows around a table's samples: notes, labelled statistics and repeated headers."""

import re

import numpy as np

from reportgen.portable.text import tidy
from reportgen.reading.cells.values import is_quantity, is_word
from reportgen.reading.files.grid import Grid
from reportgen.reading.layout.header import Header
from reportgen.reading.names import name_key

NOTE = re.compile(r"(notes?|source|备注|注|说明|(数据|资料)?来源)\d*[:.、]|制表|填表|审核人")
DASHES = re.compile(r"[-–—/=]*")
# These can be real categories too, so they count only at the end and where they do not recur.
TOTALS = {
    *("合计", "总计", "小计", "总和", "平均值", "均值", "标准差", "方差", "中位数", "众数", "极差"),
    *("最大值", "最小值", "最高分", "最低分", "平均分", "及格率", "优秀率", "变异系数"),
    *("total", "totals", "subtotal", "grandtotal"),
}  # fmt: skip
# And these only in a column of names.
STATISTICS = {
    *("平均", "最高", "最低", "sum", "average", "avg", "mean", "median", "count", "variance"),
    *("min", "max", "minimum", "maximum", "sd", "std", "stdev", "stddev", "sem", "cv", "cv%"),
}
# Yearbooks number their columns in a row under the header: 甲, 乙, 1, 2, 3.
COLUMN_LABELS = ("甲", "乙", "丙", "丁", "栏次")
# A last row's label is compared with those of so many rows.
COMPARED_ROWS = 100
# In a column of names, more than this share of the cells differ.
DISTINCT_SHARE = 0.8


def sample_rows(
    grid: Grid, filled: np.ndarray, header: Header, body: np.ndarray, keeps_totals: bool
) -> np.ndarray:
    """The rows of `body` without repeated headers, a rule at the top, and the footer."""
    body = _without_repeated_headers(grid, header, body)
    if len(body) > 1 and all(DASHES.fullmatch(tidy(cell)) for cell in grid.cells[body[0]]):
        body = body[1:]  # A rule under the header, or a row of units in which no column has one.
    if len(body) > 1 and _numbers_the_columns(list(map(tidy, grid.cells[body[0]]))):
        body = body[1:]
    end = len(body)
    while end > 1 and _is_footer(grid, filled, header, body[:end], keeps_totals):
        end -= 1
    return body[:end]


def _numbers_the_columns(cells: list[str]) -> bool:
    """Whether a row reads (1), (2), (3); or 1, 2, 3 beside a label such as 甲."""
    numbers = [name_key(cell) for cell in cells if cell and cell not in COLUMN_LABELS]
    if len(numbers) < 3:
        return False
    counting = range(1, len(numbers) + 1)
    if numbers == [f"({number})" for number in counting]:
        return True
    has_label = not set(cells).isdisjoint(COLUMN_LABELS)
    return has_label and numbers == list(map(str, counting))


def _without_repeated_headers(grid: Grid, header: Header, body: np.ndarray) -> np.ndarray:
    for row in header.rows:
        same = body
        for column in np.flatnonzero(grid.cells[row] != ""):
            same = same[grid.cells[same, column] == grid.cells[row, column]]
        body = np.setdiff1d(body, same, assume_unique=True)
    return body


def _is_footer(
    grid: Grid, filled: np.ndarray, header: Header, body: np.ndarray, keeps_totals: bool
) -> bool:
    """Whether the last of these rows is no sample. Other totals are found from their numbers."""
    row = body[-1]
    column = int(filled[row].argmax())
    label = grid.cells[row, column]
    above = grid.cells[body[-COMPARED_ROWS:-1], column]
    key = name_key(tidy(label))
    if key.rstrip(":") in TOTALS:
        return not keeps_totals and label not in above.tolist()
    if key.rstrip(":") in STATISTICS:
        return not keeps_totals and len(set(above)) > DISTINCT_SHARE * len(above)
    if NOTE.match(key):
        return True
    if any(map(is_quantity, grid.cells[row, header.quantities])):
        return False
    return _is_note(grid, filled, header, row, body[-2])


def _is_note(grid: Grid, filled: np.ndarray, header: Header, row: int, above: int) -> bool:
    """Whether a row has just a cell or two of words, and stands apart from the row `above`."""
    cells = grid.cells[row, filled[row]]
    column = int(filled[row].argmax())
    width = max(int(filled[above].sum()), sum(map(bool, header.names)))
    if len(cells) >= width or len(cells) > 2 or not all(map(is_word, cells)):
        return False
    follows_a_gap = row > above + 1
    is_short_line = grid.widths is not None and grid.widths[row] < width
    usual_length = len(tidy(grid.cells[above, column]))
    is_sentence = len(cells) == 1 and len(tidy(cells[0])) > 2 * usual_length + 4
    return bool(follows_a_gap or column in header.quantities or is_short_line or is_sentence)
