"""Measures a disturbed model's score, ranking and predictions against the undisturbed one's."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from reportgen.kinds.predict.evaluate.intervals import Bounds, within
from reportgen.kinds.predict.evaluate.prediction import PredictedRows
from reportgen.kinds.predict.explain.importance import rank_agreement
from reportgen.kinds.predict.explain.permutation import permutation_losses
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.records.sensitivity import Variation
from reportgen.portable.thinning import thinned
from reportgen.results.record import Value

NOISE_REPEATS = 5
RANKED_FEATURES = 6
RANKING_ROWS = 400
RANKING_REPEATS = 3
SCORED_ROWS = 5_000
# The requested rows are predicted again some 25 times.
REPEATED_ANSWERS = 10_000


class Disturbance(NamedTuple):
    """What was changed: the level of noise, one parameter, or the seed."""

    kind: Literal["noise", "parameter", "seed"]
    value: Value
    parameter: str | None = None


@dataclass(frozen=True)
class Measurement:
    """What one model gave, disturbed or not."""

    score: float
    losses: np.ndarray
    """Permutation importance of the ranked features."""
    answers: np.ndarray | None
    """(repeats, rows): the requested predictions."""


@dataclass(frozen=True)
class ModelGauge:
    """Takes the same measurement of every disturbed model."""

    problem: Problem
    columns: list[int]
    importances: np.ndarray
    """Of those columns, as the paper reports them."""
    donors: np.ndarray
    """Training rows, from which noise takes its spread and its categories."""
    requested: np.ndarray | None = None
    sample: np.ndarray | None = None
    """The positions of `requested` among all the rows to predict, if it holds only some."""
    intervals: tuple[np.ndarray, np.ndarray] | None = None
    """A predicted number counts as changed when it leaves its interval."""
    bounds: Bounds = (None, None)

    def measure(self, held_out: HeldOut, answering: Fitted | None, noise: float = 0) -> Measurement:
        """With this much noise in the inputs. `answering` predicts the requested rows."""
        problem = self.problem
        rng = np.random.default_rng(problem.seed)
        repeats = NOISE_REPEATS if noise else 1
        held_out = held_out.sample(SCORED_ROWS, problem.classifies)
        n_rows = len(held_out.y)
        rows = np.tile(np.arange(n_rows), repeats)
        X = self._noisy(held_out.X[rows], noise, rng)
        by_repeat = np.arange(len(rows)).reshape(repeats, -1)
        scores = problem.score(held_out.y, held_out.predict(X, rows)[by_repeat])

        first_repeat = replace(held_out, X=X[:n_rows])
        ranked = first_repeat.sample(RANKING_ROWS, problem.classifies)
        losses = permutation_losses(problem, ranked, self.columns, RANKING_REPEATS)

        answers = None
        if answering is not None and self.requested is not None:
            points = []
            for _ in range(repeats):
                points.append(answering.predict(self._noisy(self.requested, noise, rng)).point)
            answers = np.stack(points)
        return Measurement(float(scores.mean()), losses.mean(axis=1), answers)

    def variation(
        self, disturbance: Disturbance, reference: Measurement, measured: Measurement
    ) -> Variation:
        """The record of how far a disturbance moved the model from the reference."""
        losses = measured.losses
        if disturbance.kind != "seed":
            # These are measured more roughly than the paper's ranking, but on the same rows and
            # shuffles as the reference. So their change is what counts.
            losses = self.importances + losses - reference.losses
        return Variation(
            kind=disturbance.kind,
            parameter=disturbance.parameter,
            value=disturbance.value,
            score=measured.score,
            rank_agreement=rank_agreement(self.importances, losses),
            top_feature=self.top_feature(losses),
            flipped=self._flipped(reference, measured),
        )

    def top_feature(self, losses: np.ndarray) -> str:
        """The name of the ranked feature with the largest loss."""
        column = self.columns[losses.argmax()]
        return self.problem.features[column].name

    def _noisy(self, X: np.ndarray, level: float, rng: np.random.Generator) -> np.ndarray:
        """Numbers move by `level` of their SD; that share of the categories is drawn anew."""
        if not level:
            return X
        redrawn = self.donors[rng.integers(len(self.donors), size=len(X))]
        categories = np.where(rng.random(X.shape) < level, redrawn, X)
        spread = np.ma.masked_invalid(self.donors).std(axis=0).filled(0)
        # A user's pipeline may take a logarithm, so noise must not leave the known range.
        low = np.fmin(np.fmin.reduce(self.donors), X)
        high = np.fmax(np.fmax.reduce(self.donors), X)
        numbers = (X + level * spread * rng.standard_normal(X.shape)).clip(low, high)
        has_levels = [bool(feature.levels) for feature in self.problem.features]
        return np.where(has_levels, categories, numbers)

    def _flipped(self, reference: Measurement, measured: Measurement) -> list[int] | None:
        if measured.answers is None:
            return None
        moved = measured.answers != reference.answers
        if self.intervals is not None:
            lower, upper = self.intervals
            answers = within(measured.answers, self.bounds)
            moved &= (answers < lower) | (answers > upper)
        rows = np.flatnonzero(moved.any(axis=0))
        if self.sample is not None:
            rows = self.sample[rows]
        return rows.tolist()


def make_gauge(
    problem: Problem,
    ranking: dict[int, float],
    X_train: np.ndarray,
    requested: PredictedRows | None,
) -> ModelGauge:
    """A gauge of the leading features in `ranking`, and of the requested rows or a sample of them."""
    columns = list(ranking)[:RANKED_FEATURES]
    importances = np.array([ranking[column] for column in columns])
    donors = thinned(X_train, SCORED_ROWS)
    if requested is None:
        return ModelGauge(problem, columns, importances, donors)
    rows = thinned(np.arange(len(requested.X)), REPEATED_ANSWERS)
    record = requested.record
    intervals = None
    if record.lower:
        intervals = (np.array(record.lower)[rows], np.array(record.upper)[rows])
    return ModelGauge(
        problem,
        columns,
        importances,
        donors,
        requested=requested.X[rows],
        sample=rows if len(rows) < len(requested.X) else None,
        intervals=intervals,
        bounds=requested.bounds,
    )
