"""Holds feature columns as one float matrix: numbers as they are, categories as level numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type, numbers_of
from reportgen.portable.text import match_key

UNSEEN = -1.0


@dataclass(frozen=True)
class Feature:
    """A column that models predict from. Its kind is number, date, ordered or category."""

    name: str
    kind: str
    levels: list[str]
    impute: str = "median"
    impute_by: str | None = None
    offset: float = 0.0
    scale: float = 1.0
    is_time: bool = False


def feature_of(column: pd.Series, order: list[str] | None = None, **treatment: Any) -> Feature:
    """Levels are numbered as first seen, so that renaming them changes no fit."""
    name, kind = str(column.name), column_type(column)
    if order:
        return Feature(name, "ordered", order)
    levels = list(column.dropna().unique()) if kind == "category" else []
    return Feature(name, kind, levels, **treatment)


def to_matrix(table: pd.DataFrame, features: list[Feature]) -> np.ndarray:
    """One column per feature. A gap is NaN, and a category is its level's number."""
    X = np.empty((len(table), len(features)))
    for position, feature in enumerate(features):
        column = table[feature.name]
        X[:, position] = level_numbers(column, feature) if feature.levels else numbers_of(column)
    return X


def level_numbers(column: pd.Series, feature: Feature) -> np.ndarray:
    """Another file may spell a level in another case."""
    exact = {level: number for number, level in enumerate(feature.levels)}
    folded = {match_key(level): number for level, number in exact.items()}
    codes, texts = pd.factorize(column)
    numbers = [exact.get(text, folded.get(match_key(text), UNSEEN)) for text in texts]
    return np.array([*numbers, np.nan])[codes]
