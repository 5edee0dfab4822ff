"""Tells a row of data from a row of names, by comparing it with the rows below it."""

import re

import numpy as np

from reportgen.portable.text import tidy
from reportgen.reading.cells.values import is_mark, is_quantity, is_word, parse_number
from reportgen.reading.files.grid import Grid

COMPARED_ROWS = 500
# A column may be called 2020, but hardly 51.2.
VOTES_OF_A_FRACTION = 3
YEAR = re.compile(r"(1[89]|20)\d\d")


def is_data(grid: Grid, row: int, n_rows: int, quantities: list[int]) -> bool:
    """Whether the row that should be the header is a sample, in a table of `n_rows` rows."""
    if not quantities:
        return words_recur(grid, row) and n_rows > 2
    cells = [cell for cell in grid.cells[row, quantities] if tidy(cell)]
    numbers = list(filter(is_quantity, cells))
    if not numbers or _is_series(numbers) or _are_years(numbers):
        return False
    return not any(map(is_word, cells)) or _cells_vote_for_data(grid, row, quantities)


def words_recur(grid: Grid, row: int) -> bool:
    """Whether most words of a row appear again below it, as categories do and names do not."""
    recurring = _recurring_words(grid, row)
    if sum(recurring) <= len(recurring) / 2:
        return False
    has_copy = (_below(grid, row) == grid.cells[row]).all(axis=1).any()
    return not (has_copy and _only_in_copies(grid, row))


def has_levels(grid: Grid, row: int) -> bool:
    """Whether any word of a row is one of its column's categories."""
    return any(_recurring_words(grid, row)) and not _only_in_copies(grid, row)


def _below(grid: Grid, row: int) -> np.ndarray:
    return grid.cells[row + 1 : row + COMPARED_ROWS]


def _recurring_words(grid: Grid, row: int) -> list[bool]:
    """For each word of a row, whether it appears again in its column."""
    below = _below(grid, row)
    recurring = []
    for column, cell in enumerate(grid.cells[row]):
        if is_word(cell):
            recurring.append((below[:, column] == cell).any())
    return recurring


def _only_in_copies(grid: Grid, row: int) -> bool:
    """Whether a row's cells occur only in exact copies of it, as a repeated header's do."""
    cells = grid.cells[row]
    same = (_below(grid, row) == cells)[:, cells != ""]
    return bool((same.any(axis=1) == same.all(axis=1)).all())


def _cells_vote_for_data(grid: Grid, row: int, quantities: list[int]) -> bool:
    """Each cell votes: a value fits in among those below it, and a name does not."""
    below = _below(grid, row)
    for_data = 0
    for_names = 0
    for column, cell in enumerate(grid.cells[row]):
        others = [other for other in below[:, column].tolist() if other != ""]
        if cell == "" or not others:
            continue
        if column in quantities:
            if _fits_among(cell, others):
                for_data += VOTES_OF_A_FRACTION if "." in tidy(cell) else 1
            elif cell not in others:
                for_names += 1
        elif others.count(cell) > 1 and not _only_in_copies(grid, row):
            for_data += 1
        elif len(set(others)) < len(others) / 2:
            for_names += 1
    return for_data > for_names


def _fits_among(cell: object, others: list[object]) -> bool:
    """Whether a cell is a missing mark, or a number not far outside the range of the others."""
    if not is_quantity(cell):
        return is_mark(tidy(cell))
    value = parse_number(tidy(cell))
    numbers = np.array([parse_number(tidy(other)) for other in others], dtype=float)
    if value is None or np.isnan(numbers).all():
        return True  # A date, or a number with a decimal comma.
    low = np.nanmin(numbers)
    high = np.nanmax(numbers)
    return bool(2 * low - high <= value <= 2 * high - low)


def _are_years(cells: list[object]) -> bool:
    """Not all years need be there: there were no Games in 1916."""
    texts = list(map(tidy, cells))
    if len(texts) <= 2 or not all(map(YEAR.fullmatch, texts)):
        return False
    rising = sorted(set(texts))
    return texts in (rising, rising[::-1])


def _is_series(cells: list[object]) -> bool:
    """Years, wavelengths and column numbers name columns: they rise in even steps."""
    parsed = [parse_number(tidy(cell)) for cell in cells]
    steps = np.diff([number for number in parsed if number is not None]).round(6)
    if len(steps) > 2:
        steps = steps[:-1]  # The last column may be a target named by a number.
    slack = 0.2 if len(steps) > 5 else 0
    return len(steps) >= 2 and steps[0] != 0 and np.allclose(steps, steps[0], rtol=slack, atol=0)
