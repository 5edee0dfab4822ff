"""A table whose columns have names, but no types yet."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from reportgen.portable.thinning import spaced
from reportgen.results.preparation import Source

SAMPLED_CELLS = 1_000


class RawColumn(Protocol):
    def sample(self) -> np.ndarray:
        """Cells from all along the column, as written."""

    def numbers(self) -> np.ndarray | None:
        """The column at C speed, if it holds nothing but finite numbers and blanks."""

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place among the distinct cells, and those cells in the order first seen."""


@dataclass(frozen=True)
class RawTable:
    columns: dict[str, RawColumn]
    positions: dict[str, int]
    rows: np.ndarray
    """Each row's number in the file."""
    source: Source


@dataclass(frozen=True)
class Cells:
    """A column of floats, or of Python objects with "" for a blank."""

    cells: np.ndarray

    def sample(self) -> np.ndarray:
        return spaced(self.cells, SAMPLED_CELLS)

    def numbers(self) -> np.ndarray | None:
        if self.cells.dtype.kind == "f":
            return None if np.isinf(self.cells).any() else self.cells
        blank = self.cells == ""
        try:
            numbers = np.where(blank, np.nan, self.cells).astype(float)
        except (ValueError, TypeError, OverflowError):
            return None
        return numbers if (np.isfinite(numbers) | blank).all() else None

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        return pd.factorize(self.cells, use_na_sentinel=False)


@dataclass(frozen=True)
class Stacked:
    """A column that was read in parts."""

    parts: list[RawColumn]

    def sample(self) -> np.ndarray:
        return np.concatenate([part.sample() for part in self.parts])

    def numbers(self) -> np.ndarray | None:
        found = []
        for part in self.parts:
            if (numbers := part.numbers()) is None:
                return None
            found.append(numbers)
        return np.concatenate(found)

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        codes, cells = zip(*(part.distinct() for part in self.parts), strict=True)
        places, merged = Cells(np.concatenate(cells)).distinct()
        lookups = np.split(places, np.cumsum([len(own) for own in cells[:-1]]))
        return np.concatenate(list(map(np.take, lookups, codes))), merged
