"""What the models learned, in the user's own columns, categories and units."""

from typing import Literal, NamedTuple, cast

from reportgen.kinds.predict.records.cutoffs import INTERACTION_SHARE
from reportgen.results.conditions import Condition
from reportgen.results.record import Record, Value

# From here a rank correlation prints as 1.00.
PERFECT_AGREEMENT = 0.995
# More predictions than this are counted in a sentence, and not named one by one.
MOST_NAMED_PREDICTIONS = 12
# More predictions than this are left to the supporting file.
MOST_LISTED_PREDICTIONS = 30


class GridAxis(NamedTuple):
    """A feature, and the values that it is set to."""

    feature: str
    grid: list[float] | list[str]


class Node(Record):
    """One node of a shown tree, with the training rows that reach it."""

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

    @property
    def is_surrogate(self) -> bool:
        """Whether it only imitates the chosen model, and is not one of the fitted models."""
        return self.model == "surrogate"

    @property
    def first_feature(self) -> str | None:
        """The feature that the root splits on; none for a tree without a split."""
        if not self.root.children:
            return None
        return cast(Condition, self.root.children[0].condition).feature


class Rule(Record):
    """The path to one leaf of a shown tree, and how well it holds."""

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

    @property
    def has_threshold(self) -> bool:
        """Whether any of its conditions is on a number or a date."""
        return any(condition.levels is None for condition in self.conditions)

    @property
    def is_mostly_wrong(self) -> bool:
        """Whether under half of the rows that it covers are of the class that it names."""
        return self.confidence is not None and self.confidence < 0.5


class SplitCriterion(Record):
    """How much one split on a feature tells about the target, by the textbook criteria."""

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
        """The gain or the share of variance, less what chance would give."""
        return (self.information_gain or self.variance_explained or 0) - self.chance


class Importance(Record):
    """How much the chosen model relies on one feature, with other rankings for comparison."""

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
    """How permutation importance was measured, and what confirms or blurs it."""

    n_rows: int
    n_repeats: int
    impurity_model: str | None = None
    agreement: dict[str, float] = {}
    """Spearman correlation of each other ranking with permutation importance."""
    correlated: list[tuple[str, str, float]] = []


class Screening(Record):
    """The features kept before fitting: the `top` few, or those that reach `threshold`."""

    top: int | None
    threshold: float | None
    kept: list[str]


class ShapFeature(Record):
    """One feature's contribution to the prediction of each explained row."""

    feature: str
    mean_abs: float
    values: list[float]
    ranks: list[float | None]
    """The row's value as a share of the column's range of ranks; null for a category."""


class Shap(Record):
    """One model's TreeSHAP values, the feature with the largest contributions first."""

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

    @property
    def jump_end(self) -> int | None:
        """The position at which that step arrives."""
        if self.jump is None:
            return None
        return self.jump + 1


class Opposition(Record):
    """A feature moves the prediction up in one part of the rows, and down in the other."""

    start: int
    end: int
    """The two positions on the curve's grid that are compared."""
    conditions: tuple[Condition, Condition]
    changes: tuple[float, float]
    """The mean change of the prediction in each part: first the rise, then the fall."""

    @property
    def rise(self) -> float:
        """How far the prediction goes up where the first condition holds."""
        return self.changes[0]

    @property
    def fall(self) -> float:
        """How far it goes down where the second holds, as a positive number."""
        return -self.changes[1]


class Dependence(Record):
    """The mean prediction as one feature is set to each value of a grid."""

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

    @property
    def is_read_by_level(self) -> bool:
        """Whether its values are compared one by one: a category's, or a number's only two."""
        return self.shape.kind == "levels" or len(self.values) == 2


class Interaction(Record):
    """The mean prediction as two features vary together: `values[row][column]`."""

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

    @property
    def row_axis(self) -> GridAxis:
        """The first `feature` with its `grid`."""
        return GridAxis(self.features[0], self.rows)

    @property
    def column_axis(self) -> GridAxis:
        """The second `feature` with its `grid`."""
        return GridAxis(self.features[1], self.columns)

    @property
    def highest_value(self) -> float:
        """The mean prediction in the cell `highest`."""
        row, column = self.highest
        return self.values[row][column]

    @property
    def lowest_value(self) -> float:
        """The mean prediction in the cell `lowest`."""
        row, column = self.lowest
        return self.values[row][column]

    @property
    def is_strong(self) -> bool:
        """Whether the two features must be read together."""
        return self.strength >= INTERACTION_SHARE

    @property
    def additive_share(self) -> float:
        """Share of the surface's variance that the two separate effects explain."""
        return 1 - self.strength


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
    """The chosen model's undisturbed score and leading feature, and each disturbance of it."""

    score: float
    top_feature: str
    n_train: int
    n_test: int
    n_ranked: int
    n_answers: int | None = None
    """How many of the requested predictions were made again, if only a sample was."""
    noise_repeats: int
    variations: list[Variation]

    @property
    def kinds(self) -> list[str]:
        """Each variation's kind: noise, parameter or seed."""
        return [variation.kind for variation in self.variations]

    @property
    def scores(self) -> list[float]:
        """The score under each variation."""
        return [variation.score for variation in self.variations]

    @property
    def n_same_top(self) -> int:
        """How many variations leave `top_feature` first in importance."""
        return sum(variation.top_feature == self.top_feature for variation in self.variations)

    @property
    def least_agreement(self) -> float | None:
        """The lowest rank correlation with the undisturbed ranking, if any is defined."""
        agreements = [variation.rank_agreement for variation in self.variations]
        return min((value for value in agreements if value is not None), default=None)

    @property
    def keeps_ranking(self) -> bool:
        """Whether even the lowest rank correlation prints as 1.00."""
        least = self.least_agreement
        return least is not None and least >= PERFECT_AGREEMENT


class Predictions(Record):
    """The chosen model's answers for the rows that were to be predicted."""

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

    @property
    def row_names(self) -> list[str]:
        """The values of the first identifying column; empty if there is no such column."""
        return next(iter(self.identifiers.values()), [])

    @property
    def fits_in_sentence(self) -> bool:
        """Whether the rows have names, and are few enough for a sentence to name each."""
        return 0 < len(self.row_names) <= MOST_NAMED_PREDICTIONS

    @property
    def fits_in_table(self) -> bool:
        """Whether the rows are few enough for the paper to list them all."""
        return len(self.values) <= MOST_LISTED_PREDICTIONS

    @property
    def mean(self) -> float | None:
        """The mean of the predicted numbers; none for classes."""
        if self.probabilities or not self.values:
            return None
        return sum(cast(list[float], self.values)) / len(self.values)

    @property
    def mean_width(self) -> float | None:
        """How wide the intervals are on average, if there are any."""
        if self.half_width is None:
            return None
        return 2 * self.half_width

    def rows_classed_as(self, label: str) -> list[str]:
        """The names of the rows that are given this class."""
        named = zip(self.row_names, self.values, strict=False)
        return [name for name, value in named if value == label]
