"""The whole of results.json."""

from typing import Literal

from reportgen.results.cutoffs import WARNINGS
from reportgen.results.data import Column, Data, Split
from reportgen.results.explanations import (
    Dependence,
    Importance,
    ImportanceChecks,
    Interaction,
    Predictions,
    Rule,
    Screening,
    Sensitivity,
    Shap,
    ShownTree,
    SplitCriterion,
)
from reportgen.results.models import Curve, Evaluation, Forward, Model, Separation
from reportgen.results.paper import Paper
from reportgen.results.preparation import Preparation
from reportgen.results.record import Record, Task, Value

SCHEMA_VERSION = 2


class Finding(Record):
    code: str
    kind: Literal["strength", "weakness", "note"]
    evidence: dict[str, Value | list[str]] = {}


class Analysis(Record):
    """Everything that was computed for one question."""

    task: Task
    target: str
    metric: str
    best_model: str
    top_model: str | None = None
    """The model with the best mean, where a simpler one that it could not beat was chosen."""
    classes: list[str] = []
    positive: str | None = None
    balanced: bool = False
    """Whether classes were weighted inversely to their size."""
    cv_metric: str
    """Differs from `metric` only for a user's own search with a custom scorer."""
    data: Data
    split: Split
    models: dict[str, Model]
    evaluation: Evaluation
    learning_curve: Curve | None = None
    separation: Separation | None = None
    forward: Forward | None = None
    target_impurity: float
    """Entropy in bits, or variance, over all labelled rows."""
    split_criteria: list[SplitCriterion]
    importances: list[Importance]
    importance_checks: ImportanceChecks
    screening: Screening | None = None
    shap: Shap | None = None
    trees: list[ShownTree]
    rules: list[Rule]
    partial_dependence: list[Dependence]
    interaction: Interaction | None = None
    sensitivity: Sensitivity
    predictions: Predictions | None = None
    prediction_preparation: Preparation | None = None
    findings: list[Finding] = []

    @property
    def best(self) -> Model:
        return self.models[self.best_model]

    @property
    def leading_number(self) -> Column | None:
        """The most important feature that is a number."""
        columns = (self.data.column(own.feature) for own in self.importances)
        return next(
            (column for column in columns if column.type == "number" and column.summary), None
        )

    @property
    def warnings(self) -> list[str]:
        return [finding.code for finding in self.findings if finding.code in WARNINGS]

    def finding(self, *codes: str) -> Finding | None:
        """The first finding with one of these codes."""
        return next((finding for finding in self.findings if finding.code in codes), None)


class Document(Analysis):
    """The first question's analysis, with any others beside it."""

    schema_version: int = SCHEMA_VERSION
    versions: dict[str, str]
    paper: Paper = Paper()
    other_questions: list[Analysis] = []

    @property
    def questions(self) -> list[Analysis]:
        return [self, *self.other_questions]
