"""ARIMA: differences by the KPSS test, orders by AICc, and coefficients by exact likelihood."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import leastsq
from scipy.signal import lfilter
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.innovations.api import arma_innovations
from statsmodels.tsa.stattools import kpss

from reportgen.kinds.forecast.portable.simple_methods import Outlook

ARMA_ORDERS = ((0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (0, 2), (2, 1))
KPSS_AT_5_PERCENT = 0.463
# Older values hardly move a forecast, but each costs time.
FILTERED_VALUES = 300


@dataclass(frozen=True)
class ArmaForm:
    """The orders. With a season there is one seasonal moving-average term too."""

    p: int
    q: int
    period: int

    def coefficients(self, free: np.ndarray) -> list[np.ndarray]:
        """AR, MA and seasonal MA. Any free numbers give a stationary, invertible model."""
        parts = np.split(0.99 * np.tanh(free), [self.p, self.p + self.q])
        for part in parts:
            if len(part) == 2:
                part[0] *= 1 - part[1]
        return [parts[0], -parts[1], -parts[2]]

    def polynomials(self, free: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The AR and the whole MA polynomial."""
        ar, ma, seasonal = self.coefficients(free)
        of_season = np.concatenate([[1], np.zeros(self.period - 1), seasonal])
        return np.append(1, -ar), np.convolve(np.append(1, ma), of_season)

    def quick_errors(self, free: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """The errors if those before the first value were 0."""
        return lfilter(*self.polynomials(free), changes)

    def exact_errors(self, free: np.ndarray, changes: np.ndarray) -> np.ndarray:
        """Scaled so that their least squares are the greatest likelihood."""
        ar, ma = self.polynomials(free)
        errors, variances = arma_innovations(changes, -ar[1:], ma[1:])
        return errors * np.sqrt(np.exp(np.log(variances).mean()) / variances)


class Arima:
    """It is fitted once, and then follows a longer series."""

    def __init__(self, values: np.ndarray, period: int) -> None:
        changes = values[period:] - values[:-period] if period > 1 else values
        self.d, self.seasonal_d = 0, int(period > 1)
        while self.d + self.seasonal_d < 2 and _wanders(changes):
            changes, self.d = np.diff(changes), self.d + 1
        # A constant is the mean without differences, a drift after one, and a parabola after two.
        constants = ([changes.mean()], [0.0, changes.mean()], [0.0])[self.d + self.seasonal_d]
        trials = []
        for p, q in ARMA_ORDERS:
            for constant in constants:
                form = ArmaForm(p, q, period)
                trials.append((*_arma_trial(form, changes, constant), form, constant))
        _, self.free, self.form, self.constant = min(trials, key=lambda trial: trial[0])
        self.free = _least_errors(self.form.exact_errors, self.free, changes - self.constant)

    def outlook(self, values: np.ndarray, horizon: int) -> Outlook:
        """The forecast from the end of these values."""
        form, values = self.form, values[-FILTERED_VALUES:]
        n_differences = self.d + self.seasonal_d
        line = self.constant * (np.arange(len(values) + horizon) / form.period) ** n_differences
        series = values - line[:-horizon]
        centre, scale = series[0] if n_differences else 0, series.std() or 1.0
        ar, ma, seasonal = form.coefficients(self.free)
        model = ARIMA(
            (series - centre) / scale,
            order=(form.p, self.d, form.q),
            seasonal_order=(0, 1, 1, form.period) if self.seasonal_d else (0, 0, 0, 0),
            trend="n",
        )
        filtered = model.filter([*ar, *ma, *seasonal, 1], cov_type="none")
        ahead = filtered.get_forecast(horizon)
        parameters = {"p": form.p, "d": self.d, "q": form.q, "constant": self.constant}
        for name, part in (("ar", ar), ("ma", ma), ("seasonal_ma", seasonal)):
            parameters |= {f"{name}{lag}": value for lag, value in enumerate(part, 1)}
        return Outlook(
            centre + scale * ahead.predicted_mean + line[-horizon:],
            ahead.se_mean / ahead.se_mean[0],
            scale * filtered.resid[self.d + self.seasonal_d * form.period :],
            len(self.free) + bool(self.constant),
            parameters,
        )


def _wanders(values: np.ndarray) -> bool:
    if np.ptp(values) <= 1e-9 * np.abs(values).max():
        return False
    return kpss(values, nlags=int(3 * np.sqrt(len(values)) / 13))[0] > KPSS_AT_5_PERCENT


def _arma_trial(form: ArmaForm, changes: np.ndarray, constant: float) -> tuple[float, np.ndarray]:
    """The AICc of a quick fit, and its free numbers."""
    free = np.append(np.zeros(form.p + form.q), [0.5] * (form.period > 1))
    n, n_fitted = len(changes), len(free) + bool(constant) + 1
    if n <= n_fitted + 1:
        return np.inf, free
    free = _least_errors(form.quick_errors, free, changes - constant).clip(-2, 2)
    errors = form.exact_errors(free, changes - constant)
    variance = np.mean(errors**2) + 1e-18 * np.mean(changes**2) + 1e-300
    return n * np.log(variance) + 2 * n_fitted * n / (n - n_fitted - 1), free


def _least_errors(errors: Callable, free: np.ndarray, changes: np.ndarray) -> np.ndarray:
    if not len(free) or not changes.any():
        return free
    standard = changes / np.abs(changes).max()
    return leastsq(errors, free, (standard,), ftol=1e-4, maxfev=60)[0]
