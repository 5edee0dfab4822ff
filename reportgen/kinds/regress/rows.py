"""How one equation's rows hang together: as subjects, as series, or not at all."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from reportgen.kinds.regress.planning import Plan
from reportgen.kinds.regress.portable.validating import five_folds, forward_folds
from reportgen.portable.columns import numbers_of, subject_numbers

# Fewer subjects than this each get a coefficient, since they cannot show how subjects vary.
LEAST_SUBJECTS = 5
LEAST_SERIES_ROWS = 8
# Without a column of time, the target's and a feature's autocorrelations must have this product.
CLEARLY_SERIAL = 0.25
TREND_P = 0.1


def autocorrelation(values: np.ndarray, lag: int = 1) -> float:
    """How much each value resembles the one so many rows before."""
    centred = values - values.mean()
    return float(centred[lag:] @ centred[:-lag] / (centred @ centred or 1))


@dataclass(frozen=True)
class Rows:
    """The rows of one equation."""

    frame: pd.DataFrame
    y: np.ndarray
    units: np.ndarray
    """Each row's subject or series; or its moment, or its own number, if there are none."""
    has_subjects: bool = False
    fixed_units: str | None = None
    time: str | None = None
    is_series: bool = False

    @property
    def times(self) -> np.ndarray:
        """Each row's time, where there is one."""
        return numbers_of(self.frame[self.time].ffill().bfill())

    @property
    def unit_name(self) -> str:
        """What `units` numbers."""
        if self.has_subjects or self.is_series:
            return "subjects" if self.has_subjects else "series"
        return "rows" if len(np.unique(self.units)) == len(self.units) else "moments"

    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Forward in time for a series, and otherwise with each unit's rows together."""
        return forward_folds(self.times) if self.is_series else five_folds(self.units)

    def has_trend(self, values: np.ndarray) -> bool:
        """Whether the values rise or fall with the time."""
        return bool(np.ptp(values) and stats.spearmanr(self.times, values).pvalue < TREND_P)

    def has_bend(self, values: np.ndarray) -> bool:
        """Whether their trend speeds up or slows down."""
        times = stats.zscore(self.times)
        pair = np.column_stack([values, times**2])
        rest = pair - np.polynomial.polynomial.polyval(times, np.polyfit(times, pair, 1)[::-1]).T
        return bool(stats.pearsonr(*rest.T).pvalue < TREND_P)


def rows_of(frame: pd.DataFrame, plan: Plan) -> Rows:
    """Subjects come first, unless they are so few that each is a series or a coefficient."""
    examined = plan.examined
    y = plan.outcome.values(frame)
    order = examined.order
    time = None if order is None else order.column or plan.row_column
    strand = order.strand if order else None
    if time is not None and frame[time].nunique() < 3:
        time = None
    if time is not None and time == plan.row_column and not _looks_like_series(frame, y, plan):
        time = None

    fixed = strand
    if examined.group and strand is None:
        subjects = subject_numbers(frame[examined.group])
        n_subjects = len(np.unique(subjects))
        if LEAST_SUBJECTS <= n_subjects < len(frame):
            return Rows(frame, y, subjects, has_subjects=True, time=time)
        if 1 < n_subjects < len(frame):
            fixed = examined.group
    if time is None or len(frame) < LEAST_SERIES_ROWS:
        return Rows(frame, y, np.arange(len(frame)), fixed_units=fixed)
    if strand is None and frame[time].duplicated().any():
        moments = pd.factorize(frame[time].ffill().bfill())[0]
        has_enough = moments.max() >= LEAST_SUBJECTS
        return Rows(frame, y, moments if has_enough else np.arange(len(frame)), False, fixed, time)
    strands = subject_numbers(frame[strand]) if strand else np.zeros(len(frame), int)
    return Rows(frame, y, strands, False, fixed, time, is_series=True)


def _looks_like_series(frame: pd.DataFrame, y: np.ndarray, plan: Plan) -> bool:
    numbers = frame[plan.inputs].select_dtypes("float")
    # Classes and grades are often typed in blocks, but measurements are not.
    numbers = numbers.loc[:, numbers.nunique() >= len(frame) / 2]
    if len(frame) < 10 or numbers.empty or len(np.unique(y)) < len(y) / 2:
        return False
    most = max(autocorrelation(stats.rankdata(column)) for _, column in numbers.items())
    return most > 0 and most * autocorrelation(stats.rankdata(y)) > CLEARLY_SERIAL
