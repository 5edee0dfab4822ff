"""What a figure shows, as plain data. The same description is drawn, cached and tabulated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Cells = list[list[Any]]
# Every chart is laid out for this line, in inches, and then scaled to the page's.
LINE_WIDTH = 6.3


@dataclass(frozen=True)
class Series:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["marked", "line", "dots", "bins", "guide", "density"] = "marked"
    """For bins, x holds the edges. A density is drawn low, under the curve, on its own scale."""


@dataclass(frozen=True)
class Plot:
    x_label: str
    y_label: str
    series: list[Series]
    x_scale: Literal["linear", "whole", "log", "date", "clock"] = "linear"
    y_percent: bool = False
    legend: str = "best"

    def cells(self) -> Cells:
        drawn = [own for own in self.series if own.style != "guide"]
        rows = [[own.label, x, y] for own in drawn for x, y in zip(own.x, own.y, strict=False)]
        return [["", self.x_label, self.y_label], *rows]


@dataclass(frozen=True)
class Bars:
    """One row per label: a bar or, with `as_points`, a mark on an axis that need not start at 0."""

    value_label: str
    labels: list[str]
    values: Sequence[float]
    texts: Sequence[str] = ()
    errors: Sequence[float] = ()
    dots: Sequence[Sequence[float]] = ()
    shades: Sequence[Sequence[float | None]] = ()
    """From 0 to 1 for each dot; the dots are then spread out, and the values are not drawn."""
    shade_labels: tuple[str, ...] = ()
    as_points: bool = False
    guide: float | None = None
    percent: bool = False
    title: str = ""

    def cells(self) -> Cells:
        extras = self.dots or [[error] for error in self.errors] or [[] for _ in self.labels]
        rows = zip(self.labels, self.values, extras, strict=True)
        return [
            [self.title, self.value_label],
            *([label, value, *more] for label, value, more in rows),
        ]


@dataclass(frozen=True)
class Heatmap:
    row_label: str
    column_label: str
    rows: list[str]
    columns: list[str]
    values: Sequence[Sequence[float]]
    texts: Sequence[Sequence[str]]
    shading: Literal["range", "rows", "signed"] = "range"
    title: str = ""

    def cells(self) -> Cells:
        rows = zip(self.rows, self.values, strict=True)
        return [[self.title, *self.columns], *([name, *values] for name, values in rows)]


@dataclass(frozen=True)
class Box:
    """Centre and size in points."""

    text: str
    x: float
    y: float
    width: float
    height: float
    shade: float
    strong: bool


@dataclass(frozen=True)
class Diagram:
    boxes: list[Box]
    edges: list[tuple[int, int]]
    sideways: bool
    font_size: float
    size: tuple[float, float]

    def cells(self) -> Cells:
        parents = {child: parent + 1 for parent, child in self.edges}
        return [[at + 1, parents.get(at), box.text] for at, box in enumerate(self.boxes)]


Panel = Plot | Bars | Heatmap | Diagram


@dataclass(frozen=True)
class Chart:
    caption: str
    panels: Sequence[Panel]
    height: float = 2.3
    """Of one row of panels, in inches."""
    share: float = 1.0
    """Of the line's width."""
    columns: int = 2

    @property
    def grid(self) -> tuple[int, int]:
        across = min(self.columns, len(self.panels))
        return -(-len(self.panels) // across), across

    @property
    def size(self) -> tuple[float, float]:
        return LINE_WIDTH * self.share, self.height * self.grid[0]

    def cells(self) -> Cells:
        return [row for panel in self.panels for row in (*panel.cells(), [])][:-1]


def bar_height(count: int) -> float:
    return 0.65 + 0.24 * count
