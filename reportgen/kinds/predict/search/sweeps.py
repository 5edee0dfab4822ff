"""Scores many candidates from one fit: by cuts of a tree, out-of-bag rows or a booster's stages."""

import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.kinds.predict.models.fitting import (
    Fitted,
    Fold,
    Training,
    fit,
    fold_prediction,
    unfitted,
)
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.spec import Params
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.search.cutting import GrownTree
from reportgen.results.record import Value

SCREENING_TREES = 50
# A booster's fold is given up after this many rounds without a better validation loss.
PATIENCE = 30
# With dozens of classes, keeping every fold's booster would take gigabytes.
MOST_KEPT_TREES = 3_000


@dataclass(frozen=True)
class Swept:
    """What one task found out about a family of candidates."""

    merits: np.ndarray
    exact: dict[int, Prediction]
    """The predictions of those candidates whose real fit would give just the same."""
    begun: dict[int, Fitted] = field(default_factory=dict)
    """For candidates with more rounds than were run: the booster to go on from."""


def sweep_folds(name: str, candidates: list[Params], problem: Problem, fold: Fold) -> Swept:
    """Fit each candidate for real."""
    exact = [fold_prediction(name, params, problem, fold) for params in candidates]
    return Swept(np.array([problem.merit(fold.y, each) for each in exact]), dict(enumerate(exact)))


def sweep_cuts(name: str, candidates: list[Params], problem: Problem, fold: Fold) -> Swept:
    """Grow the loosest candidate, and cut it back to each of the others."""
    fitted = fit(name, loosest(name, candidates), problem, fold.training)
    X = fitted.inputs(fold.X).astype(np.float32)
    trees = [
        GrownTree(tree) for tree in getattr(fitted.estimator, "estimators_", [fitted.estimator])
    ]
    total: Any = sum(tree.values(tree.ends(candidates), X) for tree in trees)
    return Swept(problem.merit(fold.y, fitted.outcome(total / len(trees))), {})


def sweep_oob(
    name: str, candidates: list[Params], problem: Problem, training: Training, units: np.ndarray
) -> Swept:
    """Like `sweep_cuts`, but one forest on all rows is scored on those out of bag."""
    fitted = fit(name, loosest(name, candidates), problem, training)
    X = fitted.inputs(training.X).astype(np.float32)
    total = np.zeros((len(candidates), len(X), max(len(fitted.classes), 1)))
    votes = np.zeros(len(X))
    for estimator, rows in out_of_bag(fitted, units):
        tree = GrownTree(estimator)
        total[:, rows] += tree.values(tree.ends(candidates), X[rows])
        votes[rows] += 1
    voted = votes > 0
    predicted = fitted.outcome(total[:, voted] / votes[voted, None])
    return Swept(problem.merit(training.y[voted], predicted), {})


def out_of_bag(fitted: Fitted, units: np.ndarray) -> list[tuple[Any, np.ndarray]]:
    """Each tree of a forest, with the rows of whose unit it saw no member."""
    forest = fitted.estimator
    pairs = []
    for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        seen = np.zeros(units.max() + 1, bool)
        seen[units[drawn]] = True
        pairs.append((tree, np.flatnonzero(~seen[units])))
    return pairs


def sweep_stages(name: str, candidates: list[Params], problem: Problem, fold: Fold) -> Swept:
    """Run the longest candidate, and score the others on the way."""
    rounds: list[Any] = [params["max_iter"] for params in candidates]
    patient: Params = {"early_stopping": True, "n_iter_no_change": PATIENCE, "tol": 0.0}
    params = candidates[0] | patient | {"max_iter": max(rounds)}
    fitted = unfitted(name, params, problem, fold.training)
    # The fold's own rows tell it when to stop, except those of a class that it never saw.
    known = np.isin(fold.y, fitted.classes) | (not problem.classifies)
    watched = {"X_val": fitted.inputs(fold.X[known]), "y_val": fitted.targets(fold.y[known])}
    fitted.learn(fold.training.X, fold.training.y, **watched)
    booster = fitted.estimator
    staged = booster.staged_predict_proba if problem.classifies else booster.staged_predict
    reached = [min(count, booster.n_iter_) for count in rounds]
    stages = {}
    for count, raw in enumerate(staged(fitted.inputs(fold.X)), 1):
        if count in reached:
            stages[count] = raw.reshape(len(raw), -1).copy()
    predicted = fitted.outcome(np.stack([stages[count] for count in reached]))

    is_small = booster.n_iter_ * booster.n_trees_per_iteration_ <= MOST_KEPT_TREES
    exact = {}
    begun = {}
    for position, count in enumerate(rounds):
        if count in stages:
            exact[position] = predicted[np.array(position)]
        elif is_small:
            begun[position] = fitted
    return Swept(problem.merit(fold.y, predicted), exact, begun)


def resumed_prediction(begun: Fitted, rounds: Value, fold: Fold) -> Prediction:
    """What a booster fitted anew would predict, without growing its first trees again."""
    booster = copy.deepcopy(begun.estimator)
    booster.set_params(max_iter=rounds, warm_start=True, early_stopping=False)
    resumed = replace(begun, estimator=booster).learn(fold.training.X, fold.training.y)
    return resumed.predict(fold.X)


def loosest(name: str, candidates: list[Params]) -> Params:
    """Settings for one tree or forest that contains every candidate."""
    grown = dict(candidates[0])
    depths: list[Any] = [params["max_depth"] for params in candidates]
    grown["max_depth"] = None if None in depths else max(depths)
    if SPECS[name].family == "forest":
        return {"n_estimators": SCREENING_TREES, **grown}
    splits: list[Any] = [params["min_samples_split"] for params in candidates]
    return grown | {"min_samples_split": min(splits)}
