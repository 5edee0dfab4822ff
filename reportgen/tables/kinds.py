"""Tells a typed column's kind from its dtype."""

import numpy as np
import pandas as pd

from reportgen.results.record import ColumnType
from reportgen.tables.dates import to_days


def column_type(column: pd.Series) -> ColumnType:
    return (
        "number" if column.dtype.kind == "f" else "date" if column.dtype.kind == "M" else "category"
    )


def numbers_of(column: pd.Series) -> np.ndarray:
    """Dates as day numbers."""
    return to_days(column) if column_type(column) == "date" else column.to_numpy(float)
