"""Decides which rows of a grid name its columns, and reads the names."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from reportgen.errors import refusal
from reportgen.tables.grid import Grid
from reportgen.tables.names import tidy
from reportgen.tables.values import is_mark, is_quantity, parse_number
from reportgen.thinning import spaced

SEARCHED_ROWS = 50
SAMPLED_ROWS = 40


@dataclass(frozen=True)
class Header:
    rows: list[int]
    names: list[str]
    """One per column of the grid; "" where there is none."""
    quantities: list[int]
    """The columns that hold numbers or dates."""


def is_word(cell: object) -> bool:
    text = tidy(cell)
    return bool(text) and not is_quantity(cell) and not is_mark(text)


def find_header(
    grid: Grid, filled: np.ndarray, rows: np.ndarray, given: list[int] | None
) -> Header:
    """`given` counts from 1, and [0] says that there is no header."""
    counts = filled[rows].sum(axis=1)
    wide = rows[counts >= max(min(2, counts.max()), np.quantile(counts, 0.75) / 2)]
    sample = wide[min(2, len(wide) - 1) :]
    quantities = [
        at for at, cells in enumerate(_typical(grid, sample).T) if _mostly_quantities(cells)
    ]
    if given is None:
        chosen = _header_rows(grid, filled, wide[:SEARCHED_ROWS].tolist(), quantities)
        _check_is_header(grid, chosen[-1], rows, quantities)
    else:
        chosen = sorted(row - 1 for row in given if 0 < row <= len(filled))
        if len(chosen) < np.count_nonzero(given):
            raise refusal(
                f"The header cannot be row {max(given)}: there are {len(filled)} rows.",
                f"表头不可能在第 {max(given)} 行：全表只有 {len(filled)} 行。",
            )
    return Header(chosen, _names(grid, chosen), quantities)


def _typical(grid: Grid, rows: np.ndarray) -> np.ndarray:
    if grid.some_omitted is not None and grid.n_omitted > len(rows):
        return spaced(grid.some_omitted, SAMPLED_ROWS)
    return grid.cells[spaced(rows, SAMPLED_ROWS)]


def _mostly_quantities(cells: np.ndarray) -> bool:
    numbers = sum(map(is_quantity, cells))
    return numbers > 0 and numbers >= 0.7 * sum(not is_mark(t) for t in map(tidy, cells) if t)


def _header_rows(
    grid: Grid, filled: np.ndarray, wide: list[int], quantities: list[int]
) -> list[int]:
    last = wide[0]
    for row in wide[1:5]:
        if not _continues_header(grid, filled, last, row, quantities):
            break
        last = row
    above = last - 1
    paired = above >= 0 and _adds_to_names(grid, filled, above, last, wide)
    return [above, last] if paired else [last]


def _continues_header(
    grid: Grid, filled: np.ndarray, above: int, row: int, quantities: list[int]
) -> bool:
    """Whether `row` names columns too, so that `above` is a title or an upper header."""
    if any(top == above and right > left for top, left, _, right in grid.merged):
        return True
    if not quantities:
        return bool((filled[row] & ~filled[above]).sum() > 1 and not _recurs(grid, row))
    cells = grid.cells[row, quantities]
    words = sum(map(is_word, cells))
    if words and filled[row].sum() > filled[above].sum():
        return words >= sum(map(is_quantity, cells))
    return bool(words) and not any(map(is_quantity, cells)) and not _has_levels(grid, row)


def _adds_to_names(grid: Grid, filled: np.ndarray, above: int, row: int, wide: list[int]) -> bool:
    names = [tidy(cell) for cell in grid.cells[row, filled[row]]]
    if filled[above].sum() < 2:
        return False
    fills_gap = (filled[above] & ~filled[row]).any()
    as_wide = above in wide and filled[above].sum() >= filled[row].sum()
    return bool(fills_gap or as_wide or len(set(names)) < len(names))


def _recurs(grid: Grid, row: int) -> bool:
    """Whether most words of a row appear again below it, as categories do and names do not."""
    below = grid.cells[row + 1 : row + 500]
    again = [
        (below[:, column] == cell).any()
        for column, cell in enumerate(grid.cells[row])
        if is_word(cell)
    ]
    whole_row_again = (below == grid.cells[row]).all(axis=1).any()
    return sum(again) > len(again) / 2 and not (whole_row_again and _all_once(below, grid, row))


def _has_levels(grid: Grid, row: int) -> bool:
    """Whether any word of a row is one of its column's categories."""
    below = grid.cells[row + 1 : row + 500]
    recurring = [
        (below[:, at] == cell).any() for at, cell in enumerate(grid.cells[row]) if is_word(cell)
    ]
    return any(recurring) and not _all_once(below, grid, row)


def _all_once(below: np.ndarray, grid: Grid, row: int) -> bool:
    """Whether a row's cells occur only in exact copies of it, as a repeated header's do."""
    same = (below == grid.cells[row])[:, grid.cells[row] != ""]
    return bool((same.any(axis=1) == same.all(axis=1)).all())


def _check_is_header(grid: Grid, row: int, rows: np.ndarray, quantities: list[int]) -> None:
    cells = [cell for cell in grid.cells[row, quantities] if tidy(cell)]
    if quantities:
        is_data = cells and not any(map(is_word, cells)) and not _is_series(cells)
    else:
        is_data = _recurs(grid, row) and len(rows) > 2
    if is_data:
        raise refusal(
            f"{grid.source.file} seems to have no header: row {row + 1} looks like data. Add a row "
            "of column names, name the header row with --header N, or use --header 0 for none.",
            f"{grid.source.file} 似乎没有表头：第 {row + 1} 行像是数据。请添加一行列名，"
            "或用 --header N 指定表头行；确无表头时用 --header 0。",
        )


def _is_series(cells: list[object]) -> bool:
    """Years, wavelengths and column numbers name columns: they rise in even steps."""
    parsed = [parse_number(tidy(cell)) for cell in cells]
    steps = np.diff([number[0] for number in parsed if number]).round(6)
    steps = steps[: max(len(steps) - 1, 2)]  # The last column may be a target named by a number.
    slack = 0.2 if len(steps) > 5 else 0
    return len(steps) >= 2 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=slack, atol=0)


def _names(grid: Grid, rows: list[int]) -> list[str]:
    if not rows:
        return [""] * grid.cells.shape[1]
    *upper, lower = ([tidy(cell) for cell in grid.cells[row]] for row in rows)
    for names in reversed(upper):
        lower = _combined(names, lower)
    return lower


def _combined(upper: list[str], lower: list[str]) -> list[str]:
    """A heading over several columns is added only to the names that need it."""
    spread = upper[:1]
    for own in upper[1:]:
        spread.append(own or spread[-1])
    spans = Counter(top for top, bottom in zip(spread, lower, strict=True) if bottom)
    repeats = Counter(lower)
    names = []
    for own, top, bottom in zip(upper, spread, lower, strict=True):
        if not bottom or bottom in (own, "-", "—", "/"):
            names.append(own)
        elif spans[top] > 1 and repeats[bottom] == 1:
            names.append(bottom)
        else:
            names.append(f"{top} {bottom}".strip())
    return names
