"""Divides points into clusters, and compares two divisions."""

import warnings

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning


def drawn_rows(n_rows: int, most: int, seed: int) -> np.ndarray:
    """All rows, or a random sample of so many."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(seed).choice(n_rows, most, replace=False))


def k_means(points: np.ndarray, k: int, seed: int, starts: int = 20) -> np.ndarray:
    """The best of several starts. On many rows, they are tried on a sample."""
    sample = points[drawn_rows(len(points), 5_000, seed)]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = KMeans(k, n_init=starts, random_state=seed).fit(sample)
        if len(sample) < len(points):
            model = KMeans(k, init=model.cluster_centers_, n_init=1).fit(points)
    return model.labels_


def ward(points: np.ndarray, k: int, seed: int, starts: int = 1) -> np.ndarray:
    """Its memory grows with the square of the rows, so further rows join the nearest centre."""
    rows = drawn_rows(len(points), 3_000, seed)
    merged = fcluster(linkage(points[rows], "ward"), k, "maxclust") - 1
    labels = nearest_centre(points, points[rows], merged)
    labels[rows] = merged
    return labels


def centres_of(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The mean of each cluster that has points."""
    return np.array([points[labels == label].mean(axis=0) for label in np.unique(labels)])


def nearest_centre(points: np.ndarray, known: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each point, the cluster of the `known` ones whose centre is nearest."""
    return np.unique(labels)[cdist(points, centres_of(known, labels)).argmin(axis=1)]


def within_share(points: np.ndarray, labels: np.ndarray) -> float:
    """The share of the variance that is left within the clusters."""
    _, codes = np.unique(labels, return_inverse=True)
    left = ((points - centres_of(points, labels)[codes]) ** 2).sum()
    return float(left / (((points - points.mean(axis=0)) ** 2).sum() or 1))


def by_size(labels: np.ndarray) -> np.ndarray:
    """The clusters numbered from 0, the largest first."""
    _, first_rows, codes, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort([first_rows, -sizes]))[codes]


def stays(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Per row, whether the other division keeps it in its cluster, once the clusters are paired off."""
    shared = np.zeros((others.max() + 1, labels.max() + 1))
    np.add.at(shared, (others, labels), 1)
    partner = np.full(len(shared), -1)
    theirs, ours = linear_sum_assignment(shared, maximize=True)
    partner[theirs] = ours
    return partner[others] == labels
