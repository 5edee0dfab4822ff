"""Finds a forecast's columns of time, and how far ahead it is to look."""

import re

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import quoted, refusal
from reportgen.kinds.forecast.calendars import timeline_of
from reportgen.kinds.forecast.portable.timeline import as_count, days_of, months_of
from reportgen.kinds.forecast.records import Calendar
from reportgen.kinds.forecast.settings import ForecastQuestion
from reportgen.portable.columns import column_type, numbers_of
from reportgen.portable.dates import to_dates
from reportgen.preparing.identifiers import could_be_years
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.roles import NO_COLUMN
from reportgen.preparing.time_order import time_candidates
from reportgen.reading.names import find_column, matches, split_at_commas

DEFAULT_HORIZON = 5
LONGEST_DEFAULT_HORIZON = 24
QUARTER_NAME = re.compile(r"(?i)quarter|qtr|^q$|季")
MONTH_NAME = re.compile(r"(?i)^mo|month|^m$|月")


def time_columns(question: ForecastQuestion, prepared: Prepared) -> tuple[list[str], int]:
    """The columns, and the months in a step of the second. None means the rows' order."""
    frame = prepared.frame
    if question.time is None:
        names = time_candidates(prepared.labelled, prepared.target)
        if len(names) != 1:
            some = quoted(names or list(frame)[:8])
            raise refusal(
                f"Name the column of time with --time, such as one of {some}. "
                "If the rows are simply in order, the oldest first, give --time none.",
                f"请用 --time 指定时间列，如 {some} 之一；若各行本身已按从早到晚排列，请用 --time none。",
            )
        return names, 1
    if question.time.lower() in NO_COLUMN and question.time not in frame:
        return [], 1
    entries = [question.time] if matches(question.time, frame) else split_at_commas(question.time)
    names = [find_column(entry.strip(), frame) for entry in entries]
    for name in names:
        if as_count(frame[name]).count() < max(frame[name].count(), 1) or name == prepared.target:
            raise refusal(
                f"“{name}” cannot be the time, which takes dates or numbers other than the target. "
                "Write its cells with their year, as 2018-03 or 2018-03-25.",
                f"“{name}”不能作为时间：时间须为目标以外的日期或数值列。请连同年份写成 2018-03 或 2018-03-25 的形式。",
            )
    return names, _months_per_step(frame, names) if len(names) > 1 else 1


def _months_per_step(frame: pd.DataFrame, names: list[str]) -> int:
    first, second, *others = (as_count(frame[name]) for name in names)
    are_numbers = all(column_type(column) == "number" for column in (second, *others))
    if are_numbers and column_type(first) == "date" and len(names) == 2 and second.max() <= 24:
        return 1
    if are_numbers and column_type(first) == "number" and could_be_years(first.min(), first.max()):
        if QUARTER_NAME.search(names[1]) and second.max() <= 4 and len(names) == 2:
            return 3
        if MONTH_NAME.search(names[1]) and second.max() <= 12 and len(names) <= 3:
            return 1
    raise refusal(
        "Several columns of time must be year,month or year,month,day or year,quarter or date,hour.",
        "多列时间须为“年,月”“年,月,日”“年,季度”或“日期,小时”。",
    )


def horizon_of(question: ForecastQuestion, calendar: Calendar, end: int, last_asked: float) -> int:
    """`end` is the first step after the history, and `last_asked` that of the last row to predict."""
    if question.horizon and question.until:
        raise refusal("Give `horizon` or `until`, not both.", "horizon 与 until 只能给出一个。")
    horizon = question.horizon
    if horizon and calendar.axis != "day" and could_be_years(horizon, horizon):
        raise refusal(
            f"`horizon` counts steps. To forecast up to the year {horizon}, give --until {horizon}.",
            f"horizon 是期数。若要预测到 {horizon} 年，请用 --until {horizon}。",
        )
    if question.until:
        horizon = _steps_until(question.until, calendar, end)
    elif horizon is None and last_asked >= end:
        horizon = int(last_asked) - end + 1
    elif horizon is None:
        period = calendar.period or 1
        horizon = period if 1 < period <= LONGEST_DEFAULT_HORIZON else DEFAULT_HORIZON
    limits.HORIZON.check(horizon)
    return horizon


def _steps_until(text: str, calendar: Calendar, end: int) -> int:
    last = _last_moment(text.strip(), calendar)
    times = timeline_of(calendar).times(end + np.arange(100 * limits.HORIZON.most))
    if calendar.axis == "month":
        times, last = months_of(times), float(months_of(np.array(last)))
    n_steps = int(np.sum(times <= last + 1e-6 * calendar.tick)) if np.isfinite(last) else 0
    if not n_steps:
        raise refusal(
            f"`until` is “{text}”, which is no time after the series' end. "
            "Write it as the column of time is written, or as 2030-12-31.",
            f"until 为“{text}”，不是序列结束之后的时间。请按时间列的写法，或写成 2030-12-31 的形式。",
        )
    return n_steps


def _last_moment(text: str, calendar: Calendar) -> float:
    """A year, a month or a day is meant to its end. NaN for what is no time."""
    if calendar.axis == "number":
        number = pd.to_numeric(text.removesuffix("年"), errors="coerce")
        is_whole_year = calendar.unit == "step" and calendar.period and number % 1 == 0
        return number + 0.999 if is_whole_year and could_be_years(number, number) else number
    parts = re.findall(r"\d+|[a-pr-z]{3,}", text.lower())
    if len(parts) == 1 and len(parts[0]) == 4:
        text, parts = f"{parts[0]}-12-31", [*parts, "12", "31"]
    day = numbers_of(to_dates([text]))[0]
    if np.isnan(day) or day % 1:
        return day
    if len(parts) == 2 or len(text) == 6:
        n_months = 3 if "q" in text.lower() else 1
        return days_of(months_of(np.array(day)) + n_months) - 1e-5
    return day + 1 - 1e-5
