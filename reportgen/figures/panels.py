"""Draws each kind of panel into its cell of a figure. Lengths are in points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch
from matplotlib.ticker import MaxNLocator

from reportgen.figures.charts import Bars, Box, Diagram, Heatmap, Plot, Series
from reportgen.figures.look import Look
from reportgen.language.fonts import width, wrap
from reportgen.language.numbers import Numbers, clock_time, day

# Dashes and markers differ as well as colours, so that curves survive greyscale printing.
DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2, 2)), (0, (7, 2))]
MARKERS = "os^vDP"
INK, GREY, PALE = "#222222", "#777777", "#d4d4d4"
Ticks = tuple[Sequence[float], list[str]]


@dataclass(frozen=True)
class Cell:
    figure: Figure
    look: Look
    x: float
    y: float
    width: float
    height: float

    def axes(self, x: Ticks, y: Ticks, x_label: str, y_label: str, title: str = "") -> Axes:
        """Axes that leave just the room that these ticks and labels need."""
        size = self.look.font_size
        line = 1.35 * size
        y_label = wrap(y_label, (self.height - 12) / size, 2)
        left = size * max(map(width, y[1])) + 8 + _lines(y_label) * line
        right = max(8, size * width(x[1][-1]) / 2) if x[1] else 8
        room = (self.width - left) / size
        x_label, title = wrap(x_label, room, 2), wrap(title, room, 2)
        bottom = 7 + line * (max(map(_lines, x[1]), default=0) + _lines(x_label))
        top = 5 + line * _lines(title)
        across, down = self.figure.get_size_inches() * 72
        inner = self.width - left - right, self.height - bottom - top
        box = (self.x + left) / across, (self.y + bottom) / down, inner[0] / across, inner[1] / down
        axes = self.figure.add_axes(box)
        axes.set_xticks(*x)
        axes.set_yticks(*y, multialignment="right")
        axes.set_xlabel(x_label, va="bottom")
        axes.set_ylabel(y_label, va="top")
        axes.xaxis.set_label_coords(0.5, (2 - bottom) / inner[1])
        axes.yaxis.set_label_coords((2 - left) / inner[0], 0.5)
        axes.set_title(title, fontsize=size, y=1, pad=4)
        return axes

    def row_labels(self, labels: Sequence[str], share: float) -> Ticks:
        """Long names get a second line if the rows are tall enough for it."""
        size = self.look.font_size
        lines = 2 if (self.height - 4 * size) / len(labels) >= 2.15 * size else 1
        return range(len(labels)), [
            wrap(label, share * self.width / size, lines) for label in labels
        ]


def _lines(text: str) -> int:
    return text.count("\n") + 1 if text else 0


def _padded(values: Sequence[float], share: float = 0.05) -> tuple[float, float]:
    low, high = min(values), max(values)
    margin = share * (high - low) or 0.05 * abs(high) or 0.5
    return low - margin, high + margin


def _ticks(limits: tuple[float, float], points: float, size: float, form: str = "linear") -> Ticks:
    """As many round values as have room along `points`."""
    for count in range(6, 0, -1):
        locator = MaxNLocator(count, steps=[1, 2, 5, 10], integer=form in ("whole", "date"))
        every = np.asarray(locator.tick_values(*limits))
        values = [float(value) for value in every if limits[0] <= value <= limits[1]]
        texts = _tick_texts(values, float(every[1] - every[0]), form)
        if sum(width(text) + 1.2 for text in texts) * size <= points:
            break
    return values, texts


def _tick_texts(values: list[float], step: float, form: str) -> list[str]:
    numbers, digits = Numbers(), -math.floor(math.log10(step) + 1e-9)
    if form == "date":
        return [day(value) for value in values]
    if form == "clock":
        return [clock_time(value, exact=True) for value in values]
    if form == "percent":
        return [numbers.percent(value, max(digits - 2, 0)) for value in values]
    if -7 < digits < 6:
        return [numbers.fixed(value, max(digits, 0)) for value in values]
    return [numbers.number(round(value / step) * step, step * 10) for value in values]


def _log_ticks(limits: tuple[float, float]) -> Ticks:
    steps = (1, 2, 5) if limits[1] - limits[0] < 2.5 else (1,)
    values = [step * 10**power for power in range(8) for step in steps]
    shown = [value for value in values if limits[0] <= math.log10(value) <= limits[1]]
    return [math.log10(value) for value in shown], list(map(str, shown))


def paint_plot(cell: Cell, plot: Plot) -> None:
    size, logarithmic = cell.look.font_size, plot.x_scale == "log"
    place: Any = {"loc": plot.legend}
    if plot.legend == "beside":
        room = (size - 0.5) * (max(width(_legend_label(own)) for own in plot.series) + 2.7)
        cell, place = replace(cell, width=cell.width - room), {"loc": (1.01, 0), "borderpad": 0}
    xs = [np.log10(own.x) if logarithmic else np.array(own.x) for own in plot.series]
    styles = {own.style for own in plot.series}
    x_limits = _padded(np.concatenate(xs).tolist(), 0.04)
    low, high = _padded([y for own in plot.series if own.style != "density" for y in own.y])
    low = 0 if "bins" in styles else low
    y_ticks = _ticks((low, high), math.inf, size, "percent" if plot.y_percent else "linear")
    floor = low - 0.2 * (high - low) * ("density" in styles)
    x_ticks = (
        _log_ticks(x_limits)
        if logarithmic
        else _ticks(x_limits, cell.width - 50, size, plot.x_scale)
    )
    axes = cell.axes(x_ticks, y_ticks, plot.x_label, plot.y_label)
    for at, (x, own) in enumerate(zip(xs, plot.series, strict=True)):
        if own.style == "density":
            axes.vlines(x, floor, floor + (low - floor) * np.array(own.y) / max(own.y), PALE, lw=3)
        else:
            _paint_series(axes, x, own, at, cell.look)
    axes.set(xlim=x_limits, ylim=(floor, high))
    if axes.get_legend_handles_labels()[1]:
        axes.legend(
            **place, fontsize=size - 0.5, handlelength=2, handletextpad=0.5, labelspacing=0.2
        )


def _legend_label(series: Series) -> str:
    # A space keeps matplotlib from hiding a label that starts with an underscore.
    return " " * series.label.startswith("_") + wrap(series.label, 8, 3)


def _paint_series(axes: Axes, x: np.ndarray, series: Series, at: int, look: Look) -> None:
    colour = look.palette[at % len(look.palette)]
    if series.style == "guide":
        axes.plot(x, series.y, color=GREY, lw=0.6, ls=":")
    elif series.style == "bins":
        axes.stairs(series.y, x, fill=True, color=_tint(colour, 0.75))
    elif series.style == "dots":
        axes.plot(x, series.y, "o", color=colour, ms=2.4, mew=0, alpha=0.6)
    else:
        marker = MARKERS[at % len(MARKERS)] if series.style == "marked" else ""
        axes.plot(
            x,
            series.y,
            color=colour,
            lw=1.1,
            ls=DASHES[at % len(DASHES)],
            marker=marker,
            ms=2.8,
            label=_legend_label(series),
        )


def _tint(colour: str, strength: float) -> tuple[float, float, float]:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return red, green, blue


def paint_bars(cell: Cell, bars: Bars) -> None:
    size, colour = cell.look.font_size, cell.look.palette[0]
    values, rows = np.array(bars.values, float), np.arange(len(bars.labels))
    errors = np.array(bars.errors or np.zeros(len(rows)))
    reach = [*(values - errors), *(values + errors), *(dot for own in bars.dots for dot in own)]
    reach += [] if bars.guide is None else [bars.guide]
    labels = cell.row_labels(bars.labels, 0.42)
    room = cell.width - size * max(map(width, labels[1])) - 20
    low, high = _padded(reach if bars.as_points else [0, *reach])
    low = 0 if min(reach) >= 0 and not bars.as_points else low
    text_room = min(size * max(map(width, bars.texts), default=0) / room, 0.6)
    ticks = _ticks(
        (low, high), room * (1 - text_room), size, "percent" if bars.percent else "linear"
    )
    axes = cell.axes(ticks, labels, bars.value_label, "", bars.title)
    if bars.shades:
        _paint_swarm(axes, bars, cell.look)
    elif bars.as_points:
        axes.hlines(rows, low, high, PALE, lw=0.4)
        for row, dots in enumerate(bars.dots):
            axes.plot(dots, [row] * len(dots), "o", mfc="white", mec=GREY, mew=0.7, ms=3.6)
        axes.plot(values, rows, "D", color=colour, ms=4)
    else:
        axes.barh(rows, values, 0.62, color=_tint(colour, 0.75))
        axes.hlines(rows, values - errors, values + errors, INK, lw=0.8)
    for row, text in enumerate(bars.texts):
        axes.text(max(values[row], 0) + 0.015 * (high - low), row, text, va="center")
    if bars.guide is not None:
        axes.axvline(bars.guide, color=GREY, lw=0.7, ls="--")
    axes.set(xlim=(low, low + (high - low) / (1 - text_room)), ylim=(len(rows) - 0.45, -0.55))
    axes.tick_params(axis="y", length=0)


def _paint_swarm(axes: Axes, bars: Bars, look: Look) -> None:
    ends: Any = [_tint(look.palette[1], 0.6), look.palette[0]]
    scale = LinearSegmentedColormap.from_list("", ends).with_extremes(bad=GREY)
    rng = np.random.default_rng(0)
    for row, (dots, shades) in enumerate(zip(bars.dots, bars.shades, strict=True)):
        y = row + rng.uniform(-0.28, 0.28, len(dots))
        axes.scatter(dots, y, 6, scale(np.array(shades, float)), linewidths=0)
    keys = [Line2D([], [], marker="o", ls="", ms=3.5, color=end) for end in ends]
    axes.legend(keys, bars.shade_labels, loc="lower right", handletextpad=0, labelspacing=0.2)


def paint_heatmap(cell: Cell, heatmap: Heatmap) -> None:
    size, values = cell.look.font_size, np.array(heatmap.values, float)
    rows = cell.row_labels(heatmap.rows, 0.3)
    slot = (cell.width - size * (max(map(width, rows[1])) + 4)) / len(heatmap.columns) / size
    columns = (
        range(len(heatmap.columns)),
        [wrap(name, max(slot - 0.3, 2), 2) for name in heatmap.columns],
    )
    axes = cell.axes(columns, rows, heatmap.column_label, heatmap.row_label, heatmap.title)
    depth = {
        "signed": np.abs(values),
        "rows": values / values.sum(axis=1, keepdims=True).clip(1),
        "range": (values - values.min()) / (np.ptp(values) or 1),
    }[heatmap.shading]
    negative = (values < 0) & (heatmap.shading == "signed")
    full = np.array([to_rgb(colour) for colour in cell.look.palette[:2]])[negative.astype(int)]
    edges = (np.arange(count + 1) - 0.5 for count in values.shape[::-1])
    axes.pcolormesh(
        *edges, 1 - (0.05 + 0.95 * depth[..., None]) * (1 - full), edgecolors="white", lw=0.6
    )
    for (row, column), own in np.ndenumerate(depth):
        text, ink = heatmap.texts[row][column], "white" if own > 0.65 else INK
        axes.text(
            column,
            row,
            text,
            ha="center",
            va="center_baseline",
            color=ink,
            fontsize=max(size - 1, 7),
        )
    axes.set(xlim=(-0.5, values.shape[1] - 0.5), ylim=(len(values) - 0.5, -0.5), frame_on=False)
    axes.tick_params(length=0)


def paint_diagram(cell: Cell, diagram: Diagram) -> None:
    axes = cell.figure.add_axes((0, 0, 1, 1))
    across, down = diagram.size
    axes.set(xlim=(-2, across + 2), ylim=(-2, down + 2))
    axes.set_axis_off()
    size = diagram.font_size * cell.width / (across + 4)
    for box in diagram.boxes:
        corner, fill = (
            (box.x - box.width / 2, box.y - box.height / 2),
            _tint(cell.look.palette[0], 0.5 * box.shade),
        )
        style: Any = {"fc": fill, "ec": INK, "lw": 1.1 if box.strong else 0.5}
        axes.add_artist(
            FancyBboxPatch(corner, box.width, box.height, "round,pad=0,rounding_size=2", **style)
        )
        axes.text(box.x, box.y, box.text, ha="center", va="center", fontsize=size, linespacing=1.25)
    paths = [_elbow(diagram, parent, child) for parent, child in diagram.edges]
    axes.add_collection(LineCollection(paths, colors=INK, linewidths=0.6), autolim=False)
    tips = np.array([path[-1] for path in paths]) + ((-1.6, 0) if diagram.sideways else (0, 1.6))
    axes.plot(*tips.T, ">" if diagram.sideways else "v", color=INK, ms=3, mew=0)


def _elbow(diagram: Diagram, parent: int, child: int) -> list[tuple[float, float]]:
    """A line that turns in the gap before the child's rank."""
    start, end = diagram.boxes[parent], diagram.boxes[child]
    if diagram.sideways:
        turn = min(_left(box) for box in diagram.boxes if abs(box.x - end.x) < 1) - 9
        return [
            (start.x + start.width / 2, start.y),
            (turn, start.y),
            (turn, end.y),
            (_left(end), end.y),
        ]
    turn = max(_top(box) for box in diagram.boxes if abs(box.y - end.y) < 1) + 9
    return [
        (start.x, start.y - start.height / 2),
        (start.x, turn),
        (end.x, turn),
        (end.x, _top(end)),
    ]


def _left(box: Box) -> float:
    return box.x - box.width / 2


def _top(box: Box) -> float:
    return box.y + box.height / 2
