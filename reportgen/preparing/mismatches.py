"""Compares the rows to predict with the labelled rows, column by column."""

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type, numbers_of
from reportgen.portable.text import match_key
from reportgen.results.data import Mismatch

# Other units make the numbers several times larger or smaller: inches for centimetres, at least.
SCALE_RATIO = 2.5
# And more than this share of them then lie outside the middle nine tenths of the labelled sizes.
APART_SHARE = 0.7
# Up to this many rows may be blank, or far off, by chance.
FEW_ROWS = 2
EXTRA_BLANK_SHARE = 0.5
LISTED_LEVELS = 5


def mismatches(labelled: pd.DataFrame, new: pd.DataFrame, features: list[str]) -> list[Mismatch]:
    """The features whose new rows do not look like the labelled ones, and in what way."""
    found = []
    for name in features:
        if name not in new:
            continue
        mismatch = _compare(labelled[name], new[name])
        if mismatch is not None:
            found.append(mismatch)
    return found


def _compare(known: pd.Series, new: pd.Series) -> Mismatch | None:
    name = str(known.name)
    n_blank = int(new.isna().sum())
    most_blank = len(new) * (known.isna().mean() + EXTRA_BLANK_SHARE)
    if n_blank > max(most_blank, FEW_ROWS):
        return Mismatch(column=name, kind="blank", n_rows=n_blank)
    known = known.dropna()
    new = new.dropna()
    if new.empty or known.empty:
        return None
    if column_type(known) == "category":
        return _compare_levels(name, known, new)
    return _compare_numbers(name, numbers_of(known), numbers_of(new))


def _compare_levels(name: str, known: pd.Series, new: pd.Series) -> Mismatch | None:
    seen = set(map(match_key, known.unique()))
    counts = new.astype("str").value_counts()
    is_unseen = [match_key(level) not in seen for level in counts.index]
    unseen = counts[is_unseen]
    if unseen.empty:
        return None
    levels = list(unseen.index[:LISTED_LEVELS])
    return Mismatch(column=name, kind="levels", n_rows=int(unseen.sum()), levels=levels)


def _compare_numbers(name: str, known: np.ndarray, new: np.ndarray) -> Mismatch | None:
    known_ends = (known.min(), known.max())
    new_ends = (new.min(), new.max())
    if _has_other_scale(known, new):
        return Mismatch(column=name, kind="scale", n_rows=len(new), known=known_ends, new=new_ends)
    n_outside = int(((new < known.min()) | (new > known.max())).sum())
    if n_outside > len(new) / 2:
        return Mismatch(column=name, kind="range", n_rows=n_outside, known=known_ends, new=new_ends)
    return None


def _has_other_scale(known: np.ndarray, new: np.ndarray) -> bool:
    known_sizes = np.abs(known[known != 0])
    new_sizes = np.abs(new[new != 0])
    if len(known_sizes) == 0 or len(new_sizes) <= FEW_ROWS:
        return False
    ratio = np.median(new_sizes) / np.median(known_sizes)
    # With a long tail, numbers in other units can still lie within the old range.
    low, high = np.quantile(known_sizes, [0.05, 0.95])
    stands_apart = ((new_sizes < low) | (new_sizes > high)).mean() > APART_SHARE
    return bool(stands_apart and not 1 / SCALE_RATIO < ratio < SCALE_RATIO)
