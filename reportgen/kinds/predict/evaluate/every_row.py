"""A prediction for every row, for later questions. None comes from a model that saw its row."""

import numpy as np
import pandas as pd

from reportgen.kinds.predict.evaluate.intervals import within
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.features import to_matrix
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.search.experiment import Choice, Experiment, Part, fit_choice
from reportgen.preparing.answered import AnsweredRows
from reportgen.running.run import Run


def answered_rows(experiment: Experiment, answer: PredictAnswer, run: Run) -> AnsweredRows:
    """The labelled rows are predicted fold by fold, with the chosen model's settings."""
    dataset = experiment.dataset
    assert dataset.prepared is not None
    splitter = experiment.plan.splitter
    folds = splitter.folds(np.arange(len(dataset.y)), answer.split.folds)
    folds = [(train, check) for train, check in folds if len(train) and len(check)]
    choice = Choice(answer.best_model, answer.best.best_params, answer.evaluation.threshold)
    tasks = []
    for train, check in folds:
        part = experiment.part(splitter.sample(train, answer.best.most_rows))
        tasks.append(run.start(_predict, choice, experiment.problem, part, dataset.X[check]))
    labelled = dataset.prepared.labelled
    rows = labelled.index[np.concatenate([check for _, check in folds])]
    blank = dataset.prepared.frame.drop(labelled.index)
    if len(blank) and not (dataset.unlabelled and dataset.unlabelled.record is None):
        # These are not the question's rows to predict, so nothing has answered them yet.
        part = experiment.part(splitter.sample(np.arange(len(dataset.y)), answer.best.most_rows))
        X = to_matrix(blank, dataset.features)
        tasks.append(run.start(_predict, choice, experiment.problem, part, X))
        rows = rows.append(blank.index)
    predicted = Prediction.joined([task.result() for task in tasks])
    known = pd.DataFrame(_columns(predicted, experiment), rows)

    new = None
    if answer.predictions:
        new = pd.DataFrame({"prediction": answer.predictions.values})
        for label, probabilities in answer.predictions.probabilities.items():
            new[f"p_{label}"] = probabilities
    inputs = [*dataset.record.features, answer.target]
    return AnsweredRows(dataset.prepared, answer.data, inputs, known, dataset.unlabelled, new)


def _predict(choice: Choice, problem: Problem, rows: Part, X: np.ndarray) -> Prediction:
    return fit_choice(choice, problem, rows).predict(X)


def _columns(predicted: Prediction, experiment: Experiment) -> dict[str, np.ndarray]:
    target = experiment.dataset.target
    if not target.classes:
        # A grade is handed on as its number, so that a later question can compute with it.
        return {"prediction": within(predicted.point, experiment.dataset.record.target_bounds)}
    columns = {"prediction": np.array(target.classes)[predicted.point]}
    for code in target.shown:
        columns[f"p_{target.classes[code]}"] = predicted.values[:, code].round(6)
    return columns
