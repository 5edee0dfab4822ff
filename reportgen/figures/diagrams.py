"""Boxes and arrows, for trees and flow charts."""

from dataclasses import dataclass, field
from typing import NamedTuple

from reportgen.figures.charts import (
    DIAGRAM_MARGIN,
    LINE_WIDTH,
    POINTS_PER_INCH,
    Box,
    Chart,
    Diagram,
)
from reportgen.figures.placing import place
from reportgen.language.fonts import width

LINE_POINTS = LINE_WIDTH * POINTS_PER_INCH
LEADING = 1.3
PADDING = 3.5
ROOM_FOR_CURVES = 12


class UnplacedBox(NamedTuple):
    """What a box shows: its text, a shade from 0 to 1, and whether its outline is strong."""

    text: str
    shade: float
    strong: bool


@dataclass
class Sketch:
    """A diagram while its boxes are being added, before they have places."""

    font_size: float
    sideways: bool = False
    has_elbows: bool = True
    boxes: list[UnplacedBox] = field(default_factory=list)
    edges: list[tuple[int, int]] = field(default_factory=list)

    def add(self, text: str, parents: list[int], shade: float = 0, strong: bool = False) -> int:
        """Add a box with an arrow from each parent. Gives its position, for its own children."""
        position = len(self.boxes)
        self.boxes.append(UnplacedBox(text, shade, strong))
        for parent in parents:
            self.edges.append((parent, position))
        return position

    def _size(self, text: str) -> tuple[float, float]:
        lines = text.count("\n") + 1
        across = width(text) * self.font_size + 2 * PADDING
        down = lines * self.font_size * LEADING + 2 * PADDING
        return across, down

    def laid_out(self) -> Diagram:
        """The diagram with every box sized to its text and in its place."""
        sizes = [self._size(box.text) for box in self.boxes]
        spare = 0 if self.has_elbows else ROOM_FOR_CURVES
        places = [(across + spare, down) for across, down in sizes]
        centres, whole = place(places, self.edges, self.sideways)
        boxes = []
        for box, centre, size in zip(self.boxes, centres, sizes, strict=True):
            boxes.append(Box(box.text, *centre, *size, box.shade, box.strong))
        return Diagram(boxes, self.edges, self.sideways, self.font_size, whole, self.has_elbows)


def diagram_chart(caption: str, diagram: Diagram) -> Chart:
    """The diagram as a figure, shrunk to the line if it is wider."""
    across = diagram.size[0] + 2 * DIAGRAM_MARGIN
    down = diagram.size[1] + 2 * DIAGRAM_MARGIN
    shrink = min(LINE_POINTS / across, 1)
    height = down * shrink / POINTS_PER_INCH
    return Chart(caption, [diagram], height, share=across * shrink / LINE_POINTS)
