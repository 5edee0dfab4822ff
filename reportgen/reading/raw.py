"""A table whose columns have names, but no types yet."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd

from reportgen.portable.thinning import spaced
from reportgen.results.preparation import Source

SAMPLED_CELLS = 1_000


class RawColumn(Protocol):
    """A column's untyped cells, however they are stored."""

    def sample(self) -> np.ndarray:
        """Cells from all along the column, as written."""

    def numbers(self) -> np.ndarray | None:
        """The column at C speed, if it holds nothing but finite numbers and blanks."""

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place among the distinct cells, and those cells in the order first seen."""


@dataclass(frozen=True)
class RawTable:
    """The samples of a table by column, and where they lie in the file."""

    columns: dict[str, RawColumn]
    positions: dict[str, int]
    rows: np.ndarray
    """Each row's number in the file."""
    source: Source
    rows_in_files: np.ndarray | None = None
    """Where stacking or melting has numbered the rows anew, the numbers that they had."""

    def with_names(self, names: list[str]) -> RawTable:
        """The same table, with these names for its columns in their order."""
        return replace(
            self,
            columns=dict(zip(names, self.columns.values(), strict=True)),
            positions=dict(zip(names, self.positions.values(), strict=True)),
        )


@dataclass(frozen=True)
class Cells:
    """A column of floats, or of Python objects with "" for a blank."""

    cells: np.ndarray

    def sample(self) -> np.ndarray:
        """Evenly spaced cells."""
        return spaced(self.cells, SAMPLED_CELLS)

    def numbers(self) -> np.ndarray | None:
        """The cells as floats; None unless each is a finite number or blank."""
        if self.cells.dtype.kind == "f":
            return None if np.isinf(self.cells).any() else self.cells
        blank = self.cells == ""
        try:
            numbers = np.where(blank, np.nan, self.cells).astype(float)
        except ValueError, TypeError, OverflowError:
            return None
        return numbers if (np.isfinite(numbers) | blank).all() else None

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place among the distinct cells, and those cells."""
        return pd.factorize(self.cells, use_na_sentinel=False)


@dataclass(frozen=True)
class Stacked:
    """A column that was read in parts."""

    parts: list[RawColumn]

    def sample(self) -> np.ndarray:
        """The samples of all parts."""
        return np.concatenate([part.sample() for part in self.parts])

    def numbers(self) -> np.ndarray | None:
        """The cells as floats; None as soon as one part holds anything else."""
        found = []
        for part in self.parts:
            numbers = part.numbers()
            if numbers is None:
                return None
            found.append(numbers)
        return np.concatenate(found)

    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place among the distinct cells of all parts together, and those cells."""
        return self._distinct

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, np.ndarray]:
        part_codes = []
        part_cells = []
        for part in self.parts:
            codes, cells = part.distinct()
            part_codes.append(codes)
            part_cells.append(cells)
        places, merged = Cells(np.concatenate(part_cells)).distinct()
        # For each part, where its distinct cells stand among the merged ones.
        lookups = np.split(places, np.cumsum([len(cells) for cells in part_cells[:-1]]))
        codes = np.concatenate(list(map(np.take, lookups, part_codes, strict=True)), dtype=np.int32)
        return codes, merged
