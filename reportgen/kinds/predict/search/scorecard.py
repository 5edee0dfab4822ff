"""Turns a fitted model and its predictions into its entry in the results."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from reportgen.kinds.predict.data.target import Target
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.metrics import Prediction, all_scores
from reportgen.kinds.predict.models.spec import Params
from reportgen.kinds.predict.records.data import Scores
from reportgen.kinds.predict.records.models import Curve, Model, Search
from reportgen.kinds.predict.search.oob import OutOfBag, oob_report
from reportgen.kinds.predict.search.pruning import TreeCurves


@dataclass(frozen=True)
class Scorecard:
    """How a model does on its own training rows."""

    n_rows: int
    scores: Scores
    confusion: np.ndarray | None
    oob: Scores | None = None
    oob_curve: Curve | None = None


@dataclass(frozen=True)
class TrainingFit:
    """A model's outputs on its own training rows. They are scored once its threshold is known."""

    y: np.ndarray
    predicted: Prediction
    oob: OutOfBag | None

    @classmethod
    def of(cls, fitted: Fitted, X: np.ndarray, y: np.ndarray, with_oob: bool) -> TrainingFit:
        """Predict the training rows, and with `with_oob` also from out of bag."""
        return cls(y, fitted.predict(X), oob_report(fitted, X, y) if with_oob else None)

    def scorecard(self, fitted: Fitted) -> Scorecard:
        """The scores under the model's threshold."""

        def decided(predicted: Prediction) -> Prediction:
            if fitted.threshold is None:
                return predicted
            return Prediction.of(predicted.values, fitted.threshold)

        task = fitted.problem.task
        predicted = decided(self.predicted)
        oob = self.oob
        card = Scorecard(
            len(self.y), all_scores(task, self.y, predicted), confusion(self.y, predicted)
        )
        if oob is None:
            return card
        return replace(
            card, oob=all_scores(task, oob.y, decided(oob.predicted)), oob_curve=oob.curve
        )


def confusion(y: np.ndarray, predicted: Prediction) -> np.ndarray | None:
    """Rows are actual and columns predicted class codes. None for a numeric target."""
    size = predicted.values.shape[-1]
    if size == 1:
        return None
    return np.bincount(y * size + predicted.point, minlength=size * size).reshape(size, size)


def in_shown_order(matrix: np.ndarray | None, target: Target) -> Any:
    """The matrix as lists, with the classes in the order that the paper lists them."""
    return None if matrix is None else matrix[np.ix_(target.shown, target.shown)].tolist()


@dataclass(frozen=True)
class ModelSettings:
    """How a model was set, and how those settings were found. `Model` explains the fields."""

    estimator: str
    best_params: Params = field(default_factory=dict)
    fixed_params: Params = field(default_factory=dict)
    cv_scores: list[float] = field(default_factory=list)
    search: Search | None = None
    curves: TreeCurves | None = None
    most_rows: int = 0
    weighted_by: Literal["rows", "probabilities"] | None = None
    thresholds: list[float] = field(default_factory=list)
    outer_params: list[Params] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    samplers: list[str] = field(default_factory=list)
    own_weights: bool = False
    target_transform: str | None = None


def tree_size(estimator: Any) -> tuple[int, int] | tuple[None, None]:
    """The depth and the number of leaves, if the estimator is a single tree."""
    if hasattr(estimator, "root_"):
        return estimator.root_.size()
    if hasattr(estimator, "tree_"):
        return estimator.get_depth(), int(estimator.get_n_leaves())
    return None, None


def model_record(
    fitted: Fitted,
    settings: ModelSettings,
    card: Scorecard,
    y: np.ndarray,
    test: Prediction,
    target: Target,
) -> Model:
    """`y` and `test` are the held-out rows' targets and predictions."""
    scores, curves = settings.cv_scores, settings.curves
    depth, leaves = tree_size(fitted.core)
    return Model(
        estimator=settings.estimator,
        best_params=settings.best_params,
        fixed_params=settings.fixed_params,
        cv_scores=scores,
        cv_mean=float(np.mean(scores)) if len(scores) > 1 else None,
        cv_sd=float(np.std(scores, ddof=1)) if len(scores) > 1 else None,
        train=card.scores,
        test=all_scores(target.task, y, test),
        oob=card.oob,
        confusion_matrix=in_shown_order(confusion(y, test), target),
        train_confusion_matrix=in_shown_order(card.confusion, target),
        n_fitted=card.n_rows,
        most_rows=settings.most_rows,
        steps=settings.steps,
        samplers=settings.samplers,
        own_weights=settings.own_weights,
        weighted_by=settings.weighted_by,
        target_transform=settings.target_transform,
        thresholds=settings.thresholds,
        search=settings.search,
        depth=depth,
        leaves=leaves,
        depth_curve=curves.depth if curves else None,
        pruning_path=curves.pruning if curves else None,
        oob_curve=card.oob_curve,
        outer_params=settings.outer_params,
    )
