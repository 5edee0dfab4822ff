"""The analysed table: its columns and their roles."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from reportgen.errors import refusal
from reportgen.results.preparation import Preparation
from reportgen.results.reading import OddCell, Reading
from reportgen.results.record import ColumnType, Record, Text

Role = Literal["target", "feature", "group", "time", "by", "control", "identifier", "dropped"]
UNUSED_ROLES = ("identifier", "dropped")
# A mean this many SDs from the median shows in a histogram as a long tail.
SKEW_SD = 0.15
# The skewness must exceed this, on the same side as the mean.
LEAST_SKEWNESS = 0.3
# A column with no more distinct values is a code or a short scale.
SKEW_LEAST_VALUES = 10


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
        if abs(gap) <= SKEW_SD * self.sd:
            return 0
        side = 1 if gap > 0 else -1
        if self.skewness is None or side * self.skewness > LEAST_SKEWNESS:
            return side
        return 0


class Column(Record):
    """One column of the analysed table: its type, its role and its values in brief."""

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
        if self.summary is None or self.n_distinct <= SKEW_LEAST_VALUES:
            return 0
        return self.summary.skew

    @property
    def skewed_to(self) -> Literal["left", "right"] | None:
        """The side of its long tail, if it has one."""
        if not self.skew:
            return None
        return "right" if self.skew > 0 else "left"

    @property
    def is_unordered_category(self) -> bool:
        """Whether its values are categories with no given order. A gap is then one more of them."""
        return self.type == "category" and not self.order


class Naming(Record):
    """The team's own words for a column."""

    name: Text | None = None
    unit: Text | None = None
    labels: dict[str, Text] = {}
    log_ratio_of: str | None = None
    """The part whose centred log-ratio the column is."""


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


class TimeOrder(Record):
    """How the rows follow each other."""

    column: str | None
    """Null where only their order in the table suggests a series."""
    strand: str | None = None
    """The column whose few values each have a series of their own."""


