"""Turns a history into the series that the models see, and their forecasts back."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter
from statsmodels.regression.linear_model import GLSAR

from reportgen.kinds.forecast.portable.seasons import (
    SEASON_LEVEL,
    Almanac,
    bridged,
    likeliest_season,
    part_means,
)

# The gain in log-likelihood that calls for logarithms. They turn a trend into exponential growth,
# which seldom lasts, so a series without a season must show much more.
LOG_GAIN_WITH_SEASON = 2
LOG_GAIN_WITHOUT = 30
# A rise that is seen for no longer than this is not carried on exponentially at all.
SHORT_RISE = 60
N_WAVES = 4
# A longer season has too many parameters, and is taken out as a fixed pattern.
LONGEST_MODELLED_SEASON = 24
SPIKE_SDS = 8
# More spikes than this belong to the series' nature.
MOST_SPIKES = 0.02


@dataclass(frozen=True)
class Treatment:
    """The decisions that were taken on one history."""

    least: float | None
    """With logarithms, the smallest value that is taken as it is."""
    period: int
    has_cycle: bool
    events: np.ndarray
    """The first step of each yearly event."""
    coefficients: np.ndarray
    """Of the known columns, the longer cycle's waves and those events."""
    effects: np.ndarray
    """What those add to each step."""

    def remainder(self, history: np.ndarray) -> np.ndarray:
        """On the models' scale and without the effects. Gaps stay gaps."""
        values = history if self.least is None else np.log(np.maximum(history, self.least))
        return values - self.effects[: len(history)]

    def series(self, history: np.ndarray) -> np.ndarray:
        """The remainder, with gaps and spikes bridged."""
        return calmed(self.remainder(history), self.period)

    def restored(self, forecast: np.ndarray, origin: int) -> np.ndarray:
        """A forecast of the remainder, in the target's own units."""
        values = forecast + self.effects[origin : origin + len(forecast)]
        return values if self.least is None else np.exp(np.minimum(values, 200))


def treatment_of(history: np.ndarray, almanac: Almanac) -> Treatment:
    """Every decision rests on this history alone."""
    values = bridged(history)
    period = _shown_period(calmed(values), almanac.periods)
    least = None
    if 0 < values.min() < values.max():
        calm_logs = calmed(np.log(values))
        log_period = _shown_period(calm_logs, almanac.periods)
        needed: float = LOG_GAIN_WITH_SEASON if log_period > 1 else LOG_GAIN_WITHOUT
        if log_period == 1 and len(values) <= SHORT_RISE and values[-1] > np.median(values):
            needed = np.inf
        if _gain_of_logs(np.exp(calm_logs), max(period, log_period)) > needed:
            values, period, least = np.log(values), log_period, values.min() / 10

    has_cycle = False
    if almanac.n_parts:
        has_cycle = _shown_period(part_means(calmed(values), almanac)[1], [almanac.n_parts]) > 1
    angles = 2 * np.pi * np.outer(almanac.cycles, np.arange(1, N_WAVES + 1 if has_cycle else 1))
    events = _yearly_events(values, period, almanac)
    columns = np.column_stack([almanac.columns, np.sin(angles), np.cos(angles), events])
    coefficients = _effect_sizes(values, columns[: len(values)], period)
    return Treatment(
        least, period, has_cycle, events.argmax(axis=0), coefficients, columns @ coefficients
    )


def _shown_period(values: np.ndarray, periods: list[int]) -> int:
    period, p = likeliest_season(values, periods)
    return period if p is not None and p < SEASON_LEVEL else 1


def _gain_of_logs(values: np.ndarray, period: int) -> float:
    """How much likelier the changes are as percentages than as amounts."""

    def log_spread(series: np.ndarray) -> float:
        changes = np.diff(series)
        places = np.arange(len(changes)) % period
        usual = np.bincount(places, changes) / np.bincount(places)
        return np.log(np.std(changes - usual[places]) + 1e-9 * np.std(series))

    logs = np.log(values)
    return (len(values) - 1) * (log_spread(values) - log_spread(logs)) - logs[1:].sum()


def _effect_sizes(values: np.ndarray, columns: np.ndarray, period: int) -> np.ndarray:
    """A regression beside a trend and the season, with errors that carry over from step to step."""
    if not columns.size or not np.ptp(values):
        return np.zeros(columns.shape[1])
    steps = np.arange(len(values))
    spreads = np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), np.inf)
    n_places = period if period <= LONGEST_MODELLED_SEASON else 1
    season = np.eye(n_places)[steps % n_places]
    standard = (columns - columns.mean(axis=0)) / spreads
    design = np.column_stack([standard, steps / len(steps), season])
    fitted = GLSAR(values, design, rho=1).iterative_fit(maxiter=6)
    return np.nan_to_num(fitted.params[: columns.shape[1]]) / spreads


def calmed(values: np.ndarray, period: int = 1) -> np.ndarray:
    """With gaps and spikes bridged."""
    values = values.copy()
    values[spikes_in(values, period)] = np.nan
    return bridged(values, period)


def spikes_in(values: np.ndarray, period: int) -> np.ndarray:
    """The steps of a few lone values far from their neighbours. The last may be a real change."""
    filled = bridged(values, period)
    padded = np.pad(filled, 1, "edge")
    above_both = filled - np.maximum(padded[:-2], padded[2:])
    below_both = np.minimum(padded[:-2], padded[2:]) - filled
    # Medians, because a spike would move the mean of its whole place in the season.
    off_trend = filled - median_filter(filled, 2 * period + 1, mode="nearest")
    by_season = np.append(off_trend, [np.nan] * (-len(filled) % period)).reshape(-1, period)
    plain = filled - np.resize(np.nanmedian(by_season, axis=0), len(filled))
    changes = np.diff(plain)
    # For normal noise, this is about one SD.
    spread = np.quantile(np.abs(changes - np.median(changes)), 0.75) / 1.6
    distances = np.abs(plain - median_filter(plain, 5, mode="nearest"))
    distances = np.minimum(distances, np.maximum(above_both, below_both))
    spikes = np.flatnonzero((distances > SPIKE_SDS * spread) & ~np.isnan(values))
    is_rare = len(values) >= max(10, 5 * period) and len(spikes) <= max(
        MOST_SPIKES * len(values), 1
    )
    return spikes if is_rare and spread > 1e-6 * np.ptp(plain) else spikes[:0]


def _yearly_events(values: np.ndarray, period: int, almanac: Almanac) -> np.ndarray:
    """A column for each date that has had a spike in two years or more, such as a sale's."""
    dates = np.round(almanac.cycles % 1, 5)
    spiky, counts = np.unique(dates[spikes_in(values, period)], return_counts=True)
    return dates[:, None] == spiky[(counts > 1) & (almanac.n_parts == 12)]
