"""Tests of two numbers, and of anything else that has a single direction."""

import itertools
from functools import cache

import numpy as np
from scipy import special, stats

from reportgen.kinds.relate.portable.dependence import apart_from, serial_inflation
from reportgen.kinds.relate.portable.samples import Outcome, Sample, Variable, unit_columns


def unexplained(sample: Sample, on_ranks: bool) -> tuple[np.ndarray, np.ndarray, int]:
    """Both variables without what the controls explain, and how many columns those have."""
    # The ranks of a series hide its trend and its steps, so it is ranked only afterwards.
    ranks_first = on_ranks and not sample.is_series
    variables = [sample.first, sample.second, *sample.controls]
    first, second, *controls = [item.ranked if ranks_first else item for item in variables]
    parts = [first.basis, second.basis]
    n_controls = 0
    if controls:
        held = unit_columns(np.hstack([control.columns for control in controls]))
        parts = [apart_from(first, held), apart_from(second, held)]
        n_controls = held.shape[1]
    if not parts[0].size or not parts[1].size:
        raise ZeroDivisionError("Nothing is left of a variable.")
    if on_ranks and sample.is_series:
        for place, variable in enumerate((first, second)):
            if not variable.is_category:
                parts[place] = Variable(parts[place][:, 0].round(12)).ranked.basis
    return parts[0], parts[1], n_controls


def jackknife_error(x: np.ndarray, y: np.ndarray, clusters: np.ndarray) -> float:
    """The standard error of Fisher's z, from leaving out one cluster after another."""
    terms = (np.ones(len(x)), x, y, x * x, y * y, x * y)
    n, sx, sy, sxx, syy, sxy = [term.sum() - np.bincount(clusters, term) for term in terms]
    r = (sxy - sx * sy / n) / np.sqrt((sxx - sx**2 / n) * (syy - sy**2 / n))
    return float(np.sqrt((len(r) - 1) * np.arctanh(r.clip(-0.999999, 0.999999)).var()))


@cache
def all_orders(count: int) -> np.ndarray:
    """Every order of so many rows."""
    return np.array(list(itertools.permutations(range(count))))


def correlation_test(sample: Sample, on_ranks: bool) -> Outcome:
    """A correlation, which is partial if the sample has controls."""
    first, second, n_controls = unexplained(sample, on_ranks)
    x, y = first[:, 0], second[:, 0]
    r = float(np.clip(x @ y, -1, 1).round(14))
    n = len(x) - n_controls
    if n < 4:
        raise ZeroDivisionError("Too few rows are left.")
    z = np.arctanh(np.clip(r, -1 + 1e-15, 1 - 1e-15))
    df = n - 2.0
    t = np.sinh(z) * np.sqrt(df)
    error = np.sqrt((1 + r * r / 2 if on_ranks else 1) / (n - 3))
    quantile = 1.959964
    if abs(r) < 1 and (sample.clusters or sample.is_series):
        clusters = sample.clusters.codes if sample.clusters else np.arange(len(x))
        error = jackknife_error(x, y, clusters) * np.sqrt(len(x) / n)
        df = min(df, int(clusters.max()))
        if sample.is_series:
            inflation = serial_inflation(sample, y - r * x, x)
            error *= np.sqrt(inflation)
            df = max(df / inflation, 2)
        t = z / error
        quantile = special.stdtrit(df, 0.975)
    p = 2 * special.stdtr(df, -abs(t))
    if on_ranks:
        p = max(p, 2 * np.exp(-special.gammaln(len(x) + 1)))  # No order is rarer than this.
    if on_ranks and len(x) <= 8 and not (n_controls or sample.clusters or sample.is_series):
        p = np.mean(np.abs(y[all_orders(len(x))] @ x) >= abs(r) - 1e-9)  # Exact.
    if abs(r) == 1:
        return Outcome(r, (df,), p, r)
    low, high = np.tanh([z - quantile * error, z + quantile * error])
    return Outcome(r, (df,), p, r, (low, high), error)


def pearson_test(sample: Sample) -> Outcome:
    """How closely the values follow a straight line."""
    return correlation_test(sample, on_ranks=False)


def spearman_test(sample: Sample) -> Outcome:
    """How closely the ranks agree."""
    return correlation_test(sample, on_ranks=True)


def biserial_test(sample: Sample) -> Outcome:
    """The ranks' correlation with being in the first of two groups."""
    return correlation_test(sample, on_ranks=True)


def curved_test(sample: Sample) -> Outcome:
    """How much of the first variable's ranks a parabola in the second's explains."""
    share = min(((sample.first.ranked.basis.T @ sample.second.bent) ** 2).sum(), 1 - 1e-12)
    df = len(sample.first.values) - 3
    f = share / 2 / ((1 - share) / df)
    return Outcome(f, (2, df), special.fdtrc(2, df, f), share)


def kendall_test(sample: Sample) -> Outcome:
    """How many more pairs of rows agree in their order than disagree."""
    tau, p = stats.kendalltau(sample.first.values, sample.second.values)
    n = len(sample.first.values)
    if abs(tau) > 1 - 1e-12 or n < 5:
        return Outcome(tau, (), p, tau)
    error = np.sqrt(0.437 / (n - 4))
    low, high = np.tanh(np.arctanh(tau) + np.array([-1.959964, 1.959964]) * error)
    return Outcome(tau, (), p, tau, (low, high), error)


def equal_correlations(correlations: list[float], errors: list[float]) -> tuple[float, float]:
    """Cochran's Q of some groups' correlations, on Fisher's z scale, and its p-value."""
    z = np.arctanh(correlations)
    weights = np.array(errors) ** -2.0
    q = weights @ (z - weights @ z / weights.sum()) ** 2
    return float(q), float(special.chdtrc(len(z) - 1, q))
