"""The words for one answer. Templates can call every public method, and a kind adds its own."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reportgen.language.formulas import unbracketed
from reportgen.language.numbers import clock_time, day
from reportgen.language.terms import Terms
from reportgen.results.answer import Answer, GroupedAnswer, ItemsAnswer, TableAnswer
from reportgen.results.conditions import Condition
from reportgen.results.data import Naming
from reportgen.results.preparation import Derived, Filtered

LISTED_NAMES = 8
# Such as months, but not ms or Celsius.
ENGLISH_PLURAL = re.compile(r"[a-z]{2,}[^isu]s")


def _singular(unit: str) -> str:
    if not ENGLISH_PLURAL.fullmatch(unit):
        return unit
    if unit.endswith(("ches", "xes")):
        return unit.removesuffix("es")
    return unit.removesuffix("s")


def _presence(test: Condition) -> str:
    """The key for a condition that every known value meets."""
    return "any" if test.missing else "known"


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
        path = "words.stays" if before == after else "words.goes"
        return self.term(path, before=before, after=after)


@dataclass(frozen=True)
class TableWords(Words):
    """The names, values and conditions of a table's columns."""

    answer: TableAnswer

    def _naming(self, column: str) -> Naming:
        return self.answer.data.naming.get(column) or Naming()

    def plain_name(self, column: str) -> str:
        """A column's display name, without quotation marks."""
        return self._display_name(column) or column

    def name(self, column: str) -> str:
        """A column in running text: its display name, or its own name in quotation marks."""
        return self._display_name(column) or self.quote(column)

    def _display_name(self, column: str) -> str | None:
        naming = self._naming(column)
        if naming.log_ratio_of is not None:
            return f"clr({self.plain_name(naming.log_ratio_of)})"
        return self.own(naming.name)

    def names(self, columns: Iterable[str]) -> str:
        """Columns as a phrase. A long list is cut short, with its count."""
        shown = [self.name(column) for column in columns]
        if len(shown) <= LISTED_NAMES:
            return self.listing(shown)
        some = self.term("words.comma").join(shown[: LISTED_NAMES - 2])
        return self.term("words.among", some=some, count=len(shown))

    def expression(self, step: Derived | Filtered) -> str:
        """A filter's or a derived column's expression in words and signs, with display names."""
        return unbracketed(step.formula, self)

    def titled(self, column: str) -> str:
        """A column's display name with its unit, for axes and tables."""
        name = self.plain_name(column)
        unit = self.own(self._naming(column).unit)
        return self.term("words.with_unit", name=name, unit=unit) if unit else name

    def level(self, column: str, value: object) -> str:
        """A category's display name."""
        return self.own(self._naming(column).labels.get(str(value))) or str(value)

    def noun(self, count: int = 2) -> str:
        """What a row is called. In English `noun(1)` is singular; "child/children" gives both."""
        noun = self.own(self.answer.data.noun) or self.term("words.row")
        singular, _, plural = noun.partition("/")
        if count == 1:
            return singular
        return plural or singular + self.term("words.plural")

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
        spread = described.summary.sd if described.summary else None
        text = self.numbers.number(value, spread)
        return self._with_unit(column, text) if unit else text

    def _with_unit(self, column: str, text: str) -> str:
        unit = self.own(self._naming(column).unit)
        if not unit:
            return text
        if unit == "%":
            return f"{text}%"
        if text == "1":
            unit = _singular(unit)
        return f"{text} {unit}"

    def condition(self, test: Condition, form: str = "prose") -> str:
        """A rule's condition in words or, with form "symbols", in signs."""
        name = self.name(test.feature) if form == "prose" else self.plain_name(test.feature)
        key, fields = self._comparison(test, form)
        text = self.term(f"conditions.{form}.{key}", name=name, **fields)
        if test.missing and test.present and key != "any":
            return self.term(f"conditions.{form}.or_missing", text=text)
        return text

    def _comparison(self, test: Condition, form: str) -> tuple[str, dict[str, str]]:
        """The key of the condition's entry in terms.toml, and the fields that fill it."""
        if not test.present:
            return "missing", {}
        if test.levels is not None:
            return self._membership(test, form)
        only = self._only_value(test)
        if only is not None:
            return "is", {"levels": self.value(test.feature, only)}
        bounds = {}
        if test.low is not None:
            bounds["low"] = self._bound(test.feature, test.low)
        if test.high is not None:
            bounds["high"] = self._bound(test.feature, test.high)
        return "_".join(bounds) or _presence(test), bounds

    def _only_value(self, test: Condition) -> float | None:
        """The column's one value within the condition's bounds, if there is only one."""
        column = self.answer.data.column(test.feature)
        summary = column.summary
        has_one_bound = (test.low is None) != (test.high is None)
        if summary and column.n_distinct == 2 and has_one_bound:
            return summary.min if test.low is None else summary.max
        if summary and test.low is None and test.high == summary.min == 0:
            return 0.0  # Not "at most 0".
        if column.whole and isinstance(test.high, float) and test.low == test.high - 1:
            return test.high
        return None

    def _bound(self, column: str, end: float | str) -> str:
        if isinstance(end, str):
            return end
        clock = self.answer.data.column(column).clock
        if clock:
            return clock_time(end, clock, exact=True)
        return self._with_unit(column, self.numbers.exact(end))

    def _membership(self, test: Condition, form: str) -> tuple[str, dict[str, str]]:
        if test.excluded == []:
            return _presence(test), {}
        levels = [self.level(test.feature, level) for level in test.excluded or test.levels or []]
        key = "is_not" if test.excluded else "is"
        if len(levels) > 1:
            key += "_in"
        if form == "prose":
            return key, {"levels": self.listing(map(self.quote, levels), "or")}
        return key, {"levels": ", ".join(levels)}

    def conditions(self, tests: Iterable[Condition], form: str = "prose") -> str:
        """All the conditions of a rule."""
        *firsts, last = [self.condition(test, form) for test in tests]
        if not firsts:
            return last
        comma = self.term(f"conditions.{form}.comma")
        return self.joined(comma.join(firsts), self.term(f"conditions.{form}.and"), last)


