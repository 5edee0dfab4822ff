"""Counts a column's values once, for the roles and the statistics that both need them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type, numbers_of

SAMPLED_TEXTS = 200


@dataclass(frozen=True)
class ValueCounts:
    """A column's distinct values, and how many rows hold each."""

    values: np.ndarray
    """Distinct and not missing. Numbers and days ascend; texts come commonest first."""
    counts: np.ndarray
    n_missing: int

    @property
    def n_distinct(self) -> int:
        """The number of different values; a blank is not one."""
        return len(self.values)

    @property
    def n_known(self) -> int:
        """The number of rows that are not blank."""
        return int(self.counts.sum())

    @property
    def all_whole(self) -> bool:
        """Whether no number has a fraction."""
        return bool((self.values == np.floor(self.values)).all())

    @property
    def mostly_repeated(self) -> bool:
        """Whether more than half of the known rows share their value with another row."""
        return bool(self.counts[self.counts > 1].sum() > self.n_known / 2)

    @property
    def commonest_texts(self) -> np.ndarray:
        """Enough of a text column's values to judge what they look like."""
        return self.values[:SAMPLED_TEXTS]

    @property
    def median(self) -> float:
        """The middle of the known rows, found without sorting them again."""
        middle_rows = [(self.n_known - 1) // 2, self.n_known // 2]
        positions = np.searchsorted(self.counts.cumsum(), middle_rows, "right")
        return float(sum(self.values[positions] / 2))


def count_values(frame: pd.DataFrame) -> dict[str, ValueCounts]:
    """The value counts of every column, by its name."""
    return {name: _count_column(frame[name]) for name in frame}


def _count_column(column: pd.Series) -> ValueCounts:
    if column_type(column) == "category":
        codes, texts = pd.factorize(column.array)
        # A blank has the code -1, so its count comes first.
        counts = np.bincount(codes + 1, minlength=1)
        order = np.argsort(-counts[1:], kind="stable")
        return ValueCounts(np.asarray(texts, object)[order], counts[1:][order], int(counts[0]))
    values, counts = np.unique(numbers_of(column), return_counts=True)
    known = ~np.isnan(values)
    return ValueCounts(values[known], counts[known], int(counts[~known].sum()))