@dataclass
class Filling:
    """Columns whose empty cells are filled alike: with one value, or by one way of imputing."""

    filler: float | str
    columns: list[str] = field(default_factory=list)
    n_cells: int = 0

    def add(self, column: str, n_cells: int) -> None:
        """Count in one more column, with its empty cells."""
        self.columns.append(column)
        self.n_cells += n_cells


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

    # How the cells were read.

    @property
    def used_readings(self) -> list[Reading]:
        """How the used columns were read, and those that they or the choice of rows rest on."""
        return self.preparation.readings_of(self.used)

    @property
    def filled_blanks(self) -> list[Filling]:
        """Per meaning that the study gives to blanks: that `filler`, its `columns`, `n_cells`."""
        fillings: dict[float | str, Filling] = {}
        for reading in self.used_readings:
            if reading.blank_as is not None:
                filling = fillings.setdefault(reading.blank_as, Filling(reading.blank_as))
                filling.add(reading.name, reading.n_blank)
        return list(fillings.values())

    @property
    def columns_with_marks(self) -> list[str]:
        """The columns in which some text, such as NA, was read as missing."""
        return [reading.name for reading in self.used_readings if reading.marks]

    @property
    def missing_marks(self) -> list[str]:
        """The texts that were read as missing, each once whatever its letter case."""
        marks: dict[str, str] = {}
        for reading in self.used_readings:
            for mark in reading.marks:
                marks.setdefault(mark.lower(), mark)
        return list(marks.values())

    @property
    def columns_with_kept_marks(self) -> list[str]:
        """The columns in which a text such as NA stayed a category."""
        return [reading.name for reading in self.used_readings if reading.kept_marks]

    @property
    def first_kept_mark(self) -> str | None:
        """An example of a text such as NA that stayed a category."""
        for reading in self.used_readings:
            if reading.kept_marks:
                return reading.kept_marks[0]
        return None

    @property
    def columns_with_one_unit(self) -> list[str]:
        """The columns whose typed unit only had to be removed."""
        readings = self.used_readings
        return [reading.name for reading in readings if reading.unit and not reading.is_converted]

    @property
    def converted_readings(self) -> list[Reading]:
        """The readings of the columns whose numbers were brought to one scale."""
        return [reading for reading in self.used_readings if reading.is_converted]

    @property
    def columns_in_hours(self) -> list[str]:
        """The columns of times or durations, which were read as hours."""
        return [reading.name for reading in self.used_readings if reading.clock]

    @property
    def columns_of_codes(self) -> list[str]:
        """The columns whose whole numbers were taken for categories."""
        return [reading.name for reading in self.used_readings if reading.as_codes]

    @property
    def recoded_readings(self) -> list[Reading]:
        """The readings of the columns in which `relabel` turned cells into numbers."""
        return [reading for reading in self.used_readings if reading.replaced]

    @property
    def columns_with_odd_cells(self) -> list[str]:
        """The columns with cells that are neither a value of their type nor a missing mark."""
        return [reading.name for reading in self.used_readings if reading.n_odd]

    @property
    def n_odd_cells(self) -> int:
        """How many cells are neither a value of their column's type nor a missing mark."""
        return sum(reading.n_odd for reading in self.used_readings)

    @property
    def first_odd_cell(self) -> OddCell | None:
        """An example of a cell that is neither a value of its column's type nor a missing mark."""
        for reading in self.used_readings:
            if reading.odd:
                return reading.odd[0]
        return None

    @property
    def respelt_columns(self) -> list[str]:
        """The columns in which spellings of one value were merged."""
        return [reading.name for reading in self.used_readings if reading.spellings]

    # The features, and the columns that were left out.

    @property
    def feature_columns(self) -> list[Column]:
        """The columns that are features, in the table's order."""
        return [column for column in self.columns if column.role == "feature"]

    @property
    def feature_counts(self) -> dict[str, int]:
        """How many features there are of each type that occurs."""
        return dict(Counter(column.type for column in self.feature_columns))

    @property
    def has_only_number_features(self) -> bool:
        """Whether no feature needs encoding."""
        return all(column.type == "number" for column in self.feature_columns)

    @property
    def unordered_features(self) -> list[str]:
        """The features that are categories with no given order."""
        return [column.name for column in self.feature_columns if column.is_unordered_category]

    @property
    def ordered_features(self) -> list[str]:
        """The features whose levels the study orders."""
        return [column.name for column in self.feature_columns if column.order]

    @property
    def date_features(self) -> list[str]:
        """The features that are dates."""
        return [column.name for column in self.feature_columns if column.type == "date"]

    @property
    def dropped_by_reason(self) -> dict[str, list[str]]:
        """Each reason for leaving a column out, and the columns that it applies to."""
        names: dict[str, list[str]] = {}
        for column in self.columns:
            if column.name in self.dropped:
                names.setdefault(column.reason, []).append(column.name)
        return names

    @property
    def unexpectedly_dropped(self) -> dict[str, list[str]]:
        """The same without those that the study does not ask for, or that have another use."""
        other_uses = ("not_listed", "part_of_whole", "subject", "time", "orders_rows", "counts")
        return {
            key: names for key, names in self.dropped_by_reason.items() if key not in other_uses
        }

    @property
    def has_dropped_identifier(self) -> bool:
        """Whether a column was left out for being an identifier."""
        return "identifier" in self.dropped.values()

    # The gaps in the features.

    @property
    def features_with_gaps(self) -> list[Column]:
        """The features that have missing values."""
        return [column for column in self.feature_columns if column.n_missing]

    @property
    def n_gaps(self) -> int:
        """The missing cells of all features together."""
        return sum(column.n_missing for column in self.feature_columns)

    @property
    def feature_with_most_gaps(self) -> Column | None:
        """The feature with the most missing values, if any has some."""
        return max(self.features_with_gaps, key=lambda column: column.n_missing, default=None)

    @property
    def largest_gap_share(self) -> float:
        """The share of rows that lack the feature with the most gaps."""
        worst = self.feature_with_most_gaps
        return worst.n_missing / self.n_rows if worst else 0.0

    @property
    def categories_with_gaps(self) -> list[str]:
        """The features in which missing is a category of its own."""
        return [column.name for column in self.features_with_gaps if column.is_unordered_category]

    @property
    def features_filled_by_group(self) -> list[Column]:
        """The features whose gaps are filled from the rows with the same `impute_by`."""
        return [column for column in self._imputed_features() if column.impute_by]

    @property
    def filled_gaps(self) -> list[Filling]:
        """Per way of imputing from a whole column: that `filler`, its `columns` and `n_cells`."""
        fillings: dict[str, Filling] = {}
        for column in self._imputed_features():
            if not column.impute_by:
                filling = fillings.setdefault(column.impute, Filling(column.impute))
                filling.add(column.name, column.n_missing)
        return list(fillings.values())

    def _imputed_features(self) -> list[Column]:
        return [column for column in self.features_with_gaps if not column.is_unordered_category]
