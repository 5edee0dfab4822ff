"""The analysed table: its columns, their roles and its split."""

from typing import Literal

from reportgen.results.cutoffs import LEAST_SKEWNESS, SKEW_LEAST_VALUES, SKEW_SD
from reportgen.results.preparation import Preparation
from reportgen.results.record import ColumnType, Record, Text

Role = Literal["target", "feature", "group", "time", "identifier", "dropped"]
UNUSED_ROLES = ("identifier", "dropped")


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


class Histogram(Record):
    edges: list[float]
    counts: list[int]


class Correlation(Record):
    """Spearman correlations of the number columns that are most related to the target."""

    columns: list[str]
    matrix: list[list[float]]
    n_rows: int

    def strongest(
        self, of: str | None = None, without: str | None = None
    ) -> tuple[str, str, float] | None:
        """The most correlated pair that starts with the column `of`, or lacks `without`."""
        pairs = [
            (first, second, value)
            for first, row in zip(self.columns, self.matrix, strict=True)
            for second, value in zip(self.columns, row, strict=True)
            if first != second and of in (None, first) and without not in (first, second)
        ]
        return max(pairs, key=lambda pair: abs(pair[2]), default=None)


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


class Split(Record):
    scheme: Literal["holdout", "nested", "given"]
    """A test set; nested cross-validation; or the user's own training and test rows."""
    too_few: str | None = None
    """What ruled out a test set: `rows`, `units` or the rows of a `class`."""
    unit: Literal["row", "duplicates", "subject", "time"]
    """What stays together on one side of every split."""
    subjects_apart: bool = False
    """Whether a forward split also keeps each subject on one side."""
    n_units: int
    n_train: int
    n_test: int
    """Rows with a held-out prediction."""
    n_search: int
    """Rows that the searches and cross-validation used."""
    most_search_rows: int = 0
    test_size: float
    stratified: bool = False
    folds: int
    outer_folds: int = 0
    inner_folds: int = 0
    seed: int


class Data(Record):
    n_rows: int
    """Labelled rows used."""
    features: list[str]
    dropped: dict[str, str]
    """Columns left out, each with its reason."""
    group: str | None
    time: str | None = None
    """The column that orders the rows."""
    n_unlabelled: int = 0
    n_duplicates: int = 0
    columns: list[Column]
    class_counts: dict[str, int] = {}
    histogram: Histogram | None = None
    correlation: Correlation | None = None
    target_parts: dict[str, int] = {}
    """Columns that give the target: with their signs in a sum, or their powers in a product."""
    target_form: Literal["sum", "product"] = "sum"
    target_bounds: tuple[float | None, float | None] = (None, None)
    """The least and the greatest value that a numeric target can have."""
    target_scale: float = 1.0
    preparation: Preparation
    noun: Text | None = None
    naming: dict[str, Naming] = {}
    mismatches: list[Mismatch] = []

    @property
    def used(self) -> list[str]:
        """The columns whose values reach a model or a split."""
        return [column.name for column in self.columns if column.role not in UNUSED_ROLES]

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)
