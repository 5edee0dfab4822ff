"""Puts the figures into a PDF that was typeset with empty places for them.

Typesetting takes longest and uses one core, so the figures are drawn meanwhile on another.
"""

import io
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class FigurePlace:
    """A box on a page, in points from its top left corner."""

    figure: Path | bytes
    """A PDF file, or its content."""
    page: int
    left: float
    top: float
    width: float
    height: float
    figure_page: int = 0


def fill_places(typeset: bytes, places: list[FigurePlace], path: Path) -> None:
    """Write the PDF with each figure in the middle of its place, as large as fits."""
    import pikepdf

    with ExitStack() as opened:
        paper = opened.enter_context(pikepdf.open(io.BytesIO(typeset)))
        figures = {}
        for number, place in enumerate(places):
            content = place.figure.read_bytes() if isinstance(place.figure, Path) else place.figure
            if content not in figures:
                figures[content] = opened.enter_context(pikepdf.open(io.BytesIO(content)))
            page = paper.pages[place.page]
            # A PDF counts from the bottom of the page.
            page_top = float(page.mediabox[3])
            top = page_top - place.top
            box = pikepdf.Rectangle(place.left, top - place.height, place.left + place.width, top)
            # add_overlay would give it a random name, and equal papers would differ.
            name = pikepdf.Name(f"/Figure{number}")
            drawing = paper.copy_foreign(
                figures[content].pages[place.figure_page].as_form_xobject()
            )
            page.add_resource(drawing, pikepdf.Name.XObject, name)
            placing = page.calc_form_xobject_placement(drawing, name, box, allow_expand=True)
            page.contents_add(b"q\n", prepend=True)
            page.contents_add(b"Q\n" + placing)
        with path.open("wb") as file:
            paper.save(file, deterministic_id=True)
