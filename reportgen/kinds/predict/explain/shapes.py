"""Names the shape of a partial dependence curve."""

from typing import Literal, NamedTuple

import numpy as np

from reportgen.kinds.predict.records.cutoffs import LEVELLED_SHARE, TURN_SHARE
from reportgen.kinds.predict.records.dependence import Shape

ShapeKind = Literal["flat", "rising", "falling", "peaked", "valley", "irregular", "levels"]


class Levelling(NamedTuple):
    """Where a steady curve makes most of its change, as positions on its grid."""

    jump: int | None = None
    levels_off: int | None = None
    share_before: float | None = None


def shape_of(grid: np.ndarray | None, values: np.ndarray, flat: float) -> Shape:
    """`grid` is None for categories. A curve that moves by less than `flat` is flat."""
    kind = _kind(values, flat, is_category=grid is None)
    levelling = Levelling()
    if grid is not None and kind == "rising":
        levelling = _levelling(grid, values)
    elif grid is not None and kind == "falling":
        levelling = _levelling(grid, -values)
    return Shape(
        kind=kind,
        lowest=int(values.argmin()),
        highest=int(values.argmax()),
        levels_off=levelling.levels_off,
        share_before=levelling.share_before,
        jump=levelling.jump,
    )


def _kind(values: np.ndarray, flat: float, is_category: bool) -> ShapeKind:
    if np.ptp(values) < flat:
        return "flat"
    if is_category:
        return "levels"
    wiggle = TURN_SHARE * np.ptp(values)
    if _rises(values, wiggle):
        return "rising"
    if _rises(-values, wiggle):
        return "falling"
    if _peaks(values, wiggle):
        return "peaked"
    if _peaks(-values, wiggle):
        return "valley"
    return "irregular"


def _rises(values: np.ndarray, wiggle: float) -> bool:
    return bool((np.maximum.accumulate(values) - values).max() <= wiggle)


def _peaks(values: np.ndarray, wiggle: float) -> bool:
    top = int(values.argmax())
    return _rises(values[: top + 1], wiggle) and _rises(-values[top:], wiggle)


def _levelling(grid: np.ndarray, rising: np.ndarray) -> Levelling:
    """Where most of the change is done and stays done, if that is early in the range."""
    done = (rising - rising[0]) / (rising[-1] - rising[0])
    steps = np.diff(done)
    if steps.max() >= LEVELLED_SHARE and len(done) > 3:
        return Levelling(jump=int(steps.argmax()))
    lowest_from_here = np.minimum.accumulate(done[::-1])[::-1]
    settled = int((lowest_from_here >= LEVELLED_SHARE).argmax())
    in_first_half = grid[settled] - grid[0] <= (grid[-1] - grid[0]) / 2
    if in_first_half and settled < len(grid) - 2:
        return Levelling(levels_off=settled, share_before=float(done[settled]))
    return Levelling()
