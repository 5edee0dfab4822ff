"""Bounds the rows that a costly step looks at, without a random draw."""

import numpy as np


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` rows, evenly spaced and in their order."""
    return rows[:: -(-len(rows) // most)]
