"""Turns the values of a column into columns."""

import pandas as pd

from reportgen.portable.columns import as_labels
from reportgen.portable.grouping import Groups


def headings_of(column: pd.Series) -> pd.Series:
    """A column's values as the names of columns."""
    return as_labels(column).str.removesuffix(" 00:00:00")


def widened(
    table: pd.DataFrame, by: list[str], name: str, made: dict, fill: float | None
) -> pd.DataFrame:
    """One row per key. `made` gives each new column's filler, and its value of `name`."""
    table = table.dropna(subset=[*by, name])
    groups = Groups(table, by, [])
    positions = table.groupby(headings_of(table[name])).indices
    columns = {}
    for column, (filler, heading) in made.items():
        rows = positions.get(heading, [])
        cells = table[filler].iloc[rows].set_axis(groups.numbers.iloc[rows].to_numpy())
        columns[column] = cells.reindex(groups.keys.index, fill_value=fill)
    return pd.concat([groups.keys, pd.DataFrame(columns)], axis=1)
