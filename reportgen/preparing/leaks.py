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
# A product may be off by this share of the target's own spread.
ROUNDING_SHARE, LEAST_ROWS = 0.02, 10


@dataclass(frozen=True)
class Parts:
    columns: dict[str, int] = field(default_factory=dict)
    """Each column's sign in the sum, or its power in the product."""
    form: Literal["sum", "product"] = "sum"


def target_parts(numbers: pd.DataFrame, target: pd.Series) -> Parts:
    """Columns whose signed sum, product or ratio is the target, give or take a constant."""
    numbers, y = spaced(numbers, SAMPLED_ROWS), spaced(target.to_numpy(), SAMPLED_ROWS)
    numbers = numbers.loc[:, (numbers.notna().mean() > 0.5) & (numbers.abs().max() < LARGEST)]
    X = numbers.to_numpy(float)
    if not X.size or len(np.unique(y)) < 5 or np.abs(y).max() >= LARGEST:
        return Parts()
    for signs in (*_pairs(X, y), *_fitted(X, y, largest=1)):
        if _is_exact(X, y, signs):
            return Parts({numbers.columns[at]: int(signs[at]) for at in np.flatnonzero(signs)})
    powers = _powers(X, y)
    return Parts({numbers.columns[at]: int(powers[at]) for at in np.flatnonzero(powers)}, "product")


def _powers(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """In logarithms a product is a sum. Zeros if no product of two or more columns fits."""
    found, rows = np.zeros(X.shape[1]), np.abs(y) > 0
    with np.errstate(divide="ignore"):
        logs, target = np.log(np.abs(X[rows])), np.log(np.abs(y[rows]))
    usable = np.flatnonzero(np.isfinite(logs).mean(axis=0) > 0.9)
    logs = np.where(np.isfinite(logs), logs, np.nan)[:, usable]
    if len(usable) < 2 or len(target) < LEAST_ROWS or not target.std():
        return found
    for powers in (*_fitted(logs, target, largest=3), _best_two_powers(logs, target)):
        used = np.flatnonzero(powers)
        gaps = target - logs[:, used] @ powers[used]
        gaps = gaps[~np.isnan(gaps)]
        # The target was rounded when it was written down.
        close = np.abs(gaps - np.median(gaps)) <= ROUNDING_SHARE * target.std()
        if len(used) > 1 and len(gaps) >= LEAST_ROWS and close.mean() >= EXACT_SHARE - 0.03:
            found[usable] = powers
            break
    return found


def _best_two_powers(logs: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The pair that leaves the least variance, from the covariances. Works on wide tables too."""
    centred = np.nan_to_num(logs - np.nanmean(logs, axis=0))
    covariances, with_target = centred.T @ centred, centred.T @ (target - target.mean())
    own, best, powers = np.diag(covariances), np.inf, np.zeros(logs.shape[1])
    for first, second in ((1, 1), (1, -1), (-1, -1), (1, 2), (1, -2), (2, -1)):
        left = first * (first * own - 2 * with_target)[:, None] + second * (
            second * own - 2 * with_target
        )
        left = left + 2 * first * second * covariances
        np.fill_diagonal(left, np.inf)
        if left.min() < best:
            best, powers = left.min(), np.zeros(logs.shape[1])
            powers[list(np.unravel_index(left.argmin(), left.shape))] = first, second
    return powers


def _pairs(X: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    """One or two signed columns that give the target in a probe row. Works on wide tables too."""
    width, found = X.shape[1], {}
    for row in np.argsort(-np.abs(y - np.median(y)))[:3]:
        terms = np.nan_to_num(np.r_[X[row], -X[row], 0.0], nan=np.inf)
        order = np.argsort(terms)
        tolerance = 1e-6 * np.std(y)
        starts, ends = (
            np.searchsorted(terms[order], y[row] - terms + d) for d in (-tolerance, tolerance)
        )
        for first in np.flatnonzero(ends > starts):
            for second in order[starts[first] : ends[first]][-8:]:
                signs = np.zeros(2 * width + 1)
                signs[[first, second]] = 1
                found[frozenset((first, second))] = signs[:width] - signs[width:-1]
    return sorted(found.values(), key=np.count_nonzero)


def _fitted(X: np.ndarray, y: np.ndarray, largest: int) -> list[np.ndarray]:
    """Least squares finds a sum of any length, given more rows than columns."""
    complete = ~np.isnan(X).any(axis=1)
    X, y = X[complete], y[complete]
    if len(y) < X.shape[1] + 5:
        return []
    spread = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    centred = (X - X.mean(axis=0)) / spread
    # A column that earlier ones already span would share out the coefficients.
    needed = np.abs(np.diag(np.linalg.qr(centred, mode="r"))) > 1e-7 * np.sqrt(len(y))
    weights = np.zeros(X.shape[1])
    weights[needed] = np.linalg.lstsq(centred[:, needed], y - y.mean())[0] / spread[needed]
    return [
        np.clip(weights.round(), -largest, largest) * (np.abs(weights) * spread > 1e-3 * y.std())
    ]


def _is_exact(X: np.ndarray, y: np.ndarray, signs: np.ndarray) -> bool:
    used = np.flatnonzero(signs)
    gaps = y - X[:, used] @ signs[used]
    known = ~np.isnan(gaps)
    if not len(used) or known.sum() < max(8, len(y) / 2):
        return False
    usual = y[known] == np.median(y[known])
    same = np.abs(gaps[known] - np.median(gaps[known])) <= 1e-6 * np.std(y)
    return bool(same.mean() >= EXACT_SHARE and same[~usual].mean() > 0.5)


def duplicate_units(X: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """A number per row that its copies share; None if chance explains the copies."""
    columns = [*X.T, y]
    units = copy_numbers(columns)
    copies = len(y) - units.max() - 1
    if not copies:
        return None
    # A coarse table repeats its few combinations even when its columns are shuffled apart.
    rng = np.random.default_rng(0)
    by_chance = len(y) - copy_numbers([rng.permutation(column) for column in columns]).max() - 1
    return units if by_chance < copies / 2 else None
