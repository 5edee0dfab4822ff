"""Finds columns that add up to the target, and rows that are copies of each other."""

import numpy as np
import pandas as pd

from reportgen.thinning import spaced

SAMPLED_ROWS = 3_000
# One mistyped row must not hide a formula.
EXACT_SHARE = 0.98
# The squares of larger numbers overflow.
LARGEST = 1e150


def target_parts(numbers: pd.DataFrame, target: pd.Series) -> dict[str, int]:
    """Columns whose signed sum is the target, give or take a constant."""
    numbers, y = spaced(numbers, SAMPLED_ROWS), spaced(target.to_numpy(), SAMPLED_ROWS)
    numbers = numbers.loc[:, (numbers.notna().mean() > 0.5) & (numbers.abs().max() < LARGEST)]
    X = numbers.to_numpy(float)
    if not X.size or len(np.unique(y)) < 5 or np.abs(y).max() >= LARGEST:
        return {}
    for signs in (*_pairs(X, y), *_fitted(X, y)):
        if _is_exact(X, y, signs):
            return {numbers.columns[at]: int(signs[at]) for at in np.flatnonzero(signs)}
    return {}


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


def _fitted(X: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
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
    return [np.clip(weights.round(), -1, 1) * (np.abs(weights) * spread > 1e-3 * y.std())]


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
    units = _row_codes(columns)
    copies = len(y) - units.max() - 1
    if not copies:
        return None
    # A coarse table repeats its few combinations even when its columns are shuffled apart.
    rng = np.random.default_rng(0)
    by_chance = len(y) - _row_codes([rng.permutation(column) for column in columns]).max() - 1
    return units if by_chance < copies / 2 else None


def _row_codes(columns: list[np.ndarray]) -> np.ndarray:
    frame = pd.DataFrame(dict(enumerate(columns)))
    return pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0]
