"""Finds the few columns that, alone or together, nearly give the target away."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.kinds.predict.evaluate.retraining import fitted_pairs, refit_scores, with_columns
from reportgen.kinds.predict.models.fitting import Training, fit
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.splitting import Pair, Splitter
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.evaluation import Separation
from reportgen.kinds.predict.search.experiment import Choice, Experiment, Trained, fit_choice
from reportgen.kinds.predict.search.splits import some_folds
from reportgen.running.run import Run

# The search looks at this many rows, and cross-validates this many single columns.
SCREENING_ROWS = 5_000
MOST_SUSPECTS = 10
# A column is a suspect if its bins give this share of the skill that is needed.
SUSPECT_SHARE = 0.6
BINS = 50
REGRESSION_LEAVES = 32
FOLDS_ALONE = 5
FOLDS_TOGETHER = 3
# The most columns in one set, and the most sets.
MOST_TOGETHER = 6
MOST_SETS = 3


def find_separation(experiment: Experiment, chosen: Trained, run: Run) -> Separation | None:
    """The columns that give the target away, and the model's score without them; or None."""
    dataset = experiment.dataset
    problem = experiment.problem
    if dataset.record.formed_from:
        return None  # They give it by construction, which is a finding of its own.
    rows = experiment.plan.splitter.sample(experiment.plan.search_rows, SCREENING_ROWS)
    X, y = experiment.part(rows)
    splitter = Splitter(y, dataset.units[rows], problem.classifies, problem.seed)
    folds = some_folds(splitter, np.arange(len(y)), FOLDS_ALONE)
    alone = run.start(separating_features, problem, X, y, folds).result()

    names = [feature.name for feature in dataset.features]
    others = [column for column, name in enumerate(names) if name not in alone]
    together: list[int] = []
    point = Prediction.of(chosen.test.values).point
    if _skill(problem, chosen.held_out.y, point) >= _needed_together(problem):
        choice = replace(chosen.choice, threshold=None)
        trials = ColumnTrials(choice, problem, X, y, folds[:FOLDS_TOGETHER])
        together = run.start(separating_sets, trials, others).result()
    if not alone and not together:
        return None
    innocent = [column for column in others if column not in together]
    return Separation(
        alone=alone,
        together=[names[column] for column in sorted(together)],
        score_without=_score_with(experiment, chosen, innocent, run),
    )


def _score_with(
    experiment: Experiment, chosen: Trained, columns: list[int], run: Run
) -> float | None:
    if not columns:
        return None
    pairs = fitted_pairs(experiment, chosen)
    [scores] = refit_scores(experiment, chosen.held_out_choices, [pairs], run, columns)
    return scores.test


def _needed_alone(problem: Problem) -> float:
    if problem.classifies:
        return cutoffs.SEPARATING_ERROR_REDUCTION
    return cutoffs.SEPARATING_R2


def _needed_together(problem: Problem) -> float:
    if problem.classifies:
        return cutoffs.SEPARATING_ERROR_REDUCTION
    return cutoffs.JOINTLY_SEPARATING_R2


@dataclass(frozen=True)
class ColumnTrials:
    """Cross-validates the chosen model on some of the columns."""

    choice: Choice
    problem: Problem
    X: np.ndarray
    y: np.ndarray
    folds: list[Pair]

    def skill(self, columns: list[int]) -> float:
        """The share of the baseline's error that these columns remove."""
        skill, _ = self._cross_validate(sorted(columns), shuffles=False)
        return skill

    def skill_and_order(self, columns: list[int]) -> tuple[float, list[int]]:
        """The skill, and the columns by how far shuffling each moves the predictions."""
        skill, moves = self._cross_validate(columns, shuffles=True)
        return skill, [columns[position] for position in np.argsort(-moves, kind="stable")]

    def _cross_validate(self, columns: list[int], shuffles: bool) -> tuple[float, np.ndarray]:
        narrowed = with_columns(self.problem, columns)
        X = self.X[:, columns]
        rng = np.random.default_rng(self.problem.seed)
        actual = []
        points = []
        moves = np.zeros(len(columns))
        for train, test in self.folds:
            model = fit_choice(self.choice, narrowed, (X[train], self.y[train]))
            intact = model.predict(X[test])
            actual.append(self.y[test])
            points.append(intact.point)
            if not shuffles:
                continue
            for column in model.used:
                shuffled = X[test]
                shuffled[:, column] = rng.permutation(shuffled[:, column])
                moves[column] += np.abs(model.predict(shuffled).values - intact.values).mean()
        return _skill(self.problem, np.concatenate(actual), np.concatenate(points)), moves


