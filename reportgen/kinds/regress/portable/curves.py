"""Fits a curve of a stated form by least squares."""

from collections.abc import Callable

import numpy as np
from scipy import optimize

from reportgen.kinds.regress.portable.estimates import Estimate


def curve_slopes(curve: Callable[[np.ndarray], np.ndarray], values: np.ndarray) -> np.ndarray:
    """The derivative by each parameter. A tiny imaginary step gives it without rounding error."""
    steps = 1e-20 * np.maximum(np.abs(values), 1e-200)
    slopes = [curve(values + 1j * shift).imag / shift.sum() for shift in np.diag(steps)]
    return np.nan_to_num(np.column_stack(slopes), posinf=0, neginf=0)


def curve_estimate(
    curve: Callable[[np.ndarray], np.ndarray], y: np.ndarray, start: np.ndarray
) -> Estimate:
    """`curve` takes the parameters, and gives a value for each row."""
    result = optimize.least_squares(
        lambda values: np.nan_to_num(curve(values) - y, nan=1e100).clip(-1e100, 1e100),
        start,
        lambda values: curve_slopes(curve, values),
        method="lm",
        x_scale="jac",
        max_nfev=200 * len(start),
        **dict.fromkeys(("xtol", "ftol", "gtol"), 1e-15),
    )
    residuals = -result.fun
    slopes = curve_slopes(curve, result.x)
    scales = np.linalg.norm(slopes, axis=0).clip(1e-300)
    roots, lengths, turn = np.linalg.svd(slopes / scales, full_matrices=False)
    df = max(len(y) - len(start), 1)
    squares = max(residuals @ residuals, 1e-300)
    # At the minimum no parameter can explain any more, and each has an effect of its own.
    is_lowest = ((roots.T @ residuals) ** 2).sum() <= 1e-6 * squares + 1e-26 * (y @ y)
    # Beyond these sizes, a parameter's variance is no number any more.
    is_in_range = scales.min() > 1e-140 and scales.max() < 1e140 and squares < 1e100
    return Estimate(
        "linear",
        result.x,
        turn.T / lengths.clip(1e-300) / scales[:, None],
        roots=roots,
        scores=roots * residuals[:, None],
        residuals=residuals,
        log_likelihood=-len(y) / 2 * (np.log(2 * np.pi * squares / len(y)) + 1),
        df=np.full(len(start), float(df)),
        dispersion=squares / df,
        has_converged=bool(is_lowest and lengths[-1] > 1e-9 and is_in_range),
    )
