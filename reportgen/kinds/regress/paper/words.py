"""The words for a regression."""

import re
from dataclasses import dataclass
from functools import cached_property

from reportgen.kinds.regress.paper.notation import Notation
from reportgen.kinds.regress.paper.readings import Reading, reading_of
from reportgen.kinds.regress.records import INTERCEPT, Equation, RegressAnswer, Regressor, TermTest
from reportgen.language.formulas import unbracketed
from reportgen.language.numbers import Numbers, day
from reportgen.language.words import GroupedWords
from reportgen.results.formulas import Formula


@dataclass(frozen=True)
class RegressWords(GroupedWords):
    """Equations, terms and scores as text."""

    answer: RegressAnswer

    @cached_property
    def _notation(self) -> Notation:
        return Notation(self.answer)

    def plain_name(self, column: str) -> str:
        """A column's display name, without quotation marks."""
        if column == self.answer.row_column:
            return self.term("words.row_position")
        return super().plain_name(column)

    def name(self, column: str) -> str:
        """A column in running text."""
        return self.plain_name(column) if column == self.answer.row_column else super().name(column)

    def model_name(self, equation: Equation | None = None) -> str:
        """Such as "logistic regression"; by default the first equation's."""
        return self.term(f"methods.{(equation or self.answer.first).method}")

    def equation_latex(self, equation: Equation, may_break: bool = True) -> str:
        """The equation with its numbers."""
        return self._notation.latex(equation, may_break)

    def equation_text(self, equation: Equation) -> str:
        """The same as plain text."""
        return self._notation.text(equation)

    def curve_form(self) -> str:
        """The first curve's form, with its parameters' names."""
        curve = self.answer.first.curve
        return self.quote(unbracketed(curve.formula, self)) if curve else ""

    def legend(self, latex: bool = True) -> list[tuple[str, str]]:
        """Each symbol of the equations, with what it stands for."""
        notation = self._notation
        return [(notation.symbol(item, latex), self._meaning(item)) for item in notation.variables]

    def _meaning(self, variable: Formula) -> str:
        operands = variable.operands
        if variable.operation == "column":
            column = str(variable.value)
            is_plain = self.titled(column) == self.plain_name(column)
            return self.name(column) if is_plain else self.titled(column)
        if variable.operation == "is_level":
            column = str(operands[0].value)
            level = self.quote(self.level(column, operands[1].value))
            return self.term("words.is_level", name=self.name(column), level=level)
        dates = list(variable.using("day_number"))
        if dates:
            start = day(float(operands[1].value or 0) if variable.operation == "-" else 0)
            return self.term(
                "words.days_since", name=self.name(str(dates[0].operands[0].value)), start=start
            )
        return self.quote(unbracketed(variable, self))

    def _number_name(self, regressor: Regressor) -> list[str]:
        if regressor.number is None:
            return []
        if regressor.term in regressor.inputs:
            return [self.titled(regressor.term) + ("" if regressor.name == regressor.term else "²")]
        text = re.sub(r"\^2(?![\d.])", "²", unbracketed(regressor.number, self))
        return [text]

    def coefficient_name(self, equation: Equation, name: str) -> str:
        """What a coefficient multiplies, for a table."""
        for regressor in equation.regressors:
            if regressor.name == name:
                levels = regressor.levels.items()
                parts = [
                    f"{self.plain_name(column)} = {self.level(column, level)}"
                    for column, level in levels
                ]
                return " × ".join([*self._number_name(regressor), *parts])
        return self.term("labels.intercept") if name == INTERCEPT and not equation.curve else name

    def term_label(self, equation: Equation, term: str) -> str:
        """A term, for a table."""
        for regressor in equation.regressors:
            if regressor.term == term and term not in regressor.inputs:
                return " × ".join(
                    [*self._number_name(regressor), *map(self.plain_name, regressor.levels)]
                )
        return self.plain_name(term)

    def term_names(self, terms: list[str], equation: Equation | None = None) -> str:
        """Terms in running text."""
        equation = equation or self.answer.first
        labels = [self.term_label(equation, term) for term in terms]
        pairs = zip(terms, labels, strict=True)
        return self.names(
            term if label == self.plain_name(term) else label for term, label in pairs
        )

    def effect_of(self, test: TermTest, equation: Equation | None = None) -> Reading:
        """How the target changes with a significant term: its `form`, `column`, `change` and so on."""
        return reading_of(test, equation or self.answer.first, self.answer)

    def term_p(self, test: TermTest) -> str:
        """The p-value that the verdict rests on. It says so if it is adjusted."""
        text = self.numbers.p_value(test.p_adjusted)
        return text if test.p_adjusted == test.p else self.term("words.adjusted", p=text)

    def score_of(self, metric: str, value: float | None) -> str:
        """A score in its usual form."""
        if metric == "accuracy":
            return self.numbers.percent(value)
        return (
            self.numbers.fixed(value) if metric in ("r2", "roc_auc") else self.numbers.number(value)
        )

    def cutpoint(self, value: float) -> str:
        """With as many digits as the first equation's coefficients."""
        return Numbers(significant_digits=self.answer.first.digits).number(value)

    def class_name(self, label: str) -> str:
        """One of the target's classes, in quotation marks."""
        return self.quote(self.level(self.answer.target, label))

    def difference_of(self, column: str, size: float) -> str:
        """A difference in a column's values, with its unit."""
        return self._with_unit(column, self.numbers.number(size))
