"""A forest's out-of-bag scores, and its out-of-bag error as trees are added."""

import numpy as np

from reportgen.modeling.fitting import Fitted
from reportgen.modeling.metrics import all_scores, score
from reportgen.modeling.sweeps import out_of_bag
from reportgen.results.models import Curve
from reportgen.results.record import Scores

CURVE_POINTS = 40


def oob_report(fitted: Fitted, X: np.ndarray, y: np.ndarray) -> tuple[Scores, Curve]:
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
                errors[count] = 1 - float(score("accuracy", y[voted], predicted))
            else:
                errors[count] = float(score("rmse", y[voted], predicted))
    curve = Curve(x=list(errors), validation=list(errors.values()))
    return all_scores(fitted.problem.task, y[voted], predicted), curve
