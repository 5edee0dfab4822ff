"""Chooses a model, and its decision threshold, from cross-validated predictions alone."""

import numpy as np

from reportgen.kinds.predict.models.metrics import METRICS, Prediction, score
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.search.experiment import Trained
from reportgen.kinds.predict.settings import Costs

THRESHOLDS = np.r_[np.arange(1, 10) / 1000, np.arange(1, 100) / 100]


def best_threshold(problem: Problem, y: np.ndarray, probabilities: np.ndarray) -> float:
    """With few cases the very best threshold is luck. The middle of the good ones is steadier."""
    if problem.costs:
        return cheapest_threshold(problem.costs, y, probabilities)
    decisions = (probabilities[:, 1] >= THRESHOLDS[:, None]).astype(int)
    scores = score(threshold_metric(problem), y, Prediction(probabilities, decisions))
    best = scores.max()
    standard_error = np.sqrt(best * (1 - best) / np.bincount(y).min())
    good = THRESHOLDS[scores >= best - standard_error - 1e-12]
    return float(good[np.abs(good - (good[0] + good[-1]) / 2).argmin()])


def cheapest_threshold(costs: Costs, y: np.ndarray, probabilities: np.ndarray) -> float:
    """Of those within a standard error of the cheapest, the one nearest to what theory gives."""
    paid = row_costs(costs, y, probabilities[:, 1] >= THRESHOLDS[:, None])
    extra = paid - paid[paid.mean(axis=1).argmin()]
    standard_errors = extra.std(axis=1) / np.sqrt(len(y))
    good = THRESHOLDS[extra.mean(axis=1) <= standard_errors + 1e-12 * costs.miss]
    break_even = costs.false_alarm / (costs.false_alarm + costs.miss)
    return float(good[np.abs(good - break_even).argmin()])


def row_costs(costs: Costs, y: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    """What each decision costs."""
    return np.where(y == 1, costs.miss * ~flagged, costs.false_alarm * flagged)


def threshold_metric(problem: Problem) -> str:
    """Recall or precision alone would push the threshold to an extreme, and AUC ignores it."""
    if problem.costs:
        return "cost"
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
    chosen = _simplest_of_the_best(_without_close_risks(order, trained, problem), trained, problem)
    return [chosen, *(other for other in order if other != chosen)]


def _without_close_risks(
    order: list[str], trained: dict[str, Trained], problem: Problem
) -> list[str]:
    """A smooth model of a logarithm can be far off for one odd row, so it must lead clearly."""
    risky = [name for name in order if trained[name].fitted.log_target and SPECS[name].standardised]
    safe = [name for name in order if name not in risky]
    if not safe:
        return order
    clear = []
    for name in risky:
        lead, error = _lead(trained[name], trained[safe[0]], problem)
        if lead > error:
            clear.append(name)
    return [name for name in order if name in safe or name in clear]


def _simplest_of_the_best(order: list[str], trained: dict[str, Trained], problem: Problem) -> str:
    top = trained[order[0]]
    allowed = cutoffs.SIMPLER_MODEL_GAP
    if problem.n_rows < cutoffs.FEW_ROWS:
        allowed = cutoffs.SIMPLER_MODEL_GAP_WITH_FEW_ROWS
    if problem.sign < 0:
        allowed *= float(np.mean(top.tuned.scores))
    for name in sorted(order, key=lambda name: SPECS[name].complexity):
        lead, error = _lead(top, trained[name], problem)
        if lead <= min(error, allowed) + 1e-12:
            return name
    return order[0]


def _lead(first: Trained, second: Trained, problem: Problem) -> tuple[float, float]:
    """How far the first is ahead over the folds, and the standard error of that."""
    gaps = problem.sign * (np.array(first.tuned.scores) - second.tuned.scores)
    # Folds share training rows, which Nadeau and Bengio's second term allows for.
    error = gaps.std(ddof=1) * np.sqrt(1 / len(gaps) + 1 / (len(gaps) - 1))
    return float(gaps.mean()), float(error)
