"""What a figure shows, as plain data. The same description is drawn, cached and tabulated."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

SheetRows = list[list[Any]]
# Every chart is laid out for this line, in inches, and then scaled to the page's.
LINE_WIDTH = 6.3
POINTS_PER_INCH = 72
# Around a diagram, in points.
DIAGRAM_MARGIN = 2


@dataclass(frozen=True)
class Series:
    """One curve, or one set of dots or bins. With a label, a curve is in the legend."""

    label: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal[
        "marked", "line", "solid", "band", "dots", "group", "bins", "guide", "density"
    ] = "marked"
    """A group is dots with a marker and a legend. For bins, x holds the edges.

    A density is drawn low, under the curve, on its own scale. A solid line is thin, for a long
    series, and NaN breaks it. A band's points run around its edge.
    """


@dataclass(frozen=True)
class Plot:
    """Series over two numeric axes."""

    x_label: str
    y_label: str
    series: list[Series]
    x_scale: Literal["linear", "whole", "log", "date", "clock"] = "linear"
    y_percent: bool = False
    title: str = ""
    legend: str = "best"
    """A place that matplotlib knows, or "beside"."""

    def has(self, style: str) -> bool:
        """Whether any series is drawn in this style."""
        return any(series.style == style for series in self.series)

    def cells(self) -> SheetRows:
        """One row per point. Guides are not data, so they are left out."""
        rows: SheetRows = [["", self.x_label, self.y_label]]
        for series in self.series:
            if series.style == "guide":
                continue
            for x, y in zip(series.x, series.y, strict=False):
                rows.append([series.label, x, None if math.isnan(y) else y])
        return rows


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
    spans: Sequence[tuple[float, float]] = ()
    """An interval around each point."""
    guide: float | None = None
    percent: bool = False
    whole: bool = False
    title: str = ""

    def cells(self) -> SheetRows:
        """One row per label: its value, and then its dots, its error or its span."""
        rows: SheetRows = [[self.title, self.value_label]]
        for position, (label, value) in enumerate(zip(self.labels, self.values, strict=True)):
            row = [label, value]
            if self.dots:
                row += self.dots[position]
            elif self.errors:
                row.append(self.errors[position])
            elif self.spans:
                row += self.spans[position]
            rows.append(row)
        return rows


@dataclass(frozen=True)
class BoxPlot:
    """One row per label: five marks from whisker to whisker, and any values beyond them."""

    value_label: str
    row_label: str
    labels: list[str]
    marks: Sequence[Sequence[float]]
    beyond: Sequence[Sequence[float]]
    title: str = ""

    def cells(self) -> SheetRows:
        """One row per label: its five marks, then the values beyond."""
        rows: SheetRows = [[self.row_label, self.value_label, self.title]]
        for label, marks, beyond in zip(self.labels, self.marks, self.beyond, strict=True):
            rows.append([label, *marks, *beyond])
        return rows


@dataclass(frozen=True)
class Shares:
    """One bar per label, which is divided by the shares of its counts."""

    value_label: str
    row_label: str
    labels: list[str]
    parts: list[str]
    counts: Sequence[Sequence[int]]
    title: str = ""

    def cells(self) -> SheetRows:
        """One row of counts per label."""
        rows: SheetRows = [[self.row_label, *self.parts, self.title]]
        return rows + [[label, *row] for label, row in zip(self.labels, self.counts, strict=True)]


@dataclass(frozen=True)
class Heatmap:
    """A grid of values, shaded over their range, as shares of their row, or by size and sign."""

    row_label: str
    column_label: str
    rows: list[str]
    columns: list[str]
    values: Sequence[Sequence[float]]
    texts: Sequence[Sequence[str]]
    shading: Literal["range", "rows", "signed"] = "range"
    title: str = ""

    def cells(self) -> SheetRows:
        """The grid with the names of its rows and columns."""
        rows: SheetRows = [[self.title, *self.columns]]
        for name, values in zip(self.rows, self.values, strict=True):
            rows.append([name, *values])
        return rows


@dataclass(frozen=True)
class Dendrogram:
    """One row per leaf. Each link is a line through some heights, at places that count the rows from 0."""

    value_label: str
    labels: list[str]
    heights: Sequence[Sequence[float]]
    places: Sequence[Sequence[float]]
    cut: float
    title: str = ""

    def cells(self) -> SheetRows:
        """The leaves, then each link's height and the two places that it joins."""
        rows: SheetRows = [[place, label] for place, label in enumerate(self.labels)]
        rows.append([self.value_label])
        for heights, places in zip(self.heights, self.places, strict=True):
            rows.append([max(heights), places[0], places[-1]])
        return rows


@dataclass(frozen=True)
class Box:
    """A diagram's box, with its centre and size in points."""

    text: str
    x: float
    y: float
    width: float
    height: float
    shade: float
    strong: bool

    @property
    def left(self) -> float:
        """The x of this edge."""
        return self.x - self.width / 2

    @property
    def right(self) -> float:
        """The x of this edge."""
        return self.x + self.width / 2

    @property
    def bottom(self) -> float:
        """The y of this edge."""
        return self.y - self.height / 2

    @property
    def top(self) -> float:
        """The y of this edge."""
        return self.y + self.height / 2


@dataclass(frozen=True)
class Diagram:
    """Boxes in their places, and arrows as pairs of positions in `boxes`."""

    boxes: list[Box]
    edges: list[tuple[int, int]]
    sideways: bool
    font_size: float
    size: tuple[float, float]
    has_elbows: bool = True
    """Elbows share a trunk, which suits a tree. Elsewhere it would hide what leads where."""

    def cells(self) -> SheetRows:
        """One row per box: its number, its parent's number and its text."""
        parents = {child: parent + 1 for parent, child in self.edges}
        return [[row + 1, parents.get(row), box.text] for row, box in enumerate(self.boxes)]


Panel = Plot | Bars | BoxPlot | Shares | Heatmap | Dendrogram | Diagram


@dataclass(frozen=True)
class Chart:
    """One figure: its caption, and its panels in a grid."""

    caption: str
    panels: Sequence[Panel]
    height: float = 2.3
    """Of one row of panels, in inches."""
    share: float = 1.0
    """Of the line's width."""
    columns: int = 2

    @property
    def grid(self) -> tuple[int, int]:
        """How many panels there are down and across."""
        across = min(self.columns, len(self.panels))
        return math.ceil(len(self.panels) / across), across

    @property
    def size(self) -> tuple[float, float]:
        """The width and the height, in inches."""
        return LINE_WIDTH * self.share, self.height * self.grid[0]

    def cells(self) -> SheetRows:
        """The data of every panel for a spreadsheet, with an empty row between panels."""
        rows: SheetRows = []
        for panel in self.panels:
            if rows:
                rows.append([])
            rows += panel.cells()
        return rows


def bar_height(count: int) -> float:
    """The inches that so many bars need, with their axis."""
    return 0.65 + 0.24 * count


def numbered(names: Iterable[str]) -> tuple[list[str], list[str]]:
    """A square heatmap's labels: names with numbers for the rows, numbers alone for the columns."""
    rows = []
    columns = []
    for number, name in enumerate(names, 1):
        rows.append(f"{name} ({number})")
        columns.append(f"({number})")
    return rows, columns
