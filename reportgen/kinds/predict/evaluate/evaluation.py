"""Evaluates the chosen model's held-out predictions."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.evaluate.acting import costing, priority
from reportgen.kinds.predict.evaluate.clusters import Clusters, clusters_of, target_memory
from reportgen.kinds.predict.evaluate.diagnostics import (
    calibration,
    class_curves,
    class_scores,
    grade_matrix,
    residuals,
)
from reportgen.kinds.predict.evaluate.significance import (
    HeldOutEvidence,
    Multiplicity,
    baseline_p,
    signed_errors,
    without_ranking,
)
from reportgen.kinds.predict.evaluate.uncertainty import bootstrap, interval, resample_count
from reportgen.kinds.predict.models.metrics import (
    Prediction,
    score,
)
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.records.data import Split
from reportgen.kinds.predict.records.evaluation import (
    Comparison,
    Evaluation,
    Interval,
    Pooled,
    Segment,
)
from reportgen.kinds.predict.search.choosing import threshold_metric

WITH_INTERVALS = {
    "binary": ("roc_auc", "accuracy", "precision", "recall", "f1"),
    "multiclass": ("accuracy", "f1_macro", "balanced_accuracy"),
    "regression": ("r2", "rmse", "mae"),
    "ordinal": ("kappa", "accuracy", "within_one", "mae"),
}


@dataclass(frozen=True)
class HeldOutPredictions:
    """What the models predicted for rows that they never saw."""

    problem: Problem
    dataset: Dataset
    split: Split
    rows: np.ndarray
    ranked: dict[str, Prediction]
    """Of every model but the baseline, the chosen one first."""
    baseline: Prediction
    threshold: float | None = None
    folds: HeldOutEvidence | None = None
    """The cross-validated predictions of the training rows, where there is a test set too."""
    n_settings: int = 1
    """How many settings of the chosen model those folds chose among."""
    unseen: np.ndarray | None = None
    """For a user's own split: whether each test row is no copy of a training row."""

    @property
    def chosen(self) -> Prediction:
        """The chosen model's."""
        return next(iter(self.ranked.values()))

    @property
    def runner_up(self) -> str | None:
        """The name of the second model, if there is one."""
        names = list(self.ranked)
        return names[1] if len(names) > 1 else None


class BaselineTest(NamedTuple):
    """The one-sided p-value, and the pooled or the unseen rows' scores if it rests on those."""

    p: float
    pooled: Pooled | None = None
    unseen: Pooled | None = None


def evaluate(held: HeldOutPredictions, worst_segment: Segment | None) -> Evaluation:
    """The chosen model's intervals, its tests against the others, and how it errs."""
    problem = held.problem
    dataset = held.dataset
    chosen = held.chosen
    y = dataset.y[held.rows]
    test, pooled = _evidence(held)
    # A score also depends on the spread of the target, so its interval needs that memory too.
    memory = max((pooled or test).memory, target_memory(dataset))
    clusters = clusters_of(dataset, held.rows, signed_errors(y, chosen), memory)
    intervals, comparison = _intervals(held, y, clusters)
    against_baseline = _against_baseline(held, test, pooled)
    roc, precision_recall = class_curves(y, chosen, dataset.target)
    return Evaluation(
        intervals=intervals,
        n_resamples=resample_count(len(y)),
        resampled=clusters.kind,
        n_clusters=clusters.count,
        baseline_p=against_baseline.p,
        pooled=against_baseline.pooled,
        unseen=against_baseline.unseen,
        comparison=comparison,
        threshold=held.threshold,
        threshold_metric=None if held.threshold is None else threshold_metric(problem),
        per_class=class_scores(y, chosen, dataset.target),
        roc=roc,
        precision_recall=precision_recall,
        calibration=calibration(y, chosen, problem.seed) if problem.classifies else None,
        residuals=None if problem.classifies else residuals(y, chosen),
        grade_matrix=grade_matrix(y, chosen, dataset.target),
        worst_segment=worst_segment,
        priority=priority(y, chosen, dataset.target),
        costing=costing(y, chosen, problem.costs) if problem.costs else None,
    )


def _evidence(held: HeldOutPredictions) -> tuple[HeldOutEvidence, HeldOutEvidence | None]:
    """The held-out rows; and those together with the folds, if there are any besides."""
    dataset = held.dataset
    folds = held.folds
    if folds is None:
        return HeldOutEvidence.of(dataset, held.rows, held.chosen, held.baseline), None
    pooled = HeldOutEvidence.of(
        dataset,
        np.r_[folds.rows, held.rows],
        Prediction.joined([folds.model, held.chosen]),
        without_ranking(Prediction.joined([folds.baseline, held.baseline])),
    )
    return HeldOutEvidence.of(dataset, held.rows, held.chosen, held.baseline, pooled.memory), pooled


def _against_baseline(
    held: HeldOutPredictions, test: HeldOutEvidence, pooled: HeldOutEvidence | None
) -> BaselineTest:
    if held.unseen is not None:
        kept = np.flatnonzero(held.unseen)
        fresh = HeldOutEvidence.of(
            held.dataset, test.rows[kept], test.model[kept], test.baseline[kept]
        )
        p, _ = baseline_p(held.problem, fresh, None, Multiplicity(), forward=False)
        return BaselineTest(p, unseen=fresh.record(held.problem))
    multiplicity = Multiplicity(len(held.ranked), held.n_settings)
    forward = held.split.unit == "time"
    if held.split.scheme == "nested":
        # The rows that score the models also chose among them.
        p, record = baseline_p(held.problem, None, test, multiplicity, forward)
    else:
        p, record = baseline_p(held.problem, test, pooled, multiplicity, forward)
    return BaselineTest(p, pooled=record)


def _intervals(
    held: HeldOutPredictions, y: np.ndarray, clusters: Clusters
) -> tuple[dict[str, Interval], Comparison | None]:
    """The chosen model's scores, and its lead over the runner-up, all on the same resamples."""
    problem = held.problem
    chosen = held.chosen
    metrics = list(dict.fromkeys((problem.metric, *WITH_INTERVALS[problem.task])))
    wanted = [(metric, chosen) for metric in metrics]
    runner_up = held.runner_up
    if runner_up is not None:
        wanted.append((problem.metric, held.ranked[runner_up]))
    draws = bootstrap(wanted, y, clusters, problem.seed, resample_count(len(y)))

    intervals = {}
    for metric, drawn in zip(metrics, draws, strict=False):
        if np.isfinite(drawn).any():
            intervals[metric] = interval(drawn, float(score(metric, y, chosen)), clusters, metric)
    if runner_up is None:
        return intervals, None
    gap = problem.score(y, chosen) - problem.score(y, held.ranked[runner_up])
    advantage = problem.sign * float(gap)
    spread = interval(problem.sign * (draws[0] - draws[-1]), advantage, clusters)
    return intervals, Comparison(other=runner_up, advantage=advantage, interval=spread)
