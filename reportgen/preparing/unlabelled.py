"""Reads the rows to predict, and prepares them as the labelled rows were."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.columns import as_labels
from reportgen.preparing.changes import add_derived, relabel
from reportgen.preparing.expressions import check_patterns
from reportgen.preparing.joins import look_up
from reportgen.preparing.prepared import Prepared, unsettled_points
from reportgen.preparing.roles import Reasons, role_of, with_role
from reportgen.reading.files.opening import TableFile
from reportgen.reading.layout.table import where_is
from reportgen.reading.names import name_key, numbered_apart
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import read_table
from reportgen.reading.typed_table import TypedTable, typed
from reportgen.results.data import UNUSED_ROLES, TableFacts
from reportgen.results.preparation import Joined, Preparation
from reportgen.settings.table import Place, TableQuestion


@dataclass(frozen=True)
class Unlabelled:
    """The rows to predict."""

    frame: pd.DataFrame
    table: TypedTable
    """What its rows were read from."""
    record: Preparation | None = None
    """None for the rows of the main table whose target is blank."""

    def unsettled_points(self, used: Iterable[str]) -> list[str]:
        """What the user must decide about reading these columns, each with the file's name."""
        if self.record is None:
            return []
        points = unsettled_points([self.table], self.record, used)
        return [f"{where_is(self.table.source)}: {point}" for point in points]


def read_unlabelled(prepared: Prepared, question: TableQuestion) -> Unlabelled | None:
    """The rows that the study names, or else those with a blank target; None without either."""
    if question.predict is None and question.predict_sheet is None:
        return _rows_without_target(prepared)
    data, sheet = _locate(question)
    headerless = question.header if question.header == [0] else None
    place = Place(data=data, sheet=sheet, header=headerless, encoding=question.encoding)
    raw = _renamed(read_table(place, _only_sheet, question.totals == "keep"), prepared)
    source = raw.source.model_copy(update={"file_number": question.file_number(data)})
    raw = replace(raw, source=source)
    table = typed(raw, prepared.rules, question, prepared.target, prepared.tables)
    return _repeat_steps(table, prepared)


def _rows_without_target(prepared: Prepared) -> Unlabelled | None:
    if prepared.target is None or prepared.rule(prepared.target).blank == "missing":
        return None
    blank = prepared.frame[prepared.frame[prepared.target].isna()]
    if len(blank) == 0:
        return None
    return Unlabelled(blank, prepared.tables[0])


def _locate(question: TableQuestion) -> tuple[Any, str | None]:
    """`predict` is a file or, failing that, a sheet of the main workbook."""
    wanted = question.predict
    if wanted is None:
        return question.data, question.predict_sheet
    if isinstance(wanted, str | Path) and isinstance(question.data, str | Path):
        path = Path(wanted)
        if not path.exists() and not path.suffix and TableFile(Path(question.data)).sheets:
            return question.data, path.name
    return wanted, question.predict_sheet


def _only_sheet(tables: list[RawTable]) -> RawTable:
    if len(tables) == 1:
        return tables[0]
    sheets = quoted(table.source.sheet for table in tables)
    raise refusal(
        f"The rows to predict could be on the sheets {sheets}. Name one with --predict-sheet.",
        f"待预测数据可能在工作表 {sheets} 中，请用 --predict-sheet 指定其一。",
    )


def _renamed(table: RawTable, prepared: Prepared) -> RawTable:
    """The table with the main table's spelling of each name that differs in case or spaces."""
    known = {name_key(name): name for name in prepared.frame}
    spellings = []
    for name in table.columns:
        if name in prepared.frame:
            spellings.append(name)
        else:
            spellings.append(known.get(name_key(name), name))
    names = numbered_apart(spellings)
    return replace(
        table,
        columns=dict(zip(names, table.columns.values(), strict=True)),
        positions=dict(zip(names, table.positions.values(), strict=True)),
    )


def _repeat_steps(table: TypedTable, prepared: Prepared) -> Unlabelled:
    """Apply each step whose inputs these rows have. No filter applies: every row gets an answer."""
    frame, joins = _repeat_joins(table.frame(), prepared)
    derived = []
    for column in prepared.record.derived:
        if set(column.inputs) <= set(frame):
            if not column.unpacked:
                check_patterns(column.formula, frame, column.expression)
            derived.append(add_derived(frame, column, prepared.rules))
    relabelled = [change for change in prepared.record.relabelled if change.column in frame]
    for change in relabelled:
        frame[change.column] = relabel(frame[change.column], change)
    record = Preparation(source=table.source, joins=joins, derived=derived, relabelled=relabelled)
    return Unlabelled(frame, table, record)


def _repeat_joins(frame: pd.DataFrame, prepared: Prepared) -> tuple[pd.DataFrame, list[Joined]]:
    joins = []
    for step, other in zip(prepared.record.joins, prepared.tables[1:], strict=True):
        if not set(step.left) <= set(frame):
            continue
        lacking = {old: new for old, new in step.added.items() if new not in frame}
        narrowed = step.model_copy(update={"added": lacking})
        found, n_unmatched = look_up(frame, other.frame(), narrowed)
        if n_unmatched < len(frame):
            frame = pd.concat([frame, found], axis=1)
            joins.append(narrowed.model_copy(update={"n_unmatched": n_unmatched}))
    return frame, joins


def identifiers(rows: Unlabelled, data: TableFacts) -> dict[str, list[str]]:
    """The columns that tell the predicted rows apart, as typed; none if only their order does."""
    return {name: _as_typed(rows, name) for name in _identifying_columns(rows, data)}


def _identifying_columns(rows: Unlabelled, data: TableFacts) -> list[str]:
    frame = rows.frame
    roles = {column.name: column.role for column in data.columns}
    named = [name for name in frame if roles.get(name) in ("identifier", "group", "time")]
    if named:
        return named
    for name in frame:
        if name not in roles and len(set(_as_typed(rows, name))) == len(frame):
            return [name]
    # A column that the study leaves out may well be the team's own identifier.
    for name in frame:
        if data.dropped.get(name) == "requested" and frame[name].is_unique:
            return [name]
    for name in frame:
        if data.dropped.get(name) in ("free_text", "too_many_levels"):
            return [name]
    return []


def _as_typed(rows: Unlabelled, name: str) -> list[str]:
    table = rows.table
    if name in table.columns:
        # Only a text file keeps a date as it was typed.
        is_stored_date = table.columns[name].reading.type == "date" and table.source.kind != "text"
        if not is_stored_date:
            return table.as_typed(name, rows.frame.index)
    return as_labels(rows.frame[name]).fillna("").str.removesuffix(" 00:00:00").tolist()


def drop_absent_features(reasons: Reasons, unlabelled: Unlabelled | None) -> None:
    """Leave out the features that the rows to predict do not have."""
    if unlabelled is None:
        return
    for name in with_role(reasons, "feature"):
        if name not in unlabelled.frame:
            reasons[name] = "not_in_prediction"


def all_unsettled_points(
    prepared: Prepared, reasons: Reasons, unlabelled: Unlabelled | None
) -> list[str]:
    """What the user must decide before a run, in the table and in the rows to predict."""
    used = [name for name, reason in reasons.items() if role_of(reason) not in UNUSED_ROLES]
    points = prepared.unsettled_points(used)
    if unlabelled is not None:
        points += unlabelled.unsettled_points(with_role(reasons, "feature"))
    return points
