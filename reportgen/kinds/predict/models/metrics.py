"""Scores that equal scikit-learn's, for a whole stack of predictions at once.

Searches, permutations and the bootstrap score thousands of predictions, and one call each to
sklearn.metrics would cost more than the fitting. The last axis of `y` is the rows; any axes before
it are the stack. A score that is undefined, such as AUC with one class, is NaN.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from reportgen.kinds.predict.portable.fitting import decide
from reportgen.kinds.predict.records.data import Task


@dataclass(frozen=True)
class Prediction:
    values: np.ndarray
    """(..., rows, outputs): a probability per class, or the one predicted number."""
    point: np.ndarray
    """(..., rows): the predicted class code or number."""

    @classmethod
    def of(cls, values: np.ndarray, threshold: float | None = None) -> "Prediction":
        """The prediction that these probabilities or numbers make."""
        return cls(values, decide(values, threshold))

    @classmethod
    def joined(cls, parts: Sequence["Prediction"]) -> "Prediction":
        values, point = zip(*((part.values, part.point) for part in parts), strict=True)
        return cls(np.concatenate(values), np.concatenate(point))

    def __getitem__(self, rows: np.ndarray) -> "Prediction":
        return Prediction(self.values.take(rows, axis=0), self.point.take(rows, axis=0))


def class_counts(y: np.ndarray, predicted: Prediction) -> list[np.ndarray]:
    """Per class: rows that belong to it, rows predicted as it, and rows that are both."""
    y, point = np.broadcast_arrays(y, predicted.point)
    shape = (*y.shape[:-1], predicted.values.shape[-1])
    size = int(np.prod(shape))
    offsets = np.arange(0, size, shape[-1]).reshape(*y.shape[:-1], 1)
    codes = (y + offsets, point + offsets, (y + offsets)[y == point])
    return [np.bincount(code.ravel(), minlength=size).reshape(shape) for code in codes]


def area_under_roc(positive: np.ndarray, score: np.ndarray) -> np.ndarray:
    n_positive = positive.sum(axis=-1)
    wins = (rankdata(score, axis=-1) * positive).sum(axis=-1) - n_positive * (n_positive + 1) / 2
    return wins / (n_positive * (positive.shape[-1] - n_positive))


def average_precision(positive: np.ndarray, score: np.ndarray) -> np.ndarray:
    called = rankdata(-score, "max", axis=-1)
    found = rankdata(np.where(positive, -score, np.inf), "max", axis=-1)
    return (found / called * positive).sum(axis=-1) / positive.sum(axis=-1)


Scorer = Callable[[np.ndarray, Prediction], np.ndarray]


def _ranking(area: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Scorer:
    def score(y: np.ndarray, predicted: Prediction) -> np.ndarray:
        n_classes = predicted.values.shape[-1]
        codes = [1] if n_classes == 2 else range(n_classes)
        areas = np.stack([area(y == code, predicted.values[..., code]) for code in codes], -1)
        return _mean_where(areas, ~np.isnan(areas))

    return score


def _mean_where(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (np.nan_to_num(values) * weights).sum(axis=-1) / weights.sum(axis=-1)


def _by_class(formula: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]) -> Scorer:
    return lambda y, predicted: np.nan_to_num(formula(*class_counts(y, predicted)))


def _log_loss(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    own = (predicted.values * (y[..., None] == np.arange(predicted.values.shape[-1]))).sum(axis=-1)
    tiny = np.finfo(float).eps
    return -np.log(own.clip(tiny, 1 - tiny)).mean(axis=-1)


def _mse(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    return ((y - predicted.point) ** 2).mean(axis=-1)


def _r2(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    error, spread = _mse(y, predicted), y.var(axis=-1)
    return np.where(np.ptp(y, axis=-1) > 0, 1 - error / spread, error == 0)


@dataclass(frozen=True)
class Metric:
    scorer: Scorer
    tasks: tuple[Task, ...]
    sign: int = 1
    """-1 where lower is better."""
    on_labels: bool = False


BINARY: tuple[Task, ...] = ("binary",)
CLASSES: tuple[Task, ...] = ("binary", "multiclass")
NUMBERS: tuple[Task, ...] = ("regression",)


def _label_metric(formula: Callable[..., np.ndarray], tasks: tuple[Task, ...] = CLASSES) -> Metric:
    return Metric(_by_class(formula), tasks, on_labels=True)


METRICS = {
    "roc_auc": Metric(_ranking(area_under_roc), CLASSES),
    "average_precision": Metric(_ranking(average_precision), CLASSES),
    "log_loss": Metric(_log_loss, CLASSES, sign=-1),
    "accuracy": _label_metric(lambda real, _, hits: hits.sum(-1) / real.sum(-1)),
    "balanced_accuracy": _label_metric(lambda real, _, hits: _mean_where(hits / real, real > 0)),
    "precision": _label_metric(lambda _, called, hits: (hits / called)[..., 1], BINARY),
    "recall": _label_metric(lambda real, _, hits: (hits / real)[..., 1], BINARY),
    "f1": _label_metric(lambda real, called, hits: (2 * hits / (real + called))[..., 1], BINARY),
    "f1_macro": _label_metric(
        lambda real, called, hits: _mean_where(2 * hits / (real + called), real + called > 0)
    ),
    "f1_weighted": _label_metric(
        lambda real, called, hits: _mean_where(2 * hits / (real + called), real)
    ),
    "r2": Metric(_r2, NUMBERS),
    "mse": Metric(_mse, NUMBERS, sign=-1),
    "rmse": Metric(lambda y, predicted: np.sqrt(_mse(y, predicted)), NUMBERS, sign=-1),
    "mae": Metric(lambda y, predicted: np.abs(y - predicted.point).mean(axis=-1), NUMBERS, sign=-1),
}
ALIASES = {"auc": "roc_auc", "ap": "average_precision", "macro_f1": "f1_macro"}


def score(metric: str, y: np.ndarray, predicted: Prediction) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        return METRICS[metric].scorer(y, predicted)


def all_scores(task: Task, y: np.ndarray, predicted: Prediction) -> dict[str, float]:
    scores = {name: float(score(name, y, predicted)) for name in metrics_for(task)}
    return {name: value for name, value in scores.items() if np.isfinite(value)}


def metrics_for(task: Task) -> list[str]:
    return [name for name, metric in METRICS.items() if task in metric.tasks]
