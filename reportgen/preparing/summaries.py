"""Makes one row of all the rows with the same keys."""

from dataclasses import dataclass

import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.grouping import Groups, group_numbers
from reportgen.preparing.evaluation import (
    DIVISIONS,
    check_patterns,
    count_zero_divisors,
    evaluate,
    with_plain_text,
)
from reportgen.preparing.expressions import parsed
from reportgen.preparing.indicators import IndicatorTranslator, without_wrapping
from reportgen.preparing.ordering import Ordering
from reportgen.reading.names import pick_columns
from reportgen.results.formulas import AGGREGATES, Formula, applied
from reportgen.results.reshaping import Indicator, Summarized
from reportgen.settings.steps import Summarize


@dataclass
class Summarizing:
    """A summary, to which one indicator after another is added."""

    rows: pd.DataFrame
    by: list[str]
    ordering: Ordering

    def __post_init__(self) -> None:
        self.ordering.check_order(self.rows)
        self.groups = Groups(self.rows, self.by, self.ordering.order)
        if self.groups.keys.empty:
            raise refusal(
                f"No row has a value in {quoted(self.by)}.",
                f"没有任何一行填写了 {quoted(self.by)}。",
            )
        self.frame = self.groups.keys.copy()
        self.context = {"groups": self.groups, "summary": self.frame}
        self.indicators: list[Indicator] = []

    def translated(self, name: str, expression: str) -> tuple[Formula, list[str]]:
        """An indicator's formula, and the columns of the rows that it rests on."""
        if name in self.by:
            raise refusal(
                f"“{name}” is a key of the summary. Give the indicator another name.",
                f"“{name}”是分组所依据的列，请为该指标另取名称。",
            )
        with parsed(expression) as (tree, quoted_names):
            translator = IndicatorTranslator(
                self.rows,
                quoted_names,
                summary=self.frame,
                order=self.ordering.order,
                expression=expression,
            )
            formula = translator.formula(tree)
            if not translator.parts:
                raise SyntaxError("an indicator needs count(), sum() or the like")
        check_patterns(formula, self.rows, expression, self.context)
        if self._gives_numbers(formula, expression):
            formula = applied("summary_numbers", formula)
        inputs = translator.inputs
        used = {part.value for part in formula.using("indicator")}
        for earlier in self.indicators:
            if earlier.name in used:
                inputs += earlier.inputs
        return translator.known_only(formula), list(dict.fromkeys(inputs))

    def _gives_numbers(self, formula: Formula, expression: str) -> bool:
        """One row of each group is enough to show the type."""
        firsts = self.rows.loc[self.groups.first_rows]
        context = {"groups": Groups(firsts, self.by, []), "summary": self.frame}
        return evaluate(formula, firsts, expression, context).dtype.kind in "biuf"

    def add(self, name: str, expression: str, formula: Formula, inputs: list[str]) -> None:
        """Compute an indicator, and count what it had to pass over."""
        self.rows = with_plain_text(self.rows, formula)
        values = evaluate(formula, self.rows, expression, self.context)
        n_zero_divisors = count_zero_divisors(
            _outer_divisions(formula), values, self.rows, self.context
        )
        self.frame[name] = values
        indicator = Indicator(
            name=name,
            expression=expression,
            formula=formula,
            inputs=inputs,
            n_skipped=self._count_skipped(formula),
            n_missing=int(values.isna().sum()),
            n_zero_divisors=n_zero_divisors,
        )
        self.indicators.append(indicator)

    def record(self, unfiltered: pd.DataFrame) -> Summarized:
        """The finished step. `unfiltered` has the rows as they were before any filter."""
        n_groups = len(self.frame)
        n_filtered_out = 0
        if len(unfiltered) > len(self.rows):
            n_filtered_out = int(group_numbers(unfiltered[self.by]).max()) + 1 - n_groups
        return Summarized(
            by=self.by,
            indicators=self.indicators,
            n_rows_before=len(self.rows),
            n_rows_after=n_groups,
            n_without_key=len(self.rows) - len(self.groups.numbers),
            n_groups_filtered_out=n_filtered_out,
        )

    def _count_skipped(self, formula: Formula) -> int:
        is_skipped = pd.Series(False, self.rows.index)
        for aggregate in formula.using(*AGGREGATES):
            for operand in aggregate.operands:
                is_skipped |= evaluate(_only_real_gaps(operand), self.rows, "").isna()
        return int(is_skipped.reindex(self.groups.numbers.index).sum())


def _only_real_gaps(formula: Formula) -> Formula:
    """The rows that `where(test, value)` does not choose lack nothing, so they get some value."""
    inner = without_wrapping(formula)
    if inner.operation != "only_where":
        return formula
    test = inner.operands[0]
    has_gap = applied("and", test, applied("missing", formula))
    return applied("only_where", applied("not", has_gap), test)


def _outer_divisions(formula: Formula) -> list[Formula]:
    """The divisions of groups' values, without those of rows inside an aggregate."""
    if formula.operation in AGGREGATES:
        return []
    found = [formula] if formula.operation in DIVISIONS else []
    for operand in formula.operands:
        found += _outer_divisions(operand)
    return found


def summarize(rows: pd.DataFrame, step: Summarize, ordering: Ordering) -> Summarizing:
    """The summary that a study asks for."""
    summary = Summarizing(rows, pick_columns(step.by, rows), ordering)
    for name, expression in step.columns.items():
        summary.add(name, expression, *summary.translated(name, expression))
    return summary
