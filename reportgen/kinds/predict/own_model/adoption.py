"""Wraps a model that the user has fitted, so that it predicts and is explained as ours are."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from reportgen.errors import quoted, refusal
from reportgen.kinds.predict.data.given import Given
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.portable.encoding import Encoder
from reportgen.portable.text import tidy
from reportgen.portable.thinning import thinned

PROBED_VALUES, PROBED_ROWS, CHECKED_ROWS = 100, 3, 2_000
MIXED = -1


@dataclass(frozen=True)
class UserModel:
    """The parts of what the user handed over."""

    whole: Any
    search: Any
    transformers: list[Any]
    final: Any
    samplers: list[str]
    target_transform: str | None

    @classmethod
    def of(cls, fitted: Any) -> "UserModel":
        _check_usable(fitted)
        search = fitted if hasattr(fitted, "cv_results_") else None
        whole = fitted.best_estimator_ if search else fitted
        *before, final = _steps(whole)
        transform = None
        if isinstance(final, TransformedTargetRegressor):
            applied = final.func or final.transformer
            transform = getattr(applied, "__name__", type(applied).__name__) if applied else None
            *inner, final = _steps(final.regressor_)
            before += inner
        samplers = [type(own).__name__ for own in before if hasattr(own, "fit_resample")]
        transformers = [own for own in before if hasattr(own, "transform")]
        return cls(whole, search, transformers, final, samplers, transform)

    @property
    def classifies(self) -> bool:
        return is_classifier(self.whole)

    @property
    def family(self) -> str:
        name = type(self.final).__name__.removesuffix("Classifier").removesuffix("Regressor")
        # Without a bootstrap, a forest is not the model that the paper would describe.
        if getattr(self.final, "bootstrap", True):
            for key, spec in SPECS.items():
                if name in spec.own_classes:
                    return key
        return "other"

    def step_names(self) -> list[str]:
        return list(
            dict.fromkeys(type(own).__name__ for step in self.transformers for own in _leaves(step))
        )

    def encoded_columns(self, frame: pd.DataFrame) -> set[int]:
        """Positions of the columns that go into a category encoder, or that the model takes as such."""
        if not self.transformers and hasattr(self.final, "get_cat_feature_indices"):
            return set(self.final.get_cat_feature_indices())
        if not self.transformers and getattr(self.final, "is_categorical_", None) is not None:
            return set(np.flatnonzero(self.final.is_categorical_).tolist())
        first, positions = (
            next(iter(self.transformers), None),
            pd.Series(range(frame.shape[1]), frame.columns),
        )
        if not isinstance(first, ColumnTransformer):
            return set(positions) if any(map(_encodes, self.transformers)) else set()
        chosen = [columns for _, step, columns in first.transformers_ if _encodes(step)]
        by_name = [
            not isinstance(own, slice) and isinstance(np.ravel(own)[:1].tolist()[0], str)
            for own in chosen
            if np.size(own)
        ]
        picked = (
            positions.loc[own] if named else positions.iloc[own]
            for own, named in zip(filter(np.size, chosen), by_name, strict=True)
        )
        return {int(at) for own in picked for at in np.ravel(own)}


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


def _steps(model: Any) -> list[Any]:
    return (
        [own for _, step in model.steps for own in _steps(step)]
        if isinstance(model, Pipeline)
        else [model]
    )


def _leaves(step: Any) -> Iterator[Any]:
    for own in _steps(step):
        if isinstance(own, ColumnTransformer):
            yield from (leaf for _, inner, _ in own.transformers for leaf in _leaves(inner))
            yield from _leaves(own.remainder)
        elif hasattr(own, "transform"):
            yield own


def _encodes(step: Any) -> bool:
    return any(type(own).__name__.endswith("Encoder") for own in _leaves(step))


@dataclass(frozen=True, kw_only=True)
class Adopted(Fitted):
    user: UserModel
    given: Given
    own_labels: bool = False
    """Whether the model decides otherwise than by the largest probability."""

    @property
    def used(self) -> np.ndarray:
        return np.arange(len(self.problem.features))

    def takes_unseen(self, column: int) -> bool:
        return False

    def inputs(self, X: np.ndarray) -> np.ndarray:
        data = self.given.restored(X)
        for step in self.user.transformers:
            data = step.transform(data)
        return np.asarray(data.toarray() if hasattr(data, "toarray") else data, float)

    def predict(self, X: np.ndarray) -> Prediction:
        model, data = self.user.whole, self.given.restored(X)
        if not self.problem.classifies:
            return self.outcome(np.reshape(model.predict(data), (-1, 1)))
        raw = np.asarray(model.predict_proba(data))
        labels = (
            pd.Index(model.classes_).get_indexer(np.ravel(model.predict(data)))
            if self.own_labels
            else raw.argmax(axis=1)
        )
        return Prediction(self.outcome(raw).values, self.classes[labels])


def adopt(user: UserModel, given: Given, problem: Problem) -> Adopted:
    dataset, nothing = given.dataset, np.array([])
    encoder = Encoder(problem.features, nothing, np.array([MIXED]), nothing)
    model = Adopted(
        name=user.family,
        estimator=user.final,
        encoder=encoder,
        problem=problem,
        classes=_class_codes(user, given),
        n_outputs=problem.n_outputs,
        target_scale=problem.target_scale,
        user=user,
        given=given,
    )
    X = thinned(dataset.X, CHECKED_ROWS)
    strict = replace(model, own_labels=True)
    model = model if (model.predict(X).point == strict.predict(X).point).all() else strict
    if not model.spec.has_impurity:
        return model
    return replace(model, encoder=replace(encoder, source=_sources(model, dataset.X)))


def in_fitted_order(user: UserModel, X: Any, X_train: Any) -> Any:
    """LightGBM goes by position, and silently takes columns in another order for its own."""
    if not isinstance(X, pd.DataFrame):
        return X
    fitted_on = getattr(
        user.whole, "feature_names_in_", getattr(user.whole, "feature_names_", None)
    )
    # LightGBM also writes a space in a name as an underscore.
    names = {str(name).replace(" ", "_"): name for name in X.columns}
    for order in (fitted_on, getattr(X_train, "columns", None)):
        wanted = [] if order is None else [str(name).replace(" ", "_") for name in order]
        if len(wanted) == X.shape[1] and set(wanted) == set(names) and len(names) == len(wanted):
            return X[[names[name] for name in wanted]]
    return X


def check_agreement(model: Adopted, X_test: Any, ours: np.ndarray) -> None:
    """Every score is computed from our copy of the rows, so that must give the model's own answers."""
    whole, found = model.user.whole, model.predict(ours)
    answers = np.ravel(whole.predict(X_test))
    if model.problem.classifies:
        labels = np.array(model.given.dataset.target.classes, dtype=object)[found.point]
        same = labels == np.array([tidy(label) for label in answers.tolist()], dtype=object)
        chances = np.asarray(whole.predict_proba(X_test))
        same &= np.isclose(found.values[:, model.classes], chances, atol=1e-5).all(axis=1)
    else:
        same = np.isclose(found.point, answers, rtol=1e-5, atol=1e-6 * np.abs(answers).max())
    if not same.all():
        raise refusal(
            f"For {(~same).sum()} of the {len(same)} test rows, reportgen cannot repeat the model's own "
            "predictions, so its scores would be wrong. The model must give the same answer for a "
            "row every time, whatever the other rows and their index.",
            f"{len(same)} 个测试样本中有 {(~same).sum()} 个无法复现模型自身的预测，得分将不可信。"
            "模型对同一行的预测须每次相同，且与其他行及其索引无关。",
        )


