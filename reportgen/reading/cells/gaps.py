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
    return abs(value) >= HUGE or abs(value) in FORMAT_ENDS or bool(NINES.fullmatch(tidy(value)))


def gap_codes(numbers: np.ndarray) -> list[float]:
    """The extreme values that are spelt like a code, and are out of all proportion."""
    if np.isnan(numbers).all():
        return []
    if not any(looks_like_a_code(float(end(numbers))) for end in (np.nanmin, np.nanmax)):
        return []
    known = numbers[~np.isnan(numbers)]
    distinct = np.unique(known)
    low, high = _leading_codes(distinct), _leading_codes(distinct[::-1])
    codes = []
    for own, other in ((low, high), (high, low)):
        # The innermost may be a real value: 99 per cent, below the code 999.
        for count in range(len(own), 0, -1):
            rest = known[~np.isin(known, [*own[:count], *other])]
            n_cells = int(np.isin(known, own[:count]).sum())
            if _stands_apart(own[count - 1], n_cells, rest):
                codes += own[:count]
                break
    return codes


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
    spread, gap = np.ptp(rest), max(rest.min() - code, code - rest.max())
    is_short = abs(code) < 100
    if code < 0 <= rest.min():
        # Nothing else is negative. But -1 is an ordinary neighbour of 0 and 1.
        return bool(code <= -99 or (n_cells > 1 and gap > max(spread / 5, 3)))
    # Prices end in 9 by design.
    if (is_short and n_cells < 2) or (np.round(rest) % 10 == 9).mean() > 0.4:
        return False
    quartiles = np.quantile(rest, [0.25, 0.75])
    has_long_tail = spread > 10 * np.ptp(quartiles)
    return bool(gap > spread * (3 if has_long_tail or is_short else 1))
