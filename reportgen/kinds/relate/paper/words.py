"""The words for a question about relations."""

from dataclasses import dataclass
from typing import NamedTuple

from reportgen.kinds.relate.paper.worked import worked_formula
from reportgen.kinds.relate.records import LEVEL, Contrast, Group, RelateAnswer, Test
from reportgen.language.numbers import ABSENT
from reportgen.language.words import GroupedWords


class Extremes(NamedTuple):
    """The groups with the highest and the lowest values."""

    high: str
    low: str
    measure: str | None
    """median, mean or part_mean; none where no such value would show what the test found."""
    high_value: str
    low_value: str


class Standout(NamedTuple):
    """The cell of a cross table that is fullest for its margins."""

    row: str
    column: str
    share: str
    elsewhere: str


@dataclass(frozen=True)
class RelateWords(GroupedWords):
    """Tests as phrases."""

    answer: RelateAnswer

    def test_name(self, key: str) -> str:
        """A test's name in running text."""
        return self.term(f"tests.{key}")

    def pair(self, a: str, b: str | None, by: str | None = None) -> str:
        """Two columns, with the value of `by` if there is one."""
        text = self.name(a) if b is None else self.listing([self.name(a), self.name(b)])
        return text if by is None else self.term("words.pair_by", pair=text, by=self.by_name(by))

    def effect(self, test: Test, as_told: bool = False) -> str:
        """Such as `V = 0.34`. A sentence names the higher group first, so `as_told` has no minus then."""
        if test.effect is None:
            return ABSENT
        effect = abs(test.effect) if as_told and test.groups else test.effect
        digits = 3 if 0.995 <= abs(effect) < 1 else 2
        return f"{self.term(f'measures.{test.measure}')} = {self.numbers.fixed(effect, digits)}"

    def effect_span(self, test: Test, as_told: bool = False) -> str:
        """The effect's interval."""
        if test.low is None or test.high is None:
            return ABSENT
        ends = test.low, test.high
        if as_told and test.groups and (test.effect or 0) < 0:
            ends = -test.high, -test.low
        return self.term(
            "words.span", low=self.numbers.fixed(ends[0], 2), high=self.numbers.fixed(ends[1], 2)
        )

    def adjusted_p(self, test: Test) -> str:
        """The p-value that the verdict rests on. It says so if it is adjusted."""
        text = self.numbers.p_value(test.p_adjusted)
        is_alone = sum((other.b is None) == (test.b is None) for other in self.answer.tests) == 1
        return text if is_alone else self.term("words.adjusted", p=text)

    def worked(self, test: Test) -> str | None:
        """The test's formula with this data's numbers, as LaTeX; none for some tests."""
        return worked_formula(test, self.numbers)

    def group_name(self, test: Test, level: str) -> str:
        """One of a test's groups: a level in quotation marks, or a column."""
        if test.is_side_by_side:
            return self.name(level)
        return self.quote(self.level(str(test.grouped_by), level))

    def extremes(self, test: Test) -> Extremes | None:
        """For a test of groups. Of two groups, the higher is the one that the effect says."""
        if not test.groups:
            return None
        measures = ["part_mean", "median", "mean"] if test.is_on_ranks else ["part_mean", "mean"]
        is_held = bool(self.answer.controls) or test.holds_time_fixed
        if len(test.groups) == 2 and test.measure != "eta2":
            high, low = test.groups if (test.effect or 0) > 0 else reversed(test.groups)
        elif is_held:
            return None  # The groups as they are say nothing of the order after adjustment.
        else:
            ordered = sorted(
                test.groups, key=lambda group: (getattr(group, measures[1]), group.mean)
            )
            high, low = ordered[-1], ordered[0]
        names = self.group_name(test, high.level), self.group_name(test, low.level)
        for measure in () if is_held or test.measured in self.answer.scales else measures:
            values = [self._group_value(test, group, measure) for group in (high, low)]
            if values[0] != values[1] and getattr(high, measure) > getattr(low, measure):
                return Extremes(*names, measure, *values)
        return Extremes(*names, None, "", "")

    def _group_value(self, test: Test, group: Group, measure: str) -> str:
        value = getattr(group, measure)
        if value is None:
            return ""
        column = test.measured
        if measure == "part_mean":
            column = self._naming(column).log_ratio_of or column
        return self.value(column, value)

    def standout(self, test: Test) -> Standout | None:
        """For a test of two categories, unless something was held fixed."""
        table = test.table
        if table is None or self.answer.controls or test.holds_time_fixed:
            return None
        row, column = table.standout
        return Standout(
            row=self.quote(self.level(test.a, table.rows[row])),
            column=self.quote(self.level(str(test.b), table.columns[column])),
            share=self.numbers.percent(table.share(row, column)),
            elsewhere=self.numbers.percent(table.share_elsewhere(row, column)),
        )

    def clear_contrasts(self, test: Test) -> list[Contrast]:
        """The pairs of groups that differ significantly, the clearest first."""
        clear = [contrast for contrast in test.contrasts if contrast.p_adjusted < LEVEL]
        return sorted(clear, key=lambda contrast: contrast.p_adjusted)
