"""Bounds the rows that a costly step looks at, without a random draw."""

import math
from typing import Any

# An array, a list, or pandas rows, which slice by position.


def thinned[Sliceable: Any](rows: Sliceable, most: int) -> Sliceable:
    """At most `most` rows, evenly spaced and in their order."""
    return rows[:: math.ceil(len(rows) / most)]


def spaced[Sliceable: Any](rows: Sliceable, least: int) -> Sliceable:
    """Like `thinned`, but at least `least` rows and fewer than twice that, or else all of them."""
    return rows[:: max(len(rows) // least, 1)]
