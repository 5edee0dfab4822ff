"""Finds the column that marks subjects, from what the rows show.

A subject's rows resemble each other, or stand together with a counter running through them. A name
such as `patient_id` lowers the evidence that is needed, but does not replace it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type, numbers_of
from reportgen.portable.thinning import thinned
from reportgen.preparing.identifiers import YEARS, are_codes, name_strength
from reportgen.preparing.value_counts import Tally

# Fewer distinct values than this are categories, whatever the column is called.
LEAST_SUBJECTS, LEAST_UNNAMED_SUBJECTS = 8, 15
EXAMINED_ROWS, COMPARED_COLUMNS = 20_000, 16
# Shares of a column's variance that lie between subjects.
FIXED, ALIKE, RELATED = 0.85, 0.5, 0.3
LARGE_GROUP_ROWS = 50


@dataclass(frozen=True)
class Others:
    """The columns that a candidate is compared with, as standardised ranks."""

    names: list[str]
    X: np.ndarray
    target: str | None

    @classmethod
    def of(cls, frame: pd.DataFrame, names: list[str], target: str | None) -> "Others":
        names = [*thinned(names, COMPARED_COLUMNS), *([target] if target else [])] if names else []
        X = np.empty((len(frame), len(names)))
        for at, name in enumerate(names):
            column = frame[name]
            if column_type(column) == "category":
                # In order of frequency, which has nothing to do with the order of the rows.
                column = column.astype("str").map(
                    column.value_counts().rank(method="first").rename(str)
                )
            ranks = column.rank()
            X[:, at] = ((ranks - ranks.mean()) / (ranks.std() or 1)).fillna(0)
        return cls(names, X, target)


@dataclass(frozen=True)
class Candidate:
    name: str
    column: pd.Series
    tally: Tally
    others: Others

    @cached_property
    def codes(self) -> np.ndarray:
        """For numbers, in their order. A blank counts as one more value."""
        return pd.factorize(self.column, sort=self.is_number, use_na_sentinel=False)[0]

    @property
    def is_number(self) -> bool:
        return column_type(self.column) == "number"

    @cached_property
    def in_blocks(self) -> bool:
        """Whether each value's rows stand together."""
        return bool(np.count_nonzero(np.diff(self.codes)) < 1.1 * self.codes.max() + 1)

    @cached_property
    def likeness(self) -> dict[str, float]:
        """Per other column: the share of its variance that lies between the values' groups."""
        X, sizes = self.others.X, np.bincount(self.codes)
        if not X.size or len(sizes) in (1, len(X)):
            return {}
        means = np.column_stack([np.bincount(self.codes, own) for own in X.T]) / sizes[:, None]
        within = ((X - means[self.codes]) ** 2).sum(axis=0) / (len(X) - len(sizes))
        between = X.var(axis=0) - within
        if self.is_number:
            # Age and dose act smoothly, but subject 12 is no more like 13 than like 40.
            weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
            jumps = weights @ np.diff(means, axis=0) ** 2 - len(weights) * within
            between = np.minimum(between, 1.25 * jumps / (2 * weights.sum()))
        pairs = zip(self.others.names, between, np.ptp(X, axis=0) > 0, strict=True)
        return {name: float(share) for name, share, varies in pairs if varies and name != self.name}

    @property
    def is_measurement(self) -> bool:
        """Numbers that crowd around a middle, in no order. Identifiers spread evenly."""
        if not self.is_number or self.in_blocks:
            return False
        places = np.searchsorted(
            self.tally.counts.cumsum(), self.tally.n_known * np.array([0.25, 0.75])
        )
        return bool(np.ptp(places) < 0.36 * len(self.tally))

    def has_counter(self, frame: pd.DataFrame) -> bool:
        """Whether some column rises through each block and starts again: a visit, a round, a year."""
        if not self.in_blocks:
            return False
        same = np.diff(self.codes) == 0
        for name in self.others.names:
            if name != self.name and column_type(frame[name]) != "category":
                steps = np.diff(numbers_of(frame[name]))
                inside, across = steps[same], steps[~same]
                # Even steps, or the same few occasions for everyone.
                is_shared = frame[name].nunique() <= np.bincount(self.codes).max()
                is_regular = (
                    len(np.unique(inside)) <= 6 or is_shared or column_type(frame[name]) == "date"
                )
                rises = (inside >= 0).mean() > 0.97 and (inside > 0).sum() >= len(across)
                if is_regular and rises and (across < 0).mean() > 0.8:
                    return True
        return False

    def marks_subjects(self, frame: pd.DataFrame) -> bool:
        count, strength = len(self.tally), name_strength(self.name, self.tally.counts)
        if self.is_measurement:
            return False
        if strength == 2:
            return True
        shares = dict(self.likeness)
        of_target = shares.pop(self.others.target or "", 0.0)
        most, usual = max(shares.values(), default=0), np.median([*shares.values(), of_target])
        has_small_groups = self.tally.n_known <= LARGE_GROUP_ROWS * count
        looks_coded = strength == 1 or (not self.is_number and are_codes(self.tally.values[:200]))
        if count < LEAST_UNNAMED_SUBJECTS:
            is_distinct = usual >= FIXED or (looks_coded and self.in_blocks)
            return bool(is_distinct or (self.has_counter(frame) and of_target >= RELATED))
        if usual >= ALIKE or (of_target >= FIXED and has_small_groups):
            return True
        numbers_blocks = self.is_number and self.in_blocks and self.tally.values[-1] <= 1.1 * count
        tells_target = of_target >= (RELATED if self.in_blocks else ALIKE)
        if most >= FIXED and has_small_groups and (tells_target or numbers_blocks):
            return True
        if looks_coded and (self.in_blocks or (has_small_groups and not self.is_number)):
            return True
        return self.has_counter(frame)


