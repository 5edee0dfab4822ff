"""Bounds the rows that a costly step looks at, without a random draw."""

from typing import Any, TypeVar

# An array, a list, or pandas rows, which slice by position.
Rows = TypeVar("Rows", bound=Any)


def thinned(rows: Rows, most: int) -> Rows:
    """At most `most` rows, evenly spaced and in their order."""
    return rows[:: -(-len(rows) // most)]


def spaced(rows: Rows, least: int) -> Rows:
    """Like `thinned`, but at least `least` rows and fewer than twice that, or else all of them."""
    return rows[:: max(len(rows) // least, 1)]
