"""Fits every method to one history, and gives their forecasts in the target's own units."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reportgen.kinds.forecast.portable.box_jenkins import Arima
from reportgen.kinds.forecast.portable.lagged_trees import LaggedTrees
from reportgen.kinds.forecast.portable.seasons import Almanac, bridged, season_pattern
from reportgen.kinds.forecast.portable.simple_methods import (
    Outlook,
    drift_outlook,
    grey_outlook,
    mean_outlook,
    naive_outlook,
)
from reportgen.kinds.forecast.portable.smoothing import Smoother, Theta
from reportgen.kinds.forecast.portable.treating import LONGEST_MODELLED_SEASON, treatment_of

NORMAL_AT_95_PERCENT = 1.645
RECENT_STEPS = 200
MODELS = {"ets": Smoother, "arima": Arima, "theta": Theta}


@dataclass(frozen=True)
class Lineup:
    """The methods that compete, and what they must keep to."""

    methods: list[str]
    weights: dict[str, float]
    """Of the combination's members."""
    horizon: int
    bounds: tuple[float | None, float | None] | None
    """Those that the study states."""
    is_share: bool

    def bounds_for(self, history: np.ndarray) -> tuple[float, float]:
        """What has never been negative stays so, and a share stays within its whole."""
        if self.bounds is not None:
            least, most = self.bounds
            return -np.inf if least is None else least, np.inf if most is None else most
        if np.nanmin(history) < 0:
            return -np.inf, np.inf
        wholes = [whole for whole in (1, 100) if self.is_share and np.nanmax(history) <= whole]
        return 0, min(wholes, default=np.inf)


@dataclass(frozen=True)
class Forecast:
    """Points in the target's units. With `is_logged`, spreads and residuals are of logarithms."""

    points: np.ndarray
    spreads: np.ndarray
    is_logged: bool
    bounds: tuple[float, float]
    residuals: np.ndarray
    parameters: dict[str, float]

    def interval(self, widening: float) -> np.ndarray:
        """The lower and the upper ends of the 90% interval."""
        reach = NORMAL_AT_95_PERCENT * widening * np.outer([-1, 1], self.spreads)
        ends = self.points * np.exp(reach.clip(-50, 50)) if self.is_logged else self.points + reach
        return ends.clip(*self.bounds)

    def misses(self, actual: np.ndarray) -> np.ndarray:
        """By what factor the interval would have had to be wider to hold each value."""
        errors = actual - self.points
        if self.is_logged:
            errors = np.log(np.maximum(actual / self.points, 1e-9))
        # An error of mere rounding is no miss, even where there is no spread at all.
        errors = np.where(np.isclose(actual, self.points, rtol=1e-9, atol=0), 0, errors)
        return np.abs(errors) / np.maximum(NORMAL_AT_95_PERCENT * self.spreads, 1e-100)


