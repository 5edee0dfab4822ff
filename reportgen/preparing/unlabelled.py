"""Reads the rows to predict, and prepares them as the labelled rows were."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import choose, quoted, refusal
from reportgen.portable.columns import column_type
from reportgen.portable.pivoting import headings_of
from reportgen.preparing.prepared import OpenPoint, Prepared, points_in
from reportgen.preparing.repeating import Repeater, tables_of_the_log
from reportgen.preparing.roles import Reasons, role_of, with_role
from reportgen.preparing.steps import named_table
from reportgen.reading.layout.table import where_is
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import SheetReader, read_tables
from reportgen.reading.typed_table import TypedTable
from reportgen.results.data import UNUSED_ROLES, TableFacts
from reportgen.results.preparation import Preparation
from reportgen.settings.steps import Place, Steps
from reportgen.settings.table import TableQuestion
from reportgen.settings.workspace import Workspace


@dataclass(frozen=True)
class Unlabelled:
    """The rows to predict."""

    frame: pd.DataFrame
    table: TypedTable
    """What its rows were read from."""
    record: Preparation | None = None
    """None for the rows of the main table whose target is blank."""
    open_points: list[OpenPoint] = field(default_factory=list)

    def unsettled_points(self, used: Iterable[str]) -> list[str]:
        """What the user must decide about reading these columns, each with the file's name."""
        if self.record is None:
            return []
        points = points_in(self.open_points, self.record, used)
        return [f"{where_is(self.table.source)}: {point}" for point in points]


def read_unlabelled(
    prepared: Prepared, question: TableQuestion, workspace: Workspace
) -> Unlabelled | None:
    """The rows that the study names, or else those with a blank target; None without either."""
    if not question.names_rows_to_predict:
        return _rows_without_target(prepared)
    used = [
        str(table.name)
        for table in prepared.record.earlier_tables
        if table.name in workspace.tables
    ]
    files = {}
    for name, place in question.predict_from.items():
        choose(name, used, "table behind this question:", "该问题用到的表")
        files[name] = _read_new(place, workspace.tables[name], workspace)
    start = _start(question, workspace)
    if isinstance(start, list):
        files = dict.fromkeys(tables_of_the_log(prepared, start), start) | files
    new = Repeater(files).repeat(prepared, start)
    own_points = [point for point in new.open_points if point not in prepared.open_points]
    return Unlabelled(new.frame, new.tables[0], new.record, own_points)


def _start(question: TableQuestion, workspace: Workspace) -> list[RawTable] | Prepared | None:
    """`predict` is a file or, failing that, a named table or a sheet of the main workbook."""
    wanted = question.predict
    if wanted is None and question.predict_sheet is None:
        return None
    first = _first_steps(question, workspace)
    place = Place(data=wanted, sheet=question.predict_sheet)
    if isinstance(wanted, str | Path) and not Path(wanted).is_file():
        name = Path(wanted).name
        if name in workspace.tables:
            table = named_table(name, workspace)
            _check_blanks(first, _first_steps(workspace.tables[name], workspace), table)
            return table
        if not Path(wanted).suffix and _is_workbook(first, workspace):
            place = Place(sheet=name)
    return _read_new(place, first, workspace)


def _check_blanks(known: Steps, new: Steps, table: Prepared) -> None:
    """A blank that means 0 among the known rows would be filled with a median among the new ones."""
    has_gaps = table.frame.select_dtypes("number").isna().any(axis=None)
    if known.blank not in (None, "missing") and new.blank is None and has_gaps:
        name = table.record.name
        raise refusal(
            f"A blank means {known.blank} in the known rows, but nothing says what it means in the "
            f"table “{name}”, the rows to predict. Say so in that table's own settings too.",
            f"已知数据中的空白表示 {known.blank}，而待预测的数据表“{name}”没有说明空白的含义。"
            "请在该表的读取方式中同样设置。",
        )


def _first_steps(steps: Steps, workspace: Workspace) -> Steps:
    """Those that read the file which the main table goes back to."""
    while steps.table is not None:
        earlier = workspace.tables.get(steps.table) or workspace.named_questions[steps.table]
        assert isinstance(earlier, Steps)
        steps = earlier
    return steps


def _is_workbook(place: Place, workspace: Workspace) -> bool:
    return any(SheetReader(path, place, False, workspace).sheets for path in place.files())


def _read_new(place: Place, known: Steps, workspace: Workspace) -> list[RawTable]:
    """What the place leaves open is as for the `known` table."""
    known = _first_steps(known, workspace)
    defaults: dict[str, Any] = {"data": known.data, "encoding": known.encoding}
    if known.header == [0]:
        defaults["header"] = known.header
    unset = {key: value for key, value in defaults.items() if getattr(place, key) is None}
    return read_tables(
        place.model_copy(update=unset), _only_sheet, known.totals == "keep", workspace
    )


def _rows_without_target(prepared: Prepared) -> Unlabelled | None:
    if prepared.target is None or prepared.rule(prepared.target).blank == "missing":
        return None
    blank = prepared.frame[prepared.frame[prepared.target].isna()]
    if len(blank) == 0:
        return None
    return Unlabelled(blank, prepared.tables[0])


def _only_sheet(tables: list[RawTable]) -> RawTable:
    if len(tables) == 1:
        return tables[0]
    sheets = quoted(table.source.sheet for table in tables)
    raise refusal(
        f"The rows to predict could be on the sheets {sheets}. Name one with --predict-sheet.",
        f"待预测数据可能在工作表 {sheets} 中，请用 --predict-sheet 指定其一。",
    )


def identifiers(rows: Unlabelled, data: TableFacts) -> dict[str, list[str]]:
    """The columns that tell the predicted rows apart, as typed; none if only their order does."""
    return {name: _as_typed(rows, name) for name in _identifying_columns(rows, data)}


def _identifying_columns(rows: Unlabelled, data: TableFacts) -> list[str]:
    frame = rows.frame
    roles = {column.name: column.role for column in data.columns}
    named = [name for name in frame if roles.get(name) in ("identifier", "group", "time")]
    named += [name for name in _keys_of_steps(data.preparation) if name in frame]
    if named and frame.duplicated(named).any():
        named += [name for name in frame if column_type(frame[name]) == "date"]
    if named:
        return list(dict.fromkeys(named))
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


def _keys_of_steps(preparation: Preparation) -> list[str]:
    """A subject's rows differ in their order, in the column that they were melted from, or in a key."""
    keys = []
    for table in (*preparation.earlier_tables, preparation):
        keys += [*table.within, *table.order]
        if table.source.melted:
            keys.append(table.source.melted.name)
        regrouping = table.pivot or table.summary
        if regrouping:
            keys += regrouping.by
    return keys


def _as_typed(rows: Unlabelled, name: str) -> list[str]:
    table = rows.table
    if name in table.raw.columns:
        # Only a text file keeps a date as it was typed.
        is_stored_date = table.columns[name].reading.type == "date" and table.source.kind != "text"
        if not is_stored_date:
            return table.as_typed(name, rows.frame.index)
    return headings_of(rows.frame[name]).fillna("").tolist()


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
