"""Translates a study's expressions into formulas, and computes those.

No text of the user's is copied into a formula's code, so an expression cannot reach anything but
its table. reproduce.py prints the same code.
"""

import ast
import re
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import InputError, choose, refusal
from reportgen.portable.columns import column_type
from reportgen.preparing.patterns import capturing, check_ends
from reportgen.reading.names import find_column, find_level
from reportgen.results.formulas import Formula, applied, constant, listed, operand_count

ARITHMETIC = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/",
    ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
}  # fmt: skip
COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
FUNCTIONS = (
    *("abs", "sqrt", "log", "log10", "exp", "floor", "round"),
    *("year", "month", "day", "hour", "weekday", "days"),
    *("missing", "fill", "where", "length", "contains", "extract", "number"),
)
ACROSS = ("sum", "mean", "min", "max")
FULL_WIDTH = str.maketrans("（），＜＞＝×÷", "(),<>=*/")
QUOTED = re.compile(r"""(`[^`]*`|'[^']*'|"[^"]*")""")


@dataclass
class Translation:
    table: pd.DataFrame
    quoted_names: dict[str, str] = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)
    compared: list[str] = field(default_factory=list)
    """Columns that are tested: where one is missing, the answer is unknown and not false."""

    def is_text(self, node: ast.AST) -> bool:
        return (
            isinstance(node, ast.Name) and column_type(self.table[self.column(node)]) == "category"
        )

    def is_number(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and column_type(self.table[self.column(node)]) == "number"

    def formula(self, node: ast.AST) -> Formula:
        match node:
            case ast.Constant(value=str() as text):
                return constant(text)
            case ast.Constant(value=int() | float() as number):
                # Floats overflow at once, where 9**9**9 in integers would never finish.
                return constant(float(number))
            case ast.Name():
                return Formula(operation="column", value=self.column(node))
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self.call(name, node.args)
            case ast.Compare():
                lefts, before = [node.left, *node.comparators], len(self.inputs)
                parts = list(map(self.comparison, lefts, node.ops, node.comparators))
                self.compared += self.inputs[before:]
                return reduce(partial(applied, "and"), parts)
        return self.operation(node)

    def operation(self, node: ast.AST) -> Formula:
        match node:
            case ast.BinOp(op=ast.Add()):
                return applied("+", self.formula(node.left), self.formula(node.right))
            case ast.BinOp() if type(node.op) in ARITHMETIC:
                sign = ARITHMETIC[type(node.op)]
                return applied(sign, self.numeric(node.left), self.numeric(node.right))
            case ast.UnaryOp(op=ast.USub()):
                return applied("negative", self.formula(node.operand))
            case ast.UnaryOp(op=ast.Not()):
                return applied("not", self.formula(node.operand))
            case ast.BoolOp():
                joint = "and" if isinstance(node.op, ast.And) else "or"
                return reduce(partial(applied, joint), map(self.formula, node.values))
        raise SyntaxError(f"“{ast.unparse(node)}” is not allowed")

    def numeric(self, node: ast.AST) -> Formula:
        """Multiplying text would repeat it without bound."""
        if self.is_text(node) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            raise SyntaxError(f"{self.formula(node).code} is text, not a number")
        formula = self.formula(node)
        may_be_truth = isinstance(node, ast.Call | ast.Compare)
        return applied("+", formula, constant(0.0)) if may_be_truth else formula

    def comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Formula:
        if isinstance(operator, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple):
            values = [self.matching(left, own) for own in right.elts]
            test = applied("in", self.formula(left), applied("list", *values))
            return test if isinstance(operator, ast.In) else applied("not", test)
        if type(operator) not in COMPARISONS:
            raise SyntaxError("`in` needs a list such as [1, 2]")
        if not isinstance(operator, ast.Eq | ast.NotEq):
            for side in filter(self.is_text, (left, right)):
                raise SyntaxError(
                    f"“{self.column(side)}” is text, so first take a number from it with number(extract(…))"
                )
        return applied(COMPARISONS[type(operator)], self.formula(left), self.matching(left, right))

    def matching(self, column: ast.expr, other: ast.expr) -> Formula:
        """A value that a text column does not have would silently match no row."""
        if not (self.is_text(column) and isinstance(other, ast.Constant)):
            return self.formula(other)
        name = self.column(column)
        return constant(find_level(str(other.value), self.table[name].dropna().unique(), name))

    def call(self, name: str, arguments: list[ast.expr]) -> Formula:
        choose(name, [*FUNCTIONS, *ACROSS, "sum_range"], "function", "函数")
        if name == "sum_range" and len(arguments) == 2:
            first, last = sorted(list(self.table).index(self.column(node)) for node in arguments)
            span = list(self.table)[first : last + 1]
            self.inputs += span
            return applied(name, listed(span))
        if name in ACROSS and arguments:
            return applied(name, applied("numbered", *map(self.formula, arguments)))
        if name == "hour" and len(arguments) == 1 and self.is_number(arguments[0]):
            name = "floor"  # A clock time is a number of hours.
        if name == "round" and len(arguments) == 2:
            factor = applied("**", constant(10.0), self.numeric(arguments[1]))
            return applied(
                "/", applied(name, applied("*", self.numeric(arguments[0]), factor)), factor
            )
        if name not in FUNCTIONS or len(arguments) != operand_count(name):
            raise SyntaxError(f"{name}() has the wrong number of arguments")
        operands = [self.formula(node) for node in arguments]
        if name == "extract" and isinstance(pattern := arguments[1], ast.Constant):
            operands[1] = constant(capturing(str(pattern.value)))
        return applied(name, *operands)

    def column(self, node: ast.expr) -> str:
        if not isinstance(node, ast.Name):
            raise SyntaxError("a column name is needed")
        name = find_column(self.quoted_names.get(node.id, node.id), self.table)
        self.inputs.append(name)
        return name

    def parse(self, expression: str) -> ast.expr:
        pieces = QUOTED.split(expression.strip())
        for at, piece in enumerate(pieces):
            if at % 2 == 0:
                bare = piece.translate(FULL_WIDTH).replace("≥", ">=").replace("≤", "<=")
                pieces[at] = re.sub(r"(?<![<>=!])=(?!=)", "==", bare).replace("^", "**")
            elif piece.startswith("`"):
                self.quoted_names[f"_column_{at}"] = piece[1:-1]
                pieces[at] = f"_column_{at}"
            else:
                # Backslashes belong to the user's pattern, not to Python.
                pieces[at] = repr(piece[1:-1])
        return ast.parse(f"({''.join(pieces)})", mode="eval").body


def translate(expression: str, table: pd.DataFrame) -> tuple[Formula, list[str], list[str]]:
    """The formula of an expression, the columns that it reads, and those that it tests."""
    limits.EXPRESSION_LENGTH.check(len(expression))
    translation = Translation(table)
    try:
        formula = translation.formula(translation.parse(expression))
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
        raise _failed(expression, getattr(error, "msg", error)) from error
    # An expression that itself deals with missing values needs no help with them.
    compared = [] if any(formula.using("missing", "fill")) else translation.compared
    return formula, list(dict.fromkeys(translation.inputs)), list(dict.fromkeys(compared))


def names_in(expression: str) -> list[str]:
    """The column names of a sound expression, as they were typed."""
    translation = Translation(pd.DataFrame())
    nodes = list(ast.walk(translation.parse(expression)))
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]
    return [translation.quoted_names.get(name, name) for name in names]


