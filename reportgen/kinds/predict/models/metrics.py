"""Scores that equal scikit-learn's, for a whole stack of predictions at once.

Searches, permutations and the bootstrap score thousands of predictions, and one call each to
sklearn.metrics would cost more than the fitting. The last axis of `y` is the rows; any axes before
it are the stack. A score that is undefined, such as AUC with one class, is NaN.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from reportgen.kinds.predict.portable.fitting import decide, nearest_grade
from reportgen.kinds.predict.records.data import Task


@dataclass(frozen=True)
class Prediction:
    """A model's outputs for some rows, and the decisions that follow from them."""

    values: np.ndarray
    """(..., rows, outputs): a probability per class, or the one predicted number."""
    point: np.ndarray
    """(..., rows): the predicted class code or number."""

    @classmethod
    def of(
        cls, values: np.ndarray, threshold: float | None = None, graded: bool = False
    ) -> Prediction:
        """The prediction that these probabilities or numbers make."""
        point = decide(values, threshold)
        return cls(values, nearest_grade(point) if graded else point)

    @property
    def unrounded(self) -> np.ndarray:
        """The same as `point`, but a grade as the number that was rounded to it."""
        return self.values[..., 0] if self.values.shape[-1] == 1 else self.point

    @classmethod
    def joined(cls, parts: Sequence[Prediction]) -> Prediction:
        """The rows of these predictions, one after the other."""
        values = np.concatenate([part.values for part in parts])
        return cls(values, np.concatenate([part.point for part in parts]))

    def __getitem__(self, rows: np.ndarray) -> Prediction:
        return Prediction(self.values.take(rows, axis=0), self.point.take(rows, axis=0))


class ClassCounts(NamedTuple):
    """Rows per class, along the last axis."""

    real: np.ndarray
    called: np.ndarray
    hits: np.ndarray


def class_counts(y: np.ndarray, predicted: Prediction) -> ClassCounts:
    """Per class: rows that belong to it, rows predicted as it, and rows that are both."""
    y, point = np.broadcast_arrays(y, predicted.point)
    shape = (*y.shape[:-1], predicted.values.shape[-1])
    size = int(np.prod(shape))
    # Each member of the stack gets class codes of its own, so that one bincount serves all.
    offsets = np.arange(0, size, shape[-1]).reshape(*y.shape[:-1], 1)

    def count(codes: np.ndarray) -> np.ndarray:
        return np.bincount(codes.ravel(), minlength=size).reshape(shape)

    return ClassCounts(count(y + offsets), count(point + offsets), count((y + offsets)[y == point]))


def area_under_roc(positive: np.ndarray, score: np.ndarray) -> np.ndarray:
    """The chance that a positive row scores above a negative one; a tie counts half."""
    n_positive = positive.sum(axis=-1)
    wins = (rankdata(score, axis=-1) * positive).sum(axis=-1) - n_positive * (n_positive + 1) / 2
    return wins / (n_positive * (positive.shape[-1] - n_positive))


def average_precision(positive: np.ndarray, score: np.ndarray) -> np.ndarray:
    """The mean of the precision at each positive row's score."""
    called = rankdata(-score, "max", axis=-1)
    found = rankdata(np.where(positive, -score, np.inf), "max", axis=-1)
    return (found / called * positive).sum(axis=-1) / positive.sum(axis=-1)


