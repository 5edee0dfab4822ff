"""Finds the table in a grid: its header, its rows, and the titles and notes around them."""

import numpy as np

from reportgen.errors import InputError, refusal
from reportgen.portable.text import tidy
from reportgen.reading.files.grid import Grid, MergedRange
from reportgen.reading.layout.header import find_header
from reportgen.reading.layout.non_samples import sample_rows
from reportgen.reading.layout.shape import check_not_side_by_side, check_not_stacked, check_widths
from reportgen.reading.names import column_position, name_or_letter, numbered_apart
from reportgen.reading.raw import Cells, RawColumn, RawTable
from reportgen.results.preparation import Source
from reportgen.settings.steps import Place


class EmptyTable(InputError):
    """A sheet with nothing on it, which a search through a workbook passes over."""


def where_is(source: Source) -> str:
    """The file and any sheet, as messages name them."""
    return f"{source.file} [{source.sheet}]" if source.sheet else source.file


def find_table(grid: Grid, place: Place, keeps_totals: bool = False) -> RawTable:
    """The named columns of the samples in a grid; refuses what is not one regular table."""
    if place.range:
        first, last = sorted(map(column_position, place.range.upper().split(":")))
        grid.cells[:, :first] = grid.cells[:, last + 1 :] = ""
    filled = _filled(grid.cells)
    rows = np.flatnonzero(filled.any(axis=1))
    if len(rows) < 2:
        raise _empty(grid.source)
    header = find_header(grid, filled, rows, place.header)
    body = rows[rows > max(header.rows, default=-1)]
    body = sample_rows(grid, filled, header, body, keeps_totals)
    if not len(body):
        raise _empty(grid.source)

    where = where_is(grid.source)
    is_named = np.array(header.names, dtype=bool)
    used = np.flatnonzero(filled[body].any(axis=0) | is_named).tolist()
    check_widths(grid, header, body, where)
    check_not_stacked(grid, header, body, where)
    if not place.range:
        check_not_side_by_side(grid, header, filled[body], used, where)

    merged = _fill_merged(grid, filled, body)
    note_rows = np.setdiff1d(rows, [*header.rows, *body], assume_unique=True)
    source = grid.source.model_copy(
        update={
            "header_rows": [row + 1 for row in header.rows],
            "first_row": int(body[0]) + 1,
            "last_row": int(body[-1]) + 1,
            "note_rows": (note_rows + 1).tolist(),
            "n_rows": len(body),
            "merged": merged,
            "filled_down": _filled_down(grid, merged, body),
        }
    )
    names = numbered_apart(name_or_letter(header.names[column], column) for column in used)
    positions = dict(zip(names, used, strict=True))
    columns: dict[str, RawColumn] = {}
    for name, position in positions.items():
        columns[name] = Cells(grid.cells[body, position])
    return RawTable(columns, positions, body + 1, source)


def _empty(source: Source) -> EmptyTable:
    where = where_is(source)
    message = refusal(f"{where} has no rows of data.", f"{where} 中没有数据行。")
    return EmptyTable(*message.args)


def _filled(cells: np.ndarray) -> np.ndarray:
    """Which cells hold anything. A row of nothing but white space is empty."""
    filled = cells != ""
    # Only a row that starts with white space can consist of it, which spares a look at the rest.
    first = cells[np.arange(len(cells)), filled.argmax(axis=1)]
    for row, start in enumerate(first):
        if isinstance(start, str) and start.isspace():
            filled[row] = [bool(tidy(cell)) for cell in cells[row]]
    return filled


def _fill_merged(grid: Grid, filled: np.ndarray, body: np.ndarray) -> list[MergedRange]:
    """Copies each merged cell's value over its range, and gives the ranges that were filled."""
    ranges = []
    for top, left, bottom, right in grid.merged:
        if body[0] <= top <= body[-1] and left < filled.shape[1] and filled[top, left]:
            grid.cells[top : bottom + 1, left : right + 1] = grid.cells[top, left]
            ranges.append((top, left, bottom, right))
    return ranges


def _filled_down(grid: Grid, merged: list[MergedRange], body: np.ndarray) -> list[int]:
    """The columns that were merged downwards only, and have no gap left."""
    down = set()
    across: set[int] = set()
    for _, left, _, right in merged:
        if right > left:
            across.update(range(left, right + 1))
        else:
            down.add(left)
    return [column for column in sorted(down - across) if (grid.cells[body, column] != "").all()]
