"""Decides how each feature is filled and scaled."""

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.kinds.predict.portable.features import Feature, feature_of
from reportgen.portable.columns import column_type, numbers_of
from reportgen.reading.names import find_column
from reportgen.settings.columns import ColumnRule

# Shares of a column's middle value. Values that lie closer together than this are shifted to zero.
LEAST_GAP = 1e-6
LEAST_RELATIVE_SPREAD = 0.1
# A spread outside these is scaled to lie between 1 and 10.
LEAST_SPREAD = 1e-3
MOST_SPREAD = 1e12


def make_feature(
    column: pd.Series, rule: ColumnRule, names: list[str], clock: str | None = None
) -> Feature:
    """How a column enters the matrix. `names` are the features that it may be imputed by."""
    name = str(column.name)
    if column_type(column) == "category":
        return feature_of(column, order=None if rule.relabel else rule.levels)
    by = None if rule.impute_by is None else find_column(rule.impute_by, names)
    if by == name:
        raise refusal(f"“{name}” cannot be imputed by itself.", f"“{name}”不能按其自身分组填补。")
    offset, scale = safe_units(name, numbers_of(column))
    return feature_of(
        column,
        impute=rule.impute,
        impute_by=by,
        offset=offset,
        scale=scale,
        is_time=clock is not None,
    )


def safe_units(name: str, values: np.ndarray) -> tuple[float, float]:
    """An offset and a power of ten that keep values apart in float32, where trees compare them.

    scikit-learn also treats values within 1e-7 as equal. Ordinary columns are left as they are.
    """
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) < 2:
        return 0.0, 1.0
    middle = distinct[len(distinct) // 2]
    gap = float(np.median(np.diff(distinct)))
    spread = float(np.median(np.abs(distinct - middle)))
    offset = 0.0
    if gap < LEAST_GAP * abs(middle) and spread < LEAST_RELATIVE_SPREAD * abs(middle):
        offset = float(middle)
    scale = 1.0
    if not LEAST_SPREAD <= spread <= MOST_SPREAD:
        scale = float(10.0 ** -np.floor(np.log10(spread)))
    farthest = float(max(distinct[0], distinct[-1], key=abs))
    if abs(farthest - offset) * float(scale) > float(np.finfo(np.float32).max):
        raise refusal(
            f"“{name}” holds {farthest!r}, which is too far from its other values to compute with. "
            f'If it marks a gap, put missing = ["{farthest!r}"] in a study file (reportgen init).',
            f"“{name}”中的 {farthest!r} 与其他取值相差过大，无法计算。"
            f'若它表示缺失，请在研究文件（reportgen init）中写明 missing = ["{farthest!r}"]。',
        )
    return offset, scale