def _mean_where(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (np.nan_to_num(values) * weights).sum(axis=-1) / weights.sum(axis=-1)


def _mean_area(
    area: Callable[[np.ndarray, np.ndarray], np.ndarray], y: np.ndarray, predicted: Prediction
) -> np.ndarray:
    """Of the positive class, or the mean over several classes, each against the rest."""
    n_classes = predicted.values.shape[-1]
    codes = [1] if n_classes == 2 else range(n_classes)
    areas = np.stack([area(y == code, predicted.values[..., code]) for code in codes], axis=-1)
    return _mean_where(areas, ~np.isnan(areas))


def _log_loss(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    is_true_class = y[..., None] == np.arange(predicted.values.shape[-1])
    chance = (predicted.values * is_true_class).sum(axis=-1)
    tiny = np.finfo(float).eps
    return -np.log(chance.clip(tiny, 1 - tiny)).mean(axis=-1)


def _accuracy(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    return (y == predicted.point).mean(axis=-1)


def _balanced_accuracy(counts: ClassCounts) -> np.ndarray:
    return _mean_where(counts.hits / counts.real, counts.real > 0)


def _precision(counts: ClassCounts) -> np.ndarray:
    return (counts.hits / counts.called)[..., 1]


def _recall(counts: ClassCounts) -> np.ndarray:
    return (counts.hits / counts.real)[..., 1]


def _f1_per_class(counts: ClassCounts) -> np.ndarray:
    return 2 * counts.hits / (counts.real + counts.called)


def _f1(counts: ClassCounts) -> np.ndarray:
    return _f1_per_class(counts)[..., 1]


def _f1_macro(counts: ClassCounts) -> np.ndarray:
    return _mean_where(_f1_per_class(counts), counts.real + counts.called > 0)


def _f1_weighted(counts: ClassCounts) -> np.ndarray:
    return _mean_where(_f1_per_class(counts), counts.real)


def _from_counts(
    formula: Callable[[ClassCounts], np.ndarray], y: np.ndarray, predicted: Prediction
) -> np.ndarray:
    return np.nan_to_num(formula(class_counts(y, predicted)))


def _mse(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    return ((y - predicted.point) ** 2).mean(axis=-1)


def _rmse(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    return np.sqrt(_mse(y, predicted))


def _mae(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    return np.abs(y - predicted.point).mean(axis=-1)


def _r2(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    error = _mse(y, predicted)
    return np.where(np.ptp(y, axis=-1) > 0, 1 - error / y.var(axis=-1), error == 0)


def _within_one(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    return (np.abs(y - predicted.point) <= 1).mean(axis=-1)


def _kappa(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    """Cohen's kappa with quadratic weights: the squared error against that of random pairing."""
    point = predicted.point
    by_chance = y.var(axis=-1) + point.var(axis=-1) + (y.mean(axis=-1) - point.mean(axis=-1)) ** 2
    return np.where(by_chance > 0, 1 - _mse(y, predicted) / by_chance, 0).round(12)


@dataclass(frozen=True)
class Metric:
    """How a score is computed, and for which tasks."""

    scorer: Callable[[np.ndarray, Prediction], np.ndarray]
    tasks: tuple[Task, ...]
    sign: int = 1
    """-1 where lower is better."""
    on_labels: bool = False
    """Whether it looks at the predicted classes, and not at their probabilities."""


BINARY: tuple[Task, ...] = ("binary",)
CLASSES: tuple[Task, ...] = ("binary", "multiclass")
NUMBERS: tuple[Task, ...] = ("regression",)
GRADES: tuple[Task, ...] = ("ordinal",)


def _label_metric(formula: Callable[[ClassCounts], np.ndarray], tasks: tuple[Task, ...]) -> Metric:
    return Metric(partial(_from_counts, formula), tasks, on_labels=True)


METRICS = {
    "roc_auc": Metric(partial(_mean_area, area_under_roc), CLASSES),
    "average_precision": Metric(partial(_mean_area, average_precision), CLASSES),
    "log_loss": Metric(_log_loss, CLASSES, sign=-1),
    "accuracy": Metric(_accuracy, CLASSES + GRADES, on_labels=True),
    "balanced_accuracy": _label_metric(_balanced_accuracy, CLASSES),
    "precision": _label_metric(_precision, BINARY),
    "recall": _label_metric(_recall, BINARY),
    "f1": _label_metric(_f1, BINARY),
    "f1_macro": _label_metric(_f1_macro, CLASSES),
    "f1_weighted": _label_metric(_f1_weighted, CLASSES),
    "r2": Metric(_r2, NUMBERS),
    "mse": Metric(_mse, NUMBERS, sign=-1),
    "rmse": Metric(_rmse, NUMBERS + GRADES, sign=-1),
    "mae": Metric(_mae, NUMBERS + GRADES, sign=-1),
    "kappa": Metric(_kappa, GRADES),
    "within_one": Metric(_within_one, GRADES),
}
ALIASES = {"auc": "roc_auc", "ap": "average_precision", "macro_f1": "f1_macro", "qwk": "kappa"}


def score(metric: str, y: np.ndarray, predicted: Prediction) -> np.ndarray:
    """The metric of this name, for each member of the stack."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return METRICS[metric].scorer(y, predicted)


def all_scores(task: Task, y: np.ndarray, predicted: Prediction) -> dict[str, float]:
    """Every metric of the task that is defined on these rows."""
    scores = {name: float(score(name, y, predicted)) for name in metrics_for(task)}
    return {name: value for name, value in scores.items() if np.isfinite(value)}


def metrics_for(task: Task) -> list[str]:
    """The names of the metrics that suit the task."""
    return [name for name, metric in METRICS.items() if task in metric.tasks]
