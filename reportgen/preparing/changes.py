"""The steps that work within one table: deriving a column, filtering rows and relabelling."""

import pandas as pd

from reportgen import limits
from reportgen.errors import refusal
from reportgen.portable.columns import as_labels, at_least, column_type
from reportgen.preparing.evaluation import (
    DIVISIONS,
    Context,
    check_patterns,
    count_partial_sums,
    count_zero_divisors,
    evaluate,
)
from reportgen.preparing.expressions import Translator, parsed
from reportgen.preparing.ordering import Ordering
from reportgen.reading.names import find_level
from reportgen.reading.typed_table import Rules, read_again
from reportgen.results.formulas import WINDOWS, applied
from reportgen.results.preparation import Derived, Filtered, Relabelled
from reportgen.settings.columns import ColumnRule


def derive(
    frame: pd.DataFrame, name: str, expression: str, rules: Rules, ordering: Ordering
) -> Derived:
    """Add the column that an expression gives to `frame`, and return the step's record."""
    with parsed(expression) as (tree, quoted_names):
        translator = Translator(frame, quoted_names)
        formula = translator.formula(tree)
    inputs = translator.inputs
    context: Context = {}
    if any(formula.using(*WINDOWS)):
        context = ordering.context(frame)
        inputs = [*inputs, *ordering.columns(frame)]
    check_patterns(formula, frame, expression, context)
    kind = evaluate(formula, frame, expression, context).dtype.kind
    if kind in "biuf":
        formula = applied("as_numbers", formula)
    elif kind != "M":  # Dates stay as they are.
        formula = applied("as_text", formula)
    step = Derived(
        name=name,
        expression=expression,
        formula=translator.known_only(formula),
        inputs=list(dict.fromkeys(inputs)),
    )
    return add_derived(frame, step, rules, context)


def add_derived(frame: pd.DataFrame, step: Derived, rules: Rules, context: Context) -> Derived:
    """Compute a step's column into `frame`. The step comes back with what happened in this table."""
    column = evaluate(step.formula, frame, step.expression, context)
    if column.dtype == "str":
        limits.DERIVED_TEXT.check(column.str.len().max())
    divisions = list(step.formula.using(*DIVISIONS))
    happened = {
        "n_missing": int(column.isna().sum()),
        "n_zero_divisors": count_zero_divisors(divisions, column, frame, context),
        "n_partial_sums": count_partial_sums(step.formula, frame, context),
    }
    rule = rules.get(step.name, ColumnRule())
    reading = None
    if rule.acts_on_cells:
        read = read_again(column, step.name, rule)
        column = read.values
        reading = read.reading
    frame[step.name] = column.set_axis(frame.index)
    return step.model_copy(update={"reading": reading, **happened})


def filter_rows(frame: pd.DataFrame, conditions: list[str]) -> tuple[pd.DataFrame, list[Filtered]]:
    """The rows that meet every condition, and a record of what each one removed."""
    records = []
    for expression in conditions:
        with parsed(expression) as (tree, quoted_names):
            translator = Translator(frame, quoted_names)
            formula = translator.truth(tree)
            if any(formula.using(*WINDOWS)):
                raise SyntaxError("derive a column from other rows first, and then filter on it")
        inputs = list(dict.fromkeys(translator.inputs))
        step = Filtered(expression=expression, formula=formula, inputs=inputs, n_removed=0)
        frame, step = apply_filter(frame, step)
        records.append(step)
    return frame, records


def apply_filter(frame: pd.DataFrame, step: Filtered) -> tuple[pd.DataFrame, Filtered]:
    """The rows that meet one condition, and the step with this table's counts."""
    check_patterns(step.formula, frame, step.expression)
    kept = evaluate(step.formula, frame, step.expression)
    if kept.dtype.kind != "b" or not kept.any():
        raise refusal(
            f"The filter “{step.expression}” is true for no row. "
            "Check the values; 40% is read as 0.4.",
            f"筛选条件“{step.expression}”对任何一行都不成立。请核对取值，注意 40% 记为 0.4。",
        )
    counts = {"n_removed": int((~kept).sum()), "n_kept": int(kept.sum())}
    return frame[kept], step.model_copy(update=counts)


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
