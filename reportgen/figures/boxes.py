"""Draws a diagram's boxes and arrows. Lengths are in points."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyBboxPatch

from reportgen.figures.cell import Cell
from reportgen.figures.charts import DIAGRAM_MARGIN, Diagram
from reportgen.figures.colours import INK, tint

TURN_BEFORE_RANK = 9
HALF_ARROWHEAD = 1.6


def paint_diagram(cell: Cell, diagram: Diagram) -> None:
    """Draw the diagram over the whole figure, with its text scaled as its boxes are."""
    axes = cell.figure.add_axes((0, 0, 1, 1))
    across, down = diagram.size
    axes.set_xlim(-DIAGRAM_MARGIN, across + DIAGRAM_MARGIN)
    axes.set_ylim(-DIAGRAM_MARGIN, down + DIAGRAM_MARGIN)
    axes.set_axis_off()
    size = diagram.font_size * cell.width / (across + 2 * DIAGRAM_MARGIN)
    for box in diagram.boxes:
        outline = FancyBboxPatch(
            (box.left, box.bottom),
            box.width,
            box.height,
            "round,pad=0,rounding_size=2",
            facecolor=tint(cell.look.palette[0], 0.5 * box.shade),
            edgecolor=INK,
            linewidth=1.1 if box.strong else 0.5,
        )
        axes.add_artist(outline)
        axes.text(box.x, box.y, box.text, ha="center", va="center", fontsize=size, linespacing=1.25)
    line = _elbow if diagram.has_elbows else _curve
    paths = [line(diagram, parent, child) for parent, child in diagram.edges]
    axes.add_collection(LineCollection(paths, colors=INK, linewidths=0.6), autolim=False)
    tip_x, tip_y = np.array([path[-1] for path in paths]).T
    if diagram.sideways:
        axes.plot(tip_x - HALF_ARROWHEAD, tip_y, ">", color=INK, ms=3, mew=0)
    else:
        axes.plot(tip_x, tip_y + HALF_ARROWHEAD, "v", color=INK, ms=3, mew=0)


def _curve(diagram: Diagram, parent: int, child: int) -> list[tuple[float, float]]:
    """An S from the parent's right side to the child's left, in the gap after the parent's rank."""
    start = diagram.boxes[parent]
    end = diagram.boxes[child]
    leaves = max(box.right for box in diagram.boxes if abs(box.x - start.x) < 1)
    arrives = min(box.left for box in diagram.boxes if box.x > start.x + 1) - 2 * HALF_ARROWHEAD
    steps = np.linspace(0, 1, 20)
    heights = start.y + (end.y - start.y) * (1 - np.cos(np.pi * steps)) / 2
    bend = zip(leaves + (arrives - leaves) * steps, heights, strict=True)
    return [(start.right, start.y), *bend, (end.left, end.y)]


def _elbow(diagram: Diagram, parent: int, child: int) -> list[tuple[float, float]]:
    """A line that turns in the gap before the child's rank."""
    start = diagram.boxes[parent]
    end = diagram.boxes[child]
    if diagram.sideways:
        turn = min(box.left for box in diagram.boxes if abs(box.x - end.x) < 1) - TURN_BEFORE_RANK
        return [(start.right, start.y), (turn, start.y), (turn, end.y), (end.left, end.y)]
    turn = max(box.top for box in diagram.boxes if abs(box.y - end.y) < 1) + TURN_BEFORE_RANK
    return [(start.x, start.bottom), (start.x, turn), (end.x, turn), (end.x, end.top)]
