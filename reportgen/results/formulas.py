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
    "+": "({0} + {1})",
    "-": "({0} - {1})",
    "*": "({0} * {1})",
    "/": "({0} / {1})",
    "//": "({0} // {1})",
    "%": "({0} % {1})",
    "**": "({0} ** {1})",
    "==": "({0} == {1})",
    "!=": "({0} != {1})",
    "<": "({0} < {1})",
    "<=": "({0} <= {1})",
    ">": "({0} > {1})",
    ">=": "({0} >= {1})",
    "and": "({0} & {1})",
    "or": "({0} | {1})",
    "not": "(~{0})",
    "negative": "(-{0})",
    "in": "{0}.isin({1})",
    "abs": "np.abs({0})",
    "sqrt": "np.sqrt({0})",
    "log": "np.log({0})",
    "log10": "np.log10({0})",
    "exp": "np.exp({0})",
    "sin": "np.sin({0})",
    "cos": "np.cos({0})",
    "arctan": "np.arctan({0})",
    "is_level": "(as_labels({0}) == {1})",
    "day_number": "(({0} - pd.Timestamp(0)) / pd.Timedelta(days=1))",
    "floor": "np.floor({0})",
    "year": "{0}.dt.year",
    "month": "{0}.dt.month",
    "day": "{0}.dt.day",
    "hour": "{0}.dt.hour",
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
    "sum": "pd.DataFrame({0}).sum(axis=1)",
    "mean": "pd.DataFrame({0}).mean(axis=1)",
    "min": "pd.DataFrame({0}).min(axis=1)",
    "max": "pd.DataFrame({0}).max(axis=1)",
    # Rounding keeps a total of exactly 85 from coming out as 84.99999999999999.
    "sum_range": "table[{0}].sum(axis=1).round(10)",
    "as_numbers": "pd.Series({0}, table.index).astype('float').replace([np.inf, -np.inf], np.nan)",
    "as_text": "pd.Series({0}, table.index).astype('str')",
    "where_known": "{0}.where(table[{1}].notna().all(axis=1))",
    "where_given": "{0}.where({1}.notna())",
    "true": "({0}.fillna(0) != 0)",
    "only_where": "pd.Series({1}, table.index).where({0})",
    "day_start": "{0}.dt.normalize()",
    "week_start": "{0}.dt.to_period('W').dt.start_time",
    "month_start": "{0}.dt.to_period('M').dt.start_time",
    "quarter_start": "{0}.dt.to_period('Q').dt.start_time",
}
# These look at the rows before or after a row. `sequence` is a portable.sequences.RowSequence.
WINDOWS = {
    "lag": "sequence.lag({0}, {1})",
    "lead": "sequence.lead({0}, {1})",
    "diff": "sequence.diff({0}, {1})",
    "cumsum": "sequence.cumsum({0})",
    "rolling_mean": "sequence.rolling_mean({0}, {1})",
    "rolling_sum": "sequence.rolling_sum({0}, {1})",
}
# These give one value for each group of rows. `groups` is a portable.grouping.Groups.
AGGREGATES = {
    "group_size": "groups.size()",
    "group_count": "groups.of({0}).count()",
    "group_sum": "groups.of({0}).sum(min_count=1)",
    "group_mean": "groups.of({0}).mean()",
    "group_median": "groups.of({0}).median()",
    "group_min": "groups.of({0}).min()",
    "group_max": "groups.of({0}).max()",
    "group_std": "groups.of({0}).std()",
    "group_quantile": "groups.of({0}).quantile({1})",
    "group_first": "groups.of({0}).first()",
    "group_last": "groups.of({0}).last()",
    "group_distinct": "groups.of({0}).nunique()",
    "group_slope": "groups.slope({0}, {1})",
}
OPERATIONS |= WINDOWS | AGGREGATES
OPERATIONS["summary_where"] = "pd.Series({1}, summary.index).where({0}, {2})"
OPERATIONS["summary_numbers"] = "finite(pd.Series({0}, summary.index))"
OPERATIONS["finite"] = "finite({0})"
# All that a curve may be made of. Each takes complex numbers, which give its derivatives.
CURVE_OPERATIONS = (
    *("constant", "column", "+", "-", "*", "/", "**", "negative"),
    *("sqrt", "exp", "log", "log10", "sin", "cos", "arctan"),
)
# These hold a value.
LEAVES = ("constant", "column", "indicator")
# These hold any number of operands.
COLLECTIONS = ("list", "numbered")


def operand_count(operation: str) -> int:
    """How many operands one of `OPERATIONS` takes."""
    return OPERATIONS[operation].count("{")


class Formula(Record):
    """One operation of an expression, with the formulas that it works on."""

    operation: str
    value: float | str | None = None
    """A constant, or a column's name."""
    operands: list[Formula] = []

    @model_validator(mode="after")
    def _is_known(self) -> Self:
        if self.operation in LEAVES or self.operation in COLLECTIONS:
            return self
        if self.operation not in OPERATIONS or len(self.operands) != operand_count(self.operation):
            raise ValueError(f"unknown operation {self.operation!r}")
        return self

    @property
    def code(self) -> str:
        """pandas code over a frame named `table`, and over its `summary` so far."""
        parts = [operand.code for operand in self.operands]
        match self.operation:
            case "constant":
                return repr(self.value)
            case "column":
                return f"table[{self.value!r}]"
            case "indicator":
                return f"summary[{self.value!r}]"
            case "list":
                return f"[{', '.join(parts)}]"
            case "numbered":
                entries = [f"{position}: {part}" for position, part in enumerate(parts)]
                return "{" + ", ".join(entries) + "}"
        return OPERATIONS[self.operation].format(*parts)

    def consists_of(self, *operations: str) -> bool:
        """Whether it has no other operations than these."""
        are_within = all(operand.consists_of(*operations) for operand in self.operands)
        return self.operation in operations and are_within

    def using(self, *operations: str) -> Iterator[Formula]:
        """The parts that are one of these operations, innermost first."""
        for operand in self.operands:
            yield from operand.using(*operations)
        if self.operation in operations:
            yield self


def constant(value: float | str) -> Formula:
    """The formula of a fixed number or text."""
    return Formula(operation="constant", value=value)


def applied(operation: str, *operands: Formula) -> Formula:
    """The formula of an operation on other formulas."""
    return Formula(operation=operation, operands=list(operands))


def listed(values: list[str]) -> Formula:
    """The formula of a list of texts, such as column names."""
    return applied("list", *map(constant, values))
