"""Divides rows into training and held-out parts. Rows of one unit always stay together."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold, TimeSeriesSplit, train_test_split

Pair = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Splitter:
    """Splits at random. Rows with the same number in `units` stay on one side."""

    y: np.ndarray
    units: np.ndarray
    classifies: bool
    seed: int

    def holdout(self, share: float) -> Pair:
        """The training rows and the test rows."""
        rows = np.arange(len(self.y))
        units, strata = self.units_and_strata(rows)
        strata = strata if self.stratifies(share) else None
        parts = train_test_split(units, test_size=share, random_state=self.seed, stratify=strata)
        return self.rows_of(rows, *parts)

    def stratifies(self, share: float) -> bool:
        """Only where each class leads two units, and the test set has room for all classes."""
        units, strata = self.units_and_strata(np.arange(len(self.y)))
        if strata is None:
            return False
        return bool(np.bincount(strata)[strata].min() > 1 and share * len(units) > self.y.max())

    def folds(self, rows: np.ndarray, count: int) -> list[Pair]:
        """Per fold, the rows to fit on and the rows to check on."""
        units, strata = self.units_and_strata(rows)
        shuffled = StratifiedKFold if self.classifies else KFold
        with warnings.catch_warnings():
            # A rare class may be absent from some folds; the scores allow for that.
            warnings.filterwarnings("ignore", "The least populated class")
            parts = list(shuffled(count, shuffle=True, random_state=self.seed).split(units, strata))
        return [self.rows_of(rows, units[fit], units[check]) for fit, check in parts]

    def fold_count(self, rows: np.ndarray, most: int) -> int:
        """As many folds as these rows can fill, up to `most`."""
        units, strata = self.units_and_strata(rows)
        count = min(most, len(units), len(rows) // 3)
        if strata is not None:
            sizes = np.unique(strata, return_counts=True)[1]
            # AUC needs both of two classes in every fold.
            count = min(count, int(sizes.min() if self.y.max() == 1 else sizes.max()))
        return max(count, 2)

    def sample(self, rows: np.ndarray, size: int) -> np.ndarray:
        """About `size` of the rows, with ten of every class among them."""
        if len(rows) <= size:
            return rows
        shuffled = np.random.default_rng(self.seed).permutation(rows)
        parts = [shuffled[:size]]
        if self.classifies:
            parts += [shuffled[self.y[shuffled] == code][:10] for code in range(self.y.max() + 1)]
        return np.unique(np.concatenate(parts))

    def units_and_strata(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """The distinct units, and the rarest class in each, numbered as first seen."""
        if not self.classifies:
            return np.unique(self.units[rows]), None
        rarest_first = rows[np.argsort(np.bincount(self.y)[self.y[rows]], kind="stable")]
        units, first = np.unique(self.units[rarest_first], return_index=True)
        return units, pd.factorize(self.y[rarest_first[first]])[0]

    def rows_of(self, rows: np.ndarray, first: np.ndarray, second: np.ndarray) -> Pair:
        """The rows of two sets of units."""
        return rows[np.isin(self.units[rows], first)], rows[np.isin(self.units[rows], second)]


@dataclass(frozen=True)
class ForwardSplitter(Splitter):
    """Always predicts later units from earlier ones. Any `subjects` are kept apart as well."""

    subjects: np.ndarray | None = None

    def holdout(self, share: float) -> Pair:
        parts = train_test_split(np.unique(self.units), test_size=share, shuffle=False)
        return self.rows_of(np.arange(len(self.y)), *parts)

    def stratifies(self, share: float) -> bool:
        return False

    def folds(self, rows: np.ndarray, count: int) -> list[Pair]:
        units = np.unique(self.units[rows])
        parts = TimeSeriesSplit(count).split(units)
        return [self.rows_of(rows, units[fit], units[check]) for fit, check in parts]

    def fold_count(self, rows: np.ndarray, most: int) -> int:
        return max(min(most, len(np.unique(self.units[rows])) - 1, len(rows) // 3), 2)

    def rows_of(self, rows: np.ndarray, first: np.ndarray, second: np.ndarray) -> Pair:
        """Of the subjects on both sides, half keep their earlier rows, and half their later ones."""
        train, test = super().rows_of(rows, first, second)
        if self.subjects is None:
            return train, test
        shared = np.intersect1d(self.subjects[train], self.subjects[test])
        tested, trained = np.array_split(np.random.default_rng(self.seed).permutation(shared), 2)
        train = train[~np.isin(self.subjects[train], tested)]
        return train, test[~np.isin(self.subjects[test], trained)]
