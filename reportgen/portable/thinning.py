"""Bounds the rows that a costly step looks at, without a random draw."""

import math
from typing import Any, TypeVar

# An array, a list, or pandas rows, which slice by position.
Sliceable = TypeVar("Sliceable", bound=Any)


def thinned(rows: Sliceable, most: int) -> Sliceable:
    """At most `most` rows, evenly spaced and in their order."""
    return rows[:: math.ceil(len(rows) / most)]


def spaced(rows: Sliceable, least: int) -> Sliceable:
    """Like `thinned`, but at least `least` rows and fewer than twice that, or else all of them."""
    return rows[:: max(len(rows) // least, 1)]