@dataclass(frozen=True)
class GroupedWords(TableWords):
    """For a question that may be answered for each value of a column."""

    answer: GroupedAnswer

    def by_name(self, by: str | None) -> str:
        """A value of the question's `by`, in quotation marks."""
        level = self.level(str(self.answer.by), by)
        # A code such as A or 2 says nothing without its column.
        is_code = len(level) < 3 and level.isascii()
        return self.quote(f"{self.plain_name(str(self.answer.by))} = {level}" if is_code else level)

    def of_group(self, caption: str, by: str | None) -> str:
        """A caption, with its group if there are several."""
        if by is None:
            return caption
        group = self.level(str(self.answer.by), by)
        if by.isdigit():
            group = f"{self.plain_name(str(self.answer.by))} {group}"
        return self.term("words.of_group", caption=caption, group=group)

    def part_name(self, column: str) -> str:
        """The part whose log-ratio the column is."""
        return self.name(self._naming(column).log_ratio_of or column)


@dataclass(frozen=True)
class ItemWords(GroupedWords):
    """For a question that names single rows."""

    answer: ItemsAnswer

    def row_names(self, positions: Iterable[int]) -> list[str]:
        """The names of the rows at these positions in the table."""
        answer = self.answer
        columns = answer.name_columns
        names = []
        for position in positions:
            cells = [self.level(name, answer.identifiers[name][position]) for name in columns]
            text = " ".join(cells)
            names.append(self.term("words.row_number", number=text) if columns == ["row"] else text)
        return names

    def some_rows(self, positions: Sequence[int], most: int = 8) -> str:
        """Those rows as a phrase. A long list is cut short, with its count."""
        if len(positions) <= most:
            return self.listing(self.row_names(positions))
        some = self.term("words.comma").join(self.row_names(positions[:most]))
        return self.term("words.among_rows", some=some, count=len(positions))


def headings(words: Words, *keys: str) -> list[str]:
    """A table's column headings, from the labels of terms.toml."""
    return [words.term(f"labels.{key}") for key in keys]
