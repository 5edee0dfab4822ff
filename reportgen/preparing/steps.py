"""Carries out a study's steps on its table: typing, joins, derived columns, filters, relabelling."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from reportgen import limits
from reportgen.errors import InputError, refusal
from reportgen.portable.columns import as_labels, at_least, column_type
from reportgen.preparing import expressions
from reportgen.preparing.identifiers import is_named_id
from reportgen.preparing.joins import join, joined_names
from reportgen.preparing.packed import unpacking
from reportgen.preparing.value_counts import Tally, tally_columns
from reportgen.reading.cells.column import Habits, read_column
from reportgen.reading.files.frames import frame_cells
from reportgen.reading.names import find_column, find_level, matches, name_key
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import having, read_table
from reportgen.reading.typed_table import Rules, TypedTable, typed
from reportgen.results.formulas import applied, listed
from reportgen.results.preparation import Derived, Filtered, Preparation, Relabelled, Source
from reportgen.settings.table import ColumnRule, TableQuestion

MOST_QUESTIONS = 4


@dataclass(frozen=True)
class Prepared:
    """A typed table, indexed by the rows' numbers in the file."""

    frame: pd.DataFrame
    record: Preparation
    rules: Rules
    target: str | None
    tables: list[TypedTable]
    """As they were read: the main table, then those that were joined on."""

    def rule(self, name: str | None) -> ColumnRule:
        return self.rules.get(str(name), ColumnRule())

    def clock(self, name: str) -> str | None:
        """How a column is printed, if it was read as times and still holds them."""
        changed = {step.name for step in self.record.derived} | {
            step.column for step in self.record.relabelled
        }
        columns = (table.columns[name] for table in self.tables if name in table.columns)
        return next((column.reading.clock for column in columns if name not in changed), None)

    def questions(self, used: Iterable[str]) -> list[str]:
        """What must be settled about these columns. Those that are left out stop nothing."""
        return open_questions(self.tables, self.record, used)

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


def open_questions(tables: list[TypedTable], record: Preparation, used: Iterable[str]) -> list[str]:
    needed = {reading.name for reading in record.readings_of(used)}
    columns = (own for table in tables for name, own in table.columns.items() if name in needed)
    return list(dict.fromkeys(column.question for column in columns if column.question))


def ask(questions: list[str]) -> None:
    if questions:
        raise InputError("\n".join(questions[:MOST_QUESTIONS]))


def prepare(question: TableQuestion, main: RawTable | None = None) -> Prepared:
    """`main` is the question's table, if it has been read already."""
    keeps_totals = question.totals == "keep"
    sought = None if question.target in question.derive else question.target
    main = main or read_table(question, having(sought), keeps_totals)
    others = []
    for step in question.join:
        beside = {"data": question.data, "encoding": question.encoding} if step.data is None else {}
        key = (step.to or step.on)[0]
        others.append(read_table(step.model_copy(update=beside), having(key), keeps_totals))
    names = joined_names(main, others, question.join) + list(question.derive)
    target = None if question.target is None else find_column(question.target, names)
    rules = {find_column(name, names): rule for name, rule in question.columns.items()}
    tables = [typed(table, rules, question, target) for table in (main, *others)]
    frame, joins = tables[0].frame(), []
    for step, other in zip(question.join, tables[1:], strict=True):
        source = other.source.model_copy(update={"file_number": question.file_number(step.data)})
        frame, record = join(frame, other.frame(), step, source)
        joins.append(record)
    derived = [_derive(frame, name, text, rules) for name, text in question.derive.items()]
    frame, filters = _filter(frame, question.filter)
    replaced = {
        name for table in tables for name, own in table.columns.items() if own.reading.replaced
    }
    changes = (
        _relabelling(frame, name, rule) for name, rule in rules.items() if name not in replaced
    )
    relabelled = [change for change in changes if change is not None]
    for change in relabelled:
        frame[change.column] = relabel(frame[change.column], change)
    matched = _partial_names(question, list(frame))
    derived += _unpack(
        frame,
        question,
        rules,
        {target, *(name for own in derived for name in (own.name, *own.inputs))},
    )
    steps = Preparation(
        source=tables[0].source,
        joins=joins,
        derived=derived,
        filters=filters,
        relabelled=relabelled,
        matched=matched,
    )
    return Prepared(frame, steps, rules, target, tables)


def _partial_names(question: TableQuestion, names: list[str]) -> dict[str, str]:
    typed_names = [question.target, question.group, question.time, *question.columns]
    for listed_names in (*question.drop, *question.keep):
        typed_names += [listed_names, *listed_names.replace("，", ",").split(",")]
    for expression in (*question.derive.values(), *question.filter):
        typed_names += expressions.names_in(expression)
    matched = {}
    for name in filter(None, typed_names):
        found = matches(name.strip(), names)
        if len(found) == 1 and name_key(found[0]) != name_key(name):
            matched[name.strip()] = found[0]
    return matched


def _unpack(
    frame: pd.DataFrame, question: TableQuestion, rules: Rules, spoken_for: set
) -> list[Derived]:
    """Packed text that the study says nothing about."""
    named = [*question.drop, *question.keep, question.group or "", question.time or ""]
    parts = [part.strip() for own in named for part in (own, *own.replace("，", ",").split(","))]
    spoken_for = spoken_for | {name for part in parts for name in matches(part, frame)}
    spoken_for |= {name for name, own in rules.items() if own.type or own.levels or own.relabel}
    steps = []
    for name in list(frame):
        if (
            name not in spoken_for
            and column_type(frame[name]) == "category"
            and not is_named_id(name)
        ):
            steps += [step for step in unpacking(frame[name]) if step.name not in frame]
    return [add_derived(frame, step, {}) for step in steps]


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
        read = read_column(raw, step.name, rule, Habits())
        column, reading = read.values, read.reading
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
    """The column after the study's `threshold` or `relabel`."""
    if change.threshold is not None:
        return at_least(column, change.threshold)
    return as_labels(column).replace(change.mapping)