def _class_codes(user: UserModel, given: Given) -> np.ndarray:
    classes = given.dataset.target.classes
    labels = [tidy(label) for label in user.whole.classes_] if user.classifies else []
    if not set(labels) <= set(classes):
        raise refusal(
            f"The model predicts {quoted(labels)}, but y holds {quoted(classes)}. Pass the y that it was fitted on.",
            f"模型的类别为 {quoted(labels)}，而 y 中为 {quoted(classes)}。请传入训练时所用的 y。",
        )
    return np.array([classes.index(label) for label in labels], int)


def _sources(model: Adopted, X: np.ndarray) -> np.ndarray:
    """The column behind each input of the final estimator, found by changing one at a time."""
    bases, moved = X[np.linspace(0, len(X) - 1, PROBED_ROWS).astype(int)], []
    for at, feature in enumerate(model.problem.features):
        values = np.unique(X[:, at])
        values = values if feature.levels else np.r_[thinned(values, PROBED_VALUES), values[-1]]
        rows = np.repeat(bases, len(values), axis=0)
        rows[:, at] = np.tile(values, len(bases))
        inputs = np.nan_to_num(model.inputs(rows), nan=np.pi).reshape(len(bases), len(values), -1)
        moved.append((inputs != inputs[:, :1]).any(axis=(0, 1)))
    return np.where(np.sum(moved, axis=0) > 1, MIXED, np.argmax(moved, axis=0))
