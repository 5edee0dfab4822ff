"""Puts the rows with the same keys together."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type, numbers_of


def finite(values: pd.Series) -> pd.Series:
    """Numbers in which a division by zero has become a missing value."""
    return values.astype(float).replace([np.inf, -np.inf], np.nan)


def group_numbers(keys: pd.DataFrame) -> np.ndarray:
    """A number per row, or -1 without a key. Numbers and dates ascend, and text is as first seen."""
    numbers = np.zeros(len(keys), int)
    for _, column in keys.items():
        codes, levels = pd.factorize(column, sort=column_type(column) != "category")
        if keys.shape[1] == 1:
            return codes
        combined = pd.Series(numbers * len(levels) + codes).where((numbers >= 0) & (codes >= 0))
        numbers = pd.factorize(combined, sort=True)[0]
    return numbers


class Groups:
    """The rows of a table, grouped by some of its columns. A row without a key is in no group."""

    def __init__(self, table: pd.DataFrame, by: list[str], order: list[str]) -> None:
        numbers = pd.Series(group_numbers(table[by]), table.index)
        if order:
            numbers = numbers.loc[table.sort_values(order, kind="stable").index]
        self.numbers = numbers[numbers >= 0]
        self.first_rows = self.numbers.drop_duplicates().sort_values().index
        self.keys = table.loc[self.first_rows, by].reset_index(drop=True)

    def of(self, values: pd.Series) -> Any:
        """A column, in order and grouped."""
        return values.reindex(self.numbers.index).groupby(self.numbers.to_numpy())

    def size(self) -> pd.Series:
        """How many rows each group has."""
        return self.of(self.numbers).size()

    def slope(self, y: pd.Series, x: pd.Series) -> pd.Series:
        """The slope of each group's least-squares line. With dates it is per day."""
        known = x.notna() & y.notna()
        x = pd.Series(numbers_of(x), x.index).where(known)
        y = y.where(known)
        x_offsets = x - self.of(x).transform("mean")
        y_offsets = y - self.of(y).transform("mean")
        slopes = self.of(x_offsets * y_offsets).sum() / self.of(x_offsets**2).sum()
        return slopes.where(self.of(x).nunique() > 1)
