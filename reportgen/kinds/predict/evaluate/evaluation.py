"""Evaluates the chosen model's held-out predictions."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.data.target import Target
from reportgen.kinds.predict.evaluate.clusters import Clusters, clusters_of, target_memory
from reportgen.kinds.predict.evaluate.significance import (
    Choices,
    Evidence,
    baseline_p,
    signed_errors,
    without_ranking,
)
from reportgen.kinds.predict.evaluate.uncertainty import bootstrap, interval, resample_count
from reportgen.kinds.predict.models.metrics import (
    Prediction,
    area_under_roc,
    average_precision,
    class_counts,
    score,
)
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.records.data import Split
from reportgen.kinds.predict.records.models import (
    Calibration,
    ClassCurve,
    ClassScore,
    Comparison,
    Evaluation,
    Interval,
    Pooled,
    Residuals,
    Segment,
)
from reportgen.kinds.predict.search.choosing import threshold_metric

WITH_INTERVALS = {
    "binary": ("roc_auc", "accuracy", "precision", "recall", "f1"),
    "multiclass": ("accuracy", "f1_macro", "balanced_accuracy"),
    "regression": ("r2", "rmse", "mae"),
}
CURVE_POINTS, PLOTTED_ROWS = 150, 1_000


@dataclass(frozen=True)
class HeldOutPredictions:
    """What the models predicted for rows that they never saw."""

    problem: Problem
    dataset: Dataset
    split: Split
    rows: np.ndarray
    ranked: dict[str, Prediction]
    """Of every model but the baseline, the chosen one first."""
    baseline: Prediction
    threshold: float | None = None
    folds: Evidence | None = None
    """The cross-validated predictions of the training rows, where there is a test set too."""
    n_settings: int = 1
    """How many settings of the chosen model those folds chose among."""
    unseen: np.ndarray | None = None
    """For a user's own split: whether each test row is no copy of a training row."""

    @property
    def chosen(self) -> Prediction:
        """The chosen model's."""
        return next(iter(self.ranked.values()))


def evaluate(held: HeldOutPredictions, worst_segment: Segment | None) -> Evaluation:
    """The chosen model's intervals, its tests against the others, and how it errs."""
    problem, dataset, chosen = held.problem, held.dataset, held.chosen
    y = dataset.y[held.rows]
    test, pooled = _evidence(held)
    # A score also depends on the spread of the target, so its interval needs that memory too.
    memory = max((pooled or test).memory, target_memory(dataset))
    clusters = clusters_of(dataset, held.rows, signed_errors(y, chosen), memory)
    intervals, comparison = _intervals(held, y, clusters)
    p, pooled_record, unseen_record = _against_baseline(held, test, pooled)
    curves = _class_curves(y, chosen, dataset.target) if problem.classifies else []
    return Evaluation(
        intervals=intervals,
        n_resamples=resample_count(len(y)),
        resampled=clusters.kind,
        n_clusters=clusters.count,
        baseline_p=p,
        pooled=pooled_record,
        unseen=unseen_record,
        comparison=comparison,
        threshold=held.threshold,
        threshold_metric=None if held.threshold is None else threshold_metric(problem),
        per_class=_class_scores(y, chosen, dataset.target) if problem.classifies else [],
        roc=[roc for roc, _ in curves],
        precision_recall=[precision_recall for _, precision_recall in curves],
        calibration=_calibration(y, chosen, problem.seed) if problem.classifies else None,
        residuals=None if problem.classifies else _residuals(y, chosen),
        worst_segment=worst_segment,
    )


def _evidence(held: HeldOutPredictions) -> tuple[Evidence, Evidence | None]:
    """The held-out rows; and those together with the folds, if there are any besides."""
    dataset, folds = held.dataset, held.folds
    if folds is None:
        return Evidence.of(dataset, held.rows, held.chosen, held.baseline), None
    pooled = Evidence.of(
        dataset,
        np.r_[folds.rows, held.rows],
        Prediction.joined([folds.model, held.chosen]),
        without_ranking(Prediction.joined([folds.baseline, held.baseline])),
    )
    return Evidence.of(dataset, held.rows, held.chosen, held.baseline, pooled.memory), pooled


def _against_baseline(
    held: HeldOutPredictions, test: Evidence, pooled: Evidence | None
) -> tuple[float, Pooled | None, Pooled | None]:
    """The p-value, and the pooled or the unseen rows' scores if it rests on those."""
    if held.unseen is not None:
        kept = np.flatnonzero(held.unseen)
        fresh = Evidence.of(held.dataset, test.rows[kept], test.model[kept], test.baseline[kept])
        p, _ = baseline_p(held.problem, fresh, None, Choices(), forward=False)
        return p, None, fresh.record(held.problem)
    choices = Choices(len(held.ranked), held.n_settings)
    forward = held.split.unit == "time"
    if held.split.scheme == "nested":
        # The rows that score the models also chose among them.
        p, record = baseline_p(held.problem, None, test, choices, forward)
    else:
        p, record = baseline_p(held.problem, test, pooled, choices, forward)
    return p, record, None


