"""Refuses what is not one regular table: ragged lines, stacked blocks, or blocks side by side."""

from collections import Counter

import numpy as np

from reportgen.errors import refusal
from reportgen.reading.cells.values import is_word
from reportgen.reading.files.grid import Grid
from reportgen.reading.layout.header import Header
from reportgen.reading.names import column_letter

# A table has at most a stray row of words among its numbers; a stack of blocks has many.
MOST_HEADING_ROWS = 2
CHECKED_ROWS = 2_000
# A heading is recognised in this many number columns, from the right.
CHECKED_COLUMNS = 3
# A block with less than this share of its neighbour's rows is a table of its own.
SHORTER_SHARE = 0.9


def check_widths(grid: Grid, header: Header, body: np.ndarray, where: str) -> None:
    """Refuses a line with a field too few or too many: its values would sit in wrong columns."""
    if grid.widths is None:
        return
    widths = grid.widths[body]
    if grid.source.separator == " ":
        # A space at the end of a line starts no field.
        widths = np.where(grid.cells[body, widths - 1] == "", widths - 1, widths)
    usual = Counter(widths.tolist()).most_common(1)[0][0]
    n_named = len(np.trim_zeros(np.array(header.names, dtype=bool), "b"))
    header_width = max((grid.widths[row] for row in header.rows), default=usual)
    fits = usual >= n_named and not (grid.cells[body, header_width:] != "").all(axis=0).any()
    expected = usual if fits else n_named
    ragged = body[widths != expected]
    if len(ragged):
        row = int(ragged[0])
        line = row + 1 + sum(cell.count("\n") for cell in grid.cells[:row].flat)
        found = widths[widths != expected][0]
        raise refusal(
            f"{where}, line {line}: {found} fields where {expected} are expected "
            f"({len(ragged)} such lines). Add the missing separator, put quotes around text "
            "that holds one, or delete the line.",
            f"{where} 第 {line} 行有 {found} 个字段，应为 {expected} 个（共 {len(ragged)} 行如此）。"
            "请补上缺少的分隔符、给含分隔符的文本加引号，或删除该行。",
        )


def check_not_stacked(grid: Grid, header: Header, body: np.ndarray, where: str) -> None:
    """Refuses blocks one below the other, each under its own heading or title."""
    if len(header.quantities) < CHECKED_COLUMNS:
        return
    columns = header.quantities[-CHECKED_COLUMNS:]
    checked = body[:CHECKED_ROWS]
    headings = [int(row) + 1 for row in checked if _is_heading(grid.cells[row, columns])]
    # After an empty row, one with a title but none of the numbers.
    after_gaps = checked[1:][np.diff(checked) > 1]
    titles = after_gaps[(grid.cells[after_gaps][:, columns] == "").all(axis=1)]
    if len(titles) > len(after_gaps) / 2:
        headings = sorted({*headings, *(titles + 1).tolist()})
    if len(headings) > MOST_HEADING_ROWS:
        rows = ", ".join(map(str, headings[:3]))
        raise refusal(
            f"{where} is not one table: new headings start at rows {rows}. "
            "Rearrange it with one header row and one row per sample.",
            f"{where} 不是一张规整的表：第 {rows} 行又出现了表头。"
            "请整理成一行表头、每个样本一行的形式。",
        )


def _is_heading(cells: np.ndarray) -> bool:
    """Words over the number columns; one word all along, like "not measured", is a sample's."""
    return all(map(is_word, cells)) and len(set(cells)) > 1


def check_not_side_by_side(
    grid: Grid, header: Header, filled: np.ndarray, used: list[int], where: str
) -> None:
    """Refuses blocks next to each other. `filled` covers the samples, and `used` the columns."""
    names = [header.names[column] for column in used]
    width = _period(names) or _width_before_gap(grid, filled, used, names)
    if width:
        second = column_letter(used[width])
        first = f"{column_letter(used[0])}:{column_letter(used[width - 1])}"
        whole = f"{column_letter(used[0])}:{column_letter(used[-1])}"
        raise refusal(
            f"{where} has tables side by side: a second one starts in column {second}. Put them one "
            f"below the other, or choose one with --range {first}. If it is one table, give --range {whole}.",
            f"{where} 中有并排的多张表：第二张从 {second} 列开始。请把它们上下拼成一张，"
            f"或用 --range {first} 选择其一；若本就是一张表，请写 --range {whole}。",
        )


def _period(names: list[str]) -> int:
    """The number of names after which all of them come again; 0 if they do not."""
    if not all(names):
        return 0
    for width in range(2, len(names) // 2 + 1):
        if names[width] == names[0] != names[1] and names == names[:width] * (len(names) // width):
            return width
    return 0


def _width_before_gap(grid: Grid, filled: np.ndarray, used: list[int], names: list[str]) -> int:
    """The first block's width if a second follows an empty column; else 0.

    A second block repeats the first one's names, or ends on another row.
    """
    for start in (np.flatnonzero(np.diff(used) > 1) + 1).tolist():
        left = names[:start]
        right = names[start:]
        if len(left) < 2 or sum(map(bool, right)) < 2:
            continue
        repeated = (set(left) & set(right)) - {""}
        if len(repeated) >= min(len(left), len(right)) / 2:
            return start
        lengths = [_length(filled[:, used[:start]]), _length(filled[:, used[start:]])]
        if not grid.n_omitted and 0 < min(lengths) < SHORTER_SHARE * max(lengths):
            return start
    return 0


def _length(filled: np.ndarray) -> int:
    """The rows of a block that starts at the top and has no empty row; else 0."""
    rows = np.flatnonzero(filled.any(axis=1))
    if len(rows) and rows[-1] == len(rows) - 1:
        return len(rows)
    return 0
