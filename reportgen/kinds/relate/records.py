"""The answer to a question about relations."""

from collections import Counter
from typing import Literal, get_args

from reportgen.results.answer import GroupedAnswer
from reportgen.results.record import Record

LEVEL = 0.05
TestKey = Literal[
    "chi2", "yates", "fisher", "score",
    "welch", "student", "welch_anova", "anova", "mann_whitney", "kruskal", "biserial",
    "paired_t", "wilcoxon", "friedman",
    "pearson", "spearman", "kendall", "curved",
    "shapiro", "equal_shares", "runs",
]  # fmt: skip
Step = Literal[
    "per_subject", "by_subjects", "side_by_side", "per_moment", "by_moments", "beside_time",
    "as_series", "beyond_past", "within_strands", "without_lone_groups", "exchanged",
]  # fmt: skip
Measure = Literal["r", "rho", "tau", "v", "d", "delta", "biserial", "eta2", "w", "runs"]
# Where a small, a medium and a large effect begin: Cohen's marks, and their equivalents.
MARKS = dict.fromkeys(get_args(Measure), (0.1, 0.3, 0.5)) | {
    "tau": (0.06, 0.19, 0.33),
    "d": (0.2, 0.5, 0.8),
    "delta": (0.11, 0.28, 0.43),
    "eta2": (0.01, 0.06, 0.14),
}
SIZES = ("slight", "small", "medium", "large")
REVERSED = 0.2
TIME_STEPS = ("beside_time", "beyond_past")


class Group(Record):
    """A number's values in one group."""

    level: str
    n: int
    mean: float
    sd: float | None
    quartiles: tuple[float, float, float]
    whiskers: tuple[float, float]
    """The farthest values within 1.5 interquartile ranges of the box."""
    beyond: list[float] = []
    """Values past the whiskers; the most extreme, if they are many."""
    part_mean: float | None = None
    """Where the number is a log-ratio, the mean of its part as it was measured."""

    @property
    def median(self) -> float:
        """The middle value."""
        return self.quartiles[1]


class CrossTable(Record):
    """How often each value of `a`, in the rows, comes with each of `b`."""

    rows: list[str]
    columns: list[str]
    counts: list[list[int]]
    least_expected: float
    standout: tuple[int, int]
    """The cell that lies farthest above what independence would give."""

    def share(self, row: int, column: int) -> float:
        """The share of a column's cases that are in this row."""
        return self.counts[row][column] / sum(cells[column] for cells in self.counts)

    def share_elsewhere(self, row: int, column: int) -> float:
        """The same for all other columns together."""
        total = sum(map(sum, self.counts)) - sum(cells[column] for cells in self.counts)
        return (sum(self.counts[row]) - self.counts[row][column]) / total


class Contrast(Record):
    """Two of several groups, compared after the test of them all."""

    higher: str
    lower: str
    p_adjusted: float


class SecondOpinion(Record):
    """The same pair under a test with other assumptions."""

    test: TestKey
    p_adjusted: float
    agrees: bool
    """Whether the verdict would be the same, with the same adjustment."""


class Test(Record):
    """One test of two columns, or of one."""

    a: str
    b: str | None
    by: str | None
    """The value of the question's `by` whose rows were tested."""
    test: TestKey
    statistic: float | None
    df: list[float]
    p: float
    p_adjusted: float
    effect: float | None
    """With two groups, it is above 0 where the first has the greater values."""
    measure: Measure | None
    low: float | None
    high: float | None
    """The effect's 95% interval, which is not adjusted for the number of tests."""
    n: int
    """The rows that were tested; after `per_subject` the subjects, and for paired data the pairs."""
    n_rows: int
    """The rows that have both columns and all controls."""
    reason: str
    """Why this test was chosen, as a stable code."""
    categories: list[str] = []
    """Those of `a` and `b` that the test takes as categories."""
    steps: list[Step] = []
    is_doubtful: bool = False
    """Whether the data speak against the conditions of a test that the study names."""
    is_simulated: bool = False
    counts_as: int = 1
    """A test that was chosen for its result has its p multiplied by this before the adjustment."""
    within_subjects: float | None = None
    """For a correlation over repeated subjects: that of the ranks around each subject's own mean."""
    z_error: float | None = None
    """A correlation's standard error on Fisher's z scale."""
    unadjusted: float | None = None
    """The plain rank correlation, where controls or time were held fixed."""
    lone_groups: list[str] = []
    groups: list[Group] = []
    table: CrossTable | None = None
    points: list[tuple[float, float]] = []
    """Some of the rows, as (b, a)."""
    contrasts: list[Contrast] = []
    second_opinion: SecondOpinion | None = None

    @property
    def is_significant(self) -> bool:
        """At the 5% level, after adjusting for the number of tests."""
        return self.p_adjusted < LEVEL

    @property
    def is_correlation(self) -> bool:
        """Whether both columns were taken as numbers that may rise or fall together."""
        return self.test in ("pearson", "spearman", "kendall")

    @property
    def is_side_by_side(self) -> bool:
        """Whether the two columns were compared as measurements of one quantity."""
        return "side_by_side" in self.steps

    @property
    def grouped_by(self) -> str | None:
        """The category, where one column is that and the other a number."""
        return self.categories[0] if len(self.categories) == 1 and self.b is not None else None

    @property
    def measured(self) -> str:
        """The column that is compared between the groups."""
        return self.b if self.b is not None and self.grouped_by == self.a else self.a

    @property
    def is_on_ranks(self) -> bool:
        """Whether medians describe its groups better than means."""
        return self.test not in ("welch", "student", "welch_anova", "anova", "paired_t")

    @property
    def reverses_within(self) -> bool:
        """Whether it is significant, but points the other way inside the subjects."""
        within = self.within_subjects or 0
        return self.is_significant and abs(within) >= REVERSED and within * (self.effect or 0) < 0

    @property
    def holds_time_fixed(self) -> bool:
        """Whether a shared trend was taken out."""
        return any(step in TIME_STEPS for step in self.steps)

    def _marks_passed(self, effect: float | None) -> int:
        return sum(abs(effect or 0) >= mark for mark in MARKS[self.measure or "r"])

    @property
    def size(self) -> str:
        """slight, small, medium or large, by Cohen's conventions."""
        return SIZES[self._marks_passed(self.effect)]

    @property
    def may_be_medium(self) -> bool:
        """Whether the interval, if there is one, reaches a medium effect."""
        return self.low is None or max(map(self._marks_passed, (self.low, self.high))) >= 2

    @property
    def strength(self) -> float:
        """The effect's size on a correlation's scale, by which different measures are ordered."""
        size = abs(self.effect or 0)
        if self.measure == "d":
            return size / (size**2 + 4) ** 0.5
        return size**0.5 if self.measure in ("eta2", "w") else size


