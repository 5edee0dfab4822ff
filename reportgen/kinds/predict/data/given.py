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
from reportgen.preparing.prepared import Prepared
from reportgen.reading.names import find_column, numbered_apart
from reportgen.results.preparation import Preparation, Source
from reportgen.results.reading import Reading
from reportgen.settings.columns import ColumnRule


@dataclass(frozen=True)
class Given:
    """A user's data as our dataset, with what it takes to turn rows back into their form."""

    dataset: Dataset
    original: pd.DataFrame
    as_array: bool
    examples: list[np.ndarray | None]
    """Per category: a row that holds each level, then one that holds a missing value."""

    def restored(self, X: np.ndarray) -> Any:
        """Rows of our matrix in the user's own container, column names and types."""
        columns = [self._restored(position, values) for position, values in enumerate(X.T)]
        frame = pd.concat(columns, axis=1).set_axis(self.original.columns, axis=1)
        return frame.to_numpy() if self.as_array else frame

    def _restored(self, position: int, values: np.ndarray) -> pd.Series:
        original = self.original.iloc[:, position]
        examples = self.examples[position]
        if examples is not None:
            # A missing value takes the last example.
            codes = np.nan_to_num(values, nan=-1).astype(int)
            return original.iloc[examples[codes]].reset_index(drop=True)
        if original.dtype.kind == "M":
            moments = EPOCH + pd.Series(values) * pd.Timedelta(days=1)
            return moments.dt.round("ms").astype(original.dtype)
        if original.dtype.kind != "f" and (np.isnan(values) | (values % 1 != 0)).any():
            return pd.Series(values).astype(float)
        return pd.Series(values).astype(original.dtype)


def stacked(train: Any, test: Any) -> pd.DataFrame:
    """The training rows and then the test rows in one frame, whatever holds them."""
    parts = [_as_frame(train), _as_frame(test)]
    if list(parts[0].columns) != list(parts[1].columns):
        raise refusal(
            "X_train and X_test must have the same columns.", "X_train 与 X_test 的列必须相同。"
        )
    return pd.concat(parts, ignore_index=True).infer_objects()


def _as_frame(rows: Any) -> pd.DataFrame:
    is_sparse = hasattr(rows, "toarray")
    return pd.DataFrame(rows.toarray() if is_sparse else rows)


def given_data(
    original: pd.DataFrame,
    y: pd.Series,
    as_array: bool,
    names: Sequence[str] | None,
    encoded: set[int],
    question: PredictQuestion,
) -> Given:
    """The dataset of a user's rows, in which every column is a feature.

    `encoded` are the columns that the model treats as categories, though they hold numbers.
    """
    if names is None:
        names = _default_names(original, as_array)
    target_name = question.target or tidy(y.name or "y")
    *labels, target = numbered_apart([*map(tidy, names), target_name])
    if len(labels) != original.shape[1] or len(y) != len(original) or y.isna().any():
        raise refusal(
            "Give one name per column of X, and one known target per row.",
            "X 的每一列须有一个名称，每一行须有一个非空的目标值。",
        )
    columns = {}
    for position, name in enumerate(labels):
        columns[name] = _typed(original.iloc[:, position], as_category=position in encoded)
    columns[target] = _typed(y, as_category=question.task == "classification")
    frame = pd.DataFrame(columns)
    features = [make_feature(frame[name], ColumnRule(), labels) for name in labels]
    X = to_matrix(frame, features)
    outcome = read_target(frame[target], question, [])
    reasons = dict.fromkeys(labels, "used")
    reasons[target] = "target"
    record = describe(_prepared(frame, target, question), reasons, features, outcome, question)
    examples = []
    for feature, codes in zip(features, X.T, strict=True):
        examples.append(_examples(codes) if feature.levels else None)
    dataset = Dataset(X, features, outcome, np.arange(len(X)), "row", record)
    return Given(dataset, original, as_array, examples)


def _default_names(original: pd.DataFrame, as_array: bool) -> list[Any]:
    if as_array:
        return [f"x{position + 1}" for position in range(original.shape[1])]
    return list(original.columns)


def _typed(column: pd.Series, as_category: bool) -> pd.Series:
    if column.dtype.kind in "iuf" and not as_category:
        return column.astype(float)
    if column.dtype.kind == "M" and not as_category:
        return column
    codes, values = pd.factorize(column)
    # A missing value has the code -1, which picks the None.
    levels = np.array([*numbered_apart(map(tidy, values)), None], object)
    return pd.Series(levels[codes], dtype="str")


def _examples(codes: np.ndarray) -> np.ndarray:
    _, first_rows = np.unique(codes, return_index=True)
    if np.isnan(codes).any():
        return first_rows
    # No value is missing, so any row may stand for one.
    return np.r_[first_rows, 0]


def _prepared(frame: pd.DataFrame, target: str, question: PredictQuestion) -> Prepared:
    readings = []
    for position, name in enumerate(frame):
        readings.append(Reading(name=name, position=position, type=column_type(frame[name])))
    source = Source(
        file="DataFrame", kind="frame", last_row=len(frame), n_rows=len(frame), readings=readings
    )
    rules = {find_column(name, frame): rule for name, rule in question.columns.items()}
    return Prepared(frame, Preparation(source=source), rules, target, [])
