"""The steps of a question about relations: choose and run each test, adjust, and describe."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from reportgen.errors import quoted, refusal
from reportgen.kinds.relate import details
from reportgen.kinds.relate.choosing import Choice, Chooser
from reportgen.kinds.relate.columns import Part, Plan
from reportgen.kinds.relate.methods import Untestable, carry_out
from reportgen.kinds.relate.portable.correlations import equal_correlations
from reportgen.kinds.relate.portable.group_tests import subject_table
from reportgen.kinds.relate.portable.samples import Outcome, Sample
from reportgen.kinds.relate.portable.single import grey_grades
from reportgen.kinds.relate.records import (
    Difference,
    Distribution,
    GreyGrades,
    RelateAnswer,
    Test,
    Untested,
    importance,
)
from reportgen.portable.columns import column_type
from reportgen.portable.multiplicity import holm

# So many tests, the most important first, get their groups or cross table, and a second opinion.
MOST_DESCRIBED = 200
MOST_CHECKED = 30
MOST_DRAWN = 6
LEAST_GREY_ROWS = 3
MEASURES = {
    **dict.fromkeys(("chi2", "yates", "fisher"), "v"),
    **dict.fromkeys(("welch", "student", "paired_t"), "d"),
    **dict.fromkeys(("welch_anova", "anova", "kruskal", "score", "curved"), "eta2"),
    **dict.fromkeys(("wilcoxon", "biserial"), "biserial"),
    "mann_whitney": "delta",
    "friedman": "w",
    "pearson": "r",
    "spearman": "rho",
    "kendall": "tau",
    "runs": "runs",
}


@dataclass
class Testing:
    """Collects the tests of one question."""

    plan: Plan
    tests: list[Test] = field(default_factory=list)
    untested: list[Untested] = field(default_factory=list)

    def __post_init__(self) -> None:
        examined = self.plan.examined
        self.parts = {by: Part(self.plan, by, rows) for by, rows in examined.parts()}
        has_time_column = bool(examined.order and examined.order.column)
        self.chooser = Chooser(list(self.plan.question.test), has_time_column, len(self.parts) > 1)

    def choice(self, part: Part, a: str, b: str) -> Choice:
        """The test for two columns, with the sample that it takes."""
        if a in part.mostly_zero or b in part.mostly_zero:
            raise Untestable("mostly_zero")
        sample = part.sample(a, b)
        if self.plan.question.paired:
            if not len(sample.first.values):
                raise Untestable("few_rows")
            return self.chooser.choose_paired(sample)
        order = self.plan.examined.order
        if order is None:
            return self.chooser.choose(sample)
        return self.chooser.choose(sample, order.column in (a, b), order.strand in (a, b))

    def test_pair(self, part: Part, a: str, b: str) -> None:
        """Add a test, or the reason why there is none."""
        try:
            choice = self.choice(part, a, b)
            outcome = carry_out(choice.test, choice.sample)
        except Untestable as error:
            self.untested.append(Untested(a=a, b=b, by=part.by, reason=error.args[0]))
            return
        whole = part.sample(a, b)
        sample = choice.sample
        names = (b, a) if choice.is_swapped else (a, b)
        facts: dict[str, Any] = {"steps": choice.steps, "is_doubtful": choice.is_doubtful}
        facts["counts_as"] = choice.counts_as
        if choice.steps == ["by_subjects"] and not (sample.second.is_category or sample.controls):
            facts["within_subjects"] = details.within_subjects(sample)
        if "side_by_side" not in choice.steps:
            pair = zip(names, (sample.first, sample.second), strict=True)
            facts["categories"] = [name for name, variable in pair if variable.is_category]
        if "without_lone_groups" in choice.steps:
            before = whole.first if choice.is_swapped else whole.second
            lone = np.setdiff1d(before.distinct, sample.second.distinct)
            facts["lone_groups"] = details.labels_of(lone, names[1], self.plan)
        if sample.controls and not sample.second.is_category:
            facts["unadjusted"] = whole.first.ranked.basis[:, 0] @ whole.second.ranked.basis[:, 0]
        self._add(part, (a, b), choice, outcome, len(whole.first.values), facts)

    def test_column(self, part: Part, name: str, test: str) -> None:
        """The same for a test of one column."""
        variable = part.variables[name]
        sample = Sample(variable, variable, (), part.subjects, part.times, part.strands).complete()
        try:
            if len(sample.first.distinct) < 2 or len(sample.first.values) < 4:
                raise Untestable("constant" if len(sample.first.values) >= 4 else "few_rows")
            outcome = carry_out(test, sample)
        except Untestable as error:
            self.untested.append(Untested(a=name, b=None, by=part.by, reason=error.args[0]))
            return
        choice = Choice(sample, test=test, reason="single")
        self._add(part, (name, None), choice, outcome, len(sample.first.values), {})

    def _add(
        self,
        part: Part,
        names: tuple[str, str | None],
        choice: Choice,
        outcome: Outcome,
        n_rows: int,
        facts: dict[str, Any],
    ) -> None:
        n = len(choice.sample.first.values)
        if choice.test in ("paired_t", "wilcoxon", "friedman"):
            n = len(subject_table(choice.sample))
        is_table = len(facts.get("categories", ())) == 2
        low, high = outcome.interval or (None, None)
        fields: dict[str, Any] = {
            "test": choice.test,
            "measure": "v" if is_table else MEASURES.get(choice.test),
        }
        test = Test(
            a=names[0],
            b=names[1],
            by=part.by,
            statistic=outcome.statistic,
            df=list(outcome.df),
            p=outcome.p,
            p_adjusted=outcome.p,
            effect=outcome.effect,
            low=low,
            high=high,
            n=n,
            n_rows=n_rows,
            reason=choice.reason,
            is_simulated=outcome.is_simulated,
            z_error=outcome.z_error,
            **fields,
            **facts,
        )
        self.tests.append(test)

    def adjusted(self, p_values: list[float]) -> list[float]:
        """The p-values of one family of tests, allowing for their number."""
        if self.plan.question.adjust == "fdr" and p_values:
            return stats.false_discovery_control(p_values).tolist()
        return holm(p_values)

    def finished_tests(self) -> list[Test]:
        """All tests with their adjusted p-values, and the leading ones with their details."""
        tests = list(self.tests)
        families = defaultdict(list)
        for place, test in enumerate(tests):
            families["pairs" if test.b is not None else test.test].append(place)
        for places in families.values():
            for place, p in zip(
                places, self.adjusted([_counted(tests[at]) for at in places]), strict=True
            ):
                tests[place] = tests[place].model_copy(update={"p_adjusted": p})
        leading = sorted(families["pairs"], key=lambda place: importance(tests[place]))
        p_values = [_counted(tests[place]) for place in leading]
        for rank, place in enumerate(leading[:MOST_DESCRIBED]):
            tests[place] = self._detailed(tests[place], rank, p_values)
        return tests

    def _detailed(self, test: Test, rank: int, p_values: list[float]) -> Test:
        if test.is_correlation and rank >= MOST_CHECKED:
            return test
        part = self.parts[test.by]
        choice = self.choice(part, test.a, str(test.b))
        test = details.with_description(test, choice, part, self.plan, points=rank < MOST_DRAWN)
        if rank >= MOST_CHECKED:
            return test

        def adjusted(p: float) -> float:
            p = min(p * test.counts_as, 1)
            return self.adjusted([*p_values[:rank], p, *p_values[rank + 1 :]])[rank]

        changes = {
            "contrasts": details.contrasts(test, choice, self.plan) if test.is_significant else [],
            "second_opinion": details.second_opinion(test, choice, adjusted),
        }
        return test.model_copy(update=changes)

    def differences(self) -> list[Difference]:
        """For each pair of numbers, whether its correlation differs between the values of `by`."""
        if self.plan.examined.has_crossing_subjects:
            return []
        by_pair = defaultdict(list)
        for test in self.tests:
            if test.is_correlation and test.z_error:
                by_pair[test.a, str(test.b)].append(test)
        found = []
        for (a, b), tests in by_pair.items():
            if len(tests) < 2 or len({test.holds_time_fixed for test in tests}) > 1:
                continue
            correlations = {str(test.by): test.effect or 0.0 for test in tests}
            errors = [test.z_error or 0.0 for test in tests]
            q, p = equal_correlations(list(correlations.values()), errors)
            found.append(
                Difference(a=a, b=b, correlations=correlations, statistic=q, p=p, p_adjusted=p)
            )
        adjusted = self.adjusted([item.p for item in found])
        found = [
            item.model_copy(update={"p_adjusted": p})
            for item, p in zip(found, adjusted, strict=True)
        ]
        return sorted(found, key=lambda item: item.p)


def _counted(test: Test) -> float:
    return min(test.p * test.counts_as, 1.0)


def analyse(plan: Plan) -> RelateAnswer:
    """Run every test that the question asks for."""
    examined = plan.examined
    testing = Testing(plan)
    distributions = []
    for part in testing.parts.values():
        for a, b in plan.pairs:
            testing.test_pair(part, a, b)
        if not plan.pairs:
            distributions += _single_column(testing, part)
        if plan.question.runs:
            for name in [plan.target] if plan.target else plan.names:
                if len(plan.levels.get(name, ())) <= 2 or examined.is_ordered(name):
                    testing.test_column(part, name, "runs")
    _check_names_were_used(testing)
    rows = examined.prepared.labelled
    return RelateAnswer(
        **examined.shared_fields(plan.question),
        target=plan.target,
        by_levels=[by for by in testing.parts if by is not None],
        counts=plan.counts,
        n_cases=int(rows[plan.counts].sum()) if plan.counts else len(rows),
        controls=plan.controls,
        levels=plan.levels,
        scales=[name for name in plan.levels if examined.is_ordered(name)],
        adjust=plan.question.adjust,
        tests=testing.finished_tests(),
        untested=testing.untested,
        differences=testing.differences(),
        distributions=distributions,
        grey=_grey(plan, list(testing.parts.values())) if plan.question.grey else [],
    )


def _single_column(testing: Testing, part: Part) -> list[Distribution]:
    """Its shape is tested only where the rows are independent."""
    plan = testing.plan
    (name,) = plan.names
    variable = part.variables[name].at(part.variables[name].is_known)
    if not len(variable.values):
        return []
    order = plan.examined.order
    if part.subjects is None and not (order and order.column):
        testing.test_column(part, name, "equal_shares" if name in plan.levels else "shapiro")
    return [details.distribution(variable, name, part, plan)]


def _check_names_were_used(testing: Testing) -> None:
    named = testing.plan.question.test
    reasons = {test.reason for test in testing.tests}
    if named and testing.tests and not reasons & {"named", "named_unfit"}:
        raise refusal(
            f"No pair of columns has the types that {quoted(named)} needs. Leave `test` out, or "
            'give a column type = "category".',
            f'没有哪一对列的类型适合 {quoted(named)}。请去掉 test，或为某列设置 type = "category"。',
        )


def _grey(plan: Plan, parts: list[Part]) -> list[GreyGrades]:
    found = []
    for part in parts:
        names = [name for name in plan.names if column_type(part.rows[name]) == "number"]
        numbers = part.rows[names].dropna()
        numbers = numbers.loc[:, numbers.nunique() > 1]
        if len(numbers) < LEAST_GREY_ROWS or plan.target not in numbers or numbers.shape[1] < 2:
            continue
        by_means = bool((numbers >= 0).all(axis=None))
        grades = grey_grades(numbers, str(plan.target), by_means)
        grades = dict(sorted(grades.items(), key=lambda item: -item[1]))
        found.append(GreyGrades(by=part.by, n=len(numbers), by_means=by_means, grades=grades))
    return found
