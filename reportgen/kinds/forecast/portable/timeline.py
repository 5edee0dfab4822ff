"""Lays a table's rows out on even steps in time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.kinds.forecast.portable.seasons import Almanac, bridged
from reportgen.portable.columns import as_labels, column_type, numbers_of
from reportgen.portable.dates import to_dates

# Such as 202403 and 20240304.
PACKED_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])([0-3]\d)?"


def as_count(column: pd.Series) -> pd.Series:
    """Text that holds one number, such as W01, as that number. Other text is missing."""
    if column_type(column) != "category":
        return column
    numerals = ["一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二"]
    digits = {f"^第?{word}(季度?|月份?)$": str(number) for number, word in enumerate(numerals, 1)}
    return (
        as_labels(column)
        .replace(digits, regex=True)
        .str.extract(r"^\D*([0-9]+)\D*$")[0]
        .astype(float)
    )


def times_in(table: pd.DataFrame, columns: list[str], months_per_step: int) -> pd.Series:
    """One column, a date and its hour, or a year with its month or quarter and perhaps its day."""
    if not columns:
        return pd.Series(np.arange(1.0, len(table) + 1), table.index)
    first, *others = (as_count(table[name]) for name in columns)
    if column_type(first) == "date":
        return first + pd.to_timedelta(others[0], "h") if others else first
    if others:
        month = (others[0] - 1) * months_per_step + 1
        parts = {"year": first, "month": month, "day": others[1] if len(others) > 1 else 1}
        return pd.to_datetime(pd.DataFrame(parts), errors="coerce")
    if as_labels(first.drop_duplicates()).dropna().str.fullmatch(PACKED_DATE).all():
        return to_dates(as_labels(first).fillna("").tolist()).set_axis(table.index)
    return first


def months_of(days: np.ndarray) -> np.ndarray:
    """Days since 1970 as whole months since then."""
    return np.floor(days).astype("datetime64[D]").astype("datetime64[M]").astype(float)


def days_of(months: np.ndarray) -> np.ndarray:
    """The first day of each such month."""
    return np.round(months).astype("datetime64[M]").astype("datetime64[D]").astype(float)


@dataclass(frozen=True)
class Timeline:
    """Even ticks of numbers, days or months. Where some ticks of each week are closed, steps skip them."""

    axis: str
    start: float
    tick: float
    ticks_per_week: int
    open_ticks: list[int]
    day_of_month: int

    def steps(self, times: pd.Series) -> np.ndarray:
        """Each time's step, from 0. A closed tick gives NaN."""
        values = numbers_of(times)
        values = months_of(values) if self.axis == "month" else values
        weeks, ticks = np.divmod(np.round((values - self.start) / self.tick), self.ticks_per_week)
        places = np.full(self.ticks_per_week, np.nan)
        places[self.open_ticks] = np.arange(len(self.open_ticks))
        return weeks * len(self.open_ticks) + places[ticks.astype(int)]

    def times(self, steps: np.ndarray) -> np.ndarray:
        """Each step's number, or its date as days since 1970."""
        weeks, places = np.divmod(steps, len(self.open_ticks))
        ticks = weeks * self.ticks_per_week + np.array(self.open_ticks)[places]
        values = self.start + self.tick * ticks
        if self.axis != "month":
            return values
        return np.minimum(days_of(values) + self.day_of_month, days_of(values + 1)) - 1


def almanac_of(
    times: np.ndarray, periods: list[int], cycle: str | None, columns: np.ndarray
) -> Almanac:
    """A year is divided into its months, and a week into its days from Monday on."""
    columns = columns.copy()
    for column in columns.T:
        column[:] = bridged(column)
    if cycle == "year":
        months = months_of(times)
        passed = (times - days_of(months)) / (days_of(months + 1) - days_of(months))
        return Almanac(periods, (months + passed) / 12, 12, columns)
    # 1970 began on a Thursday.
    return Almanac(periods, (times + 3) / 7, 7 if cycle else 0, columns)


def by_step(values: pd.Series, steps: pd.Series, span: range, repeats: str | None) -> np.ndarray:
    """One value for each step of the span, or NaN."""
    groups = values.groupby(steps)
    merged = groups.sum(min_count=1) if repeats == "sum" else groups.mean()
    return merged.reindex(span).to_numpy(float, copy=True)


def with_zeros(
    values: np.ndarray, span: range, own: pd.Series, of_all: pd.Series | None
) -> np.ndarray:
    """A step without a row is 0, unless `of_all` shows that no other series has one either."""
    is_zero = ~np.isin(span, own)
    if of_all is not None:
        is_zero &= np.isin(span, of_all)
    return np.where(is_zero, 0, values)


def known_columns(rows: pd.DataFrame, steps: pd.Series, span: range, levels: dict) -> np.ndarray:
    """The columns that are known in advance. A category gives one for each level but its first."""
    columns = []
    for name, own_levels in levels.items():
        numbers = [rows[name]]
        if own_levels:
            labels = as_labels(rows[name])
            numbers = [(labels == level).where(labels.isin(own_levels)) for level in own_levels[1:]]
        columns += [by_step(column.astype(float), steps, span, None) for column in numbers]
    return np.reshape(columns, (-1, len(span))).T if columns else np.zeros((len(span), 0))
