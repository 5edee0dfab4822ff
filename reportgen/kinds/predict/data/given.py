"""Types the training and test data of a user's own model, exactly as that model received them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.data.describe import describe
from reportgen.kinds.predict.data.features import make_feature
from reportgen.kinds.predict.data.target import read_target
from reportgen.kinds.predict.portable.features import to_matrix
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.portable.columns import EPOCH, column_type
from reportgen.portable.text import tidy
from reportgen.preparing.steps import Prepared
from reportgen.reading.names import find_column, numbered_apart
from reportgen.results.preparation import Preparation, Reading, Source
from reportgen.settings.table import ColumnRule


@dataclass(frozen=True)
class Given:
    dataset: Dataset
    original: pd.DataFrame
    as_array: bool
    examples: list[np.ndarray | None]
    """Per category: a row that holds each level, then one that holds a missing value."""

    def restored(self, X: np.ndarray) -> Any:
        """Rows of our matrix in the user's own container, column names and types."""
        columns = [self._restored(at, values) for at, values in enumerate(X.T)]
        frame = pd.concat(columns, axis=1).set_axis(self.original.columns, axis=1)
        return frame.to_numpy() if self.as_array else frame

    def _restored(self, at: int, values: np.ndarray) -> pd.Series:
        original, examples = self.original.iloc[:, at], self.examples[at]
        if examples is not None:
            return original.iloc[examples[np.nan_to_num(values, nan=-1).astype(int)]].reset_index(
                drop=True
            )
        if original.dtype.kind == "M":
            return (
                (EPOCH + pd.Series(values) * pd.Timedelta(days=1))
                .dt.round("ms")
                .astype(original.dtype)
            )
        same_type = original.dtype.kind == "f" or not (np.isnan(values) | (values % 1 != 0)).any()
        return pd.Series(values).astype(original.dtype if same_type else float)


def stacked(train: Any, test: Any) -> pd.DataFrame:
    parts = [
        pd.DataFrame(own.toarray() if hasattr(own, "toarray") else own) for own in (train, test)
    ]
    if list(parts[0].columns) != list(parts[1].columns):
        raise refusal(
            "X_train and X_test must have the same columns.", "X_train 与 X_test 的列必须相同。"
        )
    return pd.concat(parts, ignore_index=True).infer_objects()


def given_data(
    original: pd.DataFrame,
    y: pd.Series,
    as_array: bool,
    names: Sequence[str] | None,
    encoded: set[int],
    question: PredictQuestion,
) -> Given:
    """`encoded` are the columns that the model treats as categories, though they hold numbers."""
    default = [f"x{at + 1}" for at in range(original.shape[1])] if as_array else original.columns
    *labels, target = numbered_apart(
        [*map(tidy, default if names is None else names), question.target or tidy(y.name or "y")]
    )
    if len(labels) != original.shape[1] or len(y) != len(original) or y.isna().any():
        raise refusal(
            "Give one name per column of X, and one known target per row.",
            "X 的每一列须有一个名称，每一行须有一个非空的目标值。",
        )
    columns = {name: _typed(original.iloc[:, at], at in encoded) for at, name in enumerate(labels)}
    frame = pd.DataFrame(columns | {target: _typed(y, question.task == "classification")})
    features = [make_feature(frame[name], ColumnRule(), labels) for name in labels]
    X, outcome = to_matrix(frame, features), read_target(frame[target], question, [])
    reasons = dict.fromkeys(labels, "used") | {target: "target"}
    record = describe(_prepared(frame, target, question), reasons, features, outcome, question)
    examples = [
        _examples(X[:, at]) if feature.levels else None for at, feature in enumerate(features)
    ]
    return Given(
        Dataset(X, features, outcome, np.arange(len(X)), "row", record),
        original,
        as_array,
        examples,
    )


def _typed(column: pd.Series, as_category: bool) -> pd.Series:
    if column.dtype.kind in "iuf" and not as_category:
        return column.astype(float)
    if column.dtype.kind == "M" and not as_category:
        return column
    codes, values = pd.factorize(column)
    return pd.Series(
        np.array([*numbered_apart(map(tidy, values)), None], object)[codes], dtype="str"
    )


def _examples(codes: np.ndarray) -> np.ndarray:
    firsts = np.unique(codes, return_index=True)[1]
    return firsts if np.isnan(codes).any() else np.r_[firsts, 0]


def _prepared(frame: pd.DataFrame, target: str, question: PredictQuestion) -> Prepared:
    readings = [
        Reading(name=name, position=at, type=column_type(frame[name]))
        for at, name in enumerate(frame)
    ]
    source = Source(
        file="DataFrame", kind="frame", last_row=len(frame), n_rows=len(frame), readings=readings
    )
    rules = {find_column(name, frame): rule for name, rule in question.columns.items()}
    return Prepared(frame, Preparation(source=source), rules, target, [])