class Untested(Record):
    """A pair whose rows allow no test."""

    a: str
    b: str | None
    by: str | None
    reason: str


class Difference(Record):
    """Whether two columns' correlation is the same for all values of `by`."""

    a: str
    b: str
    correlations: dict[str, float]
    statistic: float
    p: float
    p_adjusted: float


class Distribution(Record):
    """A single column's values."""

    by: str | None
    summary: Group | None = None
    skewness: float | None = None
    edges: list[float] = []
    counts: list[int]
    """Of each bin between the edges, or of each level."""
    levels: list[str] = []


class GreyGrades(Record):
    """Grey relational grades with the target. They describe, and test nothing."""

    by: str | None
    n: int
    by_means: bool
    """Whether the columns were divided by their means, and not scaled to their ranges."""
    grades: dict[str, float]


class RelateAnswer(GroupedAnswer):
    """Which columns are tied to which, and how strongly."""

    WARNINGS = (
        "untested_pairs",
        "named_test_doubtful",
        "named_test_unfit",
        "order_taken_as_time",
        "shared_trend",
        "reverses_within",
    )

    kind: Literal["relate"] = "relate"
    target: str | None
    by_levels: list[str] = []
    counts: str | None = None
    """The column that says how many cases each row stands for."""
    n_cases: int
    controls: list[str] = []
    levels: dict[str, list[str]] = {}
    """Those of each column that has some, in the order that the tests take them."""
    scales: list[str] = []
    """The columns whose levels the study orders, which makes ranks of them."""
    adjust: Literal["holm", "fdr"]
    tests: list[Test]
    untested: list[Untested] = []
    differences: list[Difference] = []
    distributions: list[Distribution] = []
    grey: list[GreyGrades] = []

    @property
    def pair_tests(self) -> list[Test]:
        """The tests of two columns: the significant ones by strength, then the others by p."""
        tests = [test for test in self.tests if test.b is not None]
        return sorted(tests, key=importance)

    @property
    def significant(self) -> list[Test]:
        """The tests of two columns that are significant, the strongest first."""
        return [test for test in self.pair_tests if test.is_significant]

    @property
    def parts(self) -> list[str | None]:
        """The values of `by`; without it, a single null."""
        return [*self.by_levels] or [None]

    @property
    def single_column(self) -> str:
        """The column that `distributions` describes."""
        return self.target or self.data.features[0]

    @property
    def methods(self) -> dict[tuple[str, str], int]:
        """How many pairs got each test, by the test and the reason for it."""
        return dict(Counter((test.test, test.reason) for test in self.pair_tests))

    @property
    def steps(self) -> list[str]:
        """Each step that some test needed."""
        return list(dict.fromkeys(step for test in self.tests for step in test.steps))

    @property
    def clear_differences(self) -> list[Difference]:
        """The correlations that differ significantly between the values of `by`."""
        return [item for item in self.differences if item.p_adjusted < LEVEL]


def importance(test: Test) -> tuple[bool, float]:
    """The key by which tests are told."""
    return not test.is_significant, -test.strength if test.is_significant else test.p
