"""Opens a text file or a workbook, and finds the table in it or on one of its sheets."""

import io
import itertools
import re
import zipfile
import zlib
from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from reportgen import limits
from reportgen.errors import InputError, refusal
from reportgen.results.preparation import Source
from reportgen.tables.delimited import Delimited
from reportgen.tables.grid import Grid, check_size
from reportgen.tables.layout import find_table
from reportgen.tables.long_files import read_in_blocks
from reportgen.tables.raw import RawTable
from reportgen.text_files import readable, unreadable

ZIP_START, OLE_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


class TableFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            limits.FILE_MEGABYTES.check(path.stat().st_size / 1e6)
            self._raw = path.read_bytes()
        except OSError as error:
            raise unreadable(path, error) from error
        # The content decides, because files are often renamed instead of converted.
        self._book = self._open_book() if self._raw.startswith((ZIP_START, OLE_START)) else None
        self.sheets: list[str] = self._book.sheet_names if self._book else []

    def table(self, sheet: str | None, header_rows: list[int] | None) -> RawTable:
        if sheet is not None:
            return find_table(self.grid(sheet), header_rows)
        file = Delimited(self._raw, self.path)
        return read_in_blocks(file, header_rows) or find_table(file.grid(file.utf8), header_rows)

    def grid(self, sheet: str) -> Grid:
        assert self._book is not None
        try:
            page = self._book.get_sheet_by_name(sheet, load_merged_cells=True)
        except CalamineError as error:
            raise self._damaged(error) from error
        bottom, right = page.end or (0, 0)
        check_size(bottom, right + 1)
        cells = np.array(page.to_python(skip_empty_area=False) or [[""]], dtype=object)
        merged = sorted((*start, *end) for start, end in page.merged_cell_ranges or [])
        return Grid(
            cells, Source(file=readable(self.path.name), kind="workbook", sheet=sheet), None, merged
        )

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
    for name in (own for own in archive.namelist() if own.startswith("xl/worksheets/sheet")):
        with archive.open(name) as sheet:
            start = sheet.read(2_000)
            rows, columns = _extent(DECLARED_CORNER.findall(start))
            # Formatting alone can make the declared range huge, so then the values decide.
            if rows * columns > limits.CELLS.most or columns > limits.COLUMNS.most:
                for chunk in itertools.chain([start], iter(lambda: sheet.read(1 << 22), b"")):
                    check_size(*_extent(FILLED_CELL.findall(chunk)))


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    last = max((letters for letters, _ in cells), key=lambda own: (len(own), own), default=b"")
    columns = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(last)))
    return max((int(row) for _, row in cells), default=0), columns
