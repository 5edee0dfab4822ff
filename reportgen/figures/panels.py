"""Draws plots, bars and heatmaps, each into its cell of a figure. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.lines import Line2D

from reportgen.figures.cell import Cell
from reportgen.figures.charts import Bars, Heatmap, Plot, Series
from reportgen.figures.colours import GREY, INK, PALE, tint
from reportgen.figures.look import Look
from reportgen.figures.ticks import keep_ticks, mark_round_values
from reportgen.language.fonts import width, wrap

# Dashes and markers differ as well as colours, so that curves survive greyscale printing.
DASHES: list[Any] = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1, 1, 1)), (0, (2, 2)), (0, (7, 2))]
MARKERS = "os^vDP"
GROUP_MARKERS = MARKERS + "X<>*h"
# About what a plot's y axis and margins take of its width.
PLOT_MARGINS = 50
BAR_MARGINS = 20
# In em: a legend's line with the gaps around it, and a heatmap's y label with its margins.
LEGEND_KEY_WIDTH = 2.7
HEATMAP_MARGINS = 4
# The height of a density's strip, as a share of the curve's.
DENSITY_SHARE = 0.2
# The most that names and texts may take of a panel's width.
BAR_NAMES_SHARE = 0.42
BAR_TEXTS_SHARE = 0.6
HEATMAP_NAMES_SHARE = 0.3
# A heatmap's field that is shaded more deeply gets white text.
DARK = 0.65
SMALLEST_FONT = 7
FEW_DOTS = 40


def padded(values: Sequence[float]) -> tuple[float, float]:
    """Limits a little beyond the values, even if all are equal."""
    low = min(values)
    high = max(values)
    margin = 0.05 * (high - low) or 0.05 * abs(high) or 0.5
    return low - margin, high + margin


def paint_plot(cell: Cell, plot: Plot) -> None:
    """Draw curves, dots or bins over two numeric axes."""
    axes = cell.add_axes()
    if plot.x_scale == "log":
        axes.set_xscale("log")
    axes.set_xmargin(0.04)
    low, high = _y_limits(plot)
    floor = low
    if plot.has("density"):
        floor = low - DENSITY_SHARE * (high - low)
    for position, series in enumerate(plot.series):
        if series.style == "density":
            heights = (low - floor) * np.array(series.y) / max(series.y)
            axes.vlines(series.x, floor, floor + heights, PALE, lw=3)
        else:
            _paint_series(axes, series, position, cell.look)
    axes.set_ylim(low, high)
    mark_round_values(axes.yaxis, "percent" if plot.y_percent else "linear")
    if plot.has("density"):
        keep_ticks(axes.yaxis)
        axes.set_ylim(floor, high)
    legend_width = _add_legend(axes, plot, cell.look)
    cell = replace(cell, width=cell.width - legend_width)
    mark_round_values(axes.xaxis, plot.x_scale, cell.em(cell.width - PLOT_MARGINS))
    cell.name_axes(axes, plot.x_label, plot.y_label, plot.title)
    cell.fit(axes)


def _y_limits(plot: Plot) -> tuple[float, float]:
    values: list[float] = []
    for series in plot.series:
        if series.style != "density":
            values.extend(value for value in series.y if not np.isnan(value))
    low, high = padded(values)
    if plot.has("bins"):
        return 0, high
    return low, high


def _paint_series(axes: Axes, series: Series, position: int, look: Look) -> None:
    colour = look.palette[position % len(look.palette)]
    if series.style == "guide":
        axes.plot(series.x, series.y, color=GREY, lw=0.6, ls=":")
    elif series.style == "bins":
        axes.stairs(series.y, series.x, fill=True, color=tint(colour, 0.75))
    elif series.style == "band":
        # It has the colour of the curve before it.
        shade = tint(look.palette[(position - 1) % len(look.palette)], 0.22)
        axes.fill(series.x, series.y, color=shade, lw=0, zorder=0, label=_legend_label(series))
    elif series.style == "solid":
        weight = 0.7 + 0.5 * position
        axes.plot(series.x, series.y, color=colour, lw=weight, label=_legend_label(series))
    elif series.style == "dots":
        size = 2.4 if len(series.x) > FEW_DOTS else 3.6
        axes.plot(series.x, series.y, "o", color=colour, ms=size, mew=0, alpha=0.6)
    elif series.style == "group":
        marker = GROUP_MARKERS[position % len(GROUP_MARKERS)]
        size = 2.8 if len(series.x) > FEW_DOTS else 4
        label = _legend_label(series)
        axes.plot(series.x, series.y, marker, color=colour, ms=size, mew=0, alpha=0.8, label=label)
    else:
        marker = MARKERS[position % len(MARKERS)] if series.style == "marked" else ""
        axes.plot(
            series.x,
            series.y,
            color=colour,
            lw=1.1,
            ls=DASHES[position % len(DASHES)],
            marker=marker,
            ms=2.8,
            label=_legend_label(series),
        )


def _legend_label(series: Series) -> str:
    label = wrap(series.label, 8, 3)
    if series.label.startswith("_"):
        return " " + label  # matplotlib hides a label that starts with an underscore.
    return label


def _add_legend(axes: Axes, plot: Plot, look: Look) -> float:
    """Name the curves that have a label. Gives the width that this needs beside the axes."""
    _, labels = axes.get_legend_handles_labels()
    if not labels:
        return 0
    size = look.font_size - 0.5
    if plot.legend != "beside":
        place: Any = plot.legend
        axes.legend(loc=place, fontsize=size)
        return 0
    axes.legend(loc=(1.01, 0), borderpad=0, fontsize=size)
    return size * (max(map(width, labels)) + LEGEND_KEY_WIDTH)


def paint_bars(cell: Cell, bars: Bars) -> None:
    """Draw one row per label, from the top down, with its text to the right."""
    axes = cell.add_axes()
    room = cell.name_rows(axes, bars.labels, BAR_NAMES_SHARE) - cell.em(BAR_MARGINS)
    low, high = _bar_limits(bars)
    if bars.shades:
        _paint_swarm(axes, bars, cell.look)
    elif bars.as_points:
        _paint_points(axes, bars, cell.look)
    else:
        axes.barh(
            range(len(bars.labels)),
            bars.values,
            height=0.62,
            color=tint(cell.look.palette[0], 0.75),
            xerr=bars.errors or None,
            error_kw={"ecolor": INK, "elinewidth": 0.8},
        )
    for row, text in enumerate(bars.texts):
        axes.text(max(bars.values[row], 0) + 0.015 * (high - low), row, text, va="center")
    if bars.guide is not None:
        axes.axvline(bars.guide, color=GREY, lw=0.7, ls="--")
    text_share = min(max(map(width, bars.texts), default=0) / room, BAR_TEXTS_SHARE)
    axes.set_xlim(low, high)
    scale = "percent" if bars.percent else "whole" if bars.whole else "linear"
    mark_round_values(axes.xaxis, scale, room * (1 - text_share))
    if bars.texts:
        keep_ticks(axes.xaxis)
        axes.set_xlim(low, low + (high - low) / (1 - text_share))
    axes.set_ylim(len(bars.labels) - 0.45, -0.55)
    axes.tick_params(axis="y", length=0)
    cell.name_axes(axes, bars.value_label, "", bars.title)
    cell.fit(axes)


def _bar_limits(bars: Bars) -> tuple[float, float]:
    """Limits around all that is drawn. Bars need 0 among them, and points do not."""
    reach = list(bars.values)
    for value, error in zip(bars.values, bars.errors, strict=False):
        reach += [value - error, value + error]
    for dots in (*bars.dots, *bars.spans):
        reach.extend(dots)
    if bars.guide is not None:
        reach.append(bars.guide)
    if bars.as_points:
        return padded(reach)
    low, high = padded([0, *reach])
    if min(reach) >= 0:
        return 0, high
    return low, high


def _paint_points(axes: Axes, bars: Bars, look: Look) -> None:
    axes.grid(axis="y", color=PALE, lw=0.4)
    for row, dots in enumerate(bars.dots):
        axes.plot(dots, [row] * len(dots), "o", mfc="white", mec=GREY, mew=0.7, ms=3.6)
    for row, span in enumerate(bars.spans):
        axes.plot(span, [row, row], color=look.palette[0], lw=1.1)
    axes.plot(bars.values, range(len(bars.labels)), "D", color=look.palette[0], ms=4)


def _paint_swarm(axes: Axes, bars: Bars, look: Look) -> None:
    ends: Any = [tint(look.palette[1], 0.6), look.palette[0]]
    scale = LinearSegmentedColormap.from_list("", ends).with_extremes(bad=GREY)
    rng = np.random.default_rng(0)
    for row, (dots, shades) in enumerate(zip(bars.dots, bars.shades, strict=True)):
        y = row + rng.uniform(-0.28, 0.28, len(dots))
        axes.scatter(dots, y, 6, scale(np.array(shades, float)), linewidths=0)
    keys = [Line2D([], [], marker="o", ls="", ms=3.5, color=end) for end in ends]
    axes.legend(keys, bars.shade_labels, loc="lower right", handletextpad=0)


def paint_heatmap(cell: Cell, heatmap: Heatmap) -> None:
    """Draw a grid of shaded fields, each with its text."""
    axes = cell.add_axes()
    values = np.array(heatmap.values, float)
    n_rows, n_columns = values.shape
    room = cell.name_rows(axes, heatmap.rows, HEATMAP_NAMES_SHARE) - HEATMAP_MARGINS
    name_room = max(room / n_columns - 0.3, 2)
    axes.set_xticks(range(n_columns), [wrap(name, name_room, 2) for name in heatmap.columns])
    depths = _depths(values, heatmap.shading)
    hues = np.full((n_rows, n_columns, 3), to_rgb(cell.look.palette[0]))
    if heatmap.shading == "signed" and (values < 0).any():
        hues[values < 0] = to_rgb(cell.look.palette[1])
    colours = 1 - (0.05 + 0.95 * depths[..., None]) * (1 - hues)
    x_edges = np.arange(n_columns + 1) - 0.5
    y_edges = np.arange(n_rows + 1) - 0.5
    axes.pcolormesh(x_edges, y_edges, colours, edgecolors="white", lw=0.6)
    size = max(cell.look.font_size - 1, SMALLEST_FONT)
    for (row, column), depth in np.ndenumerate(depths):
        text = heatmap.texts[row][column]
        ink = "white" if depth > DARK else INK
        axes.text(column, row, text, ha="center", va="center_baseline", color=ink, fontsize=size)
    axes.set(xlim=(-0.5, n_columns - 0.5), ylim=(n_rows - 0.5, -0.5), frame_on=False)
    axes.tick_params(length=0)
    cell.name_axes(axes, heatmap.column_label, heatmap.row_label, heatmap.title)
    cell.fit(axes)


def _depths(values: np.ndarray, shading: str) -> np.ndarray:
    """How deeply to shade each field, from 0 to 1."""
    if shading == "signed":
        return np.abs(values)
    if shading == "rows":
        return values / values.sum(axis=1, keepdims=True).clip(1)
    return (values - values.min()) / (np.ptp(values) or 1)
