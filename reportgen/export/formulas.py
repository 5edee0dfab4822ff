"""Formulas as SVG pictures, for the PDF that is made from HTML."""

import functools
import re
from typing import NamedTuple

from reportgen.errors import OutputError, say

FONT_SIZE = 20


class FormulaImage(NamedTuple):
    """A formula's picture, with its measures in em."""

    svg: str
    width: float
    height: float
    bottom: float
    """How far its lower edge lies above the baseline; negative if below."""


@functools.cache
def formula_image(tex: str, inline: bool) -> FormulaImage:
    """The formula as ziamath sets it."""
    import ziamath

    ziamath.config.svg2 = False
    ziamath.config.precision = 2
    try:
        svg = ziamath.Latex(tex, size=FONT_SIZE, inline=inline).svg()
    except Exception as error:  # The converter has an exception class for each kind of typo.
        message = say(f"The formula {tex} cannot be set.", f"无法排版公式 {tex}。")
        raise OutputError(f"{message} ({type(error).__name__})") from error
    _, top, width, height = view_box(svg)
    return FormulaImage(svg, width / FONT_SIZE, height / FONT_SIZE, -(top + height) / FONT_SIZE)


def view_box(svg: str) -> list[float]:
    """The picture's left, top, width and height, in its own units."""
    boxes = re.findall(r'viewBox="([^"]+)"', svg)
    return list(map(float, boxes[0].split()))