def subject_columns(
    frame: pd.DataFrame, tallies: dict[str, Tally], usable: list[str], target: str | None
) -> list[str]:
    """Those of the `usable` columns that mark subjects, the one to split by first."""
    names = [name for name in usable if _could_mark(frame[name], tallies[name], name)]
    if not names:
        return []
    frame = frame.iloc[:EXAMINED_ROWS]
    others = Others.of(frame, usable, target)
    candidates = [Candidate(name, frame[name], tallies[name], others) for name in names]
    found = [own for own in candidates if own.marks_subjects(frame)]
    found = [own for own in found if not any(_counts_within(own, other) for other in found)]
    # The coarsest subjects contain the finer ones. But a subject's age or weight is no subject.
    found.sort(key=lambda own: (-_likeness_to_a_label(own), len(own.tally)))
    return [own.name for own in found[:1]] + [
        own.name for own in found[1:] if name_strength(own.name, own.tally.counts) == 2
    ]


def is_label(name: str, tally: Tally) -> bool:
    """Whether a column that could mark subjects is of no other use."""
    is_text = tally.values.dtype.kind == "O"
    return name_strength(name, tally.counts) > 0 or (is_text and are_codes(tally.values[:200]))


def _could_mark(column: pd.Series, tally: Tally, name: str) -> bool:
    counts, kind = tally.counts, column_type(column)
    if len(tally) < LEAST_SUBJECTS or counts[counts > 1].sum() <= counts.sum() / 2:
        return False
    if kind == "number":
        are_years = YEARS[0] <= tally.values[0] and tally.values[-1] <= YEARS[1]
        return (
            tally.all_whole
            and tally.values[0] >= 0
            and (not are_years or name_strength(name, counts) == 2)
        )
    return kind == "category"


def _counts_within(counter: Candidate, subject: Candidate) -> bool:
    """Round 3 of one match has nothing to do with round 3 of the next."""
    if counter is subject or counter.in_blocks or not subject.in_blocks or not counter.is_number:
        return False
    steps = np.diff(counter.codes)[np.diff(subject.codes) == 0]
    return bool((steps >= 0).mean() > 0.9 and (steps > 0).any())


def _likeness_to_a_label(candidate: Candidate) -> int:
    strength, values = name_strength(candidate.name, candidate.tally.counts), candidate.tally.values
    if strength:
        return 3 + strength
    if not candidate.is_number:
        return 3 if are_codes(values[:200]) else 2 if candidate.in_blocks else 1
    return 2 if np.ptp(values) < 1.2 * len(values) and candidate.in_blocks else 0
