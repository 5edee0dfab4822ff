"""Answers for the unlabelled rows, from the chosen model refitted on every labelled row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.evaluate.intervals import LEVEL, Bounds, ErrorBand, within
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.portable.features import UNSEEN, to_matrix
from reportgen.kinds.predict.records.explanations import Predictions
from reportgen.kinds.predict.search.experiment import Experiment, Trained, fit_choice
from reportgen.preparing.unlabelled import identifiers


@dataclass(frozen=True)
class Answered:
    record: Predictions
    X: np.ndarray
    fitted: Fitted
    bounds: Bounds


def predict_unlabelled(experiment: Experiment, chosen: Trained) -> Answered:
    """The experiment's dataset must have rows to predict."""
    dataset = experiment.dataset
    assert dataset.unlabelled is not None
    rows = experiment.rows_for(chosen, np.arange(len(dataset.y)))
    fitted = fit_choice(chosen.choice, experiment.problem, experiment.part(rows))
    X = to_matrix(dataset.unlabelled.frame, dataset.features)
    predicted = fitted.predict(X)
    record = Predictions(
        origin=_origin(dataset),
        identifiers=identifiers(dataset.unlabelled, dataset.record),
        n_fitted=len(rows),
        **_unusual(dataset, X),
        **(
            _classes(dataset, predicted)
            if dataset.target.classes
            else _numbers(experiment, chosen, predicted)
        ),
    )
    return Answered(record, X, fitted, dataset.record.target_bounds)


def _origin(dataset: Dataset) -> str | None:
    if dataset.unlabelled is None or dataset.unlabelled.record is None:
        return None
    source = dataset.unlabelled.record.source
    return source.sheet if source.file_number == 0 else source.file


def _classes(dataset: Dataset, predicted: Prediction) -> dict[str, Any]:
    classes = dataset.target.classes
    return {
        "values": np.array(classes, dtype=object)[predicted.point].tolist(),
        "probabilities": {
            classes[code]: predicted.values[:, code].round(6).tolist()
            for code in dataset.target.shown
        },
    }


def _numbers(experiment: Experiment, chosen: Trained, predicted: Prediction) -> dict[str, Any]:
    """The interval comes from cross-validated errors, and is checked on other, held-out ones."""
    y = np.concatenate([experiment.dataset.y[check] for _, check in experiment.plan.folds])
    bounds, held_out = experiment.dataset.record.target_bounds, chosen.held_out
    band = ErrorBand.of(Prediction.joined(chosen.tuned.predictions).point, y, bounds)
    covered = []
    for fold in np.unique(held_out.owner):
        own, checked = held_out.owner == fold, band
        if experiment.plan.nested:
            checked = ErrorBand.of(chosen.test.point[~own], held_out.y[~own], bounds)
        covered += checked.covers(chosen.test.point[own], held_out.y[own]).tolist()
    lower, upper = band.around(predicted.point)
    return {
        "values": within(predicted.point, bounds).tolist(),
        "lower": lower.tolist(),
        "upper": upper.tolist(),
        "half_width": float((upper - lower).mean() / 2),
        "level": LEVEL,
        "coverage": float(np.mean(covered)),
    }


def _unusual(dataset: Dataset, X: np.ndarray) -> dict[str, Any]:
    unseen: dict[str, int] = {}
    outside: dict[str, int] = {}
    anywhere = np.zeros(len(X), bool)
    for feature, new, known in zip(dataset.features, X.T, dataset.X.T, strict=True):
        odd = (
            new == UNSEEN if feature.levels else (new < np.nanmin(known)) | (new > np.nanmax(known))
        )
        if odd.any():
            (unseen if feature.levels else outside)[feature.name] = int(odd.sum())
        anywhere |= odd
    return {"unseen": unseen, "outside": outside, "n_unusual": int(anywhere.sum())}
