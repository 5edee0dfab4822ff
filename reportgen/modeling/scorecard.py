"""Turns a fitted model and its predictions into its entry in the results."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.modeling.fitting import Fitted
from reportgen.modeling.metrics import Prediction, all_scores
from reportgen.modeling.oob import OutOfBag, oob_report
from reportgen.modeling.search import Tuned
from reportgen.modeling.specs import SPECS
from reportgen.results.models import Curve, Model
from reportgen.results.record import Scores
from reportgen.tables.target import Target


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
    def of(cls, fitted: Fitted, X: np.ndarray, y: np.ndarray, with_oob: bool) -> "TrainingFit":
        return cls(y, fitted.predict(X), oob_report(fitted, X, y) if with_oob else None)

    def scorecard(self, fitted: Fitted) -> Scorecard:
        def decided(predicted: Prediction) -> Prediction:
            if fitted.threshold is None:
                return predicted
            return Prediction.of(predicted.values, fitted.threshold)

        task, predicted, oob = fitted.problem.task, decided(self.predicted), self.oob
        card = Scorecard(
            len(self.y), all_scores(task, self.y, predicted), confusion(self.y, predicted)
        )
        if oob is None:
            return card
        return replace(
            card, oob=all_scores(task, oob.y, decided(oob.predicted)), oob_curve=oob.curve
        )


def confusion(y: np.ndarray, predicted: Prediction) -> np.ndarray | None:
    size = predicted.values.shape[-1]
    if size == 1:
        return None
    return np.bincount(y * size + predicted.point, minlength=size * size).reshape(size, size)


def in_shown_order(matrix: np.ndarray | None, target: Target) -> Any:
    return None if matrix is None else matrix[np.ix_(target.shown, target.shown)].tolist()


def tree_size(estimator: Any) -> dict[str, int]:
    if hasattr(estimator, "root_"):
        return dict(zip(("depth", "leaves"), estimator.root_.size(), strict=True))
    if hasattr(estimator, "tree_"):
        return {"depth": estimator.get_depth(), "leaves": int(estimator.get_n_leaves())}
    return {}


def fold_summary(scores: list[float]) -> dict[str, Any]:
    mean, sd = (np.mean(scores), np.std(scores, ddof=1)) if len(scores) > 1 else (None, None)
    return {"cv_scores": scores, "cv_mean": mean, "cv_sd": sd}


def scored(card: Scorecard, y: np.ndarray, test: Prediction, target: Target) -> dict[str, Any]:
    return {
        "n_fitted": card.n_rows,
        "train": card.scores,
        "test": all_scores(target.task, y, test),
        "oob": card.oob,
        "oob_curve": card.oob_curve,
        "confusion_matrix": in_shown_order(confusion(y, test), target),
        "train_confusion_matrix": in_shown_order(card.confusion, target),
    }


def model_record(
    fitted: Fitted, tuned: Tuned, card: Scorecard, y: np.ndarray, test: Prediction, target: Target
) -> Model:
    spec = SPECS[fitted.name]
    settings = spec.settings(fitted.problem)
    return Model(
        estimator=spec.estimator_class(fitted.problem).__name__,
        best_params=tuned.params,
        fixed_params={key: value for key, value in settings.items() if key not in tuned.params},
        search=tuned.search,
        depth_curve=tuned.curves.depth if tuned.curves else None,
        pruning_path=tuned.curves.pruning if tuned.curves else None,
        **fold_summary(tuned.scores),
        **scored(card, y, test, target),
        **tree_size(fitted.estimator),  # type: ignore[arg-type]
    )
