"""What rules and segments are made of."""

from reportgen.results.record import Record


class Condition(Record):
    """A test on one column: `low < value <= high`, or membership of `levels`."""

    feature: str
    low: float | str | None = None
    high: float | str | None = None
    """Bounds of a date are ISO text."""
    levels: list[str] | None = None
    excluded: list[str] | None = None
    """The table's other levels, given when levels unseen in the table pass too."""
    missing: bool = False
    """Whether a missing value passes."""
    present: bool = True
    """False when only missing values pass."""

    @property
    def has_bounds(self) -> bool:
        """Whether it has a lower bound, an upper bound or both."""
        return self.low is not None or self.high is not None

    @property
    def is_on_dates(self) -> bool:
        """Whether its bounds are dates."""
        return isinstance(self.low, str) or isinstance(self.high, str)
