"""Finds a feature whose effects in two parts of the rows cancel out in the mean."""

import math

import numpy as np

from reportgen.kinds.predict.explain.regions import Region, shortest_between
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records.explanations import Opposition

LEAST_SHARE = 0.1
# Each part needs real rows towards both ends, or its change is the model's guess.
LEAST_ROWS_AT_AN_END = 8
# The two parts must account for most of the differences among the rows' changes.
LEAST_EXPLAINED = 0.5


def opposition(
    each: np.ndarray,
    grid: np.ndarray,
    rows: np.ndarray,
    column: int,
    features: list[Feature],
    flat: float,
) -> Opposition | None:
    """`each` is (grid points, rows): every row's prediction along the column's grid."""
    end = len(each) - 1
    if features[column].levels:
        end = int((each - each[0]).var(axis=1).argmax())
    changes = each[end] - each[0]
    if min((changes > flat).mean(), (changes < -flat).mean()) < LEAST_SHARE:
        return None
    x, middle = rows[:, column], (grid[0] + grid[end]) / 2
    ends = (x == grid[0], x == grid[end]) if features[column].levels else (x < middle, x > middle)
    best, found = LEAST_EXPLAINED * changes.var(), None
    for other, feature in enumerate(features):
        for parts in _divisions(other, feature, rows[:, other]) if other != column else ():
            inside = [part.contains(rows) for part in parts]
            fewest = min((own & side).sum() for own in inside for side in ends)
            if min(own.mean() for own in inside) < LEAST_SHARE or fewest < LEAST_ROWS_AT_AN_END:
                continue
            means = [float(changes[own].mean()) for own in inside]
            explained = inside[0].mean() * inside[1].mean() * (means[0] - means[1]) ** 2
            if explained > best and min(means) < -flat and max(means) > flat:
                rising, falling = np.argsort(means)[::-1]
                conditions = (
                    parts[rising].record(features, rows),
                    parts[falling].record(features, rows),
                )
                best = explained
                found = Opposition(
                    start=0, end=end, conditions=conditions, changes=(max(means), min(means))
                )
    return found


def _divisions(column: int, feature: Feature, x: np.ndarray) -> list[tuple[Region, Region]]:
    """One common level against the rest, or the two sides of a quartile."""
    values, counts = np.unique(x[~np.isnan(x)], return_counts=True)
    if feature.levels:
        every = frozenset(range(len(feature.levels)))
        common = [frozenset([int(own)]) for own in values[counts >= LEAST_SHARE * len(x)]]
        return [
            (Region(column, levels=own), Region(column, levels=every - own, unseen=True))
            for own in common
        ]
    if len(values) < 2:
        return []
    quartiles = np.searchsorted(counts.cumsum(), counts.sum() * np.array([0.25, 0.5, 0.75]))
    places = np.unique(quartiles.clip(max=len(values) - 2))
    cuts = [shortest_between(float(values[at]), float(values[at + 1]), feature) for at in places]
    return [(Region(column, -math.inf, cut), Region(column, cut)) for cut in cuts]
