"""Conditions on the user's own columns: deriving, merging, applying and recording them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.kinds.predict.portable.features import Feature
from reportgen.reading.cells.dates import day_text
from reportgen.results.conditions import Condition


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
        x = X[:, self.column]
        inside = (
            (x > self.low) & (x <= self.high)
            if self.levels is None
            else np.isin(x, list(self.levels))
        )
        return np.where(np.isnan(x), self.missing, inside)

    def __and__(self, other: "Region") -> "Region":
        return replace(
            self,
            low=max(self.low, other.low),
            high=min(self.high, other.high),
            levels=None if self.levels is None else self.levels & (other.levels or frozenset()),
            unseen=self.unseen and other.unseen,
            missing=self.missing and other.missing,
        )

    def record(self, features: list[Feature], X: np.ndarray) -> Condition:
        """Missing values are mentioned only if the table has some in this column."""
        feature = features[self.column]
        missing = self.missing and bool(np.isnan(X[:, self.column]).any())
        if self.levels is None:
            present = self.low < self.high
            low, high = (_bound(end, feature) if present else None for end in (self.low, self.high))
            return Condition(
                feature=feature.name, low=low, high=high, missing=missing, present=present
            )
        inside = [level for at, level in enumerate(feature.levels) if at in self.levels]
        outside = [level for at, level in enumerate(feature.levels) if at not in self.levels]
        return Condition(
            feature=feature.name,
            levels=inside,
            excluded=outside if self.unseen and len(outside) < len(inside) else None,
            missing=missing,
            present=bool(inside),
        )


def _bound(value: float, feature: Feature) -> Any:
    if math.isinf(value):
        return None
    return day_text(value) if feature.kind == "date" else value


def merged(path: list[Region]) -> list[Region]:
    by_column: dict[int, Region] = {}
    for region in path:
        by_column[region.column] = by_column.get(region.column, region) & region
    return list(by_column.values())


def shortest_between(below: float, above: float, feature: Feature) -> float:
    """The shortest decimal t with below <= t < above. Rounding further would move rows."""
    middle = (below + above) / 2
    if feature.kind == "date":
        return next(
            (t for t in (math.floor(middle), math.ceil(below)) if below <= t < above), middle
        )
    for parts in (1, 6, 60, 360, 3600, 3_600_000) if feature.is_time else ():
        for count in (round(middle * parts), math.floor(middle * parts)):
            if below <= count / parts < above:
                return count / parts
    for digits in range(min(-math.floor(math.log10(above - below)) - 1, 0), 330):
        nearest = round(middle, digits)
        for candidate in (nearest, round(nearest - 10.0**-digits, digits)):
            if below <= candidate < above:
                return float(candidate) + 0.0
    return below
