"""Bootstrap intervals, paired comparisons, and the test against the baseline."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata

from reportgen.modeling.metrics import Prediction, score
from reportgen.modeling.problem import Problem
from reportgen.results.models import Interval

RESAMPLES, RESAMPLES_WHEN_LARGE, LARGE_ROWS = 1_000, 200, 10_000
CELLS_AT_ONCE = 1_000_000


def resample_count(n_rows: int) -> int:
    return RESAMPLES if n_rows <= LARGE_ROWS else RESAMPLES_WHEN_LARGE


def _batches(n_rows: int) -> list[int]:
    total, size = resample_count(n_rows), max(CELLS_AT_ONCE // n_rows, 1)
    return [min(size, total - start) for start in range(0, total, size)]


def _resamples(subjects: np.ndarray | None, n_rows: int, seed: int) -> Iterator[np.ndarray]:
    """Stacks of row numbers. With subjects, whole subjects are drawn."""
    rng = np.random.default_rng(seed)
    if subjects is None:
        for size in _batches(n_rows):
            yield rng.integers(n_rows, size=(size, n_rows))
        return
    codes = np.unique(subjects, return_inverse=True)[1]
    count = codes.max() + 1
    for _ in range(resample_count(n_rows)):
        times = np.bincount(rng.integers(count, size=count), minlength=count)
        yield np.repeat(np.arange(n_rows), times[codes])[None]


def bootstrap(
    metric: str, y: np.ndarray, predicted: Prediction, subjects: np.ndarray | None, seed: int
) -> np.ndarray:
    """One score per resample. The same seed draws the same rows, which pairs two models."""
    if metric == "roc_auc" and len(y) < 2**16:
        # Only the order counts, and short integers sort several times faster than floats.
        ranks = rankdata(predicted.values, "dense", axis=0).astype(np.uint16)
        predicted = Prediction(ranks, predicted.point)
    stacks = _resamples(subjects, len(y), seed)
    return np.concatenate([score(metric, y[rows], predicted[rows]) for rows in stacks])


def interval(draws: np.ndarray) -> Interval:
    low, high = np.nanquantile(draws, [0.025, 0.975])
    return Interval(low=low, high=high)


def no_advantage_p(advantages: np.ndarray) -> float:
    defined = advantages[~np.isnan(advantages)]
    return float((1 + (defined <= 1e-12 * np.abs(defined).max()).sum()) / (1 + len(defined)))


def chance_p(problem: Problem, y: np.ndarray, predicted: Prediction) -> float:
    """How often the predictions score as well against shuffled targets.

    Beating the baseline is not enough: on macro F1, random guesses beat the majority class.
    """
    rng = np.random.default_rng(problem.seed)
    stacks = (rng.permuted(np.tile(y, (size, 1)), axis=1) for size in _batches(len(y)))
    by_chance = np.concatenate([problem.score(stack, predicted) for stack in stacks])
    return no_advantage_p(problem.sign * (problem.score(y, predicted) - by_chance))
