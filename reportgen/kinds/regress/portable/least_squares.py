"""Linear fits: with independent errors, with a random intercept, and with serial errors."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import optimize

from reportgen.kinds.regress.portable.estimates import Estimate
from reportgen.kinds.regress.portable.uncertainty import classical_errors


def squares_fit(Z: np.ndarray, y: np.ndarray, back: np.ndarray, level: float) -> Estimate:
    """Least squares for a target from which `level` has been taken, which spares its digits."""
    own = np.linalg.lstsq(Z, y)[0]
    residuals = y - Z @ own
    n, df = len(y), max(len(y) - Z.shape[1], 1)
    squares = max(residuals @ residuals, 1e-22 * (y @ y))  # Less than that is rounding.
    return Estimate(
        "linear",
        back @ own + back[:, 0] * level,
        back,
        roots=Z,
        scores=Z * residuals[:, None],
        residuals=residuals,
        log_likelihood=-n / 2 * (np.log(2 * np.pi * squares / n) + 1),
        df=np.full(len(back), float(df)),
        dispersion=squares / df,
    )


def linear_fit(Z: np.ndarray, y: np.ndarray, back: np.ndarray, units: np.ndarray) -> Estimate:
    """Ordinary least squares."""
    return squares_fit(Z, y - y.mean(), back, y.mean())


def restricted_best(
    decorrelate: Callable[[float], tuple[np.ndarray, float]], bounds: tuple[float, float]
) -> float:
    """The correlation with the highest restricted likelihood (REML).

    `decorrelate` gives the columns and then the target with independent errors, and log det V.
    """

    def deviance(correlation: float) -> float:
        columns, log_det = decorrelate(correlation)
        logs = np.log(np.diag(np.linalg.qr(columns, mode="r")) ** 2 + 1e-300)
        return (len(columns) - len(logs) + 1) * logs[-1] + logs[:-1].sum() + log_det

    return optimize.minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-9}).x


def mixed_fit(Z: np.ndarray, y: np.ndarray, back: np.ndarray, units: np.ndarray) -> Estimate:
    """With a random intercept for each subject."""
    codes = pd.factorize(units)[0]
    sizes = np.bincount(codes)
    both = np.column_stack([Z, y - y.mean()])
    means = pd.DataFrame(both).groupby(codes).transform("mean").to_numpy()

    def decorrelate(share: float) -> tuple[np.ndarray, float]:
        variances = 1 + sizes * share / (1 - share)
        return both - (1 - variances**-0.5)[codes, None] * means, np.log(variances).sum()

    share = restricted_best(decorrelate, (0, 1 - 1e-9))
    columns, _ = decorrelate(share)
    fit = squares_fit(columns[:, :-1], columns[:, -1], back, y.mean())
    # A coefficient has the subjects' degrees of freedom as far as it rests on their means.
    weights = fit.roots @ np.linalg.solve(fit.roots.T @ fit.roots, back.T)
    of_means = pd.DataFrame(weights).groupby(codes).sum().to_numpy() ** 2 / sizes[:, None]
    between = of_means.sum(axis=0) / (weights**2).sum(axis=0)
    n_within = np.linalg.matrix_rank(Z - means[:, :-1], 1e-6)
    df_between = max(len(sizes) - Z.shape[1] + n_within, 1)
    df_within = max(len(y) - len(sizes) - n_within, 1)
    df = 1 / (between**2 / df_between + (1 - between) ** 2 / df_within)
    subject_sd = np.sqrt(fit.dispersion * share / (1 - share))
    return replace(fit, df=np.minimum(df, fit.df), extras={"subject_sd": subject_sd})


def serial_fit(Z: np.ndarray, y: np.ndarray, back: np.ndarray, units: np.ndarray) -> Estimate:
    """With errors that carry over from each row of a series to the next: AR(1)."""
    both = np.column_stack([Z, y - y.mean()])
    is_first = np.r_[True, units[1:] != units[:-1]]

    def decorrelate(rho: float) -> tuple[np.ndarray, float]:
        columns = both - rho * np.roll(both, 1, axis=0)
        columns[is_first] = both[is_first] * np.sqrt(1 - rho**2)
        return columns, -is_first.sum() * np.log(1 - rho**2)

    rho = restricted_best(decorrelate, (0, 0.999))
    fits = []
    for value in (rho, min(rho + np.sqrt((1 - rho**2) / len(y)), 0.9999)):
        columns, _ = decorrelate(value)
        fits.append(squares_fit(columns[:, :-1], columns[:, -1], back, y.mean()))
    # A coefficient loses degrees of freedom as far as its error depends on rho (Satterthwaite).
    variances = [np.diag(classical_errors(fit, units).covariance) for fit in fits]
    df = 2 / (2 / fits[0].df + np.log(variances[1] / variances[0]) ** 2)
    return replace(fits[0], df=df.clip(2), extras={"rho": rho})
