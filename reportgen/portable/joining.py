"""Finds each row's partner in another table."""

import pandas as pd

from reportgen.portable.text import match_key, tidy


def key_texts(column: pd.Series) -> pd.Series:
    """A key column as text."""
    return column.map(tidy, na_action="ignore").astype("str")


def join_keys(columns: pd.DataFrame, pattern: str | None = None) -> pd.Index:
    """One key per row. A pattern's first group takes it out of the first column."""
    parts: list[pd.Index] = []
    for _, column in columns.items():
        # A log repeats few keys many times, so each is worked on once.
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        texts = key_texts(pd.Series(distinct, dtype=object))
        if pattern and not parts:
            texts = texts.str.extract(pattern).iloc[:, 0]
        parts.append(pd.Index(texts.fillna("").map(match_key), dtype="str").take(codes))
    keys = parts[0]
    for part in parts[1:]:
        keys = keys + "\t" + part
    return keys


def partners(keys: pd.Index, other: pd.DataFrame, other_keys: pd.Index) -> pd.DataFrame:
    """The other table's row for each key; blanks where it has none."""
    first = ~other_keys.duplicated()
    return other[first].set_axis(other_keys[first]).reindex(keys)
