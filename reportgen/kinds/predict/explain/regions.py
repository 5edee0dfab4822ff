"""Conditions on the user's own columns: deriving, merging, applying and recording them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.kinds.predict.portable.features import Feature
from reportgen.reading.cells.dates import day_text
from reportgen.results.conditions import Condition

# A time in hours is cut at a whole hour if it can be, or else at ten minutes, one minute, and so on.
PARTS_OF_AN_HOUR = (1, 6, 60, 360, 3600, 3_600_000)
# No float has a digit beyond this decimal place.
MOST_DECIMALS = 330


@dataclass(frozen=True)
class Region:
    """The values of one feature that pass: `low < value <= high`, or a set of levels."""

    column: int
    low: float = -math.inf
    high: float = math.inf
    levels: frozenset[int] | None = None
    unseen: bool = False
    missing: bool = False

    def contains(self, X: np.ndarray) -> np.ndarray:
        """Per row of the feature matrix, whether it passes."""
        x = X[:, self.column]
        return np.where(np.isnan(x), self.missing, self._passes(x))

    def _passes(self, x: np.ndarray) -> np.ndarray:
        if self.levels is None:
            return (x > self.low) & (x <= self.high)
        return np.isin(x, list(self.levels))

    def __and__(self, other: Region) -> Region:
        levels = self.levels
        if levels is not None:
            levels &= other.levels or frozenset()
        return replace(
            self,
            low=max(self.low, other.low),
            high=min(self.high, other.high),
            levels=levels,
            unseen=self.unseen and other.unseen,
            missing=self.missing and other.missing,
        )

    def record(self, features: list[Feature], X: np.ndarray) -> Condition:
        """Missing values are mentioned only if the table has some in this column."""
        feature = features[self.column]
        missing = self.missing and bool(np.isnan(X[:, self.column]).any())
        if self.low >= self.high:  # No number passes.
            return Condition(feature=feature.name, missing=missing, present=False)
        if self.levels is None:
            low = _bound(self.low, feature)
            high = _bound(self.high, feature)
            return Condition(
                feature=feature.name, low=low, high=high, missing=missing, present=True
            )
        inside = [level for code, level in enumerate(feature.levels) if code in self.levels]
        outside = [level for code, level in enumerate(feature.levels) if code not in self.levels]
        return Condition(
            feature=feature.name,
            levels=inside,
            excluded=outside if self.unseen and len(outside) < len(inside) else None,
            missing=missing,
            present=bool(inside),
        )


def _bound(value: float, feature: Feature) -> float | str | None:
    if math.isinf(value):
        return None
    return day_text(value) if feature.kind == "date" else value


def merged(path: Sequence[Region]) -> list[Region]:
    """One region per column, in the order in which the path first meets them."""
    by_column: dict[int, Region] = {}
    for region in path:
        by_column[region.column] = by_column.get(region.column, region) & region
    return list(by_column.values())


def cut_after(values: np.ndarray, position: int, feature: Feature) -> float:
    """The threshold between this one of the sorted distinct values and the next."""
    return shortest_between(float(values[position]), float(values[position + 1]), feature)


def shortest_between(below: float, above: float, feature: Feature) -> float:
    """The shortest decimal t with below <= t < above. Rounding further would move rows."""
    middle = (below + above) / 2
    if feature.kind == "date":
        for day in (math.floor(middle), math.ceil(below)):
            if below <= day < above:
                return day
        return middle
    for candidate in _round_numbers(middle, above - below, feature.is_time):
        if below <= candidate < above:
            return candidate
    return below


def _round_numbers(middle: float, gap: float, is_time: bool) -> Iterator[float]:
    """Numbers near the middle of a gap, the roundest first."""
    if is_time:
        for parts in PARTS_OF_AN_HOUR:
            yield round(middle * parts) / parts
            yield math.floor(middle * parts) / parts
    fewest_decimals = min(-math.floor(math.log10(gap)) - 1, 0)
    for decimals in range(fewest_decimals, MOST_DECIMALS):
        nearest = round(middle, decimals)
        for number in (nearest, round(nearest - 10.0**-decimals, decimals)):
            yield float(number) + 0.0  # Adding zero turns -0.0 into 0.0.
