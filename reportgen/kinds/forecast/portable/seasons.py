"""Finds, tests and measures what repeats in a series."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from statsmodels.tsa.seasonal import seasonal_decompose

SEASON_LEVEL = 0.01


@dataclass(frozen=True)
class Almanac:
    """What is known in advance about each step, past and future."""

    periods: list[int]
    """The season's length in steps. Where the calendar gives none, all that are worth a try."""
    cycles: np.ndarray
    """The time in a longer cycle: in years for daily steps, in weeks for hourly ones."""
    n_parts: int
    """That cycle's months or days; 0 if there is no such cycle."""
    columns: np.ndarray

    def given_period(self, otherwise: int = 1) -> int:
        """The season's length, where it is not searched for."""
        return self.periods[0] if len(self.periods) == 1 else otherwise

    def since(self, step: int) -> Almanac:
        """The same from a later step on."""
        return Almanac(self.periods, self.cycles[step:], self.n_parts, self.columns[step:])


def season_test(values: np.ndarray, period: int) -> tuple[float, float] | None:
    """Whether the place in the season explains a value, beyond the time and the value before it.

    Gives the p-value and the gain in BIC; None for fewer than two seasons.
    """
    n = len(values) - 1
    n_free = n - period - 2
    if len(values) < 2 * period or n_free < 3:
        return None
    table = np.column_stack([values[1:], values[:-1], np.arange(n)])

    def unexplained(places: np.ndarray) -> float:
        means = [np.bincount(places, column) / np.bincount(places) for column in table.T]
        centred = table - np.transpose(means)[places]
        centred /= np.maximum(table.std(axis=0), 1e-300)
        slopes = np.linalg.lstsq(centred[:, 1:], centred[:, 0], rcond=1e-9)[0]
        return float(np.sum((centred[:, 0] - centred[:, 1:] @ slopes) ** 2)) + 1e-12

    ratio = unexplained(np.zeros(n, int)) / unexplained(np.arange(n) % period)
    p = stats.f.sf((ratio - 1) * n_free / (period - 1), period - 1, n_free)
    return float(p), n * np.log(ratio) - (period - 1) * np.log(n)


def likeliest_season(values: np.ndarray, periods: list[int]) -> tuple[int, float | None]:
    """The period that explains most, and its p-value, which allows for the number of periods tried."""
    tests = {period: test for period in periods if (test := season_test(values, period))}
    if not tests:
        return 1, None
    corrected = {period: min(p * len(tests), 1.0) for period, (p, _) in tests.items()}
    best = max(tests, key=lambda period: (corrected[period] < SEASON_LEVEL, tests[period][1]))
    return best, corrected[best]


def part_means(values: np.ndarray, almanac: Almanac) -> tuple[np.ndarray, np.ndarray]:
    """Each step's month or day, counted from the first, and the mean of each."""
    parts = np.floor(almanac.cycles[: len(values)] * almanac.n_parts + 1e-6).astype(int)
    parts -= parts[0]
    counts = np.bincount(parts)
    return parts, bridged(np.bincount(parts, values) / np.where(counts, counts, np.nan))


def season_pattern(values: np.ndarray, period: int) -> np.ndarray:
    """Each place's mean distance from the moving average, beginning with the first value's."""
    if period == 1:
        return np.zeros(1)
    return seasonal_decompose(values, period=period).seasonal[:period]


def bridged(values: np.ndarray, period: int = 1) -> np.ndarray:
    """With each gap filled by a straight line between its neighbours, plus the season."""
    known = np.flatnonzero(~np.isnan(values))
    if len(known) == len(values):
        return values
    steps = np.arange(len(values))
    line = np.interp(steps, known, values[known])
    season = np.resize(season_pattern(line, period), len(values))
    return np.interp(steps, known, (values - season)[known]) + season
