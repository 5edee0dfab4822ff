"""The table as a prediction sees it: its target, and its split."""

from typing import Literal

from reportgen.results.data import Mismatch, TableFacts
from reportgen.results.record import Record

Task = Literal["binary", "multiclass", "regression"]
Scores = dict[str, float]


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


class Data(TableFacts):
    """The table, and how its target is distributed."""

    n_unlabelled: int = 0
    n_duplicates: int = 0
    class_counts: dict[str, int] = {}
    histogram: Histogram | None = None
    correlation: Correlation | None = None
    target_parts: dict[str, int] = {}
    """Columns that give the target: with their signs in a sum, or their powers in a product."""
    target_form: Literal["sum", "product"] = "sum"
    target_bounds: tuple[float | None, float | None] = (None, None)
    """The least and the greatest value that a numeric target can have."""
    target_scale: float = 1.0
    mismatches: list[Mismatch] = []
