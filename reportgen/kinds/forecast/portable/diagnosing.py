"""Tests of a series and of a method's residuals."""

import numpy as np
from scipy import stats
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.stattools import adfuller, kpss

LEAST_TESTED_VALUES = 20


def can_be_tested(values: np.ndarray) -> bool:
    """Whether there are enough values, which do not just lie on a line."""
    if len(values) < LEAST_TESTED_VALUES:
        return False
    return bool(np.ptp(np.diff(values)) > 1e-8 * np.abs(values).max())


def unit_root_tests(values: np.ndarray) -> tuple[float, float, float]:
    """The p-values of ADF and of KPSS, and that of ADF on the changes."""
    standard = (values - values.mean()) / values.std()
    most_lags = min(len(values) // 5, 14)
    on_changes = adfuller(np.diff(standard), most_lags)[1]
    return adfuller(standard, most_lags)[1], kpss(standard)[1], on_changes


def ljung_box(residuals: np.ndarray, period: int, n_fitted: int) -> tuple[int, float]:
    """The number of lags, and the p-value of their being uncorrelated. Ranks resist outliers."""
    n_lags = min(max(10, 2 * period), 24, len(residuals) // 5)
    test = acorr_ljungbox(stats.rankdata(residuals), [n_lags], model_df=n_fitted)
    return n_lags, float(test["lb_pvalue"].iloc[0])