def separating_sets(trials: ColumnTrials, columns: list[int]) -> list[int]:
    """The columns of every small set that nearly gives the target.

    Without one such set, another may give the same answer, so the search goes on.
    """
    least = _needed_together(trials.problem)
    found: list[int] = []
    for _ in range(MOST_SETS):
        remaining = [column for column in columns if column not in found]
        if len(remaining) < 2:
            break
        skill, order = trials.skill_and_order(remaining)
        if skill < least:
            break
        # The columns must give about as much as all of them do.
        size = _smallest_size(trials, order, max(least, skill - cutoffs.NOTABLE_CHANGE))
        if size is None:
            break
        found += order[:size]
        # Where any three of four columns will do, the fourth belongs with them.
        strongest = order[: size - 1]
        for spare in order[size : MOST_TOGETHER + 1]:
            if trials.skill([*strongest, spare]) >= least:
                found.append(spare)
    return found


def _smallest_size(trials: ColumnTrials, order: list[int], needed: float) -> int | None:
    """How many of the first columns it takes to reach the skill, if a few do."""
    for size in range(2, min(MOST_TOGETHER, len(order)) + 1):
        if trials.skill(order[:size]) >= needed:
            return size
    return None


def separating_features(
    problem: Problem, X: np.ndarray, y: np.ndarray, folds: list[Pair]
) -> dict[str, float]:
    """Features on which a small tree alone nearly gives the target, with its accuracy or R²."""
    needed = _needed_alone(problem)
    rough = np.array([_binned_skill(problem, x, y) for x in X.T])
    leading = np.argsort(-rough)[:MOST_SUSPECTS]
    suspects = leading[rough[leading] >= SUSPECT_SHARE * needed]
    found = {}
    for column in suspects.tolist():
        point = _small_tree_predictions(problem, column, X[:, [column]], y, folds)
        skill = _skill(problem, y, point)
        if skill >= needed:
            name = problem.features[column].name
            found[name] = float((point == y).mean()) if problem.classifies else skill
    return found


def _small_tree_predictions(
    problem: Problem, column: int, X: np.ndarray, y: np.ndarray, folds: list[Pair]
) -> np.ndarray:
    single = replace(problem, features=[problem.features[column]], screen=0, balanced=False)
    leaves = 2 * problem.n_outputs if problem.classifies else REGRESSION_LEAVES
    point = np.empty_like(y)
    for train, test in folds:
        training = Training.of(single, X[train], y[train])
        tree = fit("tree", {"max_leaf_nodes": leaves}, single, training)
        point[test] = tree.predict(X[test]).point
    return point


def _binned_skill(problem: Problem, x: np.ndarray, y: np.ndarray) -> float:
    """In-sample skill of predicting from bins of equal size: quick, and never far too low."""
    known = np.nan_to_num(x, nan=np.inf)
    bins = np.searchsorted(np.sort(known), known) * BINS // len(y)
    per_bin: np.ndarray
    if problem.classifies:
        counts = np.bincount(bins * problem.n_outputs + y, minlength=BINS * problem.n_outputs)
        per_bin = counts.reshape(BINS, -1).argmax(axis=1)
    else:
        per_bin = np.bincount(bins, y) / np.bincount(bins).clip(1)
    return _skill(problem, y, per_bin[bins])


def _skill(problem: Problem, y: np.ndarray, point: np.ndarray) -> float:
    """The share of the baseline's error that is removed."""
    if problem.classifies:
        baseline_errors = len(y) - np.bincount(y).max()
        return float(1 - (point != y).sum() / max(baseline_errors, 1))
    variance = y.var()
    if not variance:
        return 0.0
    return float(1 - ((y - point) ** 2).mean() / variance)
