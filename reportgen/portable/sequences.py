"""Looks from each row to the earlier and later rows of its subject."""

from typing import Any

import pandas as pd

from reportgen.portable.grouping import Groups


class RowSequence:
    """The rows of each subject, in order. Without `within`, all rows are one subject."""

    def __init__(self, table: pd.DataFrame, within: list[str], order: list[str]) -> None:
        self.rows = table.index
        if within:
            self.subjects = Groups(table, within, order)
        else:
            self.subjects = Groups(table[order].assign(**{"": 0.0}), [""], order)

    def lag(self, values: pd.Series, steps: float) -> pd.Series:
        """The value so many rows earlier."""
        return self.subjects.of(values).shift(int(steps)).reindex(self.rows)

    def lead(self, values: pd.Series, steps: float) -> pd.Series:
        """The value so many rows later."""
        return self.lag(values, -steps)

    def diff(self, values: pd.Series, steps: float) -> pd.Series:
        """The change since so many rows earlier."""
        return values - self.lag(values, steps)

    def cumsum(self, values: pd.Series) -> pd.Series:
        """The total up to and including each row."""
        return self.subjects.of(values).cumsum().reindex(self.rows)

    def rolling_mean(self, values: pd.Series, length: float) -> pd.Series:
        """The mean of so many rows, ending with this one. It is missing unless all are known."""
        return self.windows(values, length).mean().droplevel(0).reindex(self.rows)

    def rolling_sum(self, values: pd.Series, length: float) -> pd.Series:
        """The sum of so many rows, ending with this one. It is missing unless all are known."""
        return self.windows(values, length).sum().droplevel(0).reindex(self.rows)

    def windows(self, values: pd.Series, length: float) -> Any:
        """Each row with those just before it."""
        return self.subjects.of(values).rolling(int(length))
