"""Fits one model, as its spec says, on some rows."""

import importlib
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.spec import LOG_TARGET, Params, Spec
from reportgen.kinds.predict.models.specs import spec_of
from reportgen.kinds.predict.portable.encoding import (
    Encoder,
    by_level_means,
    by_level_numbers,
    learn_encoder,
    screened,
    with_group_fills,
)
from reportgen.kinds.predict.portable.fitting import (
    Predictor,
    Recipe,
    Weighted,
    WeightedProbabilities,
    WeightedRows,
)

RECODERS = {"one_hot": None, "means": by_level_means, "levels": by_level_numbers}
WEIGHERS = {None: None, "rows": WeightedRows, "probabilities": WeightedProbabilities}


@dataclass(frozen=True)
class Training:
    """Rows to fit on, with the encoder that was learned from them."""

    X: np.ndarray
    y: np.ndarray
    encoder: Encoder

    @classmethod
    def of(cls, problem: Problem, X: np.ndarray, y: np.ndarray) -> Training:
        """Learn the encoder."""
        encoder = with_group_fills(learn_encoder(problem.features, X), X)
        if problem.screen:
            targets = y if problem.classifies else y * problem.target_scale
            encoder = screened(encoder, X, targets, problem.screen, problem.seed)
        return cls(X, y, encoder)


@dataclass(frozen=True)
class Fold:
    """The rows to fit on, and the rows to check on."""

    training: Training
    X: np.ndarray
    y: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Fitted(Predictor):
    """A fitted model of one question."""

    name: str
    problem: Problem
    threshold: float | None = None

    @property
    def spec(self) -> Spec:
        """What is known of this model."""
        return spec_of(self.name)

    @property
    def core(self) -> Any:
        """The estimator without the scaling and weighting around it."""
        estimator = self.estimator
        if isinstance(estimator, Pipeline):
            estimator = estimator[-1]
        if isinstance(estimator, TransformedTargetRegressor):
            estimator = estimator.regressor_
        return estimator.inner if isinstance(estimator, Weighted) else estimator

    @property
    def used(self) -> np.ndarray:
        """The features that screening has left."""
        return self.encoder.used

    def inputs(self, X: np.ndarray) -> np.ndarray:
        """What the estimator sees of these rows."""
        return self.encoder.encode(X)

    def takes_unseen(self, column: int) -> bool:
        """Whether it can predict for a level of this feature that the table lacks."""
        return self.problem.features[column].kind == "category"

    def predict(self, X: np.ndarray) -> Prediction:
        """The prediction for these rows of the feature matrix."""
        size = self.spec.predicted_at_once
        parts = [self.predicted(chunk) for chunk in np.split(X, range(size, len(X), size))]
        return Prediction.of(np.concatenate(parts), self.threshold, self.problem.graded)

    def outcome(self, raw: np.ndarray) -> Prediction:
        """The prediction that the estimator's own outputs stand for."""
        return Prediction.of(self.outputs(raw), self.threshold, self.problem.graded)


def estimator_class(spec: Spec, problem: Problem) -> Any:
    """The spec's classifier or regressor."""
    return getattr(importlib.import_module(spec.module), str(spec.class_name(problem.classifies)))


@cache
def _has_class_weight(estimator: Any) -> bool:
    return "class_weight" in estimator().get_params()


def weighted_by(spec: Spec, problem: Problem) -> Literal["rows", "probabilities"] | None:
    """How classes are weighted in an estimator that has no setting for it."""
    estimator = estimator_class(spec, problem)
    if not problem.balanced or spec.is_baseline:
        return None
    if spec.class_weight is None:
        return "probabilities"
    if _has_class_weight(estimator):
        return None
    return "rows" if has_fit_parameter(estimator, "sample_weight") else "probabilities"


def has_out_of_bag(spec: Spec, problem: Problem) -> bool:
    """Whether it is a forest whose trees each leave some rows out."""
    if spec.family != "forest":
        return False
    settings = estimator_class(spec, problem)().get_params() | spec.fixed(problem)
    return bool(settings.get("bootstrap"))


def fixed_settings(spec: Spec, problem: Problem) -> Params:
    """What is set on the estimator, and not searched."""
    settings = spec.fixed(problem)
    if problem.balanced and spec.class_weight and _has_class_weight(estimator_class(spec, problem)):
        return settings | {"class_weight": spec.class_weight}
    return settings


def unfitted(name: str, params: Params, problem: Problem, training: Training) -> Fitted:
    """A model that is ready to learn the training rows."""
    spec = spec_of(name)
    settings = fixed_settings(spec, problem) | params
    log_target = bool(settings.pop(LOG_TARGET, False))
    recipe = Recipe(
        estimator_class(spec, problem)(**settings),
        row_counts=tuple(spec.row_counts_in(settings)),
        recode=RECODERS[spec.encoding_for(problem.task)],
        standardised=spec.standardised,
        standardised_target=spec.standardises_target(problem.classifies),
        weigh=WEIGHERS[weighted_by(spec, problem)],
        log_target=log_target,
        graded=problem.graded,
    )
    predictor = recipe.prepare(
        training.encoder, training.X, training.y, problem.n_outputs, problem.target_scale
    )
    return Fitted(**vars(predictor), name=name, problem=problem)


def fit(name: str, params: Params, problem: Problem, training: Training) -> Fitted:
    """The model of this name with these parameters, fitted."""
    return unfitted(name, params, problem, training).learn(training.X, training.y)


def fold_prediction(name: str, params: Params, problem: Problem, fold: Fold) -> Prediction:
    """Fit on one part of a fold, and predict the other."""
    return fit(name, params, problem, fold.training).predict(fold.X)
