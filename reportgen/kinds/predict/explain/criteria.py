"""How well each feature alone splits all labelled rows. Descriptive: no model uses it."""

import numpy as np
from scipy.stats import random_table

from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.portable.quinlan import (
    best_threshold,
    contingency,
    gain_and_ratio,
    information,
)
from reportgen.kinds.predict.records.rules import SplitCriterion

# Distinct values times classes; past this, neighbouring values are pooled to bound memory.
MOST_TABLE_CELLS = 5_000_000
# With more rows per cell than this, a formula gives the gain by chance. Otherwise tables are drawn.
FORMULA_ROWS_PER_CELL = 20
CHANCE_TABLES = 20


def impurity(criterion: str, y: np.ndarray) -> float:
    """How mixed the targets are, by "squared_error", "gini" or "entropy" in bits."""
    if not len(y):
        return 0.0
    if criterion == "squared_error":
        return float(y.var())
    counts = np.bincount(y).astype(float)
    if criterion == "gini":
        return _gini(counts[None])
    return float(information(counts) / len(y))


def _gini(branches: np.ndarray) -> float:
    sizes = branches.sum(axis=1)
    return float((sizes - (branches**2).sum(axis=1) / sizes).sum() / sizes.sum())


def split_criteria(
    features: list[Feature], X: np.ndarray, y: np.ndarray, classifies: bool
) -> list[SplitCriterion]:
    """The best single split on each feature that has any value, the strongest first."""
    describe = _for_classes if classifies else _for_numbers
    criteria = []
    for feature, x in zip(features, X.T, strict=True):
        if not np.isnan(x).all():
            known_x, known_y = _known(feature, x, y)
            criteria.append(describe(feature, known_x, known_y, len(y)))
    return sorted(criteria, key=_strength, reverse=True)


def _strength(criterion: SplitCriterion) -> float:
    return criterion.information_gain or criterion.variance_explained or 0


def _known(feature: Feature, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A missing category is a branch of its own; rows with a missing number are set aside."""
    if feature.levels:
        return np.nan_to_num(x, nan=len(feature.levels)), y
    known = ~np.isnan(x)
    return x[known], y[known]


def _for_classes(feature: Feature, x: np.ndarray, y: np.ndarray, n_rows: int) -> SplitCriterion:
    n_classes = y.max() + 1
    if not feature.levels and len(x) * n_classes > MOST_TABLE_CELLS:
        edges = np.quantile(x, np.linspace(0, 1, MOST_TABLE_CELLS // n_classes), method="lower")
        x = edges[np.searchsorted(edges, x)]
    values, branches = contingency(x, y)
    threshold = None
    if not feature.levels and len(values) > 1:
        threshold, branches = best_threshold(values, branches)
    gain, ratio = gain_and_ratio(branches)
    return SplitCriterion(
        feature=feature.name,
        # As in C4.5, a gain counts only for the share of rows that have the value.
        information_gain=max(gain, 0) * len(x) / n_rows,
        gain_ratio=max(ratio, 0) * len(x) / n_rows,
        gini=_gini(branches),
        threshold=threshold,
        chance=_chance_gain(branches) if feature.levels else 0,
    )


def _chance_gain(branches: np.ndarray) -> float:
    """The mean gain when the same classes are dealt to the same branches at random."""
    sizes = branches.sum(axis=1).astype(int)
    totals = branches.sum(axis=0).astype(int)
    if totals.sum() > FORMULA_ROWS_PER_CELL * branches.size:
        degrees_of_freedom = (len(sizes) - 1) * (np.count_nonzero(totals) - 1)
        return float(degrees_of_freedom / (2 * np.log(2) * totals.sum()))
    dealt = random_table(sizes, totals, seed=0).rvs(CHANCE_TABLES)
    return float(np.mean([gain_and_ratio(table)[0] for table in dealt]))


def _for_numbers(feature: Feature, x: np.ndarray, y: np.ndarray, n_rows: int) -> SplitCriterion:
    values, codes = np.unique(x, return_inverse=True)
    centred = y - y.mean()
    sizes = np.bincount(codes)
    sums = np.bincount(codes, centred)
    if feature.levels or len(values) == 1:
        threshold = None
        removed = (sums**2 / sizes).sum()
    else:
        sum_below = sums.cumsum()[:-1]
        rows_below = sizes.cumsum()[:-1]
        gains = sum_below**2 / rows_below + sum_below**2 / (len(y) - rows_below)
        best = gains.argmax()
        threshold = (values[best] + values[best + 1]) / 2
        removed = gains[best]
    share = 0.0
    if centred.any():
        share = removed / (centred @ centred) * len(x) / n_rows
    chance = (len(values) - 1) / (len(y) - 1) if feature.levels else 0
    return SplitCriterion(
        feature=feature.name, variance_explained=share, threshold=threshold, chance=chance
    )


def target_impurity(y: np.ndarray, classifies: bool) -> float:
    """The target's entropy in bits, or its variance."""
    return impurity("entropy" if classifies else "squared_error", y)
