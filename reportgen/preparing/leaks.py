"""Finds columns that give the target by a formula, and rows that are copies of each other."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.portable.columns import copy_numbers
from reportgen.portable.thinning import spaced

SAMPLED_ROWS = 3_000
# One mistyped row must not hide a formula.
EXACT_SHARE = 0.98
# The squares of larger numbers overflow.
LARGEST = 1e150
# Shares of the target's own spread: how far off a sum and a product may be, and how little a
# column may contribute to either.
SUM_TOLERANCE = 1e-6
PRODUCT_TOLERANCE = 0.02
LEAST_CONTRIBUTION = 1e-3
CLOSE_SHARE = EXACT_SHARE - 0.03
# With less than this, a formula could fit by chance.
LEAST_TARGET_VALUES = 5
LEAST_SUM_ROWS = 8
LEAST_PRODUCT_ROWS = 10
SPARE_ROWS = 5
# A factor must be neither zero nor blank in more than this share of the rows.
NONZERO_SHARE = 0.9
LARGEST_POWER = 3
POWER_PAIRS = ((1, 1), (1, -1), (-1, -1), (1, 2), (1, -2), (2, -1))
PROBE_ROWS = 3
MOST_PARTNERS = 8
RANK_TOLERANCE = 1e-7


@dataclass(frozen=True)
class TargetParts:
    """The columns that give the target by a formula; none if there is no such formula."""

    columns: dict[str, int] = field(default_factory=dict)
    """Each column's sign in the sum, or its power in the product."""
    form: Literal["sum", "product"] = "sum"


def target_parts(numbers: pd.DataFrame, target: pd.Series) -> TargetParts:
    """Columns whose signed sum, product or ratio is the target, give or take a constant."""
    numbers = spaced(numbers, SAMPLED_ROWS)
    is_usable = (numbers.notna().mean() > 0.5) & (numbers.abs().max() < LARGEST)
    numbers = numbers.loc[:, is_usable]
    X = numbers.to_numpy(float)
    y = spaced(target.to_numpy(), SAMPLED_ROWS)
    if not X.size or len(np.unique(y)) < LEAST_TARGET_VALUES or np.abs(y).max() >= LARGEST:
        return TargetParts()
    for signs in [*_short_sums(X, y), *_fitted_sums(X, y, largest=1)]:
        if _is_exact_sum(X, y, signs):
            return TargetParts(_by_name(numbers.columns, signs), "sum")
    return TargetParts(_by_name(numbers.columns, _product_powers(X, y)), "product")


def _by_name(names: pd.Index, weights: np.ndarray) -> dict[str, int]:
    return {names[column]: int(weights[column]) for column in np.flatnonzero(weights)}


