"""Draws box plots, divided bars and dendrograms, with one row for each group."""

import numpy as np
from matplotlib.axes import Axes

from reportgen.figures.cell import Cell
from reportgen.figures.charts import BoxPlot, Dendrogram, Shares
from reportgen.figures.colours import GREY, INK, tint
from reportgen.figures.panels import BAR_MARGINS, padded
from reportgen.figures.ticks import mark_round_values
from reportgen.language.fonts import width, wrap

NAMES_SHARE = 0.3
THICKNESS = 0.55
# In em: the most that a legend's text may take, and its key with the gaps around it.
LEGEND_TEXT = 5
LEGEND_KEY = 2
# Neighbouring parts differ in depth as well as in colour, so that they survive greyscale.
DEPTHS = (0.3, 0.9, 0.55, 1.0, 0.2, 0.7)


def _finish(cell: Cell, axes: Axes, panel: BoxPlot | Shares) -> None:
    axes.set_ylim(len(panel.labels) - 0.45, -0.55)
    axes.tick_params(axis="y", length=0)
    cell.name_axes(axes, panel.value_label, panel.row_label, panel.title)
    cell.fit(axes)


def paint_box_plot(cell: Cell, boxes: BoxPlot) -> None:
    """Draw the quartiles as a box, with whiskers and dots for the rest."""
    axes = cell.add_axes()
    room = cell.name_rows(axes, boxes.labels, NAMES_SHARE) - cell.em(2 * BAR_MARGINS)
    colour = cell.look.palette[0]
    for row, (least, low, median, high, most) in enumerate(boxes.marks):
        axes.plot([least, most], [row, row], color=INK, lw=0.7, zorder=1)
        axes.barh(row, high - low, THICKNESS, low, color=tint(colour, 0.35), ec=INK, lw=0.7)
        axes.plot([median] * 2, [row - THICKNESS / 2, row + THICKNESS / 2], color=INK, lw=1.3)
        beyond = boxes.beyond[row]
        axes.plot(beyond, [row] * len(beyond), "o", mfc="white", mec=GREY, mew=0.6, ms=2.6)
    axes.set_xlim(*padded([value for row in (*boxes.marks, *boxes.beyond) for value in row]))
    mark_round_values(axes.xaxis, "linear", room)
    _finish(cell, axes, boxes)


def paint_shares(cell: Cell, shares: Shares) -> None:
    """Draw each row's parts side by side, with a legend to the right."""
    labels = [" " + wrap(part, LEGEND_TEXT, 2) for part in shares.parts]
    legend_width = cell.look.font_size * (max(map(width, labels)) + LEGEND_KEY)
    cell = Cell(cell.figure, cell.look, cell.x, cell.y, cell.width - legend_width, cell.height)
    axes = cell.add_axes()
    room = cell.name_rows(axes, shares.labels, NAMES_SHARE) - cell.em(2 * BAR_MARGINS)
    counts = np.array(shares.counts, float)
    widths = counts / counts.sum(axis=1, keepdims=True)
    starts = widths.cumsum(axis=1) - widths
    palette = cell.look.palette
    for part, label in enumerate(labels):
        colour = tint(palette[part // 2 % len(palette)], DEPTHS[part % len(DEPTHS)])
        rows = range(len(counts))
        axes.barh(rows, widths[:, part], 0.7, starts[:, part], color=colour, label=label)
    axes.set_xlim(0, 1)
    mark_round_values(axes.xaxis, "percent", room)
    size = cell.look.font_size - 0.5
    axes.legend(loc=(1.02, 0), borderpad=0, handlelength=0.9, handletextpad=0.1, fontsize=size)
    _finish(cell, axes, shares)


def paint_dendrogram(cell: Cell, tree: Dendrogram) -> None:
    """Draw the merges from the leaves at the left, and a dashed line where they are cut."""
    axes = cell.add_axes()
    room = cell.name_rows(axes, tree.labels, NAMES_SHARE) - cell.em(2 * BAR_MARGINS)
    for heights, places in zip(tree.heights, tree.places, strict=True):
        colour = cell.look.palette[0] if max(heights) < tree.cut else GREY
        axes.plot(heights, places, color=colour, lw=0.9)
    axes.axvline(tree.cut, color=INK, lw=0.7, ls="--")
    axes.set_xlim(0, 1.03 * max(map(max, tree.heights)))
    mark_round_values(axes.xaxis, "linear", room)
    axes.set_ylim(len(tree.labels) - 0.45, -0.55)
    axes.tick_params(axis="y", length=0)
    cell.name_axes(axes, tree.value_label, "", tree.title)
    cell.fit(axes)
