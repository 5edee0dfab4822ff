"""Puts the rows to predict below a question's own."""

import pandas as pd

from reportgen.portable.columns import column_type


def with_rows_below(table: pd.DataFrame, new: pd.DataFrame, target: str | None) -> pd.DataFrame:
    """The new rows get the table's columns, and no target."""
    shared = [name for name in table if name in new and name != target]
    texts = [name for name in table if column_type(table[name]) == "category"]
    stacked = pd.concat([table, new[shared]], ignore_index=True)
    return stacked.astype(dict.fromkeys(texts, "str"))