def check_patterns(formula: Formula, table: pd.DataFrame, expression: str) -> None:
    for search in formula.using("extract", "contains"):
        texts, pattern = (evaluate(operand, table, expression) for operand in search.operands)
        check_ends(str(pattern.iloc[0]), list(map(str, texts.dropna().unique())))


def evaluate(formula: Formula, table: pd.DataFrame, expression: str) -> pd.Series:
    # reproduce.py runs the same code on plain text columns.
    used = {column.value for column in formula.using("column")}
    coded = [name for name in table.select_dtypes("category") if name in used]
    names: dict[str, Any] = {"__builtins__": {}, "np": np, "pd": pd}
    names["table"] = table.astype(dict.fromkeys(coded, "str"))
    try:
        with np.errstate(all="ignore"):
            return pd.Series(eval(formula.code, names), table.index)
    except Exception as error:  # pandas reports a misused column with many kinds of exception
        raise _failed(expression, error) from error


def _failed(expression: str, reason: object) -> InputError:
    return refusal(
        f"Cannot compute “{expression}”: {reason}. Put a column name that holds spaces or "
        "symbols in `backticks`, and text in 'quotes'; `inspect` shows each column's type.",
        f"无法计算“{expression}”：{reason}。含空格或符号的列名请用 `反引号` 括起，文本请加'引号'；"
        "各列的类型可用 inspect 查看。",
    )
