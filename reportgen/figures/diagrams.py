"""Boxes and arrows, for trees and flow charts."""

from dataclasses import dataclass, field

from reportgen.figures.charts import LINE_WIDTH, Box, Chart, Diagram
from reportgen.figures.placing import place
from reportgen.language.fonts import width

LINE_POINTS = LINE_WIDTH * 72
LEADING = 1.3
PADDING = 3.5


@dataclass
class Sketch:
    font_size: float
    sideways: bool = False
    boxes: list[tuple[str, float, bool]] = field(default_factory=list)
    edges: list[tuple[int, int]] = field(default_factory=list)

    def add(self, text: str, parents: list[int], shade: float = 0, strong: bool = False) -> int:
        self.edges += [(parent, len(self.boxes)) for parent in parents]
        self.boxes.append((text, shade, strong))
        return len(self.boxes) - 1

    def _size(self, text: str) -> tuple[float, float]:
        lines = text.count("\n") + 1
        return width(
            text
        ) * self.font_size + 2 * PADDING, lines * self.font_size * LEADING + 2 * PADDING

    def laid_out(self) -> Diagram:
        sizes = [self._size(text) for text, _, _ in self.boxes]
        centres, whole = place(sizes, self.edges, self.sideways)
        boxes = [
            Box(text, *centre, *size, shade, strong)
            for (text, shade, strong), centre, size in zip(self.boxes, centres, sizes, strict=True)
        ]
        return Diagram(boxes, self.edges, self.sideways, self.font_size, whole)


def diagram_chart(caption: str, diagram: Diagram) -> Chart:
    """The diagram as a figure, shrunk to the line if it is wider."""
    across, down = (side + 4 for side in diagram.size)
    shrink = min(LINE_POINTS / across, 1)
    return Chart(caption, [diagram], down * shrink / 72, across * shrink / LINE_POINTS)
