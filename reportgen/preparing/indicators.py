"""Translates the expressions of a summary, in which whole columns become one value per group."""

import ast
from dataclasses import dataclass, field

import pandas as pd

from reportgen.errors import quoted
from reportgen.portable.columns import column_type
from reportgen.preparing.evaluation import check_patterns, evaluate
from reportgen.preparing.expressions import ACROSS, TESTS, Translator
from reportgen.reading.names import matches, name_key
from reportgen.results.formulas import (
    AGGREGATES,
    WINDOWS,
    Formula,
    applied,
    constant,
    operand_count,
)

# These only settle a value's type and its gaps.
WRAPPERS = ("finite", "where_known", "where_given")
FOR_ANY_TYPE = ("count", "distinct", "first", "last")
FOR_DATES_TOO = ("min", "max", "mean", "median")


@dataclass
class IndicatorTranslator(Translator):
    """Outside an aggregate, a name is a key or an earlier indicator; inside, a column of the rows."""

    summary: pd.DataFrame = field(default_factory=pd.DataFrame)
    order: list[str] = field(default_factory=list)
    expression: str = ""

    def formula(self, node: ast.AST) -> Formula:
        if isinstance(node, ast.Name):
            self.parts.append(Formula(operation="indicator", value=str(self._values(node).name)))
            return self.parts[-1]
        return super().formula(node)

    def _values(self, node: ast.Name) -> pd.Series:
        wanted = self.quoted_names.get(node.id, node.id)
        for name in self.summary:
            if name_key(name) == name_key(wanted):
                return self.summary[name]
        if matches(wanted, self.table):
            raise SyntaxError(
                f"“{wanted}” has a value in each row, so put it inside sum(), mean(), first() or the like"
            )
        raise SyntaxError(f"“{wanted}” is none of the summary's columns, {quoted(self.summary)}")

    def _call(self, name: str, arguments: list[ast.expr]) -> Formula:
        is_across = name in ACROSS and len(arguments) > 1
        if f"group_{name}" in AGGREGATES and not is_across:
            self.parts.append(self._aggregate(name, arguments))
            return self.parts[-1]
        if name in WINDOWS or name == "sum_range":
            raise SyntaxError(f"{name}() belongs in `derive`")
        formula = super()._call(name, arguments)
        if formula.operation == "only_where":
            raise SyntaxError("outside sum(), mean() and the like, where() needs three arguments")
        if formula.operation == "where":
            return applied("summary_where", *formula.operands)
        return formula

    def _aggregate(self, name: str, arguments: list[ast.expr]) -> Formula:
        if name in ("count", "size") and not arguments:
            return applied("group_size")
        if name == "slope" and len(arguments) == 1 and len(self.order) == 1:
            self.quoted_names["_order"] = self.order[0]
            arguments = [*arguments, ast.Name("_order")]
        if name == "slope" and len(arguments) == 1:
            raise SyntaxError("say what the slope is against, as in slope(sales, date)")
        if len(arguments) != operand_count(f"group_{name}"):
            raise SyntaxError(f"{name}() has the wrong number of arguments")
        operands = [self._rows(name, arguments[0])]
        if name == "slope":
            operands.append(self._rows("mean", arguments[1]))
        if name == "quantile":
            operands.append(self._share(arguments[1]))
        if name == "count" and _is_test(operands[0]):
            name = "sum"  # How often it holds.
        if name == "sum":
            operands[0] = _with_zero_elsewhere(operands[0])
        if name in ("first", "last"):
            self.inputs += self.order
        return applied(f"group_{name}", *operands)

    def _rows(self, name: str, node: ast.expr) -> Formula:
        """The values that an aggregate takes, if they are of a type that it can take."""
        formula = self.column_of_rows(node)
        if any(formula.using(*WINDOWS)):
            raise SyntaxError("derive a column from other rows first, and then summarize it")
        check_patterns(formula, self.table, self.expression)
        values = evaluate(formula, self.table.head(1), self.expression)
        if values.dtype.kind in "biu":
            return applied("finite", formula)
        kind = column_type(values)
        if name == "count" and kind == "number" and formula.operation == "column":
            is_flag = set(self.table[formula.value].dropna().unique()) == {0, 1}
            if is_flag:
                raise SyntaxError(
                    "count the ones of a 0/1 column with sum(), and all rows with count()"
                )
        if kind == "number" or name in FOR_ANY_TYPE or (kind == "date" and name in FOR_DATES_TOO):
            return formula
        raise SyntaxError(f"{name}() needs numbers, and is given a {kind}")

    def _share(self, node: ast.expr) -> Formula:
        share = self.formula(node)
        if not isinstance(share.value, float) or not 0 <= share.value <= 1:
            raise SyntaxError("quantile() needs a share between 0 and 1, as in quantile(x, 0.9)")
        return share


def without_wrapping(formula: Formula) -> Formula:
    """The formula without the outer steps that only settle its type and its gaps."""
    while formula.operation in WRAPPERS:
        formula = formula.operands[0]
    return formula


def _is_test(formula: Formula) -> bool:
    return without_wrapping(formula).operation in TESTS


def _with_zero_elsewhere(formula: Formula) -> Formula:
    """The sum over some of a group's rows is 0 if it has none of them, and not missing."""
    if formula.operation == "only_where":
        return applied("where", *formula.operands, constant(0.0))
    if formula.operation in WRAPPERS:
        inner, *others = formula.operands
        return applied(formula.operation, _with_zero_elsewhere(inner), *others)
    return formula
