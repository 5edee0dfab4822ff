"""Fits a team's own pictures and tables to the page, alike in every format."""

import io

from PIL import Image

from reportgen.document.edition import Edition
from reportgen.document.pandoc import Node, plain_text
from reportgen.language.fonts import BUNDLED, CJK, width

# The rest of the page's height is left for the caption and a heading.
TALLEST_PICTURE_SHARE = 0.8
# In em: a cell's padding, and the least that a column of Chinese needs.
CELL_PADDING = 1.3
WRAPPED_CHINESE = 2


def pixel_size(picture: bytes) -> tuple[int, int] | None:
    """Its width and height; None if it is broken, which each format reports itself."""
    try:
        with Image.open(io.BytesIO(picture), formats=["PNG", "JPEG"]) as image:
            return image.size
    except OSError, Image.DecompressionBombError:
        return None


def fitting_share(share: float, picture: bytes, edition: Edition) -> float:
    """This share of the line, or a smaller one if the picture would be too tall for the page."""
    size = pixel_size(picture)
    if size is None:
        return share
    aspect = size[0] / size[1]
    page = edition.style["page"]
    height = page["height"] - page["top"] - page["bottom"]
    line = page["width"] - page["left"] - page["right"]
    return min(share, max(TALLEST_PICTURE_SHARE * height * aspect / line, 0.01))


def table_parts(table: Node, edition: Edition) -> list[Node]:
    """A Tabular that is too wide as several, each of which repeats the first column."""
    rows = [table["header"], *table["rows"]]
    needs = [max(map(_unbroken_ems, column)) + CELL_PADDING for column in zip(*rows, strict=True)]
    line = edition.line_points / edition.style["text"]["small"]
    groups = [[0]]
    for column in range(1, len(needs)):
        used = sum(needs[taken] for taken in groups[-1])
        if len(groups[-1]) > 1 and used + needs[column] > line:
            groups.append([0])
        groups[-1].append(column)
    parts: list[Node] = []
    for group in groups:
        header, *body = [[row[column] for column in group] for row in rows]
        continued: Node = {"key": None, "caption": []} if parts else {}
        parts.append({**table, "header": header, "rows": body, **continued})
    return parts


def _unbroken_ems(cell: list[Node]) -> float:
    """The width of the longest word. A formula's source tells nothing of its width."""
    words = CJK.sub(" ", plain_text([inline for inline in cell if inline["t"] != "Math"])).split()
    return max([WRAPPED_CHINESE, *(width(word, BUNDLED["latin"]) for word in words)])
