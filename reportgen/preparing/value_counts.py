"""Counts a column's values once, for the roles and the statistics that both need them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type, numbers_of


@dataclass(frozen=True)
class Tally:
    values: np.ndarray
    """Distinct and not missing. Numbers and days ascend; texts come commonest first."""
    counts: np.ndarray
    n_missing: int

    def __len__(self) -> int:
        return len(self.values)

    @property
    def n_known(self) -> int:
        return int(self.counts.sum())

    @property
    def all_whole(self) -> bool:
        return bool((self.values == np.floor(self.values)).all())

    @property
    def median(self) -> float:
        middle = [(self.n_known - 1) // 2, self.n_known // 2]
        return float(sum(self.values[np.searchsorted(self.counts.cumsum(), middle, "right")] / 2))


def tally_columns(frame: pd.DataFrame) -> dict[str, Tally]:
    return {name: _tally(frame[name]) for name in frame}


def _tally(column: pd.Series) -> Tally:
    if column_type(column) == "category":
        codes, texts = pd.factorize(column.array)
        counts = np.bincount(codes + 1, minlength=1)
        order = np.argsort(-counts[1:], kind="stable")
        return Tally(np.asarray(texts, object)[order], counts[1:][order], int(counts[0]))
    values, counts = np.unique(numbers_of(column), return_counts=True)
    known = ~np.isnan(values)
    return Tally(values[known], counts[known], int(counts[~known].sum()))
