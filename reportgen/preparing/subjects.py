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
from reportgen.preparing.identifiers import NameStrength, are_codes, could_be_years, name_strength
from reportgen.preparing.value_counts import ValueCounts

# Fewer distinct values than this are categories, whatever the column is called.
LEAST_SUBJECTS = 8
LEAST_UNNAMED_SUBJECTS = 15
EXAMINED_ROWS = 20_000
COMPARED_COLUMNS = 16
LARGE_GROUP_ROWS = 50
# Shares of a column's variance that lie between subjects.
FIXED = 0.85
ALIKE = 0.5
RELATED = 0.3
# Jumps between neighbouring numbers give a noisy estimate of that share, so it gets some room.
JUMP_ALLOWANCE = 1.25
# The middle half of a measurement's rows take up less than this share of its values.
CROWDED_SHARE = 0.36
# Per distinct value: how many runs of rows still count as blocks, and how high or how far apart
# numbers may lie that are handed out one by one.
MOST_RUNS = 1.1
HIGHEST_NUMBER = 1.1
WIDEST_RANGE = 1.2
# A counter takes few kinds of step. It hardly ever falls within a block, and mostly between two.
MOST_STEP_SIZES = 6
RISING_SHARE = 0.97
LOOSELY_RISING_SHARE = 0.9
RESTARTING_SHARE = 0.8


@dataclass(frozen=True)
class ComparedColumns:
    """The columns that a candidate is compared with."""

    names: list[str]
    ranks: np.ndarray
    """Standardised, with a column per name."""
    target: str | None


def _compared_columns(
    frame: pd.DataFrame, usable: list[str], target: str | None
) -> ComparedColumns:
    names = list(thinned(usable, COMPARED_COLUMNS))
    if target:
        names.append(target)
    ranks = np.empty((len(frame), len(names)))
    for position, name in enumerate(names):
        ranks[:, position] = _standardised_ranks(frame[name])
    return ComparedColumns(names, ranks, target)


def _standardised_ranks(column: pd.Series) -> pd.Series:
    if column_type(column) == "category":
        # In order of frequency, which has nothing to do with the order of the rows.
        places = column.value_counts().rank(method="first").rename(str)
        column = column.astype("str").map(places)
    ranks = column.rank()
    return ((ranks - ranks.mean()) / (ranks.std() or 1)).fillna(0)


@dataclass(frozen=True)
class SubjectCandidate:
    """A column that might mark subjects, and the evidence that it does."""

    name: str
    column: pd.Series
    counted: ValueCounts
    others: ComparedColumns

    @cached_property
    def codes(self) -> np.ndarray:
        """A code per row; for numbers, in their order. A blank counts as one more value."""
        return pd.factorize(self.column, sort=self.is_number, use_na_sentinel=False)[0]

    @property
    def is_number(self) -> bool:
        """Whether the column holds numbers rather than text."""
        return column_type(self.column) == "number"

    @cached_property
    def strength(self) -> NameStrength:
        """How clearly its name says "identifier"."""
        return name_strength(self.name, self.counted.counts)

    @property
    def holds_codes(self) -> bool:
        """Whether the values are texts such as P01 and P02."""
        return not self.is_number and are_codes(self.counted.commonest_texts)

    @cached_property
    def in_blocks(self) -> bool:
        """Whether each value's rows stand together."""
        n_changes = np.count_nonzero(np.diff(self.codes))
        return bool(n_changes < MOST_RUNS * self.codes.max() + 1)

    @property
    def is_measurement(self) -> bool:
        """Numbers that crowd around a middle, in no order. Identifiers spread evenly."""
        if not self.is_number or self.in_blocks:
            return False
        quartile_rows = self.counted.n_known * np.array([0.25, 0.75])
        places = np.searchsorted(self.counted.counts.cumsum(), quartile_rows)
        return bool(np.ptp(places) < CROWDED_SHARE * self.counted.n_distinct)

    def likeness(self) -> dict[str, float]:
        """Per other column: the share of its variance that lies between the values' groups."""
        ranks = self.others.ranks
        sizes = np.bincount(self.codes)
        if not ranks.size or len(sizes) in (1, len(ranks)):
            return {}
        sums = [np.bincount(self.codes, column) for column in ranks.T]
        means = np.column_stack(sums) / sizes[:, None]
        within = ((ranks - means[self.codes]) ** 2).sum(axis=0) / (len(ranks) - len(sizes))
        between = ranks.var(axis=0) - within
        if self.is_number:
            # Age and dose act smoothly, but subject 12 is no more like 13 than like 40.
            weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
            jumps = weights @ np.diff(means, axis=0) ** 2 - len(weights) * within
            between = np.minimum(between, JUMP_ALLOWANCE * jumps / (2 * weights.sum()))
        varies = np.ptp(ranks, axis=0) > 0
        shares = {}
        for position, name in enumerate(self.others.names):
            if varies[position] and name != self.name:
                shares[name] = float(between[position])
        return shares

    def has_counter(self, frame: pd.DataFrame) -> bool:
        """Whether some column rises through each block and starts again: a visit, a year."""
        if not self.in_blocks:
            return False
        same_block = np.diff(self.codes) == 0
        names = [name for name in self.others.names if name != self.name]
        return any(self._is_counter(frame[name], same_block) for name in names)

    def _is_counter(self, column: pd.Series, same_block: np.ndarray) -> bool:
        kind = column_type(column)
        if kind == "category":
            return False
        steps = np.diff(numbers_of(column))
        inside = steps[same_block]
        across = steps[~same_block]
        # Even steps, or the same few occasions for everyone.
        is_shared = column.nunique() <= np.bincount(self.codes).max()
        is_regular = len(np.unique(inside)) <= MOST_STEP_SIZES or is_shared or kind == "date"
        rises = (inside >= 0).mean() > RISING_SHARE and (inside > 0).sum() >= len(across)
        return bool(is_regular and rises and (across < 0).mean() > RESTARTING_SHARE)

    def marks_subjects(self, frame: pd.DataFrame) -> bool:
        """The verdict. With fewer values or a weaker name, the rows must show more."""
        if self.is_measurement:
            return False
        if self.strength == NameStrength.STRONG:
            return True
        n_values = self.counted.n_distinct
        shares = self.likeness()
        target_share = shares.pop(self.others.target or "", 0.0)
        usual_share = np.median([*shares.values(), target_share])
        looks_coded = self.strength == NameStrength.WEAK or self.holds_codes
        if n_values < LEAST_UNNAMED_SUBJECTS:
            is_distinct = usual_share >= FIXED or (looks_coded and self.in_blocks)
            return bool(is_distinct or (self.has_counter(frame) and target_share >= RELATED))

        has_small_groups = self.counted.n_known <= LARGE_GROUP_ROWS * n_values
        if usual_share >= ALIKE or (target_share >= FIXED and has_small_groups):
            return True
        fixes_a_column = max(shares.values(), default=0) >= FIXED
        tells_target = target_share >= (RELATED if self.in_blocks else ALIKE)
        if fixes_a_column and has_small_groups and (tells_target or self._numbers_its_blocks()):
            return True
        if looks_coded and (self.in_blocks or (has_small_groups and not self.is_number)):
            return True
        return self.has_counter(frame)

    def _numbers_its_blocks(self) -> bool:
        if not self.is_number or not self.in_blocks:
            return False
        return self.counted.values[-1] <= HIGHEST_NUMBER * self.counted.n_distinct


