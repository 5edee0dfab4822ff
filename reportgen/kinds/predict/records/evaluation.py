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
