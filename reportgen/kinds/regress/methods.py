"""The fits and the standard errors, by the names that results record."""

import warnings
from collections.abc import Callable
from importlib import import_module

import numpy as np

from reportgen.errors import InputError, say
from reportgen.kinds.regress.portable import least_squares, uncertainty
from reportgen.kinds.regress.portable.estimates import Estimate, whitened
from reportgen.kinds.regress.portable.uncertainty import Spread
from reportgen.kinds.regress.records import Errors

ERRORS: dict[Errors, Callable[[Estimate, np.ndarray], Spread]] = {
    "classical": uncertainty.classical_errors,
    "robust": uncertainty.robust_errors,
    "clustered": uncertainty.clustered_errors,
    "serial": uncertainty.serial_errors,
}


class Unfittable(InputError):
    """These rows give no equation. For one value of `by`, the others go on."""

    def __init__(self, reason: str, english: str, chinese: str) -> None:
        super().__init__(say(english, chinese))
        self.reason = reason


def not_converged() -> Unfittable:
    """The refusal of a fit that has no trustworthy numbers."""
    return Unfittable(
        "not_converged",
        "The fit does not converge, so there is no equation to print. Use fewer terms, or merge rare "
        "values. For a curve, give first guesses as `start`, "
        "count years from the first, as in (year - 2000), and check that no parameter can stand in for another.",
        "拟合不收敛，因此没有可用的方程。请减少项数或合并罕见的取值；"
        "拟合曲线时，可用 start 给出初始值，把年份改写为 (year - 2000) 等形式，并检查各参数是否可以相互替代。",
    )


def fit_by(
    method: str, X: np.ndarray, y: np.ndarray, units: np.ndarray, parts: tuple[int, ...] = ()
) -> Estimate:
    """`units` are the rows' subjects, or their series."""
    module = least_squares
    if method not in ("linear", "mixed", "serial"):
        # Only these need statsmodels, which takes a while to import.
        module = import_module("reportgen.kinds.regress.portable.likelihoods")
    Z, back = whitened(X, parts)
    try:
        # Importing statsmodels switches its warnings on again.
        with warnings.catch_warnings(action="ignore"):
            return getattr(module, f"{method}_fit")(Z, y, back, units)
    except (np.linalg.LinAlgError, ValueError) as error:
        raise not_converged() from error
