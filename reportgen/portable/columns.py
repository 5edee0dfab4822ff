"""A typed column as numbers, labels or units of a split."""

from typing import Literal

import numpy as np
import pandas as pd

from reportgen.portable.text import tidy

EPOCH = pd.Timestamp(0)


def column_type(column: pd.Series) -> Literal["number", "category", "date"]:
    """What a typed column holds."""
    if column.dtype.kind == "f":
        return "number"
    return "date" if column.dtype.kind == "M" else "category"


def numbers_of(column: pd.Series) -> np.ndarray:
    """Numbers as they are, and dates as days since 1970."""
    if column_type(column) == "date":
        column = (column - EPOCH) / pd.Timedelta(days=1)
    return column.to_numpy(float)


def as_labels(column: pd.Series) -> pd.Series:
    """Any column as text, with 1.0 as 1."""
    if column_type(column) == "category":
        return column.astype("str")
    return column.map({value: tidy(value) for value in column.dropna().unique()}).astype("str")


def at_least(column: pd.Series, threshold: float) -> pd.Series:
    """1 from the threshold up, and 0 below it."""
    return (column >= threshold).astype(float).where(column.notna())


def moment_numbers(column: pd.Series) -> np.ndarray:
    """Each row's place in time. A row without a date belongs with its neighbour."""
    return np.unique(numbers_of(column.ffill().bfill()), return_inverse=True)[1]


def subject_numbers(column: pd.Series) -> np.ndarray:
    """A number per subject. A row without one is a subject of its own."""
    known = pd.factorize(column)[0]
    return np.where(known < 0, known.max() + np.cumsum(known < 0), known)


def copy_numbers(columns: list[np.ndarray]) -> np.ndarray:
    """A number per row, which rows that are equal in all these columns share."""
    table = pd.DataFrame(dict(enumerate(columns)))
    return pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]


def level_codes(column: pd.Series, levels: list[str]) -> np.ndarray:
    """Each row's place among the levels, from 0. A gap or any other value gives NaN."""
    places = {level: place for place, level in enumerate(levels)}
    return as_labels(column).map(places).to_numpy(float)


def in_time_order(table: pd.DataFrame, time: str, strand: str | None) -> pd.DataFrame:
    """Each strand's rows together, and in order. A row without a time stays with its neighbour."""
    strands = subject_numbers(table[strand]) if strand else np.zeros(len(table))
    return table.iloc[np.lexsort([moment_numbers(table[time]), strands])]
