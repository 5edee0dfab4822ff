"""The answers for the unlabelled rows."""

from collections import Counter
from typing import cast

from reportgen.results.record import Record

# More predictions than this are counted in a sentence, and not named one by one.
MOST_NAMED_PREDICTIONS = 12
# More predictions than this are left to the supporting file.
MOST_LISTED_PREDICTIONS = 30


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

    @property
    def commonest(self) -> float | str:
        """The prediction that is made most often."""
        return Counter(cast(list[float | str], self.values)).most_common(1)[0][0]

    @property
    def highest(self) -> list[tuple[str, float]]:
        """The names and the numbers of the three rows with the highest predictions."""
        named = zip(self.row_names, cast(list[float], self.values), strict=False)
        return sorted(named, key=lambda row: -row[1])[:3]

    def rows_classed_as(self, label: str | float) -> list[str]:
        """The names of the rows that are given this class or grade."""
        named = zip(self.row_names, self.values, strict=False)
        return [name for name, value in named if value == label]
