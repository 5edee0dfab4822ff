"""Finds the rows whose cells are the sums or the means of other rows.

Rows can add up by accident, so each match is weighed by how unlikely it is, in powers of ten.
Subtotals that follow each other to the end of the table support each other.
"""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.portable.thinning import spaced

# The odds against chance that totals need, and what a word such as "total" in the row is worth.
NEEDED, WORD_WORTH = 4, 3
LONGEST_GROUP = 20_000
FIRST_ROWS_TRIED, ROWS_AFTER_A_TOTAL = 3, 3


@dataclass(frozen=True)
class Numbers:
    """Some number columns of a table, top down or bottom up."""

    X: np.ndarray
    has_word: np.ndarray
    steps: np.ndarray
    """Each column's last decimal place."""
    spreads: np.ndarray
    is_varied: np.ndarray
    """In a column of a few settings, one may well be the mean of the others."""


def summing_rows(X: np.ndarray, has_word: np.ndarray) -> list[int]:
    """A total stands under its rows or, as in a yearbook, above them."""
    numbers = _described(X, has_word)
    if found := _totals_below(numbers):
        return found
    upwards = replace(numbers, X=X[::-1], has_word=has_word[::-1])
    return [len(X) - 1 - at for at in _totals_below(upwards)]


def add_up(totals: np.ndarray, others: np.ndarray) -> bool:
    """Whether these rows together have the same sums as all the others."""
    own, rest = np.nansum(totals, axis=0), np.nansum(others, axis=0)
    is_sum = np.isclose(own, rest, rtol=1e-4, atol=0) & (own != 0)
    steps = _last_places(np.nan_to_num(spaced(others, 300))).min(axis=0)
    odds = np.log10(np.minimum(np.abs(own[is_sum]) / steps[is_sum], 1e4)).sum()
    return bool(is_sum.sum() >= len(own) / 3 and odds >= NEEDED - 1)


