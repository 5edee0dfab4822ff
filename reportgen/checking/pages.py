"""Reads what the format rules ask about from a PDF. Lengths are in millimetres from the top left."""

import ctypes
from collections import Counter
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from reportgen.errors import refusal
from reportgen.text_files import unreadable

MM_PER_POINT = 25.4 / 72
# How far from the top a header may reach, and how far from the bottom a footer.
HEADER_DEPTH = 24
FOOTER_DEPTH = 32
# The font size is looked up for one character in so many.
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
    """One page, numbered from 1, and what is printed on it."""

    number: int
    width: float
    height: float
    text: str
    marks: list[Mark]
    sizes: Counter[float]
    """How many of the sampled characters have each font size, in points."""

    def edge_line(self, side: str) -> list[Mark]:
        """The topmost or lowest line, if it lies where a header (`head`) or a footer would."""
        texts = [mark for mark in self.marks if mark.text.strip()]
        if side == "head":
            first_bottom = min((mark.bottom for mark in texts), default=0)
            line = [mark for mark in texts if mark.top < first_bottom]
            return [mark for mark in line if mark.bottom < HEADER_DEPTH]
        last_top = max((mark.top for mark in texts), default=0)
        line = [mark for mark in texts if mark.bottom > last_top]
        return [mark for mark in line if mark.top > self.height - FOOTER_DEPTH]

    def edge_text(self, side: str) -> str:
        """The words of the header or the footer, from left to right."""
        marks = sorted(self.edge_line(side), key=attrgetter("left"))
        return "".join(mark.text for mark in marks)


@dataclass(frozen=True)
class Pdf:
    """A document's pages, properties and size."""

    pages: list[Page]
    metadata: dict[str, str]
    megabytes: float


def read_pdf(path: Path) -> Pdf:
    """Measure every page of a file; one that is no readable PDF is refused."""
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
    width, height = page.get_size()
    text = page.get_textpage()
    marks = []
    for position in range(text.count_rects()):
        box = text.get_rect(position)
        marks.append(_mark(box, height, text.get_text_bounded(*box)))
    for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        marks.append(_mark(picture.get_bounds(), height, ""))
    return Page(
        number=number,
        width=width * MM_PER_POINT,
        height=height * MM_PER_POINT,
        text=text.get_text_bounded().replace("\r\n", "\n"),
        marks=marks,
        sizes=_font_sizes(text),
    )


def _mark(box: tuple[float, ...], page_height: float, words: str) -> Mark:
    """A PDF measures in points from the bottom left."""
    left, bottom, right, top = box
    return Mark(
        left=left * MM_PER_POINT,
        top=(page_height - top) * MM_PER_POINT,
        right=right * MM_PER_POINT,
        bottom=(page_height - bottom) * MM_PER_POINT,
        text=words,
    )


def _font_sizes(text: Any) -> Counter[float]:
    sizes: Counter[float] = Counter()
    for position in range(0, text.count_chars(), SIZE_SAMPLE_STEP):
        if raw.FPDFText_GetUnicode(text, position) > ord(" "):
            sizes[_font_size(text, position)] += 1
    return sizes


def _font_size(text: Any, position: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(text, position, ctypes.byref(matrix))
    scale = (matrix.a**2 + matrix.b**2) ** 0.5
    return round(raw.FPDFText_GetFontSize(text, position) * scale, 1)