def _product_powers(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """In logarithms a product is a sum. Zeros if no product of two or more columns fits."""
    found = np.zeros(X.shape[1])
    nonzero_rows = np.abs(y) > 0
    with np.errstate(divide="ignore"):
        logs = np.log(np.abs(X[nonzero_rows]))
        log_y = np.log(np.abs(y[nonzero_rows]))
    usable = np.flatnonzero(np.isfinite(logs).mean(axis=0) > NONZERO_SHARE)
    logs = np.where(np.isfinite(logs), logs, np.nan)[:, usable]
    if len(usable) < 2 or len(log_y) < LEAST_PRODUCT_ROWS or not log_y.std():
        return found
    for powers in [*_fitted_sums(logs, log_y, LARGEST_POWER), _best_two_powers(logs, log_y)]:
        if _is_close_product(logs, log_y, powers):
            found[usable] = powers
            break
    return found


def _is_close_product(logs: np.ndarray, log_y: np.ndarray, powers: np.ndarray) -> bool:
    used = np.flatnonzero(powers)
    gaps = log_y - logs[:, used] @ powers[used]
    gaps = gaps[~np.isnan(gaps)]
    # The target was rounded when it was written down.
    is_close = np.abs(gaps - np.median(gaps)) <= PRODUCT_TOLERANCE * log_y.std()
    return len(used) > 1 and len(gaps) >= LEAST_PRODUCT_ROWS and is_close.mean() >= CLOSE_SHARE


def _best_two_powers(logs: np.ndarray, log_y: np.ndarray) -> np.ndarray:
    """The pair that leaves the least variance, from the covariances. Works on wide tables too."""
    centred = np.nan_to_num(logs - np.nanmean(logs, axis=0))
    covariances = centred.T @ centred
    with_target = centred.T @ (log_y - log_y.mean())
    variances = np.diag(covariances)
    least_left = np.inf
    powers = np.zeros(logs.shape[1])
    for first, second in POWER_PAIRS:
        # The variance of y - first * a - second * b, less that of y, for all columns a and b.
        from_first = first * (first * variances - 2 * with_target)
        from_second = second * (second * variances - 2 * with_target)
        left = from_first[:, None] + from_second + 2 * first * second * covariances
        np.fill_diagonal(left, np.inf)
        if left.min() < least_left:
            least_left = left.min()
            best_pair = list(np.unravel_index(left.argmin(), left.shape))
            powers = np.zeros(logs.shape[1])
            powers[best_pair] = first, second
    return powers


def _short_sums(X: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    """One or two signed columns that give the target in a probe row. Works on wide tables too."""
    width = X.shape[1]
    tolerance = SUM_TOLERANCE * np.std(y)
    most_unusual_rows = np.argsort(-np.abs(y - np.median(y)))[:PROBE_ROWS]
    found = {}
    for row in most_unusual_rows:
        # Each column with either sign, then a zero as the partner of a column that stands alone.
        terms = np.nan_to_num(np.r_[X[row], -X[row], 0.0], nan=np.inf)
        order = np.argsort(terms)
        lacking = y[row] - terms
        starts = np.searchsorted(terms[order], lacking - tolerance)
        ends = np.searchsorted(terms[order], lacking + tolerance)
        for first in np.flatnonzero(ends > starts):
            partners = order[starts[first] : ends[first]]
            for second in partners[-MOST_PARTNERS:]:
                chosen = np.zeros(len(terms))
                chosen[[first, second]] = 1
                found[frozenset((first, second))] = chosen[:width] - chosen[width:-1]
    return sorted(found.values(), key=np.count_nonzero)


def _fitted_sums(X: np.ndarray, y: np.ndarray, largest: int) -> list[np.ndarray]:
    """Whole weights up to `largest` for a sum of any length; none without rows to spare."""
    complete = ~np.isnan(X).any(axis=1)
    X = X[complete]
    y = y[complete]
    if len(y) < X.shape[1] + SPARE_ROWS:
        return []
    spread = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    centred = (X - X.mean(axis=0)) / spread
    # A column that earlier ones already span would share out the coefficients.
    unspanned = np.abs(np.diag(np.linalg.qr(centred, mode="r")))
    needed = unspanned > RANK_TOLERANCE * np.sqrt(len(y))
    weights = np.zeros(X.shape[1])
    weights[needed] = np.linalg.lstsq(centred[:, needed], y - y.mean())[0] / spread[needed]
    contributes = np.abs(weights) * spread > LEAST_CONTRIBUTION * y.std()
    whole_weights = np.clip(weights.round(), -largest, largest)
    return [np.where(contributes, whole_weights, 0.0)]


def _is_exact_sum(X: np.ndarray, y: np.ndarray, signs: np.ndarray) -> bool:
    used = np.flatnonzero(signs)
    gaps = y - X[:, used] @ signs[used]
    known = ~np.isnan(gaps)
    if not len(used) or known.sum() < max(LEAST_SUM_ROWS, len(y) / 2):
        return False
    is_usual = y[known] == np.median(y[known])
    fits = np.abs(gaps[known] - np.median(gaps[known])) <= SUM_TOLERANCE * np.std(y)
    return bool(fits.mean() >= EXACT_SHARE and fits[~is_usual].mean() > 0.5)


def duplicate_units(X: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """A number per row that its copies share; None if chance explains the copies."""
    columns = [*X.T, y]
    units = copy_numbers(columns)
    n_copies = count_copies(units)
    if not n_copies:
        return None
    # A coarse table repeats its few combinations even when its columns are shuffled apart.
    rng = np.random.default_rng(0)
    shuffled = [rng.permutation(column) for column in columns]
    n_by_chance = count_copies(copy_numbers(shuffled))
    return units if n_by_chance < n_copies / 2 else None


def count_copies(units: np.ndarray) -> int:
    """How many rows repeat an earlier one, where the distinct rows are numbered from 0."""
    return len(units) - int(units.max()) - 1
