"""Evaluates the chosen model's held-out predictions."""

from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from reportgen.modeling.clusters import Clusters
from reportgen.modeling.metrics import (
    Prediction,
    area_under_roc,
    average_precision,
    class_counts,
    score,
)
from reportgen.modeling.problem import Problem
from reportgen.modeling.uncertainty import bootstrap, interval, resample_count
from reportgen.results.models import (
    Calibration,
    ClassCurve,
    ClassScore,
    Comparison,
    Residuals,
)
from reportgen.tables.target import Target

WITH_INTERVALS = {
    "binary": ("roc_auc", "accuracy", "precision", "recall", "f1"),
    "multiclass": ("accuracy", "f1_macro", "balanced_accuracy"),
    "regression": ("r2", "rmse", "mae"),
}
CURVE_POINTS, PLOTTED_ROWS = 150, 1_000


def evaluate(
    problem: Problem, target: Target, ranked: dict[str, Prediction], clusters: Clusters
) -> dict[str, Any]:
    """Fields of the Evaluation. `target` holds the held-out rows; `ranked` has the chosen model first."""
    (_, chosen), *others = ranked.items()
    y, metric, seed = target.y, problem.metric, problem.seed
    names = list(dict.fromkeys((metric, *WITH_INTERVALS[problem.task])))
    wanted = [(name, chosen) for name in names] + [(metric, other) for _, other in others[:1]]
    draws = bootstrap(wanted, y, clusters, seed, resample_count(len(y)))
    fields = _classes(y, chosen, target, seed) if problem.classifies else _residuals(y, chosen)
    fields["intervals"] = {
        name: interval(own, float(score(name, y, chosen)), clusters, name)
        for name, own in zip(names, draws, strict=False)
        if np.isfinite(own).any()
    }
    for name, other in others[:1]:
        advantage = problem.sign * float(problem.score(y, chosen) - problem.score(y, other))
        fields["comparison"] = Comparison(
            other=name,
            advantage=advantage,
            interval=interval(problem.sign * (draws[0] - draws[-1]), advantage, clusters),
        )
    resampling = {"resampled": clusters.kind, "n_clusters": clusters.count}
    return fields | resampling | {"n_resamples": resample_count(len(y))}


def _classes(y: np.ndarray, predicted: Prediction, target: Target, seed: int) -> dict[str, Any]:
    real, called, hits = class_counts(y, predicted)
    drawn = [1] if target.task == "binary" else target.shown
    curves = [
        _curves(target.classes[code], y == code, predicted.values[:, code])
        for code in drawn
        if 0 < real[code] < len(y)
    ]
    return {
        "per_class": [
            ClassScore(
                label=target.classes[code],
                support=real[code],
                hits=hits[code],
                precision=_ratio(hits[code], called[code]),
                recall=_ratio(hits[code], real[code]),
                f1=_ratio(2 * hits[code], real[code] + called[code]),
            )
            for code in target.shown
        ],
        "roc": [roc for roc, _ in curves],
        "precision_recall": [precision_recall for _, precision_recall in curves],
        "calibration": _calibration(y, predicted, seed),
    }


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


def _residuals(y: np.ndarray, predicted: Prediction) -> dict[str, Any]:
    errors, shown = y - predicted.point, _evenly(len(y), PLOTTED_ROWS)
    low, high = np.array_split(np.abs(errors)[np.argsort(predicted.point, kind="stable")], 2)
    residuals = Residuals(
        actual=y[shown].tolist(),
        predicted=predicted.point[shown].tolist(),
        mean=errors.mean(),
        p90=np.quantile(np.abs(errors), 0.9, method="higher"),
        mae_low=low.mean(),
        mae_high=high.mean(),
    )
    return {"residuals": residuals}
