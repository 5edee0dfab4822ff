"""The team's own weights: as numbers, or as an AHP matrix of comparisons."""

from typing import Any

import numpy as np

from reportgen.errors import quoted, refusal
from reportgen.kinds.rank.portable.weighting import ahp_weights
from reportgen.kinds.rank.records import Consistency
from reportgen.reading.names import find_column

# Saaty's mean consistency index of random matrices, for 1 to 15 indicators.
RANDOM_INDEX = (0, 0, 0.58, 0.90, 1.12, 1.24, 1.32, 1.41, 1.45, 1.49, 1.51, 1.48, 1.56, 1.57, 1.59)
# 0.33 stands for 1/3, and 0.17 for 1/6.
RECIPROCAL_TOLERANCE = 0.05


def stated_weights(stated: Any, names: list[str]) -> tuple[dict[str, float], Consistency | None]:
    """They add up to 1. There are none for a weighting that is worked out from the data."""
    if isinstance(stated, str):
        return {}, None
    if isinstance(stated, dict):
        by_name = {find_column(name, names): weight for name, weight in stated.items()}
        stated = [by_name[name] for name in names if name in by_name]
    if len(stated) != len(names) or not any(stated):
        raise refusal(
            f"`weights` needs one entry, or one row of a matrix, for each of {quoted(names)}, and not all 0.",
            f"weights 须为 {quoted(names)} 各给一个数或矩阵的一行，且不能全为 0。",
        )
    if isinstance(stated[0], list):
        return _from_comparisons(_reciprocal(stated, names), names)
    return {name: weight / sum(stated) for name, weight in zip(names, stated, strict=True)}, None


def _reciprocal(rows: list[list[float]], names: list[str]) -> np.ndarray:
    """The matrix, with each entry below 1 made the exact reciprocal of its mirror."""
    if any(len(row) != len(names) for row in rows) or len(names) > len(RANDOM_INDEX):
        raise refusal(
            f"An AHP matrix is square, and compares at most {len(RANDOM_INDEX)} indicators.",
            f"AHP 判断矩阵须为方阵，且至多比较 {len(RANDOM_INDEX)} 个指标。",
        )
    matrix = np.array(rows)
    for row, column in np.argwhere(np.abs(matrix * matrix.T - 1) > RECIPROCAL_TOLERANCE):
        pair = f"({row + 1}, {column + 1})", f"({column + 1}, {row + 1})"
        raise refusal(
            f"In the AHP matrix, the entry {pair[0]} must be 1 divided by the entry {pair[1]}.",
            f"AHP 判断矩阵中，元素 {pair[0]} 须为元素 {pair[1]} 的倒数。",
        )
    return np.where(matrix < matrix.T, 1 / matrix.T, matrix)


def _from_comparisons(matrix: np.ndarray, names: list[str]) -> tuple[dict[str, float], Consistency]:
    weights, eigenvalue = ahp_weights(matrix)
    n = len(names)
    index = max(eigenvalue - n, 0) / max(n - 1, 1)
    random_index = RANDOM_INDEX[n - 1]
    misfit = matrix * weights / weights[:, None]
    first, second = sorted(np.unravel_index(misfit.argmax(), misfit.shape))
    consistency = Consistency(
        matrix=matrix.tolist(),
        eigenvalue=eigenvalue,
        index=index,
        random_index=random_index,
        ratio=index / random_index if random_index else 0,
        worst_pair=(names[first], names[second]),
    )
    return dict(zip(names, weights.tolist(), strict=True)), consistency
