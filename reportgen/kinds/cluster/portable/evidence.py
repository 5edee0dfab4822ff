"""The evidence for each count of clusters, and the principal components."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import adjusted_rand_score, silhouette_score

from reportgen.kinds.cluster.portable.partition import drawn_rows, nearest_centre, within_share
from reportgen.kinds.cluster.portable.space import Space

Method = Callable[..., np.ndarray]


def resampled(
    points: np.ndarray, units: np.ndarray, divide: Method, k: int, count: int
) -> list[np.ndarray]:
    """Every point's cluster, by divisions of four fifths of the units."""
    distinct = np.unique(units)
    divisions = []
    for seed in range(count):
        rows = np.isin(units, distinct[drawn_rows(len(distinct), round(0.8 * len(distinct)), seed)])
        labels = divide(points[rows], min(k, rows.sum()), seed, starts=5)
        everyone = nearest_centre(points, points[rows], labels)
        everyone[rows] = labels
        divisions.append(everyone)
    return divisions


def merits(
    points: np.ndarray, units: np.ndarray, divide: Method, k: int, seed: int
) -> dict[str, float]:
    """The variance left within k clusters, their silhouette, and their stability."""
    labels = divide(points, k, seed)
    others = resampled(points, units, divide, k, 6)
    return {
        "within": within_share(points, labels),
        "silhouette": float(silhouette_score(points, labels)),
        "stability": float(np.mean([adjusted_rand_score(labels, other) for other in others])),
    }


def one_row_each(units: np.ndarray, seed: int) -> np.ndarray:
    """A subject's rows are alike, and would pass for a cluster. So one of each is drawn."""
    shuffled = np.random.default_rng(seed).permutation(len(units))
    return np.sort(shuffled[np.unique(units[shuffled], return_index=True)[1]])


def tested_samples(space: Space, units: np.ndarray, most_rows: int, seed: int) -> dict[int, Space]:
    """The seed and the rows of each round of the test. The fewer the rows, the more rounds."""
    n_rounds = np.clip(1_000 // len(np.unique(units)), 1, 40)
    samples = {}
    for own_seed in [seed, *np.random.default_rng(seed).integers(2**31, size=n_rounds - 1)]:
        rows = one_row_each(units, own_seed)
        rows = rows[drawn_rows(len(rows), most_rows, own_seed)]
        samples[own_seed] = Space(space.names, space.values[rows], space.levels, [])
    return samples


def principal_components(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each component's share of the variance, and its direction, whose largest entry is positive."""
    variances, directions = np.linalg.eigh(points.T @ points)
    variances, directions = variances[::-1].clip(0), directions[:, ::-1]
    largest = np.abs(directions).round(9).argmax(axis=0)
    signs = np.sign(directions[largest, range(len(largest))])
    return variances / variances.sum(), directions * signs
