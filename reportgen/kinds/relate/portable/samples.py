"""Two columns as a test takes them, and what a test gives back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, stats

from reportgen.portable.columns import level_codes, numbers_of


@dataclass(frozen=True, eq=False)
class Variable:
    """A column as numbers, with NaN for a gap. A category's number its levels from 1."""

    values: np.ndarray
    is_category: bool = False

    @cached_property
    def is_known(self) -> np.ndarray:
        """For each row, whether it has a value."""
        return ~np.isnan(self.values)

    @cached_property
    def distinct(self) -> np.ndarray:
        """Its different values, in order."""
        return np.unique(self.values)

    @cached_property
    def codes(self) -> np.ndarray:
        """Each row's place among the different values."""
        return np.searchsorted(self.distinct, self.values)

    @cached_property
    def ranked(self) -> Variable:
        """Ranks in place of numbers. Ties share the mean of theirs."""
        return self if self.is_category else Variable(stats.rankdata(self.values))

    @cached_property
    def columns(self) -> np.ndarray:
        """One column for a number, and one for each level but the last for a category."""
        if self.is_category:
            return (self.values[:, None] == self.distinct[:-1]).astype(float)
        return self.values[:, None]

    @cached_property
    def basis(self) -> np.ndarray:
        """The same, centred and made orthonormal."""
        return unit_columns(self.columns)

    @cached_property
    def bent(self) -> np.ndarray:
        """The same for its ranks and their square."""
        return unit_columns(self.ranked.basis ** np.array([1, 2]))

    def at(self, rows: np.ndarray) -> Variable:
        """Only these rows."""
        return replace(self, values=self.values[rows])


def variable_of(column: pd.Series, levels: list[str] | None, is_ordered: bool = False) -> Variable:
    """With levels it is a category, unless their order makes a scale of them."""
    if levels is None:
        return Variable(numbers_of(column))
    return Variable(1 + level_codes(column, levels), not is_ordered or len(levels) <= 2)


def unit_columns(columns: np.ndarray) -> np.ndarray:
    """Centred, orthonormal columns that span the same space. A single one keeps its sign."""
    centred = columns - columns.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    scaled = centred[:, lengths > 0] / lengths[lengths > 0]
    return scaled if scaled.shape[1] < 2 else linalg.orth(scaled, 1e-9)


@dataclass(frozen=True)
class Sample:
    """Two variables. Where one forms groups for the other, that is the second."""

    first: Variable
    second: Variable
    controls: tuple[Variable, ...] = ()
    subjects: Variable | None = None
    times: Variable | None = None
    strands: Variable | None = None
    # Rows in one cluster, or neighbours in a series, are not independent.
    clusters: Variable | None = None
    is_series: bool = False

    def changed(self, change: Callable[[Variable], Variable]) -> Sample:
        """The sample with the same change made to each of its variables."""
        fields: dict[str, Any] = {
            name: change(item) for name, item in vars(self).items() if isinstance(item, Variable)
        }
        return replace(self, controls=tuple(map(change, self.controls)), **fields)

    def at(self, rows: np.ndarray) -> Sample:
        """Only the rows that are marked."""
        return self if rows.all() else self.changed(lambda variable: variable.at(rows))

    def complete(self) -> Sample:
        """The rows that have both variables and all controls."""
        known = self.first.is_known & self.second.is_known
        for control in self.controls:
            known = known & control.is_known
        return self.at(known)

    def typed(self, are_categories: list[bool]) -> Sample:
        """With each variable as a category or a number. A lone category comes second."""
        pair = [self.first, self.second]
        for place, is_category in enumerate(are_categories):
            if is_category != pair[place].is_category:
                pair[place] = Variable(pair[place].values, is_category)
        first, second = reversed(pair) if are_categories == [True, False] else pair
        return replace(self, first=first, second=second)

    def split(self) -> list[np.ndarray]:
        """The first variable's values, for each value of the second."""
        return [self.first.values[self.second.values == value] for value in self.second.distinct]


class Outcome(NamedTuple):
    """A test's result, with the size of the effect and its 95% interval."""

    statistic: float | None
    df: tuple[float, ...]
    p: float
    effect: float | None = None
    interval: tuple[float, float] | None = None
    # The standard error of a correlation, on Fisher's z scale.
    z_error: float | None = None
    is_simulated: bool = False
