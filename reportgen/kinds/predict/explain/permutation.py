"""Permutation importance of the original columns, on held-out rows."""

import numpy as np

from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem

ROWS_AT_ONCE = 20_000


def shuffles(n_rows: int, repeats: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permuted(np.tile(np.arange(n_rows), (repeats, 1)), axis=1)


def permutation_losses(
    problem: Problem, held_out: HeldOut, columns: list[int], repeats: int
) -> np.ndarray:
    """(columns, repeats): how much worse the score gets when that column is shuffled."""
    intact, n_rows = held_out.predict(), len(held_out.y)
    order, reference = shuffles(n_rows, repeats, problem.seed), problem.score(held_out.y, intact)
    losses = []
    # Several columns share one call to predict, whose overhead is large for a forest.
    size = max(ROWS_AT_ONCE // (n_rows * repeats), 1)
    for start in range(0, len(columns), size):
        changes = [_changes(held_out.X, column, order) for column in columns[start : start + size]]
        rows, altered = (np.concatenate([change[at] for change in changes]) for at in (0, 1))
        pool = Prediction.joined([intact, held_out.predict(altered, rows)]) if len(rows) else intact
        offset = n_rows
        for own_rows, _, position in changes:
            picked = pool[np.where(position < 0, np.arange(n_rows), offset + position)]
            losses.append(problem.sign * (reference - problem.score(held_out.y, picked)))
            offset += len(own_rows)
    return np.array(losses).reshape(len(columns), repeats)


def _changes(X: np.ndarray, column: int, order: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each distinct altered row once: a two-level column needs one prediction per row, not ten.

    Gives the rows' numbers, the altered rows, and for every repeat and row its position among
    them, or -1 where the shuffle left the value as it was.
    """
    values, codes = np.unique(X[:, column], return_inverse=True)
    changed = codes[order] != codes
    pairs = (np.arange(len(X)) * len(values) + codes[order])[changed]
    distinct, inverse = np.unique(pairs, return_inverse=True)
    rows, new = np.divmod(distinct, len(values))
    altered = X[rows]
    altered[:, column] = values[new]
    position = np.full(order.shape, -1)
    position[changed] = inverse
    return rows, altered, position
