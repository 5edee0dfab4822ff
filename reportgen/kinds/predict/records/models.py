"""The fitted models, their searches and their held-out evaluation."""

from operator import attrgetter, itemgetter
from typing import Literal, NamedTuple

from reportgen.kinds.predict.records.data import Scores
from reportgen.results.conditions import Condition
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


class Interval(Record):
    """A 95% interval."""

    low: float
    high: float

    @property
    def has_width(self) -> bool:
        """False if the score was the same in every resample."""
        return self.low < self.high


class Comparison(Record):
    """The chosen model's held-out advantage over another, on the same resamples."""

    other: str
    advantage: float
    interval: Interval


class ClassScore(Record):
    """How well one class is found: of its `support` held-out rows, `hits` are."""

    label: str
    support: int
    hits: int
    precision: float | None
    recall: float | None
    f1: float | None


class ClassCurve(Record):
    """An ROC or a precision-recall curve of one class against the rest."""

    label: str
    x: list[float]
    y: list[float]
    area: float


class Calibration(Record):
    """Binary: the positive class's probability. Multiclass: that of the predicted class."""

    predicted: list[float]
    observed: list[float]
    counts: list[int]
    error: float
    chance_error: float
    """What perfectly calibrated probabilities would stay below, 95 times in 100."""


class Residuals(Record):
    """The errors of a numeric target; `actual` and `predicted` hold the rows that are drawn."""

    actual: list[float]
    predicted: list[float]
    mean: float
    p90: float
    """Nine absolute errors in ten are at most this."""
    mae_low: float
    mae_high: float
    """Mean absolute error in the lower and upper half of the predictions."""


class Segment(Record):
    """The held-out rows that meet one condition, with their error beside that of all rows."""

    condition: Condition
    n_rows: int
    error: float
    overall_error: float


class Pooled(Record):
    """The cross-validated and the test predictions together."""

    n_rows: int
    score: float
    baseline: float


class Evaluation(Record):
    """The chosen model on held-out rows."""

    intervals: dict[str, Interval]
    n_resamples: int
    resampled: Literal["rows", "duplicates", "subjects", "blocks"] = "rows"
    """What the bootstrap drew: single rows, or whole clusters of them."""
    n_clusters: int = 0
    baseline_p: float
    pooled: Pooled | None = None
    """What the p-value rests on, where the test set alone left it open."""
    unseen: Pooled | None = None
    """For a user's own split with copies of training rows in the test set: the other test rows."""
    comparison: Comparison | None = None
    threshold: float | None = None
    threshold_metric: str | None = None
    per_class: list[ClassScore] = []
    roc: list[ClassCurve] = []
    precision_recall: list[ClassCurve] = []
    calibration: Calibration | None = None
    residuals: Residuals | None = None
    worst_segment: Segment | None = None

    @property
    def n_correct(self) -> int:
        """How many held-out rows were given their actual class."""
        return sum(score.hits for score in self.per_class)

    @property
    def easiest_class(self) -> ClassCurve | None:
        """The ROC curve with the largest area."""
        return max(self.roc, key=attrgetter("area"), default=None)

    @property
    def hardest_class(self) -> ClassCurve | None:
        """The ROC curve with the smallest area."""
        return min(self.roc, key=attrgetter("area"), default=None)


class Separation(Record):
    """Columns that nearly give the target away."""

    alone: Scores
    """Cross-validated accuracy or R² of a small tree on that column only."""
    together: list[str] = []
    """Columns that do so only with each other."""
    score_without: float | None

    @property
    def columns(self) -> list[str]:
        """Those that do so alone, then those that do so together."""
        return [*self.alone, *self.together]


class Forward(Record):
    """The chosen model trained on the earlier rows and scored on the later."""

    score: float
    baseline: float
    n_train: int
    n_test: int
