"""Bootstrap intervals and tests that draw whole clusters of rows.

With few clusters a bootstrap's spread is too narrow, so it is widened as Student's t widens the
normal distribution. benchmarks/significance.py measures the outcome.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import special, stats

from reportgen.kinds.predict.evaluate.clusters import Clusters
from reportgen.kinds.predict.models.metrics import METRICS, Prediction, score
from reportgen.kinds.predict.records.evaluation import Interval

RESAMPLES = 1_000
RESAMPLES_WHEN_LARGE = 200
LARGE_ROWS = 10_000
# A test needs only the spread of its draws, which settles sooner than their tails.
TEST_DRAWS = 400
CELLS_AT_ONCE = 1_000_000
TINY = 1e-9
# Each is 1 less a ratio of squared errors, and can be negative.
SHARES_REMOVED = ("r2", "kappa")


def resample_count(n_rows: int) -> int:
    """How many resamples an interval takes: fewer of a large test set."""
    return RESAMPLES if n_rows <= LARGE_ROWS else RESAMPLES_WHEN_LARGE


def _batch_sizes(n_rows: int, total: int) -> list[int]:
    size = max(CELLS_AT_ONCE // n_rows, 1)
    return [min(size, total - start) for start in range(0, total, size)]


def _resamples(clusters: Clusters, total: int, seed: int) -> Iterator[np.ndarray]:
    """Stacks of row numbers, each of a bounded size."""
    rng = np.random.default_rng(seed)
    if clusters.kind != "rows":
        yield from _cluster_resamples(clusters, total, rng)
        return
    n_rows = len(clusters.codes)
    for size in _batch_sizes(n_rows, total):
        yield rng.integers(n_rows, size=(size, n_rows))


def _cluster_resamples(
    clusters: Clusters, total: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Only resamples of one length can be stacked, and their lengths show only once drawn.

    So a first pass notes the generator's state before each, and a second draws them again by length.
    """
    count = clusters.count
    cluster_sizes = np.bincount(clusters.codes)
    states_by_length: dict[int, list[Mapping[str, Any]]] = {}
    for _ in range(total):
        state = rng.bit_generator.state
        length = int(cluster_sizes[rng.integers(count, size=count)].sum())
        states_by_length.setdefault(length, []).append(state)

    rows = np.arange(len(clusters.codes))
    for length, states in states_by_length.items():
        for size in _batch_sizes(length, len(states)):
            stack = np.empty((size, length), int)
            for position in range(size):
                rng.bit_generator.state = states.pop(0)
                times = np.bincount(rng.integers(count, size=count), minlength=count)
                stack[position] = np.repeat(rows, times[clusters.codes])
            yield stack


def bootstrap(
    wanted: Sequence[tuple[str, Prediction]],
    y: np.ndarray,
    clusters: Clusters,
    seed: int,
    total: int,
) -> list[np.ndarray]:
    """For each metric and prediction, one score per resample. All share the same resamples."""
    prepared = [(metric, _quick_to_rank(metric, predicted)) for metric, predicted in wanted]
    batches = []
    for rows in _resamples(clusters, total, seed):
        batches.append([score(metric, y[rows], predicted[rows]) for metric, predicted in prepared])
    return [np.concatenate(scores) for scores in zip(*batches, strict=True)]


def _quick_to_rank(metric: str, predicted: Prediction) -> Prediction:
    if metric != "roc_auc" or len(predicted.point) >= 2**16:
        return predicted
    # Only the order counts, and short integers sort several times faster than floats.
    ranks = stats.rankdata(predicted.values, "dense", axis=0).astype(np.uint16)
    return Prediction(ranks, predicted.point)


def _widening(clusters: Clusters) -> float:
    """The factor by which an interval from these few clusters must grow."""
    count = clusters.effective_count
    return float(
        np.sqrt(count / (count - 1)) * stats.t.ppf(0.975, count - 1) / stats.norm.ppf(0.975)
    )


def interval(
    draws: np.ndarray, observed: float, clusters: Clusters, metric: str | None = None
) -> Interval:
    """The 95% interval. With a `metric`, it is widened on a scale that keeps it within its range."""
    low, middle, high = np.nanquantile(draws, [0.025, 0.5, 0.975])
    if low == high:
        return Interval(low=low, high=high)
    ends = np.array([low, high])
    factor = _widening(clusters)
    if metric is None:
        ends = middle + factor * (ends - middle)
    elif not _measures_error(metric):
        ends = _widened_share(ends, middle, factor)
    elif metric in SHARES_REMOVED and clusters.kind != "rows" and high < 1:
        ends = _widened_clustered_r2(ends, observed, factor)
    else:
        ends = _widened_error(metric, ends, middle, factor)
    return Interval(low=ends[0], high=ends[1])


