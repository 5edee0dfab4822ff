"""What every method gives, and the methods that need no search for parameters."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import exprel


@dataclass(frozen=True)
class Outlook:
    """A method's forecast, with what its interval and its description need."""

    points: np.ndarray
    growth: np.ndarray
    """Each step's error SD, as a multiple of the first step's."""
    residuals: np.ndarray
    """Its errors one step ahead, up to the end of the history."""
    n_fitted: int = 0
    parameters: dict[str, float] = field(default_factory=dict)

    @property
    def spreads(self) -> np.ndarray:
        """Each step's error SD. Recent errors count more, since a series' noise changes."""
        n = len(self.residuals)
        weights = 0.5 ** (np.arange(n)[::-1] / np.clip(n / 4, 6, 60))
        variance = np.average(self.residuals**2, weights=weights)
        return np.sqrt(variance * n / max(n - self.n_fitted, n / 2)) * self.growth


def naive_outlook(values: np.ndarray, horizon: int, period: int = 1) -> Outlook:
    """The last value, or the last season, again."""
    period = period if len(values) > period else 1
    growth = np.sqrt(np.arange(horizon) // period + 1)
    return Outlook(np.resize(values[-period:], horizon), growth, values[period:] - values[:-period])


def mean_outlook(values: np.ndarray, horizon: int) -> Outlook:
    """The mean of the history."""
    growth = np.full(horizon, np.sqrt(1 + 1 / len(values)))
    return Outlook(np.full(horizon, values.mean()), growth, values - values.mean(), 1)


def drift_outlook(values: np.ndarray, horizon: int) -> Outlook:
    """The line through the first value and the last."""
    changes = np.diff(values)
    steps = np.arange(1, horizon + 1)
    growth = np.sqrt(steps * (1 + steps / len(changes)))
    slope = changes.mean()
    parameters = {"level": values[-1], "slope": slope}
    return Outlook(values[-1] + slope * steps, growth, changes - slope, 1, parameters)


def grey_outlook(values: np.ndarray, horizon: int) -> Outlook:
    """GM(1,1). It needs positive values, so any others are shifted up first."""
    shift = 0.0 if values.min() > 0 else (np.ptp(values) or 1.0) - values.min()
    shifted = values + shift
    totals = np.cumsum(shifted / shifted[0])
    minus_a, b = np.polyfit((totals[1:] + totals[:-1]) / 2, shifted[1:], 1)
    a = -minus_a / shifted[0]
    steps = np.arange(len(values) - 1 + horizon)
    # The differences of the fitted totals, written so that a = 0 is no special case.
    curve = (b - a * shifted[0]) * exprel(-a) * np.exp(np.minimum(-a * steps, 200)) - shift
    residuals = values[1:] - curve[:-horizon]
    ratios = np.abs(np.log(shifted[:-1] / shifted[1:]))
    parameters = {
        "a": a,
        "b": b,
        "second": curve[0] + shift,
        "shift": shift,
        "n_odd_ratios": np.sum(ratios >= 2 / (len(values) + 1)),
        "variance_ratio": residuals.std() / (values.std() or 1),
    }
    growth = np.sqrt(np.arange(1, horizon + 1))
    return Outlook(curve[-horizon:], growth, residuals, 2, parameters)
