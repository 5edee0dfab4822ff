"""A forest's out-of-bag scores, and its out-of-bag error as trees are added."""

from typing import NamedTuple

import numpy as np

from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.metrics import Prediction, score
from reportgen.kinds.predict.records.models import Curve
from reportgen.kinds.predict.search.sweeps import out_of_bag

CURVE_POINTS = 40


class OutOfBag(NamedTuple):
    """The training rows that some tree left out, and what those trees predict for them."""

    y: np.ndarray
    predicted: Prediction
    curve: Curve
    """For classes, by majority vote."""


def oob_report(fitted: Fitted, X: np.ndarray, y: np.ndarray) -> OutOfBag:
    """`X` and `y` are the forest's training rows. Rows without a vote yet are left out."""
    encoded = np.ascontiguousarray(fitted.inputs(X), np.float32)
    total = np.zeros((len(y), max(len(fitted.classes), 1)))
    votes = np.zeros(len(y))
    pairs = out_of_bag(fitted, np.arange(len(y)))
    step = max(len(pairs) // CURVE_POINTS, 1)
    errors = {}
    for count, (tree, rows) in enumerate(pairs, 1):
        total[rows] += tree.tree_.value[tree.apply(encoded[rows], check_input=False), 0]
        votes[rows] += 1
        if votes.any() and (count % step == 0 or count == len(pairs)):
            voted = votes > 0
            predicted = fitted.outcome(total[voted] / votes[voted, None])
            errors[count] = _error(y[voted], predicted, fitted.problem.classifies)
    curve = Curve(x=list(errors), validation=list(errors.values()))
    return OutOfBag(y[voted], predicted, curve)


def _error(y: np.ndarray, predicted: Prediction, classifies: bool) -> float:
    if classifies:
        return 1 - float(score("accuracy", y, Prediction.of(predicted.values)))
    return float(score("rmse", y, predicted))
