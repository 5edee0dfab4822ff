"""Works out a series' calendar from its times: the step, the closed days and the season."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import refusal
from reportgen.kinds.forecast.portable.timeline import Timeline, days_of, months_of
from reportgen.kinds.forecast.records import Calendar, Unit
from reportgen.portable.columns import column_type, numbers_of
from reportgen.preparing.identifiers import could_be_years

# A time may lie this share of a step off its tick, as a weekly figure does after a holiday.
TOLERANCE = 0.3
# A number may be off only by rounding.
ROUNDING = 0.1
# A weekday or an hour is closed if it has fewer rows than this, as a share of the fullest one's.
CLOSED_SHARE = 0.15
# In a sparser series an empty weekday may be chance.
WELL_FILLED = 0.7
MOST_TICKS_PER_DAY = 288
SECONDS: dict[Unit, int] = {
    "week": 604_800,
    "day": 86_400,
    "hour": 3_600,
    "minute": 60,
    "second": 1,
}
MONTHS: dict[Unit, int] = {"year": 12, "quarter": 3, "month": 1}
DAY = SECONDS["day"]


def calendar_of(times: pd.Series, name: str) -> Calendar:
    """`name` is the column's, for messages."""
    values = np.unique(numbers_of(times))
    if len(values) < 2:
        raise refusal(
            f"“{name}” has a single value, so the rows are no series.",
            f"“{name}”只有一个取值，各行不构成时间序列。",
        )
    if column_type(times) != "date":
        return _of_numbers(values, name)
    if _is_monthly(values):
        return _of_months(values, name)
    # A daily reading need not be taken at the same hour.
    days = np.unique(np.floor(values))
    if len(days) == len(values) and np.ptp(values % 1) > 0:
        start, tick = _ticks(days, name)
        return _of_days(days, start + 0.5 - 1e-6, tick)
    return _of_days(values, *_ticks(values, name))


def timeline_of(calendar: Calendar) -> Timeline:
    """The part of it that the computation needs."""
    return Timeline(**calendar.timeline)


def _ticks(values: np.ndarray, name: str, tolerance: float = TOLERANCE) -> tuple[float, float]:
    """The first tick, and the distance between ticks."""
    distances = np.diff(values)
    sizes, counts = np.unique(np.round(distances / distances.min(), 2), return_counts=True)
    for usual in (sizes[counts.argmax()] * distances.min(), np.median(distances), distances.min()):
        n_ticks = np.round(distances / usual)
        if n_ticks.min() < 1:
            continue
        ticks = np.append(0, np.cumsum(n_ticks))
        # Rounded times, such as 2020.083, show their step only over the whole span.
        for tick in (usual, np.ptp(values) / ticks[-1]):
            tick = tick if (values % 1).any() else round(tick)
            offsets = values - tick * ticks
            start = float(np.median(offsets))
            if np.abs(offsets - start).max() <= tolerance * tick and ticks[-1] < 100 * len(values):
                limits.SERIES_STEPS.check(ticks[-1])
                return start, float(tick)
    raise refusal(
        f"The times in “{name}” are unevenly spaced, and a forecast needs even steps. "
        "Summarize the rows by day_start, week_start or month_start (docs/forecasts.md), "
        "filter out the stray times, or fit a curve with --kind regress.",
        f"“{name}”的时间间隔不均匀，而预测需要等间隔的序列。请用 day_start、week_start 或 month_start "
        "汇总（见 docs/forecasts.md），或筛掉个别多余的时间点，或用 --kind regress 拟合曲线。",
    )


def _of_numbers(values: np.ndarray, name: str) -> Calendar:
    start, tick = _ticks(values, name, ROUNDING if (values % 1).any() else 0)
    is_years = could_be_years(values[0], values[-1])
    if is_years and not (values % 1).any():
        return Calendar(
            axis="number", start=start, tick=tick, unit="year", size=round(tick), period=1
        )
    per_year = round(1 / tick)
    period = per_year if is_years and per_year in (2, 4, 12) else None
    return Calendar(axis="number", start=start, tick=tick, unit="step", size=1, period=period)


def _is_monthly(days: np.ndarray) -> bool:
    """Steps of four weeks or of 30 days are no months."""
    distances = np.diff(days)
    is_even = np.ptp(distances) == 0 and len(days) > 3 and distances[0] % 7 == 0
    has_one_each = len(np.unique(months_of(days))) == len(days)
    return bool(has_one_each and np.median(distances) >= 28 and not is_even)


