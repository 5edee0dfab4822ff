"""Finds a feature whose effects in two parts of the rows cancel out in the mean."""

from collections.abc import Iterator

import numpy as np

from reportgen.kinds.predict.explain.regions import Region, cut_after
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records.dependence import Opposition

LEAST_SHARE = 0.1
# Each part needs real rows towards both ends, or its change is the model's guess.
LEAST_ROWS_AT_AN_END = 8
# The two parts must account for most of the differences among the rows' changes.
LEAST_EXPLAINED = 0.5


def opposition(
    row_curves: np.ndarray,
    grid: np.ndarray,
    rows: np.ndarray,
    column: int,
    features: list[Feature],
    flat: float,
) -> Opposition | None:
    """The division by another feature that best parts the rising rows from the falling ones.

    `row_curves` is (grid points, rows): every row's prediction along the column's grid.
    """
    x = rows[:, column]
    if features[column].levels:
        end = int((row_curves - row_curves[0]).var(axis=1).argmax())
        at_ends = (x == grid[0], x == grid[end])
    else:
        end = len(grid) - 1
        middle = (grid[0] + grid[end]) / 2
        at_ends = (x < middle, x > middle)
    changes = row_curves[end] - row_curves[0]
    if (changes > flat).mean() < LEAST_SHARE or (changes < -flat).mean() < LEAST_SHARE:
        return None

    most_explained = LEAST_EXPLAINED * changes.var()
    found = None
    for first, second in _divisions_by_others(column, features, rows):
        in_first = first.contains(rows)
        in_second = second.contains(rows)
        if not (_has_enough_rows(in_first, at_ends) and _has_enough_rows(in_second, at_ends)):
            continue
        first_change = float(changes[in_first].mean())
        second_change = float(changes[in_second].mean())
        explained = in_first.mean() * in_second.mean() * (first_change - second_change) ** 2
        fall, rise = sorted((first_change, second_change))
        if explained > most_explained and fall < -flat and rise > flat:
            most_explained = explained
            rising, falling = (first, second) if first_change > second_change else (second, first)
            conditions = (rising.record(features, rows), falling.record(features, rows))
            found = Opposition(start=0, end=end, conditions=conditions, changes=(rise, fall))
    return found


def _has_enough_rows(inside: np.ndarray, at_ends: tuple[np.ndarray, np.ndarray]) -> bool:
    if inside.mean() < LEAST_SHARE:
        return False
    return all((inside & at_end).sum() >= LEAST_ROWS_AT_AN_END for at_end in at_ends)


def _divisions_by_others(
    column: int, features: list[Feature], rows: np.ndarray
) -> Iterator[tuple[Region, Region]]:
    for other, feature in enumerate(features):
        if other != column:
            yield from _divisions(other, feature, rows[:, other])


def _divisions(column: int, feature: Feature, x: np.ndarray) -> Iterator[tuple[Region, Region]]:
    """One common level against the rest, or the two sides of a quartile."""
    values, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    if feature.levels:
        every = frozenset(range(len(feature.levels)))
        for code in values[counts >= LEAST_SHARE * len(x)]:
            one = frozenset([int(code)])
            yield Region(column, levels=one), Region(column, levels=every - one, unseen=True)
    elif len(values) > 1:
        quartiles = np.searchsorted(counts.cumsum(), counts.sum() * np.array([0.25, 0.5, 0.75]))
        for position in np.unique(quartiles.clip(max=len(values) - 2)):
            cut = cut_after(values, int(position), feature)
            yield Region(column, high=cut), Region(column, low=cut)
