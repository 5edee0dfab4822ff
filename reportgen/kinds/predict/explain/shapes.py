"""Names the shape of a partial dependence curve."""

from typing import Any

import numpy as np

from reportgen.kinds.predict.records.cutoffs import LEVELLED_SHARE, TURN_SHARE
from reportgen.kinds.predict.records.explanations import Shape


def shape_of(grid: np.ndarray | None, values: np.ndarray, flat: float) -> Shape:
    """`grid` is None for categories. A curve that moves by less than `flat` is flat."""
    ends: Any = {"lowest": int(values.argmin()), "highest": int(values.argmax())}
    if np.ptp(values) < flat:
        return Shape(kind="flat", **ends)
    if grid is None:
        return Shape(kind="levels", **ends)
    wiggle = TURN_SHARE * np.ptp(values)
    if _rises(values, wiggle):
        return Shape(kind="rising", **ends, **_levelling(grid, values))
    if _rises(-values, wiggle):
        return Shape(kind="falling", **ends, **_levelling(grid, -values))
    if _peaks(values, wiggle):
        return Shape(kind="peaked", **ends)
    return Shape(kind="valley" if _peaks(-values, wiggle) else "irregular", **ends)


def _rises(values: np.ndarray, wiggle: float) -> bool:
    return bool((np.maximum.accumulate(values) - values).max() <= wiggle)


def _peaks(values: np.ndarray, wiggle: float) -> bool:
    top = int(values.argmax())
    return _rises(values[: top + 1], wiggle) and _rises(-values[top:], wiggle)


def _levelling(grid: np.ndarray, rising: np.ndarray) -> dict[str, Any]:
    """Where most of the change is done and stays done, if that is early in the range."""
    done = (rising - rising[0]) / (rising[-1] - rising[0])
    if np.diff(done).max() >= LEVELLED_SHARE and len(done) > 3:
        return {"jump": int(np.diff(done).argmax())}
    settled = np.minimum.accumulate(done[::-1])[::-1] >= LEVELLED_SHARE
    at = int(settled.argmax())
    early = grid[at] - grid[0] <= (grid[-1] - grid[0]) / 2 and at < len(grid) - 2
    return {"levels_off": at, "share_before": float(done[at])} if early else {}
