"""Cuts each series out of the table, and settles which part of it can be used."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.errors import InputError, quoted, refusal, say
from reportgen.kinds.forecast.calendars import timeline_of
from reportgen.kinds.forecast.portable.timeline import by_step, known_columns, with_zeros
from reportgen.kinds.forecast.records import Calendar, SkipReason
from reportgen.kinds.forecast.times import time_text
from reportgen.portable.columns import as_labels, column_type

LEAST_VALUES = 4
# Older steps hardly move a forecast. Four seasons are kept in any case.
MOST_USED_STEPS = 3_000
LEAST_KNOWN_SHARE = 1 / 3
# A gap is long if it takes this share of a series, and more than a few steps or two weeks.
LONG_GAP_SHARE = 0.1
SHORT_GAP = 5
SHORT_GAP_OF_DAYS = 14


@dataclass(frozen=True)
class History:
    """One series, from its first value in use to its last. A gap is NaN."""

    by: str | None
    first_step: int
    values: np.ndarray
    columns: np.ndarray
    """Those that are known in advance, up to the end of the horizon."""
    n_zero_filled: int
    n_dropped: int
    gap_length: int


@dataclass(frozen=True)
class Layout:
    """The table's rows, each with its step. That of a closed day is NaN."""

    rows: pd.DataFrame
    steps: pd.Series
    is_own: np.ndarray
    """False for the rows of a file of rows to predict."""
    target: str
    by: str | None
    levels: dict[str, list[str]]
    repeats: str | None
    calendar: Calendar
    end: int
    horizon: int

    @cached_property
    def labels(self) -> pd.Series:
        """Each row's value of `by`."""
        return as_labels(self.rows[self.by]) if self.by else pd.Series("", self.rows.index)

    @cached_property
    def keys(self) -> pd.DataFrame:
        """The series and the step of each row that has a value."""
        keys = pd.DataFrame({"by": self.labels, "step": self.steps})
        return keys[self.rows[self.target].notna()].dropna()

    @cached_property
    def repeated(self) -> pd.Series:
        """Of those rows, the ones that share both with an earlier row."""
        return self.keys.duplicated()

    def n_blanks_beside_values(self) -> int:
        """Rows without a value, at a time for which their series has one in another row."""
        blank = pd.MultiIndex.from_arrays([self.labels, self.steps])[self.rows[self.target].isna()]
        return int(blank.isin(pd.MultiIndex.from_frame(self.keys)).sum())

    def time(self, step: float) -> str:
        """A step's time, for messages."""
        return time_text(timeline_of(self.calendar).times(np.array([int(step)]))[0], self.calendar)

    def default_gaps(self, is_total: bool) -> str:
        """A sum of no rows is 0. But a time without any row in the table may be one without records."""
        if not is_total:
            return "missing"
        if self.keys["by"].nunique() > 1:
            return "zero_if_open"
        is_known = np.isin(range(self.end), self.keys["step"])
        return "missing" if _long_gaps(is_known, self.calendar) else "zero"


def histories_of(
    layout: Layout, gaps: str, labels: list[str]
) -> tuple[list[History], dict[str, SkipReason]]:
    """The series that can be forecast, and why each other cannot."""
    if layout.repeats is None and layout.repeated.any():
        raise _repeated_times(layout)
    positions = layout.labels.groupby(layout.labels).indices
    # A row to predict without a value of `by` holds for every series.
    shared = np.flatnonzero(layout.labels.isna() & ~layout.is_own)
    open_steps = layout.steps[layout.is_own].drop_duplicates() if gaps == "zero_if_open" else None
    histories, skipped = [], {}
    for label in labels or [""]:
        own = np.append(positions[label], shared)
        found = _history(layout, label or None, own, gaps, open_steps)
        if isinstance(found, History):
            histories.append(found)
        else:
            skipped[label] = found
    if not histories:
        raise _nothing_to_forecast(next(iter(skipped.values())))
    return histories, skipped


