"""Finds the part of the held-out rows on which the chosen model errs most."""

import itertools
import math

import numpy as np

from reportgen.kinds.predict.explain.regions import Region, shortest_between
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records.models import Segment

SEARCHED_FEATURES = 5
# Smaller segments top the list by chance alone.
LEAST_ROWS, LEAST_SHARE = 20, 0.05


def worst_segment(
    problem: Problem, held_out: HeldOut, predicted: Prediction, ranking: list[int]
) -> Segment | None:
    X, y = held_out.X, held_out.y
    errors = (predicted.point != y) if problem.classifies else np.abs(predicted.point - y)
    least = max(LEAST_ROWS, LEAST_SHARE * len(y))
    parts = [
        (errors[inside].mean(), int(inside.sum()), region)
        for column in ranking[:SEARCHED_FEATURES]
        for region in _regions(column, problem.features[column], X[:, column], least)
        if least <= (inside := region.contains(X)).sum() < len(y)
    ]
    if not parts or not errors.any():
        return None
    error, n_rows, region = max(parts, key=lambda part: part[0])
    if error <= errors.mean():
        return None  # The worst rows are in groups too small to name.
    condition = region.record(problem.features, X)
    return Segment(condition=condition, n_rows=n_rows, error=error, overall_error=errors.mean())


def _regions(column: int, feature: Feature, x: np.ndarray, least: float) -> list[Region]:
    """Each common level, or each quarter of a number's range."""
    known = x[~np.isnan(x)]
    values, counts = np.unique(known, return_counts=True)
    if feature.levels:
        return [Region(column, levels=frozenset([int(value)])) for value in values[counts >= least]]
    quartiles = np.quantile(known, [0.25, 0.5, 0.75], method="lower") if len(known) else known
    below = [at for at in np.unique(np.searchsorted(values, quartiles)) if at < len(values) - 1]
    cuts = [shortest_between(float(values[at]), float(values[at + 1]), feature) for at in below]
    return [Region(column, *ends) for ends in itertools.pairwise([-math.inf, *cuts, math.inf])]
