"""Chooses the test for two columns: from their types, their shapes, and how the rows hang together."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special, stats

from reportgen.kinds.relate.methods import STEPS, Untestable
from reportgen.kinds.relate.portable.cross_tables import cross_counts
from reportgen.kinds.relate.portable.group_tests import paired_differences, subject_table
from reportgen.kinds.relate.portable.samples import Sample, Variable
from reportgen.kinds.relate.shapes import Shapes

LEAST_ROWS = 4
LEAST_CLUSTERS = 5
LEAST_MOMENTS = 10
MOST_NAMED_GROUPS = 30
# Against a category, a number with so few values is counted in a cross table.
MOST_CROSSED_VALUES = 3
# Cochran's rule for χ².
LEAST_EXPECTED = 5
SMALL_CELLS = 0.2
# Pearson's r is for straight lines. It lies this far from Spearman's on a curve.
CURVED = 0.1
# Without a column of time, the product of two columns' autocorrelations must be so high.
CLEARLY_SERIAL = 0.3

# Another shape must explain this many times as much as a steady rise, and be this clear.
BETTER = 1.5
OTHER_SHAPE_P = 0.005
OTHER_SHAPE_COUNTS = 10
LEAST_FOR_SHAPES = 12
MOST_CODES = 12

TABLE_TESTS = ("chi2", "yates", "fisher")
GROUP_TESTS = ("welch", "student", "anova", "mann_whitney", "kruskal")
PAIRED_TESTS = ("paired_t", "wilcoxon", "friedman")
CORRELATIONS = ("pearson", "spearman", "kendall")
FOR_SEVERAL_GROUPS = {
    "welch": "welch_anova",
    "student": "anova",
    "mann_whitney": "kruskal",
    "paired_t": "friedman",
    "wilcoxon": "friedman",
}


@dataclass
class Choice:
    """A sample on its way to a test."""

    sample: Sample
    is_swapped: bool = False
    """Whether the columns have changed places, so that the second forms the groups."""
    steps: list[str] = field(default_factory=list)
    test: str = ""
    reason: str = ""
    counts_as: int = 1
    """How many tests it is worth in the adjustment, if it was chosen for its result."""
    is_doubtful: bool = False
    """Whether the data speak against a test that the study names."""

    def take(self, step: str) -> None:
        """Apply one of the steps, and note it."""
        self.sample = STEPS[step](self.sample)
        self.steps.append(step)


@dataclass(frozen=True)
class Chooser:
    """What is the same for all pairs of a question."""

    named: list[str]
    has_time_column: bool
    compares_groups: bool
    """Correlations that will be compared between groups must all be of one sort."""
    shapes: Shapes = field(default_factory=Shapes)

    def choose(self, sample: Sample, has_time: bool = False, has_strand: bool = False) -> Choice:
        """`has_time` and `has_strand` say whether one of the two columns is that column itself."""
        _check_size(sample)
        choice, named = _oriented(sample, self.named)
        is_paired = self._allow_for_dependence(choice, named, has_time, has_strand)
        sample = choice.sample
        is_adjusted = bool(sample.controls or sample.clusters or sample.is_series)
        is_by_groups = sample.second.is_category and not sample.first.is_category
        if is_by_groups and not is_paired and np.bincount(sample.second.codes).min() < 2:
            choice.take("without_lone_groups")
            if len(choice.sample.second.distinct) < 2:
                raise Untestable("lone_groups")
        _check_size(choice.sample)
        choice.test, choice.reason = self._usual_test(choice.sample, is_paired, is_adjusted)
        if named:
            _follow_name(choice, named, is_paired, is_adjusted)
        elif choice.test in CORRELATIONS and not is_adjusted:
            _look_for_other_shapes(choice)
        return choice

    def choose_paired(self, sample: Sample) -> Choice:
        """For two columns that measure the same quantity."""
        choice = Choice(sample)
        choice.take("side_by_side")
        choice.test, choice.reason = self._usual_test(choice.sample, True, False)
        for name in self.named:
            if name in PAIRED_TESTS:
                _follow_name(choice, name, True, False)
        return choice

    def _allow_for_dependence(
        self, choice: Choice, named: str | None, has_time: bool, has_strand: bool
    ) -> bool:
        """Takes the steps that the rows call for. Gives whether they are paired within subjects."""
        sample = choice.sample
        if _repeats(sample.times) and not has_time:
            assert sample.times is not None
            if len(sample.times.distinct) >= LEAST_MOMENTS and _averages_over(sample, sample.times):
                choice.take("per_moment")
                sample = choice.sample
        if _repeats(sample.subjects):
            assert sample.subjects is not None
            if _averages_over(sample, sample.subjects):
                choice.take("per_subject")
                return False
            if _is_paired(sample, named):
                return True
            if sample.strands is None:
                self._cluster(choice, "by_subjects", has_time)
                return False
            choice.take("within_strands")
        if not self._both_follow_time(sample):
            return False
        if _repeats(sample.times) and sample.strands is None:
            self._cluster(choice, "by_moments", has_time)
            return False
        if sample.strands and not has_strand and "within_strands" not in choice.steps:
            choice.take("within_strands")
        has_number = not (sample.first.is_category and sample.second.is_category)
        choice.take("beyond_past" if has_number and not has_time else "as_series")
        return False

    def _cluster(self, choice: Choice, step: str, has_time: bool) -> None:
        if not has_time and self._both_follow_time(choice.sample):
            choice.take("beside_time")
            if step == "by_moments":
                return  # With the time held fixed, the rows of a moment are unrelated.
        choice.take(step)
        assert choice.sample.clusters is not None
        if len(choice.sample.clusters.distinct) < LEAST_CLUSTERS:
            raise Untestable("few_subjects")

    def _both_follow_time(self, sample: Sample) -> bool:
        """If only one does, the usual tests hold."""
        if sample.times is None or len(sample.times.distinct) < 2:
            return False
        pair = sample.first, sample.second
        if self.has_time_column:
            return all(self.shapes.follows(variable, sample.times) for variable in pair)
        # Classes and grades are often typed in blocks, but measurements are not.
        if any(len(variable.distinct) < len(variable.values) / 2 for variable in pair):
            return False
        first, second = map(self.shapes.autocorrelation, pair)
        is_long = len(sample.first.values) >= LEAST_MOMENTS
        return is_long and first > 0 and first * second > CLEARLY_SERIAL

    def _usual_test(self, sample: Sample, is_paired: bool, is_adjusted: bool) -> tuple[str, str]:
        """The test, and the code of the reason for it."""
        n_groups = len(sample.second.distinct)
        if is_paired:
            return self._paired_test(sample)
        if not sample.second.is_category:
            return self._correlation(sample)
        if is_adjusted:
            has_direction = n_groups == 2 and not sample.first.is_category
            return "biserial" if has_direction else "score", "adjusted"
        if sample.first.is_category:
            return (
                ("chi2", "large_counts")
                if _has_large_counts(sample)
                else ("fisher", "small_counts")
            )
        test, reason = "mann_whitney", "not_normal"
        if all(self.shapes.has_normal_mean(values) for values in sample.split()):
            test, reason = "welch", "normal"
        return FOR_SEVERAL_GROUPS[test] if n_groups > 2 else test, reason

    def _paired_test(self, sample: Sample) -> tuple[str, str]:
        if len(subject_table(sample)) < LEAST_ROWS:
            raise Untestable("few_subjects")
        if len(sample.second.distinct) > 2:
            return "friedman", "paired"
        differences = paired_differences(sample)
        if not differences.any():
            raise Untestable("all_ties")
        if self.shapes.has_normal_mean(differences):
            return "paired_t", "normal_differences"
        return "wilcoxon", "other_differences"

    def _correlation(self, sample: Sample) -> tuple[str, str]:
        if sample.is_series:
            return "spearman", "adjusted"
        if self.compares_groups:
            return "spearman", "comparable"
        pair = sample.first, sample.second
        if not all(map(self.shapes.is_normal, pair)):
            return "spearman", "not_normal"
        on_values = pair[0].basis[:, 0] @ pair[1].basis[:, 0]
        on_ranks = pair[0].ranked.basis[:, 0] @ pair[1].ranked.basis[:, 0]
        if abs(on_values - on_ranks) > CURVED:
            return "spearman", "not_straight"
        return "pearson", "normal"


def _check_size(sample: Sample) -> None:
    if len(sample.first.values) < LEAST_ROWS:
        raise Untestable("few_rows")
    if min(len(sample.first.distinct), len(sample.second.distinct)) < 2:
        raise Untestable("constant")


def _oriented(sample: Sample, names: list[str]) -> tuple[Choice, str | None]:
    """Settles which variables count as categories, and finds the first named test that fits them."""
    pair = [sample.first, sample.second]
    sizes = [len(variable.distinct) for variable in pair]
    are_categories = [variable.is_category for variable in pair]
    if any(are_categories) and all(
        is_category or size <= MOST_CROSSED_VALUES
        for is_category, size in zip(are_categories, sizes, strict=True)
    ):
        are_categories = [True, True]
    named = None
    for name in names:
        wanted = _types_for(name, pair, sizes)
        if wanted is not None:
            named, are_categories = name, wanted
            break
    return Choice(sample.typed(are_categories), are_categories == [True, False]), named


def _types_for(test: str, pair: list[Variable], sizes: list[int]) -> list[bool] | None:
    """Which of the two variables the test takes as categories; None if it cannot take them."""
    as_groups = []
    as_numbers = []
    for variable, size in zip(pair, sizes, strict=True):
        as_groups.append(
            variable.is_category or size <= min(MOST_NAMED_GROUPS, len(variable.values) / 2)
        )
        as_numbers.append(not variable.is_category or size == 2)
    if test in TABLE_TESTS:
        return [True, True] if all(as_groups) else None
    if test in CORRELATIONS:
        return [False, False] if all(as_numbers) else None
    if all(variable.is_category for variable in pair):
        return None
    # A category forms the groups; of two numbers, the one with fewer values.
    first_groups = pair[0].is_category or (not pair[1].is_category and sizes[0] < sizes[1])
    return [first_groups, not first_groups] if as_groups[0 if first_groups else 1] else None


def _follow_name(choice: Choice, named: str, is_paired: bool, is_adjusted: bool) -> None:
    """A named test is used unless it would count dependent rows as independent."""
    cannot_adjust = is_adjusted and named not in ("pearson", "spearman")
    if cannot_adjust or is_paired != (named in PAIRED_TESTS):
        choice.reason = "named_unfit"
        return
    n_groups = len(choice.sample.second.distinct)
    if n_groups > 2:
        named = FOR_SEVERAL_GROUPS.get(named, named)
    elif named == "friedman":
        named = "wilcoxon"
    needs_large_counts = named in ("chi2", "yates")
    needs_normal = named in ("welch", "welch_anova", "student", "anova", "paired_t", "pearson")
    choice.is_doubtful = (needs_large_counts and choice.reason == "small_counts") or (
        needs_normal and choice.reason in ("not_normal", "not_straight", "other_differences")
    )
    choice.test, choice.reason = named, "named"


def _look_for_other_shapes(choice: Choice) -> None:
    """A correlation misses codes such as four diets, and a U. Another test takes over if it sees far more."""
    sample = choice.sample
    n = len(sample.first.values)
    if n < LEAST_FOR_SHAPES:
        return
    straight = (sample.first.ranked.basis[:, 0] @ sample.second.ranked.basis[:, 0]) ** 2
    # The column with fewer values may hold the codes; a bend is sought in either.
    sizes = [len(sample.first.distinct), len(sample.second.distinct)]
    for is_swapped in (False, True):
        y, x = (sample.second, sample.first) if is_swapped else (sample.first, sample.second)
        size = len(x.distinct)
        is_coded = size <= MOST_CODES and size == min(sizes) and np.bincount(x.codes).min() >= 2
        basis = Variable(x.values, is_category=True).basis if is_coded else x.bent
        share = ((y.ranked.basis.T @ basis) ** 2).sum()
        df = basis.shape[1]
        if df < 2 or share < BETTER * straight:
            continue
        f = (share - straight) / (df - 1) / (max(1 - share, 1e-12) / (n - df - 1))
        if special.fdtrc(df - 1, n - df - 1, f) < OTHER_SHAPE_P:
            choice.is_swapped = is_swapped
            choice.sample = replace(sample, first=y, second=replace(x, is_category=bool(is_coded)))
            choice.test, choice.reason = "kruskal" if is_coded else "curved", "not_monotone"
            choice.counts_as = OTHER_SHAPE_COUNTS
            if is_swapped and not is_coded:
                choice.steps.append("exchanged")
            return


def _has_large_counts(sample: Sample) -> bool:
    expected = stats.contingency.expected_freq(cross_counts(sample))
    return bool(expected.min() >= 1 and (expected < LEAST_EXPECTED).mean() <= SMALL_CELLS)


def _repeats(units: Variable | None) -> bool:
    return units is not None and len(units.distinct) < len(units.values)


def _is_fixed_within(variable: Variable, units: Variable) -> bool:
    one_of_each = np.empty(len(units.distinct))
    one_of_each[units.codes] = variable.values
    return bool((one_of_each[units.codes] == variable.values).all())


def _averages_over(sample: Sample, units: Variable) -> bool:
    """Whether one variable belongs to the units themselves, and all else is fixed too or has a mean."""
    if not any(_is_fixed_within(variable, units) for variable in (sample.first, sample.second)):
        return False
    categories = [
        item for item in (sample.first, sample.second, *sample.controls) if item.is_category
    ]
    return all(_is_fixed_within(category, units) for category in categories)


def _is_paired(sample: Sample, named: str | None) -> bool:
    """Whether every subject is in every group. A named paired test makes do with those that are."""
    assert sample.subjects is not None
    if sample.first.is_category or not sample.second.is_category or sample.controls:
        return False
    if named in PAIRED_TESTS:
        return True
    n_subjects = len(sample.subjects.distinct)
    return n_subjects >= LEAST_CLUSTERS and len(subject_table(sample)) == n_subjects
