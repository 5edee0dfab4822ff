"""Exponential smoothing and the Theta method. Each is fitted once, and then follows a longer series."""

from typing import Any

import numpy as np
from statsmodels.tsa.holtwinters import ExponentialSmoothing

from reportgen.kinds.forecast.portable.simple_methods import Outlook

DAMPING_RANGE = (0.8, 0.98)


class Smoother:
    """A level, with a damped trend and a season if asked for."""

    def __init__(self, values: np.ndarray, period: int, has_trend: bool = True) -> None:
        # The optimiser needs numbers near 1.
        self.centre, self.scale = values.mean(), values.std() or 1.0
        self.period = period
        self.form: dict[str, Any] = {}
        if has_trend:
            self.form |= {"trend": "add", "damped_trend": True}
            self.form["bounds"] = {"damping_trend": DAMPING_RANGE}
        if period > 1:
            self.form |= {"seasonal": "add", "seasonal_periods": period}
        model = ExponentialSmoothing((values - self.centre) / self.scale, **self.form)
        self.fitted = model.fit(use_brute=False).params

    def outlook(self, values: np.ndarray, horizon: int) -> Outlook:
        """The forecast from the end of these values."""
        fitted, period = self.fitted, self.period
        starts = {"initial_level": fitted["initial_level"]}
        rates = {"smoothing_level": fitted["smoothing_level"]}
        if "trend" in self.form:
            starts["initial_trend"] = fitted["initial_trend"]
            rates |= {key: fitted[key] for key in ("smoothing_trend", "damping_trend")}
        if period > 1:
            starts["initial_seasonal"] = fitted["initial_seasons"]
            rates["smoothing_seasonal"] = fitted["smoothing_seasonal"]
        standard = (values - self.centre) / self.scale
        model = ExponentialSmoothing(standard, initialization_method="known", **starts, **self.form)
        states = model.fit(optimized=False, **rates)
        residuals = self.scale * states.resid

        alpha = rates["smoothing_level"]
        beta = alpha * rates.get("smoothing_trend", 0)
        gamma = rates.get("smoothing_seasonal", 0)
        phi = rates.get("damping_trend", 0)
        # Each place's effect is its start plus a share of all errors there.
        season = self.scale * np.asarray(starts.get("initial_seasonal", 0.0))
        season = season + gamma * np.bincount(np.arange(len(values)) % period, residuals)
        level = self.centre + self.scale * states.level[-1] + season.mean()
        slope = self.scale * states.trend[-1] if phi else 0.0
        steps = np.arange(1, horizon + 1)
        damped = np.cumsum(phi**steps)
        ahead = (season - season.mean())[(len(values) + steps - 1) % period]
        echoes = alpha + beta * damped + gamma * (steps % period == 0)
        growth = np.sqrt(1 + np.cumsum(echoes**2) - echoes**2)
        parameters = {"alpha": alpha, "beta": beta, "phi": phi, "level": level, "slope": slope}
        if period > 1:
            parameters["gamma"] = gamma
        n_fitted = len(rates) + len(starts) + max(period - 2, 0)
        return Outlook(level + slope * damped + ahead, growth, residuals, n_fitted, parameters)


class Theta:
    """A smoothed level that rises by half the slope of the history's straight line."""

    def __init__(self, values: np.ndarray, period: int = 1) -> None:
        self.smoother = Smoother(values, period, has_trend=False)

    def outlook(self, values: np.ndarray, horizon: int) -> Outlook:
        """The forecast from the end of these values."""
        flat = self.smoother.outlook(values, horizon)
        alpha = flat.parameters["alpha"]
        slope = np.polyfit(np.arange(len(values)), values, 1)[0] / 2
        # A smoothed level lags behind a trend by so many steps.
        lag = np.sum((1 - alpha) ** np.arange(1, len(values)))
        level = flat.parameters["level"] + slope * lag
        points = level + slope * np.arange(1, horizon + 1)
        parameters = {"alpha": alpha, "level": level, "slope": slope}
        return Outlook(points, flat.growth, flat.residuals, flat.n_fitted, parameters)
