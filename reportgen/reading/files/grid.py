"""A sheet or a text file as untyped cells in their places."""

from dataclasses import dataclass, field

import numpy as np

from reportgen import limits
from reportgen.results.preparation import Source

# Top, left, bottom and right, from 0.
MergedRange = tuple[int, int, int, int]


@dataclass(frozen=True)
class Grid:
    """The cells of a sheet or a text file, with "" for an empty one."""

    cells: np.ndarray
    source: Source
    widths: np.ndarray | None = None
    """Fields on each line of a text file."""
    merged: list[MergedRange] = field(default_factory=list)
    n_omitted: int = 0
    """Ordinary rows of a long text file, which were read apart."""
    some_omitted: np.ndarray | None = None
    """A sample of those rows."""


def check_size(rows: int, columns: int) -> None:
    """Refuses a table with too many rows, columns or cells."""
    limits.ROWS.check(rows)
    limits.COLUMNS.check(columns)
    limits.CELLS.check(rows * columns)
