"""Reads what the format rules ask about from a PDF. Lengths are in millimetres from the top left."""

import ctypes
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from reportgen.errors import refusal
from reportgen.text_files import unreadable

MM = 25.4 / 72
SIZE_SAMPLE_STEP = 7


@dataclass(frozen=True)
class Mark:
    """A run of text, or a picture."""

    left: float
    top: float
    right: float
    bottom: float
    text: str


@dataclass(frozen=True)
class Page:
    number: int
    width: float
    height: float
    text: str
    marks: list[Mark]
    sizes: Counter[float]

    def edge_line(self, side: str) -> list[Mark]:
        """The topmost or lowest line, if it lies where a header or a footer would."""
        texts = [mark for mark in self.marks if mark.text.strip()]
        if side == "head":
            first = min((mark.bottom for mark in texts), default=0)
            return [mark for mark in texts if mark.top < first and mark.bottom < 24]
        last = max((mark.top for mark in texts), default=0)
        return [mark for mark in texts if mark.bottom > last and mark.top > self.height - 32]


@dataclass(frozen=True)
class Pdf:
    pages: list[Page]
    metadata: dict[str, str]
    megabytes: float


def read_pdf(path: Path) -> Pdf:
    try:
        content = path.read_bytes()
        with pypdfium2.PdfDocument(content) as document:
            pages = [_page(number, page) for number, page in enumerate(document, 1)]
            return Pdf(pages, document.get_metadata_dict(skip_empty=True), len(content) / 1e6)
    except OSError as error:
        raise unreadable(path, error) from error
    except pypdfium2.PdfiumError as error:
        raise refusal(
            f"{path} is no readable PDF. Export your paper as a PDF without a password.",
            f"{path} 不是可读的 PDF，请把论文导出为不带密码的 PDF。",
        ) from error


def _page(number: int, page: Any) -> Page:
    (width, height), text = page.get_size(), page.get_textpage()

    def mark(box: tuple[float, ...], words: str) -> Mark:
        left, bottom, right, top = box
        return Mark(left * MM, (height - top) * MM, right * MM, (height - bottom) * MM, words)

    boxes = [text.get_rect(at) for at in range(text.count_rects())]
    marks = [mark(box, text.get_text_bounded(*box)) for box in boxes]
    marks += [
        mark(own.get_bounds(), "")
        for own in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1)
    ]
    sizes = Counter(
        _font_size(text, at)
        for at in range(0, text.count_chars(), SIZE_SAMPLE_STEP)
        if raw.FPDFText_GetUnicode(text, at) > 32
    )
    return Page(
        number, width * MM, height * MM, text.get_text_bounded().replace("\r\n", "\n"), marks, sizes
    )


def _font_size(text: Any, at: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, at, ctypes.byref(matrix))
    return round(raw.FPDFText_GetFontSize(text, at) * (matrix.a**2 + matrix.b**2) ** 0.5, 1)