class Forecaster:
    """It sees only the history that it is given, so no later value can reach a forecast."""

    def __init__(self, history: np.ndarray, almanac: Almanac, lineup: Lineup) -> None:
        self.lineup = lineup
        self.treatment = treatment_of(history, almanac)
        series, period = self.treatment.series(history), self.treatment.period
        self.naive_period = almanac.given_period(otherwise=period)
        self.models: dict[str, tuple[Callable[..., Outlook], np.ndarray]] = {}
        for name in [name for name in lineup.methods if name in ("drift", "trees", *MODELS)]:
            # These get the series without its season's fixed pattern.
            is_plain = name in ("theta", "drift") or period > LONGEST_MODELLED_SEASON
            pattern = season_pattern(series, period if is_plain else 1)
            plain, own_period = series - np.resize(pattern, len(series)), 1 if is_plain else period
            if name == "drift":
                self.models[name] = drift_outlook, pattern
            elif name == "trees":
                self.models[name] = LaggedTrees(plain, own_period, lineup.horizon).outlook, pattern
            else:
                self.models[name] = MODELS[name](plain, own_period).outlook, pattern

    def forecasts(self, history: np.ndarray, horizon: int) -> dict[str, Forecast]:
        """Each method's forecast from the end of a history that begins like the fitted one."""
        n, is_logged = len(history), self.treatment.least is not None
        series = self.treatment.series(history)
        outlooks = {}
        for name, (outlook_of, pattern) in self.models.items():
            season = np.resize(pattern, n + horizon)
            outlook = outlook_of(series - season[:n], horizon)
            outlooks[name] = replace(outlook, points=outlook.points + season[n:])
        if self.lineup.weights:
            outlooks["combination"] = _combined(outlooks, self.lineup.weights)
        bounds = self.lineup.bounds_for(history)
        found = {}
        for name, outlook in outlooks.items():
            points = self.treatment.restored(outlook.points, n)
            found[name] = _in_own_units(outlook, points, is_logged, bounds)

        # The baselines and the grey model take the history as it is.
        values = bridged(history)
        logs = np.log(np.maximum(values, self.treatment.least)) if is_logged else values
        for name, period in (("naive", 1), ("seasonal_naive", self.naive_period)):
            points = naive_outlook(values, horizon, period).points
            outlook = naive_outlook(logs, horizon, period)
            found[name] = _in_own_units(outlook, points, is_logged, bounds)
        for name, outlook_of in (("mean", mean_outlook), ("grey", grey_outlook)):
            if name in self.lineup.methods:
                outlook = outlook_of(values, horizon)
                found[name] = _in_own_units(outlook, outlook.points, False, bounds)
        # A filled gap is smoother than the series, and so hides a part of its noise.
        hidden = np.mean(~np.isnan(history[-RECENT_STEPS:])).clip(0.1) ** -0.5
        most_growth = _most_growth(series, self.treatment.period, horizon)
        is_zero = certain_zeros(history, self.treatment.period, horizon)
        for name, forecast in found.items():
            points = np.where(is_zero & (name in outlooks), 0, forecast.points)
            spreads = hidden * np.minimum(forecast.spreads, forecast.spreads[0] * most_growth)
            spreads[is_zero & (points == 0)] = 0
            found[name] = replace(forecast, points=points, spreads=spreads)
        return {name: found[name] for name in self.lineup.methods}


def _most_growth(series: np.ndarray, period: int, horizon: int) -> np.ndarray:
    """An error cannot grow much faster with the steps ahead than the series' own changes have."""
    plain = series - np.resize(season_pattern(series, period), len(series))
    lags = np.arange(1, min(horizon, max(len(plain) // 4, 1)) + 1)
    sizes = np.array([np.sqrt(np.mean((plain[lag:] - plain[:-lag]) ** 2)) for lag in lags])
    growth = np.maximum.accumulate(sizes) / sizes[0] if sizes[0] > 0 else lags
    beyond = np.arange(len(lags) + 1, horizon + 1) / len(lags)
    return 1.5 * np.append(growth, growth[-1] * beyond)


def certain_zeros(history: np.ndarray, period: int, horizon: int) -> np.ndarray:
    """The steps ahead that follow a run of zeros, in the series or at their place, too long for chance."""

    def run_of_zeros(values: np.ndarray) -> int:
        known = values[~np.isnan(values)]
        return len(known) - len(np.trim_zeros(known, "b"))

    def is_telling(run: int, others: np.ndarray) -> bool:
        chance = (np.sum(others == 0) + 1) / (np.sum(~np.isnan(others)) + 2)
        return bool(run >= 4 and chance**run < 1e-4)

    if np.nanmin(history) != 0:
        return np.zeros(horizon, bool)
    run = run_of_zeros(history)
    has_ended = run >= 2 * period and is_telling(run, history[: len(history) - run])
    places = [
        has_ended or is_telling(run_of_zeros(history[place::period]), history)
        for place in range(period)
    ]
    return np.resize(places, len(history) + horizon)[len(history) :]


def _in_own_units(
    outlook: Outlook, points: np.ndarray, is_logged: bool, bounds: tuple[float, float]
) -> Forecast:
    points = points.clip(*bounds)
    return Forecast(
        points, outlook.spreads, is_logged, bounds, outlook.residuals, outlook.parameters
    )


def _combined(outlooks: dict[str, Outlook], weights: dict[str, float]) -> Outlook:
    """A weighted mean. The members' disagreement adds to its uncertainty."""
    members, shares = [outlooks[name] for name in weights], np.array(list(weights.values()))
    points = shares @ [member.points for member in members]
    variances = shares @ [member.spreads**2 + (member.points - points) ** 2 for member in members]
    n = min(len(member.residuals) for member in members)
    residuals = shares @ [member.residuals[-n:] for member in members]
    unit = Outlook(points, np.ones(len(points)), residuals).spreads
    return Outlook(points, np.sqrt(variances) / np.maximum(unit, 1e-300), residuals)
