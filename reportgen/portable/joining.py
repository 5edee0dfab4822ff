"""Finds each row's partner in another table."""

import pandas as pd

from reportgen.portable.text import match_key, tidy


def key_texts(column: pd.Series) -> pd.Series:
    """A key column as text."""
    return column.map(tidy, na_action="ignore").astype("str")


def join_keys(columns: pd.DataFrame, pattern: str | None = None) -> pd.Index:
    """One key per row. A pattern's first group takes it out of the first column."""
    texts = [key_texts(column) for _, column in columns.items()]
    if pattern:
        texts[0] = texts[0].str.extract(pattern).iloc[:, 0]
    keys = texts[0].fillna("").map(match_key)
    for text in texts[1:]:
        keys = keys + "\t" + text.fillna("").map(match_key)
    return pd.Index(keys)


def partners(keys: pd.Index, other: pd.DataFrame, other_keys: pd.Index) -> pd.DataFrame:
    """The other table's row for each key; blanks where it has none."""
    first = ~other_keys.duplicated()
    return other[first].set_axis(other_keys[first]).reindex(keys)
