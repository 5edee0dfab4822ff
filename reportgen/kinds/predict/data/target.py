"""Decides the task and the classes from the target column."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import quoted, refusal
from reportgen.kinds.predict.data.grades import scale_of
from reportgen.kinds.predict.records.data import Task
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.portable.columns import as_labels, column_type
from reportgen.preparing.classes import positive_class
from reportgen.reading.names import natural_key
from reportgen.settings.columns import ColumnRule

MOST_WHOLE_NUMBER_CLASSES = 10
SHARE_NAME = re.compile(r"(?i)%|percent|pct|share|score|率|占比|分数|得分|成绩")
# Rating scales end at these.
SCALE_TOPS = (5, 7, 9, 10, 20)
# Many rows at the very end of the range show that it is a ceiling or a floor.
PILED_SHARE = 0.05
LEAST_PILED_ROWS = 3
# With no more values than this, every one of them has many rows.
FEW_VALUES = 20
# A scale's top is at most this many times the usual rating.
TOP_PER_MEDIAN = 2.5


@dataclass(frozen=True)
class Target:
    """The column to predict, as numbers or as the codes of classes."""

    name: str
    task: Task
    y: np.ndarray
    classes: list[str] = field(default_factory=list)
    """By code: negative then positive, or as first seen, so that renaming changes no fit."""
    shown: list[int] = field(default_factory=list)
    """The codes in the order that the paper lists them."""
    scale: dict[str, int] = field(default_factory=dict)
    """For grades: each one's number in `y`, from low to high."""

    @property
    def positive(self) -> str | None:
        """Of two classes, the one of interest."""
        return self.classes[1] if self.task == "binary" else None

    @property
    def labels(self) -> list[str]:
        """The classes in the order that the paper lists them."""
        return [self.classes[code] for code in self.shown]


def check_blanks(column: pd.Series, rule: ColumnRule) -> None:
    """Stop where blanks probably stand for a label that nobody typed."""
    name = column.name
    n_blank = int(column.isna().sum())
    is_mostly_blank = n_blank > len(column) / 2
    if n_blank and (column.nunique() < 2 or (is_mostly_blank and rule.blank is None)):
        raise refusal(
            f"“{name}” is blank in {n_blank} of {len(column)} rows. What does a blank mean? In a "
            f'study file (reportgen init), set under [columns."{name}"] either blank = "a label", '
            'blank = 0, or blank = "predict" for rows to be predicted.',
            f"“{name}”在 {len(column)} 行中有 {n_blank} 行为空。空白表示什么？请在研究文件"
            f'（reportgen init）的 [columns."{name}"] 下写明 blank = "某个类别"、blank = 0，'
            '或 blank = "predict"（待预测）。',
        )


def read_target(column: pd.Series, question: PredictQuestion, order: list[str]) -> Target:
    """The task and the coded target. `order` is the study's order of the classes, if it has one."""
    name = str(column.name)
    if column.nunique() < 2:
        value = quoted(as_labels(column).unique())
        raise refusal(
            f"“{name}” has the one value {value}, so there is nothing to predict.",
            f"“{name}”只有 {value} 一个取值，无法建模。",
        )
    if question.task == "ordinal":
        scale = scale_of(column, order)
        return Target(name, "ordinal", as_labels(column).map(scale).to_numpy(float), scale=scale)
    if _is_regression(column, question.task):
        return Target(name, "regression", column.to_numpy(float))
    limits.CLASSES.check(column.nunique())
    labels = as_labels(column)
    classes = list(labels.unique())
    if question.task == "binary" and len(classes) > 2:
        raise refusal(
            f"--task binary needs two classes, but “{name}” has {quoted(classes)}.",
            f"--task binary 要求两个类别，而“{name}”有 {quoted(classes)}。",
        )
    if len(classes) == 2:
        positive = positive_class(labels, question.positive)
        y = (labels == positive).to_numpy(int)
        negative = classes[0] if classes[1] == positive else classes[1]
        return Target(name, "binary", y, [negative, positive], [0, 1])
    listed = [label for label in order if label in classes] or sorted(classes, key=natural_key)
    shown = [classes.index(label) for label in listed]
    y, _ = pd.factorize(labels)
    return Target(name, "multiclass", y, classes, shown)


def _is_regression(column: pd.Series, task: str | None) -> bool:
    if column_type(column) != "number":
        if task == "regression":
            raise refusal(
                f"Regression needs numbers, but “{column.name}” holds text.",
                f"回归要求目标为数值，而“{column.name}”是文本。",
            )
        return False
    if task is not None:
        return task == "regression"
    return bool(column.nunique() > MOST_WHOLE_NUMBER_CLASSES or (column % 1).any())


def possible_range(target: Target, rule: ColumnRule) -> tuple[float | None, float | None]:
    """What a numeric target can be, as far as its values show; None for an open end."""
    if target.scale:
        return float(min(target.scale.values())), float(max(target.scale.values()))
    if target.task != "regression":
        return None, None
    if rule.stated_bounds is not None:
        return rule.stated_bounds
    y = target.y
    if _is_rating(y):
        return min(float(y.min()), 1.0), float(y.max())
    return _floor(y), _ceiling(y, target.name)


def _is_rating(y: np.ndarray) -> bool:
    if (y % 1).any() or y.min() < 0 or y.max() not in SCALE_TOPS:
        return False
    # Counts pile up at 0 and thin out; ratings do not.
    return bool(np.median(y) >= y.max() / TOP_PER_MEDIAN)


def _floor(y: np.ndarray) -> float | None:
    low = float(y.min())
    if _piles_up_at(low, y) and (low <= 0 or len(np.unique(y)) > FEW_VALUES):
        return low
    return 0.0 if low >= 0 else None


def _ceiling(y: np.ndarray, name: str) -> float | None:
    high = float(y.max())
    if _piles_up_at(high, y) and len(np.unique(y)) > FEW_VALUES:
        return high
    if y.min() < 0:
        return None
    is_share = 0.5 < high <= 1
    if is_share:
        return 1.0
    is_percentage = high == 100 or (10 < high < 100 and SHARE_NAME.search(name))
    return 100.0 if is_percentage else None


def _piles_up_at(end: float, y: np.ndarray) -> bool:
    return bool((y == end).sum() >= max(PILED_SHARE * len(y), LEAST_PILED_ROWS))
