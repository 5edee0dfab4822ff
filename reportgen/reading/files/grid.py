"""A sheet or a text file as untyped cells in their places."""

from dataclasses import dataclass, field

import numpy as np

from reportgen import limits
from reportgen.results.preparation import Source


@dataclass(frozen=True)
class Grid:
    """An empty cell is ""."""

    cells: np.ndarray
    source: Source
    widths: np.ndarray | None = None
    """Fields on each line of a text file."""
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)
    n_omitted: int = 0
    """Ordinary rows of a long text file, which were read apart."""
    some_omitted: np.ndarray | None = None


def check_size(rows: int, columns: int) -> None:
    limits.ROWS.check(rows)
    limits.COLUMNS.check(columns)
    limits.CELLS.check(rows * columns)
