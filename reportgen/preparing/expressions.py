"""Translates a study's expressions into formulas.

No text of the user's is copied into a formula's code, so an expression cannot reach anything but
its table. reproduce.py prints the same code.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, reduce

import pandas as pd

from reportgen import limits
from reportgen.errors import InputError, choose, refusal
from reportgen.portable.columns import column_type
from reportgen.preparing.patterns import capturing
from reportgen.reading.names import find_column, find_level
from reportgen.results.formulas import (
    AGGREGATES,
    WINDOWS,
    Formula,
    applied,
    constant,
    listed,
    operand_count,
)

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
    *("abs", "sqrt", "log", "log10", "exp", "sin", "cos", "arctan", "floor", "round"),
    *("year", "month", "day", "hour", "weekday", "days"),
    *("day_start", "week_start", "month_start", "quarter_start"),
    *("missing", "fill", "where", "length", "contains", "extract", "number"),
)
ACROSS = ("sum", "mean", "min", "max")
# These give true or false.
TESTS = (*COMPARISONS.values(), "and", "or", "not", "in", "missing", "contains", "true")
FULL_WIDTH = str.maketrans("（），＜＞＝×÷", "(),<>=*/")
LONE_EQUALS = re.compile(r"(?<![<>=!])=(?!=)")
QUOTED = re.compile(r"""(`[^`]*`|'[^']*'|"[^"]*")""")


@dataclass
class Translator:
    """Walks the syntax tree of one expression, and notes the columns that it meets."""

    table: pd.DataFrame
    quoted_names: dict[str, str]
    """The names in backticks, by the placeholders that stand for them in the tree."""
    inputs: list[str] = field(default_factory=list)
    parts: list[Formula] = field(default_factory=list)
    """The columns of the row itself, and the values that come from other rows."""
    tested: list[Formula] = field(default_factory=list)
    """The parts in tests: where one is missing, the answer is unknown and not false."""

    def known_only(self, formula: Formula) -> Formula:
        """The formula, made missing wherever one of its tests lacks a value."""
        # An expression that itself deals with missing values needs no help with them.
        if any(formula.using("missing", "fill")):
            return formula
        distinct = {part.code: part for part in self.tested}.values()
        columns = [str(part.value) for part in distinct if part.operation == "column"]
        if columns:
            formula = applied("where_known", formula, listed(columns))
        for part in distinct:
            if part.operation != "column":
                formula = applied("where_given", formula, part)
        return formula

    def truth(self, node: ast.AST) -> Formula:
        """A condition. A number, such as a derived 0 or 1, is true unless it is 0."""
        n_earlier = len(self.parts)
        formula = self.formula(node)
        if formula.operation in TESTS:
            return formula
        if self._is_column_of("category", node):
            raise SyntaxError(f"“{formula.value}” is text, so compare it with one of its values")
        self.tested += self.parts[n_earlier:]
        return applied("true", formula)

    def column_of_rows(self, node: ast.expr) -> Formula:
        """What a window or an aggregate works on: a value in each row, with tests as 0 and 1."""
        inner = Translator(self.table, self.quoted_names, self.inputs)
        formula = inner.formula(node)
        if not inner.parts:
            raise SyntaxError(f"“{ast.unparse(node)}” names no column")
        if formula.operation in TESTS or any(formula.using("/", "//", "log", "log10", "**")):
            formula = applied("finite", formula)
        return inner.known_only(formula)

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
                n_earlier = len(self.parts)
                lefts = [node.left, *node.comparators]
                tests = list(map(self._comparison, lefts, node.ops, node.comparators, strict=False))
                self.tested += self.parts[n_earlier:]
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
                return applied("not", self.truth(node.operand))
            case ast.BoolOp():
                joint = "and" if isinstance(node.op, ast.And) else "or"
                return reduce(partial(applied, joint), map(self.truth, node.values))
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
            assert isinstance(column, ast.Name)
            values = self._values(column)
            levels = values.dropna().unique()
            return constant(find_level(str(other.value), levels, str(values.name)))
        return self.formula(other)

    def _call(self, name: str, arguments: list[ast.expr]) -> Formula:
        is_across = name in ACROSS and len(arguments) != 1
        if f"group_{name}" in AGGREGATES and not is_across:
            raise SyntaxError(f"{name}() of a whole column belongs in `summarize`")
        choose(name, [*FUNCTIONS, *ACROSS, *WINDOWS, "sum_range"], "function", "函数")
        if name in WINDOWS and arguments:
            return self._window(name, *arguments)
        if name == "where" and len(arguments) in (2, 3):
            values = [self.formula(node) for node in arguments[1:]]
            operation = "where" if len(values) == 2 else "only_where"
            return applied(operation, self.truth(arguments[0]), *values)
        if name == "sum_range" and len(arguments) == 2:
            return self._sum_range(*arguments)
        if name in ACROSS and arguments:
            return applied(name, applied("numbered", *map(self.formula, arguments)))
        return self._function(name, arguments)

    def _function(self, name: str, arguments: list[ast.expr]) -> Formula:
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

    def _window(self, name: str, values: ast.expr, *lengths: ast.expr) -> Formula:
        if name not in ("lag", "lead") and self._is_column_of("category", values):
            raise SyntaxError(f"{name}() needs numbers")
        if name == "diff" and self._is_column_of("date", values):
            raise SyntaxError("the days since the row before are days(date, lag(date))")
        operands = [self.column_of_rows(values), *map(self.formula, lengths)]
        if name in ("lag", "lead", "diff") and not lengths:
            operands.append(constant(1.0))
        if len(operands) != operand_count(name):
            raise SyntaxError(f"{name}() has the wrong number of arguments")
        for length in operands[1:]:
            if not isinstance(length.value, float) or length.value < 1 or length.value % 1:
                raise SyntaxError(f"{name}() needs a whole number of rows, from 1")
        self.parts.append(applied(name, *operands))
        return self.parts[-1]

    def _sum_range(self, one_end: ast.expr, other_end: ast.expr) -> Formula:
        names = list(self.table)
        ends = [names.index(self._column(one_end)), names.index(self._column(other_end))]
        span = names[min(ends) : max(ends) + 1]
        self.inputs += span
        self.parts += [Formula(operation="column", value=name) for name in span]
        return applied("sum_range", listed(span))

    def _rounded(self, number: ast.expr, digits: ast.expr) -> Formula:
        factor = applied("**", constant(10.0), self._numeric(digits))
        shifted = applied("*", self._numeric(number), factor)
        return applied("/", applied("round", shifted), factor)

    def _is_column_of(self, kind: str, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and column_type(self._values(node)) == kind

    def _values(self, node: ast.Name) -> pd.Series:
        return self.table[find_column(self.quoted_names.get(node.id, node.id), self.table)]

    def _column(self, node: ast.expr) -> str:
        """The full name of the column that a node stands for, which is noted as an input."""
        if not isinstance(node, ast.Name):
            raise SyntaxError("a column name is needed")
        name = str(self._values(node).name)
        self.inputs.append(name)
        self.parts.append(Formula(operation="column", value=name))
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


@contextmanager
def parsed(expression: str) -> Iterator[tuple[ast.expr, dict[str, str]]]:
    """The syntax tree and the quoted names. Any fault inside the block refuses the expression."""
    limits.EXPRESSION_LENGTH.check(len(expression))
    try:
        yield _parse(expression)
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
        raise cannot_compute(expression, getattr(error, "msg", error)) from error


def names_in(expression: str) -> list[str]:
    """The column names of a sound expression, as they were typed."""
    tree, quoted_names = _parse(expression)
    nodes = list(ast.walk(tree))
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = [node.id for node in nodes if isinstance(node, ast.Name) and node not in functions]
    return [quoted_names.get(name, name) for name in names]


def cannot_compute(expression: str, reason: object) -> InputError:
    """The refusal of an expression."""
    return refusal(
        f"Cannot compute “{expression}”: {reason}. Put a column name that holds spaces or "
        "symbols in `backticks`, and text in 'quotes'; `inspect` shows each column's type.",
        f"无法计算“{expression}”：{reason}。含空格或符号的列名请用 `反引号` 括起，文本请加'引号'；"
        "各列的类型可用 inspect 查看。",
    )
