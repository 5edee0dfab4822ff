"""Refits the chosen model under other conditions: fewer rows, fewer columns, forward in time."""

from dataclasses import replace

import numpy as np

from reportgen.modeling.experiment import Choice, Experiment, Trained, fit_choice
from reportgen.modeling.fitting import Training, fit
from reportgen.modeling.metrics import Prediction
from reportgen.modeling.problem import Problem
from reportgen.modeling.splits import Pair, Splitter
from reportgen.results import cutoffs
from reportgen.results.models import Curve, Forward, Separation

LEARNING_SHARES = (0.125, 0.25, 0.5)
LEAST_LEARNING_ROWS = 8
# The search for a separating feature looks at this many rows, and cross-validates this many.
SCREENING_ROWS, MOST_SUSPECTS = 5_000, 10

Part = tuple[np.ndarray, np.ndarray]


def _refit(
    choice: Choice, problem: Problem, train: Part, X: np.ndarray
) -> tuple[float, Prediction]:
    fitted = fit_choice(choice, problem, train)
    return float(problem.score(train[1], fitted.predict(train[0]))), fitted.predict(X)


def _held_out_scores(
    experiment: Experiment,
    choices: list[Choice],
    runs: list[list[Pair]],
    columns: list[int] | None = None,
) -> list[tuple[float, float]]:
    """Per run of training and test rows: the mean training score and the pooled held-out one."""
    X, y, problem = experiment.dataset.X, experiment.dataset.y, experiment.problem
    if columns is not None:
        X, problem = (
            X[:, columns],
            replace(problem, features=[problem.features[c] for c in columns]),
        )
    futures = [
        [
            experiment.workers.submit(_refit, choice, problem, (X[train], y[train]), X[test])
            for choice, (train, test) in zip(choices, pairs, strict=True)
        ]
        for pairs in runs
    ]
    scores = []
    for pairs, own in zip(runs, futures, strict=True):
        train, predictions = zip(*(future.result() for future in own), strict=True)
        actual = np.concatenate([y[test] for _, test in pairs])
        scores.append(
            (float(np.mean(train)), float(problem.score(actual, Prediction.joined(predictions))))
        )
    return scores


def _fitted_pairs(experiment: Experiment, chosen: Trained) -> list[Pair]:
    return [(experiment.rows_for(chosen, train), test) for train, test in experiment.plan.held_out]


def learning_curve(experiment: Experiment, chosen: Trained) -> Curve | None:
    pairs, metric = _fitted_pairs(experiment, chosen), experiment.problem.metric
    size = int(np.mean([len(train) for train, _ in pairs]))
    shares = [share for share in LEARNING_SHARES if share * size >= LEAST_LEARNING_ROWS]
    runs = [
        [(_share_of(experiment, train, share), test) for train, test in pairs] for share in shares
    ]
    if not runs:
        return None
    scores = _held_out_scores(experiment, chosen.held_out_choices, runs)
    sizes = [round(np.mean([len(train) for train, _ in run])) for run in runs]
    return Curve(
        x=[*sizes, size],
        train=[*(train for train, _ in scores), chosen.record.train[metric]],
        validation=[*(test for _, test in scores), chosen.record.test[metric]],
    )


def _share_of(experiment: Experiment, rows: np.ndarray, share: float) -> np.ndarray:
    """A share of each class, so that none is lost."""
    shuffled = np.random.default_rng(experiment.problem.seed).permutation(rows)
    strata = experiment.dataset.y[shuffled] * experiment.problem.classifies
    parts = [shuffled[strata == value] for value in np.unique(strata)]
    return np.sort(np.concatenate([part[: int(np.ceil(share * len(part)))] for part in parts]))


def forward_score(experiment: Experiment, chosen: Trained, baseline: Trained) -> Forward | None:
    """Only where a date orders the rows but the split was random."""
    dataset, problem = experiment.dataset, experiment.problem
    if dataset.moments is None or dataset.unit_kind == "time":
        return None
    splitter = Splitter(dataset.y, dataset.moments, problem.classifies, True, problem.seed)
    train, test = splitter.holdout(experiment.question.test_size)
    train = experiment.rows_for(chosen, train)
    if np.ptp(dataset.y[train]) == 0 or np.ptp(dataset.y[test]) == 0:
        return None
    score, floor = (
        _held_out_scores(experiment, [own.choice], [[(train, test)]])[0][1]
        for own in (chosen, baseline)
    )
    return Forward(score=score, baseline=floor, n_train=len(train), n_test=len(test))


def separation(experiment: Experiment, chosen: Trained) -> Separation | None:
    dataset, plan = experiment.dataset, experiment.plan
    rows = plan.splitter.sample(plan.search_rows, SCREENING_ROWS)
    alone = experiment.workers.submit(
        separating_features,
        experiment.problem,
        dataset.X[rows],
        dataset.y[rows],
        dataset.units[rows],
    ).result()
    if not alone:
        return None
    others = [at for at, feature in enumerate(dataset.features) if feature.name not in alone]
    if not others:
        return Separation(alone=alone, score_without=None)
    pairs = _fitted_pairs(experiment, chosen)
    scores = _held_out_scores(experiment, chosen.held_out_choices, [pairs], others)
    return Separation(alone=alone, score_without=scores[0][1])


def separating_features(
    problem: Problem, X: np.ndarray, y: np.ndarray, units: np.ndarray
) -> dict[str, float]:
    """Features on which a small tree alone nearly gives the target, with its accuracy or R²."""
    needed = cutoffs.SEPARATING_ERROR_REDUCTION if problem.classifies else cutoffs.SEPARATING_R2
    rough = np.array([_binned_skill(problem, column, y) for column in X.T])
    suspects = [at for at in np.argsort(-rough)[:MOST_SUSPECTS] if rough[at] >= 0.6 * needed]
    folds = Splitter(y, units, problem.classifies, False, problem.seed).folds(np.arange(len(y)), 5)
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
        return float(1 - (point != y).sum() / (len(y) - np.bincount(y).max()))
    return float(1 - ((y - point) ** 2).mean() / y.var()) if y.var() else 0.0
