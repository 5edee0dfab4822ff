"""A table after a study's steps, and what is still unsettled about how it was read."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from reportgen.preparing.value_counts import ValueCounts, count_values
from reportgen.reading.typed_table import Rules, TypedTable
from reportgen.results.preparation import Preparation
from reportgen.settings.table import ColumnRule


@dataclass(frozen=True)
class Prepared:
    """A typed table, indexed by the rows' numbers in the file."""

    frame: pd.DataFrame
    record: Preparation
    rules: Rules
    target: str | None
    tables: list[TypedTable]
    """As they were read: the main table, then those that were joined on."""

    def rule(self, name: str | None) -> ColumnRule:
        """What the study says about a column; the defaults if it says nothing."""
        return self.rules.get(str(name), ColumnRule())

    def clock(self, name: str) -> str | None:
        """How a column is printed, if it was read as times and still holds them."""
        derived = {step.name for step in self.record.derived}
        relabelled = {step.column for step in self.record.relabelled}
        if name in derived or name in relabelled:
            return None
        for table in self.tables:
            if name in table.columns:
                return table.columns[name].reading.clock
        return None

    def unsettled_points(self, used: Iterable[str]) -> list[str]:
        """The unsettled points of reading in these columns. Those left out stop nothing."""
        return unsettled_points(self.tables, self.record, used)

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


def unsettled_points(
    tables: list[TypedTable], record: Preparation, used: Iterable[str]
) -> list[str]:
    """What the user must decide about how the `used` columns, or their inputs, are read."""
    needed = {reading.name for reading in record.readings_of(used)}
    points = []
    for table in tables:
        for name, column in table.columns.items():
            if name in needed and column.question and column.question not in points:
                points.append(column.question)
    return points
