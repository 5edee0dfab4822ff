"""Chooses a model, and its decision threshold, from cross-validated predictions alone."""

import numpy as np

from reportgen.kinds.predict.models.metrics import METRICS, Prediction, score
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.records.cutoffs import SIMPLER_MODEL_GAP
from reportgen.kinds.predict.search.experiment import Trained

THRESHOLDS = np.r_[np.arange(1, 10) / 1000, np.arange(1, 100) / 100]


def best_threshold(problem: Problem, y: np.ndarray, probabilities: np.ndarray) -> float:
    """With few cases the very best threshold is luck. The middle of the good ones is steadier."""
    decisions = (probabilities[:, 1] >= THRESHOLDS[:, None]).astype(int)
    scores = score(threshold_metric(problem), y, Prediction(probabilities, decisions))
    best = scores.max()
    standard_error = np.sqrt(best * (1 - best) / np.bincount(y).min())
    good = THRESHOLDS[scores >= best - standard_error - 1e-12]
    return float(good[np.abs(good - (good[0] + good[-1]) / 2).argmin()])


def threshold_metric(problem: Problem) -> str:
    """Recall or precision alone would push the threshold to an extreme, and AUC ignores it."""
    if METRICS[problem.metric].on_labels and problem.metric not in ("recall", "precision"):
        return problem.metric
    # The F1 of the larger class is highest when it is always predicted.
    return "f1" if problem.positive_is_rare else "f1_macro"


def by_mean(trained: dict[str, Trained], problem: Problem) -> list[str]:
    """The models other than the baseline, best cross-validated score first."""
    losses = {}
    for name, model in trained.items():
        if not SPECS[name].is_baseline:
            losses[name] = -problem.sign * np.mean(model.tuned.scores)
    return sorted(losses, key=losses.__getitem__)


def best_of(trained: dict[str, Trained], problem: Problem) -> list[str]:
    """First the simplest model that the folds cannot tell from the best, then the rest by mean."""
    order = by_mean(trained, problem)
    top = np.array(trained[order[0]].tuned.scores)
    allowed = SIMPLER_MODEL_GAP * (top.mean() if problem.sign < 0 else 1)
    for name in sorted(order, key=lambda name: SPECS[name].complexity):
        gaps = problem.sign * (top - trained[name].tuned.scores)
        # Folds share training rows, which Nadeau and Bengio's second term allows for.
        error = gaps.std(ddof=1) * np.sqrt(1 / len(gaps) + 1 / (len(gaps) - 1))
        if gaps.mean() <= min(error, allowed) + 1e-12:
            return [name, *(other for other in order if other != name)]
    return order
