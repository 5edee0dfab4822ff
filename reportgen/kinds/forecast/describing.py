"""What a series' past shows: its level, its seasons, and whether it is stationary."""

from typing import Any

import numpy as np
from statsmodels.tsa.seasonal import seasonal_decompose

from reportgen.kinds.forecast.histories import History
from reportgen.kinds.forecast.portable.diagnosing import can_be_tested, unit_root_tests
from reportgen.kinds.forecast.portable.seasons import (
    SEASON_LEVEL,
    Almanac,
    bridged,
    likeliest_season,
    part_means,
    season_pattern,
)
from reportgen.kinds.forecast.portable.treating import Treatment, calmed
from reportgen.kinds.forecast.records import Calendar, Cycle, Season, Stationarity
from reportgen.kinds.forecast.times import moment


def level_fields(history: History, times: np.ndarray, almanac: Almanac) -> dict[str, Any]:
    """The fields of a series' record that need no model."""
    values = history.values
    n_in_cycle = int(np.sum(almanac.cycles < almanac.cycles[0] + 1))
    compares_cycles = almanac.n_parts > 0 and len(values) >= 2 * n_in_cycle
    n_compared = n_in_cycle if compares_cycles else _compared_steps(len(values), almanac)
    return {
        "by": history.by,
        "first_step": history.first_step,
        "n_steps": len(values),
        "first_time": times[0],
        "last_time": times[len(values) - 1],
        "last_value": values[-1],
        "n_gaps": np.isnan(values).sum(),
        "n_zero_filled": history.n_zero_filled,
        "n_dropped": history.n_dropped,
        "gap_length": history.gap_length,
        "zero_share": np.mean(values[~np.isnan(values)] == 0),
        "recent_mean": recent_mean(values),
        "n_compared": n_compared,
        "compares_cycles": compares_cycles,
        "early_mean": np.nanmean(values[:n_compared]),
        "late_mean": np.nanmean(values[-n_compared:]),
    }


def recent_mean(values: np.ndarray) -> float:
    """Of the last tenth, by which the series to draw are chosen."""
    return float(np.nanmean(values[-(len(values) // 10 + 1) :]))


def _compared_steps(n: int, almanac: Almanac) -> int:
    """About a fifth, in whole seasons, so that the two ends differ only in their age."""
    period = almanac.given_period()
    period = period if n >= 2 * period else 1
    return period * max(n // (5 * period), 1)


def seasons_of(
    values: np.ndarray,
    times: np.ndarray,
    almanac: Almanac,
    treatment: Treatment,
    calendar: Calendar,
) -> list[Season]:
    """The tests are those by which the models got their seasons."""
    is_logged = treatment.least is not None
    tested = calmed(np.log(bridged(values)) if is_logged else bridged(values))
    plain = np.exp(tested) if is_logged else tested
    seasons = []
    period, p = likeliest_season(tested, almanac.periods)
    if p is not None:
        effects = _effects(plain, period, is_logged)
        seasons.append(_season(_cycle_of(calendar, period), p, times[:period], effects))
    if almanac.n_parts:
        parts, means = part_means(tested, almanac)
        _, p = likeliest_season(means, [almanac.n_parts])
        if p is not None:
            starts = times[np.searchsorted(parts, np.arange(almanac.n_parts))]
            cycle: Cycle = "month" if calendar.cycle == "year" else "weekday"
            effects = _effects(part_means(plain, almanac)[1], almanac.n_parts, is_logged)
            seasons.append(_season(cycle, p, starts, effects))
    return seasons


def _cycle_of(calendar: Calendar, period: int) -> Cycle:
    """What a season of so many steps is in the calendar's terms."""
    if calendar.axis == "month" and 12 in (
        period * calendar.tick,
        period + len(calendar.closed_months),
    ):
        return "quarter" if calendar.tick == 3 else "month"
    steps_per_week = len(calendar.open_ticks) if calendar.ticks_per_week > 1 else 7 / calendar.tick
    if calendar.axis == "day" and calendar.tick == 1 and period == round(steps_per_week):
        return "weekday"
    is_day = np.isclose(period * len(calendar.weekdays), steps_per_week)
    return "hour" if calendar.axis == "day" and calendar.tick < 1 and is_day else "place"


def _effects(values: np.ndarray, period: int, as_shares: bool) -> np.ndarray:
    """Of the series as it is, so that a reader can check them against its moving average."""
    if not as_shares:
        return season_pattern(values, period)
    return seasonal_decompose(values, "multiplicative", period=period).seasonal[:period] - 1


def _season(cycle: Cycle, p: float, places: np.ndarray, effects: np.ndarray) -> Season:
    """In the calendar's order: from Monday, from January, from midnight."""

    def rank(place: int) -> float:
        if cycle in ("month", "quarter"):
            return moment(places[place]).month
        if cycle == "place":
            return place
        return moment(places[place]).weekday() if cycle == "weekday" else (places[place] + 1e-7) % 1

    order = sorted(range(len(places)), key=rank)
    return Season(
        cycle=cycle,
        p=p,
        is_shown=p < SEASON_LEVEL,
        places=places[order].tolist(),
        effects=effects[order].tolist(),
    )


def stationarity_of(series: np.ndarray, period: int) -> Stationarity | None:
    """Of the series that the models see, without its season."""
    plain = series - np.resize(season_pattern(series, period), len(series))
    if not can_be_tested(plain):
        return None
    tests = unit_root_tests(plain)
    if np.isnan(tests).any():
        return None
    return Stationarity(adf_p=tests[0], kpss_p=tests[1], adf_p_of_changes=tests[2])
