"""A prediction before its models are fitted, and each model afterwards."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.models.fitting import Fitted, Training, fit
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.spec import Params
from reportgen.kinds.predict.records.models import Model
from reportgen.kinds.predict.search.splits import Plan
from reportgen.kinds.predict.search.tuning import Tuned
from reportgen.kinds.predict.settings import PredictQuestion

# Features and targets of some rows.
Part = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Choice:
    """What a search settled on."""

    name: str
    params: Params
    threshold: float | None = None


@dataclass(frozen=True)
class Trained:
    """One tuned model, and how it did on rows that it never saw."""

    choice: Choice
    tuned: Tuned
    fitted: Fitted
    """On the training rows."""
    held_out: HeldOut
    held_out_choices: list[Choice]
    test: Prediction
    record: Model


@dataclass(frozen=True)
class Experiment:
    """The table, its split and the models to fit, all of them checked."""

    dataset: Dataset
    problem: Problem
    plan: Plan
    question: PredictQuestion
    models: list[str]

    @property
    def allows_oob(self) -> bool:
        """Subjects and time would make out-of-bag scores optimistic."""
        return self.dataset.unit_kind in ("row", "duplicates")

    def rows_for(self, model: Trained, rows: np.ndarray) -> np.ndarray:
        """As many of these rows as the model is ever fitted on."""
        return self.plan.splitter.sample(rows, model.record.most_rows)

    def part(self, rows: np.ndarray) -> Part:
        """The features and targets of these rows."""
        return self.dataset.X[rows], self.dataset.y[rows]


def as_training(problem: Problem, rows: Training | Part) -> Training:
    """The rows with an encoder, which is learned if they have none yet."""
    if isinstance(rows, Training):
        return rows
    return Training.of(problem, *rows)


def fit_choice(choice: Choice, problem: Problem, rows: Training | Part) -> Fitted:
    """The chosen model, with its threshold, fitted on these rows."""
    fitted = fit(choice.name, choice.params, problem, as_training(problem, rows))
    return replace(fitted, threshold=choice.threshold)
