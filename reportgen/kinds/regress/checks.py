"""Checks the conditions of a fit, and picks the points for its diagnostic figure."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from reportgen.kinds.regress.methods import Unfittable, fit_by
from reportgen.kinds.regress.portable.estimates import Estimate, whitened
from reportgen.kinds.regress.portable.uncertainty import row_shifts
from reportgen.kinds.regress.records import Checks
from reportgen.kinds.regress.rows import Rows
from reportgen.portable.thinning import thinned

LEAST_CHECKED = 8
ROWS_PER_COLUMN = 10
MOST_POINTS = 400
N_BINS = 10
Points = list[tuple[float, float]]


def equal_variance_p(fit: Estimate, fitted: np.ndarray) -> float | None:
    """White's test without cross products; on the fitted values alone if the rows are few."""
    n, width = fit.roots.shape
    columns = fit.roots if n >= 2 * ROWS_PER_COLUMN * width else fitted[:, None] - fitted.mean()
    Z, _ = whitened(np.column_stack([np.ones(n), columns, columns**2]))
    squares = fit.residuals**2
    if Z.shape[1] < 2 or not np.ptp(squares):
        return None
    explained = ((Z[:, 1:].T @ squares) ** 2).sum() / n
    return float(special.chdtrc(Z.shape[1] - 1, explained / squares.var()))


def curvature_p(fit: Estimate, linear: np.ndarray, rows: Rows) -> float | None:
    """A score test for the squared predictor, with errors from whole subjects."""
    if fit.family == "ordinal" or fit.extras.get("rho") or fit.extras.get("subject_sd"):
        return None
    weights = fit.roots[:, 0] if fit.family != "linear" else 1
    square = weights * (linear - linear.mean()) ** 2
    rest = square - fit.roots @ np.linalg.lstsq(fit.roots, square)[0]
    if np.linalg.norm(rest) <= 1e-7 * np.linalg.norm(square):
        return None
    units = np.arange(len(rest)) if rows.is_series else rows.units
    sums = pd.Series(rest * fit.residuals).groupby(units).sum()
    return float(special.chdtrc(1, sums.sum() ** 2 / (sums**2).sum()))


def overdispersion(poisson: Estimate, X: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Pearson's dispersion, and the p-value of Dean's test that the variance exceeds the mean."""
    means = poisson.expected(X)
    df = max(len(y) - poisson.roots.shape[1], 1)
    z = ((y - means) ** 2 * len(y) / df - y).sum() / np.sqrt(2 * (means**2).sum())
    return float(poisson.residuals @ poisson.residuals / df), float(special.ndtr(-z))


def _zeros(fit: Estimate, X: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    alpha = fit.extras.get("alpha", 1e-9)
    chances = np.exp(-np.log1p(alpha * fit.expected(X)) / alpha)
    return int((y == 0).sum()), float(chances.sum())


def parallel_p(X: np.ndarray, rows: Rows) -> float | None:
    """Brant's idea: a logistic fit at each well-filled cut, and a test that their slopes agree."""
    Z, _ = whitened(X)
    least = ROWS_PER_COLUMN * Z.shape[1]
    cuts = [cut for cut in np.unique(rows.y) if least <= (rows.y > cut).sum() <= len(Z) - least]
    units = np.arange(len(Z)) if rows.is_series else rows.units
    slopes = []
    try:
        for cut in cuts:
            fit = fit_by("logistic", Z, (rows.y > cut).astype(float), units)
            moves = pd.DataFrame(row_shifts(fit) @ fit.back.T).groupby(units).sum().to_numpy()
            slopes.append(np.vstack([fit.values, moves])[:, 1:])
    except Unfittable, np.linalg.LinAlgError:
        return None
    if len(slopes) < 2:
        return None
    gaps = np.hstack([later - earlier for earlier, later in pairwise(slopes)])
    if len(gaps) < 5 * gaps.shape[1]:
        return None
    chi2 = gaps[0] @ np.linalg.pinv(gaps[1:].T @ gaps[1:]) @ gaps[0]
    return float(special.chdtrc(gaps.shape[1], chi2))


def cook_distances(fit: Estimate) -> np.ndarray:
    """How far all coefficients together move when each row is left out."""
    shifts = row_shifts(fit)
    moved = ((shifts @ (fit.roots.T @ fit.roots)) * shifts).sum(axis=1)
    return moved / (fit.roots.shape[1] * fit.dispersion)


def check(fit: Estimate, X: np.ndarray | None, linear: np.ndarray, rows: Rows) -> Checks:
    """`linear` is the predictor before any link. A curve has no design matrix."""
    y = rows.y
    found: dict[str, Any] = {}
    if fit.family in ("logistic", "ordinal"):
        fewest = len(y) - np.unique(y, return_counts=True)[1].max()
        found["events_per_coefficient"] = fewest / max(len(fit.values) - 1, 1)
    if len(y) - fit.roots.shape[1] < LEAST_CHECKED:
        return Checks(**found)
    found["largest_cook"] = cook_distances(fit).max()
    found["curvature_p"] = curvature_p(fit, linear, rows)
    if rows.is_series:
        found["durbin_watson"] = (np.diff(fit.residuals) ** 2).sum() / (fit.residuals**2).sum()
    if fit.family == "linear":
        standard = fit.residuals / fit.residuals.std()
        found["equal_variance_p"] = equal_variance_p(fit, linear)
        found["normality_p"] = stats.shapiro(thinned(standard, 5_000)).pvalue
        found["skewness"] = stats.skew(standard)
    elif X is not None and fit.family == "ordinal":
        found["parallel_p"] = parallel_p(X, rows)
    elif X is not None and fit.family != "logistic":
        found["zeros"] = _zeros(fit, X, y)
    return Checks(
        **{
            key: value
            for key, value in found.items()
            if value is not None and np.isfinite(value).all()
        }
    )


def diagnostic_points(fit: Estimate, expected: np.ndarray, y: np.ndarray) -> tuple[Points, Points]:
    """Residuals against fitted values, and against normal quantiles. Classes and counts go in bins."""
    if fit.family != "linear":
        bins = np.array_split(
            np.argsort(expected, kind="stable"), min(N_BINS, max(len(y) // 10, 2))
        )
        return [(expected[rows].mean(), y[rows].mean()) for rows in bins], []
    chosen = np.unique(np.linspace(0, len(y) - 1, MOST_POINTS).astype(int))
    normal = special.ndtri((chosen + 0.5) / len(y))
    ordered = np.sort(fit.residuals)[chosen] / fit.residuals.std()
    return list(zip(expected[chosen], (y - expected)[chosen], strict=True)), list(
        zip(normal, ordered, strict=True)
    )
