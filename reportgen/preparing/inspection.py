"""What `inspect` shows: how a file is read and how each column would be used."""

from collections.abc import Sequence
from pathlib import Path

from reportgen.errors import InputError
from reportgen.preparing.describe import describe_column
from reportgen.preparing.mismatches import mismatches
from reportgen.preparing.roles import Reasons, assign_reasons, with_role
from reportgen.preparing.steps import Prepared, prepare
from reportgen.preparing.unlabelled import (
    Unlabelled,
    absent_features,
    questions_about,
    read_unlabelled,
)
from reportgen.preparing.value_counts import tally_columns
from reportgen.reading.files.opening import TableFile
from reportgen.reading.layout.table import EmptyTable
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import every_table
from reportgen.results.data import Column, Mismatch
from reportgen.results.preparation import Preparation
from reportgen.results.record import Record
from reportgen.settings.table import TableQuestion


class Sheet(Record):
    name: str
    hidden: bool = False
    n_rows: int = 0
    columns: list[str] = []
    problem: str | None = None
    """Why it cannot be read as a table."""


class RowsToPredict(Record):
    n_rows: int
    columns: list[Column]
    preparation: Preparation
    mismatches: list[Mismatch]


class Inspection(Record):
    n_rows: int
    columns: list[Column]
    preparation: Preparation
    sheets: list[Sheet] = []
    """All sheets of a workbook, where nothing says which to read. The largest is shown."""
    to_predict: RowsToPredict | None = None
    questions: list[str] = []
    """What would stop a run."""


def inspect(question: TableQuestion, other_targets: Sequence[str] = ()) -> Inspection:
    sheets, table = _survey(question)
    prepared = prepare(question, table)
    frame, tallies = prepared.frame, prepared.tallies
    reasons, _ = assign_reasons(prepared, question, other_targets)
    is_given = question.predict is not None or question.predict_sheet is not None
    unlabelled = read_unlabelled(prepared, question) if is_given else None
    reasons |= absent_features(reasons, unlabelled)
    return Inspection(
        n_rows=len(frame),
        columns=[
            describe_column(frame[name], tallies[name], why, clock=prepared.clock(name))
            for name, why in reasons.items()
        ],
        preparation=prepared.record,
        sheets=sheets if len(sheets) > 1 else [],
        to_predict=_beside(unlabelled, prepared, reasons) if unlabelled else None,
        questions=questions_about(prepared, reasons, unlabelled),
    )


def _survey(question: TableQuestion) -> tuple[list[Sheet], RawTable | None]:
    """Every sheet, and the largest table; nothing if the study says where to look."""
    if question.sheet or question.target or not isinstance(question.data, str | Path):
        return [], None
    file = TableFile(Path(question.data))
    found = every_table(file, question, question.totals == "keep")
    tables = [own for own in found.values() if isinstance(own, RawTable)]
    if not tables:
        failures = [own for own in found.values() if isinstance(own, InputError)]
        raise min(failures, key=lambda failure: isinstance(failure, EmptyTable))
    broken = [own for own in found.values() if type(own) is InputError]
    if len(broken) > 2 * len(tables):
        raise InputError("\n".join(map(str, broken)))
    sheets = []
    for name in file.sheets:
        own = found.get(name)
        if isinstance(own, RawTable):
            sheets.append(Sheet(name=name, n_rows=len(own.rows), columns=list(own.columns)))
        else:
            sheets.append(Sheet(name=name, hidden=own is None, problem=str(own) if own else None))
    return sheets, max(tables, key=lambda table: len(table.rows) * len(table.columns))


def _beside(rows: Unlabelled, prepared: Prepared, reasons: Reasons) -> RowsToPredict:
    assert rows.record is not None
    frame, tallies = rows.frame, tally_columns(rows.frame)
    return RowsToPredict(
        n_rows=len(frame),
        columns=[
            describe_column(
                frame[name],
                tallies[name],
                reasons.get(name, "not_in_training"),
                clock=prepared.clock(name),
            )
            for name in frame
        ],
        preparation=rows.record,
        mismatches=mismatches(prepared.labelled, frame, with_role(reasons, "feature")),
    )
