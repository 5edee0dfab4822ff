"""Finds the table in a grid: its header, its rows, and the titles and notes around them."""

from collections import Counter

import numpy as np

from reportgen.errors import InputError, refusal
from reportgen.portable.text import tidy
from reportgen.reading.files.grid import Grid
from reportgen.reading.layout.header import Header, find_header, is_word
from reportgen.reading.layout.non_samples import sample_rows
from reportgen.reading.names import column_letter, column_position, numbered_apart
from reportgen.reading.raw import Cells, RawColumn, RawTable
from reportgen.results.preparation import Source
from reportgen.settings.table import Place

# A table has at most a stray row of words among its numbers; a stack of blocks has many.
MOST_HEADING_ROWS = 2
CHECKED_ROWS = 2_000


class EmptyTable(InputError):
    """A sheet with nothing on it, which a search through a workbook passes over."""


def where_is(source: Source) -> str:
    return f"{source.file} [{source.sheet}]" if source.sheet else source.file


def find_table(grid: Grid, place: Place, keeps_totals: bool = False) -> RawTable:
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
    _check_widths(grid, header, body)
    _check_single_block(grid, header, body)
    if not place.range:
        _check_side_by_side(grid, filled, header, body)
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
    where = where_is(source)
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
        where, found = where_is(grid.source), widths[widths != expected][0]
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
    checked = body[:CHECKED_ROWS]
    headings = [int(row) + 1 for row in checked if _is_heading(grid, header, row)]
    # After an empty row, one with a title but none of the numbers.
    after_gaps = checked[1:][np.diff(checked) > 1]
    titles = after_gaps[(grid.cells[after_gaps][:, header.quantities[-3:]] == "").all(axis=1)]
    if len(titles) > len(after_gaps) / 2:
        headings = sorted({*headings, *(titles + 1).tolist()})
    if len(headings) > MOST_HEADING_ROWS:
        where, rows = where_is(grid.source), ", ".join(map(str, headings[:3]))
        raise refusal(
            f"{where} is not one table: new headings start at rows {rows}. "
            "Rearrange it with one header row and one row per sample.",
            f"{where} 不是一张规整的表：第 {rows} 行又出现了表头。"
            "请整理成一行表头、每个样本一行的形式。",
        )


def _check_side_by_side(grid: Grid, filled: np.ndarray, header: Header, body: np.ndarray) -> None:
    """A second block repeats the first one's names, or ends on another row after an empty column."""
    used = np.flatnonzero(filled[body].any(axis=0) | np.array(header.names, dtype=bool))
    names = [header.names[at] for at in used]
    width = _period(names)
    for start in (np.flatnonzero(np.diff(used) > 1) + 1).tolist():
        repeated = set(names[:start]) & set(names[start:]) - {""}
        lengths = [_length(filled[body][:, own]) for own in (used[:start], used[start:])]
        has_two_blocks = sum(map(bool, names[start:])) > 1 and start > 1
        ends_apart = min(lengths) > 0 and min(lengths) < 0.9 * max(lengths) and not grid.n_omitted
        if (
            not width
            and has_two_blocks
            and (len(repeated) >= min(start, len(names) - start) / 2 or ends_apart)
        ):
            width = start
    if width:
        where, second = where_is(grid.source), column_letter(int(used[width]))
        first = f"{column_letter(int(used[0]))}:{column_letter(int(used[width - 1]))}"
        whole = f"{column_letter(int(used[0]))}:{column_letter(int(used[-1]))}"
        raise refusal(
            f"{where} has tables side by side: a second one starts in column {second}. Put them one "
            f"below the other, or choose one with --range {first}. If it is one table, give --range {whole}.",
            f"{where} 中有并排的多张表：第二张从 {second} 列开始。请把它们上下拼成一张，"
            f"或用 --range {first} 选择其一；若本就是一张表，请写 --range {whole}。",
        )


def _period(names: list[str]) -> int:
    """The number of names after which all of them come again; 0 if they do not."""
    for width in range(2, len(names) // 2 + 1):
        if names[width] == names[0] != names[1] and names == names[:width] * (len(names) // width):
            return width if all(names) else 0
    return 0


def _length(filled: np.ndarray) -> int:
    """The rows of a block that starts at the top and has no empty row; else 0."""
    rows = np.flatnonzero(filled.any(axis=1))
    return len(rows) if len(rows) and rows[-1] == len(rows) - 1 else 0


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
