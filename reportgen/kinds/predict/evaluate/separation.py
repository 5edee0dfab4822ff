"""Finds the few columns that, alone or together, nearly give the target away."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.kinds.predict.evaluate.retraining import fitted_pairs, held_out_scores
from reportgen.kinds.predict.models.fitting import Training, fit
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.splitting import Pair, Splitter
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.models import Separation
from reportgen.kinds.predict.search.experiment import Choice, Experiment, Trained, fit_choice
from reportgen.kinds.predict.search.splits import some_folds
from reportgen.running.run import Run

# The search looks at this many rows, and cross-validates this many single columns.
SCREENING_ROWS, MOST_SUSPECTS = 5_000, 10
MOST_TOGETHER, MOST_SETS = 6, 3


def find_separation(experiment: Experiment, chosen: Trained, run: Run) -> Separation | None:
    dataset, plan, problem = experiment.dataset, experiment.plan, experiment.problem
    rows = plan.splitter.sample(plan.search_rows, SCREENING_ROWS)
    X, y = experiment.part(rows)
    splitter = Splitter(y, dataset.units[rows], problem.classifies, problem.seed)
    folds = some_folds(splitter, np.arange(len(y)), 5)
    alone = run.start(separating_features, problem, X, y, folds).result()
    others = [at for at, feature in enumerate(dataset.features) if feature.name not in alone]
    together: list[int] = []
    point = Prediction.of(chosen.test.values).point
    if _skill(problem, chosen.held_out.y, point) >= _needed_together(problem):
        choice = replace(chosen.choice, threshold=None)
        together = run.start(separating_sets, choice, problem, X, y, folds[:3], others).result()
    if not alone and not together:
        return None
    others, without = [at for at in others if at not in together], None
    if others:
        pairs = fitted_pairs(experiment, chosen)
        without = held_out_scores(experiment, chosen.held_out_choices, [pairs], run, others)[0][1]
    names = [dataset.features[at].name for at in sorted(together)]
    return Separation(alone=alone, together=names, score_without=without)


def _needed_together(problem: Problem) -> float:
    return (
        cutoffs.SEPARATING_ERROR_REDUCTION if problem.classifies else cutoffs.JOINTLY_SEPARATING_R2
    )


def separating_sets(
    choice: Choice,
    problem: Problem,
    X: np.ndarray,
    y: np.ndarray,
    folds: list[Pair],
    columns: list[int],
) -> list[int]:
    """Without one such set, another may give the same answer, so the search goes on."""
    trial, least = partial(_trial, choice, problem, X, y, folds), _needed_together(problem)
    found: list[int] = []
    for _ in range(MOST_SETS):
        remaining = [at for at in columns if at not in found]
        if len(remaining) < 2:
            break
        skill, losses = trial(remaining, ranked=True)
        if skill < least:
            break
        order = [remaining[at] for at in np.argsort(-losses, kind="stable")]
        # The columns must give about as much as all of them do.
        needed = max(least, skill - cutoffs.NOTABLE_CHANGE)
        sizes = range(2, min(MOST_TOGETHER, len(order)) + 1)
        sets = (sorted(order[:size]) for size in sizes)
        enough = next((own for own in sets if trial(own)[0] >= needed), None)
        if enough is None:
            break
        # Where any three of four columns will do, the fourth belongs with them.
        strongest, spare = order[: len(enough) - 1], order[len(enough) : MOST_TOGETHER + 1]
        found += enough + [at for at in spare if trial(sorted([*strongest, at]))[0] >= least]
    return found


def _trial(
    choice: Choice,
    problem: Problem,
    X: np.ndarray,
    y: np.ndarray,
    folds: list[Pair],
    columns: list[int],
    ranked: bool = False,
) -> tuple[float, np.ndarray]:
    """The skill with these columns only and, if wanted, what shuffling each of them costs."""
    narrowed = replace(problem, features=[problem.features[at] for at in columns])
    X, rng = X[:, columns], np.random.default_rng(problem.seed)
    points, losses = [], np.zeros(len(columns))
    for train, test in folds:
        model = fit_choice(choice, narrowed, (X[train], y[train]))
        intact = model.predict(X[test])
        points.append(intact.point)
        for at in model.used if ranked else ():
            shuffled = X[test]
            shuffled[:, at] = rng.permutation(shuffled[:, at])
            losses[at] += np.abs(model.predict(shuffled).values - intact.values).mean()
    actual = np.concatenate([y[test] for _, test in folds])
    return _skill(problem, actual, np.concatenate(points)), losses


def separating_features(
    problem: Problem, X: np.ndarray, y: np.ndarray, folds: list[Pair]
) -> dict[str, float]:
    """Features on which a small tree alone nearly gives the target, with its accuracy or R²."""
    needed = cutoffs.SEPARATING_ERROR_REDUCTION if problem.classifies else cutoffs.SEPARATING_R2
    rough = np.array([_binned_skill(problem, column, y) for column in X.T])
    suspects = [at for at in np.argsort(-rough)[:MOST_SUSPECTS] if rough[at] >= 0.6 * needed]
    found = {}
    for at in suspects:
        point = _small_tree_predictions(problem, at, X[:, [at]], y, folds)
        if (skill := _skill(problem, y, point)) >= needed:
            found[problem.features[at].name] = (
                float((point == y).mean()) if problem.classifies else skill
            )
    return found


def _small_tree_predictions(
    problem: Problem, at: int, X: np.ndarray, y: np.ndarray, folds: list[Pair]
) -> np.ndarray:
    single = replace(problem, features=[problem.features[at]], screen=0, balanced=False)
    leaves = 2 * problem.n_outputs if problem.classifies else 32
    point = np.empty_like(y)
    for train, test in folds:
        tree = fit(
            "tree", {"max_leaf_nodes": leaves}, single, Training.of(single, X[train], y[train])
        )
        point[test] = tree.predict(X[test]).point
    return point


def _binned_skill(problem: Problem, column: np.ndarray, y: np.ndarray) -> float:
    """In-sample skill of predicting from 50 equal bins: quick, and never far too low."""
    known = np.nan_to_num(column, nan=np.inf)
    bins = np.searchsorted(np.sort(known), known) * 50 // len(y)
    if problem.classifies:
        counts = np.bincount(bins * problem.n_outputs + y, minlength=50 * problem.n_outputs)
        return _skill(problem, y, counts.reshape(50, -1).argmax(axis=1)[bins])
    return _skill(problem, y, (np.bincount(bins, y) / np.bincount(bins).clip(1))[bins])


def _skill(problem: Problem, y: np.ndarray, point: np.ndarray) -> float:
    """The share of the baseline's error that is removed."""
    if problem.classifies:
        return float(1 - (point != y).sum() / max(len(y) - np.bincount(y).max(), 1))
    return float(1 - ((y - point) ** 2).mean() / y.var()) if y.var() else 0.0
