"""Recognises the rows around a table's samples: notes, labelled statistics and repeated headers."""

import re

import numpy as np

from reportgen.portable.text import tidy
from reportgen.reading.cells.values import is_quantity
from reportgen.reading.files.grid import Grid
from reportgen.reading.layout.header import Header, is_word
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
LABEL_NUMBERS = ("", "甲", "乙", "丙", "丁", "栏次")


def sample_rows(
    grid: Grid, filled: np.ndarray, header: Header, body: np.ndarray, keeps_totals: bool
) -> np.ndarray:
    body = _without_repeated_headers(grid, header, body)
    if len(body) > 1 and all(DASHES.fullmatch(tidy(cell)) for cell in grid.cells[body[0]]):
        body = body[1:]  # A rule under the header, or a row of units in which no column has one.
    if len(body) > 1 and _numbers_the_columns([tidy(cell) for cell in grid.cells[body[0]]]):
        body = body[1:]
    end = len(body)
    while end > 1 and _is_footer(grid, filled, header, body[:end], keeps_totals):
        end -= 1
    return body[:end]


def _numbers_the_columns(cells: list[str]) -> bool:
    numbers = [name_key(cell) for cell in cells if cell not in LABEL_NUMBERS]
    counting = [str(at + 1) for at in range(len(numbers))]
    in_brackets = numbers == [name_key(f"({own})") for own in counting] and numbers != counting
    has_label = any(cell in LABEL_NUMBERS[1:] for cell in cells)
    return len(numbers) >= 3 and (in_brackets or (has_label and numbers == counting))


def _word(cell: object) -> str:
    return name_key(tidy(cell)).rstrip(":")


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
    row, column = body[-1], int(filled[body[-1]].argmax())
    label, above = grid.cells[row, column], grid.cells[body[-100:-1], column]
    if _word(label) in TOTALS:
        return not keeps_totals and label not in above.tolist()
    if _word(label) in STATISTICS:
        return not keeps_totals and len(set(above)) > 0.8 * len(above)
    if NOTE.match(name_key(tidy(label))):
        return True
    if any(is_quantity(cell) for cell in grid.cells[row, header.quantities]):
        return False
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
