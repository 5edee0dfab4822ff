"""Holds feature columns as one float matrix: numbers as they are, categories as level numbers."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.study import ColumnRule
from reportgen.tables.kinds import column_type, numbers_of
from reportgen.tables.names import find_column, match_key

UNSEEN = -1.0


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Literal["number", "date", "ordered", "category"]
    levels: list[str] = field(default_factory=list)
    """As first seen, or as the study orders them; never sorted by name."""
    impute: str = "median"
    impute_by: str | None = None
    offset: float = 0.0
    scale: float = 1.0
    is_time: bool = False
    """Whether its numbers are hours that are printed as times."""


def make_feature(
    column: pd.Series, rule: ColumnRule, names: list[str], clock: str | None = None
) -> Feature:
    name, kind = str(column.name), column_type(column)
    if kind == "category":
        if rule.levels and not rule.relabel:
            return Feature(name, "ordered", rule.levels)
        return Feature(name, "category", list(column.dropna().unique()))
    by = None if rule.impute_by is None else find_column(rule.impute_by, names)
    if by == name:
        raise refusal(f"“{name}” cannot be imputed by itself.", f"“{name}”不能按其自身分组填补。")
    offset, scale = safe_units(name, numbers_of(column))
    return Feature(name, kind, [], rule.impute, by, offset, scale, clock is not None)


def safe_units(name: str, values: np.ndarray) -> tuple[float, float]:
    """An offset and a power of ten that keep values apart in float32, where trees compare them.

    scikit-learn also treats values within 1e-7 as equal. Ordinary columns are left as they are.
    """
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) < 2:
        return 0.0, 1.0
    middle, gap = distinct[len(distinct) // 2], float(np.median(np.diff(distinct)))
    spread = float(np.median(np.abs(distinct - middle)))
    offset = float(middle) if gap < 1e-6 * abs(middle) and spread < 0.1 * abs(middle) else 0.0
    scale = 1.0 if 1e-3 <= spread <= 1e12 else 10.0 ** -np.floor(np.log10(spread))
    farthest = float(max(distinct[0], distinct[-1], key=abs))
    if abs(farthest - offset) * float(scale) > float(np.finfo(np.float32).max):
        raise refusal(
            f"“{name}” holds {farthest!r}, which is too far from its other values to compute with. "
            f'If it marks a gap, put missing = ["{farthest!r}"] in a study file (reportgen init).',
            f"“{name}”中的 {farthest!r} 与其他取值相差过大，无法计算。"
            f'若它表示缺失，请在研究文件（reportgen init）中写明 missing = ["{farthest!r}"]。',
        )
    return offset, scale


def to_matrix(frame: pd.DataFrame, features: list[Feature]) -> np.ndarray:
    X = np.empty((len(frame), len(features)))
    for at, feature in enumerate(features):
        column = frame[feature.name]
        X[:, at] = _level_numbers(column, feature) if feature.levels else numbers_of(column)
    return X


def _level_numbers(column: pd.Series, feature: Feature) -> np.ndarray:
    exact = {level: at for at, level in enumerate(feature.levels)}
    folded = {match_key(level): at for level, at in exact.items()}
    codes, texts = pd.factorize(column)
    numbers = [exact.get(text, folded.get(match_key(text), UNSEEN)) for text in texts]
    return np.array([*numbers, np.nan])[codes]