def _intervals(
    held: HeldOutPredictions, y: np.ndarray, clusters: Clusters
) -> tuple[dict[str, Interval], Comparison | None]:
    """The chosen model's scores, and its lead over the runner-up, all on the same resamples."""
    problem, chosen = held.problem, held.chosen
    metrics = list(dict.fromkeys((problem.metric, *WITH_INTERVALS[problem.task])))
    wanted = [(metric, chosen) for metric in metrics]
    runner_up = next(iter(list(held.ranked)[1:]), None)
    if runner_up is not None:
        wanted.append((problem.metric, held.ranked[runner_up]))
    draws = bootstrap(wanted, y, clusters, problem.seed, resample_count(len(y)))

    intervals = {}
    for metric, drawn in zip(metrics, draws, strict=False):
        if np.isfinite(drawn).any():
            intervals[metric] = interval(drawn, float(score(metric, y, chosen)), clusters, metric)
    if runner_up is None:
        return intervals, None
    gap = problem.score(y, chosen) - problem.score(y, held.ranked[runner_up])
    advantage = problem.sign * float(gap)
    spread = interval(problem.sign * (draws[0] - draws[-1]), advantage, clusters)
    return intervals, Comparison(other=runner_up, advantage=advantage, interval=spread)


def _class_scores(y: np.ndarray, predicted: Prediction, target: Target) -> list[ClassScore]:
    real, called, hits = class_counts(y, predicted)
    return [
        ClassScore(
            label=target.classes[code],
            support=real[code],
            hits=hits[code],
            precision=_ratio(hits[code], called[code]),
            recall=_ratio(hits[code], real[code]),
            f1=_ratio(2 * hits[code], real[code] + called[code]),
        )
        for code in target.shown
    ]


def _class_curves(
    y: np.ndarray, predicted: Prediction, target: Target
) -> list[tuple[ClassCurve, ClassCurve]]:
    curves = []
    for code in [1] if target.task == "binary" else target.shown:
        if 0 < (y == code).sum() < len(y):
            curves.append(_curves(target.classes[code], y == code, predicted.values[:, code]))
    return curves


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _curves(label: str, positive: np.ndarray, chance: np.ndarray) -> tuple[ClassCurve, ClassCurve]:
    false_alarms, found, _ = roc_curve(positive, chance)
    precision, recall, _ = precision_recall_curve(positive, chance)
    return (
        _thinned(label, false_alarms, found, area_under_roc(positive, chance)),
        _thinned(label, recall, precision, average_precision(positive, chance)),
    )


def _evenly(count: int, most: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, most).round().astype(int))


def _thinned(label: str, x: np.ndarray, y: np.ndarray, area: np.ndarray) -> ClassCurve:
    kept = _evenly(len(x), CURVE_POINTS)
    return ClassCurve(
        label=label, x=x[kept].round(5).tolist(), y=y[kept].round(5).tolist(), area=float(area)
    )


def _groups(stated: np.ndarray, called: np.ndarray) -> np.ndarray:
    """From the lowest probability up. Classes stay apart, or their opposite errors would cancel."""
    labels = np.zeros(len(stated), int)
    classes = np.unique(called)
    for at, code in enumerate(classes):
        own = stated[called == code]
        count = np.clip(len(own) // 30, max(3 // len(classes), 1), max(10 // len(classes), 1))
        cuts = np.quantile(own, np.linspace(0, 1, count + 1)[1:-1])
        labels[called == code] = 10 * at + np.searchsorted(cuts, own)
    codes = np.unique(labels, return_inverse=True)[1]
    means = np.bincount(codes, stated) / np.bincount(codes)
    return means.argsort().argsort()[codes]


def _calibration(y: np.ndarray, predicted: Prediction, seed: int) -> Calibration:
    binary = predicted.values.shape[1] == 2
    stated = predicted.values[:, 1] if binary else predicted.values.max(axis=1)
    happened = y == (1 if binary else predicted.values.argmax(axis=1))
    bins = _groups(stated, np.zeros(len(y), int) if binary else predicted.values.argmax(axis=1))
    counts = np.bincount(bins)
    means, observed = np.bincount(bins, stated) / counts, np.bincount(bins, happened) / counts
    simulated = np.random.default_rng(seed).binomial(counts, means.clip(0, 1), (500, len(counts)))
    return Calibration(
        predicted=means.tolist(),
        observed=observed.tolist(),
        counts=counts.tolist(),
        error=float(np.abs(means - observed) @ counts / len(y)),
        chance_error=np.quantile(np.abs(simulated / counts - means) @ counts / len(y), 0.95),
    )


def _residuals(y: np.ndarray, predicted: Prediction) -> Residuals:
    errors, shown = y - predicted.point, _evenly(len(y), PLOTTED_ROWS)
    low, high = np.array_split(np.abs(errors)[np.argsort(predicted.point, kind="stable")], 2)
    return Residuals(
        actual=y[shown].tolist(),
        predicted=predicted.point[shown].tolist(),
        mean=errors.mean(),
        p90=np.quantile(np.abs(errors), 0.9, method="higher"),
        mae_low=low.mean(),
        mae_high=high.mean(),
    )
