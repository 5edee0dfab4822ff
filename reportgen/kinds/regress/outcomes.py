"""Chooses the family from the target, and codes the target for it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import quoted, refusal
from reportgen.kinds.regress.settings import Family, RegressQuestion
from reportgen.portable.columns import as_labels, column_type, level_codes
from reportgen.preparing.classes import positive_class
from reportgen.preparing.examining import Examined

# Whole numbers up to this, in a few steps, are grades unless they thin out as counts do.
HIGHEST_GRADE = 10
COUNT_SKEWNESS = 0.3


@dataclass(frozen=True)
class Outcome:
    """The target, and how it is modelled."""

    name: str
    family: Family
    reason: str
    classes: list[str] = field(default_factory=list)

    def values(self, rows: pd.DataFrame) -> np.ndarray:
        """Numbers as they are, and classes by their place from 0."""
        if self.classes:
            return level_codes(rows[self.name], self.classes)
        return rows[self.name].to_numpy(float)


def outcome_of(examined: Examined, question: RegressQuestion) -> Outcome:
    """Refuses a family that the target's values do not fit."""
    name = str(examined.prepared.target)
    column = examined.prepared.labelled[name]
    if column.nunique() < 2:
        raise refusal(
            f"“{name}” does not vary, so there is nothing to explain.",
            f"“{name}”的取值没有变化，无法建立方程。",
        )
    family, reason = _usual_family(column)
    if question.family or question.curve:
        family, reason = question.family or "linear", "named"
    _check(column, family, examined.is_ordered(name))
    if family == "logistic":
        labels = as_labels(column)
        wanted = question.positive
        if wanted is None and (examined.is_ordered(name) or column_type(column) == "number"):
            wanted = examined.levels(name)[-1]
        positive = positive_class(labels, wanted)
        return Outcome(name, family, reason, [labels[labels != positive].iloc[0], positive])
    if family == "ordinal":
        limits.GRADES.check(column.nunique())
        return Outcome(name, family, reason, examined.levels(name))
    return Outcome(name, family, reason)


def _usual_family(column: pd.Series) -> tuple[Family, str]:
    if column.nunique() == 2:
        return "logistic", "two_values"
    if column_type(column) == "category":
        return "ordinal", "ordered"
    if (column % 1).any() or column.min() < 0:
        return "linear", "measured"
    thins_out = column.skew() > COUNT_SKEWNESS
    if column.max() <= HIGHEST_GRADE and not (column.min() == 0 and thins_out):
        # With hardly more rows than grades, the cuts between them could not be fitted.
        has_rows = len(column) >= 5 * column.nunique()
        return ("ordinal", "grades") if has_rows else ("linear", "measured")
    if column.min() <= 1 and thins_out:
        return "poisson", "counts"
    return "linear", "measured"


def _check(column: pd.Series, family: Family, is_ordered: bool) -> None:
    name = column.name
    is_text = column_type(column) == "category"
    if family == "logistic" and column.nunique() > 2:
        raise refusal(
            f"A logistic equation needs two classes, but “{name}” has {column.nunique()} values. "
            "Merge them with `relabel` or `threshold`.",
            f"Logistic 回归要求两个类别，而“{name}”有 {column.nunique()} 个取值。请用 relabel 或 threshold 合并。",
        )
    if family == "ordinal" and is_text and not is_ordered:
        values = quoted(column.dropna().unique())
        raise refusal(
            f"The classes of “{name}”, {values}, have no order. List them from low to high as `levels` "
            f'under [columns."{name}"], or use the kind predict.',
            f'“{name}”的各类别 {values} 没有次序。请在 [columns."{name}"] 下用 levels 由低到高列出，'
            "或改用 predict 类型。",
        )
    if is_text and family not in ("logistic", "ordinal"):
        raise refusal(
            f"The family {family} needs numbers, but “{name}” holds text.",
            f"{family} 要求目标为数值，而“{name}”是文本。",
        )
    if family in ("poisson", "negative_binomial") and ((column % 1).any() or column.min() < 0):
        raise refusal(
            f"The family {family} needs counts, but “{name}” has fractions or negative numbers.",
            f"{family} 要求目标为计数，而“{name}”中有小数或负数。",
        )
