"""The analysed table: its columns and their roles."""

from typing import Literal

from reportgen.errors import refusal
from reportgen.results.preparation import Preparation
from reportgen.results.record import ColumnType, Record, Text

Role = Literal["target", "feature", "group", "time", "identifier", "dropped"]
UNUSED_ROLES = ("identifier", "dropped")
# A mean this many SDs from the median shows in a histogram as a long tail.
SKEW_SD, SKEW_LEAST_VALUES, LEAST_SKEWNESS = 0.15, 10, 0.3


class Summary(Record):
    """Statistics of a number column; dates count days from 1970."""

    mean: float
    sd: float
    min: float
    median: float
    max: float
    skewness: float | None = None

    @property
    def skew(self) -> int:
        """1 if the mean lies well above the median and the tail is on that side; -1 below; or 0."""
        gap = self.mean - self.median
        side = (gap > SKEW_SD * self.sd) - (gap < -SKEW_SD * self.sd)
        return side if self.skewness is None or side * self.skewness > LEAST_SKEWNESS else 0


class Column(Record):
    name: str
    type: ColumnType
    role: Role
    reason: str
    """Why the column has its role, as a stable code."""
    n_missing: int
    n_distinct: int
    summary: Summary | None = None
    levels: dict[str, int] = {}
    """The most frequent categories and their counts."""
    whole: bool = False
    """Whether every value is a whole number."""
    clock: Literal["h:mm", "h:mm:ss"] | None = None
    """How to print the values, if they are times or durations in hours."""
    order: list[str] = []
    """All levels from low to high, where the study orders them."""
    impute: str = "median"
    impute_by: str | None = None
    offset: float = 0.0
    scale: float = 1.0
    """Models see (value - offset) * scale, so that extreme magnitudes survive float32."""

    @property
    def skew(self) -> int:
        """As its summary's, but a code or a short scale has no tail."""
        return self.summary.skew if self.summary and self.n_distinct > SKEW_LEAST_VALUES else 0


class Naming(Record):
    """The team's own words for a column."""

    name: Text | None = None
    unit: Text | None = None
    labels: dict[str, Text] = {}


class Mismatch(Record):
    """A feature whose rows to predict do not look like its labelled rows."""

    column: str
    kind: Literal["scale", "range", "levels", "blank"]
    """Another order of magnitude; mostly out of range; unseen categories; mostly blank."""
    n_rows: int
    known: tuple[float, float] | None = None
    new: tuple[float, float] | None = None
    """The least and the greatest value among the labelled rows, and among the rows to predict."""
    levels: list[str] = []
    """The commonest unseen categories."""


class TableFacts(Record):
    """What any question about a table records of it."""

    n_rows: int
    """Rows used: where there is a target, those that have one."""
    features: list[str]
    dropped: dict[str, str]
    """Columns left out, each with its reason."""
    group: str | None
    time: str | None = None
    """The column that orders the rows."""
    columns: list[Column]
    preparation: Preparation
    noun: Text | None = None
    naming: dict[str, Naming] = {}

    @property
    def used(self) -> list[str]:
        """The columns whose values reach a model or a split."""
        return [column.name for column in self.columns if column.role not in UNUSED_ROLES]

    def column(self, name: str) -> Column:
        """The column of this name."""
        for column in self.columns:
            if column.name == name:
                return column
        raise refusal(f"The results have no column “{name}”.", f"结果中没有“{name}”这一列。")
