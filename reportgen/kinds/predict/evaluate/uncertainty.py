"""Bootstrap intervals and tests that draw whole clusters of rows.

With few clusters a bootstrap's spread is too narrow, so it is widened as Student's t widens the
normal distribution. benchmarks/significance.py measures the outcome.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special, stats

from reportgen.kinds.predict.evaluate.clusters import Clusters
from reportgen.kinds.predict.models.metrics import METRICS, Prediction, score
from reportgen.kinds.predict.records.models import Interval

RESAMPLES, RESAMPLES_WHEN_LARGE, LARGE_ROWS = 1_000, 200, 10_000
CELLS_AT_ONCE = 1_000_000
TINY = 1e-9


def resample_count(n_rows: int) -> int:
    return RESAMPLES if n_rows <= LARGE_ROWS else RESAMPLES_WHEN_LARGE


def _batches(n_rows: int, total: int) -> list[int]:
    size = max(CELLS_AT_ONCE // n_rows, 1)
    return [min(size, total - start) for start in range(0, total, size)]


def _resamples(clusters: Clusters, total: int, seed: int) -> Iterator[np.ndarray]:
    """Stacks of row numbers."""
    rng, n_rows, count = np.random.default_rng(seed), len(clusters.codes), clusters.count
    if clusters.kind == "rows":
        for size in _batches(n_rows, total):
            yield rng.integers(n_rows, size=(size, n_rows))
        return
    # Resamples of one length can be scored together.
    by_length: dict[int, list[np.ndarray]] = {}
    for _ in range(total):
        times = np.bincount(rng.integers(count, size=count), minlength=count)
        rows = np.repeat(np.arange(n_rows), times[clusters.codes])
        by_length.setdefault(len(rows), []).append(rows)
    yield from map(np.array, by_length.values())


def bootstrap(
    wanted: Sequence[tuple[str, Prediction]],
    y: np.ndarray,
    clusters: Clusters,
    seed: int,
    total: int,
) -> list[np.ndarray]:
    """For each metric and prediction, one score per resample. All share the same resamples."""
    prepared = [(metric, _quick_to_rank(metric, predicted)) for metric, predicted in wanted]
    scores = [
        [score(metric, y[rows], predicted[rows]) for metric, predicted in prepared]
        for rows in _resamples(clusters, total, seed)
    ]
    return [np.concatenate(own) for own in zip(*scores, strict=True)]


def _quick_to_rank(metric: str, predicted: Prediction) -> Prediction:
    if metric != "roc_auc" or len(predicted.point) >= 2**16:
        return predicted
    # Only the order counts, and short integers sort several times faster than floats.
    ranks = stats.rankdata(predicted.values, "dense", axis=0).astype(np.uint16)
    return Prediction(ranks, predicted.point)


def _widening(clusters: Clusters) -> float:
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
    ends, factor = np.array([low, high]), _widening(clusters)
    if metric == "r2" or (metric and METRICS[metric].sign < 0):
        errors, usual = _as_error(metric, ends), _as_error(metric, middle)
        widened = usual * (errors / usual) ** factor if usual > 0 else errors
        if metric == "r2" and clusters.kind != "rows" and errors.min() > 0:
            # A few clusters show too little of the target's variance, and a resample still less.
            # So the resamples' lean towards a low R² is not passed on.
            reach = np.sqrt(errors[0] / errors[1]) ** factor
            widened = (1 - observed) * np.array([reach, 1 / reach])
        ends = _as_error(metric, widened)
    elif metric:
        # On this scale a share varies equally near 1 and near one half.
        angles, usual = np.arcsin(np.sqrt(ends.clip(0, 1))), np.arcsin(np.sqrt(min(middle, 1)))
        ends = np.sin((usual + factor * (angles - usual)).clip(0, np.pi / 2)) ** 2
    else:
        ends = middle + factor * (ends - middle)
    return Interval(low=ends[0], high=ends[1])


def _as_error(metric: str, scores: np.ndarray) -> np.ndarray:
    """R² as the share of variance that is left, and back."""
    return 1 - scores if metric == "r2" else scores


def advantage_z(
    metric: str,
    y: np.ndarray,
    model: Prediction,
    baseline: Prediction,
    clusters: Clusters,
    seed: int,
) -> float:
    """How far the model is ahead of the baseline, in standard deviations of a normal variable."""
    wanted = [(metric, model), (metric, baseline)]
    draws = _advantage(metric, *bootstrap(wanted, y, clusters, seed, RESAMPLES_WHEN_LARGE * 2))
    observed = _advantage(metric, score(metric, y, model), score(metric, y, baseline))
    count = clusters.effective_count
    spread = np.nanstd(draws) * np.sqrt(count / (count - 1))
    if not observed > TINY:
        return 0.0
    return float(-special.ndtri(stats.t.sf(observed / max(spread, TINY), count - 1)))


def _evened(metric: str, scores: np.ndarray) -> np.ndarray:
    """Average precision varies in proportion to itself, and its logarithm does not."""
    return np.log(np.maximum(scores, TINY)) if metric == "average_precision" else scores


def _advantage(metric: str, model: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    if metric != "r2" and METRICS[metric].sign > 0:
        return _evened(metric, model) - _evened(metric, baseline)
    # Errors are compared as a ratio: their difference swings with the baseline's own error.
    errors, floor = _as_error(metric, model), _as_error(metric, baseline)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(floor / np.maximum(errors, TINY * floor))


def chance_z(
    metric: str, y: np.ndarray, predicted: Prediction, clusters: Clusters, seed: int
) -> float:
    """How far the score lies above those against targets whose clusters are shuffled.

    Beating the baseline is not enough: on macro F1, random guesses beat the majority class.
    """
    rng, order = np.random.default_rng(seed), np.argsort(clusters.codes, kind="stable")
    y, predicted, codes = y[order], predicted[order], clusters.codes[order]
    quick, scores = _quick_to_rank(metric, predicted), []
    for size in _batches(len(y), RESAMPLES_WHEN_LARGE * 2):
        places = rng.permuted(np.tile(np.arange(clusters.count), (size, 1)), axis=1)
        rows = places if clusters.kind == "rows" else np.argsort(places[:, codes], kind="stable")
        scores.append(score(metric, y[rows], quick))
    by_chance, observed = (
        _evened(metric, own) for own in (np.concatenate(scores), score(metric, y, predicted))
    )
    lead = METRICS[metric].sign * (observed - np.nanmean(by_chance))
    spread = np.nanstd(by_chance)
    return float(lead / spread) if lead > 0 and spread > 0 else 0.0