def subject_columns(
    frame: pd.DataFrame, value_counts: dict[str, ValueCounts], usable: list[str], target: str | None
) -> list[str]:
    """Those of the `usable` columns that mark subjects, the one to split by first."""
    names = [name for name in usable if _could_mark(frame[name], value_counts[name], name)]
    if not names:
        return []
    frame = frame.iloc[:EXAMINED_ROWS]
    others = _compared_columns(frame, usable, target)
    marking = []
    for name in names:
        candidate = SubjectCandidate(name, frame[name], value_counts[name], others)
        if candidate.marks_subjects(frame):
            marking.append(candidate)
    subjects = []
    for candidate in marking:
        if not any(_counts_within(candidate, other) for other in marking):
            subjects.append(candidate)
    if not subjects:
        return []
    best, *rest = sorted(subjects, key=_preference)
    clearly_named = [other.name for other in rest if other.strength == NameStrength.STRONG]
    return [best.name, *clearly_named]


def is_label(name: str, counted: ValueCounts) -> bool:
    """Whether a column that could mark subjects is of no other use."""
    if name_strength(name, counted.counts) > NameStrength.NONE:
        return True
    is_text = counted.values.dtype.kind == "O"
    return is_text and are_codes(counted.commonest_texts)


def _could_mark(column: pd.Series, counted: ValueCounts, name: str) -> bool:
    if counted.n_distinct < LEAST_SUBJECTS or not counted.mostly_repeated:
        return False
    kind = column_type(column)
    if kind != "number":
        return kind == "category"
    if not counted.all_whole or counted.values[0] < 0:
        return False
    if could_be_years(counted.values[0], counted.values[-1]):
        return name_strength(name, counted.counts) == NameStrength.STRONG
    return True


def _counts_within(counter: SubjectCandidate, subject: SubjectCandidate) -> bool:
    """Round 3 of one match has nothing to do with round 3 of the next."""
    if counter is subject or counter.in_blocks or not subject.in_blocks or not counter.is_number:
        return False
    steps = np.diff(counter.codes)[np.diff(subject.codes) == 0]
    return bool((steps >= 0).mean() > LOOSELY_RISING_SHARE and (steps > 0).any())


def _preference(candidate: SubjectCandidate) -> tuple[int, int]:
    """The coarsest subjects contain the finer ones. But a subject's age or weight is no subject."""
    return -_likeness_to_a_label(candidate), candidate.counted.n_distinct


def _likeness_to_a_label(candidate: SubjectCandidate) -> int:
    """From 5 for a name that says so, down to 0 for numbers that may well be a quantity."""
    if candidate.strength == NameStrength.STRONG:
        return 5
    if candidate.strength == NameStrength.WEAK:
        return 4
    if candidate.holds_codes:
        return 3
    if not candidate.is_number:
        return 2 if candidate.in_blocks else 1
    is_dense = np.ptp(candidate.counted.values) < WIDEST_RANGE * candidate.counted.n_distinct
    return 2 if is_dense and candidate.in_blocks else 0
