"""Splits a text file into cells, by the separator that fits its first lines."""

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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


class Delimited:
    def __init__(self, raw: bytes, path: Path, encoding: str | None = None) -> None:
        n_lines = count_bytes(raw, "\n")
        limits.ROWS.check(n_lines - 1)
        self.path = path
        text, self.encoding = decode(raw, path, encoding)
        self.utf8 = raw.removeprefix(codecs.BOM_UTF8) if self.encoding == "utf_8" else text.encode()
        _check_is_plain_text(text, path)
        head = [
            line[0].decode() for line in itertools.islice(LINE.finditer(self.utf8), SNIFFED_LINES)
        ]
        with self._explained():
            self.separator = max(SEPARATORS, key=lambda candidate: _regularity(head, candidate))
            self.width = _usual_width(head, self.separator)[0]
        check_size(n_lines - 1, self.width)

    def records(self, lines: bytes, strict: bool = False) -> Iterator[list[str]]:
        return _records(
            io.TextIOWrapper(io.BytesIO(lines), "utf-8", newline=""), self.separator, strict
        )

    def grid(self, lines: bytes) -> Grid:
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
        if re.match(rf"\s*(?:{start})", text[:2000], re.IGNORECASE):
            raise refusal(
                f"{path.name} is {english} ({kind}), whatever its name says. "
                "Open it in Excel and save it as .xlsx.",
                f"{path.name} 实际上是{chinese}（{kind}），请用 Excel 打开后另存为 .xlsx。",
            )


def count_bytes(data: bytes, character: str) -> int:
    """Three times as fast as bytes.count, and other threads can run meanwhile."""
    codes = np.frombuffer(data, np.uint8)
    pieces = np.array_split(codes, len(codes) // 2**19 + 1)
    return sum(int(np.count_nonzero(piece == ord(character))) for piece in pieces)


def _records(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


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
    widths = Counter(len(record) for record in _records(lines, separator) if len(record) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _regularity(lines: list[str], separator: str) -> float:
    # Titles and names hold spaces too, so a space must fit far better than any other separator.
    return _usual_width(lines, separator)[1] * (0.5 if separator == " " else 1)


def _padded(records: Iterable[list[str]]) -> tuple[np.ndarray, np.ndarray]:
    """The records as a rectangle, and the length of each."""
    cells: list[str] = []
    counts = []
    for record in records:
        cells += record
        counts.append(len(record))
    widths = np.array(counts or [0])
    check_size(len(widths) - 1, widths.max())
    grid = np.full((len(widths), max(widths.max(), 1)), "", dtype=object)
    grid[np.arange(grid.shape[1]) < widths[:, None]] = np.fromiter(cells, object, len(cells))
    return grid, widths
