"""Prediction intervals whose ends follow the errors that similar predictions had."""

from dataclasses import dataclass

import numpy as np

from reportgen.kinds.predict.portable.fitting import nearest_grade

LEVEL = 0.9
# Fewer neighbours than this would leave each end to one or two errors.
LEAST_NEIGHBOURS = 59
NEIGHBOUR_SHARE = 0.15
# The band is measured at this many predictions, and interpolated between them.
KNOTS = 13

Bounds = tuple[float | None, float | None]


@dataclass(frozen=True)
class ErrorBand:
    """How far below and above a prediction the truth may lie, along the predictions."""

    predictions: np.ndarray
    below: np.ndarray
    above: np.ndarray
    bounds: Bounds
    graded: bool = False

    @classmethod
    def of(
        cls, predicted: np.ndarray, actual: np.ndarray, bounds: Bounds, graded: bool = False
    ) -> ErrorBand:
        """Learn the band from held-out predictions, in windows of neighbouring ones."""
        predicted = within(predicted, bounds)
        order = np.argsort(predicted, kind="stable")
        errors = (actual - predicted)[order]
        predicted = predicted[order]
        wanted = max(LEAST_NEIGHBOURS, int(NEIGHBOUR_SHARE * len(errors)))
        size = min(wanted, len(errors))
        starts = np.unique(np.linspace(0, len(errors) - size, KNOTS).astype(int))
        # Of n errors, the kth from each end leaves out k / (n + 1) of new ones.
        rank = max(int((1 - LEVEL) / 2 * (size + 1) + 1e-9), 1)
        windows = np.sort([errors[start : start + size] for start in starts])
        middles = predicted[starts + size // 2]
        return cls(middles, windows[:, rank - 1], windows[:, -rank], bounds, graded)

    def around(self, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper end for each prediction, which always lies between them."""
        predicted = within(predicted, self.bounds)
        below = np.minimum(np.interp(predicted, self.predictions, self.below), 0)
        above = np.maximum(np.interp(predicted, self.predictions, self.above), 0)
        lower, upper = predicted + below, predicted + above
        if self.graded:
            # The same grades lie between these ends, and the predicted one is always among them.
            lower = np.minimum(np.ceil(lower.round(9)), nearest_grade(predicted))
            upper = np.maximum(np.floor(upper.round(9)), nearest_grade(predicted))
        return within(lower, self.bounds), within(upper, self.bounds)

    def covers(self, predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
        """Per row, whether the actual value lies in the interval, give or take rounding."""
        lower, upper = self.around(predicted)
        slack = 1e-9 * np.abs(actual)
        return (lower - slack <= actual) & (actual <= upper + slack)


def within(values: np.ndarray, bounds: Bounds) -> np.ndarray:
    """The values clipped to the bounds, of which None is an open end."""
    least, most = bounds
    if least is None:
        least = -np.inf
    if most is None:
        most = np.inf
    return values.clip(least, most)
