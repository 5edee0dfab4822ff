"""Finds out whether the rows are a series in time, in which neighbours are not independent."""

import re

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type
from reportgen.preparing.identifiers import could_be_years
from reportgen.preparing.roles import NO_COLUMN, Reasons, first_with_role, role_of
from reportgen.reading.names import words_of
from reportgen.results.data import TimeOrder
from reportgen.settings.table import TableQuestion

TIME_WORDS = {"t", "time", "year", "yr", "quarter", "month", "week", "day", "date", "period"}
CHINESE_TIME = re.compile("年份|年度|^年$|月份|^月$|季度|周次|^周$|日期|^天$|时间|时刻|期数|^期$")
PLACE_NAME = re.compile(r"(?i)rank|place|position|排名|名次")
# Up to this many subjects are too few to stand in for each other, so each one's series is used.
MOST_STRANDS = 9
LEAST_MOMENTS = 8
# A table that is sorted by a column with so few values is no series.
MOST_BLOCKS_PER_ROW = 0.25


def time_order(
    frame: pd.DataFrame, reasons: Reasons, question: TableQuestion, target: str | None
) -> TimeOrder | None:
    """None if nothing suggests that the rows follow each other."""
    if (question.time or "").lower() in NO_COLUMN and question.time not in frame:
        return None
    group = first_with_role(reasons, "group")
    by = first_with_role(reasons, "by")
    stated = first_with_role(reasons, "time")
    for name in [stated] if stated else time_candidates(frame, target):
        keys = [key for key in (by, name) if key]
        if not frame.duplicated(keys).any():
            return TimeOrder(column=name)
        strand = _strand(frame, keys, group, target)
        if strand and frame[strand].nunique() <= MOST_STRANDS:
            has_series = frame[name].nunique() >= LEAST_MOMENTS
            return TimeOrder(column=name, strand=strand if has_series else None)
        if strand or stated:
            return TimeOrder(column=name)
    rows = frame if by is None else frame[frame[by] == frame[by].mode().iloc[0]]
    if group or any(_explains_order(rows[name], reason) for name, reason in reasons.items()):
        return None
    return TimeOrder(column=None)


def is_calendar(column: pd.Series) -> bool:
    """Whether it holds dates or years, and not the time since some start."""
    return column_type(column) == "date" or could_be_years(column.min(), column.max())


def time_candidates(frame: pd.DataFrame, target: str | None) -> list[str]:
    """The complete columns that hold dates, or that count time in even steps."""
    names = []
    for name, column in frame.items():
        if name == target or column.isna().any() or column.nunique() < 3:
            continue
        if column_type(column) == "date" or _counts_time(str(name), column):
            names.append(str(name))
    return names


def _counts_time(name: str, column: pd.Series) -> bool:
    """A duration may be called "time" too, but it takes no even steps."""
    is_named = TIME_WORDS & set(words_of(name)) or CHINESE_TIME.search(name)
    if not is_named or column_type(column) != "number":
        return False
    values = np.unique(column)
    if not (values % 1).any() and could_be_years(values[0], values[-1]):
        return True
    steps = np.diff(values)
    return bool(np.isclose(steps, np.median(steps), rtol=0.05).mean() > 0.8)


def _strand(
    frame: pd.DataFrame, keys: list[str], group: str | None, target: str | None
) -> str | None:
    """The column each of whose values has at most one row at any time, such as a city."""
    names = [name for name in frame if column_type(frame[name]) == "category" and name != target]
    for name in [group] if group else names:
        repeats = frame[name].nunique() <= len(frame) / 2
        if name not in keys and repeats and not frame.duplicated([*keys, name]).any():
            return name
    return None


def _explains_order(column: pd.Series, reason: str) -> bool:
    """Whether the table is sorted by this column, which makes neighbours alike without any time."""
    if role_of(reason) == "by" or column.nunique() < 2:
        return False
    known = column.dropna()
    if column_type(column) == "category" and known.is_unique:
        # Rows with names of their own are things, such as cars or cities, and not times.
        return not known.astype("str").str.contains(r"\d").all()
    if column_type(column) != "category":
        steps = known.diff().dropna()
        if reason in ("row_number", "identifier") or (
            steps.nunique() == 1 and reason == "not_listed"
        ):
            return bool(PLACE_NAME.search(str(column.name)))
        if known.is_monotonic_increasing or known.is_monotonic_decreasing:
            return True
    n_blocks = np.count_nonzero(np.diff(pd.factorize(known)[0])) + 1
    return bool(n_blocks == known.nunique() and n_blocks <= MOST_BLOCKS_PER_ROW * len(known))
