"""Decides the task and the classes from the target column."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import quoted, refusal
from reportgen.kinds.predict.records.data import Task
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.portable.columns import as_labels, column_type
from reportgen.portable.text import fold
from reportgen.reading.names import find_level, natural_key
from reportgen.settings.table import ColumnRule

MOST_WHOLE_NUMBER_CLASSES = 10
YES = ("1", "yes", "y", "true", "是")
SHARE_NAME = re.compile(r"(?i)%|percent|pct|share|score|率|占比|分数|得分|成绩")
# Rating scales end at these.
SCALE_TOPS = (5, 7, 9, 10, 20)
# Many rows at the very end of the range show that it is a ceiling or a floor.
PILED_SHARE = 0.05


@dataclass(frozen=True)
class Target:
    name: str
    task: Task
    y: np.ndarray
    classes: list[str] = field(default_factory=list)
    """By code: negative then positive, or as first seen, so that renaming changes no fit."""
    shown: list[int] = field(default_factory=list)
    """The codes in the order that the paper lists them."""

    @property
    def positive(self) -> str | None:
        """Of two classes, the one of interest."""
        return self.classes[1] if self.task == "binary" else None

    @property
    def labels(self) -> list[str]:
        return [self.classes[code] for code in self.shown]


def check_blanks(column: pd.Series, rule: ColumnRule) -> None:
    """Stop where blanks probably stand for a label that nobody typed."""
    name, n_blank, n_values = column.name, int(column.isna().sum()), column.nunique()

    if n_blank and (n_values < 2 or (n_blank > len(column) / 2 and rule.blank is None)):
        raise refusal(
            f"“{name}” is blank in {n_blank} of {len(column)} rows. What does a blank mean? In a "
            f'study file (reportgen init), set under [columns."{name}"] either blank = "a label", '
            'blank = 0, or blank = "predict" for rows to be predicted.',
            f"“{name}”在 {len(column)} 行中有 {n_blank} 行为空。空白表示什么？请在研究文件"
            f'（reportgen init）的 [columns."{name}"] 下写明 blank = "某个类别"、blank = 0，'
            '或 blank = "predict"（待预测）。',
        )


def read_target(column: pd.Series, question: PredictQuestion, order: list[str]) -> Target:
    name = str(column.name)
    if column.nunique() < 2:
        value = quoted(as_labels(column).unique())
        raise refusal(
            f"“{name}” has the one value {value}, so there is nothing to predict.",
            f"“{name}”只有 {value} 一个取值，无法建模。",
        )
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
        positive = _positive(labels, question.positive)
        y = (labels == positive).to_numpy(int)
        return Target(name, "binary", y, sorted(classes, key=positive.__eq__), [0, 1])
    listed = [label for label in order if label in classes] or sorted(classes, key=natural_key)
    y = pd.factorize(labels)[0]
    return Target(name, "multiclass", y, classes, [classes.index(label) for label in listed])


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


def _positive(labels: pd.Series, wanted: str | None) -> str:
    counts = labels.value_counts(sort=False)
    if wanted is not None:
        return find_level(wanted, counts.index, str(labels.name))
    return next((label for label in counts.index if fold(label) in YES), counts.idxmin())


def possible_range(target: Target, rule: ColumnRule) -> tuple[float | None, float | None]:
    """What a numeric target can be, as far as its values show; None for an open end."""
    if target.task != "regression":
        return None, None
    if rule.bounds is not None:
        least, most = (None if end == "none" else end for end in rule.bounds)
        return least, most
    y = target.y
    low, high = float(y.min()), float(y.max())
    at_low, at_high = ((y == end).sum() >= max(PILED_SHARE * len(y), 3) for end in (low, high))
    # Counts pile up at 0 and thin out; ratings do not.
    is_scale = not (y % 1).any() and low >= 0 and high in SCALE_TOPS and np.median(y) >= high / 2.5
    if is_scale:
        return min(low, 1.0), high
    floor = low if at_low and (low <= 0 or len(np.unique(y)) > 20) else 0.0 if low >= 0 else None
    if at_high and len(np.unique(y)) > 20:
        return floor, high
    if low >= 0 and 0.5 < high <= 1:
        return floor, 1.0
    is_percentage = (
        low >= 0 and 10 < high <= 100 and (high == 100 or SHARE_NAME.search(target.name))
    )
    return floor, 100.0 if is_percentage else None
