"""What `inspect` shows: how a file is read and how each column would be used."""

from collections.abc import Sequence
from pathlib import Path

from reportgen.errors import InputError
from reportgen.preparing.describe import describe_column
from reportgen.preparing.mismatches import mismatches
from reportgen.preparing.prepared import Prepared
from reportgen.preparing.roles import Reasons, assign_reasons, with_role
from reportgen.preparing.steps import prepare
from reportgen.preparing.unlabelled import (
    Unlabelled,
    all_unsettled_points,
    drop_absent_features,
    read_unlabelled,
)
from reportgen.preparing.value_counts import count_values
from reportgen.reading.files.opening import TableFile
from reportgen.reading.layout.table import EmptyTable
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import every_table
from reportgen.results.data import Column, Mismatch
from reportgen.results.preparation import Preparation
from reportgen.results.record import Record
from reportgen.settings.table import TableQuestion

# With more broken sheets than this for each table, the workbook is refused.
MOST_BROKEN_PER_TABLE = 2


class SheetSummary(Record):
    """One sheet of a workbook, and the table on it."""

    name: str
    hidden: bool = False
    n_rows: int = 0
    columns: list[str] = []
    problem: str | None = None
    """Why it cannot be read as a table."""


class RowsToPredict(Record):
    """How the rows to predict are read, and where they differ from the labelled rows."""

    n_rows: int
    columns: list[Column]
    preparation: Preparation
    mismatches: list[Mismatch]


class Inspection(Record):
    """All that is known about a table before any model is fitted."""

    n_rows: int
    columns: list[Column]
    preparation: Preparation
    sheets: list[SheetSummary] = []
    """All sheets of a workbook, where nothing says which to read. The largest is shown."""
    to_predict: RowsToPredict | None = None
    questions: list[str] = []
    """The unsettled points of reading, which would stop a run."""


def inspect(question: TableQuestion, other_targets: Sequence[str] = ()) -> Inspection:
    """Read and prepare a question's table as a run would, but list what is unsettled."""
    sheets, table = _survey(question)
    prepared = prepare(question, table)
    reasons, _ = assign_reasons(prepared, question, other_targets)
    unlabelled = None
    if question.predict is not None or question.predict_sheet is not None:
        unlabelled = read_unlabelled(prepared, question)
    drop_absent_features(reasons, unlabelled)
    columns = []
    for name, reason in reasons.items():
        counted = prepared.value_counts[name]
        columns.append(describe_column(prepared.frame[name], counted, reason, prepared.clock(name)))
    return Inspection(
        n_rows=len(prepared.frame),
        columns=columns,
        preparation=prepared.record,
        sheets=sheets if len(sheets) > 1 else [],
        to_predict=_describe_unlabelled(unlabelled, prepared, reasons) if unlabelled else None,
        questions=all_unsettled_points(prepared, reasons, unlabelled),
    )


def _survey(question: TableQuestion) -> tuple[list[SheetSummary], RawTable | None]:
    """Every sheet, and the largest table; nothing if the study says where to look."""
    if question.sheet or question.target or not isinstance(question.data, str | Path):
        return [], None
    file = TableFile(Path(question.data))
    outcomes = every_table(file, question, question.totals == "keep")
    tables = [outcome for outcome in outcomes.values() if isinstance(outcome, RawTable)]
    failures = [outcome for outcome in outcomes.values() if isinstance(outcome, InputError)]
    if not tables:
        # Any other failure says more than that a sheet is empty.
        raise min(failures, key=_is_empty)
    broken = [failure for failure in failures if type(failure) is InputError]
    if len(broken) > MOST_BROKEN_PER_TABLE * len(tables):
        raise InputError("\n".join(map(str, broken)))
    sheets = [_describe_sheet(name, outcomes.get(name)) for name in file.sheets]
    return sheets, max(tables, key=_n_cells)


def _is_empty(failure: InputError) -> bool:
    return isinstance(failure, EmptyTable)


def _n_cells(table: RawTable) -> int:
    return len(table.rows) * len(table.columns)


def _describe_sheet(name: str, outcome: RawTable | InputError | None) -> SheetSummary:
    if outcome is None:
        return SheetSummary(name=name, hidden=True)
    if isinstance(outcome, RawTable):
        return SheetSummary(name=name, n_rows=len(outcome.rows), columns=list(outcome.columns))
    return SheetSummary(name=name, problem=str(outcome))


def _describe_unlabelled(rows: Unlabelled, prepared: Prepared, reasons: Reasons) -> RowsToPredict:
    assert rows.record is not None
    columns = []
    for name, counted in count_values(rows.frame).items():
        reason = reasons.get(name, "not_in_training")
        columns.append(describe_column(rows.frame[name], counted, reason, prepared.clock(name)))
    return RowsToPredict(
        n_rows=len(rows.frame),
        columns=columns,
        preparation=rows.record,
        mismatches=mismatches(prepared.labelled, rows.frame, with_role(reasons, "feature")),
    )
