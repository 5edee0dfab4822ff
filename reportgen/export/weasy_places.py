"""Finds the empty places on WeasyPrint's pages that are filled once the PDF is written."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.document import pandoc
from reportgen.document.numbering import Numbered
from reportgen.export.figure_places import FigurePlace
from reportgen.export.html import CONTINUED_PLACE, FIGURE_PLACE, Html
from reportgen.export.weasy_pages import POINTS_PER_PIXEL, Setter

PAGE_EDGES = ("top-left", "top-right", "bottom-center")


def figure_places(pages: list[Any], document: Numbered, folder: Path) -> list[FigurePlace]:
    """Where each figure goes."""
    places = []
    for number, page in enumerate(pages):
        for anchor, corners in page.anchors.items():
            name = anchor.removeprefix(FIGURE_PLACE)
            if anchor.startswith(FIGURE_PLACE) and name in document.charts:
                places.append(_place(folder / "figures" / f"{name}.pdf", number, corners))
    return places


def continued_places(pages: list[Any], document: Numbered, setter: Setter) -> list[FigurePlace]:
    """Where a table says "continued", each with those words as a PDF page."""
    labels = _continued_labels(pages, Html(document, setter.folder))
    if not labels:
        return []
    pdf = setter.laid_out(_label_pages(labels)).write_pdf(full_fonts=True)
    return [_place(pdf, label.page, label.corners, number) for number, label in enumerate(labels)]


class Label(NamedTuple):
    """Words for an empty box on a page. Its corners are in pixels."""

    text: str
    page: int
    corners: tuple[float, float, float, float]


def _continued_labels(pages: list[Any], lowering: Html) -> list[Label]:
    """One for each page that a table runs on to. CSS cannot tell those from its first."""
    labels = []
    for table in pandoc.nodes(lowering.document.blocks, "Tabular"):
        anchor = f"{CONTINUED_PLACE}{table['key']}"
        numbers = [number for number, page in enumerate(pages) if anchor in page.anchors]
        for number in numbers[1:]:
            labels.append(Label(lowering.continued(table), number, pages[number].anchors[anchor]))
    return labels


def _label_pages(labels: list[Label]) -> str:
    """HTML with a page for each label, in the size of its box."""
    page = ""
    for number, label in enumerate(labels):
        left, top, right, bottom = label.corners
        size = f"size: {right - left}px {bottom - top}px !important; margin: 0 !important"
        edges = " ".join(f"@{edge} {{ content: none !important }}" for edge in PAGE_EDGES)
        page += f"<style>@page label{number} {{ {size}; {edges} }}</style>"
        page += f'<p class="caption" style="page: label{number}; margin: 0 !important">{escape(label.text)}</p>'
    return page


def _place(
    figure: Path | bytes, page: int, corners: Sequence[float], figure_page: int = 0
) -> FigurePlace:
    left, top, right, bottom = [side * POINTS_PER_PIXEL for side in corners]
    return FigurePlace(figure, page, left, top, right - left, bottom - top, figure_page)
