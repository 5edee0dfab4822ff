"""Puts rows into a space in which every feature has the same say, whatever its unit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from reportgen.portable.columns import as_labels, column_type, level_codes, numbers_of


@dataclass(frozen=True)
class Space:
    """`values` has a column per feature: a number, or a category's code. Gaps are filled."""

    names: list[str]
    values: np.ndarray
    levels: list[list[str]]
    logged: list[str]

    def points(self, values: np.ndarray | None = None) -> np.ndarray:
        """A category takes a column per level. Each feature has a variance of 1 in all."""
        values = self.values if values is None else values
        blocks = []
        for column, levels in zip(values.T, self.levels, strict=True):
            block = column[:, None] == np.unique(column) if levels else column[:, None]
            centred = block - block.mean(axis=0)
            blocks.append(centred / (np.sqrt(centred.var(axis=0).sum()) or 1))
        return np.hstack(blocks).round(9)

    def only(self, place: int) -> Space:
        """The space of the one feature at this place."""
        return Space([self.names[place]], self.values[:, [place]], [self.levels[place]], [])


def usable_rows(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that have at least half of the features, in those features that vary among them."""
    table = table[table.notna().mean(axis=1) >= 0.5]
    return table.loc[:, table.nunique() > 1]


def space_of(table: pd.DataFrame, scales: dict[str, list[str]], tames_tails: bool) -> Space:
    """`scales` has the levels of the ordered categories, which count as numbers."""
    names = sorted(table)
    columns, all_levels, logged = [], [], []
    for name in names:
        levels = []
        if column_type(table[name]) == "category" and name not in scales:
            levels = sorted(as_labels(table[name]).dropna().unique())
            column = np.nan_to_num(level_codes(table[name], levels), nan=len(levels))
        else:
            column = filled_numbers(table[name], scales.get(name))
            if tames_tails and has_long_tail(column):
                above = column - column.min()
                column = np.log1p(above / (np.median(above) or above.mean()))
                logged.append(name)
        columns.append(column)
        all_levels.append(levels)
    return Space(names, np.column_stack(columns), all_levels, logged)


def filled_numbers(column: pd.Series, scale: list[str] | None) -> np.ndarray:
    """A gap gets the lower median, which is a value that occurs."""
    numbers = level_codes(column, scale) if scale else numbers_of(column)
    return np.where(np.isnan(numbers), np.nanquantile(numbers, 0.5, method="lower"), numbers)


def has_long_tail(column: np.ndarray) -> bool:
    """Its few largest values would each become a cluster. A separate group of rows is no tail."""
    if len(np.unique(column)) <= 10:
        return False
    ordered = np.sort(stats.zscore(column))
    if stats.skew(ordered) <= 2:
        return False
    cut = clear_break(ordered)
    return cut is None or has_long_tail(ordered[:cut]) or has_long_tail(ordered[cut:])


def clear_break(ordered: np.ndarray) -> int | None:
    """The last step that is over twice the SD of each side, with three rows or more on each."""
    below = pd.Series(ordered).expanding(3).std().to_numpy()[:-1]
    above = pd.Series(ordered[::-1]).expanding(3).std().to_numpy()[::-1][1:]
    is_clear = (np.diff(ordered) - 2 * np.maximum(below, above)).round(6) > 0
    return int(np.flatnonzero(is_clear)[-1]) + 1 if is_clear.any() else None


def in_content_order(table: pd.DataFrame, scales: dict[str, list[str]]) -> pd.DataFrame:
    """The rows in an order that depends on their values alone, so that the file's cannot matter."""
    space = space_of(table, scales, tames_tails=False)
    distances = (space.points() ** 2).sum(axis=1).round(5)
    return table.iloc[np.lexsort([*space.values.T, distances])]
