"""Compares the rows to predict with the labelled rows, column by column."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type, numbers_of
from reportgen.portable.text import match_key
from reportgen.results.data import Mismatch

# Other units make the numbers several times larger or smaller: inches for centimetres, at least.
SCALE_RATIO = 2.5
LISTED_LEVELS = 5


def mismatches(labelled: pd.DataFrame, new: pd.DataFrame, features: list[str]) -> list[Mismatch]:
    found = (_compare(labelled[name], new[name]) for name in features if name in new)
    return [mismatch for mismatch in found if mismatch is not None]


def _compare(known: pd.Series, new: pd.Series) -> Mismatch | None:
    name, n_blank = str(known.name), int(new.isna().sum())
    if n_blank > max(len(new) * (known.isna().mean() + 0.5), 2):
        return Mismatch(column=name, kind="blank", n_rows=n_blank)
    known, new = known.dropna(), new.dropna()
    if new.empty or known.empty:
        return None
    if column_type(known) == "category":
        seen = {match_key(level) for level in known.unique()}
        counts = new.astype("str").value_counts()
        unseen = counts[[match_key(level) not in seen for level in counts.index]]
        if unseen.empty:
            return None
        levels = list(unseen.index[:LISTED_LEVELS])
        return Mismatch(column=name, kind="levels", n_rows=int(unseen.sum()), levels=levels)
    return _compare_numbers(name, numbers_of(known), numbers_of(new))


def _compare_numbers(name: str, known: np.ndarray, new: np.ndarray) -> Mismatch | None:
    ranges: dict[str, Any] = {"known": (known.min(), known.max()), "new": (new.min(), new.max())}
    n_outside = int(((new < known.min()) | (new > known.max())).sum())
    sizes, new_sizes = np.abs(known[known != 0]), np.abs(new[new != 0])
    if len(sizes) and len(new_sizes) > 2:
        ratio = np.median(new_sizes) / np.median(sizes)
        # With a long tail, numbers in other units can still lie within the old range.
        low, high = np.quantile(sizes, [0.05, 0.95])
        stands_apart = ((new_sizes < low) | (new_sizes > high)).mean() > 0.7
        if stands_apart and not 1 / SCALE_RATIO < ratio < SCALE_RATIO:
            return Mismatch(column=name, kind="scale", n_rows=len(new), **ranges)
    if n_outside > len(new) / 2:
        return Mismatch(column=name, kind="range", n_rows=n_outside, **ranges)
    return None
