"""Refits the chosen model under other conditions: fewer rows, fewer columns, forward in time."""

from dataclasses import replace

import numpy as np

from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.splitting import ForwardSplitter, Pair
from reportgen.kinds.predict.records.models import Curve, Forward
from reportgen.kinds.predict.search.experiment import Choice, Experiment, Part, Trained, fit_choice
from reportgen.running.run import Run

LEARNING_SHARES = (0.125, 0.25, 0.5)
LEAST_LEARNING_ROWS = 8


def _refit(
    choice: Choice, problem: Problem, train: Part, X: np.ndarray
) -> tuple[float, Prediction]:
    fitted = fit_choice(choice, problem, train)
    return float(problem.score(train[1], fitted.predict(train[0]))), fitted.predict(X)


def held_out_scores(
    experiment: Experiment,
    choices: list[Choice],
    runs: list[list[Pair]],
    run: Run,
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
            run.start(_refit, choice, problem, (X[train], y[train]), X[test])
            for choice, (train, test) in zip(choices, pairs, strict=True)
        ]
        for pairs in runs
    ]
    scores = []
    for pairs, own in zip(runs, futures, strict=True):
        train, predictions = zip(*run.gather(own), strict=True)
        actual = np.concatenate([y[test] for _, test in pairs])
        scores.append(
            (float(np.mean(train)), float(problem.score(actual, Prediction.joined(predictions))))
        )
    return scores


def fitted_pairs(experiment: Experiment, chosen: Trained) -> list[Pair]:
    return [(experiment.rows_for(chosen, train), test) for train, test in experiment.plan.held_out]


def learning_curve(experiment: Experiment, chosen: Trained, run: Run) -> Curve | None:
    pairs, metric = fitted_pairs(experiment, chosen), experiment.problem.metric
    size = int(np.mean([len(train) for train, _ in pairs]))
    shares = [share for share in LEARNING_SHARES if share * size >= LEAST_LEARNING_ROWS]
    runs = [
        [(_share_of(experiment, train, share), test) for train, test in pairs] for share in shares
    ]
    if not runs:
        return None
    scores = held_out_scores(experiment, chosen.held_out_choices, runs, run)
    sizes = [round(np.mean([len(train) for train, _ in parts])) for parts in runs]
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


def forward_score(
    experiment: Experiment, chosen: Trained, baseline: Trained, run: Run
) -> Forward | None:
    """Only where a date orders the rows but the split was random."""
    dataset, problem = experiment.dataset, experiment.problem
    if dataset.moments is None or dataset.unit_kind == "time":
        return None
    splitter = ForwardSplitter(dataset.y, dataset.moments, problem.classifies, problem.seed)
    train, test = splitter.holdout(experiment.question.test_size)
    train = experiment.rows_for(chosen, train)
    if np.ptp(dataset.y[train]) == 0 or np.ptp(dataset.y[test]) == 0:
        return None
    score, floor = (
        held_out_scores(experiment, [own.choice], [[(train, test)]], run)[0][1]
        for own in (chosen, baseline)
    )
    return Forward(score=score, baseline=floor, n_train=len(train), n_test=len(test))
