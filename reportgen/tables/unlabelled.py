"""Reads the rows to predict, and prepares them as the labelled rows were."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.results.data import Data
from reportgen.results.preparation import Preparation
from reportgen.study import ColumnRule, Question
from reportgen.tables.expressions import check_patterns
from reportgen.tables.files import TableFile
from reportgen.tables.joins import look_up
from reportgen.tables.names import name_key, numbered_apart
from reportgen.tables.prepare import Prepared, add_derived, as_labels, relabel, typed
from reportgen.tables.raw import RawTable
from reportgen.tables.sheets import read_table


@dataclass(frozen=True)
class Unlabelled:
    frame: pd.DataFrame
    record: Preparation | None = None
    """None for the rows of the main table whose target is blank."""


def read_unlabelled(prepared: Prepared, question: Question) -> Unlabelled | None:
    if question.predict is None and question.predict_sheet is None:
        blank = prepared.frame[prepared.frame[prepared.target].isna()]
        wanted = len(blank) and prepared.rule(prepared.target).blank != "missing"
        return Unlabelled(blank) if wanted else None
    data, sheet = _locate(question)
    table = read_table(data, sheet, None, _only_sheet)
    frame, source = typed(
        _renamed(table, prepared),
        _rules_as_trained(prepared),
        question,
        prepared.target,
        prepared.record.source,
    )
    return _repeat_steps(frame, prepared, Preparation(source=source))


def _locate(question: Question) -> tuple[Any, str | None]:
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


def _rules_as_trained(prepared: Prepared) -> dict[str, ColumnRule]:
    """A few rows can look like another type, so each column keeps the type that it had."""
    record = prepared.record
    sources = [*(step.source for step in record.joins), record.source]
    types = {reading.name: reading.type for source in sources for reading in source.readings}
    return {
        name: prepared.rule(name).model_copy(update={"type": kind, "levels": []})
        for name, kind in types.items()
    }


def _repeat_steps(frame: pd.DataFrame, prepared: Prepared, record: Preparation) -> Unlabelled:
    """Apply each step whose inputs these rows have. No filter applies: every row gets an answer."""
    joins, derived = [], []
    for step, lookup in zip(prepared.record.joins, prepared.lookups, strict=True):
        if set(step.left) <= set(frame):
            lacking = {old: new for old, new in step.added.items() if new not in frame}
            own = step.model_copy(update={"added": lacking})
            found, n_unmatched = look_up(frame, lookup, own)
            if n_unmatched < len(frame):
                frame = pd.concat([frame, found], axis=1)
                joins.append(own.model_copy(update={"n_unmatched": n_unmatched}))
    for column in prepared.record.derived:
        if set(column.inputs) <= set(frame):
            check_patterns(column.formula, frame, column.expression)
            derived.append(add_derived(frame, column, prepared.rules))
    relabelled = [change for change in prepared.record.relabelled if change.column in frame]
    for change in relabelled:
        frame[change.column] = relabel(frame[change.column], change)
    steps = {"joins": joins, "derived": derived, "relabelled": relabelled}
    return Unlabelled(frame, record.model_copy(update=steps))


def identifiers(frame: pd.DataFrame, data: Data) -> dict[str, list[str]]:
    """The columns that tell the predicted rows apart; none if only their order does."""
    known = {column.name: column.role for column in data.columns}
    named = [name for name in frame if known.get(name) in ("identifier", "group", "time")]
    new = [name for name in frame if name not in known and frame[name].is_unique]
    texts = [name for name in frame if data.dropped.get(name) == "free_text"]
    chosen = named or new[:1] or texts[:1]
    return {
        name: as_labels(frame[name]).fillna("").str.removesuffix(" 00:00:00").tolist()
        for name in chosen
    }
