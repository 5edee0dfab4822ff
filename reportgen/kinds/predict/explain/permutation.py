"""Permutation importance of the original columns, on held-out rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem

ROWS_AT_ONCE = 20_000


class AlteredRows(NamedTuple):
    """The distinct rows that the shuffles of one column make."""

    rows: np.ndarray
    """The number of the row that each was made from."""
    X: np.ndarray
    positions: np.ndarray
    """(repeats, rows): the position in `X`, or -1 where the shuffle left the value as it was."""


def shuffles(n_rows: int, repeats: int, seed: int) -> np.ndarray:
    """(repeats, rows): a random order of the rows for each repeat."""
    return np.random.default_rng(seed).permuted(np.tile(np.arange(n_rows), (repeats, 1)), axis=1)


def permutation_losses(
    problem: Problem, held_out: HeldOut, columns: Sequence[int | list[int]], repeats: int
) -> np.ndarray:
    """(columns, repeats): how much worse the score gets when that column is shuffled.

    The columns of an inner list are shuffled together, so that they still fit each other.
    """
    n_rows = len(held_out.y)
    intact = held_out.predict()
    intact_score = problem.score(held_out.y, intact)
    order = shuffles(n_rows, repeats, problem.seed)
    losses = []
    # Several columns share one call to predict, whose overhead is large for a forest.
    size = max(ROWS_AT_ONCE // (n_rows * repeats), 1)
    for start in range(0, len(columns), size):
        batch = [_altered(held_out.X, column, order) for column in columns[start : start + size]]
        pool = _pooled_predictions(intact, held_out, batch)
        offset = n_rows
        for altered in batch:
            places = np.where(altered.positions < 0, np.arange(n_rows), offset + altered.positions)
            losses.append(problem.sign * (intact_score - problem.score(held_out.y, pool[places])))
            offset += len(altered.rows)
    return np.array(losses).reshape(len(columns), repeats)


def _pooled_predictions(
    intact: Prediction, held_out: HeldOut, batch: list[AlteredRows]
) -> Prediction:
    """The predictions of the intact rows, followed by those of each column's altered rows."""
    rows = np.concatenate([altered.rows for altered in batch])
    if not len(rows):
        return intact
    X = np.concatenate([altered.X for altered in batch])
    return Prediction.joined([intact, held_out.predict(X, rows)])


def _altered(X: np.ndarray, column: int | list[int], order: np.ndarray) -> AlteredRows:
    """Each distinct altered row once: a two-level column needs one prediction per row, not ten."""
    cells = X[:, column].reshape(len(X), -1)
    _, firsts, codes = np.unique(
        np.nan_to_num(cells, nan=np.inf), axis=0, return_index=True, return_inverse=True
    )
    values = X[firsts][:, column]
    changed = codes[order] != codes
    # One number for each pair of a row and its new value.
    pairs = (np.arange(len(X)) * len(values) + codes[order])[changed]
    distinct, inverse = np.unique(pairs, return_inverse=True)
    rows, new = np.divmod(distinct, len(values))
    altered = X[rows]
    altered[:, column] = values[new]
    positions = np.full(order.shape, -1)
    positions[changed] = inverse
    return AlteredRows(rows, altered, positions)
