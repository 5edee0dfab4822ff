"""The words for one answer. Templates can call every public method, and a kind adds its own."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.language.formulas import in_words
from reportgen.language.numbers import clock_time, day
from reportgen.language.terms import Terms
from reportgen.results.answer import Answer, TableAnswer
from reportgen.results.conditions import Condition
from reportgen.results.data import Naming
from reportgen.results.preparation import Derived, Filtered

LISTED_NAMES = 8
# Such as months, but not ms or Celsius.
ENGLISH_PLURAL = re.compile(r"[a-z]{2,}[^isu]s")


@dataclass(frozen=True)
class Words(Terms):
    """A language's terms, together with the answer that is being put into words."""

    answer: Answer

    def question_title(self) -> str:
        """The question's own title; it may be empty."""
        return self.own(self.answer.title) or ""

    def between(self, low: str, high: str) -> str:
        """Two printed values as "between a and b", or as one if they are the same."""
        return self.term("words.always" if low == high else "words.between", low=low, high=high)

    def change(self, before: str, after: str) -> str:
        """Two printed values as "goes from a to b", or as "stays at a" if they are the same."""
        return self.term(
            "words.stays" if before == after else "words.goes", before=before, after=after
        )


@dataclass(frozen=True)
class TableWords(Words):
    """The names, values and conditions of a table's columns."""

    answer: TableAnswer

    def _naming(self, column: str) -> Naming:
        return self.answer.data.naming.get(column) or Naming()

    def plain_name(self, column: str) -> str:
        """A column's display name, without quotation marks."""
        return self.own(self._naming(column).name) or column

    def name(self, column: str) -> str:
        """A column in running text: its display name, or its own name in quotation marks."""
        return self.own(self._naming(column).name) or self.quote(column)

    def names(self, columns: Iterable[str]) -> str:
        """Columns as a phrase. A long list is cut short, with its count."""
        shown = [self.name(column) for column in columns]
        if len(shown) <= LISTED_NAMES:
            return self.listing(shown)
        some = self.term("words.comma").join(shown[: LISTED_NAMES - 2])
        return self.term("words.among", some=some, count=len(shown))

    def expression(self, step: Derived | Filtered) -> str:
        """A filter's or a derived column's expression in words and signs, with display names."""
        return in_words(step.formula, self)

    def titled(self, column: str) -> str:
        """A column's display name with its unit, for axes and tables."""
        unit, name = self.own(self._naming(column).unit), self.plain_name(column)
        return self.term("words.with_unit", name=name, unit=unit) if unit else name

    def level(self, column: str, value: object) -> str:
        """A category's display name."""
        return self.own(self._naming(column).labels.get(str(value))) or str(value)

    def noun(self, count: int = 2) -> str:
        """What a row is called. In English `noun(1)` is singular; "child/children" gives both."""
        one, _, many = (self.own(self.answer.data.noun) or self.term("words.row")).partition("/")
        return one if count == 1 else many or one + self.term("words.plural")

    def counted(self, count: int) -> str:
        """A count of rows with their noun: `3 passengers`."""
        return self.term("words.counted", count=count, noun=self.noun(count))

    def value(self, column: str, value: float | str, unit: bool = True) -> str:
        """A value of a column: a category's name, a date, or a number with its unit."""
        if isinstance(value, str):
            return self.level(column, value)
        described = self.answer.data.column(column)
        if described.type == "date":
            return day(value)
        if described.clock:
            return clock_time(value, described.clock)
        text = self.numbers.number(value, described.summary.sd if described.summary else None)
        return self._with_unit(column, text) if unit else text

    def _with_unit(self, column: str, text: str) -> str:
        unit = self.own(self._naming(column).unit)
        if unit and text == "1" and ENGLISH_PLURAL.fullmatch(unit):
            unit = unit.removesuffix("es" if unit.endswith(("ches", "xes")) else "s")
        return f"{text}{'' if unit == '%' else ' '}{unit}" if unit else text

    def condition(self, test: Condition, form: str = "prose") -> str:
        """A rule's condition in words or, with form "symbols", in signs."""
        name = self.name(test.feature) if form == "prose" else self.plain_name(test.feature)
        key, fields = self._comparison(test, form)
        text = self.term(f"conditions.{form}.{key}", name=name, **fields)
        or_missing = test.missing and test.present and key != "any"
        return self.term(f"conditions.{form}.or_missing", text=text) if or_missing else text

    def _comparison(self, test: Condition, form: str) -> tuple[str, dict[str, str]]:
        if not test.present:
            return "missing", {}
        if test.levels is not None:
            return self._membership(test, form)
        column = self.answer.data.column(test.feature)
        if column.n_distinct == 2 and column.summary and (test.low is None) != (test.high is None):
            only = column.summary.min if test.low is None else column.summary.max
            return "is", {"levels": self.value(test.feature, only)}
        if column.summary and test.low is None and test.high == column.summary.min == 0:
            return "is", {"levels": self.value(test.feature, 0.0)}  # Not "at most 0".
        if column.whole and isinstance(test.high, float) and test.low == test.high - 1:
            return "is", {"levels": self.value(test.feature, test.high)}
        ends = (("low", test.low), ("high", test.high))
        bounds = {key: self._bound(test.feature, end) for key, end in ends if end is not None}
        return "_".join(bounds) or ("any" if test.missing else "known"), bounds

    def _bound(self, column: str, end: float | str) -> str:
        if isinstance(end, str):
            return end
        if clock := self.answer.data.column(column).clock:
            return clock_time(end, clock, exact=True)
        return self._with_unit(column, self.numbers.exact(end))

    def _membership(self, test: Condition, form: str) -> tuple[str, dict[str, str]]:
        if test.excluded == []:
            return "any" if test.missing else "known", {}
        levels = [self.level(test.feature, level) for level in test.excluded or test.levels or []]
        key = ("is_not" if test.excluded else "is") + ("_in" if len(levels) > 1 else "")
        if form == "prose":
            return key, {"levels": self.listing(map(self.quote, levels), "or")}
        return key, {"levels": ", ".join(levels)}

    def conditions(self, tests: Iterable[Condition], form: str = "prose") -> str:
        """All the conditions of a rule."""
        *firsts, last = [self.condition(test, form) for test in tests]
        comma, joint = (self.term(f"conditions.{form}.{key}") for key in ("comma", "and"))
        return self.joined(comma.join(firsts), joint, last) if firsts else last
