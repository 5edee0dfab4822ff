"""A prediction's record in results.json."""

from typing import Literal

from reportgen.kinds.predict.models.spec import LOG_TARGET
from reportgen.kinds.predict.models.specs import BASELINE, SPECS, spec_of
from reportgen.kinds.predict.records.cutoffs import ERROR_METRICS, NOTABLE_ALONE, WARNINGS
from reportgen.kinds.predict.records.data import Data, Split, Task
from reportgen.kinds.predict.records.dependence import Dependence, Interaction
from reportgen.kinds.predict.records.equation import LinearEquation
from reportgen.kinds.predict.records.evaluation import Evaluation, Forward, Separation
from reportgen.kinds.predict.records.importances import (
    FeatureGroup,
    Importance,
    ImportanceChecks,
    Screening,
    Shap,
)
from reportgen.kinds.predict.records.models import Curve, Model
from reportgen.kinds.predict.records.predictions import Predictions
from reportgen.kinds.predict.records.rules import Rule, ShownTree, SplitCriterion
from reportgen.kinds.predict.records.sensitivity import Sensitivity
from reportgen.results.answer import TableAnswer
from reportgen.results.data import Column
from reportgen.results.preparation import Preparation

# How many features, and how many of their curves, a summary tells of at most.
LEADING_FEATURES = 3
LEADING_CURVES = 2
# The section on rules shows this many of one tree; the appendix lists a larger tree's in full.
MOST_SHOWN_RULES = 12
MOST_CLASS_COLUMNS = 5


