"""How much each feature matters."""

from typing import Literal

from reportgen.results.record import Record


class Importance(Record):
    """How much the chosen model relies on one feature, with other rankings for comparison."""

    feature: str
    permutation: float
    """Mean loss of the held-out score when the column is shuffled."""
    permutation_sd: float
    impurity: float | None = None
    linear: float | None = None
    rfe_rank: int | None = None
    alone: float | None = None
    """The share of the target's variance that it explains by itself, beyond chance."""
    correlation: float | None = None
    """Spearman's, with the target. Categories, and targets of several classes, have none."""
    highest_level: str | None = None
    """Of a category: the common level with the highest mean target, or share of positives."""

    @property
    def clear(self) -> bool:
        """Whether the loss stands out from its own scatter."""
        return self.permutation > self.permutation_sd


class FeatureGroup(Record):
    """Correlated features, which were shuffled together."""

    features: list[str]
    """The most important first."""
    correlation: float
    """The mean size of their rank correlations."""
    permutation: float
    permutation_sd: float
    apart: float
    """The sum of their own importances."""

    @property
    def clear(self) -> bool:
        """Whether the loss stands out from its own scatter."""
        return self.permutation > self.permutation_sd

    @property
    def is_understated(self) -> bool:
        """Whether together they lose clearly more than their own losses add up to."""
        return self.clear and self.permutation - self.permutation_sd > self.apart


class ImportanceChecks(Record):
    """How permutation importance was measured, and what confirms or blurs it."""

    n_rows: int
    n_repeats: int
    impurity_model: str | None = None
    agreement: dict[str, float] = {}
    """Spearman correlation of each other ranking with permutation importance."""
    correlated: list[tuple[str, str, float]] = []
    groups: list[FeatureGroup] = []
    """The most important first."""
    n_described: int = 0
    """The training rows on which each feature's own association was measured."""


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
    scale: Literal["probability", "log_odds", "class_score", "target", "log_target"]
    features: list[ShapFeature]
