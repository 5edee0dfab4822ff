"""Opens a table's file by its content, and finds the table in it or on one of its sheets."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reportgen import limits
from reportgen.errors import InputError, refusal
from reportgen.portable.files import short_digest
from reportgen.reading.files import frames, open_document
from reportgen.reading.files.archives import ZIP_START, unpacked
from reportgen.reading.files.delimited import DelimitedFile
from reportgen.reading.files.grid import Grid, check_size
from reportgen.reading.files.long_files import read_in_blocks
from reportgen.reading.layout.table import find_table
from reportgen.reading.names import column_position
from reportgen.reading.raw import RawTable
from reportgen.results.preparation import Source
from reportgen.settings.steps import Place
from reportgen.text_files import readable, unreadable

OLE_START = b"\xd0\xcf\x11\xe0"
DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
# The declared range stands this near to the start of a sheet's XML.
SHEET_HEAD_BYTES = 2_000
CHUNK_BYTES = 2**22


class TableFile:
    """A file with a table. `sheets` names a workbook's sheets, and is empty for other files."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            limits.FILE_MEGABYTES.check(path.stat().st_size / 1e6)
            content = path.read_bytes()
            self._unpacked = unpacked(content, path)
        except OSError as error:
            raise unreadable(path, error) from error
        self._digest = short_digest(content)
        self._raw = self._unpacked.content
        self._book: CalamineWorkbook | None = None
        self.sheets: list[str] = []
        self.hidden: list[str] = []
        # The content decides, because files are often renamed instead of converted.
        if self._raw.startswith((ZIP_START, OLE_START)):
            self._book = self._open_book()
            for sheet in self._book.sheets_metadata:
                if sheet.typ != SheetTypeEnum.WorkSheet:
                    continue
                self.sheets.append(sheet.name)
                if sheet.visible != SheetVisibleEnum.Visible:
                    self.hidden.append(sheet.name)

    @property
    def visible(self) -> list[str]:
        """A hidden sheet is an old draft or a scratch pad, and is read only when it is named."""
        return [name for name in self.sheets if name not in self.hidden]

    def table(self, sheet: str | None, place: Place, keeps_totals: bool = False) -> RawTable:
        """The table on this sheet; or with None, that of a file without sheets."""
        table = self._find_table(sheet, place, keeps_totals)
        facts = {
            "packing": self._unpacked.packing,
            "member": self._unpacked.member,
            "digest": self._digest,
        }
        return replace(table, source=table.source.model_copy(update=facts))

    def _find_table(self, sheet: str | None, place: Place, keeps_totals: bool) -> RawTable:
        if sheet is not None:
            return find_table(self.grid(sheet), place, keeps_totals)
        kind = frames.file_kind(self._raw)
        if kind:
            return frames.file_table(self._raw, self.path, kind)
        file = DelimitedFile(self._raw, self.path, place.encoding)
        table = read_in_blocks(file, place, keeps_totals)
        return table or find_table(file.grid(file.utf8), place, keeps_totals)

    def grid(self, sheet: str) -> Grid:
        """All cells of a workbook's sheet, with its merged ranges."""
        assert self._book is not None
        is_open_document = open_document.is_spreadsheet(self._raw)
        try:
            page = self._book.get_sheet_by_name(sheet, load_merged_cells=not is_open_document)
        except CalamineError as error:
            raise self._damaged(error) from error
        bottom, right = page.end or (0, 0)
        check_size(bottom, right + 1)
        cells = np.array(page.to_python(skip_empty_area=False) or [[""]], dtype=object)
        if is_open_document:
            merged = open_document.merged_ranges(self._raw, sheet)
        else:
            merged = sorted((*start, *end) for start, end in page.merged_cell_ranges or [])
        source = Source(file=readable(self.path.name), kind="workbook", sheet=sheet)
        return Grid(cells, source, merged=merged)

    def _open_book(self) -> CalamineWorkbook:
        try:
            if self._raw.startswith(ZIP_START):
                _check_packed(zipfile.ZipFile(io.BytesIO(self._raw)))
            return CalamineWorkbook.from_filelike(io.BytesIO(self._raw))
        except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> InputError:
        return refusal(
            f"{self.path.name} is damaged, protected by a password, or no workbook ({error}). "
            "Open it in Excel and save it again as .xlsx without a password.",
            f"{self.path.name} 已损坏、设有密码或不是工作簿（{error}）。"
            "请用 Excel 打开，去掉密码后另存为 .xlsx。",
        )


def _check_packed(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray value far out could exhaust memory."""
    limits.UNPACKED_MEGABYTES.check(sum(item.file_size for item in archive.infolist()) / 1e6)
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/sheet"):
            continue
        with archive.open(name) as sheet:
            chunk = sheet.read(SHEET_HEAD_BYTES)
            rows, columns = _extent(DECLARED_CORNER.findall(chunk))
            # Formatting alone can make the declared range huge, so then the values decide.
            if rows * columns > limits.CELLS.most or columns > limits.COLUMNS.most:
                while chunk:
                    check_size(*_extent(FILLED_CELL.findall(chunk)))
                    chunk = sheet.read(CHUNK_BYTES)


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    """The rows and columns that it takes to hold these cells, each given as letters and digits."""
    if not cells:
        return 0, 0
    n_rows = max(int(row) for _, row in cells)
    columns = {letters for letters, _ in cells}
    return n_rows, max(column_position(letters.decode()) for letters in columns) + 1
