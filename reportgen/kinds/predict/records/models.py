"""The fitted models, their searches and their held-out evaluation."""

from typing import Literal

from reportgen.kinds.predict.records.data import Scores
from reportgen.results.conditions import Condition
from reportgen.results.record import Record, Value


class Effect(Record):
    """The best screening score reached at each value of one parameter."""

    parameter: str
    values: list[Value]
    scores: list[float]

    @property
    def spread(self) -> float:
        return max(self.scores) - min(self.scores)


class Search(Record):
    strategy: Literal["grid", "random", "halving"]
    screening: Literal["folds", "cuts", "oob", "stages"]
    """Full fits; cutting one grown tree; out-of-bag rows; a booster's staged predictions."""
    n_candidates: int
    n_finalists: int
    screening_trees: int | None = None
    space: dict[str, list[Value]]
    effects: list[Effect]


class Curve(Record):
    """Scores along one setting: a depth, a pruning level, a number of trees or of rows."""

    x: list[float]
    validation: list[float]
    train: list[float] = []
    leaves: list[int] = []


class Model(Record):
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
    def main_error(self) -> Literal["misses", "false_alarms"] | None:
        """Of two classes: the kind of mistake that is clearly commoner, if one is."""
        (_, alarms), (misses, _) = self.confusion_matrix or [[0, 0], [0, 0]]
        fewer, more = sorted((alarms, misses))
        if more < 1.5 * fewer or more - fewer <= 2 * (more + fewer) ** 0.5:
            return None
        return "misses" if misses > alarms else "false_alarms"

    @property
    def commonest_error(self) -> tuple[int, int, int] | None:
        """The actual class, the predicted class and the count of the largest mistake."""
        cells = [
            (actual, predicted, count)
            for actual, row in enumerate(self.confusion_matrix or [])
            for predicted, count in enumerate(row)
            if count and actual != predicted
        ]
        return max(cells, key=lambda cell: cell[2], default=None)


class Interval(Record):
    low: float
    high: float


class Comparison(Record):
    """The chosen model's held-out advantage over another, on the same resamples."""

    other: str
    advantage: float
    interval: Interval


class ClassScore(Record):
    label: str
    support: int
    hits: int
    precision: float | None
    recall: float | None
    f1: float | None


class ClassCurve(Record):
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
    actual: list[float]
    predicted: list[float]
    mean: float
    p90: float
    """Nine absolute errors in ten are at most this."""
    mae_low: float
    mae_high: float
    """Mean absolute error in the lower and upper half of the predictions."""


class Segment(Record):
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


class Separation(Record):
    """Columns that nearly give the target away."""

    alone: Scores
    """Cross-validated accuracy or R² of a small tree on that column only."""
    together: list[str] = []
    """Columns that do so only with each other."""
    score_without: float | None

    @property
    def columns(self) -> list[str]:
        return [*self.alone, *self.together]


class Forward(Record):
    """The chosen model trained on the earlier rows and scored on the later."""

    score: float
    baseline: float
    n_train: int
    n_test: int
