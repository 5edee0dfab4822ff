"""The 95% interval of a rule's confidence or mean, allowing for subjects and time."""

import numpy as np
from scipy import stats

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.evaluate.clusters import (
    Clusters,
    clusters_of,
    memory_of,
    target_memory,
)
from reportgen.kinds.predict.evaluate.intervals import within

LEAST_INTERVAL_ROWS = 5


def mean_interval(
    dataset: Dataset, rows: np.ndarray, values: np.ndarray
) -> tuple[float, float] | tuple[None, None]:
    """`values` are the rows' targets or, for classes, 1 where the rule is right."""
    if dataset.subjects is not None and len(np.unique(dataset.subjects[rows])) == 1:
        return None, None  # One subject shows nothing of the others.
    values = values.astype(float)
    # A rule's own rows have gaps in time, which hide some of the series' memory.
    memory = max(memory_of(dataset, rows, values), target_memory(dataset))
    clusters = clusters_of(dataset, rows, values, memory)
    if dataset.target.classes:
        return _wilson(values, clusters)
    if len(rows) < LEAST_INTERVAL_ROWS:
        return None, None
    quantile = stats.t.ppf(0.975, clusters.effective_count - 1)
    margin = quantile * np.sqrt(clusters.variance_of_mean(values))
    low, high = within(values.mean() + np.array([-margin, margin]), dataset.record.target_bounds)
    return low, high


def _wilson(right: np.ndarray, clusters: Clusters) -> tuple[float, float]:
    """Wilson's interval, for as many independent rows as these are worth."""
    share = float(right.mean())
    count = float(len(right))
    quantile = stats.norm.ppf(0.975)
    if clusters.kind != "rows":
        variance = clusters.variance_of_mean(right)
        if variance:
            count = min(share * (1 - share) / variance, count)
            quantile = stats.t.ppf(0.975, clusters.effective_count - 1)
        else:
            count = clusters.effective_count
    pull = quantile**2 / count
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = ((share + pull / 2 + np.array([-margin, margin])) / (1 + pull)).clip(0, 1)
    return low, high
