"""Picks the right table from a file, a workbook's sheets or a DataFrame."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.errors import InputError, choose, quoted, refusal
from reportgen.reading.files.frames import frame_table
from reportgen.reading.files.opening import TableFile
from reportgen.reading.layout.table import EmptyTable, where_is
from reportgen.reading.names import find_column, fits_pattern, matches, name_key
from reportgen.reading.raw import RawColumn, RawTable
from reportgen.results.preparation import Source
from reportgen.settings.base import as_list
from reportgen.settings.steps import Place
from reportgen.settings.workspace import Workspace

Picker = Callable[[list[RawTable]], RawTable]


def read_tables(
    place: Place, pick: Picker, keeps_totals: bool, workspace: Workspace
) -> list[RawTable]:
    """The tables at this place. `pick` chooses among a workbook's sheets when none is named."""
    sources = place.sources()
    if not sources or not all(isinstance(data, pd.DataFrame | Path) for data in sources):
        raise refusal(
            'Give the data as a file or a DataFrame; in a study file, data = "table.xlsx".',
            '请提供数据文件或 DataFrame；在研究文件中写作 data = "table.xlsx"。',
        )
    tables = []
    for data in sources:
        if isinstance(data, pd.DataFrame):
            source = Source(file="DataFrame", kind="frame", file_number=workspace.file_number(data))
            tables.append(frame_table(data, source))
        else:
            tables += SheetReader(data, place, keeps_totals, workspace).tables(pick)
    places = [(table.source.file_number, table.source.sheet) for table in tables]
    for table, where in zip(tables, places, strict=True):
        if places.count(where) > 1:
            raise refusal(
                f"{where_is(table.source)} is named twice, which would double its rows.",
                f"{where_is(table.source)} 被指定了两次，其各行会重复计入。",
            )
    return tables


@dataclass
class SheetReader:
    """Reads the tables of one file. What the study has read before is not read again."""

    path: Path
    place: Place
    keeps_totals: bool
    workspace: Workspace

    @cached_property
    def _file(self) -> TableFile:
        return TableFile(self.path)

    @property
    def sheets(self) -> list[str]:
        """All sheets of a workbook; none for another file."""
        return self.workspace.once(("sheets", self.path.resolve()), lambda: self._file.sheets)

    @property
    def visible(self) -> list[str]:
        """The sheets that are not hidden."""
        return self.workspace.once(("visible", self.path.resolve()), lambda: self._file.visible)

    def tables(self, pick: Picker) -> list[RawTable]:
        """The tables on the sheets that the study names, or else the one that `pick` chooses."""
        if self.place.sheet is None or not self.sheets:
            return [_picked(self.every_table().values(), pick)]
        tables = []
        for wanted in as_list(self.place.sheet):
            fitting = [sheet for sheet in self.visible if fits_pattern(sheet, wanted)]
            for sheet in fitting or [find_sheet(wanted, self.sheets)]:
                outcome = self._outcome(sheet)
                if isinstance(outcome, RawTable):
                    tables.append(outcome)
                elif len(fitting) < 2 or not isinstance(outcome, EmptyTable):
                    raise outcome
        return tables or [_picked(self.every_table().values(), pick)]

    def every_table(self) -> dict[str | None, RawTable | InputError]:
        """For each visible sheet, its table or why it has none."""
        sheets: list[Any] = self.visible or self.sheets or [None]
        return {sheet: self._outcome(sheet) for sheet in sheets}

    def _outcome(self, sheet: str | None) -> RawTable | InputError:
        place = self.place
        how = (str(place.header), place.range, place.encoding, self.keeps_totals)
        return self.workspace.once((self.path.resolve(), sheet, how), partial(self._read, sheet))

    def _read(self, sheet: str | None) -> RawTable | InputError:
        try:
            table = self._file.table(sheet, self.place, self.keeps_totals)
        except InputError as error:
            return error
        number = self.workspace.file_number(self.path)
        return replace(table, source=table.source.model_copy(update={"file_number": number}))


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
