"""Fits one model on some rows. The result predicts from the table's own columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from reportgen.modeling.encoding import Encoder, learn_encoder
from reportgen.modeling.metrics import Prediction
from reportgen.modeling.problem import Problem
from reportgen.modeling.specs import SPECS, Params


@dataclass(frozen=True)
class Training:
    """Rows to fit on, with the encoder that was learned from them."""

    X: np.ndarray
    y: np.ndarray
    encoder: Encoder

    @classmethod
    def of(cls, problem: Problem, X: np.ndarray, y: np.ndarray) -> "Training":
        return cls(X, y, learn_encoder(problem, X, y))


@dataclass(frozen=True)
class Fold:
    training: Training
    X: np.ndarray
    y: np.ndarray


@dataclass(frozen=True)
class Fitted:
    name: str
    estimator: Any
    encoder: Encoder
    problem: Problem
    classes: np.ndarray
    """The class codes that the training rows had; a rare class can be absent."""
    threshold: float | None = None

    def inputs(self, X: np.ndarray) -> np.ndarray:
        if SPECS[self.name].encoding != "levels":
            return self.encoder.encode(X)
        return self.encoder.fill(X)[:, self.encoder.used]

    @property
    def used(self) -> np.ndarray:
        """The features that screening has left."""
        return self.encoder.used

    def takes_unseen(self, column: int) -> bool:
        return self.problem.features[column].kind == "category"

    def predict(self, X: np.ndarray) -> Prediction:
        model = self.estimator
        predict = model.predict_proba if self.problem.classifies else model.predict
        size = SPECS[self.name].predicted_at_once
        chunks = np.split(X, range(size, len(X), size))
        raw = np.concatenate([predict(self.inputs(chunk)) for chunk in chunks])
        return self.outcome(raw if self.problem.classifies else raw[:, None])

    def outcome(self, raw: np.ndarray) -> Prediction:
        """The estimator's own outputs, in the target's units and with a column for every class."""
        if not self.problem.classifies:
            return Prediction.of(raw.astype(float) / self.problem.target_scale)
        values = np.zeros((*raw.shape[:-1], self.problem.n_outputs))
        values[..., self.classes] = raw
        return Prediction.of(values, self.threshold)


def fit(
    name: str, params: Params, problem: Problem, training: Training, watch: Fold | None = None
) -> Fitted:
    """`watch` gives a booster the rows on which to stop early."""
    spec = SPECS[name]
    encoder = training.encoder.compact() if spec.encoding == "means" else training.encoder
    settings: dict[str, Any] = spec.settings(problem) | params
    if spec.encoding == "levels":
        settings["categorical"] = [problem.features[at].kind == "category" for at in encoder.used]
    estimator = spec.estimator_class(problem)(**settings)
    if spec.standardised:
        estimator = make_pipeline(StandardScaler(), estimator)
    classes = np.unique(training.y) if problem.classifies else np.array([])
    return train(Fitted(name, estimator, encoder, problem, classes), training, watch)


def train(fitted: Fitted, training: Training, watch: Fold | None = None) -> Fitted:
    problem, extra = fitted.problem, {}
    if problem.balanced and not SPECS[fitted.name].class_weight and fitted.name != "baseline":
        extra["sample_weight"] = compute_sample_weight("balanced", training.y)
    if watch is not None:
        known = np.isin(watch.y, fitted.classes) | (not problem.classifies)
        extra = {"X_val": fitted.inputs(watch.X[known]), "y_val": _targets(fitted, watch.y[known])}
    fitted.estimator.fit(fitted.inputs(training.X), _targets(fitted, training.y), **extra)
    return fitted


def _targets(fitted: Fitted, y: np.ndarray) -> np.ndarray:
    if fitted.problem.classifies:
        return np.searchsorted(fitted.classes, y)
    return y * fitted.problem.target_scale


def fold_prediction(name: str, params: Params, problem: Problem, fold: Fold) -> Prediction:
    return fit(name, params, problem, fold.training).predict(fold.X)
