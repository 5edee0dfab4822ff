"""Turns indicators so that more is better, weights them, and scores the rows by TOPSIS."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from reportgen.portable.columns import level_codes, numbers_of


def indicator_values(table: pd.DataFrame, scales: dict[str, list[str]]) -> pd.DataFrame:
    """The rows that have every indicator, as numbers. Ordered levels count from 1."""
    columns = {}
    for name in table:
        is_ordered = name in scales
        columns[name] = (
            level_codes(table[name], scales[name]) + 1 if is_ordered else numbers_of(table[name])
        )
    return pd.DataFrame(columns, table.index).dropna()


def oriented(x: np.ndarray, better: Any) -> np.ndarray:
    """More is better, and nothing is negative. `better` is high, low, a value or a range."""
    if better == "high":
        return x - min(x.min(), 0)
    if better == "low":
        return x.max() - x
    least, most = np.broadcast_to(better, 2)
    off = np.maximum(np.maximum(least - x, x - most), 0)
    return 1 - off / (off.max() or 1)


def varies(x: np.ndarray) -> np.ndarray:
    """Per column, whether it differs between the rows by more than rounding."""
    return np.ptp(x, axis=0) > 1e-12 * np.abs(x).max(axis=0)


def min_max(x: np.ndarray) -> np.ndarray:
    """Each column from 0 to 1."""
    return (x - x.min(axis=0)) / np.ptp(x, axis=0)


def unit_length(x: np.ndarray) -> np.ndarray:
    """Each column divided by the root of its sum of squares."""
    return x / np.linalg.norm(x, axis=0)


def closeness(z: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's score, and its distances from the best and the worst of every indicator."""
    from_best = np.sqrt((z - z.max(axis=0)) ** 2 @ weights**2)
    from_worst = np.sqrt((z - z.min(axis=0)) ** 2 @ weights**2)
    return (from_worst / (from_best + from_worst)).round(10), from_best, from_worst


def ranks_of(scores: np.ndarray) -> np.ndarray:
    """From 1 for the best. Equal scores share the better rank."""
    return rankdata(-scores, "min").astype(int)


def rank_ranges(
    z: np.ndarray, weights: np.ndarray, n_draws: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Nine times in ten, a rank lies between these when each weight moves by up to 30% at random."""
    factors = np.random.default_rng(seed).uniform(0.7, 1.3, (n_draws, len(weights)))
    ranks = np.array([ranks_of(closeness(z, weights * factor)[0]) for factor in factors], np.int32)
    return np.quantile(ranks, 0.05, axis=0, method="lower"), np.quantile(
        ranks, 0.95, axis=0, method="higher"
    )
