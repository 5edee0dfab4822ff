"""A forest's out-of-bag scores, and its out-of-bag error as trees are added."""

from typing import NamedTuple

import numpy as np

from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.metrics import Prediction, score
from reportgen.kinds.predict.records.models import Curve
from reportgen.kinds.predict.search.sweeps import out_of_bag

CURVE_POINTS = 40


class OutOfBag(NamedTuple):
    y: np.ndarray
    predicted: Prediction
    curve: Curve
    """For classes, by majority vote."""


def oob_report(fitted: Fitted, X: np.ndarray, y: np.ndarray) -> OutOfBag:
    """`X` and `y` are the forest's training rows. Rows without a vote yet are left out."""
    encoded = np.ascontiguousarray(fitted.inputs(X), np.float32)
    total, votes = np.zeros((len(y), max(len(fitted.classes), 1))), np.zeros(len(y))
    pairs = out_of_bag(fitted, np.arange(len(y)))
    step, errors = max(len(pairs) // CURVE_POINTS, 1), {}
    for count, (tree, rows) in enumerate(pairs, 1):
        total[rows] += tree.tree_.predict(encoded[rows]).reshape(len(rows), total.shape[1])
        votes[rows] += 1
        if (count % step == 0 or count == len(pairs)) and (voted := votes > 0).any():
            predicted = fitted.outcome(total[voted] / votes[voted, None])
            if fitted.problem.classifies:
                errors[count] = 1 - float(
                    score("accuracy", y[voted], Prediction.of(predicted.values))
                )
            else:
                errors[count] = float(score("rmse", y[voted], predicted))
    curve = Curve(x=list(errors), validation=list(errors.values()))
    return OutOfBag(y[voted], predicted, curve)
