"""What the models learned, in the user's own columns, categories and units."""

from typing import Literal

from reportgen.results.conditions import Condition
from reportgen.results.record import Record, Value


class Node(Record):
    condition: Condition | None
    """The branch that leads here."""
    n_rows: int
    counts: list[int] | None
    prediction: float | str
    impurity: float
    children: list["Node"] = []


class ShownTree(Record):
    """The top of a fitted tree. Counts and impurities come from real, unweighted rows."""

    model: str
    """A model's name, or `surrogate` for a small tree that imitates the chosen model."""
    criterion: str
    root: Node
    root_gain: float
    depth: int
    complete: bool
    agreement: float
    """Share of rows predicted as the chosen model does, or R² against its predictions."""


class Rule(Record):
    model: str
    conditions: list[Condition]
    prediction: float | str
    n_rows: int
    support: float
    hits: int | None = None
    confidence: float | None = None
    lift: float | None = None
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    """95% interval of the confidence or the mean, allowing for subjects and time."""
    test_rows: int | None = None
    test_value: float | None = None
    """Confidence or mean among the test rows that the rule covers."""
    featured: int | None = None
    """Its place, from 1, among the few rules that are worth telling in words."""


class SplitCriterion(Record):
    feature: str
    information_gain: float | None = None
    gain_ratio: float | None = None
    gini: float | None = None
    variance_explained: float | None = None
    threshold: float | None = None
    chance: float = 0
    """The gain or the share of variance that a category's many levels would give by chance."""

    @property
    def beyond_chance(self) -> float:
        return (self.information_gain or self.variance_explained or 0) - self.chance


class Importance(Record):
    feature: str
    permutation: float
    """Mean loss of the held-out score when the column is shuffled."""
    permutation_sd: float
    impurity: float | None = None
    linear: float | None = None
    rfe_rank: int | None = None

    @property
    def clear(self) -> bool:
        """Whether the loss stands out from its own scatter."""
        return self.permutation > self.permutation_sd


class ImportanceChecks(Record):
    n_rows: int
    n_repeats: int
    impurity_model: str | None = None
    agreement: dict[str, float] = {}
    """Spearman correlation of each other ranking with permutation importance."""
    correlated: list[tuple[str, str, float]] = []


class Screening(Record):
    top: int | None
    threshold: float | None
    kept: list[str]


class ShapFeature(Record):
    feature: str
    mean_abs: float
    values: list[float]
    ranks: list[float | None]
    """The row's value as a share of the column's range of ranks; null for a category."""


class Shap(Record):
    model: str
    label: str | None
    scale: Literal["probability", "log_odds", "class_score", "target"]
    features: list[ShapFeature]


class Shape(Record):
    """Positions count along the grid of the curve."""

    kind: Literal["flat", "rising", "falling", "peaked", "valley", "irregular", "levels"]
    lowest: int
    highest: int
    levels_off: int | None = None
    share_before: float | None = None
    jump: int | None = None
    """Where most of the change lies in the one step to the next position."""


class Opposition(Record):
    """A feature moves the prediction up in one part of the rows, and down in the other."""

    start: int
    end: int
    """The two positions on the curve's grid that are compared."""
    conditions: tuple[Condition, Condition]
    changes: tuple[float, float]
    """The mean change of the prediction in each part: first the rise, then the fall."""


class Dependence(Record):
    feature: str
    label: str | None
    """The class whose probability is shown."""
    grid: list[float] | list[str]
    values: list[float]
    shares: list[float]
    """Share of training rows nearest to each grid value."""
    shape: Shape
    opposition: Opposition | None = None
    moves_rows: bool = False
    """Whether single predictions move although the mean is flat."""
    n_rows: int


class Interaction(Record):
    features: tuple[str, str]
    label: str | None
    rows: list[float] | list[str]
    columns: list[float] | list[str]
    values: list[list[float]]
    highest: tuple[int, int]
    lowest: tuple[int, int]
    strength: float
    """Share of the surface's variance that the two separate effects leave unexplained."""
    n_rows: int


class Variation(Record):
    """One disturbance of the chosen model."""

    kind: Literal["noise", "parameter", "seed"]
    parameter: str | None = None
    value: Value
    score: float
    rank_agreement: float | None
    top_feature: str
    flipped: list[int] | None = None
    """Positions of the requested predictions that changed class or left their interval."""


class Sensitivity(Record):
    score: float
    top_feature: str
    n_train: int
    n_test: int
    n_ranked: int
    n_answers: int | None = None
    """How many of the requested predictions were made again, if only a sample was."""
    noise_repeats: int
    variations: list[Variation]


class Predictions(Record):
    origin: str | None
    """The sheet or file; null for the rows whose target is blank."""
    identifiers: dict[str, list[str]]
    values: list[float] | list[str]
    probabilities: dict[str, list[float]] = {}
    lower: list[float] = []
    upper: list[float] = []
    half_width: float | None = None
    """Half the mean width of the intervals."""
    level: float | None = None
    coverage: float | None = None
    """Share of held-out rows that such an interval covered."""
    n_fitted: int
    unseen: dict[str, int] = {}
    outside: dict[str, int] = {}
    n_unusual: int = 0
