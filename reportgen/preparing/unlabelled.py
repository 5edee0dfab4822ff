"""Reads the rows to predict, and prepares them as the labelled rows were."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.columns import as_labels
from reportgen.preparing.expressions import check_patterns
from reportgen.preparing.joins import look_up
from reportgen.preparing.roles import Reasons, role_of, with_role
from reportgen.preparing.steps import Prepared, add_derived, open_questions, relabel
from reportgen.reading.files.opening import TableFile
from reportgen.reading.layout.table import where_is
from reportgen.reading.names import name_key, numbered_apart
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import read_table
from reportgen.reading.typed_table import TypedTable, typed
from reportgen.results.data import UNUSED_ROLES, TableFacts
from reportgen.results.preparation import Preparation
from reportgen.settings.table import Place, TableQuestion


@dataclass(frozen=True)
class Unlabelled:
    frame: pd.DataFrame
    table: TypedTable
    """What its rows were read from."""
    record: Preparation | None = None
    """None for the rows of the main table whose target is blank."""

    def questions(self, used: Iterable[str]) -> list[str]:
        asked = open_questions([self.table], self.record, used) if self.record else []
        return [f"{where_is(self.table.source)}: {question}" for question in asked]


def read_unlabelled(prepared: Prepared, question: TableQuestion) -> Unlabelled | None:
    if question.predict is None and question.predict_sheet is None:
        if prepared.target is None:
            return None
        blank = prepared.frame[prepared.frame[prepared.target].isna()]
        wanted = len(blank) and prepared.rule(prepared.target).blank != "missing"
        return Unlabelled(blank, prepared.tables[0]) if wanted else None
    data, sheet = _locate(question)
    headerless = question.header if question.header == [0] else None
    place = Place(data=data, sheet=sheet, header=headerless, encoding=question.encoding)
    raw = _renamed(read_table(place, _only_sheet, question.totals == "keep"), prepared)
    source = raw.source.model_copy(update={"file_number": question.file_number(data)})
    table = typed(
        replace(raw, source=source), prepared.rules, question, prepared.target, prepared.tables
    )
    return _repeat_steps(table, prepared)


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
    known = {name_key(name): name for name in prepared.frame}
    names = numbered_apart(
        name if name in prepared.frame else known.get(name_key(name), name)
        for name in table.columns
    )
    return replace(
        table,
        columns=dict(zip(names, table.columns.values(), strict=True)),
        positions=dict(zip(names, table.positions.values(), strict=True)),
    )


def _repeat_steps(table: TypedTable, prepared: Prepared) -> Unlabelled:
    """Apply each step whose inputs these rows have. No filter applies: every row gets an answer."""
    frame = table.frame()
    joins, derived = [], []
    for step, lookup in zip(prepared.record.joins, prepared.tables[1:], strict=True):
        if set(step.left) <= set(frame):
            lacking = {old: new for old, new in step.added.items() if new not in frame}
            own = step.model_copy(update={"added": lacking})
            found, n_unmatched = look_up(frame, lookup.frame(), own)
            if n_unmatched < len(frame):
                frame = pd.concat([frame, found], axis=1)
                joins.append(own.model_copy(update={"n_unmatched": n_unmatched}))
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


def identifiers(rows: Unlabelled, data: TableFacts) -> dict[str, list[str]]:
    """The columns that tell the predicted rows apart, as typed; none if only their order does."""
    frame, known = rows.frame, {column.name: column.role for column in data.columns}
    named = [name for name in frame if known.get(name) in ("identifier", "group", "time")]
    new = [
        name
        for name in frame
        if name not in known and len(set(_as_typed(rows, name))) == len(frame)
    ]
    texts = [name for name in frame if data.dropped.get(name) in ("free_text", "too_many_levels")]
    # A column that the study leaves out may well be the team's own identifier.
    dropped = [
        name for name in frame if data.dropped.get(name) == "requested" and frame[name].is_unique
    ]
    return {name: _as_typed(rows, name) for name in named or new[:1] or dropped[:1] or texts[:1]}


def _as_typed(rows: Unlabelled, name: str) -> list[str]:
    is_read = name in rows.table.columns
    if is_read and not (
        rows.table.columns[name].reading.type == "date" and rows.table.source.kind != "text"
    ):
        return rows.table.as_typed(name, rows.frame.index)
    return as_labels(rows.frame[name]).fillna("").str.removesuffix(" 00:00:00").tolist()


def absent_features(reasons: Reasons, unlabelled: Unlabelled | None) -> Reasons:
    if unlabelled is None:
        return {}
    lacking = [name for name in with_role(reasons, "feature") if name not in unlabelled.frame]
    return dict.fromkeys(lacking, "not_in_prediction")


def questions_about(
    prepared: Prepared, reasons: Reasons, unlabelled: Unlabelled | None
) -> list[str]:
    used = [name for name, reason in reasons.items() if role_of(reason) not in UNUSED_ROLES]
    features = with_role(reasons, "feature")
    return prepared.questions(used) + (unlabelled.questions(features) if unlabelled else [])
