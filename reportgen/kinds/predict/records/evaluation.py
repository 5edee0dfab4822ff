"""The chosen model on held-out rows."""

from operator import attrgetter
from typing import Literal

from reportgen.kinds.predict.records.data import Scores
from reportgen.results.conditions import Condition
from reportgen.results.record import Record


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


class Priority(Record):
    """The held-out rows that the model puts first, beside all held-out rows.

    They are the likeliest to be of `label`, the surest of several classes, or the highest numbers.
    """

    label: str | None = None
    """Of two classes the positive one, unless it has over two thirds of the rows."""
    cut: float
    """The least probability or prediction among them."""
    n_rows: int
    share: float
    value: float
    overall: float
    """The share of `label`, the accuracy, or the mean target: among them, and among all."""
    found: float | None = None
    """The share of all rows of `label` that are among them."""
    gains: ClassCurve | None = None
    """`found` against `share`, for every cut."""

    @property
    def lift(self) -> float:
        """How many times as common `label` is among them."""
        return self.value / self.overall

    @property
    def pays(self) -> bool:
        """Whether they are any better than the rest."""
        return self.value > self.overall


class Policy(Record):
    """One way of deciding, and what it costs on the held-out rows."""

    name: Literal["chosen", "half", "everyone", "nobody"]
    """The chosen threshold; a threshold of one half; or the same decision for all."""
    misses: int
    false_alarms: int
    cost: float
    """Per row."""


class Costing(Record):
    """The study's costs of mistakes, and the policies that are compared by them."""

    miss: float
    false_alarm: float
    policies: list[Policy]

    @property
    def break_even(self) -> float:
        """The true probability at which both decisions cost the same."""
        return self.false_alarm / (self.false_alarm + self.miss)

    @property
    def chosen(self) -> Policy:
        """The model at its threshold."""
        return self.policies[0]

    @property
    def at_half(self) -> Policy:
        """The model at a threshold of one half."""
        return self.policies[1]

    @property
    def without_model(self) -> Policy:
        """The cheaper of the two that decide all rows alike."""
        return min(self.policies[2:], key=attrgetter("cost"))

    @property
    def saving(self) -> float:
        """The share of that cost which the model saves. It may be negative."""
        usual = self.without_model.cost
        return 1 - self.chosen.cost / usual if usual else 0.0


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
    grade_matrix: list[list[int]] = []
    """Rows are actual and columns predicted grades, from low to high."""
    worst_segment: Segment | None = None
    priority: Priority | None = None
    costing: Costing | None = None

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
