"""How the chosen model stands up to disturbances."""

from typing import Literal

from reportgen.results.record import Record, Value

# From here a rank correlation prints as 1.00.
PERFECT_AGREEMENT = 0.995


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