def _of_months(days: np.ndarray, name: str) -> Calendar:
    months = months_of(days)
    tick = int(np.gcd.reduce(np.diff(months).astype(int)))
    if np.ptp(months) / tick > 3 * len(months):
        tick = round(_ticks(months, name, 0)[1])
    unit = next(unit for unit, length in MONTHS.items() if tick % length == 0)
    is_at_end = (days + 4 >= days_of(months + 1)).all()
    # Yearbooks often leave out January and February.
    places = (months - months[0]).astype(int)
    chances = np.bincount(np.arange(places[-1] + 1) % 12, minlength=12)
    is_open = _are_open(np.bincount(places % 12, minlength=12), chances, least_chances=2)
    fields: dict[str, Any] = {"period": 12 // tick if 12 % tick == 0 else 1}
    if tick == 1 and not is_open.all():
        open_ticks = np.flatnonzero(is_open).tolist()
        fields = {"period": len(open_ticks), "ticks_per_week": 12, "open_ticks": open_ticks}
    return Calendar(
        **fields,
        axis="month",
        start=months[0],
        tick=tick,
        day_of_month=31 if is_at_end else int(np.median(days - days_of(months))) + 1,
        unit=unit,
        size=tick // MONTHS[unit],
    )


def _of_days(days: np.ndarray, start: float, tick: float) -> Calendar:
    seconds = max(round(tick * DAY), 1)
    unit = next(unit for unit, length in SECONDS.items() if seconds % length == 0)
    fields: dict[str, Any] = {"axis": "day", "start": start, "tick": tick, "unit": unit}
    if np.isclose(tick * DAY, seconds, rtol=1e-6):
        fields["tick"] = seconds / DAY
    fields["size"] = seconds // SECONDS[unit]
    if DAY % seconds or DAY // seconds > 1440:
        if 1 < tick <= 15:
            return Calendar(**fields, period=1, cycle="year")
        return Calendar(**fields, period=None)
    per_day = DAY // seconds
    is_open = _open_ticks(np.floor(days) if per_day == 1 else days, start, per_day)
    weekdays = [int(weekday) for weekday in np.flatnonzero(is_open.any(axis=1))]
    if not is_open.all():
        # The ticks count from the start, and the rows of `is_open` from Monday.
        from_start = np.roll(is_open.ravel(), -_place_in_week(np.array(start), per_day))
        fields |= {"ticks_per_week": 7 * per_day, "open_ticks": np.flatnonzero(from_start).tolist()}
        fields["weekdays"] = weekdays
    if per_day == 1:
        return Calendar(**fields, period=len(weekdays), cycle="year")
    fields["cycle"] = "week" if len(weekdays) == 7 else None
    return Calendar(**fields, period=is_open.any(axis=0).sum())


def _place_in_week(days: np.ndarray, per_day: int) -> np.ndarray:
    return np.floor((days + 3) * per_day + 1e-7 * per_day).astype(int) % (7 * per_day)


def _open_ticks(days: np.ndarray, start: float, per_day: int) -> np.ndarray:
    """One row per weekday, and one column per tick of the day."""
    first = _place_in_week(np.array(start), per_day)
    ticks = np.round((days - days[0]) * per_day).astype(int)
    shape = 7, per_day
    seen = np.bincount((first + ticks) % (7 * per_day), minlength=7 * per_day).reshape(shape)
    passed = np.bincount((first + np.arange(ticks[-1] + 1)) % (7 * per_day), minlength=seen.size)
    chances = passed.reshape(shape)
    if per_day > MOST_TICKS_PER_DAY:
        return np.ones(shape, bool)
    hours = _are_open(seen.sum(axis=0), chances.sum(axis=0), least_chances=3)
    rows, row_chances = seen[:, hours].sum(axis=1), chances[:, hours].sum(axis=1)
    # One empty weekend is telling, but any other empty day must recur.
    is_working_week = not rows[5:].any() and rows[:5].all()
    days_open = _are_open(rows, row_chances, (1 if is_working_week else 3) * hours.sum())
    return np.outer(days_open, hours)


def _are_open(seen: np.ndarray, chances: np.ndarray, least_chances: int) -> np.ndarray:
    shares = seen / np.maximum(chances, 1)
    is_closed = (shares < CLOSED_SHARE * shares.max()) & (chances >= least_chances)
    return ~is_closed | (shares.max() < WELL_FILLED * (1 if len(seen) in (7, 12) else 5 / 7))
