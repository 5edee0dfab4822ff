"""Chooses which of a target's two classes is the one of interest."""

import pandas as pd

from reportgen.portable.text import fold
from reportgen.reading.names import find_level

YES = ("1", "yes", "y", "true", "是")


def positive_class(labels: pd.Series, wanted: str | None) -> str:
    """The class that the user names; else one that means yes; else the rarer."""
    counts = labels.value_counts(sort=False)
    if wanted is not None:
        return find_level(wanted, counts.index, str(labels.name))
    for label in counts.index:
        if fold(label) in YES:
            return label
    return counts.idxmin()
