"""Finds the table in a grid: its header, its rows, and the titles and notes around them."""

from collections import Counter

import numpy as np

from reportgen.errors import InputError, refusal
from reportgen.results.preparation import Source
from reportgen.tables.asides import sample_rows
from reportgen.tables.grid import Grid
from reportgen.tables.header import Header, find_header, is_word
from reportgen.tables.names import column_letter, numbered_apart, tidy
from reportgen.tables.raw import Cells, RawColumn, RawTable

# A table has at most a stray row of words among its numbers; a stack of blocks has many.
MOST_HEADING_ROWS = 2
CHECKED_ROWS = 2_000


class EmptyTable(InputError):
    """A sheet with nothing on it, which a search through a workbook passes over."""


def place(source: Source) -> str:
    return f"{source.file} [{source.sheet}]" if source.sheet else source.file


def find_table(grid: Grid, header_rows: list[int] | None) -> RawTable:
    filled = _filled(grid.cells)
    rows = np.flatnonzero(filled.any(axis=1))
    if len(rows) < 2:
        raise _empty(grid.source)
    header = find_header(grid, filled, rows, header_rows)
    body = rows[rows > max(header.rows, default=-1)]
    body = sample_rows(grid, filled, header, body)
    if not len(body):
        raise _empty(grid.source)
    _check_widths(grid, header, body)
    _check_single_block(grid, header, body)
    source = grid.source.model_copy(
        update={
            "header_rows": [row + 1 for row in header.rows],
            "first_row": int(body[0]) + 1,
            "last_row": int(body[-1]) + 1,
            "note_rows": (np.setdiff1d(rows, [*header.rows, *body], True) + 1).tolist(),
            "n_rows": len(body),
            **_fill_merged(grid, filled, body),
        }
    )
    used = np.flatnonzero(filled[body].any(axis=0) | np.array(header.names, dtype=bool)).tolist()
    names = numbered_apart(header.names[at] or f"({column_letter(at)})" for at in used)
    positions = dict(zip(names, used, strict=True))
    columns: dict[str, RawColumn] = {
        name: Cells(grid.cells[body, at]) for name, at in positions.items()
    }
    return RawTable(columns, positions, body + 1, source)


def _empty(source: Source) -> EmptyTable:
    where = place(source)
    message = refusal(f"{where} has no rows of data.", f"{where} 中没有数据行。")
    return EmptyTable(*message.args)


def _filled(cells: np.ndarray) -> np.ndarray:
    filled = cells != ""
    # Only a row that starts with white space can consist of it, which spares a look at the rest.
    first = cells[np.arange(len(cells)), filled.argmax(axis=1)]
    for row in [row for row, cell in enumerate(first) if isinstance(cell, str) and cell.isspace()]:
        filled[row] = [bool(tidy(cell)) for cell in cells[row]]
    return filled


def _check_widths(grid: Grid, header: Header, body: np.ndarray) -> None:
    """Refuse a line with a field too few or too many: its values would sit in wrong columns."""
    if grid.widths is None:
        return
    widths = grid.widths[body]
    if grid.source.separator == " ":
        widths = widths - (grid.cells[body, widths - 1] == "")
    usual = Counter(widths.tolist()).most_common(1)[0][0]
    named = len(np.trim_zeros(np.array(header.names, dtype=bool), "b"))
    room = max((grid.widths[row] for row in header.rows), default=usual)
    fits = usual >= named and not (grid.cells[body, room:] != "").all(axis=0).any()
    expected = usual if fits else named
    if len(ragged := body[widths != expected]):
        row = int(ragged[0])
        line = row + 1 + sum(cell.count("\n") for cell in grid.cells[:row].flat)
        where, found = place(grid.source), widths[widths != expected][0]
        raise refusal(
            f"{where}, line {line}: {found} fields where {expected} are expected "
            f"({len(ragged)} such lines). Add the missing separator, put quotes around text "
            "that holds one, or delete the line.",
            f"{where} 第 {line} 行有 {found} 个字段，应为 {expected} 个（共 {len(ragged)} 行如此）。"
            "请补上缺少的分隔符、给含分隔符的文本加引号，或删除该行。",
        )


def _check_single_block(grid: Grid, header: Header, body: np.ndarray) -> None:
    if len(header.quantities) < 3:
        return
    headings = [int(row) + 1 for row in body[:CHECKED_ROWS] if _is_heading(grid, header, row)]
    if len(headings) > MOST_HEADING_ROWS:
        where, rows = place(grid.source), ", ".join(map(str, headings[:3]))
        raise refusal(
            f"{where} is not one table: new headings start at rows {rows}. "
            "Rearrange it with one header row and one row per sample.",
            f"{where} 不是一张规整的表：第 {rows} 行又出现了表头。"
            "请整理成一行表头、每个样本一行的形式。",
        )


def _is_heading(grid: Grid, header: Header, row: int) -> bool:
    """Words over the number columns; one word all along, like "not measured", is a sample's."""
    cells = grid.cells[row, header.quantities[-3:]]
    return all(map(is_word, cells)) and len(set(cells)) > 1


def _fill_merged(grid: Grid, filled: np.ndarray, body: np.ndarray) -> dict[str, list]:
    """Copy each merged cell's value over its range."""
    ranges = [
        (top, left, bottom, right)
        for top, left, bottom, right in grid.merged
        if body[0] <= top <= body[-1] and left < filled.shape[1] and filled[top, left]
    ]
    for top, left, bottom, right in ranges:
        grid.cells[top : bottom + 1, left : right + 1] = grid.cells[top, left]
    across = {at for _, left, _, right in ranges if right > left for at in range(left, right + 1)}
    down = {left for _, left, _, _ in ranges} - across
    return {
        "merged": ranges,
        "filled_down": sorted(at for at in down if (grid.cells[body, at] != "").all()),
    }
