"""What a model's spec can say. Only its first three fields have no default."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from reportgen.results.record import Value

if TYPE_CHECKING:
    from reportgen.kinds.predict.models.problem import Problem

Params = dict[str, Value]
Space = dict[str, list[Any]]
# It is searched like a parameter, but is a setting of the recipe around the estimator.
LOG_TARGET = "log_target"


def _nothing(problem: Problem) -> dict[str, Any]:
    return {}


@dataclass(frozen=True)
class TreeShap:
    """How a classifier gives the output that its TreeSHAP values add up to."""

    method: str = "predict_proba"
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_probability(self) -> bool:
        """Otherwise it is a booster's raw score."""
        return self.method == "predict_proba"


@dataclass(frozen=True)
class Spec:
    """A scikit-learn style estimator, and how it is searched, fed and written up."""

    # The estimator.
    module: str
    classifier: str | None
    """It must have predict_proba. None if the model cannot classify."""
    regressor: str | None
    fixed: Callable[[Problem], Params] = _nothing
    """Give an estimator that draws at random `random_state=problem.seed` here."""
    space: Callable[[Problem], Space] = _nothing
    """Values run from simple to complex, so that a tie goes to the simpler model."""

    # Its inputs.
    encoding: Literal["one_hot", "means", "levels"] = "one_hot"
    """Of categories. With "levels", the estimator is told which inputs are `categorical`."""
    standardised: bool = False
    """Whether the inputs, and a numeric target, get mean 0 and SD 1 in each fit."""
    plain_target: bool = False
    """Leaves the target of a standardised model as it is, where its unit makes no difference."""
    class_weight: str | None = "balanced"
    """For an estimator with this setting. Any other gets row weights, or its probabilities weighted.

    None always weights the probabilities: for an estimator whose calibration undoes weights.
    """
    most_rows: int = 2_000_000
    """The final fit takes a sample of larger tables."""
    predicted_at_once: int = 20_000
    row_counts: tuple[str, ...] = ("n_neighbors",)
    """Parameters that cannot exceed the number of rows. A fit on fewer rows lowers them to it."""

    # Its search.
    screening: Literal["folds", "cuts", "oob", "stages"] = "folds"
    """Real fits; cuts of one grown tree; out-of-bag rows; or a booster's staged predictions."""
    shared: tuple[str, ...] = ()
    """Parameters whose every value that screening can score from a single fit."""
    finalists: int = 1
    """How many of the screened candidates are then cross-validated for real."""
    post_pruned: bool = False
    """Whether its cost-complexity pruning path gives one more finalist."""
    complexity: int = 3
    """Of models that predict equally well, the one with the lowest is chosen."""

    # What can be said of it.
    family: Literal["baseline", "linear", "tree", "forest", "booster", "other"] = "other"
    """A tree gives its own rules, and a forest that bootstraps an out-of-bag score."""
    has_impurity: bool = False
    """Whether its `feature_importances_` are decreases of impurity."""
    shap: TreeShap | None = None
    regression_term: str | None = None
    """Its key under [models] in terms.toml, if it has another name for a numeric target."""
    general_term: str | None = None
    """The entry of terms.toml that then names both."""
    parameter_terms: Mapping[str, str] = field(default_factory=dict)
    """Keys under [parameters], for parameters that mean something else in other models."""
    own_classes: tuple[str, ...] = ()
    """Users' estimators that `from_model` writes up as this model, without Classifier or Regressor."""

    def __post_init__(self) -> None:
        """Refuse fields that cannot work together."""
        reads_trees = self.family in ("tree", "forest") or self.screening != "folds" or self.shap
        if self.standardised and reads_trees:
            raise ValueError(
                f"The spec of {self.classifier or self.regressor} cannot be standardised: its "
                "family, screening or shap reads its trees in the table's own units."
            )

    @property
    def is_baseline(self) -> bool:
        """Whether it is the model that uses no feature."""
        return self.family == "baseline"

    @property
    def package(self) -> str | None:
        """The library that it needs besides scikit-learn."""
        package = self.module.partition(".")[0]
        return None if package in ("sklearn", "reportgen") else package

    @property
    def takes_log_target(self) -> bool:
        """A tree's rules, and the baseline, must be in the target's own units."""
        return self.family not in ("baseline", "tree")

    def class_name(self, classifies: bool) -> str | None:
        """The estimator for this task, if it has one."""
        return self.classifier if classifies else self.regressor

    def standardises_target(self, classifies: bool) -> bool:
        """Whether the estimator is fitted to a standardised target."""
        return self.standardised and not self.plain_target and not classifies

    def parameter_term(self, name: str) -> str:
        """A parameter's key under [parameters]. Only a booster's `max_iter` counts rounds."""
        usual = "solver_steps" if name == "max_iter" and self.family != "booster" else name
        return self.parameter_terms.get(name, usual)

    def row_counts_in(self, settings: Mapping[str, Any]) -> dict[str, int]:
        """Those of these settings that a fit needs as many rows for."""
        return {key: settings[key] for key in self.row_counts if settings.get(key)}

    def encoding_for(self, task: str) -> str:
        """Several classes have no mean, so they take one-hot encoding instead."""
        if self.encoding == "means" and task == "multiclass":
            return "one_hot"
        return self.encoding
