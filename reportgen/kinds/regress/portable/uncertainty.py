"""Standard errors under weaker and weaker assumptions, and the intervals that follow."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import signal, special

from reportgen.kinds.regress.portable.estimates import Estimate


class Spread(NamedTuple):
    """The covariance of the coefficients, and the degrees of freedom of each."""

    covariance: np.ndarray
    df: np.ndarray


def row_weights(fit: Estimate) -> np.ndarray:
    """How much each row's error moves each coefficient."""
    return fit.roots @ np.linalg.solve(fit.roots.T @ fit.roots, fit.back.T)


def classical_errors(fit: Estimate, units: np.ndarray) -> Spread:
    """The model's own, which take its assumptions to hold."""
    weights = row_weights(fit)
    return Spread(fit.dispersion * weights.T @ weights, fit.df)


def row_shifts(fit: Estimate) -> np.ndarray:
    """How far the fit's own parameters move when each row is left out."""
    inverse = np.linalg.inv(fit.roots.T @ fit.roots)
    leverage = ((fit.roots @ inverse) * fit.roots).sum(axis=1)
    return fit.scores @ inverse / np.where(leverage < 1 - 1e-8, 1 - leverage, np.inf)[:, None]


def from_shifts(fit: Estimate, shifts: np.ndarray, codes: np.ndarray) -> Spread:
    """A coefficient that rests on few units has few degrees of freedom, and no less than the model's error."""
    moves = shifts @ fit.back.T
    covariance = moves.T @ moves
    shares = pd.DataFrame(row_weights(fit) ** 2).groupby(codes).sum().to_numpy()
    n_effective = shares.sum(axis=0) ** 2 / (shares**2).sum(axis=0)
    lacking = (fit.dispersion * shares.sum(axis=0) - np.diag(covariance)).clip(0)
    covariance += np.diag(np.where(n_effective < 5, lacking, 0))
    return Spread(
        covariance, np.minimum(np.maximum(n_effective, 3), np.minimum(fit.df, len(shares) - 1))
    )


def robust_errors(fit: Estimate, units: np.ndarray) -> Spread:
    """HC3, which lets each row have its own variance."""
    shifts = row_shifts(fit)
    spread = from_shifts(fit, shifts, np.arange(len(units)))
    # A variance that a few large errors make up is known poorly (Satterthwaite).
    shares = (shifts @ fit.back.T) ** 2
    shares /= shares.sum(axis=0).clip(1e-300)
    df = 3 / (shares**2).sum(axis=0).clip(1e-300)
    return Spread(spread.covariance, np.minimum(spread.df, df))


def clustered_errors(fit: Estimate, units: np.ndarray) -> Spread:
    """Leaves out one subject after another, so its rows may hang together in any way."""
    codes = pd.factorize(units)[0]
    count = codes.max() + 1
    information = fit.roots.T @ fit.roots
    sums = pd.DataFrame(fit.scores).groupby(codes).sum().to_numpy()
    shifts = np.linalg.solve(information, sums.T).T * np.sqrt(count / (count - 1))
    if count <= 500:  # Beyond that, no one subject changes the information much.
        for code in range(count):
            own = fit.roots[codes == code]
            shifts[code] = np.linalg.lstsq(information - own.T @ own, sums[code], 1e-10)[0]
        shifts *= np.sqrt((count - 1) / count)
    return from_shifts(fit, shifts, codes)


def carry_over(fit: Estimate) -> float:
    """The residuals' correlation with their predecessors, less the bias that fitting gives it."""
    e = fit.residuals
    found = e[1:] @ e[:-1] / (e @ e)
    # The chance in a count hides how long its level lasts, which shows two rows back.
    found = max(found, np.sqrt(max(e[2:] @ e[:-2] / (e @ e), 0)))
    return float(np.clip(found + (fit.roots.shape[1] + 1 + 4 * found) / len(e), 0, 0.99))


def serial_errors(fit: Estimate, units: np.ndarray) -> Spread:
    """For errors that follow an AR(1) process, in a fit that did not allow for it."""
    rho = carry_over(fit)
    weights = row_weights(fit)
    n, width = fit.roots.shape
    lagged = weights.T @ signal.lfilter([1], [1, -rho], weights, axis=0)
    n_effective = n * (1 - rho) / (1 + rho)
    variance = fit.residuals @ fit.residuals / n / max(1 - width / n_effective, 0.25)
    if fit.family == "ordinal":
        variance = 1 / max(1 - width / n_effective, 0.25)
    covariance = variance * (lagged + lagged.T - weights.T @ weights)
    return Spread(covariance, np.minimum(fit.df, max(n_effective, 3)))


def coefficient_table(values: np.ndarray, spread: Spread) -> pd.DataFrame:
    """Each coefficient with its standard error, its p-value and its 95% interval."""
    se = np.sqrt(np.diag(spread.covariance).clip(1e-300))
    df = np.minimum(spread.df, 1e9)
    margin = special.stdtrit(df, 0.975) * se
    p = 2 * special.stdtr(df, -np.abs(values / se))
    return pd.DataFrame(
        {"estimate": values, "se": se, "p": p, "low": values - margin, "high": values + margin}
    )
