"""Refits the chosen model under other conditions: fewer rows, fewer columns, forward in time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.splitting import ForwardSplitter, Pair
from reportgen.kinds.predict.records.evaluation import Forward
from reportgen.kinds.predict.records.models import Curve
from reportgen.kinds.predict.search.experiment import Choice, Experiment, Part, Trained, fit_choice
from reportgen.running.run import Run

LEARNING_SHARES = (0.125, 0.25, 0.5)
LEAST_LEARNING_ROWS = 8


class RefitScores(NamedTuple):
    """The scores of a model that was fitted again on each pair of training and test rows."""

    train: float
    """The mean over the pairs."""
    test: float
    """Of all their test rows together."""


def refit_scores(
    experiment: Experiment,
    choices: list[Choice],
    splits: list[list[Pair]],
    run: Run,
    columns: list[int] | None = None,
) -> list[RefitScores]:
    """The scores on each split, which has one pair per choice. `columns` leaves out all others."""
    X = experiment.dataset.X
    y = experiment.dataset.y
    problem = experiment.problem
    if columns is not None:
        X = X[:, columns]
        problem = with_columns(problem, columns)
    started = []
    for pairs in splits:
        tasks = []
        for choice, (train, test) in zip(choices, pairs, strict=True):
            tasks.append(run.start(_refit, choice, problem, (X[train], y[train]), X[test]))
        started.append(tasks)

    scores = []
    for pairs, tasks in zip(splits, started, strict=True):
        train_scores, predictions = zip(*run.gather(tasks), strict=True)
        actual = np.concatenate([y[test] for _, test in pairs])
        test_score = problem.score(actual, Prediction.joined(predictions))
        scores.append(RefitScores(float(np.mean(train_scores)), float(test_score)))
    return scores


def with_columns(problem: Problem, columns: list[int]) -> Problem:
    """The same problem with only these of its features."""
    return replace(problem, features=[problem.features[column] for column in columns])


def _refit(
    choice: Choice, problem: Problem, train: Part, X_test: np.ndarray
) -> tuple[float, Prediction]:
    """The score on the training rows, and the prediction of the test rows."""
    fitted = fit_choice(choice, problem, train)
    X, y = train
    return float(problem.score(y, fitted.predict(X))), fitted.predict(X_test)


def fitted_pairs(experiment: Experiment, chosen: Trained) -> list[Pair]:
    """For each held-out part: the rows that the model was really fitted on, and the test rows."""
    return [(experiment.rows_for(chosen, train), test) for train, test in experiment.plan.held_out]


def learning_curve(experiment: Experiment, chosen: Trained, run: Run) -> Curve | None:
    """The scores against the number of training rows; None if there are too few to take a share."""
    pairs = fitted_pairs(experiment, chosen)
    full_size = int(_mean_training_size(pairs))
    # With a count lowered to suit fewer rows, a point would show another model.
    least_rows = LEAST_LEARNING_ROWS
    for choice in chosen.held_out_choices:
        counts = chosen.fitted.spec.row_counts_in(chosen.record.fixed_params | choice.params)
        least_rows = max([least_rows, *counts.values()])
    splits = []
    for share in LEARNING_SHARES:
        if share * full_size >= least_rows:
            splits.append([(_share_of(experiment, train, share), test) for train, test in pairs])
    if not splits:
        return None
    sizes = [round(_mean_training_size(split)) for split in splits]
    scores = refit_scores(experiment, chosen.held_out_choices, splits, run)
    metric = experiment.problem.metric
    scores.append(RefitScores(chosen.record.train[metric], chosen.record.test[metric]))
    train_scores, test_scores = zip(*scores, strict=True)
    return Curve(x=[*sizes, full_size], train=list(train_scores), validation=list(test_scores))


def _mean_training_size(pairs: list[Pair]) -> float:
    return float(np.mean([len(train) for train, _ in pairs]))


def _share_of(experiment: Experiment, rows: np.ndarray, share: float) -> np.ndarray:
    """A share of each class, so that none is lost."""
    shuffled = np.random.default_rng(experiment.problem.seed).permutation(rows)
    strata = np.zeros(len(rows))
    if experiment.problem.classifies:
        strata = experiment.dataset.y[shuffled]
    kept = []
    for stratum in np.unique(strata):
        members = shuffled[strata == stratum]
        count = int(np.ceil(share * len(members)))
        kept.append(members[:count])
    return np.sort(np.concatenate(kept))


def forward_score(
    experiment: Experiment, chosen: Trained, baseline: Trained, run: Run
) -> Forward | None:
    """Only where a date orders the rows but the split was random."""
    dataset = experiment.dataset
    problem = experiment.problem
    if dataset.moments is None or dataset.unit_kind == "time":
        return None
    splitter = ForwardSplitter(dataset.y, dataset.moments, problem.classifies, problem.seed)
    train, test = splitter.holdout(experiment.question.test_size)
    train = experiment.rows_for(chosen, train)
    if np.ptp(dataset.y[train]) == 0 or np.ptp(dataset.y[test]) == 0:
        return None
    split = [(train, test)]
    [by_model] = refit_scores(experiment, [chosen.choice], [split], run)
    [by_baseline] = refit_scores(experiment, [baseline.choice], [split], run)
    return Forward(
        score=by_model.test, baseline=by_baseline.test, n_train=len(train), n_test=len(test)
    )
