"""How each feature goes with the target by itself, and which features go with each other."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.encoding import is_common
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records.cutoffs import GROUPED

MOST_BINS = 10
ROWS_PER_BIN = 20
# Fewer known values than this tell nothing.
LEAST_KNOWN = 5


class Association(NamedTuple):
    """The fields of the same names in `Importance`."""

    alone: float | None = None
    correlation: float | None = None
    highest_level: str | None = None


class Cluster(NamedTuple):
    """The positions of correlated features, and the mean size of their correlations."""

    columns: list[int]
    correlation: float


def associations(problem: Problem, X: np.ndarray, y: np.ndarray) -> list[Association]:
    """One for each feature. Several classes count as one column of 0 and 1 each."""
    targets = np.eye(problem.n_outputs)[y] if problem.classifies else y[:, None]
    found = []
    for feature, x in zip(problem.features, X.T, strict=True):
        if feature.kind == "category":
            codes = _level_codes(feature, x)
            highest = None if problem.task == "multiclass" else _highest_level(feature, codes, y)
            found.append(Association(_explained_by_means(codes, targets), None, highest))
            continue
        known = ~np.isnan(x)
        if known.sum() < LEAST_KNOWN or not np.ptp(x[known]) or not np.ptp(y[known]):
            found.append(Association())
            continue
        ranks = pd.DataFrame({"x": x[known], "y": y[known]}).rank().to_numpy()
        n_bins = np.clip(len(ranks) // ROWS_PER_BIN, 2, MOST_BINS)
        bins = ((ranks[:, 0] - 1) * n_bins // len(ranks)).astype(int)
        alone = max(
            _explained_by_line(x[known], targets[known]), _explained_by_means(bins, targets[known])
        )
        correlation = None if problem.task == "multiclass" else np.corrcoef(ranks.T)[0, 1]
        # A feature explains nothing of the rows that lack it.
        found.append(Association(alone * known.mean(), correlation))
    return found


def _level_codes(feature: Feature, x: np.ndarray) -> np.ndarray:
    """A gap is a level, and the rare levels are one."""
    codes = np.nan_to_num(x, nan=len(feature.levels)).astype(int)
    return np.where(is_common(np.bincount(codes))[codes], codes, len(feature.levels) + 1)


def _highest_level(feature: Feature, codes: np.ndarray, y: np.ndarray) -> str | None:
    """None if the gaps or the rare levels have the highest mean."""
    highest = int(pd.Series(y).groupby(codes).mean().idxmax())
    return feature.levels[highest] if highest < len(feature.levels) else None


def _explained_by_line(x: np.ndarray, targets: np.ndarray) -> float:
    scaled = (x - x.mean()) / np.ptp(x)
    centred = targets - targets.mean(axis=0)
    return _adjusted(((scaled @ centred) ** 2).sum() / (scaled @ scaled), centred, 1)


def _explained_by_means(codes: np.ndarray, targets: np.ndarray) -> float:
    centred = targets - targets.mean(axis=0)
    sizes = np.bincount(codes)
    sums = np.array([np.bincount(codes, column) for column in centred.T])
    return _adjusted((sums**2 / sizes.clip(1)).sum(), centred, int(np.count_nonzero(sizes)) - 1)


def _adjusted(explained: float, centred: np.ndarray, n_terms: int) -> float:
    """The adjusted R², which takes off what so many terms would explain of noise."""
    total = (centred**2).sum()
    free = len(centred) - 1 - n_terms
    if not total or free <= 0:
        return 0.0
    return float(max(1 - (1 - explained / total) * (len(centred) - 1) / free, 0))


def correlated_clusters(
    problem: Problem, X: np.ndarray, y: np.ndarray, columns: list[int]
) -> list[Cluster]:
    """Those among these columns, by average linkage of their rank correlations."""
    outcome = y == np.bincount(y).argmax() if problem.classifies else y
    numbers = {}
    for column in columns:
        feature, x = problem.features[column], X[:, column]
        if feature.kind == "category":
            # Levels have no order, so they take that of their mean target.
            x = pd.Series(outcome).groupby(_level_codes(feature, x)).transform("mean").to_numpy()
        numbers[column] = x
    ranks = pd.DataFrame(numbers).rank()
    ranks = ranks.loc[:, ranks.nunique() > 1]
    if ranks.shape[1] < 2:
        return []
    # A gap is filled with the middle value for the models too.
    sizes = np.abs(np.corrcoef(ranks.fillna(ranks.mean()).to_numpy().T))
    merges = linkage(squareform(1 - sizes, checks=False).clip(0), "average")
    labels = fcluster(merges, 1 - GROUPED, "distance")
    clusters = []
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        if len(members) > 1:
            pairs = squareform(sizes[np.ix_(members, members)], checks=False)
            clusters.append(Cluster(ranks.columns[members].tolist(), float(pairs.mean())))
    return clusters