def _history(
    layout: Layout, by: str | None, positions: np.ndarray, gaps: str, open_steps: pd.Series | None
) -> History | SkipReason:
    rows, steps = layout.rows.iloc[positions], layout.steps.iloc[positions]
    first = steps[rows[layout.target].notna()].min()
    if np.isnan(first):
        return "too_short"
    span = range(int(first), layout.end)
    given = values = by_step(rows[layout.target], steps, span, layout.repeats)
    if gaps != "missing":
        values = with_zeros(given, span, steps, open_steps)
    is_known = ~np.isnan(values)
    start = max(len(span) - max(MOST_USED_STEPS, 4 * (layout.calendar.period or 1)), 0)
    gap_length = 0
    for after, length in _long_gaps(is_known[start:], layout.calendar)[-1:]:
        start, gap_length = start + after, length
    known = start + np.flatnonzero(is_known[start:])
    if not len(known):
        return "ended"
    if len(known) < LEAST_VALUES:
        return "after_gap" if gap_length and is_known.sum() >= LEAST_VALUES else "too_short"
    used = slice(known[0], known[-1] + 1)
    if is_known[used].mean() < LEAST_KNOWN_SHARE:
        return "too_sparse"
    whole_span = range(span[known[0]], layout.end + layout.horizon)
    columns = known_columns(rows, steps, whole_span, layout.levels)
    _check_future(layout, columns, by)
    return History(
        by=by,
        first_step=whole_span[0],
        values=values[used],
        columns=columns,
        n_zero_filled=int((is_known & np.isnan(given))[used].sum()),
        n_dropped=int(is_known[: known[0]].sum()),
        gap_length=gap_length,
    )


def _long_gaps(is_known: np.ndarray, calendar: Calendar) -> list[tuple[int, int]]:
    """The step after each, and its length."""
    known = np.concatenate([[-1], np.flatnonzero(is_known), [len(is_known)]])
    lengths = np.diff(known) - 1
    is_daily = calendar.axis == "day" and calendar.tick <= 1
    longest = max(LONG_GAP_SHARE * len(is_known), SHORT_GAP_OF_DAYS if is_daily else SHORT_GAP)
    return [
        (int(known[place + 1]), int(lengths[place])) for place in np.flatnonzero(lengths > longest)
    ]


def _check_future(layout: Layout, columns: np.ndarray, by: str | None) -> None:
    lacking = np.flatnonzero(np.isnan(columns[-layout.horizon :]).any(axis=1))
    if len(lacking):
        where = layout.time(layout.end + int(lacking[0])) + (f" ({by})" if by else "")
        names = quoted(layout.levels)
        raise refusal(
            f"A forecast can use {names} only if the future values are given, and {where} lacks one "
            "or has a new category. Add rows with a blank target, give them with --predict, "
            "or leave `features` out.",
            f"只有给出 {names} 的未来取值，预测才能使用它们，而 {where} 缺少取值或出现了新的类别。"
            "请添加目标留空的行，或用 --predict 给出，或去掉 features。",
        )


def _repeated_times(layout: Layout) -> InputError:
    example = layout.time(layout.keys["step"][layout.repeated].iloc[0])
    english = f"Several rows have the same time, such as {example}. "
    english += "Give --repeats sum to add them up, or --repeats mean."
    chinese = f"同一时间有多行，如 {example}。请用 --repeats sum 求和，或用 --repeats mean 取均值。"
    for name, column in layout.rows.loc[layout.keys.index].items():
        is_key = name != layout.target and column.nunique() <= len(column) / 2
        if not is_key or layout.keys.assign(own=column).duplicated().any():
            continue
        if column_type(column) == "category":
            english += f" For one series per value of “{name}”, give it as --by."
            chinese += f"若要按“{name}”分别预测，请把它设为 --by。"
        else:
            english += f" If “{name}” is the month, the quarter or the hour, add it to --time after a comma."
            chinese += f"若“{name}”是月份、季度或小时，请用逗号把它加在 --time 之后。"
        break
    return InputError(say(english, chinese))


def _nothing_to_forecast(reason: SkipReason) -> InputError:
    english, chinese = {
        "too_short": (
            f"A forecast needs at least {LEAST_VALUES} values of one series.",
            f"预测至少需要同一序列的 {LEAST_VALUES} 个数值。",
        ),
        "after_gap": (
            f"The series has a long gap, and fewer than {LEAST_VALUES} values after it.",
            f"序列中有一段很长的空缺，其后的数值不足 {LEAST_VALUES} 个。",
        ),
    }.get(reason, ("Most steps of the series have no value.", "序列的大多数时间点没有数值。"))
    return refusal(
        f"{english} If a time without a row means 0, give --gaps zero; "
        "for uneven times, fit a curve with --kind regress.",
        f"{chinese}若没有记录即为 0，请用 --gaps zero；时间不等间隔时，可用 --kind regress 拟合曲线。",
    )
