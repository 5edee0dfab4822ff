"""Turns features and terms into the columns of a design matrix."""

import ast
import math
from collections import Counter
from dataclasses import dataclass
from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import refusal
from reportgen.kinds.regress.records import Regressor
from reportgen.portable.columns import column_type, numbers_of
from reportgen.preparing.evaluation import check_patterns, evaluate
from reportgen.preparing.expressions import Translator, parsed
from reportgen.results.formulas import WINDOWS, Formula, applied, constant

# A column is determined by the others if they leave less than this share of its length.
ALIASED = 1e-7
HIGHEST_POWER = 20


@dataclass(frozen=True)
class Term:
    """A product of numbers and categories."""

    name: str
    numbers: tuple[Formula, ...] = ()
    categories: tuple[str, ...] = ()
    degree: int = 1
    """2 for a trend that has a square too."""

    @property
    def factors(self) -> frozenset[tuple[str, int]]:
        """A term contains another if it has all of that one's factors. A square has its base twice."""
        counts = Counter(self.categories)
        for number in self.numbers:
            base, power = _base_and_power(number)
            counts[base.code] += power
        return frozenset((factor, copy) for factor in counts for copy in range(counts[factor]))

    @property
    def inputs(self) -> set[str]:
        """The columns that it is made of."""
        numbers = [str(part.value) for number in self.numbers for part in number.using("column")]
        return {*numbers, *self.categories}

    def regressors(self, levels: dict[str, list[str]]) -> list[Regressor]:
        """One for each combination of levels. Those with a first level come last, to be left out."""
        number = reduce(lambda a, b: applied("*", a, b), self.numbers) if self.numbers else None
        limits.COEFFICIENTS.check(math.prod(len(levels[name]) for name in self.categories))
        firsts = [levels[name][0] for name in self.categories]
        combinations = list(product(*(levels[name] for name in self.categories)))
        combinations.sort(
            key=lambda values: sum(a == b for a, b in zip(values, firsts, strict=True))
        )
        found = []
        for values in combinations:
            name = f"{self.name}[{', '.join(values)}]" if values else self.name
            chosen = dict(zip(self.categories, values, strict=True))
            found.append(Regressor(name=name, term=self.name, number=number, levels=chosen))
        if self.degree == 2 and number:
            square = applied("**", number, constant(2.0))
            found.append(Regressor(name=f"{self.name} ** 2", term=self.name, number=square))
        return found


def _base_and_power(number: Formula) -> tuple[Formula, int]:
    """Only a whole, positive power is taken apart."""
    if number.operation != "**":
        return number, 1
    base, power = number.operands
    if (
        isinstance(power.value, int | float)
        and 1 <= power.value <= HIGHEST_POWER
        and power.value % 1 == 0
    ):
        return base, int(power.value)
    return number, 1


def column_term(name: str, frame: pd.DataFrame, from_start: bool = False) -> Term:
    """A column as it is. A date counts days from its first, as any number does with `from_start`."""
    kind = column_type(frame[name])
    if kind == "category":
        return Term(name, categories=(name,))
    number = Formula(operation="column", value=name)
    if kind == "date":
        number = applied("day_number", number)
    first = float(np.nanmin(numbers_of(frame[name])))
    if (kind == "date" or from_start) and first:
        number = applied("-", number, constant(first))
    return Term(name, (number,))


def written_term(text: str, frame: pd.DataFrame) -> Term:
    """A term in the expression language, in which a category can be a factor."""
    numbers: list[Formula] = []
    categories: list[str] = []
    with parsed(text) as (tree, quoted_names):
        translator = Translator(frame, quoted_names)
        if isinstance(tree, ast.Name):
            return column_term(str(translator.formula(tree).value), frame)
        if isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Add):
            raise SyntaxError("list each term of a sum on its own, or derive the sum as a column")
        for node in _factors(tree):
            formula = translator.formula(node)
            if any(formula.using(*WINDOWS)):
                raise SyntaxError("derive a column from other rows first, and then use it")
            if formula.operation == "column":
                term = column_term(str(formula.value), frame)
                numbers += term.numbers
                categories += term.categories
            else:
                numbers.append(formula)
        if not translator.inputs:
            raise SyntaxError("a term needs a column")
    for number in numbers:
        check_patterns(number, frame, text)
        if evaluate(number, frame.head(1), text).dtype.kind not in "biuf":
            raise refusal(
                f"The term “{text}” gives no number. Derive it as a column, and use that.",
                f"“{text}”这一项的结果不是数值。请先用 derive 构造一列，再使用该列。",
            )
    return Term(text.strip(), tuple(numbers), tuple(dict.fromkeys(categories)))


def _factors(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return [*_factors(node.left), *_factors(node.right)]
    return [node]


def design_matrix(regressors: list[Regressor], rows: pd.DataFrame) -> np.ndarray:
    """A column of ones, then one for each regressor."""
    inputs = list(dict.fromkeys(name for regressor in regressors for name in regressor.inputs))
    texts = [name for name in inputs if column_type(rows[name]) == "category"]
    rows = rows[inputs].astype(dict.fromkeys(texts, "str"))
    X = np.ones((len(rows), len(regressors) + 1))
    for place, regressor in enumerate(regressors, 1):
        X[:, place] = evaluate(regressor.formula, rows[regressor.inputs], regressor.term)
    return X


def check_finite(X: np.ndarray, regressors: list[Regressor]) -> None:
    """Leaving out the rows where a term has no value would leave out just the zeros, say."""
    for regressor, column in zip(regressors, X.T[1:], strict=True):
        count = int((~np.isfinite(column)).sum())
        if count:
            raise refusal(
                f"The term “{regressor.term}” has no value in {count} rows, as with the logarithm "
                "of 0. Write such as log(x + 1), or filter those rows out.",
                f"“{regressor.term}”这一项在 {count} 行中没有意义（如对 0 取对数）。"
                "请改写为 log(x + 1) 等形式，或用 filter 去掉这些行。",
            )


def independent_columns(X: np.ndarray) -> list[int]:
    """The first column, and each later one that those before it do not determine."""
    centred = X - X.mean(axis=0)
    basis = np.empty((len(X), min(X.shape)), order="F")
    kept = [0]
    for place in range(1, X.shape[1]):
        known = basis[:, : len(kept) - 1]
        rest = centred[:, place]
        for _ in range(2):  # The second pass takes out the rounding errors of the first.
            rest = rest - known @ (known.T @ rest)
        length = np.linalg.norm(rest)
        if np.ptp(X[:, place]) and length > ALIASED * np.linalg.norm(centred[:, place]):
            basis[:, len(kept) - 1] = rest / length
            kept.append(place)
    return kept


def with_facts(regressor: Regressor, column: np.ndarray) -> Regressor:
    """The regressor with its spread in the fitted rows."""
    is_flag = bool(np.isin(column, (0, 1)).all())
    span = float(column.min()), float(column.max())
    return regressor.model_copy(
        update={"sd": float(column.std()), "span": span, "is_flag": is_flag}
    )
