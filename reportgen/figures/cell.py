"""A panel's place in a figure, and how its axes are fitted into it. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from reportgen.figures.charts import POINTS_PER_INCH
from reportgen.figures.look import Look
from reportgen.figures.ticks import tick_texts
from reportgen.language.fonts import width, wrap

EDGE = 3
LEAST_TOP_MARGIN = 5
LEAST_RIGHT_MARGIN = 8
# In em: what the x axis takes of a cell's height, and what a row needs for two lines of text.
X_AXIS_HEIGHT = 4
TWO_LINES = 2.15


@dataclass(frozen=True)
class Cell:
    """The rectangle that holds one panel with all its labels; x and y give its lower left."""

    figure: Figure
    look: Look
    x: float
    y: float
    width: float
    height: float

    def em(self, points: float) -> float:
        """A length as a multiple of the font size, which is how text is measured."""
        return points / self.look.font_size

    def add_axes(self) -> Axes:
        """Axes that fill the cell, until `fit` makes room for their labels."""
        return self.figure.add_axes(self._inside(0, 0, 0, 0).bounds)

    def name_rows(self, axes: Axes, names: Sequence[str], share: float) -> float:
        """Label the rows within this share of the width, and give the em that are left beside."""
        row_height = (self.em(self.height) - X_AXIS_HEIGHT) / len(names)
        lines = 2 if row_height >= TWO_LINES else 1
        labels = [wrap(name, self.em(share * self.width), lines) for name in names]
        axes.set_yticks(range(len(labels)), labels, multialignment="right")
        return self.em(self.width) - max(map(width, labels))

    def name_axes(self, axes: Axes, x_label: str, y_label: str, title: str = "") -> None:
        """Set the labels and the title, each on at most two lines. The y axis must have ticks."""
        y_label = wrap(y_label, self.em(self.height - 12), 2)
        axes.set_ylabel(y_label)
        widest_tick = max(map(width, tick_texts(axes.yaxis)), default=0)
        y_label_width = 1.35 * len(y_label.splitlines())
        room = self.em(self.width - LEAST_RIGHT_MARGIN) - widest_tick - y_label_width
        axes.set_xlabel(wrap(x_label, room, 2))
        axes.set_title(wrap(title, room, 2), y=1)

    def fit(self, axes: Axes) -> None:
        """Shrink the axes until their labels lie in the cell.

        The labels are only measured. A layout engine would draw everything twice.
        """
        frame = axes.get_window_extent()
        labelled = axes.get_tightbbox(bbox_extra_artists=[], for_layout_only=True) or frame
        points_per_pixel = POINTS_PER_INCH / self.figure.dpi
        left = EDGE + (frame.x0 - labelled.x0) * points_per_pixel
        bottom = EDGE + (frame.y0 - labelled.y0) * points_per_pixel
        top = max(EDGE + (labelled.y1 - frame.y1) * points_per_pixel, LEAST_TOP_MARGIN)
        right = max(self._overhang(axes), LEAST_RIGHT_MARGIN)
        axes.set_position(self._inside(left, bottom, right, top))

    def _overhang(self, axes: Axes) -> float:
        """How far the last label of the x axis can reach past the axis's end."""
        texts = tick_texts(axes.xaxis)
        if not texts:
            return 0
        return self.look.font_size * width(texts[-1]) / 2

    def _inside(self, left: float, bottom: float, right: float, top: float) -> Bbox:
        """The cell without these margins, in shares of the figure."""
        across, down = self.figure.get_size_inches() * POINTS_PER_INCH
        return Bbox.from_extents(
            (self.x + left) / across,
            (self.y + bottom) / down,
            (self.x + self.width - right) / across,
            (self.y + self.height - top) / down,
        )