def _widened_share(ends: np.ndarray, middle: float, factor: float) -> np.ndarray:
    """On the arcsine scale, where a share varies equally near 1 and near one half."""
    angles = np.arcsin(np.sqrt(ends.clip(0, 1)))
    usual = np.arcsin(np.sqrt(min(middle, 1)))
    widened = usual + factor * (angles - usual)
    return np.sin(widened.clip(0, np.pi / 2)) ** 2


def _widened_error(metric: str, ends: np.ndarray, middle: np.ndarray, factor: float) -> np.ndarray:
    """As a ratio to the usual error, so that no error falls below zero."""
    errors = _as_error(metric, ends)
    usual = _as_error(metric, middle)
    if usual > 0:
        errors = usual * (errors / usual) ** factor
    return _as_error(metric, errors)


def _widened_clustered_r2(ends: np.ndarray, observed: float, factor: float) -> np.ndarray:
    """A few clusters show too little of the target's variance, and a resample still less.

    So the resamples' lean towards a low R² is not passed on: the ends lie around `observed`.
    """
    largest_error, smallest_error = 1 - ends
    reach = np.sqrt(largest_error / smallest_error) ** factor
    return 1 - (1 - observed) * np.array([reach, 1 / reach])


def _measures_error(metric: str) -> bool:
    return metric in SHARES_REMOVED or METRICS[metric].sign < 0


def _as_error(metric: str, scores: np.ndarray) -> np.ndarray:
    """R² or kappa as the share of the error that is left, and back."""
    return 1 - scores if metric in SHARES_REMOVED else scores


def advantage_z(
    metric: str,
    y: np.ndarray,
    model: Prediction,
    baseline: Prediction,
    clusters: Clusters,
    seed: int,
) -> float:
    """How far the model is ahead of the baseline, in standard deviations of a normal variable."""
    observed = _advantage(metric, score(metric, y, model), score(metric, y, baseline))
    if not observed > TINY:  # Also where it is undefined.
        return 0.0
    wanted = [(metric, model), (metric, baseline)]
    model_scores, baseline_scores = bootstrap(wanted, y, clusters, seed, TEST_DRAWS)
    draws = _advantage(metric, model_scores, baseline_scores)
    count = clusters.effective_count
    spread = np.nanstd(draws) * np.sqrt(count / (count - 1))
    p = stats.t.sf(observed / max(spread, TINY), count - 1)
    return float(-special.ndtri(p))


def _evened(metric: str, scores: np.ndarray) -> np.ndarray:
    """Average precision varies in proportion to itself, and its logarithm does not."""
    if metric == "average_precision":
        return np.log(np.maximum(scores, TINY))
    return scores


def _advantage(metric: str, model: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    if not _measures_error(metric):
        return _evened(metric, model) - _evened(metric, baseline)
    # Errors are compared as a ratio: their difference swings with the baseline's own error.
    errors = _as_error(metric, model)
    floor = _as_error(metric, baseline)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(floor / np.maximum(errors, TINY * floor))


def chance_z(
    metric: str, y: np.ndarray, predicted: Prediction, clusters: Clusters, seed: int
) -> float:
    """How far the score lies above those against targets whose clusters are shuffled.

    Beating the baseline is not enough: on macro F1, random guesses beat the majority class.
    """
    rng = np.random.default_rng(seed)
    by_cluster = np.argsort(clusters.codes, kind="stable")
    y = y[by_cluster]
    predicted = predicted[by_cluster]
    codes = clusters.codes[by_cluster]
    quick = _quick_to_rank(metric, predicted)
    scores = []
    for size in _batch_sizes(len(y), TEST_DRAWS):
        places = rng.permuted(np.tile(np.arange(clusters.count), (size, 1)), axis=1)
        rows = places if clusters.kind == "rows" else np.argsort(places[:, codes], kind="stable")
        scores.append(score(metric, y[rows], quick))
    by_chance = _evened(metric, np.concatenate(scores))
    observed = _evened(metric, score(metric, y, predicted))
    lead = METRICS[metric].sign * (observed - np.nanmean(by_chance))
    spread = np.nanstd(by_chance)
    if lead > 0 and spread > 0:
        return float(lead / spread)
    return 0.0
