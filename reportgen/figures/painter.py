"""Draws a Chart with matplotlib, in one look, without touching the caller's own settings."""

import functools
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from reportgen.figures.boxes import paint_diagram
from reportgen.figures.cell import Cell
from reportgen.figures.charts import (
    POINTS_PER_INCH,
    Bars,
    BoxPlot,
    Chart,
    Dendrogram,
    Diagram,
    Heatmap,
    Plot,
    Shares,
)
from reportgen.figures.group_panels import paint_box_plot, paint_dendrogram, paint_shares
from reportgen.figures.look import Look
from reportgen.figures.panels import paint_bars, paint_heatmap, paint_plot
from reportgen.language.fonts import BUNDLED

PAINTERS: dict[type, Any] = {
    Plot: paint_plot,
    Bars: paint_bars,
    BoxPlot: paint_box_plot,
    Shares: paint_shares,
    Heatmap: paint_heatmap,
    Dendrogram: paint_dendrogram,
    Diagram: paint_diagram,
}
SETTINGS = {
    "text.parse_math": False,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlepad": 4,
    "axes.titlesize": "medium",
    "legend.frameon": False,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.2,
    "pdf.fonttype": 3,
    "xtick.major.pad": 2,
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.pad": 2,
    "ytick.major.size": 2.5,
    "ytick.major.width": 0.6,
}


@functools.cache
def _family(path: Path) -> str:
    font_manager.fontManager.addfont(path)
    return font_manager.get_font(path).family_name


@functools.cache
def _emoji_families() -> list[str]:
    """None is bundled, but Windows has one."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [name for name in ("Segoe UI Emoji", "Noto Emoji") if name in installed]


@contextmanager
def _styled(look: Look) -> Iterator[None]:
    settings: Any = {
        key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"
    }
    settings.update(SETTINGS)
    # The Chinese font comes first: matplotlib takes a line's metrics from the first family.
    families = [_family(path) for path in (look.font, BUNDLED["latin"], BUNDLED["symbols"])]
    settings["font.family"] = families + _emoji_families()
    settings["font.size"] = look.font_size
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        # The checklist names characters that no bundled font has.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def paint(chart: Chart, look: Look) -> Figure:
    """The chart as a matplotlib figure, with its panels in cells of equal size."""
    with _styled(look):
        figure = Figure(figsize=chart.size, dpi=look.dpi)
        FigureCanvasAgg(figure)
        down, across = chart.grid
        width = chart.size[0] * POINTS_PER_INCH / across
        height = chart.height * POINTS_PER_INCH
        for position, panel in enumerate(chart.panels):
            row, column = divmod(position, across)
            cell = Cell(figure, look, column * width, (down - 1 - row) * height, width, height)
            PAINTERS[type(panel)](cell, panel)
    return figure


def encoded(chart: Chart, look: Look, suffixes: list[str]) -> list[bytes]:
    """The chart as the contents of a .png or a .pdf file, for each suffix."""
    figure = paint(chart, look)
    with _styled(look):
        return [_pdf(figure) if suffix == ".pdf" else _png(figure) for suffix in suffixes]


def _pdf(figure: Figure) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="pdf", metadata={"CreationDate": None})
    return file.getvalue()


def _png(figure: Figure) -> bytes:
    """Without an alpha channel, so that a PDF can hold the data as it is."""
    canvas: Any = figure.canvas
    canvas.draw()
    size = canvas.get_width_height(physical=True)
    image = Image.frombuffer("RGBA", size, canvas.buffer_rgba()).convert("RGB")
    file = io.BytesIO()
    image.save(file, "PNG", dpi=(figure.dpi, figure.dpi), compress_level=2)
    return file.getvalue()
