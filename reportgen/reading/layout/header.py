"""Decides which rows of a grid name its columns, and reads the names."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from reportgen.errors import refusal
from reportgen.portable.numbers import CLOCK, take_apart
from reportgen.portable.text import tidy
from reportgen.portable.thinning import spaced
from reportgen.reading.cells.values import is_mark, is_quantity, parse_number
from reportgen.reading.files.grid import Grid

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
    return bool(text) and not is_quantity(cell) and not is_mark(text) and not _is_time(cell)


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
    numbers = sum(is_quantity(cell) or _is_time(cell) for cell in cells)
    return numbers > 0 and numbers >= 0.7 * sum(not is_mark(t) for t in map(tidy, cells) if t)


def _is_time(cell: object) -> bool:
    return bool(CLOCK.fullmatch(tidy(cell)))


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


def _row_of_units(
    grid: Grid, header_row: int, rows: np.ndarray, quantities: list[int]
) -> list[int]:
    """The row under the header, however sparse, if all that it has are words that do not recur."""
    for row in rows[rows > header_row][:1].tolist():
        cells = grid.cells[row]
        has_units = any(map(is_word, cells[quantities])) and not any(map(is_quantity, cells))
        if (
            has_units
            and not _has_levels(grid, row)
            and not _is_like_its_column(grid, row, quantities)
        ):
            return [row]
    return []


def _is_like_its_column(grid: Grid, row: int, quantities: list[int]) -> bool:
    """Whether a row has a name or a number with a unit, as a sample does."""
    cells = [tidy(cell) for cell in grid.cells[row]]
    in_text = [cell for at, cell in enumerate(cells) if at not in quantities and is_word(cell)]
    return any(take_apart(cell) for cell in cells) or any(
        re.search(r"\d$", cell) for cell in in_text
    )


def _looks_like_data(grid: Grid, row: int, quantities: list[int]) -> bool:
    """Each cell votes: a value fits in among those below it, and a name does not."""
    below = grid.cells[row + 1 : row + 500]
    for_data = for_names = 0
    for at, cell in enumerate(grid.cells[row]):
        others = [own for own in below[:, at].tolist() if own != ""]
        if cell == "" or not others:
            continue
        if at in quantities:
            fits = _fits_among(cell, others) if is_quantity(cell) else is_mark(tidy(cell))
            # A column may be called 2020, but hardly 51.2.
            for_data += fits * (3 if "." in tidy(cell) else 1)
            for_names += not fits and cell not in others
        elif others.count(cell) > 1 and not _all_once(below, grid, row):
            for_data += 1
        else:
            for_names += len(set(others)) < len(others) / 2
    return for_data > for_names


def _fits_among(cell: object, others: list[object]) -> bool:
    value = parse_number(tidy(cell))
    numbers = np.array([parse_number(tidy(own)) for own in others], dtype=float)
    if value is None or np.isnan(numbers).all():
        return True  # A date, or a number with a decimal comma.
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    return bool(2 * low - high <= value <= 2 * high - low)


def _check_is_header(grid: Grid, row: int, rows: np.ndarray, quantities: list[int]) -> None:
    cells = [cell for cell in grid.cells[row, quantities] if tidy(cell)]
    numbers = list(filter(is_quantity, cells))
    if not quantities:
        is_data = _recurs(grid, row) and len(rows) > 2
    elif _is_series(numbers) or _are_years(numbers):
        is_data = False
    else:
        only_numbers = bool(numbers) and not any(map(is_word, cells))
        is_data = only_numbers or (bool(numbers) and _looks_like_data(grid, row, quantities))
    if is_data:
        raise refusal(
            f"{grid.source.file} seems to have no header: row {row + 1} looks like data. Add a row "
            "of column names, name the header row with --header N, or use --header 0 for none.",
            f"{grid.source.file} 似乎没有表头：第 {row + 1} 行像是数据。请添加一行列名，"
            "或用 --header N 指定表头行；确无表头时用 --header 0。",
        )


def _are_years(cells: list[object]) -> bool:
    """Not all years need be there: there were no Games in 1916."""
    texts = list(map(tidy, cells))
    are_years = len(texts) > 2 and all(re.fullmatch(r"(1[89]|20)\d\d", text) for text in texts)
    return are_years and texts in (sorted(set(texts)), sorted(set(texts), reverse=True))


def _is_series(cells: list[object]) -> bool:
    """Years, wavelengths and column numbers name columns: they rise in even steps."""
    parsed = [parse_number(tidy(cell)) for cell in cells]
    steps = np.diff([number for number in parsed if number is not None]).round(6)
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