def _described(X: np.ndarray, has_word: np.ndarray) -> Numbers:
    sample = spaced(X, 300)
    sample = np.where(np.isnan(sample).all(axis=0), 0, sample)
    places = np.where(np.isnan(sample), np.nan, _last_places(sample))
    ordered = np.sort(sample, axis=0)
    n_known, columns = (~np.isnan(sample)).sum(axis=0), np.arange(X.shape[1])
    steps = np.sort(places, axis=0)[n_known // 5, columns]
    spreads = ordered[n_known * 9 // 10, columns] - ordered[n_known // 10, columns]
    n_distinct = (np.diff(ordered, axis=0) > 0).sum(axis=0) + 1
    return Numbers(X, has_word, steps, spreads, n_distinct > np.minimum(10, 0.7 * n_known))


def _last_places(numbers: np.ndarray) -> np.ndarray:
    places = np.full(numbers.shape, 1e-7)
    for digits in range(6, -1, -1):
        places[np.abs(numbers - numbers.round(digits)) < 1e-9] = 10.0**-digits
    return places


def _totals_below(numbers: Numbers) -> list[int]:
    last = len(numbers.X) - 1
    for first in _closing_rows(numbers, 0)[:FIRST_ROWS_TRIED]:
        chain, odds = _chain(numbers, first)
        # The last row had no other place to be in.
        odds += np.log10(first) if chain == [last] else 0
        reaches_the_end = chain[-1] >= last - ROWS_AFTER_A_TOTAL
        if odds >= NEEDED and (reaches_the_end or numbers.has_word[chain].all()):
            return chain
    if last > LONGEST_GROUP and _odds(numbers, numbers.X[:last], last) >= NEEDED:
        return [last]
    return []


def _closing_rows(numbers: Numbers, start: int, size: int = 256) -> list[int]:
    """The rows that might sum up all rows from `start` to themselves, the likeliest first."""
    window = numbers.X[start : start + size]
    is_known = ~np.isnan(window)
    sums = np.cumsum(np.where(is_known, window, 0), axis=0)[1:-1]
    counts = np.cumsum(is_known, axis=0)[1:-1]
    cells, has_word = window[2:], numbers.has_word[start + 2 : start + size]
    # A quick, generous test: `_odds` has the last word.
    is_sum = (np.abs(cells - sums) <= _sum_slack(numbers, sums, counts)) & (cells != 0)
    is_mean = np.abs(cells - sums / np.maximum(counts, 1)) <= numbers.steps * 5
    n_matching, n_filled = (is_sum | is_mean).sum(axis=1), is_known[2:].sum(axis=1)
    by_sums = is_sum.any(axis=1) & (n_matching >= n_filled / 2)
    by_means = (is_mean & numbers.is_varied).any(axis=1) & (n_matching >= n_filled / (1 + has_word))
    # Rows near the mean are many, and must not crowd out a sum.
    tried = start + 2 + np.union1d(np.flatnonzero(by_sums)[:30], np.flatnonzero(by_means)[:30])
    odds = {at: _odds(numbers, numbers.X[start:at], at) for at in tried.tolist()}
    rows = sorted((at for at in odds if odds[at] >= 1), key=lambda at: -odds[at])
    is_settled = bool(rows) and (odds[rows[0]] >= NEEDED or start > 0)
    if is_settled or start + size >= len(numbers.X) or size >= LONGEST_GROUP:
        return rows
    return _closing_rows(numbers, start, min(size * 8, LONGEST_GROUP))


def _sum_slack(numbers: Numbers, sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A total of rounded values is a little off, but not by much of itself."""
    rounding = np.minimum(numbers.steps * np.sqrt(counts), 2e-3 * np.abs(sums))
    return rounding + 1e-9 * np.abs(sums)


def _odds(numbers: Numbers, group: np.ndarray, at: int) -> float:
    """How unlikely it is that this row sums up the group by chance."""
    cells, has_word = numbers.X[at], numbers.has_word[at]
    sums, counts = np.nansum(group, axis=0), (~np.isnan(group)).sum(axis=0)
    sum_width = np.maximum(2 * _sum_slack(numbers, sums, counts), numbers.steps)
    mean_width = np.minimum(_last_places(cells), numbers.steps * 10)
    is_sum = np.abs(cells - sums) <= _sum_slack(numbers, sums, counts)
    is_mean = np.abs(cells - sums / np.maximum(counts, 1)) <= mean_width / 2 + 1e-12 * np.abs(cells)
    # Zeros add up to zero, and a year is the mean of itself: those prove nothing.
    highest, lowest = np.fmax.reduce(group), np.fmin.reduce(group)
    telling_sum = is_sum & (np.count_nonzero(np.nan_to_num(group), axis=0) > 1) & (cells != 0)
    telling_mean = is_mean & ~is_sum & (highest - lowest > 4 * mean_width) & numbers.is_varied
    # A rate or a rank is no sum, so a total that shows itself otherwise may have such cells.
    n_filled, n_others = (~np.isnan(cells)).sum(), (~np.isnan(cells) & ~is_sum & ~is_mean).sum()
    may_differ = has_word or (telling_sum & (counts > 3)).sum() >= 2
    if n_others > n_filled / 2 * may_differ or not (telling_sum | telling_mean).any():
        return 0.0
    others = spaced(numbers.X, 500)
    width = np.where(is_sum, sum_width, mean_width)
    n_near = (np.abs(others - cells) <= width / 2).sum(axis=0)
    reach = np.where(
        is_sum,
        np.maximum(numbers.spreads, np.abs(sums)),
        np.fmin(numbers.spreads, highest - lowest),
    )
    chance = np.maximum((n_near - 1) / len(others), width / np.fmax(reach, width))
    # No sample is twice the size of every row above it.
    dwarfs = (
        telling_sum & (counts > 3) & (np.abs(cells) > 2 * np.fmax(np.abs(highest), np.abs(lowest)))
    )
    odds = -np.log10(chance[telling_sum | telling_mean]).sum() - np.log10(len(group))
    return float(odds + 2 * dwarfs.any() + WORD_WORTH * has_word)


def _chain(numbers: Numbers, first: int) -> tuple[list[int], float]:
    """The totals from this one on, and their odds together."""
    X = numbers.X
    chain, odds = [first], _odds(numbers, X[:first], first)
    # Where each group starts that no wider total has covered yet.
    starts = [0]
    while (start := chain[-1] + 1) < len(X):
        if _is_wider_total(numbers, chain, starts, start):
            chain.append(start)
            continue
        rows = (
            [start + 1]
            if _repeats_one_row(X, start)
            else _closing_rows(numbers, start, max(4 * first, 256))
        )
        if not rows:
            break
        odds += _odds(numbers, X[start : rows[0]], rows[0])
        starts.append(start)
        chain.append(rows[0])
    last = len(X) - 1
    if chain[-1] < last and _is_wider_total(numbers, chain, [0], last):
        chain.append(last)
    return chain, odds


def _is_wider_total(numbers: Numbers, chain: list[int], starts: list[int], at: int) -> bool:
    """A total of several groups, or a second row of statistics. Takes those groups off `starts`."""
    X = numbers.X
    is_large = (np.abs(X[at]) >= np.abs(X[chain[-1]])).mean() >= 0.5
    if not (is_large or numbers.has_word[at] or at == len(X) - 1):
        return False
    for place in dict.fromkeys([*range(len(starts) - 1, max(len(starts) - 100, 0), -1), 0]):
        above = np.setdiff1d(np.arange(starts[place], at), chain, assume_unique=True)
        if _odds(numbers, X[above], at) >= 2:
            del starts[place + 1 :]
            return True
    return False


def _repeats_one_row(X: np.ndarray, start: int) -> bool:
    """The subtotal of a group with one member."""
    if start + 1 >= len(X):
        return False
    member, total = X[start : start + 2]
    filled = ~np.isnan(total)
    is_copy = filled.any() and (member[filled] == total[filled]).all()
    # Two equal members would be followed by their double.
    return bool(
        is_copy and not (start + 2 < len(X) and (X[start + 2][filled] >= 2 * total[filled]).all())
    )
