"""Answers for the unlabelled rows, from the chosen model refitted on every labelled row."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.evaluate.intervals import LEVEL, Bounds, ErrorBand, within
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.portable.features import UNSEEN, to_matrix
from reportgen.kinds.predict.records.predictions import Predictions
from reportgen.kinds.predict.search.experiment import Experiment, Trained, fit_choice
from reportgen.preparing.unlabelled import identifiers


@dataclass(frozen=True)
class PredictedRows:
    """The answers for the unlabelled rows, with what it takes to predict them again."""

    record: Predictions
    X: np.ndarray
    fitted: Fitted
    bounds: Bounds


class UnusualRows(NamedTuple):
    """The rows to predict that are unlike any labelled row."""

    unseen: dict[str, int]
    """Per category, how many have a new level."""
    outside: dict[str, int]
    """Per number, how many lie outside its known range."""
    n_rows: int


@dataclass(frozen=True)
class PredictedValues:
    """Classes with their probabilities, or numbers with their intervals."""

    values: list[float] | list[str]
    probabilities: dict[str, list[float]] = field(default_factory=dict)
    lower: list[float] = field(default_factory=list)
    upper: list[float] = field(default_factory=list)
    half_width: float | None = None
    level: float | None = None
    coverage: float | None = None


def predict_unlabelled(experiment: Experiment, chosen: Trained) -> PredictedRows:
    """The experiment's dataset must have rows to predict."""
    dataset = experiment.dataset
    assert dataset.unlabelled is not None
    rows = experiment.rows_for(chosen, np.arange(len(dataset.y)))
    fitted = fit_choice(chosen.choice, experiment.problem, experiment.part(rows))
    X = to_matrix(dataset.unlabelled.frame, dataset.features)
    predicted = fitted.predict(X)
    unusual = _unusual_rows(dataset, X)
    answers = _values(experiment, chosen, predicted)
    record = Predictions(
        origin=_origin(dataset),
        identifiers=identifiers(dataset.unlabelled, dataset.record),
        values=answers.values,
        probabilities=answers.probabilities,
        lower=answers.lower,
        upper=answers.upper,
        half_width=answers.half_width,
        level=answers.level,
        coverage=answers.coverage,
        n_fitted=len(rows),
        unseen=unusual.unseen,
        outside=unusual.outside,
        n_unusual=unusual.n_rows,
    )
    return PredictedRows(record, X, fitted, dataset.record.target_bounds)


def _origin(dataset: Dataset) -> str | None:
    if dataset.unlabelled is None or dataset.unlabelled.record is None:
        return None
    known = dataset.record.preparation.files
    new = [source for source in dataset.unlabelled.record.files if source not in known]
    source = new[0] if new else dataset.unlabelled.record.source
    return source.sheet if source.file_number == known[0].file_number else source.file


def _values(experiment: Experiment, chosen: Trained, predicted: Prediction) -> PredictedValues:
    if experiment.dataset.target.classes:
        return _classes(experiment.dataset, predicted)
    return _numbers(experiment, chosen, predicted)


def _classes(dataset: Dataset, predicted: Prediction) -> PredictedValues:
    classes = dataset.target.classes
    labels = np.array(classes, dtype=object)[predicted.point].tolist()
    probabilities = {}
    for code in dataset.target.shown:
        probabilities[classes[code]] = predicted.values[:, code].round(6).tolist()
    return PredictedValues(labels, probabilities)


def _numbers(experiment: Experiment, chosen: Trained, predicted: Prediction) -> PredictedValues:
    """The interval comes from cross-validated errors, and is checked on other, held-out ones."""
    y = np.concatenate([experiment.dataset.y[check] for _, check in experiment.plan.folds])
    bounds = experiment.dataset.record.target_bounds
    cross_validated = Prediction.joined(chosen.tuned.predictions).unrounded
    band = ErrorBand.of(cross_validated, y, bounds, experiment.problem.graded)
    lower, upper = band.around(predicted.unrounded)
    return PredictedValues(
        values=within(predicted.point, bounds).tolist(),
        lower=lower.tolist(),
        upper=upper.tolist(),
        half_width=float((upper - lower).mean() / 2),
        level=LEVEL,
        coverage=_coverage(band, chosen, experiment.plan.nested),
    )


def _coverage(band: ErrorBand, chosen: Trained, nested: bool) -> float:
    """The share of held-out rows in their interval. An outer fold takes the others' band."""
    held_out = chosen.held_out
    predicted = chosen.test.unrounded
    covered = []
    for fold in np.unique(held_out.owner):
        in_fold = held_out.owner == fold
        if nested:
            band = ErrorBand.of(predicted[~in_fold], held_out.y[~in_fold], band.bounds, band.graded)
        covered += band.covers(predicted[in_fold], held_out.y[in_fold]).tolist()
    return float(np.mean(covered))


def _unusual_rows(dataset: Dataset, X: np.ndarray) -> UnusualRows:
    unseen: dict[str, int] = {}
    outside: dict[str, int] = {}
    anywhere = np.zeros(len(X), bool)
    for feature, new, known in zip(dataset.features, X.T, dataset.X.T, strict=True):
        if feature.levels:
            odd = new == UNSEEN
            counts = unseen
        else:
            odd = (new < np.nanmin(known)) | (new > np.nanmax(known))
            counts = outside
        if odd.any():
            counts[feature.name] = int(odd.sum())
        anywhere |= odd
    return UnusualRows(unseen, outside, int(anywhere.sum()))
