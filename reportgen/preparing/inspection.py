"""What `inspect` shows: how a file is read and how each column would be used."""

from reportgen.errors import InputError
from reportgen.portable.pivoting import headings_of
from reportgen.preparing.composition import compose
from reportgen.preparing.describe import describe_column
from reportgen.preparing.identifiers import is_named_id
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
from reportgen.reading.layout.table import EmptyTable
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import SheetReader
from reportgen.results.data import Column, Mismatch
from reportgen.results.preparation import Preparation
from reportgen.results.record import Record
from reportgen.settings.table import TableQuestion
from reportgen.settings.workspace import Workspace

# With more broken sheets than this for each table, the workbook is refused.
MOST_BROKEN_PER_TABLE = 2
# A summary is suggested for a table of this length, with this many keys and rows for each.
LONG_TABLE_ROWS = 1_000
LEAST_KEYS = 10
LEAST_ROWS_PER_KEY = 10
SHOWN_ROWS = 5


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
    repeated_key: str | None = None
    """A column by which a long table could be summarized."""
    first_rows: list[list[str]] = []
    """Those of a named table, which has no file to look at."""


def inspect(question: TableQuestion, workspace: Workspace | None = None) -> Inspection:
    """Read and prepare a question's table as a run would, but list what is unsettled."""
    workspace = workspace or Workspace()
    other_targets = question.targets_among(workspace.questions)
    sheets, largest = _survey(question, workspace)
    if largest is not None:
        question = question.model_copy(update={"sheet": largest})
    prepared = prepare(question, workspace)
    reasons, _ = assign_reasons(prepared, question, other_targets)
    prepared = compose(prepared, reasons, question)
    unlabelled = None
    if question.names_rows_to_predict:
        unlabelled = read_unlabelled(prepared, question, workspace)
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
        repeated_key=_repeated_key(prepared, reasons),
        first_rows=_first_rows(prepared) if question.table else [],
    )


def _repeated_key(prepared: Prepared, reasons: Reasons) -> str | None:
    """The first column that names things which a long table has many rows of."""
    n_rows = len(prepared.frame)
    if n_rows < LONG_TABLE_ROWS or prepared.record.source.kind == "table":
        return None
    for name, counted in prepared.value_counts.items():
        is_key = reasons[name] == "subject" or is_named_id(name)
        repeats = LEAST_KEYS <= counted.n_distinct <= n_rows / LEAST_ROWS_PER_KEY
        if is_key and repeats and not counted.n_missing:
            return name
    return None


def _first_rows(prepared: Prepared) -> list[list[str]]:
    return prepared.frame.head(SHOWN_ROWS).apply(headings_of).fillna("").to_numpy().tolist()


def _survey(question: TableQuestion, workspace: Workspace) -> tuple[list[SheetSummary], str | None]:
    """Every sheet, and that of the largest table; nothing if the study says where to look."""
    files = question.files()
    if question.sheet or question.target or question.table or len(files) != 1:
        return [], None
    file = SheetReader(files[0], question, question.totals == "keep", workspace)
    outcomes = file.every_table()
    tables = [outcome for outcome in outcomes.values() if isinstance(outcome, RawTable)]
    failures = [outcome for outcome in outcomes.values() if isinstance(outcome, InputError)]
    if not tables:
        # Any other failure says more than that a sheet is empty.
        raise min(failures, key=_is_empty)
    broken = [failure for failure in failures if type(failure) is InputError]
    if len(broken) > MOST_BROKEN_PER_TABLE * len(tables):
        raise InputError("\n".join(map(str, broken)))
    sheets = [_describe_sheet(name, outcomes.get(name)) for name in file.sheets]
    return sheets, max(tables, key=_n_cells).source.sheet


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
