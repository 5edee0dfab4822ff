"""A prediction's record in results.json."""

from typing import Literal

from reportgen.kinds.predict.models.specs import spec_of
from reportgen.kinds.predict.records.cutoffs import WARNINGS
from reportgen.kinds.predict.records.data import Data, Split, Task
from reportgen.kinds.predict.records.explanations import (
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
from reportgen.kinds.predict.records.models import Curve, Evaluation, Forward, Model, Separation
from reportgen.results.answer import TableAnswer
from reportgen.results.data import Column
from reportgen.results.preparation import Preparation


class PredictAnswer(TableAnswer):
    """Everything that was computed for one prediction."""

    WARNINGS = WARNINGS

    kind: Literal["predict"] = "predict"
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

    @property
    def best(self) -> Model:
        return self.models[self.best_model]

    @property
    def candidates(self) -> dict[str, Model]:
        """The models other than the baseline."""
        return {name: model for name, model in self.models.items() if not spec_of(name).is_baseline}

    def models_of(self, *families: str) -> list[str]:
        """The fitted models of these families: linear, tree, forest, booster or other."""
        return [name for name in self.models if spec_of(name).family in families]

    def models_encoded_by(self, encoding: str) -> list[str]:
        """The candidates that see categories as `one_hot` inputs, as `means` or as `levels`."""
        return [
            name for name in self.candidates if spec_of(name).encoding_for(self.task) == encoding
        ]

    @property
    def leading_number(self) -> Column | None:
        """The most important feature that is a number."""
        columns = (self.data.column(own.feature) for own in self.importances)
        return next(
            (column for column in columns if column.type == "number" and column.summary), None
        )
