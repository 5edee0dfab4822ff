"""Answers for the unlabelled rows, from the chosen model refitted on every labelled row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.modeling.experiment import Experiment, Trained, fit_choice
from reportgen.modeling.fitting import Fitted
from reportgen.modeling.metrics import Prediction
from reportgen.results.explanations import Predictions
from reportgen.tables.dataset import Dataset
from reportgen.tables.features import UNSEEN, to_matrix
from reportgen.tables.unlabelled import identifiers

INTERVAL_LEVEL = 0.9


@dataclass(frozen=True)
class Answered:
    record: Predictions
    X: np.ndarray
    fitted: Fitted


def answer(experiment: Experiment, chosen: Trained) -> Answered | None:
    dataset = experiment.dataset
    if dataset.unlabelled is None:
        return None
    everything = np.arange(len(dataset.y))
    rows = experiment.rows_for(chosen, everything)
    refit = experiment.workers.submit(
        fit_choice, chosen.choice, experiment.problem, experiment.part(rows)
    )
    X, fitted = to_matrix(dataset.unlabelled.frame, dataset.features), refit.result()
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
    return Answered(record, X, fitted)


def _origin(dataset: Dataset) -> str | None:
    if dataset.unlabelled is None or dataset.unlabelled.record is None:
        return None
    source = dataset.unlabelled.record.source
    return source.sheet if source.file == dataset.record.preparation.source.file else source.file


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
    half_width = _covering(np.abs(y - Prediction.joined(chosen.tuned.predictions).point))
    errors, owner = np.abs(chosen.held_out.y - chosen.test.point), chosen.held_out.owner
    widths: Any = half_width
    if experiment.plan.nested:
        widths = np.array([_covering(errors[owner != fold]) for fold in np.unique(owner)])[owner]
    return {
        "values": predicted.point.tolist(),
        "half_width": half_width,
        "level": INTERVAL_LEVEL,
        "coverage": float((errors <= widths).mean()),
    }


def _covering(errors: np.ndarray) -> float:
    rank = min(int(np.ceil(INTERVAL_LEVEL * (len(errors) + 1))), len(errors))
    return float(np.sort(errors)[rank - 1])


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
