"""Builds one raw table of several, or a long one of a wide one, before any cell is typed.

Typing afterwards gives all the cells of a column one type, one unit and one spelling.
"""

import re
from pathlib import PurePath

import numpy as np

from reportgen import limits
from reportgen.errors import quoted, refusal
from reportgen.reading.layout.table import where_is
from reportgen.reading.names import name_key, pick_columns
from reportgen.reading.raw import Cells, RawColumn, RawTable, Stacked
from reportgen.results.preparation import Part, Source
from reportgen.results.reshaping import Melted
from reportgen.settings.steps import Melt

# Such as W001, 2020年, and 1906* with its mark of a footnote.
NUMBERED_NAME = re.compile(r"(?P<before>\D*)(?P<number>\d+)(?P<after>\D*?)[*†‡]*")
LEAST_NUMBERED_COLUMNS = 3


def stack(tables: list[RawTable], source_column: str | None, decimal: str) -> RawTable:
    """The tables under each other, with their columns matched by name."""
    spellings: dict[str, str] = {}
    renamed = [_respelt(table, spellings) for table in tables]
    _check_shared_columns(renamed)
    names = dict.fromkeys(name for table in renamed for name in table.columns)
    check_size(sum(len(table.rows) for table in tables), len(names))
    columns: dict[str, RawColumn] = {}
    for name in names:
        columns[name] = Stacked([table.columns.get(name) or _same("", table) for table in renamed])
    labels = _labels(tables)
    if source_column is not None:
        _check_new_names([source_column], list(names))
        columns[source_column] = Stacked(list(map(_same, labels, tables, strict=True)))
    parts = []
    for table, label in zip(renamed, labels, strict=True):
        parts.append(Part(source=table.source, positions=table.positions, label=label))
    first = tables[0].source
    source = Source(
        file=first.file,
        sheet=first.sheet if len(tables) == 1 else None,
        file_number=first.file_number,
        kind="parts",
        decimal=decimal,
        parts=parts,
        source_column=source_column,
    )
    return _numbered_anew(columns, np.concatenate([table.rows for table in tables]), source)


def _respelt(table: RawTable, spellings: dict[str, str]) -> RawTable:
    """A name that differs from an earlier table's only in letter case or spaces takes its form."""
    names = [spellings.setdefault(name_key(name), name) for name in table.columns]
    if len(set(names)) < len(names):
        return table  # It has both a and A, so here the case matters.
    return table.with_names(names)


def _check_shared_columns(tables: list[RawTable]) -> None:
    first, *others = tables
    for other in others:
        n_shared = len(first.columns.keys() & other.columns.keys())
        if 2 * n_shared < min(len(first.columns), len(other.columns)):
            raise refusal(
                f"{where_is(other.source)} cannot be stacked under {where_is(first.source)}: it "
                f"has the columns {quoted(other.columns)}, and not {quoted(first.columns)}.",
                f"{where_is(other.source)} 无法拼接在 {where_is(first.source)} 之下：它的列是 "
                f"{quoted(other.columns)}，而不是 {quoted(first.columns)}。",
            )


def _labels(tables: list[RawTable]) -> list[str]:
    """The least that tells the tables apart: their sheets, their files, or both."""
    sheets = [table.source.sheet or "" for table in tables]
    files = [PurePath(table.source.name).stem for table in tables]
    both = [f"{file} {sheet}".strip() for file, sheet in zip(files, sheets, strict=True)]
    is_one_file = len(set(files)) == 1
    for labels in (sheets if is_one_file else files, both):
        if all(labels) and len(set(labels)) == len(tables):
            return labels
    return [f"{label} {number}" for number, label in enumerate(both, 1)]


def _same(text: str, table: RawTable) -> RawColumn:
    """A column with this text in each of the table's rows."""
    return Cells(np.full(len(table.rows), text, dtype=object))


def _check_new_names(new: list[str], names: list[str]) -> None:
    for position, name in enumerate(new):
        if name in names or name in new[:position]:
            raise refusal(
                f"There is already a column “{name}”. Give the new one another name.",
                f"已有名为“{name}”的列，请为新列另取名称。",
            )


def _numbered_anew(columns: dict[str, RawColumn], in_files: np.ndarray, source: Source) -> RawTable:
    n_rows = len(in_files)
    positions = {name: position for position, name in enumerate(columns)}
    source = source.model_copy(update={"n_rows": n_rows, "last_row": n_rows})
    return RawTable(columns, positions, np.arange(1, n_rows + 1), source, in_files)


def melt(table: RawTable, step: Melt) -> RawTable:
    """A row for each cell of the melted columns, column after column. `table` is from `stack`."""
    picked = pick_columns(step.columns, table.columns)
    melted = [name for name in table.columns if name in picked]
    kept = [name for name in table.columns if name not in picked]
    _check_new_names([step.name, step.value], list(table.columns))
    check_size(len(table.rows) * len(melted), len(kept) + 2)
    labels = _numbers_in(melted) or dict(zip(melted, melted, strict=True))
    columns: dict[str, RawColumn] = {}
    for name in kept:
        columns[name] = Stacked([table.columns[name]] * len(melted))
    columns[step.name] = Stacked([_same(label, table) for label in labels.values()])
    columns[step.value] = Stacked([table.columns[name] for name in melted])
    record = Melted(labels=labels, name=step.name, value=step.value, n_rows_before=len(table.rows))
    source = table.source.model_copy(update={"melted": record})
    assert table.rows_in_files is not None
    return _numbered_anew(columns, np.tile(table.rows_in_files, len(melted)), source)


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table that would be larger than any file may be."""
    limits.ROWS.check(n_rows)
    limits.COLUMNS.check(n_columns)
    limits.CELLS.check(n_rows * n_columns)


def _numbers_in(names: list[str]) -> dict[str, str]:
    """The number in each name, if the names differ in nothing else."""
    numbers = {}
    surroundings = set()
    for name in names:
        found = NUMBERED_NAME.fullmatch(name)
        # In T-3 the dash may be a minus sign or a hyphen.
        if found is None or found["before"].rstrip().endswith(("-", "−", "–")):
            return {}
        numbers[name] = str(int(found["number"]))
        surroundings.add((found["before"], found["after"]))
    are_distinct = len(set(numbers.values())) == len(names)
    if len(surroundings) == 1 and are_distinct and len(names) >= LEAST_NUMBERED_COLUMNS:
        return numbers
    return {}
