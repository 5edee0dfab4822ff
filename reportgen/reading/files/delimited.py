"""Splits a text file into cells, by the separator that fits its first lines."""

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from reportgen import limits
from reportgen.errors import refusal, say
from reportgen.reading.files.grid import Grid, check_size
from reportgen.results.preparation import Source
from reportgen.text_files import decode, readable

# On a tie the earlier wins: commas also occur inside the numbers of a semicolon file.
SEPARATORS = "\t;|,，； "
SNIFFED_LINES = 200
SNIFFED_CHARACTERS = 2_000
COUNTED_BYTES_AT_ONCE = 2**19
# For each format: how it starts, and what to call it in English and in Chinese.
MARKUP = {
    "HTML": (
        r"(<\?xml[^>]*>\s*)?<(!doctype|!--|(html|head|body|meta|style|table|div|script)\b)|MIME-Version:",
        "a web page",
        "网页",
    ),
    "XML": (r"<\?xml", "a document", "文档"),
    "PDF": ("%PDF", "a document", "文档"),
}
LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|.+")


class DelimitedFile:
    """A text file as UTF-8, with its encoding, its separator and its usual number of fields."""

    def __init__(self, raw: bytes, path: Path, encoding: str | None = None) -> None:
        n_lines = count_bytes(raw, "\n")
        limits.ROWS.check(n_lines - 1)
        self.path = path
        text, self.encoding = decode(raw, path, encoding)
        if self.encoding == "utf_8":
            self.utf8 = raw.removeprefix(codecs.BOM_UTF8)
        else:
            self.utf8 = text.encode()
        _check_is_plain_text(text, path)
        first_lines = itertools.islice(LINE.finditer(self.utf8), SNIFFED_LINES)
        head = [line[0].decode() for line in first_lines]
        with self._explained():
            self.separator = max(SEPARATORS, key=partial(_regularity, head))
            self.width = _usual_width(head, self.separator)[0]
        check_size(n_lines - 1, self.width)

    def records(self, lines: bytes, strict: bool = False) -> Iterator[list[str]]:
        """The fields of each of these lines. `strict` fails on quotes that do not pair up."""
        stream = io.TextIOWrapper(io.BytesIO(lines), "utf-8", newline="")
        return _records(stream, self.separator, strict)

    def grid(self, lines: bytes) -> Grid:
        """These lines of the file as cells, with short lines padded."""
        with self._explained():
            cells, widths = _padded(self.records(lines))
            if b'"' in lines and len(cells) < lines.rstrip().count(b"\n") + 1:
                _check_quotes(cells, self.separator)
        source = Source(
            file=readable(self.path.name),
            kind="text",
            encoding=self.encoding,
            separator=self.separator,
            width=cells.shape[1],
        )
        return Grid(cells, source, widths)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except csv.Error as error:
            raise refusal(
                f'{self.path.name} cannot be read as a table ({error}). Look for an unclosed ".',
                f'{self.path.name} 无法按表格读取（{error}），请检查是否有未闭合的引号 "。',
            ) from error


def _check_is_plain_text(text: str, path: Path) -> None:
    """Web sites offer their pages for download under the name of a workbook."""
    for kind, (start, english, chinese) in MARKUP.items():
        if re.match(rf"\s*(?:{start})", text[:SNIFFED_CHARACTERS], re.IGNORECASE):
            raise refusal(
                f"{path.name} is {english} ({kind}), whatever its name says. "
                "Open it in Excel and save it as .xlsx.",
                f"{path.name} 实际上是{chinese}（{kind}），请用 Excel 打开后另存为 .xlsx。",
            )


def count_bytes(data: bytes, character: str) -> int:
    """How often an ASCII character occurs. Three times as fast as bytes.count."""
    codes = np.frombuffer(data, np.uint8)
    pieces = np.array_split(codes, len(codes) // COUNTED_BYTES_AT_ONCE + 1)
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def _records(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _check_quotes(cells: np.ndarray, separator: str) -> None:
    """An unclosed quote makes one cell of the lines after it."""
    if separator == " ":
        return
    line = 1
    for record in cells:
        inner = []
        for cell in record:
            if "\n" in cell:
                inner += cell.split("\n")[1:]
        n_like_rows = sum(text.count(separator) == len(record) - 1 for text in inner)
        # In a narrow table, a single line can look like a row by chance.
        least_width = 4 if n_like_rows == 1 else 2
        if n_like_rows > len(inner) / 3 and len(record) >= least_width:
            raise csv.Error(
                say(f"line {line} runs on into the next", f"第 {line} 行与后面的行连成了一格")
            )
        line += 1 + len(inner)


def _usual_width(lines: list[str], separator: str) -> tuple[int, int]:
    """The commonest number of fields above one, and how many lines have it."""
    widths = Counter(len(record) for record in _records(lines, separator) if len(record) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _regularity(lines: list[str], separator: str) -> float:
    _, n_lines = _usual_width(lines, separator)
    # Titles and names hold spaces too, so a space must fit far better than any other separator.
    return n_lines / 2 if separator == " " else n_lines


def _padded(records: Iterable[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """The records as a rectangle, and the length of each."""
    cells: list[str] = []
    counts = []
    for record in records:
        cells += record
        counts.append(len(record))
    widths = np.array(counts or [0])
    widest = int(widths.max())
    check_size(len(widths) - 1, widest)
    grid = np.full((len(widths), max(widest, 1)), "", dtype=np.object_)
    grid[np.arange(grid.shape[1]) < widths[:, None]] = np.fromiter(cells, object, len(cells))
    return grid, widths
