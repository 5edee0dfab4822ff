"""Lets the methods compete on one series, picks one, and widens its interval."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from reportgen.kinds.forecast.portable.backtesting import Backtest, backtest_of, origins_in
from reportgen.kinds.forecast.portable.forecasting import (
    NORMAL_AT_95_PERCENT,
    Forecast,
    Forecaster,
    Lineup,
)
from reportgen.kinds.forecast.portable.seasons import Almanac

BASELINE_METHODS = ("naive", "seasonal_naive", "mean")
# ETS and ARIMA need so many values, and the trees so many; the grey model is for at most so many.
LEAST_FOR_MODELS = 12
LEAST_FOR_TREES = 200
MOST_FOR_GREY = 30
# Up to this length, and without a season, the mean change is a good guide to the trend.
MOST_FOR_DRIFT = 60
# The winner of a backtest is often just lucky, so it must lead the default by this much.
LEAD_IF_LONG = 0.2
LEAD_IF_SHORT = 0.5
LEAD_LEVEL = 0.05
LEAST_ORIGINS_TO_PICK = 5
# A backtest of so many separate forecasts is long enough to settle for a baseline.
MANY_STRETCHES = 10


@dataclass(frozen=True)
class Contest:
    """The outcome for one series."""

    forecaster: Forecaster
    forecasts: dict[str, Forecast]
    backtest: Backtest | None
    default: str
    method: str
    reason: str

    @property
    def p_better(self) -> float:
        """That the method is no better than the best baseline."""
        if self.backtest is None:
            return 1.0
        baseline = best_baseline(self.backtest)
        if self.reason not in ("clear_lead", "default_fails"):
            return self.backtest.p_better(self.method, baseline)
        return _p_of_winner(self.backtest, self.method, baseline)

    @property
    def widening(self) -> float:
        """Few origins call for Student's t. The longer the backtest, the more its misses count."""
        backtest = self.backtest
        n_origins = len(backtest.origins) if backtest else 0
        for_few = stats.t.ppf(0.95, max(n_origins, 3)) / NORMAL_AT_95_PERCENT
        if backtest is None:
            return float(for_few)
        needed = np.clip(np.quantile(backtest.known_misses(self.method), 0.9), 0.5, 5)
        return float(for_few * needed ** (backtest.n_stretches / (backtest.n_stretches + 5)))


def lineup_for(
    n: int, horizon: int, periods: list[int], wanted: str | None
) -> tuple[list[str], dict[str, float]]:
    """The methods that suit a series of this length, and the combination's weights."""
    has_season = len(periods) == 1 and n >= 2 * periods[0]
    weights = {}
    if n >= LEAST_FOR_MODELS:
        weights = {"ets": 0.25, "arima": 0.25, "theta": 0.5}
        if n <= MOST_FOR_DRIFT and not has_season:
            weights |= {"theta": 0.25, "drift": 0.25}
    suits = {
        "naive": True,
        "seasonal_naive": has_season or (len(periods) > 1 and n >= LEAST_FOR_MODELS),
        "mean": True,
        "drift": "drift" in weights or not weights or wanted == "drift",
        "grey": n <= MOST_FOR_GREY or wanted == "grey",
        "theta": True,
        "ets": bool(weights),
        "arima": bool(weights),
        "trees": n >= max(LEAST_FOR_TREES, 5 * horizon) and horizon <= LEAST_FOR_TREES,
        "combination": bool(weights),
    }
    return [name for name, is_suited in suits.items() if is_suited], weights


def contest_on(values: np.ndarray, almanac: Almanac, lineup: Lineup, wanted: str | None) -> Contest:
    """`wanted` is the study's own choice of method, if it made one."""
    forecaster = Forecaster(values, almanac, lineup)
    forecasts = forecaster.forecasts(values, lineup.horizon)
    period = almanac.given_period()
    origins = origins_in(values, lineup.horizon, period)
    backtest = backtest_of(values, almanac, lineup, origins) if origins else None
    default = "combination" if lineup.weights else "drift"
    method, reason = _method_to_use(backtest, default)
    # The study knows something of the future that these methods could not use.
    if almanac.columns.size and method in (*BASELINE_METHODS, "grey"):
        method, reason = default, "has_columns"
    if wanted and wanted in forecasts:
        method, reason = wanted, "asked"
    return Contest(forecaster, forecasts, backtest, default, method, reason)


def best_baseline(backtest: Backtest) -> str:
    """Of the baselines, the one with the least error."""
    return min([name for name in BASELINE_METHODS if name in backtest.points], key=backtest.rmse)


def lead_needed(backtest: Backtest) -> float:
    """The share by which a method's RMSE must lie below the default's to replace it."""
    return LEAD_IF_LONG if backtest.n_stretches >= MANY_STRETCHES else LEAD_IF_SHORT


def _p_of_winner(backtest: Backtest, winner: str, other: str) -> float:
    """Any of the models might have won by luck, so the p-value is multiplied by their number."""
    n_models = sum(name not in BASELINE_METHODS for name in backtest.points)
    return min(backtest.p_better(winner, other) * n_models, 1.0)


def _method_to_use(backtest: Backtest | None, default: str) -> tuple[str, str]:
    if backtest is None or len(backtest.origins) < LEAST_ORIGINS_TO_PICK:
        return default, "default"
    best, baseline = min(backtest.points, key=backtest.rmse), best_baseline(backtest)
    is_ahead = backtest.rmse(best) < (1 - lead_needed(backtest)) * backtest.rmse(default)
    if is_ahead and backtest.p_better(best, default) < LEAD_LEVEL:
        return best, "clear_lead"
    if backtest.n_stretches < MANY_STRETCHES or backtest.rmse(default) < backtest.rmse(baseline):
        return default, "default"
    is_shown = _p_of_winner(backtest, best, baseline) < LEAD_LEVEL
    return best if is_shown else baseline, "default_fails"
