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
from reportgen.kinds.predict.records.explanations import SplitCriterion

# Distinct values times classes; past this, neighbouring values are pooled to bound memory.
MOST_TABLE_CELLS = 5_000_000
CHANCE_TABLES = 20


def impurity(criterion: str, y: np.ndarray) -> float:
    if not len(y):
        return 0.0
    if criterion == "squared_error":
        return float(y.var())
    counts = np.bincount(y).astype(float)
    return _gini(counts[None]) if criterion == "gini" else float(information(counts) / len(y))


def _gini(branches: np.ndarray) -> float:
    sizes = branches.sum(axis=1)
    return float((sizes - (branches**2).sum(axis=1) / sizes).sum() / sizes.sum())


def split_criteria(
    features: list[Feature], X: np.ndarray, y: np.ndarray, classifies: bool
) -> list[SplitCriterion]:
    describe = _for_classes if classifies else _for_numbers
    found = [
        describe(feature, *_known(feature, x, y), len(y))
        for feature, x in zip(features, X.T, strict=True)
        if not np.isnan(x).all()
    ]
    return sorted(found, key=lambda own: -(own.information_gain or own.variance_explained or 0))


def _known(feature: Feature, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A missing category is a branch of its own; rows with a missing number are set aside."""
    if feature.levels:
        return np.nan_to_num(x, nan=len(feature.levels)), y
    return x[~np.isnan(x)], y[~np.isnan(x)]


def _for_classes(feature: Feature, x: np.ndarray, y: np.ndarray, n_rows: int) -> SplitCriterion:
    if not feature.levels and len(x) * (y.max() + 1) > MOST_TABLE_CELLS:
        edges = np.quantile(x, np.linspace(0, 1, MOST_TABLE_CELLS // (y.max() + 1)), method="lower")
        x = edges[np.searchsorted(edges, x)]
    values, branches = contingency(x, y)
    threshold = None
    if not feature.levels and len(values) > 1:
        threshold, branches = best_threshold(values, branches)
    # As in C4.5, a gain counts only for the share of rows that have the value.
    gain, ratio = (max(value, 0) * len(x) / n_rows for value in gain_and_ratio(branches))
    return SplitCriterion(
        feature=feature.name,
        information_gain=gain,
        gain_ratio=ratio,
        gini=_gini(branches),
        threshold=threshold,
        chance=_chance_gain(branches) if feature.levels else 0,
    )


def _chance_gain(branches: np.ndarray) -> float:
    """The mean gain when the same classes are dealt to the same branches at random."""
    sizes, totals = branches.sum(axis=1).astype(int), branches.sum(axis=0).astype(int)
    if totals.sum() > 20 * branches.size:
        return float(
            (len(sizes) - 1) * (np.count_nonzero(totals) - 1) / (2 * np.log(2) * totals.sum())
        )
    dealt = random_table(sizes, totals, seed=0).rvs(CHANCE_TABLES)
    return float(np.mean([gain_and_ratio(own)[0] for own in dealt]))


def _for_numbers(feature: Feature, x: np.ndarray, y: np.ndarray, n_rows: int) -> SplitCriterion:
    values, codes = np.unique(x, return_inverse=True)
    centred = y - y.mean()
    sizes, sums = np.bincount(codes), np.bincount(codes, centred)
    threshold, removed = None, (sums**2 / sizes).sum()
    if not feature.levels and len(values) > 1:
        below, rows = sums.cumsum()[:-1], sizes.cumsum()[:-1]
        gains = below**2 / rows + below**2 / (len(y) - rows)
        at = gains.argmax()
        threshold, removed = (values[at] + values[at + 1]) / 2, gains[at]
    share = removed / (centred @ centred) * len(x) / n_rows if centred.any() else 0.0
    chance = (len(values) - 1) / (len(y) - 1) if feature.levels else 0
    return SplitCriterion(
        feature=feature.name, variance_explained=share, threshold=threshold, chance=chance
    )


def target_impurity(y: np.ndarray, classifies: bool) -> float:
    """The target's entropy in bits, or its variance."""
    return impurity("entropy" if classifies else "squared_error", y)
