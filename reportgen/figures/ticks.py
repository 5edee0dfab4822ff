"""Gives a numeric axis its locator and its formatter. Lengths are in em."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from matplotlib.axis import Axis
from matplotlib.dates import MonthLocator, YearLocator
from matplotlib.ticker import (
    Formatter,
    Locator,
    LogLocator,
    MaxNLocator,
    MultipleLocator,
    NullLocator,
)

from reportgen.language.fonts import width
from reportgen.language.numbers import Numbers, clock_time, day

MOST_INTERVALS = 6
ROUND_STEPS = [1, 2, 5, 10]
LABEL_GAP = 1.2
# In days since 1970.
FIRST_MONDAY = 4
# A logarithmic axis that spans fewer powers of ten is also marked at 2 and 5.
FEW_DECADES = 2.5
# Steps of other sizes are written with an exponent.
PLAIN_DECIMALS = range(-6, 6)


class TickFormatter(Formatter):
    """Writes ticks as the paper writes numbers, with as many decimals as their step needs."""

    def __init__(self, axis: Axis, form: str) -> None:
        self._axis = axis
        self._form = form
        self._step = 1.0

    def set_locs(self, locs: Sequence[float]) -> None:
        """matplotlib gives all the ticks before it asks for the text of each."""
        if len(locs) > 1:
            self._step = float(min(later - earlier for earlier, later in pairwise(locs)))

    def __call__(self, x: float, pos: int | None = None) -> str:
        """Locators also offer ticks beyond the axis's ends, which get no text."""
        low, high = sorted(self._axis.get_view_interval())
        if not low <= x <= high:
            return ""
        return _tick_text(float(x), self._step, self._form)


def _tick_text(value: float, step: float, form: str) -> str:
    if form == "date":
        return _date_text(value, step)
    if form == "clock":
        return clock_time(value, exact=True)
    numbers = Numbers()
    if form == "log":
        return numbers.number(value)
    decimals = -math.floor(math.log10(step) + 1e-9)
    if form == "percent":
        return numbers.percent(value, max(decimals - 2, 0))
    if decimals in PLAIN_DECIMALS:
        return numbers.fixed(value, max(decimals, 0))
    return numbers.number(round(value / step) * step, step * 10)


def _date_text(days: float, step: float) -> str:
    """With no more of the date than the step needs."""
    if step < 1:
        return f"{day(days + 1e-9)[5:]} {clock_time(24 * ((days + 1e-9) % 1))}"
    return day(days)[: 4 if step >= 365 else 7 if step >= 28 else 10]


def tick_texts(axis: Axis) -> list[str]:
    """The labels that the axis shows."""
    texts = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
    return [text for text in texts if text]


def mark_round_values(axis: Axis, form: str, room: float = math.inf) -> None:
    """Put ticks at as many round values as have room. The axis must have its limits."""
    axis.set_major_formatter(TickFormatter(axis, form))
    if form == "log":
        _mark_powers(axis)
        return
    for locator in _date_locators(axis) if form == "date" else _round_locators(form == "whole"):
        axis.set_major_locator(locator)
        if sum(width(text) + LABEL_GAP for text in tick_texts(axis)) <= room:
            return


def _round_locators(whole: bool) -> Iterator[Locator]:
    for intervals in range(MOST_INTERVALS, 0, -1):
        yield MaxNLocator(intervals, steps=ROUND_STEPS, integer=whole)


def _date_locators(axis: Axis) -> Iterator[Locator]:
    """From fine to coarse, at the starts of hours, weeks, months or years."""
    low, high = axis.get_view_interval()
    finest = (high - low) / (MOST_INTERVALS + 2)
    for days in (1 / 96, 1 / 24, 1 / 8, 1 / 4, 1 / 2, 1, 2, 7, 14):
        if days >= finest:
            yield MultipleLocator(days, offset=FIRST_MONDAY)
    for months in (1, 2, 3, 6):
        if 31 * months >= finest:
            yield MonthLocator(range(1, 13, months))
    for years in (1, 2, 5, 10, 20, 50, 100, 500):
        if 366 * years >= finest:
            yield YearLocator(years)


def _mark_powers(axis: Axis) -> None:
    low, high = axis.get_view_interval()
    multiples = [1, 2, 5] if math.log10(high / low) < FEW_DECADES else [1]
    axis.set_major_locator(LogLocator(subs=multiples, numticks=10))
    axis.set_minor_locator(NullLocator())


def keep_ticks(axis: Axis) -> None:
    """Keep the present ticks when the axis is widened for something that is not on its scale."""
    low, high = axis.get_view_interval()
    shown = [tick for tick in axis.get_majorticklocs() if low <= tick <= high]
    axis.set_ticks(shown, tick_texts(axis))
