"""Opens a text file or a workbook as grids of untyped cells."""

import csv
import io
import itertools
import re
import zipfile
import zlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook

from reportgen import limits
from reportgen.errors import InputError, refusal, say
from reportgen.results.preparation import Source
from reportgen.text_files import decode, readable, unreadable

ZIP_START, OLE_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# On a tie the earlier wins: commas also occur inside the numbers of a semicolon file.
SEPARATORS = "\t;|,，； "
SNIFFED_LINES = 200
DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]+)(\d+)')
FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


@dataclass(frozen=True)
class Grid:
    """Cells in their places; an empty cell is ""."""

    cells: np.ndarray
    source: Source
    widths: np.ndarray | None = None
    """Fields on each line of a text file."""
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)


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

    def grid(self, sheet: str | None) -> Grid:
        if self._book is None or sheet is None:
            return _text_grid(self._raw, self.path)
        try:
            page = self._book.get_sheet_by_name(sheet, load_merged_cells=True)
        except CalamineError as error:
            raise self._damaged(error) from error
        bottom, right = page.end or (0, 0)
        _check_size(bottom, right + 1)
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


def _check_size(rows: int, columns: int) -> None:
    limits.ROWS.check(rows)
    limits.COLUMNS.check(columns)
    limits.CELLS.check(rows * columns)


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
                    _check_size(*_extent(FILLED_CELL.findall(chunk)))


def _extent(cells: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    last = max((letters for letters, _ in cells), key=lambda own: (len(own), own), default=b"")
    columns = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(last)))
    return max((int(row) for _, row in cells), default=0), columns


def _text_grid(raw: bytes, path: Path) -> Grid:
    limits.ROWS.check(raw.count(b"\n") - 1)
    text, encoding = decode(raw, path)
    if re.match(r"\s*(<(!doctype|html|table|\?xml)|%PDF)", text, re.IGNORECASE):
        raise refusal(
            f"{path.name} is a web page or a document. Open it in Excel and save it as .xlsx.",
            f"{path.name} 是网页或文档，请用 Excel 打开后另存为 .xlsx。",
        )
    stream = io.StringIO(text, newline="")
    try:
        head = list(itertools.islice(stream, SNIFFED_LINES))
        separator = max(SEPARATORS, key=lambda candidate: _regularity(head, candidate))
        _check_size(text.count("\n") - 1, _usual_width(head, separator)[0])
        stream.seek(0)
        cells, widths = _read_records(stream, separator)
        if '"' in text and len(cells) < text.rstrip().count("\n") + 1:
            _check_quotes(cells, separator)
    except csv.Error as error:
        raise refusal(
            f'{path.name} cannot be read as a table ({error}). Look for an unclosed ".',
            f'{path.name} 无法按表格读取（{error}），请检查是否有未闭合的引号 "。',
        ) from error
    source = Source(
        file=readable(path.name),
        kind="text",
        encoding=encoding,
        separator=separator,
        width=cells.shape[1],
    )
    return Grid(cells, source, widths)


def _check_quotes(cells: np.ndarray, separator: str) -> None:
    """An unclosed quote makes one cell of the lines after it."""
    line = 1
    for record in cells:
        inner = [own for cell in record if "\n" in cell for own in cell.split("\n")[1:]]
        swallowed = sum(own.count(separator) == len(record) - 1 for own in inner)
        if (
            swallowed > len(inner) / 3
            and len(record) > 1 + 2 * (swallowed == 1)
            and separator != " "
        ):
            raise csv.Error(
                say(f"line {line} runs on into the next", f"第 {line} 行与后面的行连成了一格")
            )
        line += 1 + len(inner)


def _usual_width(lines: list[str], separator: str) -> tuple[int, int]:
    """The commonest number of fields above one, and how many lines have it."""
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    widths = Counter(len(record) for record in records if len(record) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _regularity(lines: list[str], separator: str) -> float:
    # Titles and names hold spaces too, so a space must fit far better than any other separator.
    return _usual_width(lines, separator)[1] * (0.5 if separator == " " else 1)


def _read_records(stream: io.StringIO, separator: str) -> tuple[np.ndarray, np.ndarray]:
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    cells: list[str] = []
    counts = []
    for record in reader:
        cells += record
        counts.append(len(record))
    widths = np.array(counts or [0])
    _check_size(len(widths) - 1, widths.max())
    grid = np.full((len(widths), max(widths.max(), 1)), "", dtype=object)
    grid[np.arange(grid.shape[1]) < widths[:, None]] = np.fromiter(cells, object, len(cells))
    return grid, widths
