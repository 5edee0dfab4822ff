"""Finds the part of the held-out rows on which the chosen model errs most."""

import itertools
import math

import numpy as np

from reportgen.kinds.predict.explain.regions import Region, cut_after
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.features import Feature
from reportgen.kinds.predict.records.evaluation import Segment

SEARCHED_FEATURES = 5
# Smaller segments top the list by chance alone.
LEAST_ROWS = 20
LEAST_SHARE = 0.05


def worst_segment(
    problem: Problem, held_out: HeldOut, predicted: Prediction, ranking: list[int]
) -> Segment | None:
    """The level or quarter of a leading feature with the most error, if above the overall error."""
    X = held_out.X
    y = held_out.y
    errors = (predicted.point != y) if problem.classifies else np.abs(predicted.point - y)
    least = max(LEAST_ROWS, LEAST_SHARE * len(y))
    overall_error = errors.mean()
    # If no segment exceeds the overall error, the worst rows are in groups too small to name.
    worst_error = overall_error
    worst = None
    for column in ranking[:SEARCHED_FEATURES]:
        for region in _regions(column, problem.features[column], X[:, column], least):
            inside = region.contains(X)
            n_rows = int(inside.sum())
            if not least <= n_rows < len(y):
                continue
            error = errors[inside].mean()
            if error > worst_error:
                worst_error = error
                condition = region.record(problem.features, X)
                worst = Segment(
                    condition=condition, n_rows=n_rows, error=error, overall_error=overall_error
                )
    return worst


def _regions(column: int, feature: Feature, x: np.ndarray, least: float) -> list[Region]:
    """Each common level, or each quarter of a number's range."""
    known = x[~np.isnan(x)]
    values, counts = np.unique(known, return_counts=True)
    if feature.levels:
        return [Region(column, levels=frozenset([int(value)])) for value in values[counts >= least]]
    cuts = []
    if len(known):
        quartiles = np.quantile(known, [0.25, 0.5, 0.75], method="lower")
        for position in np.unique(np.searchsorted(values, quartiles)):
            if position < len(values) - 1:
                cuts.append(cut_after(values, position, feature))
    edges = [-math.inf, *cuts, math.inf]
    return [Region(column, low, high) for low, high in itertools.pairwise(edges)]
