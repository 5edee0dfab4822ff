"""Weighs the evidence that one row holds the sums or the means of others.

Rows can add up by accident, so each match is weighed by how unlikely it is, in powers of ten.
"""

from dataclasses import dataclass

import numpy as np

from reportgen.portable.thinning import spaced

# The odds against chance that totals need.
NEEDED_ODDS = 4
# What a word such as "total" in the row is worth.
WORD_WORTH = 3
# What a sum is worth that is twice the size of every row above it, as no sample is.
SIZE_WORTH = 2
# A sum of this many cells is evidence of its own.
MANY_CELLS = 4
DESCRIBED_ROWS = 300
COMPARED_ROWS = 500


@dataclass(frozen=True)
class NumberColumns:
    """Some number columns of a table, top down or bottom up."""

    X: np.ndarray
    has_word: np.ndarray
    """For each row, whether it has a word such as "total"."""
    steps: np.ndarray
    """Each column's last decimal place."""
    spreads: np.ndarray
    """From each column's 10th to its 90th percentile."""
    is_varied: np.ndarray
    """In a column of a few settings, one may well be the mean of the others."""


def described(X: np.ndarray, has_word: np.ndarray) -> NumberColumns:
    """The columns with their precision and spread, judged from a sample of the rows."""
    sample = spaced(X, DESCRIBED_ROWS)
    sample = np.where(np.isnan(sample).all(axis=0), 0, sample)
    places = np.where(np.isnan(sample), np.nan, _last_places(sample))
    ordered = np.sort(sample, axis=0)
    n_known = (~np.isnan(sample)).sum(axis=0)
    columns = np.arange(X.shape[1])
    steps = np.sort(places, axis=0)[n_known // 5, columns]
    spreads = ordered[n_known * 9 // 10, columns] - ordered[n_known // 10, columns]
    n_distinct = (np.diff(ordered, axis=0) > 0).sum(axis=0) + 1
    is_varied = n_distinct > np.minimum(10, 0.7 * n_known)
    return NumberColumns(X, has_word, steps, spreads, is_varied)


def _last_places(numbers: np.ndarray) -> np.ndarray:
    """The value of each number's last decimal place: 0.01 for 3.14, and 1 for 300."""
    places = np.full(numbers.shape, 1e-7)
    for digits in range(6, -1, -1):
        places[np.abs(numbers - numbers.round(digits)) < 1e-9] = 10.0**-digits
    return places


def add_up(totals: np.ndarray, others: np.ndarray) -> bool:
    """Whether these rows together have the same sums as all the others."""
    sums = np.nansum(totals, axis=0)
    is_sum = np.isclose(sums, np.nansum(others, axis=0), rtol=1e-4, atol=0) & (sums != 0)
    steps = _last_places(np.nan_to_num(spaced(others, DESCRIBED_ROWS))).min(axis=0)
    odds = np.log10(np.minimum(np.abs(sums[is_sum]) / steps[is_sum], 1e4)).sum()
    return bool(is_sum.sum() >= len(sums) / 3 and odds >= NEEDED_ODDS - 1)


def sum_slack(numbers: NumberColumns, sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A total of rounded values is a little off, but not by much of itself."""
    rounding = np.minimum(numbers.steps * np.sqrt(counts), 2e-3 * np.abs(sums))
    return rounding + 1e-9 * np.abs(sums)


def odds_of_total(numbers: NumberColumns, group: np.ndarray, row: int) -> float:
    """How unlikely it is that this row sums up the group by chance."""
    cells = numbers.X[row]
    has_word = numbers.has_word[row]
    sums = np.nansum(group, axis=0)
    counts = (~np.isnan(group)).sum(axis=0)
    slack = sum_slack(numbers, sums, counts)
    sum_width = np.maximum(2 * slack, numbers.steps)
    mean_width = np.minimum(_last_places(cells), numbers.steps * 10)
    is_sum = np.abs(cells - sums) <= slack
    is_mean = np.abs(cells - sums / np.maximum(counts, 1)) <= mean_width / 2 + 1e-12 * np.abs(cells)

    # Zeros add up to zero, and a year is the mean of itself: those prove nothing.
    highest = np.fmax.reduce(group)
    lowest = np.fmin.reduce(group)
    telling_sum = is_sum & (np.count_nonzero(np.nan_to_num(group), axis=0) > 1) & (cells != 0)
    telling_mean = is_mean & ~is_sum & (highest - lowest > 4 * mean_width) & numbers.is_varied
    is_telling = telling_sum | telling_mean
    is_long_sum = telling_sum & (counts >= MANY_CELLS)

    # A rate or a rank is no sum, so a total that shows itself otherwise may have such cells.
    is_filled = ~np.isnan(cells)
    n_others = (is_filled & ~is_sum & ~is_mean).sum()
    may_differ = has_word or is_long_sum.sum() >= 2
    most_others = is_filled.sum() / 2 if may_differ else 0
    if n_others > most_others or not is_telling.any():
        return 0.0

    width = np.where(is_sum, sum_width, mean_width)
    sum_reach = np.maximum(numbers.spreads, np.abs(sums))
    mean_reach = np.fmin(numbers.spreads, highest - lowest)
    chance = _chance(numbers, cells, width, np.where(is_sum, sum_reach, mean_reach))
    odds = -np.log10(chance[is_telling]).sum() - np.log10(len(group))
    largest = np.fmax(np.abs(highest), np.abs(lowest))
    if (is_long_sum & (np.abs(cells) > 2 * largest)).any():
        odds += SIZE_WORTH
    if has_word:
        odds += WORD_WORTH
    return float(odds)


def _chance(
    numbers: NumberColumns, cells: np.ndarray, width: np.ndarray, reach: np.ndarray
) -> np.ndarray:
    """How likely a sample is to hit each cell within `width`, if it can lie anywhere in `reach`."""
    others = spaced(numbers.X, COMPARED_ROWS)
    n_near = (np.abs(others - cells) <= width / 2).sum(axis=0)
    return np.maximum((n_near - 1) / len(others), width / np.fmax(reach, width))
