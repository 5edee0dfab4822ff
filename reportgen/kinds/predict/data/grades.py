"""Finds the scale of an ordinal target: its grades from low to high, each with a whole number."""

import re

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import quoted, refusal
from reportgen.portable.columns import as_labels, column_type
from reportgen.reading.names import natural_key

# Words whose order needs no telling, from low to high.
KNOWN_SCALES = (
    ("差", "中", "良", "优"),
    ("不及格", "及格", "中等", "良好", "优秀"),
    ("低", "较低", "中", "较高", "高"),
    ("轻度", "中度", "重度"),
    ("f", "e", "d", "c", "b", "a"),
    ("low", "medium", "high"),
    ("poor", "fair", "good", "very good", "excellent"),
    ("mild", "moderate", "severe"),
)
# Whole numbers are their own scale while they fill this share of the steps between their ends.
FILLED_SHARE = 0.5
# A value that is absent between two with so many rows is no grade of the scale.
COMMON_ROWS = 10
FEWEST_GRADES = 3


def scale_of(column: pd.Series, order: list[str]) -> dict[str, int]:
    """Each grade's number, by its label. `order` is the study's, if it gives one."""
    if column_type(column) == "number" and _are_steps(column):
        scale = {str(step): step for step in range(int(column.min()), int(column.max()) + 1)}
    else:
        labels = order or _evident_order(column)
        if not labels:
            found = quoted(as_labels(column).unique())
            raise refusal(
                f"The order of the grades {found} is not known. In a study file (reportgen init), "
                f'list them from low to high: levels = […] under [columns."{column.name}"].',
                f"无法确定等级 {found} 的高低顺序。请在研究文件（reportgen init）的 "
                f'[columns."{column.name}"] 下用 levels = […] 由低到高列出。',
            )
        scale = {label: place for place, label in enumerate(labels, 1)}
    limits.SCALE_GRADES.check(len(scale))
    return scale


def looks_ordinal(column: pd.Series, order: list[str]) -> bool:
    """Whether these classes have an order that the study gives, or that their values suggest."""
    if column.nunique() < FEWEST_GRADES:
        return False
    if column_type(column) == "number":
        return _are_steps(column)
    labels = list(column.unique())
    return bool(order or _known_scale(labels))


def _are_steps(column: pd.Series) -> bool:
    """Whether the values are whole, and any that is absent may only be rare."""
    counts = column.value_counts().sort_index()
    values = counts.index.to_numpy()
    steps = np.diff(values)
    if (values % 1).any() or steps.min() != 1:
        return False
    is_common = counts.to_numpy() >= COMMON_ROWS
    if ((steps > 1) & is_common[:-1] & is_common[1:]).any():
        return False
    return bool(len(values) >= FILLED_SHARE * (values[-1] - values[0] + 1))


def _evident_order(column: pd.Series) -> list[str]:
    """That of numbers, of one text around a number, or of known words."""
    if column_type(column) == "number":
        return as_labels(column.drop_duplicates().sort_values()).tolist()
    labels = list(column.unique())
    patterns = {re.sub(r"\d+", "0", label, count=1) for label in labels}
    if len(patterns) == 1:
        return sorted(labels, key=natural_key)
    return _known_scale(labels)


def _known_scale(labels: list[str]) -> list[str]:
    for scale in KNOWN_SCALES:
        if all(label.lower() in scale for label in labels):
            return sorted(labels, key=lambda label: scale.index(label.lower()))
    return []
