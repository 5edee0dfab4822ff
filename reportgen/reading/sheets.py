"""Picks the right table from a file, a workbook's sheets or a DataFrame."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import InputError, choose, quoted, refusal
from reportgen.reading.files.frames import frame_table
from reportgen.reading.files.opening import TableFile
from reportgen.reading.layout.table import EmptyTable
from reportgen.reading.names import (
    find_column,
    matches,
    name_key,
)
from reportgen.reading.raw import RawTable
from reportgen.results.preparation import Source
from reportgen.settings.table import Place

Picker = Callable[[list[RawTable]], RawTable]


def read_table(place: Place, pick: Picker, keeps_totals: bool = False) -> RawTable:
    """`pick` chooses among several sheets when none is named."""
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
    found = every_table(file, place, keeps_totals).values()
    tables = [own for own in found if isinstance(own, RawTable)]
    failures = [own for own in found if isinstance(own, InputError)]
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
