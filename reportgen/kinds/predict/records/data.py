"""The table as a prediction sees it: its target, and its split."""

from typing import Literal, NamedTuple

from reportgen.results.data import Mismatch, TableFacts
from reportgen.results.record import Record

Task = Literal["binary", "multiclass", "regression", "ordinal"]
Scores = dict[str, float]
# A table with a column for each of more folds would not fit the page.
MOST_LISTED_FOLDS = 6


class Histogram(Record):
    """The rows in each bin of a numeric target. There is one more edge than there are bins."""

    edges: list[float]
    counts: list[int]


class Grade(Record):
    """One step of an ordered scale."""

    label: str
    number: int
    """What models take it for: its own value if that is whole, or else its place from 1."""
    n_rows: int


class ColumnPair(NamedTuple):
    """Two columns, and how they are correlated."""

    first: str
    second: str
    correlation: float


class Correlation(Record):
    """Spearman correlations of the number columns that are most related to the target."""

    columns: list[str]
    matrix: list[list[float]]
    n_rows: int

    def strongest(self, of: str | None = None, without: str | None = None) -> ColumnPair | None:
        """The most correlated pair that starts with the column `of`, or lacks `without`."""
        pairs = []
        for first, row in zip(self.columns, self.matrix, strict=True):
            if of is not None and first != of:
                continue
            for second, correlation in zip(self.columns, row, strict=True):
                if first != second and without not in (first, second):
                    pairs.append(ColumnPair(first, second, correlation))
        return max(pairs, key=lambda pair: abs(pair.correlation), default=None)


class Split(Record):
    """How the rows were divided for training, choosing and testing."""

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

    @property
    def searches_a_sample(self) -> bool:
        """Whether the searches and cross-validation used only some of the training rows."""
        return self.n_search < self.n_train

    @property
    def has_few_folds(self) -> bool:
        """Whether a table can list the score of every fold."""
        return self.folds <= MOST_LISTED_FOLDS


class Data(TableFacts):
    """The table, and how its target is distributed."""

    n_unlabelled: int = 0
    n_duplicates: int = 0
    class_counts: dict[str, int] = {}
    grades: list[Grade] = []
    """Of an ordinal target, from low to high."""
    formed_from: list[str] = []
    """The features from which an earlier question formed the target, such as a cluster."""
    looks_ordinal: bool = False
    """Whether classes that the study says nothing about might be grades."""
    histogram: Histogram | None = None
    correlation: Correlation | None = None
    target_parts: dict[str, int] = {}
    """Columns that give the target: with their signs in a sum, or their powers in a product."""
    target_form: Literal["sum", "product"] = "sum"
    target_bounds: tuple[float | None, float | None] = (None, None)
    """The least and the greatest value that a numeric target can have."""
    target_scale: float = 1.0
    mismatches: list[Mismatch] = []

    @property
    def has_numbered_grades(self) -> bool:
        """Whether the grades were replaced by their places on the scale."""
        return any(grade.label != str(grade.number) for grade in self.grades)

    @property
    def commonest_grade(self) -> Grade | None:
        """The grade with the most rows."""
        return max(self.grades, key=lambda grade: grade.n_rows, default=None)

    def grade_label(self, number: float) -> str:
        """The grade that has this whole number."""
        return self.grades[int(number) - self.grades[0].number].label

    @property
    def classes_by_size(self) -> list[str]:
        """The target's classes, from the smallest to the largest."""
        return sorted(self.class_counts, key=lambda label: self.class_counts[label])

    @property
    def class_shares(self) -> dict[str, float]:
        """Each class's share of the rows."""
        return {label: count / self.n_rows for label, count in self.class_counts.items()}

    @property
    def has_equal_classes(self) -> bool:
        """Whether every class has the same number of rows."""
        return len(set(self.class_counts.values())) == 1

    @property
    def has_sampled_correlation(self) -> bool:
        """Whether the correlations were computed on only some of the rows."""
        return self.correlation is not None and self.correlation.n_rows < self.n_rows
