"""Carries out a study's steps on its table: typing, joins, derived columns, filters, relabelling."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from reportgen import limits
from reportgen.errors import refusal
from reportgen.results.formulas import applied, listed
from reportgen.results.preparation import Derived, Filtered, Preparation, Relabelled, Source
from reportgen.study import ColumnRule, Question
from reportgen.tables import expressions
from reportgen.tables.cells import Habits, read_column
from reportgen.tables.guessing import decimal_mark
from reportgen.tables.joins import join, joined_names
from reportgen.tables.kinds import column_type
from reportgen.tables.names import find_column, find_level, tidy
from reportgen.tables.raw import RawTable
from reportgen.tables.sheets import frame_cells, having, read_table
from reportgen.tables.tally import Tally, tally_columns
from reportgen.tables.threads import by_column

Rules = dict[str, ColumnRule]
FEW_COLUMNS = 50


@dataclass(frozen=True)
class Prepared:
    """A typed table, indexed by the rows' numbers in the file."""

    frame: pd.DataFrame
    record: Preparation
    rules: Rules
    target: str | None
    lookups: list[pd.DataFrame]
    """The tables that were joined on."""

    def rule(self, name: str | None) -> ColumnRule:
        return self.rules.get(str(name), ColumnRule())

    @cached_property
    def labelled(self) -> pd.DataFrame:
        """The rows that have a target; all of them if none has."""
        if self.target is None:
            return self.frame
        blank = self.frame[self.target].isna()
        return self.frame[~blank] if blank.any() and not blank.all() else self.frame

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        return tally_columns(self.frame)

    @cached_property
    def labelled_tallies(self) -> dict[str, Tally]:
        return self.tallies if self.labelled is self.frame else tally_columns(self.labelled)


def prepare(question: Question) -> Prepared:
    sought = None if question.target in question.derive else question.target
    main = read_table(question.data, question.sheet, question.header, having(sought))
    others = [
        read_table(
            question.data if step.data is None else step.data,
            step.sheet,
            step.header,
            having((step.to or step.on)[0]),
        )
        for step in question.join
    ]
    names = joined_names(main, others, question.join) + list(question.derive)
    target = None if question.target is None else find_column(question.target, names)
    rules = {find_column(name, names): rule for name, rule in question.columns.items()}
    frame, source = typed(main, rules, question, target)
    lookups, joins = [], []
    for step, other in zip(question.join, others, strict=True):
        lookup, other_source = typed(other, rules, question, target)
        frame, record = join(frame, lookup, step, other_source)
        lookups.append(lookup)
        joins.append(record)
    derived = [_derive(frame, name, text, rules) for name, text in question.derive.items()]
    frame, filters = _filter(frame, question.filter)
    relabelled = [own for name, rule in rules.items() if (own := _relabelling(frame, name, rule))]
    for change in relabelled:
        frame[change.column] = relabel(frame[change.column], change)
    steps = Preparation(
        source=source, joins=joins, derived=derived, filters=filters, relabelled=relabelled
    )
    return Prepared(frame, steps, rules, target, lookups)


def typed(
    table: RawTable,
    rules: Rules,
    question: Question,
    target: str | None,
    like: Source | None = None,
) -> tuple[pd.DataFrame, Source]:
    """`like` is how the labelled rows were read, which settles what a few new rows leave open."""
    decimal = question.decimal or decimal_mark(table, like.decimal if like else None)
    day_first = (
        next((own.day_first for own in like.readings if own.day_first is not None), None)
        if like
        else None
    )
    habits = Habits(
        decimal, question.date_order, tuple(question.missing), question.blank, target, day_first
    )
    read = by_column(
        lambda name: read_column(table, name, rules.get(name, ColumnRule()), habits),
        table.columns,
        len(table.rows),
    )
    # pandas wants many columns copied into one array, but for a long table that takes a while.
    frame = pd.DataFrame(
        {name: column for name, (column, _) in read.items()}, copy=len(read) > FEW_COLUMNS
    )
    readings = [reading for _, reading in read.values()]
    source = table.source.model_copy(update={"decimal": decimal, "readings": readings})
    return frame.set_axis(table.rows), source


def _derive(frame: pd.DataFrame, name: str, expression: str, rules: Rules) -> Derived:
    formula, inputs, compared = expressions.translate(expression, frame)
    expressions.check_patterns(formula, frame, expression)
    kind = expressions.evaluate(formula, frame, expression).dtype.kind
    if kind != "M":
        formula = applied("as_numbers" if kind in "biuf" else "as_text", formula)
    if compared:
        formula = applied("where_known", formula, listed(compared))
    step = Derived(name=name, expression=expression, formula=formula, inputs=inputs)
    return add_derived(frame, step, rules)


def add_derived(frame: pd.DataFrame, step: Derived, rules: Rules) -> Derived:
    column = expressions.evaluate(step.formula, frame, step.expression)
    if column.dtype == "str":
        limits.DERIVED_TEXT.check(column.str.len().max())
    rule, reading = rules.get(step.name, ColumnRule()), None
    if rule.type or rule.levels or rule.missing or rule.blank not in (None, "missing", "predict"):
        rows = frame.index.to_numpy()
        source = Source(file="", kind="frame")
        raw = RawTable({step.name: frame_cells(column)}, {step.name: 0}, rows, source)
        column, reading = read_column(raw, step.name, rule, Habits())
    frame[step.name] = column.set_axis(frame.index)
    return step.model_copy(update={"reading": reading})


def _filter(frame: pd.DataFrame, conditions: list[str]) -> tuple[pd.DataFrame, list[Filtered]]:
    records = []
    for expression in conditions:
        formula, inputs, _ = expressions.translate(expression, frame)
        expressions.check_patterns(formula, frame, expression)
        kept = expressions.evaluate(formula, frame, expression)
        if kept.dtype.kind != "b" or not kept.any():
            raise refusal(
                f"The filter “{expression}” is true for no row. Check the values; 40% is read as 0.4.",
                f"筛选条件“{expression}”对任何一行都不成立。请核对取值，注意 40% 记为 0.4。",
            )
        frame = frame[kept]
        removed = int((~kept).sum())
        records.append(
            Filtered(expression=expression, formula=formula, inputs=inputs, n_removed=removed)
        )
    return frame, records


def _relabelling(frame: pd.DataFrame, name: str, rule: ColumnRule) -> Relabelled | None:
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
    if change.threshold is not None:
        return (column >= change.threshold).astype(float).where(column.notna())
    return as_labels(column).replace(change.mapping)


def as_labels(column: pd.Series) -> pd.Series:
    """Any column as text, with 1.0 as "1"."""
    if column_type(column) == "category":
        return column.astype("str")
    return column.map({value: tidy(value) for value in column.dropna().unique()}).astype("str")
