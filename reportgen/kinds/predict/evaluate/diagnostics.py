"""How a model errs on held-out rows: class by class, in its probabilities, or in its residuals."""

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from reportgen.kinds.predict.data.target import Target
from reportgen.kinds.predict.models.metrics import (
    Prediction,
    area_under_roc,
    average_precision,
    class_counts,
)
from reportgen.kinds.predict.records.evaluation import (
    Calibration,
    ClassCurve,
    ClassScore,
    Residuals,
)

CURVE_POINTS = 150
PLOTTED_ROWS = 1_000
# Calibration bins. The predicted classes share the least and the most among them.
ROWS_PER_BIN = 30
LEAST_BINS = 3
MOST_BINS = 10
CALIBRATION_SIMULATIONS = 500


def class_scores(y: np.ndarray, predicted: Prediction, target: Target) -> list[ClassScore]:
    """Each class's precision, recall and F1. A numeric target has none."""
    if not target.classes:
        return []
    real, called, hits = class_counts(y, predicted)
    scores = []
    for code in target.shown:
        scores.append(
            ClassScore(
                label=target.classes[code],
                support=real[code],
                hits=hits[code],
                precision=_ratio(hits[code], called[code]),
                recall=_ratio(hits[code], real[code]),
                f1=_ratio(2 * hits[code], real[code] + called[code]),
            )
        )
    return scores


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def class_curves(
    y: np.ndarray, predicted: Prediction, target: Target
) -> tuple[list[ClassCurve], list[ClassCurve]]:
    """The ROC and the precision-recall curves: of the positive class, or of each against the rest."""
    roc = []
    precision_recall = []
    codes = [1] if target.task == "binary" else target.shown
    for code in codes:
        positive = y == code
        if positive.all() or not positive.any():
            continue
        label = target.classes[code]
        chance = predicted.values[:, code]
        false_alarms, found, _ = roc_curve(positive, chance)
        roc.append(thinned_curve(label, false_alarms, found, area_under_roc(positive, chance)))
        precision, recall, _ = precision_recall_curve(positive, chance)
        area = average_precision(positive, chance)
        precision_recall.append(thinned_curve(label, recall, precision, area))
    return roc, precision_recall


def thinned_curve(label: str, x: np.ndarray, y: np.ndarray, area: np.ndarray) -> ClassCurve:
    """A curve with no more points than a figure can show."""
    kept = _even_positions(len(x), CURVE_POINTS)
    return ClassCurve(
        label=label, x=x[kept].round(5).tolist(), y=y[kept].round(5).tolist(), area=float(area)
    )


def _even_positions(count: int, most: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, most).round().astype(int))


def calibration(y: np.ndarray, predicted: Prediction, seed: int) -> Calibration:
    """The stated probabilities against how often they came true, in bins."""
    if predicted.values.shape[1] == 2:
        called = np.ones(len(y), int)
        stated = predicted.values[:, 1]
    else:
        called = predicted.values.argmax(axis=1)
        stated = predicted.values.max(axis=1)
    bins = _calibration_bins(stated, called)
    counts = np.bincount(bins)
    means = np.bincount(bins, stated) / counts
    observed = np.bincount(bins, y == called) / counts

    rng = np.random.default_rng(seed)
    simulated = rng.binomial(counts, means.clip(0, 1), (CALIBRATION_SIMULATIONS, len(counts)))
    errors_by_chance = np.abs(simulated / counts - means) @ counts / len(y)
    return Calibration(
        predicted=means.tolist(),
        observed=observed.tolist(),
        counts=counts.tolist(),
        error=float(np.abs(means - observed) @ counts / len(y)),
        chance_error=np.quantile(errors_by_chance, 0.95),
    )


def _calibration_bins(stated: np.ndarray, called: np.ndarray) -> np.ndarray:
    """From the lowest probability up. Classes stay apart, or their opposite errors would cancel."""
    labels = np.zeros(len(stated), int)
    classes = np.unique(called)
    least = max(LEAST_BINS // len(classes), 1)
    most = max(MOST_BINS // len(classes), 1)
    for position, code in enumerate(classes):
        chances = stated[called == code]
        n_bins = np.clip(len(chances) // ROWS_PER_BIN, least, most)
        cuts = np.quantile(chances, np.linspace(0, 1, n_bins + 1)[1:-1])
        labels[called == code] = MOST_BINS * position + np.searchsorted(cuts, chances)
    _, bins = np.unique(labels, return_inverse=True)
    means = np.bincount(bins, stated) / np.bincount(bins)
    ranks = means.argsort().argsort()
    return ranks[bins]


def residuals(y: np.ndarray, predicted: Prediction) -> Residuals:
    """The size of a regression's errors, and a sample of its rows to plot."""
    errors = y - predicted.point
    shown = _even_positions(len(y), PLOTTED_ROWS)
    by_prediction = np.argsort(predicted.point, kind="stable")
    low, high = np.array_split(np.abs(errors)[by_prediction], 2)
    return Residuals(
        actual=y[shown].tolist(),
        predicted=predicted.point[shown].tolist(),
        mean=errors.mean(),
        p90=np.quantile(np.abs(errors), 0.9, method="higher"),
        mae_low=low.mean(),
        mae_high=high.mean(),
    )


def grade_matrix(y: np.ndarray, predicted: Prediction, target: Target) -> list[list[int]]:
    """How often each grade is taken for each other. Other targets have none."""
    if not target.scale:
        return []
    edges = np.arange(len(target.scale) + 1) + min(target.scale.values()) - 0.5
    return np.histogram2d(y, predicted.point, [edges, edges])[0].astype(int).tolist()
