"""Wraps a model that the user has fitted, so that it predicts and is explained as ours are."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.kinds.predict.data.given import Given
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.own_model.user_model import UserModel
from reportgen.kinds.predict.portable.encoding import Encoder
from reportgen.portable.text import tidy
from reportgen.portable.thinning import thinned

PROBED_VALUES = 100
PROBED_ROWS = 3
CHECKED_ROWS = 2_000
# The source of an input that depends on several columns.
MIXED = -1


@dataclass(frozen=True, kw_only=True)
class AdoptedModel(Fitted):
    """A user's model behind the interface of ours: it takes rows of our feature matrix."""

    user: UserModel
    given: Given
    own_labels: bool = False
    """Whether the model decides otherwise than by the largest probability."""

    @property
    def used(self) -> np.ndarray:
        """Every feature, since we screen none for a user's model."""
        return np.arange(len(self.problem.features))

    def takes_unseen(self, column: int) -> bool:
        """Never: a user's encoder may refuse a level that it does not know."""
        return False

    def inputs(self, X: np.ndarray) -> np.ndarray:
        """These rows after the user's transformers, as a dense array."""
        data = self.given.restored(X)
        for step in self.user.transformers:
            data = step.transform(data)
        if hasattr(data, "toarray"):
            data = data.toarray()
        return np.asarray(data, float)

    def predict(self, X: np.ndarray) -> Prediction:
        """What the user's whole pipeline predicts, in our class codes."""
        model = self.user.whole
        data = self.given.restored(X)
        if not self.problem.classifies:
            return self.outcome(np.reshape(model.predict(data), (-1, 1)))
        raw = np.asarray(model.predict_proba(data))
        if self.own_labels:
            positions = pd.Index(model.classes_).get_indexer(np.ravel(model.predict(data)))
        else:
            positions = raw.argmax(axis=1)
        return Prediction(self.outcome(raw).values, self.classes[positions])


def adopt(user: UserModel, given: Given, problem: Problem) -> AdoptedModel:
    """Wrap the model, and find out by trial how it decides and which column feeds which input."""
    dataset = given.dataset
    nothing = np.array([])
    encoder = Encoder(problem.features, nothing, np.array([MIXED]), nothing)
    model = AdoptedModel(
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
    by_own_labels = replace(model, own_labels=True)
    if (model.predict(X).point != by_own_labels.predict(X).point).any():
        model = by_own_labels
    if not model.spec.has_impurity:
        return model
    return replace(model, encoder=replace(encoder, source=_sources(model, dataset.X)))


def in_fitted_order(user: UserModel, X: Any, X_train: Any) -> Any:
    """LightGBM goes by position, and silently takes columns in another order for its own."""
    if not isinstance(X, pd.DataFrame):
        return X
    fitted_on = getattr(user.whole, "feature_names_", None)
    fitted_on = getattr(user.whole, "feature_names_in_", fitted_on)
    names = {_underscored(name): name for name in X.columns}
    if len(names) < X.shape[1]:
        return X
    for order in (fitted_on, getattr(X_train, "columns", None)):
        if order is None:
            continue
        wanted = [_underscored(name) for name in order]
        if sorted(wanted) == sorted(names):
            return X[[names[name] for name in wanted]]
    return X


def _underscored(name: Any) -> str:
    """LightGBM writes a space in a column's name as an underscore."""
    return str(name).replace(" ", "_")


def check_agreement(model: AdoptedModel, X_test: Any, ours: np.ndarray) -> None:
    """Every score is computed from our copy of the rows, so that must give the model's own answers."""
    whole = model.user.whole
    found = model.predict(ours)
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
    """Our code for each of the model's classes, in the model's order."""
    if not user.classifies:
        return np.array([], int)
    classes = given.dataset.target.classes
    labels = [tidy(label) for label in user.whole.classes_]
    if not set(labels) <= set(classes):
        raise refusal(
            f"The model predicts {quoted(labels)}, but y holds {quoted(classes)}. Pass the y that it was fitted on.",
            f"模型的类别为 {quoted(labels)}，而 y 中为 {quoted(classes)}。请传入训练时所用的 y。",
        )
    return np.array([classes.index(label) for label in labels], int)


def _sources(model: AdoptedModel, X: np.ndarray) -> np.ndarray:
    """The column behind each input of the final estimator, found by changing one at a time."""
    bases = X[np.linspace(0, len(X) - 1, PROBED_ROWS).astype(int)]
    moved = []
    for column, feature in enumerate(model.problem.features):
        values = np.unique(X[:, column])
        if not feature.levels:
            values = np.r_[thinned(values, PROBED_VALUES), values[-1]]
        rows = np.repeat(bases, len(values), axis=0)
        rows[:, column] = np.tile(values, len(bases))
        # NaN differs even from itself, so an unlikely number stands in for it.
        inputs = np.nan_to_num(model.inputs(rows), nan=np.pi).reshape(len(bases), len(values), -1)
        moved.append((inputs != inputs[:, :1]).any(axis=(0, 1)))
    return np.where(np.sum(moved, axis=0) > 1, MIXED, np.argmax(moved, axis=0))
