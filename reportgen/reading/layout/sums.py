"""Finds the rows whose cells are the sums or the means of other rows.

Subtotals that follow each other to the end of the table support each other.
"""

from dataclasses import replace

import numpy as np

from reportgen.reading.layout.odds import (
    NEEDED_ODDS,
    NumberColumns,
    described,
    odds_of_total,
    sum_slack,
)

LONGEST_GROUP = 20_000
FIRST_ROWS_TRIED = 3
ROWS_AFTER_A_TOTAL = 3
# The search for a total starts with this many rows, and widens from there.
FIRST_WINDOW = 256
MOST_CANDIDATES = 30
MOST_GROUPS_IN_A_TOTAL = 100
# The odds that a row needs to be tried as a total, and to count as one of several groups.
CANDIDATE_ODDS = 1
WIDER_TOTAL_ODDS = 2


def summing_rows(X: np.ndarray, has_word: np.ndarray) -> list[int]:
    """A total stands under its rows or, as in a yearbook, above them."""
    numbers = described(X, has_word)
    found = _totals_below(numbers)
    if found:
        return found
    upwards = replace(numbers, X=X[::-1], has_word=has_word[::-1])
    return [len(X) - 1 - row for row in _totals_below(upwards)]


def _totals_below(numbers: NumberColumns) -> list[int]:
    last = len(numbers.X) - 1
    for first in _closing_rows(numbers, 0)[:FIRST_ROWS_TRIED]:
        chain, odds = _chain(numbers, first)
        if chain == [last]:
            odds += np.log10(first)  # The last row had no other place to be in.
        reaches_the_end = chain[-1] >= last - ROWS_AFTER_A_TOTAL
        if odds >= NEEDED_ODDS and (reaches_the_end or numbers.has_word[chain].all()):
            return chain
    if last > LONGEST_GROUP and odds_of_total(numbers, numbers.X[:last], last) >= NEEDED_ODDS:
        return [last]
    return []


def _closing_rows(numbers: NumberColumns, start: int, size: int = FIRST_WINDOW) -> list[int]:
    """The rows that might sum up all rows from `start` to themselves, the likeliest first."""
    odds = {}
    for row in _candidates(numbers, start, size):
        row_odds = odds_of_total(numbers, numbers.X[start:row], row)
        if row_odds >= CANDIDATE_ODDS:
            odds[row] = row_odds
    rows = sorted(odds, key=lambda row: -odds[row])
    is_settled = bool(rows) and (odds[rows[0]] >= NEEDED_ODDS or start > 0)
    if is_settled or start + size >= len(numbers.X) or size >= LONGEST_GROUP:
        return rows
    return _closing_rows(numbers, start, min(size * 8, LONGEST_GROUP))


def _candidates(numbers: NumberColumns, start: int, size: int) -> list[int]:
    """A quick, generous test of `size` rows at once. A total has at least two rows above it."""
    window = numbers.X[start : start + size]
    is_known = ~np.isnan(window)
    sums = np.cumsum(np.where(is_known, window, 0), axis=0)[1:-1]
    counts = np.cumsum(is_known, axis=0)[1:-1]
    cells = window[2:]
    has_word = numbers.has_word[start + 2 : start + size]
    is_sum = (np.abs(cells - sums) <= sum_slack(numbers, sums, counts)) & (cells != 0)
    is_mean = np.abs(cells - sums / np.maximum(counts, 1)) <= numbers.steps * 5
    n_matching = (is_sum | is_mean).sum(axis=1)
    n_filled = is_known[2:].sum(axis=1)
    half_match = n_matching >= n_filled / 2
    enough_means = np.where(has_word, half_match, n_matching >= n_filled)
    by_sums = np.flatnonzero(is_sum.any(axis=1) & half_match)
    by_means = np.flatnonzero((is_mean & numbers.is_varied).any(axis=1) & enough_means)
    # Rows near the mean are many, and must not crowd out a sum.
    found = np.union1d(by_sums[:MOST_CANDIDATES], by_means[:MOST_CANDIDATES])
    return (start + 2 + found).tolist()


def _chain(numbers: NumberColumns, first: int) -> tuple[list[int], float]:
    """The totals from this one on, and their odds together."""
    X = numbers.X
    last = len(X) - 1
    chain = [first]
    odds = odds_of_total(numbers, X[:first], first)
    # Where each group starts that no wider total has covered yet.
    starts = [0]
    while chain[-1] < last:
        start = chain[-1] + 1
        if _is_wider_total(numbers, chain, starts, start):
            chain.append(start)
            continue
        if _repeats_one_row(X, start):
            total = start + 1
        else:
            rows = _closing_rows(numbers, start, max(4 * first, FIRST_WINDOW))
            if not rows:
                break
            total = rows[0]
        odds += odds_of_total(numbers, X[start:total], total)
        starts.append(start)
        chain.append(total)
    if chain[-1] < last and _is_wider_total(numbers, chain, [0], last):
        chain.append(last)
    return chain, odds


def _is_wider_total(numbers: NumberColumns, chain: list[int], starts: list[int], row: int) -> bool:
    """A total of several groups, or a second row of statistics. Takes those groups off `starts`."""
    X = numbers.X
    is_large = (np.abs(X[row]) >= np.abs(X[chain[-1]])).mean() >= 0.5
    if not (is_large or numbers.has_word[row] or row == len(X) - 1):
        return False
    latest_groups = range(len(starts) - 1, max(len(starts) - MOST_GROUPS_IN_A_TOTAL, 0), -1)
    for group in [*latest_groups, 0]:
        above = np.setdiff1d(np.arange(starts[group], row), chain, assume_unique=True)
        if odds_of_total(numbers, X[above], row) >= WIDER_TOTAL_ODDS:
            del starts[group + 1 :]
            return True
    return False


def _repeats_one_row(X: np.ndarray, start: int) -> bool:
    """The subtotal of a group with one member."""
    if start + 1 >= len(X):
        return False
    member, total = X[start : start + 2]
    filled = ~np.isnan(total)
    if not filled.any() or (member[filled] != total[filled]).any():
        return False
    # Two equal members would be followed by their double.
    has_double = start + 2 < len(X) and (X[start + 2][filled] >= 2 * total[filled]).all()
    return not has_double
