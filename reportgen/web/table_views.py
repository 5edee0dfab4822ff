"""What the page shows of a table. These run in a helper process."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.language.notes import reading_notes, shown_value
from reportgen.portable.columns import column_type, numbers_of
from reportgen.portable.pivoting import headings_of
from reportgen.preparing.inspection import inspect
from reportgen.preparing.steps import prepare
from reportgen.reading.raw import RawTable
from reportgen.reading.sheets import SheetReader
from reportgen.results.data import UNUSED_ROLES, Column
from reportgen.settings.base import Question
from reportgen.settings.steps import Place
from reportgen.settings.table import TableQuestion
from reportgen.settings.workspace import Workspace
from reportgen.study import READING_KEYS, read_toml, study_from, validated
from reportgen.web.project import Project

N_BARS = 12
N_SHOWN_ROWS = 8


def sheets_in(project: Project, name: str) -> dict[str, str | None]:
    """Each sheet of a file, and why it is no table, if so. A file without sheets has the name ""."""
    reader = SheetReader(project.path(name), Place(), False, Workspace())
    outcomes = reader.every_table().items()
    return {
        sheet or "": None if isinstance(table, RawTable) else str(table)
        for sheet, table in outcomes
    }


def _tables_behind(steps: dict[str, Any], tables: dict[str, Any]) -> dict[str, Any]:
    """Those that the steps use, so that an unfinished table elsewhere hides no other."""
    needed: dict[str, Any] = {}
    for place in (steps, *steps.get("join", [])):
        name = place.get("table")
        if name in tables:
            others = {key: table for key, table in tables.items() if key != name}
            needed |= {name: tables[name]} | _tables_behind(tables[name], others)
    return needed


def _question_for(project: Project, name: str | None) -> tuple[TableQuestion, Workspace]:
    """A table is shown without regard to the questions, which may be unfinished."""
    values = read_toml(project.study)
    shared = {key: values[key] for key in ("data", *READING_KEYS) if key in values}
    tables = values.get("tables", {})
    needed = _tables_behind(values if name is None else {"table": name}, tables)
    study = study_from(shared | {"tables": needed})
    question = TableQuestion(table=name)
    if name is None:
        question = validated(
            TableQuestion, {key: values[key] for key in TableQuestion.model_fields if key in values}
        )
    for path in [*study.inputs, *question.inputs()]:
        project.checked(path)
    named = [Question(name=own["name"]) for own in values.get("questions", []) if "name" in own]
    return question, replace(study.workspace(), questions=named)


def table_view(project: Project, name: str | None) -> dict[str, Any]:
    """How a named table is read; or, without a name, the one at the top of the study."""
    question, workspace = _question_for(project, name)
    seen = inspect(question, workspace)
    if seen.sheets:
        question = question.model_copy(update={"sheet": seen.preparation.source.sheet})
    frame = prepare(question, workspace).frame
    shown = [column for column in seen.columns if column.name in frame]
    used = [column.name for column in shown if column.role not in UNUSED_ROLES]
    source = (seen.preparation.source.made or seen.preparation).source
    cells = frame[[column.name for column in shown]].head(N_SHOWN_ROWS).apply(_as_shown)
    return {
        "n_rows": seen.n_rows,
        "header_rows": source.header_rows,
        "notes": list(reading_notes(seen.preparation, used)),
        "questions": seen.questions,
        "columns": [_column_view(column, frame[column.name]) for column in shown],
        "rows": cells.fillna("").to_numpy().tolist(),
    }


def _as_shown(column: pd.Series) -> pd.Series:
    if column_type(column) == "number":
        column = column.map(lambda value: value if value % 1 == 0 else float(f"{value:.8g}"))
    return headings_of(column)


def _column_view(column: Column, values: pd.Series) -> dict[str, Any]:
    known = values.dropna()
    if column_type(values) == "category" or known.empty:
        counts = known.value_counts().head(N_BARS)
        bars, span = counts.tolist(), ", ".join(map(str, counts.index[:3]))
    else:
        numbers = numbers_of(known)
        # Halves, since the range of huge numbers could overflow.
        shares = (numbers / 2 - numbers.min() / 2) / (np.ptp(numbers / 2) or 1)
        bars = np.histogram(shares, N_BARS, (0, 1))[0].tolist()
        span = " – ".join(shown_value(column, end) for end in (numbers.min(), numbers.max()))
    facts = column.model_dump(include={"name", "type", "reason", "n_missing", "n_distinct"})
    return facts | {"is_used": column.role not in UNUSED_ROLES, "bars": bars, "span": span}