class PredictAnswer(TableAnswer):
    """Everything that was computed for one prediction."""

    WARNINGS = WARNINGS

    kind: Literal["predict"] = "predict"
    task: Task
    target: str
    metric: str
    best_model: str
    top_model: str | None = None
    """The model with the best mean, where a simpler or safer one that it could not beat was chosen."""
    classes: list[str] = []
    positive: str | None = None
    balanced: bool = False
    """Whether classes were weighted inversely to their size."""
    cv_metric: str
    """Differs from `metric` only for a user's own search with a custom scorer."""
    data: Data
    split: Split
    models: dict[str, Model]
    equation: LinearEquation | None = None
    """Where the chosen model is linear."""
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
    def target_column(self) -> Column:
        """The column that is predicted."""
        return self.data.column(self.target)

    @property
    def best(self) -> Model:
        """The chosen model."""
        return self.models[self.best_model]

    @property
    def baseline(self) -> Model:
        """The model that uses no feature."""
        return self.models[BASELINE]

    @property
    def candidates(self) -> dict[str, Model]:
        """The models other than the baseline."""
        return {name: model for name, model in self.models.items() if not spec_of(name).is_baseline}

    def scores_above_baseline(self, model: str) -> bool:
        """Whether this model's held-out score is better than the baseline's, and an R² above 0."""
        score, baseline = self.models[model].test[self.metric], self.baseline.test[self.metric]
        if self.metric in ERROR_METRICS:
            return score < baseline
        return score > (max(baseline, 0) if self.metric == "r2" else baseline)

    @property
    def compares_models(self) -> bool:
        """Whether there was more than one candidate to choose from."""
        return len(self.candidates) > 1

    @property
    def candidate_cv_means(self) -> list[float | None]:
        """Each candidate's mean score in cross-validation, in the order of `candidates`."""
        return [model.cv_mean for model in self.candidates.values()]

    @property
    def models_fitted_on_a_sample(self) -> list[str]:
        """The candidates whose final fit took only some of the training rows."""
        n_train = self.split.n_train
        return [name for name, model in self.candidates.items() if model.n_fitted < n_train]

    def models_of(self, *families: str) -> list[str]:
        """The fitted models of these families: linear, tree, forest, booster or other."""
        return [name for name in self.models if spec_of(name).family in families]

    def models_encoded_by(self, encoding: str) -> list[str]:
        """The candidates that see categories as `one_hot` inputs, as `means` or as `levels`."""
        names = []
        for name in self.candidates:
            if spec_of(name).encoding_for(self.task) == encoding:
                names.append(name)
        return names

    @property
    def n_rows_in_neither_set(self) -> int:
        """The rows that a forward split gave up, to keep each subject on one side."""
        if not self.split.subjects_apart:
            return 0
        return max(self.data.n_rows - self.split.n_train - self.split.n_test, 0)

    @property
    def n_copied_test_rows(self) -> int:
        """The test rows that are copies of training rows, where the others were scored apart."""
        if self.evaluation.unseen is None:
            return 0
        return self.split.n_test - self.evaluation.unseen.n_rows

    @property
    def leading_features(self) -> list[str]:
        """Those of the three most important features whose importance is clear."""
        leading = self.importances[:LEADING_FEATURES]
        return [importance.feature for importance in leading if importance.clear]

    @property
    def strongest_alone(self) -> Importance | None:
        """The feature that explains most by itself, if that is worth telling."""
        strongest = max(self.importances, key=lambda importance: importance.alone or 0)
        return strongest if (strongest.alone or 0) >= NOTABLE_ALONE else None

    @property
    def overshadowed(self) -> list[Importance]:
        """Features that are among the strongest by themselves, though the model does not lead with them."""
        by_themselves = sorted(self.importances, key=lambda importance: -(importance.alone or 0))
        return [
            importance
            for importance in by_themselves[:LEADING_FEATURES]
            if (importance.alone or 0) >= NOTABLE_ALONE
            and importance not in self.importances[:LEADING_FEATURES]
        ]

    @property
    def leading_group(self) -> FeatureGroup | None:
        """Correlated features that together matter more than any single feature, none of them first."""
        top = self.importances[0]
        for group in self.importance_checks.groups[:1]:
            if group.permutation - group.permutation_sd > top.permutation:
                return None if top.feature in group.features else group
        return None

    @property
    def drawn_trees(self) -> list[int]:
        """The positions in `trees` of those that the paper shows. A surrogate stands in for CART."""
        positions = list(range(len(self.trees)))
        if not self.trees[0].is_surrogate:
            return positions
        return [place for place in positions if not spec_of(self.trees[place].model).post_pruned]

    @property
    def logged_models(self) -> list[str]:
        """The models that were finally fitted to the target's logarithm."""
        return [name for name, model in self.models.items() if model.best_params.get(LOG_TARGET)]

    @property
    def models_with_logged_features(self) -> list[str]:
        """Those of them that take the logarithm of any long-tailed feature too."""
        return [name for name in self.logged_models if spec_of(name).standardised]

    @property
    def passed_over_logarithm(self) -> bool:
        """Whether the best mean was that of such a model, but its lead was not clear."""
        if self.top_model not in self.models_with_logged_features:
            return False
        return spec_of(self.best_model).complexity >= spec_of(str(self.top_model)).complexity

    @property
    def models_tried_logged(self) -> list[str]:
        """The models whose search compared the target with its logarithm."""
        return [
            name
            for name, model in self.models.items()
            if model.search and len(model.search.space.get(LOG_TARGET, ())) > 1
        ]

    @property
    def has_few_classes(self) -> bool:
        """Whether a table has room for a column of coefficients per class."""
        return len(self.classes) <= MOST_CLASS_COLUMNS

    @property
    def is_made_of_trees(self) -> bool:
        """Whether the chosen model is a tree, or an ensemble of them."""
        return self.best_model in self.models_of("tree", "forest", "booster")

    @property
    def leading_curves(self) -> list[Dependence]:
        """Those of the first two dependence curves that belong to a leading feature."""
        curves = self.partial_dependence[:LEADING_CURVES]
        return [curve for curve in curves if curve.feature in self.leading_features]

    @property
    def leading_number(self) -> Column | None:
        """The most important feature that is a number."""
        for importance in self.importances:
            column = self.data.column(importance.feature)
            if column.type == "number" and column.summary:
                return column
        return None

    @property
    def leading_rule(self) -> Rule | None:
        """The first tree's rule that is most worth telling in words."""
        if not self.trees:
            return None
        for rule in self.rules_of(self.trees[0].model):
            if rule.featured == 1:
                return rule
        return None

    @property
    def answers_from_another_tree(self) -> bool:
        """Whether the chosen tree, whose rules are shown, was grown again on other rows to predict."""
        if self.predictions is None or all(tree.model != self.best_model for tree in self.trees):
            return False
        return self.predictions.n_fitted != self.best.n_fitted

    def rules_of(self, model: str) -> list[Rule]:
        """The rules of this model's tree."""
        return [rule for rule in self.rules if rule.model == model]

    def has_many_rules(self, model: str) -> bool:
        """Whether this model's tree has more rules than the section on rules shows."""
        return len(self.rules_of(model)) > MOST_SHOWN_RULES

    @property
    def has_trees(self) -> bool:
        """Whether any fitted model is made of decision trees."""
        return bool(self.models_of("tree", "forest", "booster"))

    @property
    def has_pruned_tree(self) -> bool:
        """Whether a fitted model is pruned by its cost and complexity."""
        return any(spec_of(name).post_pruned for name in self.models)

    @property
    def is_described(self) -> bool:
        """False for a user's own model of a type that has no spec."""
        return self.best_model in SPECS

    @property
    def weighted_afterwards(self) -> list[str]:
        """The models that take no weights, so that their probabilities were weighted instead."""
        return [name for name, model in self.models.items() if model.weighted_by == "probabilities"]

    @property
    def weighted_in_training(self) -> bool:
        """Whether any model was fitted with class weights."""
        return self.balanced and len(self.weighted_afterwards) < len(self.candidates)

    @property
    def has_worked_root(self) -> bool:
        """Whether the first tree has a split that real counts of the training rows can repeat."""
        tree = self.trees[0]
        if tree.model == self.best_model and self.best.is_fitted_on_other_rows:
            return False
        return bool(tree.root.children)

    @property
    def best_by_gain_ratio(self) -> str:
        """The feature that alone splits the classes with the highest gain ratio."""
        return max(self.split_criteria, key=lambda criterion: criterion.gain_ratio or 0).feature

    @property
    def best_beyond_chance(self) -> str:
        """The feature that alone splits best, after allowing for what its levels give by chance."""
        return max(self.split_criteria, key=lambda criterion: criterion.beyond_chance).feature
