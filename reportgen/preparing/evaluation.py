"""Computes formulas, and counts the rows in which they had to make do."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reportgen.portable.columns import as_labels
from reportgen.portable.grouping import finite
from reportgen.preparing.expressions import cannot_compute
from reportgen.preparing.patterns import check_ends
from reportgen.results.formulas import Formula

# What a formula's code needs besides its table: `sequence`, or `groups` and `summary`.
Context = Mapping[str, Any]
DIVISIONS = ("/", "//", "%")


def evaluate(
    formula: Formula, table: pd.DataFrame, expression: str, context: Context | None = None
) -> pd.Series:
    """The formula's value in each row. `expression` is only for the message if that fails."""
    value = computed(formula, table, expression, context)
    if isinstance(value, pd.Series):
        return value
    return pd.Series(value, table.index)


def computed(
    formula: Formula, table: pd.DataFrame, expression: str, context: Context | None = None
) -> Any:
    """What the formula's code gives: a column, or a constant."""
    names: dict[str, Any] = {"__builtins__": {}, "np": np, "pd": pd, "finite": finite}
    names["as_labels"] = as_labels
    names["table"] = with_plain_text(table, formula)
    names.update(context or {})
    try:
        with np.errstate(all="ignore"):
            return eval(formula.code, names)
    except Exception as error:  # pandas reports a misused column with many kinds of exception
        raise cannot_compute(expression, error) from error


def with_plain_text(table: pd.DataFrame, formula: Formula) -> pd.DataFrame:
    """The formula's categories as plain text, on which reproduce.py runs the same code."""
    used = {column.value for column in formula.using("column")}
    coded = [name for name in table.select_dtypes("category") if name in used]
    return table.astype(dict.fromkeys(coded, "str"))


def check_patterns(
    formula: Formula, table: pd.DataFrame, expression: str, context: Context | None = None
) -> None:
    """Refuse a formula whose regular expressions would search this table for too long."""
    for search in formula.using("extract", "contains"):
        texts = evaluate(search.operands[0], table, expression, context)
        pattern = evaluate(search.operands[1], table, expression, context)
        check_ends(str(pattern.iloc[0]), list(map(str, texts.dropna().unique())))


def count_zero_divisors(
    divisions: list[Formula], values: pd.Series, table: pd.DataFrame, context: Context
) -> int:
    """How many of a formula's `values` are missing where one of its divisors is zero."""
    is_missing = values.isna()
    if not is_missing.any():
        return 0
    is_zero = pd.Series(False, values.index)
    for division in divisions:
        is_zero |= computed(division.operands[1], table, "", context) == 0
    return int((is_missing & is_zero).sum())


def count_partial_sums(formula: Formula, table: pd.DataFrame, context: Context) -> int:
    """In how many rows a sum or a mean passes over a missing value."""
    has_gap = pd.Series(False, table.index)
    for total in formula.using("sum", "mean"):
        for term in total.operands[0].operands:
            has_gap |= evaluate(term, table, "", context).isna()
    for total in formula.using("sum_range"):
        names = [name.value for name in total.operands[0].operands]
        has_gap |= table[names].isna().any(axis=1)
    for total in formula.using("cumsum"):
        has_gap |= evaluate(total.operands[0], table, "", context).isna()
    return int(has_gap.sum())
