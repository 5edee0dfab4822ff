"""Forecasts from origins in the past, and judges the methods by what then happened."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from reportgen.kinds.forecast.portable.forecasting import Forecaster, Lineup
from reportgen.kinds.forecast.portable.seasons import Almanac

LEAST_HISTORY = 4
# In between, a model keeps its parameters and only takes in the new values.
REFIT_GROWTH = 1.1


@dataclass(frozen=True)
class Backtest:
    """One row per origin and one column per step ahead; NaN where nothing was observed."""

    origins: list[int]
    actual: np.ndarray
    points: dict[str, np.ndarray]
    misses: dict[str, np.ndarray]

    def errors(self, method: str) -> np.ndarray:
        """Actual minus forecast."""
        return self.actual - self.points[method]

    def rmse(self, method: str) -> float:
        """Over all origins and steps."""
        return float(np.sqrt(np.nanmean(self.errors(method) ** 2)))

    def p_better(self, method: str, other: str) -> float:
        """One-sided, from the mean absolute errors between each origin and the next."""
        gains = np.abs(self.errors(other)) - np.abs(self.errors(method))
        lengths = np.diff(self.origins, append=np.inf)
        is_own = np.arange(gains.shape[1]) < lengths[:, None]
        gains = np.nanmean(np.where(is_own, gains, np.nan), axis=1)
        if len(gains) < 2 or np.abs(gains).max() <= 1e-9 * np.nanmax(np.abs(self.actual)):
            return 1.0
        return float(stats.ttest_1samp(gains, 0, alternative="greater").pvalue)

    @property
    def n_stretches(self) -> float:
        """How many whole forecasts the backtest would hold without overlap."""
        span = self.origins[-1] - self.origins[0] + 1
        return float(np.clip(span / self.actual.shape[1], 1, len(self.origins)))

    def known_misses(self, method: str) -> np.ndarray:
        """Up to 1 for each value that lay within the method's own interval."""
        return self.misses[method][~np.isnan(self.actual)]


def origins_in(values: np.ndarray, horizon: int, period: int) -> list[int]:
    """How many steps each backtest knows. They lie in the later half, after two seasons if possible."""
    n = len(values)
    least = max(LEAST_HISTORY, (n + 1) // 2, min(2 * period, n - 6))
    count = int(np.clip(120 // horizon, 20, 60))
    stride = int(np.clip((n - least) // count, 1, horizon))
    origins = range(n - stride, least - 1, -stride)[:count]
    known = ~np.isnan(values)
    return [t for t in reversed(origins) if known[t : t + stride].any() and known[:t].sum() >= 3]


def backtest_of(
    values: np.ndarray, almanac: Almanac, lineup: Lineup, origins: list[int]
) -> Backtest:
    """Every decision and every fit gets only the values before its origin."""
    shape = len(origins), min(lineup.horizon, len(values) - origins[0])
    actual = np.full(shape, np.nan)
    points = {name: actual.copy() for name in lineup.methods}
    misses = {name: actual.copy() for name in lineup.methods}
    fitted_at = 0
    for row, origin in enumerate(origins):
        history, later = values[:origin], values[origin : origin + lineup.horizon]
        if origin >= REFIT_GROWTH * fitted_at:
            forecaster, fitted_at = Forecaster(history, almanac, lineup), origin
        actual[row, : len(later)] = later
        for name, forecast in forecaster.forecasts(history, len(later)).items():
            points[name][row, : len(later)] = forecast.points
            misses[name][row, : len(later)] = forecast.misses(later)
    return Backtest(origins, actual, points, misses)
