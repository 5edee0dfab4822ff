"""The steps that work within one table: deriving a column, filtering rows and relabelling."""

import pandas as pd

from reportgen import limits
from reportgen.errors import refusal
from reportgen.portable.columns import as_labels, at_least, column_type
from reportgen.preparing import expressions
from reportgen.reading.cells.column import TableHabits, read_column
from reportgen.reading.files.frames import frame_cells
from reportgen.reading.names import find_level
from reportgen.reading.raw import RawTable
from reportgen.reading.typed_table import Rules
from reportgen.results.formulas import applied, listed
from reportgen.results.preparation import Derived, Filtered, Relabelled, Source
from reportgen.settings.table import ColumnRule


def derive(frame: pd.DataFrame, name: str, expression: str, rules: Rules) -> Derived:
    """Add the column that an expression gives to `frame`, and return the step's record."""
    formula, inputs, compared = expressions.translate(expression, frame)
    expressions.check_patterns(formula, frame, expression)
    kind = expressions.evaluate(formula, frame, expression).dtype.kind
    if kind in "biuf":
        formula = applied("as_numbers", formula)
    elif kind != "M":  # Dates stay as they are.
        formula = applied("as_text", formula)
    if compared:
        formula = applied("where_known", formula, listed(compared))
    step = Derived(name=name, expression=expression, formula=formula, inputs=inputs)
    return add_derived(frame, step, rules)


def add_derived(frame: pd.DataFrame, step: Derived, rules: Rules) -> Derived:
    """Compute a step's column into `frame`. The step comes back with how that column was read."""
    column = expressions.evaluate(step.formula, frame, step.expression)
    if column.dtype == "str":
        limits.DERIVED_TEXT.check(column.str.len().max())
    rule = rules.get(step.name, ColumnRule())
    fills_blanks = rule.blank not in (None, "missing", "predict")
    reading = None
    if rule.type or rule.levels or rule.missing or fills_blanks:
        # These settings act on cells, so the column is read as though it came from a file.
        rows = frame.index.to_numpy()
        source = Source(file="", kind="frame")
        raw = RawTable({step.name: frame_cells(column)}, {step.name: 0}, rows, source)
        read = read_column(raw, step.name, rule, TableHabits())
        column = read.values
        reading = read.reading
    frame[step.name] = column.set_axis(frame.index)
    return step.model_copy(update={"reading": reading})


def filter_rows(frame: pd.DataFrame, conditions: list[str]) -> tuple[pd.DataFrame, list[Filtered]]:
    """The rows that meet every condition, and a record of what each one removed."""
    records = []
    for expression in conditions:
        formula, inputs, _ = expressions.translate(expression, frame)
        expressions.check_patterns(formula, frame, expression)
        kept = expressions.evaluate(formula, frame, expression)
        if kept.dtype.kind != "b" or not kept.any():
            raise refusal(
                f"The filter “{expression}” is true for no row. "
                "Check the values; 40% is read as 0.4.",
                f"筛选条件“{expression}”对任何一行都不成立。请核对取值，注意 40% 记为 0.4。",
            )
        frame = frame[kept]
        n_removed = int((~kept).sum())
        records.append(
            Filtered(expression=expression, formula=formula, inputs=inputs, n_removed=n_removed)
        )
    return frame, records


def relabelling(frame: pd.DataFrame, name: str, rule: ColumnRule) -> Relabelled | None:
    """The change that a column's `threshold` or `relabel` asks for, if it has either."""
    if rule.threshold is not None:
        if column_type(frame[name]) != "number":
            raise refusal(
                f"A threshold needs numbers, but “{name}” is not a number column.",
                f"threshold 只适用于数值列，而“{name}”不是数值列。",
            )
        return Relabelled(column=name, threshold=rule.threshold)
    if not rule.relabel:
        return None
    levels = as_labels(frame[name]).dropna().unique()
    mapping = {find_level(old, levels, name): new for old, new in rule.relabel.items()}
    return Relabelled(column=name, mapping=mapping)


def relabel(column: pd.Series, change: Relabelled) -> pd.Series:
    """The column after the study's `threshold` or `relabel`."""
    if change.threshold is not None:
        return at_least(column, change.threshold)
    return as_labels(column).replace(change.mapping)
