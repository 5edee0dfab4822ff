"""Picks the right table from a file, a workbook's sheets or a DataFrame."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen import limits
from reportgen.errors import InputError, choose, quoted, refusal
from reportgen.results.preparation import Source
from reportgen.tables.files import TableFile
from reportgen.tables.layout import EmptyTable
from reportgen.tables.names import (
    column_letter,
    find_column,
    matches,
    name_key,
    numbered_apart,
    tidy,
)
from reportgen.tables.raw import Cells, RawColumn, RawTable

Picker = Callable[[list[RawTable]], RawTable]


def read_table(data: Any, sheet: str | None, header: list[int] | None, pick: Picker) -> RawTable:
    """`pick` chooses among several sheets when none is named."""
    if isinstance(data, pd.DataFrame):
        return frame_table(data)
    if not isinstance(data, str | Path):
        raise refusal(
            'Give the data as a file or a DataFrame; in a study file, data = "table.xlsx".',
            '请提供数据文件或 DataFrame；在研究文件中写作 data = "table.xlsx"。',
        )
    file = TableFile(Path(data))
    if sheet is not None and file.sheets:
        return file.table(find_sheet(sheet, file.sheets), header)
    tables, failures = _every_table(file, header)
    if not tables:
        raise min(failures, key=lambda failure: isinstance(failure, EmptyTable))
    broken = [failure for failure in failures if not isinstance(failure, EmptyTable)]
    try:
        return pick(tables) if len(tables) > 1 or broken else tables[0]
    except InputError as error:
        raise InputError("\n".join(str(each) for each in [*broken[:1], error])) from error


def find_sheet(wanted: str, sheets: list[str]) -> str:
    same = [sheet for sheet in sheets if name_key(sheet) == name_key(wanted)]
    return same[0] if same else choose(wanted, sheets, "sheet", "工作表")


def _every_table(
    file: TableFile, header: list[int] | None
) -> tuple[list[RawTable], list[InputError]]:
    tables, failures = [], []
    sheets: list[Any] = file.sheets or [None]
    for sheet in sheets:
        try:
            tables.append(file.table(sheet, header))
        except InputError as error:
            failures.append(error)
    return tables, failures


def having(column: str | None) -> Picker:
    """Picks the one sheet with this column."""

    def pick(tables: list[RawTable]) -> RawTable:
        if column is not None:
            names = list(dict.fromkeys(name for table in tables for name in table.columns))
            found = matches(column, names) or [find_column(column, names)]
            tables = [table for table in tables if not table.columns.keys().isdisjoint(found)]
        if len(tables) == 1 and column is not None:
            return tables[0]
        sheets = quoted(table.source.sheet for table in tables)
        raise refusal(
            f"The table could be on the sheets {sheets}. Name one with --sheet.",
            f"数据可能在工作表 {sheets} 中，请用 --sheet 指定其一。",
        )

    return pick


def frame_table(frame: pd.DataFrame) -> RawTable:
    limits.ROWS.check(len(frame))
    limits.COLUMNS.check(frame.shape[1])
    limits.CELLS.check(frame.size)
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.dropna(how="all")
    if frame.empty:
        raise refusal("The DataFrame has no rows of data.", "DataFrame 中没有数据行。")
    parts = (label if isinstance(label, tuple) else (label,) for label in frame.columns)
    labels = [tidy(" ".join(map(tidy, part))) for part in parts]
    names = numbered_apart(label or f"({column_letter(at)})" for at, label in enumerate(labels))
    columns = {name: frame_cells(frame.iloc[:, at]) for at, name in enumerate(names)}
    source = Source(file="DataFrame", kind="frame", last_row=len(frame), n_rows=len(frame))
    positions = {name: at for at, name in enumerate(names)}
    return RawTable(columns, positions, np.arange(1, len(frame) + 1), source)


def frame_cells(column: pd.Series) -> RawColumn:
    too_long = column.dtype.kind in "iu" and (column.abs() >= 10**16).any()
    if too_long:
        return Cells(column.astype("str").fillna("").to_numpy(object))
    if column.dtype.kind in "iuf":
        return Cells(column.to_numpy(float, na_value=np.nan))
    return Cells(column.astype(object).where(column.notna(), "").to_numpy(object))
