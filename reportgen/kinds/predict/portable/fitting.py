"""Fits an estimator so that it predicts from the table's own features, in the target's own terms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from reportgen.kinds.predict.portable.encoding import Encoder, with_logarithms


@dataclass(frozen=True, kw_only=True)
class Predictor:
    """An estimator with its encoder. `classes` are those that its training rows have."""

    estimator: Any
    encoder: Encoder
    classes: np.ndarray
    n_outputs: int
    target_scale: float
    log_target: bool = False
    limits: tuple[float, float] = (-np.inf, np.inf)

    def targets(self, y: np.ndarray) -> np.ndarray:
        """What the estimator is fitted to."""
        if self.log_target:
            return np.log(y)
        if self.n_outputs == 1:
            return y * self.target_scale
        return np.searchsorted(self.classes, y)

    def learn(self, X: np.ndarray, y: np.ndarray, **options: Any) -> Self:
        """Fit the estimator."""
        self.estimator.fit(self.encoder.encode(X), self.targets(y), **options)
        return self

    def outputs(self, raw: np.ndarray) -> np.ndarray:
        """The estimator's own outputs, in the target's unit or with a column for every class."""
        if self.log_target:
            return np.exp(raw.astype(float).clip(*np.log(self.limits)))
        if self.n_outputs == 1:
            return (raw.astype(float) / self.target_scale).clip(*self.limits)
        probabilities = np.zeros((*raw.shape[:-1], self.n_outputs))
        probabilities[..., self.classes] = raw
        return probabilities

    def predicted(self, X: np.ndarray) -> np.ndarray:
        """Per row, each class's probability or the one predicted number."""
        inputs = self.encoder.encode(X)
        if self.n_outputs == 1:
            return self.outputs(self.estimator.predict(inputs)[:, None])
        return self.outputs(self.estimator.predict_proba(inputs))


@dataclass(frozen=True)
class Recipe:
    """A model: its estimator, and what is done around it."""

    estimator: Any
    recode: Callable[[Encoder, np.ndarray, np.ndarray], Encoder] | None = None
    standardised: bool = False
    weigh: Callable[[Any], Any] | None = None
    row_counts: tuple[str, ...] = ()
    standardised_target: bool = False
    log_target: bool = False
    graded: bool = False

    def prepare(
        self, encoder: Encoder, X: np.ndarray, y: np.ndarray, n_outputs: int, target_scale: float
    ) -> Predictor:
        """A predictor that is ready to learn these rows."""
        estimator = clone(self.estimator)
        for key in self.row_counts:
            estimator.set_params(**{key: min(estimator.get_params()[key], len(y))})
        if self.recode:
            encoder = self.recode(encoder, X, y)
        if self.log_target and self.standardised:
            # Otherwise a prediction would grow exponentially along a long-tailed feature.
            encoder = with_logarithms(encoder, X)
        if hasattr(estimator, "categorical"):
            estimator.categorical = [
                encoder.features[used].kind == "category" for used in encoder.used
            ]
        if self.weigh:
            estimator = self.weigh(estimator)
        if self.standardised_target:
            estimator = TransformedTargetRegressor(estimator, transformer=StandardScaler())
        if self.standardised:
            estimator = make_pipeline(StandardScaler(), estimator)
        # A scale has ends, and undoing a logarithm turns a small overshoot into a huge one.
        is_limited = self.graded or self.log_target
        return Predictor(
            estimator=estimator,
            encoder=encoder,
            classes=np.unique(y) if n_outputs > 1 else np.array([]),
            n_outputs=n_outputs,
            target_scale=target_scale,
            log_target=self.log_target,
            limits=(y.min(), y.max()) if is_limited else (-np.inf, np.inf),
        )


def decide(predicted: np.ndarray, threshold: float | None = None) -> np.ndarray:
    """The predicted number or class. A threshold is for the second of two classes."""
    if predicted.shape[-1] == 1:
        return predicted[..., 0]
    if threshold is not None:
        return (predicted[..., 1] >= threshold).astype(int)
    return predicted.argmax(axis=-1)


def nearest_grade(numbers: np.ndarray) -> np.ndarray:
    """The nearest whole number. A half goes up."""
    return np.floor(numbers + 0.5)


class Weighted(ClassifierMixin, BaseEstimator):
    """Gives all classes the same say, in a classifier that has no setting for that."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner


class WeightedRows(Weighted):
    """Weights each row inversely to the size of its class."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_ = np.unique(y)
        self.inner.fit(X, y, sample_weight=compute_sample_weight("balanced", y))
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.inner.predict_proba(X)


class WeightedProbabilities(Weighted):
    """Divides each probability by the size of its class, and scales their sum back to 1."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, self.sizes_ = np.unique(y, return_counts=True)
        self.inner.fit(X, y)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        weighted = self.inner.predict_proba(X) / self.sizes_
        return weighted / weighted.sum(axis=1, keepdims=True)
