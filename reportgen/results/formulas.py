"""A study's expression as a tree of named operations, and the pandas code that it stands for.

Results store the tree and never the code. Code is assembled here from fixed pieces, quoted names
and quoted constants, so results from anywhere can only compute with their table.
"""

from collections.abc import Iterator
from typing import Self

from pydantic import model_validator

from reportgen.results.record import Record

# {0} is the first operand, and so on.
OPERATIONS = {
    **{sign: f"({{0}} {sign} {{1}})" for sign in ("+", "-", "*", "/", "//", "%", "**")},
    **{sign: f"({{0}} {sign} {{1}})" for sign in ("==", "!=", "<", "<=", ">", ">=")},
    "and": "({0} & {1})",
    "or": "({0} | {1})",
    "not": "(~{0})",
    "negative": "(-{0})",
    "in": "{0}.isin({1})",
    **{name: f"np.{name}({{0}})" for name in ("abs", "sqrt", "log", "log10", "exp", "floor")},
    **{name: f"{{0}}.dt.{name}" for name in ("year", "month", "day", "hour")},
    "round": "np.round({0})",
    "weekday": "({0}.dt.day_of_week + 1)",
    "days": "(({0} - {1}) / pd.Timedelta(days=1))",
    "missing": "{0}.isna()",
    "fill": "{0}.fillna({1})",
    "length": "{0}.str.len()",
    "contains": "({0}.str.count({1}) > 0)",
    "extract": "{0}.str.extract({1}).iloc[:, 0]",
    "number": "pd.to_numeric({0}, errors='coerce')",
    "where": "pd.Series({1}, table.index).where({0}, {2})",
    **{name: f"pd.DataFrame({{0}}).{name}(axis=1)" for name in ("sum", "mean", "min", "max")},
    # Rounding keeps a total of exactly 85 from coming out as 84.99999999999999.
    "sum_range": "table[{0}].sum(axis=1).round(10)",
    "as_numbers": "pd.Series({0}, table.index).astype('float').replace([np.inf, -np.inf], np.nan)",
    "as_text": "pd.Series({0}, table.index).astype('str')",
    "where_known": "{0}.where(table[{1}].notna().all(axis=1))",
}
# These hold a value, or any number of operands.
LEAVES, COLLECTIONS = ("constant", "column"), ("list", "numbered")


def operand_count(operation: str) -> int:
    return OPERATIONS[operation].count("{")


class Formula(Record):
    """One operation of an expression, with the formulas that it works on."""

    operation: str
    value: float | str | None = None
    """A constant, or a column's name."""
    operands: list["Formula"] = []

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.operation in LEAVES or self.operation in COLLECTIONS:
            return self
        if self.operation not in OPERATIONS or len(self.operands) != operand_count(self.operation):
            raise ValueError(f"unknown operation {self.operation!r}")
        return self

    @property
    def code(self) -> str:
        """pandas code over a frame named `table`."""
        parts = [operand.code for operand in self.operands]
        match self.operation:
            case "constant":
                return repr(self.value)
            case "column":
                return f"table[{self.value!r}]"
            case "list":
                return f"[{', '.join(parts)}]"
            case "numbered":
                return "{" + ", ".join(f"{at}: {part}" for at, part in enumerate(parts)) + "}"
        return OPERATIONS[self.operation].format(*parts)

    def using(self, *operations: str) -> Iterator["Formula"]:
        """The parts that are one of these operations, innermost first."""
        for operand in self.operands:
            yield from operand.using(*operations)
        if self.operation in operations:
            yield self


def constant(value: float | str) -> Formula:
    return Formula(operation="constant", value=value)


def applied(operation: str, *operands: Formula) -> Formula:
    return Formula(operation=operation, operands=list(operands))


def listed(values: list[str]) -> Formula:
    return applied("list", *map(constant, values))
