"""The fitted models and their searches."""

from operator import attrgetter, itemgetter
from typing import Literal, NamedTuple

from reportgen.kinds.predict.records.data import Scores
from reportgen.results.record import Record, Value

# One kind of mistake is the main one if it is this many times as common as the other,
MAIN_ERROR_RATIO = 1.5
# and if the two counts are more than this many standard errors apart.
MAIN_ERROR_STANDARD_ERRORS = 2


class BinaryCounts(NamedTuple):
    """The four cells of a confusion matrix of two classes."""

    rejections: int
    false_alarms: int
    misses: int
    hits: int

    @property
    def positives(self) -> int:
        """The rows that are actually of the positive class."""
        return self.misses + self.hits

    @property
    def negatives(self) -> int:
        """The rows that are actually of the other class."""
        return self.rejections + self.false_alarms


class Effect(Record):
    """The best screening score reached at each value of one parameter."""

    parameter: str
    values: list[Value]
    scores: list[float]

    @property
    def spread(self) -> float:
        """How far the parameter moves the score."""
        return max(self.scores) - min(self.scores)


class Search(Record):
    """How one model's parameters were searched."""

    strategy: Literal["grid", "random", "halving"]
    screening: Literal["folds", "cuts", "oob", "stages"]
    """Full fits; cutting one grown tree; out-of-bag rows; a booster's staged predictions."""
    n_candidates: int
    n_finalists: int
    screening_trees: int | None = None
    space: dict[str, list[Value]]
    effects: list[Effect]

    @property
    def strongest_effect(self) -> Effect | None:
        """That of the parameter which moves the score most; none if no parameter moves it."""
        moving = [effect for effect in self.effects if effect.spread]
        return max(moving, key=attrgetter("spread"), default=None)


class Curve(Record):
    """Scores along one setting: a depth, a pruning level, a number of trees or of rows."""

    x: list[float]
    validation: list[float]
    train: list[float] = []
    leaves: list[int] = []

    @property
    def middle(self) -> int:
        """The position halfway along the curve."""
        return (len(self.x) - 1) // 2


class Model(Record):
    """One fitted model: its parameters, its scores, and the curves that it has."""

    estimator: str
    """The class that was fitted."""
    best_params: dict[str, Value]
    fixed_params: dict[str, Value] = {}
    cv_scores: list[float]
    cv_mean: float | None
    cv_sd: float | None
    train: Scores
    test: Scores
    """On the test set, or on the pooled outer folds of nested cross-validation."""
    oob: Scores | None = None
    confusion_matrix: list[list[int]] | None = None
    """Rows are actual and columns predicted classes, in the order of `classes`."""
    train_confusion_matrix: list[list[int]] | None = None
    n_fitted: int
    most_rows: int = 0
    """The size of sample that a fit on more rows would take."""
    steps: list[str] = []
    """The preprocessing classes in a user's own pipeline."""
    samplers: list[str] = []
    """Those that add or remove training rows, such as SMOTE."""
    own_weights: bool = False
    """Whether a user's model weighted classes or rows in a way of its own."""
    weighted_by: Literal["rows", "probabilities"] | None = None
    """How classes were weighted in an estimator that has no setting for it."""
    target_transform: str | None = None
    """What a user's model applied to the target before fitting."""
    thresholds: list[float] = []
    """Where tuned: the final model's decision threshold, then that of each held-out part."""
    search: Search | None = None
    depth: int | None = None
    leaves: int | None = None
    depth_curve: Curve | None = None
    pruning_path: Curve | None = None
    oob_curve: Curve | None = None
    """Error rate, or RMSE, against the number of trees."""
    outer_params: list[dict[str, Value]] = []
    """Under nested cross-validation, what each outer fold's own search chose."""

    @property
    def samples_features(self) -> bool:
        """Whether a split sees only some features. A regression forest's default is all."""
        value = (self.fixed_params | self.best_params).get("max_features")
        return value is not None and not (isinstance(value, float) and value == 1)

    @property
    def is_fitted_on_other_rows(self) -> bool:
        """Whether counts of the real training rows differ from those that the model saw."""
        return bool(self.samplers or self.own_weights or self.target_transform)

    @property
    def is_post_pruned(self) -> bool:
        """Whether a tree was cut back by cost-complexity pruning after it had grown."""
        return bool(self.best_params.get("ccp_alpha"))

    @property
    def outer_thresholds(self) -> list[float]:
        """Under nested cross-validation, the decision threshold that each outer fold chose."""
        return self.thresholds[1:]

    @property
    def binary_counts(self) -> BinaryCounts:
        """Of two classes: `hits` and `misses` of `positives`, `false_alarms` of `negatives`."""
        negatives, positives = self.confusion_matrix or [[0, 0], [0, 0]]
        return BinaryCounts(*negatives, *positives)

    @property
    def main_error(self) -> Literal["misses", "false_alarms"] | None:
        """Of two classes: the kind of mistake that is clearly commoner, if one is."""
        counts = self.binary_counts
        fewer, more = sorted((counts.false_alarms, counts.misses))
        chance_gap = MAIN_ERROR_STANDARD_ERRORS * (more + fewer) ** 0.5
        if more < MAIN_ERROR_RATIO * fewer or more - fewer <= chance_gap:
            return None
        if counts.misses > counts.false_alarms:
            return "misses"
        return "false_alarms"

    @property
    def commonest_error(self) -> tuple[int, int, int] | None:
        """The actual class, the predicted class and the count of the largest mistake."""
        mistakes = []
        for actual, row in enumerate(self.confusion_matrix or []):
            for predicted, count in enumerate(row):
                if count and actual != predicted:
                    mistakes.append((actual, predicted, count))
        return max(mistakes, key=itemgetter(2), default=None)

    @property
    def tried_pruned_tree(self) -> bool:
        """Whether a tree from the pruning path was among the finalists."""
        return bool(self.pruning_path and self.search and "ccp_alpha" not in self.search.space)
