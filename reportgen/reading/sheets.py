"""Picks the right table from a file, a workbook's sheets or a DataFrame."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import InputError, choose, quoted, refusal
from reportgen.reading.files.frames import frame_table
from reportgen.reading.files.opening import TableFile
from reportgen.reading.layout.table import EmptyTable
from reportgen.reading.names import find_column, matches, name_key
from reportgen.reading.raw import RawColumn, RawTable
from reportgen.results.preparation import Source
from reportgen.settings.table import Place

Picker = Callable[[list[RawTable]], RawTable]


def read_table(place: Place, pick: Picker, keeps_totals: bool = False) -> RawTable:
    """The table at this place. `pick` chooses among several sheets when none is named."""
    data = place.data
    if isinstance(data, pd.DataFrame):
        return frame_table(data, Source(file="DataFrame", kind="frame"))
    if not isinstance(data, str | Path):
        raise refusal(
            'Give the data as a file or a DataFrame; in a study file, data = "table.xlsx".',
            '请提供数据文件或 DataFrame；在研究文件中写作 data = "table.xlsx"。',
        )
    file = TableFile(Path(data))
    if place.sheet is not None and file.sheets:
        return file.table(find_sheet(place.sheet, file.sheets), place, keeps_totals)
    return _picked(every_table(file, place, keeps_totals).values(), pick)


def _picked(outcomes: Iterable[RawTable | InputError], pick: Picker) -> RawTable:
    """Empty sheets are passed over, but a broken one may be the sheet that the user means."""
    tables = []
    empty = []
    broken = []
    for outcome in outcomes:
        if isinstance(outcome, RawTable):
            tables.append(outcome)
        elif isinstance(outcome, EmptyTable):
            empty.append(outcome)
        else:
            broken.append(outcome)
    if not tables:
        raise broken[0] if broken else empty[0]
    if len(tables) == 1 and not broken:
        return tables[0]
    try:
        return pick(tables)
    except InputError as error:
        message = f"{broken[0]}\n{error}" if broken else str(error)
        raise InputError(message) from error


def find_sheet(wanted: str, sheets: list[str]) -> str:
    """The sheet that the user means, whatever the letter case and spaces."""
    for sheet in sheets:
        if name_key(sheet) == name_key(wanted):
            return sheet
    return choose(wanted, sheets, "sheet", "工作表")


def every_table(
    file: TableFile, place: Place, keeps_totals: bool = False
) -> dict[str | None, RawTable | InputError]:
    """For each visible sheet, its table or why it has none."""
    found: dict[str | None, RawTable | InputError] = {}
    sheets: list[Any] = file.visible or file.sheets or [None]
    for sheet in sheets:
        try:
            found[sheet] = file.table(sheet, place, keeps_totals)
        except InputError as error:
            found[sheet] = error
    return found


def sheet_with_column(column: str | None) -> Picker:
    """Picks the one sheet with this column."""

    def pick(tables: list[RawTable]) -> RawTable:
        if column is not None:
            tables = _tables_with(column, tables)
            if len(tables) == 1:
                return tables[0]
        sheets = quoted(table.source.sheet for table in tables)
        raise refusal(
            f"The table could be on the sheets {sheets}. Name one with --sheet.",
            f"数据可能在工作表 {sheets} 中，请用 --sheet 指定其一。",
        )

    return pick


def _tables_with(column: str, tables: list[RawTable]) -> list[RawTable]:
    """Refuses if none of them has the column."""
    names: dict[str, RawColumn] = {}
    for table in tables:
        names.update(table.columns)
    found = matches(column, names) or [find_column(column, names)]
    return [table for table in tables if not table.columns.keys().isdisjoint(found)]
