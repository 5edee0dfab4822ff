"""A table after a study's steps, and what is still unsettled about how it was read."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from reportgen.errors import InputError
from reportgen.preparing.value_counts import ValueCounts, count_values
from reportgen.reading.typed_table import Rules, TypedTable
from reportgen.results.preparation import Preparation
from reportgen.results.reading import Reading
from reportgen.settings.columns import ColumnRule
from reportgen.settings.steps import Steps

MOST_SHOWN_POINTS = 4


@dataclass(frozen=True)
class Prepared:
    """A typed table, indexed by the rows' numbers in the file."""

    frame: pd.DataFrame
    record: Preparation
    rules: Rules
    target: str | None
    tables: list[TypedTable]
    """As they were read: the main table, then those that were joined on."""
    steps: Steps = field(default_factory=Steps)
    parents: list[Prepared | None] = field(default_factory=list)
    """For each of `tables`, the made table that it came from; None for a file."""

    @property
    def earlier_tables(self) -> list[Prepared]:
        """The made tables that it comes straight from."""
        return [parent for parent in self.parents if parent is not None]

    def rule(self, name: str | None) -> ColumnRule:
        """What the study says about a column; the defaults if it says nothing."""
        return self.rules.get(str(name), ColumnRule())

    def clock(self, name: str) -> str | None:
        """How a column is printed, if it was read as times and still holds them."""
        derived = {step.name for step in self.record.derived}
        relabelled = {step.column for step in self.record.relabelled}
        if name in derived or name in relabelled or self.record.summary or self.record.pivot:
            return None
        for parent in self.earlier_tables:
            if name in parent.frame:
                return parent.clock(name)
        for table in self.tables:
            if name in table.columns:
                return table.columns[name].reading.clock
        return None

    def unsettled_points(self, used: Iterable[str]) -> list[str]:
        """The unsettled points of reading in these columns. Those left out stop nothing."""
        return points_in(self.open_points, self.record, used)

    @property
    def open_points(self) -> list[OpenPoint]:
        """What is unsettled about any column that was read for this table or an earlier one."""
        points = [point for parent in self.earlier_tables for point in parent.open_points]
        for table in self.tables:
            for column in table.columns.values():
                if column.question:
                    points.append(OpenPoint(column.reading, column.question))
        return points

    @cached_property
    def labelled(self) -> pd.DataFrame:
        """The rows that have a target; all of them if none has."""
        if self.target is None:
            return self.frame
        blank = self.frame[self.target].isna()
        if blank.all() or not blank.any():
            return self.frame
        return self.frame[~blank]

    @cached_property
    def value_counts(self) -> dict[str, ValueCounts]:
        """Per column, over all rows."""
        return count_values(self.frame)

    @cached_property
    def labelled_value_counts(self) -> dict[str, ValueCounts]:
        """Per column, over the rows that have a target."""
        if self.labelled is self.frame:
            return self.value_counts
        return count_values(self.labelled)


class OpenPoint(NamedTuple):
    """What the user must decide about how a column is read."""

    reading: Reading
    question: str


def points_in(points: list[OpenPoint], record: Preparation, used: Iterable[str]) -> list[str]:
    """The questions that concern the `used` columns, or their inputs."""
    if not points:
        return []
    needed = record.readings_of(used)
    return list(dict.fromkeys(point.question for point in points if point.reading in needed))


def refuse_unsettled(points: list[str]) -> None:
    """Stop the run with the first few unsettled points of reading, if there are any."""
    if points:
        raise InputError("\n".join(points[:MOST_SHOWN_POINTS]))
