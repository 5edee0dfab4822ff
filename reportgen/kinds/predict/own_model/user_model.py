"""Takes apart what the user handed over: a search, a pipeline, or a bare estimator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from reportgen.errors import refusal
from reportgen.kinds.predict.models.specs import SPECS


@dataclass(frozen=True)
class UserModel:
    """The parts of what the user handed over."""

    whole: Any
    """What predicts from the user's rows: of a search, its best estimator."""
    search: Any
    transformers: list[Any]
    final: Any
    """The estimator at the end of the pipeline."""
    samplers: list[str]
    target_transform: str | None

    @classmethod
    def of(cls, fitted: Any) -> UserModel:
        """Refuses a model that is not fitted, or that cannot give numbers or probabilities."""
        _check_usable(fitted)
        search = None
        whole = fitted
        if hasattr(fitted, "cv_results_"):
            search = fitted
            whole = fitted.best_estimator_
        *before, final = _steps(whole)
        transform = None
        if isinstance(final, TransformedTargetRegressor):
            transform = _transform_name(final)
            *inner, final = _steps(final.regressor_)
            before += inner
        samplers = [type(step).__name__ for step in before if hasattr(step, "fit_resample")]
        transformers = [step for step in before if hasattr(step, "transform")]
        return cls(whole, search, transformers, final, samplers, transform)

    @property
    def classifies(self) -> bool:
        """Whether it predicts classes rather than numbers."""
        return is_classifier(self.whole)

    @property
    def family(self) -> str:
        """The name of our model that it is written up as, or "other"."""
        # Without a bootstrap, a forest is not the model that the paper would describe.
        if not getattr(self.final, "bootstrap", True):
            return "other"
        class_name = type(self.final).__name__.removesuffix("Classifier").removesuffix("Regressor")
        for name, spec in SPECS.items():
            if class_name in spec.own_classes:
                return name
        return "other"

    def step_names(self) -> list[str]:
        """The class of each preprocessing step, however deeply nested, once and in order."""
        names: list[str] = []
        for step in self.transformers:
            names += _transformer_names(step)
        return list(dict.fromkeys(names))

    def encoded_columns(self, frame: pd.DataFrame) -> set[int]:
        """Positions of the columns that go into a category encoder, or that the model takes as such."""
        if not self.transformers:
            return _native_categories(self.final)
        first = self.transformers[0]
        encoded: set[int] = set()
        if isinstance(first, ColumnTransformer):
            for _, step, selection in first.transformers_:
                if _encodes(step):
                    encoded.update(_selected_positions(selection, frame))
        elif any(_encodes(step) for step in self.transformers):
            encoded.update(range(frame.shape[1]))
        return encoded


def _check_usable(fitted: Any) -> None:
    try:
        check_is_fitted(fitted)
    except (NotFittedError, TypeError, AttributeError) as error:
        raise refusal(
            "from_model needs a scikit-learn estimator that has been fitted.",
            "from_model 需要一个已经 fit 过的 scikit-learn 模型。",
        ) from error
    if not hasattr(fitted, "predict" if is_regressor(fitted) else "predict_proba"):
        raise refusal(
            "The model must be a regressor, or a classifier with predict_proba; a search needs refit.",
            "模型须是回归器，或带有 predict_proba 的分类器；参数搜索须启用 refit。",
        )


def _transform_name(regressor: TransformedTargetRegressor) -> str | None:
    applied = regressor.func or regressor.transformer
    if not applied:
        return None
    return getattr(applied, "__name__", type(applied).__name__)


def _steps(model: Any) -> list[Any]:
    """The steps of a pipeline and of those within it; any other model is its own only step."""
    if not isinstance(model, Pipeline):
        return [model]
    steps = []
    for _, step in model.steps:
        steps += _steps(step)
    return steps


def _transformer_names(model: Any) -> Iterator[str]:
    """The classes of the plain transformers inside pipelines and column transformers."""
    for step in _steps(model):
        if isinstance(step, ColumnTransformer):
            for _, inner, _ in step.transformers:
                yield from _transformer_names(inner)
            yield from _transformer_names(step.remainder)
        elif hasattr(step, "transform"):
            yield type(step).__name__


def _encodes(step: Any) -> bool:
    return any(name.endswith("Encoder") for name in _transformer_names(step))


def _native_categories(estimator: Any) -> set[int]:
    """The columns that CatBoost or scikit-learn's histogram booster takes as categories."""
    if hasattr(estimator, "get_cat_feature_indices"):
        return set(estimator.get_cat_feature_indices())
    if getattr(estimator, "is_categorical_", None) is not None:
        return set(np.flatnonzero(estimator.is_categorical_).tolist())
    return set()


def _selected_positions(selection: Any, frame: pd.DataFrame) -> list[int]:
    """A column transformer selects by names, by positions, by a mask or by a slice."""
    if not np.size(selection):
        return []
    positions = pd.Series(range(frame.shape[1]), frame.columns)
    by_name = not isinstance(selection, slice) and isinstance(np.ravel(selection)[0], str)
    selected = positions.loc[selection] if by_name else positions.iloc[selection]
    return np.ravel(selected).tolist()
