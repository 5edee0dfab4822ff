"""The steps that give a table another shape: melting, summarizing, pivoting and log-ratios."""

from reportgen.results.formulas import Formula
from reportgen.results.record import Record

# With more zeros than this, a part's log-ratio would only mirror the other parts.
MOSTLY_ZERO = 0.5


class Melted(Record):
    """Columns that became rows."""

    labels: dict[str, str]
    """Each melted column, and what stands for it in the column `name`."""
    name: str
    value: str
    n_rows_before: int
    totals: list[str] = []
    """Other columns that hold each wide row's sum, mean or extreme of the melted cells."""

    @property
    def has_numbered_labels(self) -> bool:
        """Whether the columns' names were reduced to their numbers, as W001 to 1."""
        return any(column != label for column, label in self.labels.items())


class Indicator(Record):
    """A column of a summary."""

    name: str
    expression: str
    formula: Formula
    inputs: list[str]
    """The columns of the summarized rows that it rests on, also through earlier indicators."""
    n_skipped: int
    """Rows that it passed over, because a value was missing."""
    n_missing: int
    """Groups for which it has no value."""
    n_zero_divisors: int
    """Those of them for which it would divide by zero."""

    @property
    def code(self) -> str:
        """The formula as Python source."""
        return self.formula.code


class Summarized(Record):
    """Rows with the same keys that became one row."""

    by: list[str]
    indicators: list[Indicator]
    n_rows_before: int
    n_rows_after: int
    n_without_key: int
    """Rows that belong to no group."""
    n_groups_filtered_out: int
    """Groups that a filter left without any row, and that the summary therefore lacks."""

    @property
    def names(self) -> list[str]:
        """The indicators' names."""
        return [indicator.name for indicator in self.indicators]

    @property
    def depends_on_order(self) -> bool:
        """Whether an indicator takes the first or the last value of a group."""
        formulas = [indicator.formula for indicator in self.indicators]
        return any(any(formula.using("group_first", "group_last")) for formula in formulas)


class Pivoted(Record):
    """The values of a column that became columns."""

    name: str
    values: list[str]
    by: list[str]
    made: dict[str, tuple[str, str]]
    """Each new column, with the column that fills it and the value of `name` that it is for."""
    left_out: list[str]
    fill: float | None
    n_rows_before: int
    n_rows_after: int
    n_without_key: int
    n_empty_cells: int
    """Cells for which there was no row."""


class Composed(Record):
    """Parts of a whole, which got centred log-ratios beside them."""

    made: dict[str, str]
    """Each part, and the column of its log-ratio."""
    zero_shares: dict[str, float]
    """The share of the whole that stands in for a zero, per part."""
    largest_zero_share: float
    rare: list[str]
    """Parts that are mostly zero, and stay as they are."""
    n_zeros: int
    n_empty_rows: int
    """Rows without any part, which have no log-ratios."""
