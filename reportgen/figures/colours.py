"""The colours that do not come from a style's palette."""

from matplotlib.colors import to_rgb

INK = "#222222"
GREY = "#777777"
PALE = "#d4d4d4"


def tint(colour: str, strength: float) -> tuple[float, float, float]:
    """The colour mixed with white: strength 0 is white, and 1 the colour itself."""
    red, green, blue = to_rgb(colour)
    return 1 - strength * (1 - red), 1 - strength * (1 - green), 1 - strength * (1 - blue)
