"""Translates a study's expressions into formulas, and computes those.

No text of the user's is copied into a formula's code, so an expression cannot reach anything but
its table. reproduce.py prints the same code.
"""

import ast
import re
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import InputError, choose, refusal
from reportgen.portable.columns import column_type
from reportgen.preparing.patterns import capturing, check_ends
from reportgen.reading.names import find_column, find_level
from reportgen.results.formulas import Formula, applied, constant, listed, operand_count

ARITHMETIC = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}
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
LONE_EQUALS = re.compile(r"(?<![<>=!])=(?!=)")
QUOTED = re.compile(r"""(`[^`]*`|'[^']*'|"[^"]*")""")


class Translation(NamedTuple):
    """An expression's formula, and the columns that it depends on."""

    formula: Formula
    inputs: list[str]
    compared: list[str]
    """Columns that are tested: where one is missing, the answer is unknown and not false."""


@dataclass
class Translator:
    """Walks the syntax tree of one expression, and notes the columns that it meets."""

    table: pd.DataFrame
    quoted_names: dict[str, str]
    """The names in backticks, by the placeholders that stand for them in the tree."""
    inputs: list[str] = field(default_factory=list)
    compared: list[str] = field(default_factory=list)

    def formula(self, node: ast.AST) -> Formula:
        """The formula of a node; a SyntaxError for anything that expressions may not hold."""
        match node:
            case ast.Constant(value=str() as text):
                return constant(text)
            case ast.Constant(value=int() | float() as number):
                # Floats overflow at once, where 9**9**9 in integers would never finish.
                return constant(float(number))
            case ast.Name():
                return Formula(operation="column", value=self._column(node))
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, node.args)
            case ast.Compare():
                # a < b < c means a < b and b < c.
                n_earlier = len(self.inputs)
                lefts = [node.left, *node.comparators]
                tests = list(map(self._comparison, lefts, node.ops, node.comparators))
                self.compared += self.inputs[n_earlier:]
                return reduce(partial(applied, "and"), tests)
        return self._operation(node)

    def _operation(self, node: ast.AST) -> Formula:
        match node:
            case ast.BinOp(op=ast.Add()):
                return applied("+", self.formula(node.left), self.formula(node.right))
            case ast.BinOp() if type(node.op) in ARITHMETIC:
                sign = ARITHMETIC[type(node.op)]
                return applied(sign, self._numeric(node.left), self._numeric(node.right))
            case ast.UnaryOp(op=ast.USub()):
                return applied("negative", self.formula(node.operand))
            case ast.UnaryOp(op=ast.Not()):
                return applied("not", self.formula(node.operand))
            case ast.BoolOp():
                joint = "and" if isinstance(node.op, ast.And) else "or"
                return reduce(partial(applied, joint), map(self.formula, node.values))
        raise SyntaxError(f"“{ast.unparse(node)}” is not allowed")

    def _numeric(self, node: ast.AST) -> Formula:
        """Multiplying text would repeat it without bound."""
        is_quoted_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_quoted_text or self._is_column_of("category", node):
            raise SyntaxError(f"{self.formula(node).code} is text, not a number")
        formula = self.formula(node)
        if isinstance(node, ast.Call | ast.Compare):
            # These may give true or false, which adding zero turns into a number.
            return applied("+", formula, constant(0.0))
        return formula

    def _comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Formula:
        if isinstance(operator, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple):
            values = [self._matching(left, element) for element in right.elts]
            test = applied("in", self.formula(left), applied("list", *values))
            return test if isinstance(operator, ast.In) else applied("not", test)
        if type(operator) not in COMPARISONS:
            raise SyntaxError("`in` needs a list such as [1, 2]")
        asks_for_order = not isinstance(operator, ast.Eq | ast.NotEq)
        for side in (left, right):
            if asks_for_order and self._is_column_of("category", side):
                raise SyntaxError(
                    f"“{self._column(side)}” is text, "
                    "so first take a number from it with number(extract(…))"
                )
        return applied(COMPARISONS[type(operator)], self.formula(left), self._matching(left, right))

    def _matching(self, column: ast.expr, other: ast.expr) -> Formula:
        """A value that a text column does not have would silently match no row."""
        if self._is_column_of("category", column) and isinstance(other, ast.Constant):
            name = self._column(column)
            return constant(find_level(str(other.value), self.table[name].dropna().unique(), name))
        return self.formula(other)

    def _call(self, name: str, arguments: list[ast.expr]) -> Formula:
        choose(name, [*FUNCTIONS, *ACROSS, "sum_range"], "function", "函数")
        if name == "sum_range" and len(arguments) == 2:
            return self._sum_range(*arguments)
        if name in ACROSS and arguments:
            return applied(name, applied("numbered", *map(self.formula, arguments)))
        if name == "hour" and len(arguments) == 1 and self._is_column_of("number", arguments[0]):
            name = "floor"  # A clock time is a number of hours.
        if name == "round" and len(arguments) == 2:
            return self._rounded(*arguments)
        if name not in FUNCTIONS or len(arguments) != operand_count(name):
            raise SyntaxError(f"{name}() has the wrong number of arguments")
        operands = [self.formula(node) for node in arguments]
        if name == "extract" and isinstance(arguments[1], ast.Constant):
            operands[1] = constant(capturing(str(arguments[1].value)))
        return applied(name, *operands)

    def _sum_range(self, one_end: ast.expr, other_end: ast.expr) -> Formula:
        names = list(self.table)
        ends = [names.index(self._column(one_end)), names.index(self._column(other_end))]
        span = names[min(ends) : max(ends) + 1]
        self.inputs += span
        return applied("sum_range", listed(span))

    def _rounded(self, number: ast.expr, digits: ast.expr) -> Formula:
        factor = applied("**", constant(10.0), self._numeric(digits))
        shifted = applied("*", self._numeric(number), factor)
        return applied("/", applied("round", shifted), factor)

    def _is_column_of(self, kind: str, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and column_type(self.table[self._column(node)]) == kind

    def _column(self, node: ast.expr) -> str:
        """The full name of the column that a node stands for, which is noted as an input."""
        if not isinstance(node, ast.Name):
            raise SyntaxError("a column name is needed")
        name = find_column(self.quoted_names.get(node.id, node.id), self.table)
        self.inputs.append(name)
        return name


def _parse(expression: str) -> tuple[ast.expr, dict[str, str]]:
    """The syntax tree, and the name that each of its placeholders stands for."""
    quoted_names = {}
    pieces = []
    # Splitting gives unquoted and quoted pieces in turn.
    for position, piece in enumerate(QUOTED.split(expression.strip())):
        if position % 2 == 0:
            pieces.append(_with_python_signs(piece))
        elif piece.startswith("`"):
            placeholder = f"_column_{position}"
            quoted_names[placeholder] = piece[1:-1]
            pieces.append(placeholder)
        else:
            # Backslashes belong to the user's pattern, not to Python.
            pieces.append(repr(piece[1:-1]))
    return ast.parse(f"({''.join(pieces)})", mode="eval").body, quoted_names


def _with_python_signs(text: str) -> str:
    text = text.translate(FULL_WIDTH).replace("≥", ">=").replace("≤", "<=")
    return LONE_EQUALS.sub("==", text).replace("^", "**")


def translate(expression: str, table: pd.DataFrame) -> Translation:
    """What an expression means for this table; a faulty one is refused."""
    limits.EXPRESSION_LENGTH.check(len(expression))
    try:
        tree, quoted_names = _parse(expression)
        translator = Translator(table, quoted_names)
        formula = translator.formula(tree)
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
        raise _failed(expression, getattr(error, "msg", error)) from error
    inputs = list(dict.fromkeys(translator.inputs))
    # An expression that itself deals with missing values needs no help with them.
    if any(formula.using("missing", "fill")):
        return Translation(formula, inputs, compared=[])
    return Translation(formula, inputs, compared=list(dict.fromkeys(translator.compared)))


def names_in(expression: str) -> list[str]:
    """The column names of a sound expression, as they were typed."""
    tree, quoted_names = _parse(expression)
    nodes = list(ast.walk(tree))
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]
    return [quoted_names.get(name, name) for name in names]


def check_patterns(formula: Formula, table: pd.DataFrame, expression: str) -> None:
    """Refuse a formula whose regular expressions would search this table for too long."""
    for search in formula.using("extract", "contains"):
        texts = evaluate(search.operands[0], table, expression)
        pattern = evaluate(search.operands[1], table, expression)
        check_ends(str(pattern.iloc[0]), list(map(str, texts.dropna().unique())))


def evaluate(formula: Formula, table: pd.DataFrame, expression: str) -> pd.Series:
    """The formula's value in each row. `expression` is only for the message if that fails."""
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
