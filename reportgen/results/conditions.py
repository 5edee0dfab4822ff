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
