"""Decides which rows of a grid name its columns, and reads the names."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from reportgen.errors import refusal
from reportgen.portable.numbers import take_apart
from reportgen.portable.text import tidy
from reportgen.portable.thinning import spaced
from reportgen.reading.cells.values import is_mark, is_quantity, is_time, is_word
from reportgen.reading.files.grid import Grid
from reportgen.reading.layout.data_rows import has_levels, is_data, words_recur

SEARCHED_ROWS = 50
SAMPLED_ROWS = 40
# Titles and upper headers end within this many wide rows.
MOST_HEADER_ROWS = 5
LEAST_QUANTITY_SHARE = 0.7
# Under an upper header, these say that the column has no lower name.
NO_NAME = ("-", "—", "/")


@dataclass(frozen=True)
class Header:
    """The rows of a grid that name its columns, from 0, and the names that they give."""

    rows: list[int]
    names: list[str]
    """One per column of the grid; "" where there is none."""
    quantities: list[int]
    """The columns that hold numbers or dates."""


def find_header(
    grid: Grid, filled: np.ndarray, rows: np.ndarray, given: list[int] | None
) -> Header:
    """The header among the `rows` that are not empty. `filled` marks the cells that hold anything.

    `given` has the rows that the user named, from 1; [0] says that there is no header.
    """
    counts = filled[rows].sum(axis=1)
    least_cells = max(min(2, counts.max()), np.quantile(counts, 0.75) / 2)
    wide = rows[counts >= least_cells]
    # The first two may be the header.
    typical = _typical(grid, wide[min(2, len(wide) - 1) :])
    quantities = [column for column, cells in enumerate(typical.T) if _mostly_quantities(cells)]
    if given is None:
        chosen = _header_rows(grid, filled, wide[:SEARCHED_ROWS].tolist(), quantities)
        _check_is_header(grid, chosen[-1], rows, quantities)
        chosen += _row_of_units(grid, chosen[-1], rows, quantities)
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
    n_quantities = sum(is_quantity(cell) or is_time(cell) for cell in cells)
    if not n_quantities:
        return False
    n_known = sum(not is_mark(text) for text in map(tidy, cells) if text)
    return n_quantities >= LEAST_QUANTITY_SHARE * n_known


def _header_rows(
    grid: Grid, filled: np.ndarray, wide: list[int], quantities: list[int]
) -> list[int]:
    last = wide[0]
    for row in wide[1:MOST_HEADER_ROWS]:
        if not _continues_header(grid, filled, last, row, quantities):
            break
        last = row
    above = last - 1
    if above >= 0 and _adds_to_names(grid, filled, above, last, wide):
        return [above, last]
    return [last]


def _continues_header(
    grid: Grid, filled: np.ndarray, above: int, row: int, quantities: list[int]
) -> bool:
    """Whether `row` names columns too, so that `above` is a title or an upper header."""
    if any(top == above and right > left for top, left, _, right in grid.merged):
        return True
    if not quantities:
        return bool((filled[row] & ~filled[above]).sum() > 1 and not words_recur(grid, row))
    cells = grid.cells[row, quantities]
    words = sum(map(is_word, cells))
    if words and filled[row].sum() > filled[above].sum():
        return words >= sum(map(is_quantity, cells))
    return bool(words) and not any(map(is_quantity, cells)) and not has_levels(grid, row)


def _adds_to_names(grid: Grid, filled: np.ndarray, above: int, row: int, wide: list[int]) -> bool:
    """Whether the row above is an upper header, and no title."""
    names = [tidy(cell) for cell in grid.cells[row, filled[row]]]
    if filled[above].sum() < 2:
        return False
    fills_gap = (filled[above] & ~filled[row]).any()
    as_wide = above in wide and filled[above].sum() >= filled[row].sum()
    return bool(fills_gap or as_wide or len(set(names)) < len(names))


def _row_of_units(
    grid: Grid, header_row: int, rows: np.ndarray, quantities: list[int]
) -> list[int]:
    """The row under the header, however sparse, if all that it has are words that do not recur."""
    below = rows[rows > header_row]
    if not len(below):
        return []
    row = int(below[0])
    cells = grid.cells[row]
    has_units = any(map(is_word, cells[quantities])) and not any(map(is_quantity, cells))
    if not has_units or has_levels(grid, row) or _is_like_its_column(grid, row, quantities):
        return []
    return [row]


def _is_like_its_column(grid: Grid, row: int, quantities: list[int]) -> bool:
    """Whether a row has a name or a number with a unit, as a sample does."""
    for column, text in enumerate(map(tidy, grid.cells[row])):
        if take_apart(text):
            return True
        if column not in quantities and is_word(text) and re.search(r"\d$", text):
            return True
    return False


def _check_is_header(grid: Grid, row: int, rows: np.ndarray, quantities: list[int]) -> None:
    if is_data(grid, row, len(rows), quantities):
        raise refusal(
            f"{grid.source.file} seems to have no header: row {row + 1} looks like data. Add a row "
            "of column names, name the header row with --header N, or use --header 0 for none.",
            f"{grid.source.file} 似乎没有表头：第 {row + 1} 行像是数据。请添加一行列名，"
            "或用 --header N 指定表头行；确无表头时用 --header 0。",
        )


def _names(grid: Grid, rows: list[int]) -> list[str]:
    if not rows:
        return [""] * grid.cells.shape[1]
    names = list(map(tidy, grid.cells[rows[-1]]))
    for row in reversed(rows[:-1]):
        names = _combined(list(map(tidy, grid.cells[row])), names)
    return names


def _combined(upper: list[str], lower: list[str]) -> list[str]:
    """A heading over several columns is added only to the names that need it."""
    headings = upper[:1]
    for cell in upper[1:]:
        headings.append(cell or headings[-1])
    spans = Counter(heading for heading, name in zip(headings, lower, strict=True) if name)
    repeats = Counter(lower)
    names = []
    for cell_above, heading, name in zip(upper, headings, lower, strict=True):
        if not name or name == cell_above or name in NO_NAME:
            names.append(cell_above)
        elif spans[heading] > 1 and repeats[name] == 1:
            names.append(name)
        else:
            names.append(f"{heading} {name}".strip())
    return names
