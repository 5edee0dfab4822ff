"""Carries out a study's steps on its table: typing, joins, derived columns, filters, relabelling."""

import pandas as pd

from reportgen.errors import InputError
from reportgen.portable.columns import column_type
from reportgen.preparing import expressions
from reportgen.preparing.changes import add_derived, derive, filter_rows, relabel, relabelling
from reportgen.preparing.identifiers import is_named_id
from reportgen.preparing.joins import join, joined_names
from reportgen.preparing.packed import unpacking
from reportgen.preparing.prepared import Prepared
from reportgen.reading.names import find_column, matches, name_key
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import read_table, sheet_with_column
from reportgen.reading.typed_table import Rules, TypedTable, typed
from reportgen.results.preparation import Derived, Joined, Preparation, Relabelled
from reportgen.settings.table import Join, TableQuestion

MOST_SHOWN_POINTS = 4


def prepare(question: TableQuestion, main: RawTable | None = None) -> Prepared:
    """The question's table after all of its steps. Give `main` if it has been read already."""
    main = main or _read_main(question)
    others = [_read_joined(question, step) for step in question.join]
    names = joined_names(main, others, question.join) + list(question.derive)
    target = None if question.target is None else find_column(question.target, names)
    rules = {find_column(name, names): rule for name, rule in question.columns.items()}
    tables = [typed(table, rules, question, target) for table in (main, *others)]

    frame, joins = _join_all(tables, question)
    derived = []
    for name, expression in question.derive.items():
        derived.append(derive(frame, name, expression, rules))
    frame, filters = filter_rows(frame, question.filter)
    relabelled = _relabel_all(frame, tables, rules)
    matched = _partial_names(question, list(frame))
    spoken_for = _mentioned_columns(frame, question, rules, derived) | {target}
    unpacked = _unpack_all(frame, spoken_for)

    record = Preparation(
        source=tables[0].source,
        joins=joins,
        derived=derived + unpacked,
        filters=filters,
        relabelled=relabelled,
        matched=matched,
    )
    return Prepared(frame, record, rules, target, tables)


def refuse_unsettled(points: list[str]) -> None:
    """Stop the run with the first few unsettled points of reading, if there are any."""
    if points:
        raise InputError("\n".join(points[:MOST_SHOWN_POINTS]))


def split_at_commas(text: str) -> list[str]:
    """The names in a list such as `a, b`, which may be written with Chinese commas."""
    return [name.strip() for name in text.replace("，", ",").split(",")]


def _read_main(question: TableQuestion) -> RawTable:
    # A derived target is on no sheet, so it cannot tell which one to read.
    sought = None if question.target in question.derive else question.target
    return read_table(question, sheet_with_column(sought), question.totals == "keep")


def _read_joined(question: TableQuestion, step: Join) -> RawTable:
    if step.data is None:
        step = step.model_copy(update={"data": question.data, "encoding": question.encoding})
    keys = step.to or step.on
    return read_table(step, sheet_with_column(keys[0]), question.totals == "keep")


def _join_all(
    tables: list[TypedTable], question: TableQuestion
) -> tuple[pd.DataFrame, list[Joined]]:
    frame = tables[0].frame()
    records = []
    for step, other in zip(question.join, tables[1:], strict=True):
        source = other.source.model_copy(update={"file_number": question.file_number(step.data)})
        frame, record = join(frame, other.frame(), step, source)
        records.append(record)
    return frame, records


def _relabel_all(frame: pd.DataFrame, tables: list[TypedTable], rules: Rules) -> list[Relabelled]:
    replaced_in_reading = set()
    for table in tables:
        for name, column in table.columns.items():
            if column.reading.replaced:
                replaced_in_reading.add(name)
    changes = []
    for name, rule in rules.items():
        if name in replaced_in_reading:
            continue
        change = relabelling(frame, name, rule)
        if change is not None:
            frame[name] = relabel(frame[name], change)
            changes.append(change)
    return changes


def _partial_names(question: TableQuestion, names: list[str]) -> dict[str, str]:
    """The full name of each column that the study calls by only a part of it."""
    typed_names = [question.target, question.group, question.time, *question.columns]
    for text in (*question.drop, *question.keep):
        typed_names += [text, *split_at_commas(text)]
    for expression in (*question.derive.values(), *question.filter):
        typed_names += expressions.names_in(expression)
    matched = {}
    for name in filter(None, typed_names):
        found = matches(name.strip(), names)
        if len(found) == 1 and name_key(found[0]) != name_key(name):
            matched[name.strip()] = found[0]
    return matched


def _mentioned_columns(
    frame: pd.DataFrame, question: TableQuestion, rules: Rules, derived: list[Derived]
) -> set[str]:
    """The columns whose use or type the study decides."""
    mentioned: set[str] = set()
    for text in (*question.drop, *question.keep, question.group or "", question.time or ""):
        for name in (text.strip(), *split_at_commas(text)):
            mentioned.update(matches(name, frame))
    for name, rule in rules.items():
        if rule.type or rule.levels or rule.relabel:
            mentioned.add(name)
    for step in derived:
        mentioned.update([step.name, *step.inputs])
    return mentioned


def _unpack_all(frame: pd.DataFrame, spoken_for: set[str | None]) -> list[Derived]:
    """Add the parts of packed text that the study says nothing about."""
    steps = []
    for name in list(frame):
        if name in spoken_for or column_type(frame[name]) != "category" or is_named_id(name):
            continue
        steps += [step for step in unpacking(frame[name]) if step.name not in frame]
    return [add_derived(frame, step, {}) for step in steps]
