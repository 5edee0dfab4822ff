"""Writes an equation with its numbers: as LaTeX for the text, and as plain text for a table."""

import math
from dataclasses import dataclass, field

from reportgen.kinds.regress.records import INTERCEPT, Equation, RegressAnswer
from reportgen.language.numbers import Numbers, in_latex
from reportgen.language.sums import SUBSCRIPTS, broken_sum
from reportgen.results.formulas import Formula, applied, constant

# How tightly each operation holds its operands.
SUM, PRODUCT, POWER, ATOM = range(4)
FUNCTIONS = {
    "log": "ln",
    "log10": "lg",
    "sin": "sin",
    "cos": "cos",
    "arctan": "arctan",
    "exp": "exp",
}
SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
LEFT_SIDES = {
    "linear": (r"\hat{y}", "y"),
    "logistic": (r"\ln \frac{p}{1 - p}", "logit p"),
    "ordinal": (r"\eta", "η"),
    "poisson": (r"\ln \mu", "ln μ"),
    "negative_binomial": (r"\ln \mu", "ln μ"),
}


def right_side(answer: RegressAnswer, equation: Equation) -> Formula:
    """The equation's predictor, with each coefficient as a `fitted` number."""
    values = answer.estimates_of(equation)
    if equation.curve:
        return _filled_in(equation.curve.formula, values)
    parts = [] if equation.cutpoints else [_fitted(values[INTERCEPT])]
    for regressor in equation.regressors:
        parts.append(applied("*", _fitted(values[regressor.name]), regressor.formula))
    return Formula(operation="list", operands=parts or [constant(0.0)])


def _fitted(value: float) -> Formula:
    # An indicator never occurs in a term, so its leaf is free to mark the numbers to round.
    return Formula(operation="indicator", value=value)


def _filled_in(formula: Formula, values: dict[str, float]) -> Formula:
    if formula.operation == "column" and formula.value in values:
        return _fitted(values[str(formula.value)])
    operands = [_filled_in(operand, values) for operand in formula.operands]
    return formula.model_copy(update={"operands": operands})


def _is_variable(formula: Formula) -> bool:
    """Whether it gets a symbol: a column, a level, a count of days, or what signs cannot show."""
    operation = formula.operation
    if operation == "-" and formula.operands[0].operation == "day_number":
        return True
    signs = ("+", "-", "*", "/", "**", "negative", "sqrt", "constant", "indicator", "list")
    return operation not in signs and operation not in FUNCTIONS


@dataclass
class Notation:
    """The symbols of a question, which all of its equations share."""

    answer: RegressAnswer
    variables: list[Formula] = field(default_factory=list)

    def __post_init__(self) -> None:
        for equation in self.answer.equations:
            self._collect(right_side(self.answer, equation))

    def _collect(self, formula: Formula) -> None:
        if not _is_variable(formula):
            for operand in formula.operands:
                self._collect(operand)
        elif formula not in self.variables:
            self.variables.append(formula)

    def symbol(self, variable: Formula, latex: bool = True) -> str:
        """x for the only variable, and else x with its number."""
        if len(self.variables) == 1:
            return "x"
        number = str(self.variables.index(variable) + 1)
        return f"x_{{{number}}}" if latex else "x" + number.translate(SUBSCRIPTS)

    def text(self, equation: Equation) -> str:
        """On one line, without LaTeX."""
        pieces = Printer(self, equation.digits, latex=False).pieces(
            right_side(self.answer, equation)
        )
        return f"{LEFT_SIDES[self.answer.family][1]} = {' '.join(pieces)}".replace("-", "−")

    def latex(self, equation: Equation, may_break: bool = True) -> str:
        """A long sum is broken into lines."""
        formula = right_side(self.answer, equation)
        pieces = Printer(self, equation.digits, latex=True).pieces(formula)
        left = LEFT_SIDES[self.answer.family][0]
        if not may_break:
            return f"{left} = {' '.join(pieces)}"
        widths = map(len, Printer(self, equation.digits, latex=False).pieces(formula))
        return broken_sum(left, pieces, widths)


