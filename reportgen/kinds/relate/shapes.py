"""Checks the conditions of the tests. What is found out about a variable is remembered."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import special, stats

from reportgen.kinds.relate.portable.samples import Variable
from reportgen.portable.thinning import thinned

# A check on fewer values than this would pass almost anything.
LEAST_CHECKED = 8
NORMAL_P = 0.05
# From so many values on, a mean is close to normal unless the tails are long.
MANY = 30
MOST_SKEWNESS = 1.0
MOST_KURTOSIS = 3.0
# Large samples fail any test of normality, so their shape decides.
BELL_SKEWNESS = 0.3
BELL_KURTOSIS = 0.7
LEAST_BELL_VALUES = 10
# Lenient, since taking time into account needlessly costs little.
SERIAL_Z = 1.3
TREND_P = 0.1


def _skewness_and_kurtosis(values: np.ndarray) -> tuple[float, float]:
    standard = (values - values.mean()) / values.std()
    squares = standard * standard
    return abs(float((squares * standard).mean())), float((squares * squares).mean() - 3)


def _passes_shapiro(values: np.ndarray) -> bool:
    standard = (values - values.mean()) / values.std()
    return bool(stats.shapiro(thinned(standard, 5_000)).pvalue > NORMAL_P)


@dataclass
class Shapes:
    """The checks, for variables without gaps."""

    _known: WeakKeyDictionary[Variable, dict[str, Any]] = field(default_factory=WeakKeyDictionary)

    def _once(self, variable: Variable, check: str, work: Callable[[], Any]) -> Any:
        found = self._known.setdefault(variable, {})
        if check not in found:
            found[check] = work()
        return found[check]

    def has_normal_mean(self, values: np.ndarray) -> bool:
        """Whether a t test can be trusted for this group."""
        if len(values) < LEAST_CHECKED or len(np.unique(values)) < LEAST_CHECKED:
            return False
        if len(values) < MANY:
            return _passes_shapiro(values)
        skewness, kurtosis = _skewness_and_kurtosis(values)
        return skewness < MOST_SKEWNESS and kurtosis < MOST_KURTOSIS

    def is_normal(self, variable: Variable) -> bool:
        """Whether its values are bell-shaped, as Pearson's interval needs."""

        def check() -> bool:
            if len(variable.distinct) < LEAST_BELL_VALUES:
                return False
            skewness, kurtosis = _skewness_and_kurtosis(variable.values)
            is_bell = skewness < BELL_SKEWNESS and abs(kurtosis) < BELL_KURTOSIS
            return is_bell or _passes_shapiro(variable.values)

        return self._once(variable, "normal", check)

    def autocorrelation(self, variable: Variable) -> float:
        """How much its ranks resemble those of the row before."""
        basis = variable.ranked.basis
        return self._once(
            variable, "serial", lambda: (basis[1:] * basis[:-1]).sum() / basis.shape[1]
        )

    def follows(self, variable: Variable, times: Variable) -> bool:
        """Whether it has a trend, or neighbouring rows are alike."""

        def check() -> bool:
            basis = variable.ranked.basis
            n, width = basis.shape
            trend = (n - 1) * ((times.ranked.basis.T @ basis) ** 2).sum()
            is_serial = (self.autocorrelation(variable) + 1 / n) * np.sqrt(n * width) > SERIAL_Z
            return bool(is_serial or special.chdtrc(width, trend) < TREND_P)

        return self._once(variable, "follows", check)
