"""The values of a style that figures depend on."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Look:
    """The font, the resolution and the colours of every figure in a paper."""

    font: Path
    font_size: float
    dpi: int
    palette: tuple[str, ...]
