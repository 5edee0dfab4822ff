"""Finds the numbers that stand for a gap, such as -999, from how far they lie from the rest."""

import re

import numpy as np

from reportgen.portable.text import tidy

# 99, -999, 9998 and 999.9; -1 and -9; and the ends of the usual number formats.
NINES = re.compile(r"-?(9{2,}(\.9+)?|9+[678]|8{3,}|7{3,})|-[1789]")
FORMAT_ENDS = (32766, 32767, 32768, 65535, 2**31 - 1, 2**31)
HUGE = 1e30
MOST_CODES = 3
LEAST_OTHER_CELLS = 8


def looks_like_a_code(value: float) -> bool:
    """Whether a number is one of those that people and programs write for a gap."""
    return abs(value) >= HUGE or abs(value) in FORMAT_ENDS or bool(NINES.fullmatch(tidy(value)))


def gap_codes(numbers: np.ndarray) -> list[float]:
    """The extreme values that are spelt like a code, and are out of all proportion."""
    if np.isnan(numbers).all():
        return []
    lowest = float(np.nanmin(numbers))
    highest = float(np.nanmax(numbers))
    if not looks_like_a_code(lowest) and not looks_like_a_code(highest):
        return []
    known = numbers[~np.isnan(numbers)]
    distinct = np.unique(known)
    low = _leading_codes(distinct)
    high = _leading_codes(distinct[::-1])
    return _confirmed(low, high, known) + _confirmed(high, low, known)


def _confirmed(suspects: list[float], at_other_end: list[float], known: np.ndarray) -> list[float]:
    """Those of the suspects at one end, outermost first, that stand apart from the rest."""
    # The innermost may be a real value: 99 per cent, below the code 999.
    for count in range(len(suspects), 0, -1):
        codes = suspects[:count]
        rest = known[~np.isin(known, [*codes, *at_other_end])]
        n_cells = int(np.isin(known, codes).sum())
        if _stands_apart(codes[-1], n_cells, rest):
            return codes
    return []


def _leading_codes(ordered: np.ndarray) -> list[float]:
    codes: list[float] = []
    for value in ordered[:MOST_CODES].tolist():
        if not looks_like_a_code(value):
            break
        codes.append(value)
    return codes


def _stands_apart(code: float, n_cells: int, rest: np.ndarray) -> bool:
    if len(rest) < LEAST_OTHER_CELLS or rest.min() == rest.max():
        return False
    if abs(code) >= HUGE:
        return bool(np.abs(rest).max() < abs(code) * 1e-10)
    spread = np.ptp(rest)
    gap = max(rest.min() - code, code - rest.max())
    is_short = abs(code) < 100
    if code < 0 <= rest.min():
        # Nothing else is negative. But -1 is an ordinary neighbour of 0 and 1.
        return bool(code <= -99 or (n_cells > 1 and gap > max(spread / 5, 3)))
    # Prices end in 9 by design.
    if (is_short and n_cells < 2) or (np.round(rest) % 10 == 9).mean() > 0.4:
        return False
    quartiles = np.quantile(rest, [0.25, 0.75])
    has_long_tail = spread > 10 * np.ptp(quartiles)
    if has_long_tail or is_short:
        return bool(gap > 3 * spread)
    return bool(gap > spread)
