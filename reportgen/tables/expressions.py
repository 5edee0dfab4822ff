"""Translates a study's expressions into pandas code, and runs that code.

The code is assembled from the fixed pieces below, quoted constants and quoted column names. No
text of the user's is copied into it, so an expression cannot reach anything but its table.
reproduce.py prints the same code.
"""

import ast
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import InputError, choose, refusal
from reportgen.tables.kinds import column_type
from reportgen.tables.names import find_column, find_level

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
FUNCTIONS = {
    **{name: f"np.{name}({{}})" for name in ("abs", "sqrt", "log", "log10", "exp", "floor")},
    **{name: f"{{}}.dt.{name}" for name in ("year", "month", "day", "hour")},
    "round": "np.round({})",
    "weekday": "({}.dt.day_of_week + 1)",
    "days": "(({} - {}) / pd.Timedelta(days=1))",
    "missing": "{}.isna()",
    "fill": "{}.fillna({})",
    "length": "{}.str.len()",
    "contains": "({}.str.count({}) > 0)",
    "extract": "{}.str.extract({}).iloc[:, 0]",
    "number": "pd.to_numeric({}, errors='coerce')",
    "where": "pd.Series({1}, table.index).where({0}, {2})",
}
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

    def code(self, node: ast.AST) -> str:
        match node:
            case ast.Constant(value=str() as text):
                return repr(text)
            case ast.Constant(value=int() | float() as number):
                # Floats overflow at once, where 9**9**9 in integers would never finish.
                return repr(float(number))
            case ast.Name():
                return f"table[{self.column(node)!r}]"
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self.call(name, node.args)
            case ast.Compare():
                lefts, before = [node.left, *node.comparators], len(self.inputs)
                parts = list(map(self.comparison, lefts, node.ops, node.comparators))
                self.compared += self.inputs[before:]
                return parts[0] if len(parts) == 1 else f"({' & '.join(parts)})"
        return self.operation(node)

    def operation(self, node: ast.AST) -> str:
        match node:
            case ast.BinOp() if type(node.op) in ARITHMETIC:
                left, right = self.code(node.left), self.code(node.right)
                if not isinstance(node.op, ast.Add):
                    # Multiplying text would repeat it without bound.
                    left, right = self.numeric(node.left, left), self.numeric(node.right, right)
                return f"({left} {ARITHMETIC[type(node.op)]} {right})"
            case ast.UnaryOp(op=ast.USub() | ast.Not()):
                return f"({'-' if isinstance(node.op, ast.USub) else '~'}{self.code(node.operand)})"
            case ast.BoolOp():
                joint = " & " if isinstance(node.op, ast.And) else " | "
                return f"({joint.join(map(self.code, node.values))})"
        raise SyntaxError(f"“{ast.unparse(node)}” is not allowed")

    def numeric(self, node: ast.AST, code: str) -> str:
        if self.is_text(node) or (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            raise SyntaxError(f"{code} is text, not a number")
        return f"({code} + 0.0)" if isinstance(node, ast.Call | ast.Compare) else code

    def comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> str:
        if isinstance(operator, ast.In | ast.NotIn) and isinstance(right, ast.List | ast.Tuple):
            test = f"{self.code(left)}.isin([{', '.join(self.matching(left, own) for own in right.elts)}])"
            return test if isinstance(operator, ast.In) else f"(~{test})"
        if type(operator) not in COMPARISONS:
            raise SyntaxError("`in` needs a list such as [1, 2]")
        if not isinstance(operator, ast.Eq | ast.NotEq):
            for side in filter(self.is_text, (left, right)):
                raise SyntaxError(
                    f"“{self.column(side)}” is text, so first take a number from it with number(extract(…))"
                )
        return f"({self.code(left)} {COMPARISONS[type(operator)]} {self.matching(left, right)})"

    def matching(self, column: ast.expr, other: ast.expr) -> str:
        """A value that a text column does not have would silently match no row."""
        if not (self.is_text(column) and isinstance(other, ast.Constant)):
            return self.code(other)
        name = self.column(column)
        return repr(find_level(str(other.value), self.table[name].dropna().unique(), name))

    def call(self, name: str, arguments: list[ast.expr]) -> str:
        choose(name, [*FUNCTIONS, *ACROSS, "sum_range"], "function", "函数")
        if name == "sum_range" and len(arguments) == 2:
            first, last = sorted(list(self.table).index(self.column(node)) for node in arguments)
            span = list(self.table)[first : last + 1]
            self.inputs += span
            # Rounding keeps a total of exactly 85 from coming out as 84.99999999999999.
            return f"table[{span!r}].sum(axis=1).round(10)"
        if name in ACROSS and arguments:
            parts = ", ".join(f"{at}: {self.code(node)}" for at, node in enumerate(arguments))
            return f"pd.DataFrame({{{parts}}}).{name}(axis=1)"
        if len(arguments) != FUNCTIONS.get(name, "").count("{") or not arguments:
            raise SyntaxError(f"{name}() has the wrong number of arguments")
        codes = [self.code(node) for node in arguments]
        if name == "extract" and isinstance(pattern := arguments[1], ast.Constant):
            codes[1] = repr(capturing(str(pattern.value)))
        return FUNCTIONS[name].format(*codes)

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


def capturing(pattern: str) -> str:
    """The pattern with a group to extract: its own first, or else the whole match."""
    try:
        return pattern if re.compile(pattern).groups else f"({pattern})"
    except re.error as error:
        raise refusal(
            f"The pattern “{pattern}” is wrong: {error}.", f"正则表达式“{pattern}”有误：{error}。"
        ) from error


def translate(expression: str, table: pd.DataFrame) -> tuple[str, list[str], list[str]]:
    """The pandas code of an expression, the columns that it reads, and those that it tests."""
    limits.EXPRESSION_LENGTH.check(len(expression))
    translation = Translation(table)
    try:
        code = translation.code(translation.parse(expression))
    except InputError:
        raise
    except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
        raise _failed(expression, getattr(error, "msg", error)) from error
    # An expression that itself deals with missing values needs no help with them.
    compared = [] if ".isna()" in code or ".fillna(" in code else translation.compared
    return code, list(dict.fromkeys(translation.inputs)), list(dict.fromkeys(compared))


def evaluate(code: str, table: pd.DataFrame, expression: str) -> pd.Series:
    # reproduce.py runs the same code on plain text columns.
    coded = [name for name in table.select_dtypes("category") if repr(name) in code]
    table = table.astype(dict.fromkeys(coded, "str"))
    try:
        with np.errstate(all="ignore"):
            value = eval(code, {"__builtins__": {}, "np": np, "pd": pd, "table": table})
            return pd.Series(value, table.index)
    except Exception as error:  # pandas reports a misused column with many kinds of exception
        raise _failed(expression, error) from error


def _failed(expression: str, reason: object) -> InputError:
    return refusal(
        f"Cannot compute “{expression}”: {reason}. Put a column name that holds spaces or "
        "symbols in `backticks`, and text in 'quotes'; `inspect` shows each column's type.",
        f"无法计算“{expression}”：{reason}。含空格或符号的列名请用 `反引号` 括起，文本请加'引号'；"
        "各列的类型可用 inspect 查看。",
    )