@dataclass(frozen=True)
class Printer:
    """Gives each part of a formula with how tightly it holds together."""

    notation: Notation
    digits: int
    latex: bool

    def pieces(self, formula: Formula) -> list[str]:
        """The summands, each but the first with its sign."""
        if formula.operation == "+" and formula.operands[1] == constant(0.0):
            return self.pieces(formula.operands[0])
        if formula.operation not in ("list", "+", "-") or _is_variable(formula):
            return [self._printed(formula)[0]]
        pieces = self.pieces(formula.operands[0])
        for operand in formula.operands[1:]:
            text = self._at_least(operand, PRODUCT)
            is_minus = text.startswith("-") != (formula.operation == "-")
            pieces.append(f"{'-' if is_minus else '+'} {text.removeprefix('-')}")
        return pieces

    def _bracketed(self, text: str) -> str:
        return rf"\left( {text} \right)" if self.latex else f"({text})"

    def _at_least(self, formula: Formula, binding: int) -> str:
        text, own = self._printed(formula)
        needs_brackets = own < binding or (binding > PRODUCT and text.startswith("-"))
        return self._bracketed(text) if needs_brackets else text

    def _printed(self, formula: Formula) -> tuple[str, int]:
        operation, operands = formula.operation, formula.operands
        if _is_variable(formula):
            return self.notation.symbol(formula, self.latex), ATOM
        if operation in ("constant", "indicator"):
            return self._number(formula)
        if operation == "+" and operands[1] == constant(0.0):
            return self._printed(operands[0])
        if operation in ("+", "-"):
            return " ".join(self.pieces(formula)), SUM
        if operation == "negative":
            text = self._at_least(operands[0], PRODUCT)
            return text[1:] if text.startswith("-") else f"-{text}", PRODUCT
        if operation in ("*", "/"):
            return self._product(formula)
        if operation == "**":
            return self._power(*operands), POWER
        return self._function(operation, self._printed(operands[0])[0]), ATOM

    def _number(self, formula: Formula) -> tuple[str, int]:
        value = float(formula.value or 0)
        if value == math.pi:
            return r"\pi" if self.latex else "π", ATOM
        numbers = Numbers(significant_digits=self.digits)
        text: str = (
            numbers.exact(value) if formula.operation == "constant" else numbers.number(value)
        )
        if "e" not in text:
            return text.replace("−", "-"), ATOM
        digits, _, exponent = text.replace("−", "-").partition("e")
        plain = f"{digits}×10{str(int(exponent)).translate(SUPERSCRIPTS)}"
        return in_latex(text) if self.latex else plain, PRODUCT

    def _product(self, formula: Formula) -> tuple[str, int]:
        first, second = formula.operands
        if formula.operation == "/" and self.latex:
            top = self._printed(first)[0]
            sign = "-" if top.startswith("-") and self._printed(first)[1] > SUM else ""
            return (
                rf"{sign}\frac{{{top.removeprefix(sign)}}}{{{self._printed(second)[0]}}}",
                PRODUCT,
            )
        if formula.operation == "/":
            return f"{self._at_least(first, PRODUCT)}/{self._at_least(second, POWER)}", PRODUCT
        if first == constant(1.0):
            return self._printed(second)
        left, right = self._at_least(first, PRODUCT), self._at_least(second, PRODUCT)
        if right.startswith("-"):
            right = self._bracketed(right)
        if right[0].isdigit() or (not self.latex and "/" in left):
            return left + (r" \cdot " if self.latex else "·") + right, PRODUCT
        return left + (
            r"\, " if self.latex else " " if right[0] in "acels" else ""
        ) + right, PRODUCT

    def _power(self, base: Formula, exponent: Formula) -> str:
        low = self._at_least(base, ATOM)
        high = self._printed(exponent)[0]
        if self.latex:
            return f"{{{low}}}^{{{high}}}"
        if high.removeprefix("-").isdigit():
            return low + high.translate(SUPERSCRIPTS)
        return f"{low}^{self._at_least(exponent, ATOM)}"

    def _function(self, name: str, inner: str) -> str:
        if name == "sqrt":
            return rf"\sqrt{{{inner}}}" if self.latex else f"√({inner})"
        return ("\\" if self.latex else "") + FUNCTIONS[name] + self._bracketed(inner)
