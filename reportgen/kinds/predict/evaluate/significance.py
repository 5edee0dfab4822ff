"""Tests whether the chosen model predicts better than the baseline, on all held-out predictions."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.evaluate.clusters import Clusters, clusters_of, memory_of
from reportgen.kinds.predict.evaluate.uncertainty import advantage_z, chance_z
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.records.evaluation import Pooled

# A test set that is this clear needs no help from the folds.
CLEAR_P = 0.001
# Each fold's rows train the other folds' models, which spreads the pooled score under chance.
FOLD_INFLATION = 1.1


@dataclass(frozen=True)
class HeldOutEvidence:
    """Predictions of rows that the models behind them never saw."""

    rows: np.ndarray
    y: np.ndarray
    model: Prediction
    baseline: Prediction
    clusters: Clusters
    memory: float
    """Of the errors, in time."""

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        rows: np.ndarray,
        model: Prediction,
        baseline: Prediction,
        memory: float = 1,
    ) -> HeldOutEvidence:
        """`memory` is what a longer run of errors has shown."""
        y = dataset.y[rows]
        errors = signed_errors(y, model)
        memory = max(memory, memory_of(dataset, rows, errors))
        return cls(rows, y, model, baseline, clusters_of(dataset, rows, errors, memory), memory)

    def record(self, problem: Problem) -> Pooled:
        """The model's and the baseline's score on these rows."""
        return Pooled(
            n_rows=len(self.y),
            score=float(problem.score(self.y, self.model)),
            baseline=float(problem.score(self.y, self.baseline)),
        )

    def z(self, problem: Problem) -> float:
        """The more cautious of a paired bootstrap and a permutation test."""
        metric = problem.metric
        seed = problem.seed
        return min(
            advantage_z(metric, self.y, self.model, self.baseline, self.clusters, seed),
            chance_z(metric, self.y, self.model, self.clusters, seed),
        )


def signed_errors(y: np.ndarray, predicted: Prediction) -> np.ndarray:
    """With several classes, those for the commonest one."""
    if predicted.values.shape[1] == 1:
        return y - predicted.unrounded
    commonest = np.bincount(y).argmax()
    return (y == commonest) - predicted.values[:, commonest]


def without_ranking(baseline: Prediction) -> Prediction:
    """The baseline's shares differ a little from fold to fold, which must not count as a ranking."""
    if baseline.values.shape[1] == 1:
        return baseline
    shares = baseline.values.mean(axis=0)
    return Prediction(np.tile(shares, (len(baseline.point), 1)), baseline.point)


@dataclass(frozen=True)
class Multiplicity:
    """How many candidates were compared on the same predictions that are now the evidence."""

    n_models: int = 1
    n_settings: int = 1

    def corrected_p(self, problem: Problem, z: float) -> float:
        """The one-sided p-value of `z`, with Bonferroni's correction for these candidates."""
        if problem.task == "regression" or problem.metric == "log_loss":
            # Fitted noise makes errors larger than the baseline's, so no setting gains by it.
            return min(self.n_models * float(special.ndtr(-z)), 1)
        # Neighbouring settings predict alike, and count as far fewer independent tries.
        tries = self.n_models * self.n_settings**0.5
        return min(tries * float(special.ndtr(-z / FOLD_INFLATION)), 1)


def baseline_p(
    problem: Problem,
    test: HeldOutEvidence | None,
    pooled: HeldOutEvidence | None,
    multiplicity: Multiplicity,
    forward: bool,
) -> tuple[float, Pooled | None]:
    """`test` played no part in any choice. `pooled` has the folds that chose among the candidates.

    Gives the one-sided p-value, and what the pooled rows showed if it rests on them.
    """
    test_z = test.z(problem) if test else 0.0
    test_p = float(special.ndtr(-test_z))
    if pooled is None or test_p < CLEAR_P:
        return test_p, None
    # A model that fails on the latest rows does not predict the future, whatever it did before.
    if forward and test_z <= 0:
        return 0.5, None
    p = multiplicity.corrected_p(problem, pooled.z(problem))
    if test is None:
        return p, None
    return p, pooled.record(problem)
