"""Gives a study's named tables as rows of cells, for their files."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from reportgen.portable.columns import column_type
from reportgen.preparing.prepared import Prepared, refuse_unsettled
from reportgen.preparing.steps import named_table
from reportgen.settings.workspace import Workspace


def checked_table(name: str, workspace: Workspace) -> Prepared:
    """A named table. Refuses if one of its steps rests on a column whose reading is unsettled."""
    table = named_table(name, workspace)
    computed = [step.name for step in table.record.derived]
    refuse_unsettled(table.unsettled_points(table.frame if table.steps.regroups else computed))
    return table


def rows_of(frame: pd.DataFrame) -> Iterator[Sequence[Any]]:
    """The header, then each row, with None for a missing value."""
    yield list(frame)
    yield from zip(*(_cells(column) for _, column in frame.items()), strict=True)


def _cells(column: pd.Series) -> list[Any]:
    """Whole numbers lose their .0, and dates at midnight their time."""
    cells = column.convert_dtypes() if column_type(column) == "number" else column.astype("str")
    return cells.astype(object).where(column.notna(), None).tolist()
