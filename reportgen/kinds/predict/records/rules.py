"""The trees that the paper draws, their rules, and how well single features split."""

from typing import cast

from reportgen.results.conditions import Condition
from reportgen.results.record import Record

MOST_LISTED_CLASSES = 6
MOST_WORKED_BRANCHES = 3


class Node(Record):
    """One node of a shown tree, with the training rows that reach it."""

    condition: Condition | None
    """The branch that leads here."""
    n_rows: int
    counts: list[int] | None
    prediction: float | str
    impurity: float
    children: list[Node] = []

    @property
    def has_few_classes(self) -> bool:
        """Whether a sentence can list its count of each class."""
        return self.counts is not None and len(self.counts) <= MOST_LISTED_CLASSES

    @property
    def has_few_branches(self) -> bool:
        """Whether its split can be worked out on one line."""
        return len(self.children) <= MOST_WORKED_BRANCHES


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

    @property
    def root_gain_share(self) -> float:
        """The share of the root's impurity that its split removes."""
        return self.root_gain / self.root.impurity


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

    @property
    def owes_much_to_chance(self) -> bool:
        """Whether chance accounts for over a fifth of its gain."""
        return self.chance > self.beyond_chance / 4
