"""Types every column of a raw table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.reading.across_parts import reconciled, totals_of_rows
from reportgen.reading.cells.column import TableHabits, read_column
from reportgen.reading.cells.converting import TypedColumn
from reportgen.reading.cells.decimal_marks import decimal_mark
from reportgen.reading.cells.distinct import Distinct
from reportgen.reading.files.frames import frame_cells
from reportgen.reading.layout.table import where_is
from reportgen.reading.layout.totals import without_headings, without_totals
from reportgen.reading.raw import RawTable
from reportgen.reading.stacking import melt, stack
from reportgen.results.preparation import Source
from reportgen.settings.columns import ColumnRule
from reportgen.settings.steps import Place, Steps

Rules = dict[str, ColumnRule]
FEW_COLUMNS = 50


@dataclass(frozen=True)
class TypedTable:
    """A table's typed columns, with the raw cells that they were read from."""

    raw: RawTable
    columns: dict[str, TypedColumn]
    source: Source

    def frame(self) -> pd.DataFrame:
        """Indexed by the rows' numbers in the file."""
        values = {name: column.values for name, column in self.columns.items()}
        # pandas wants many columns copied into one array, but for a long table that takes a while.
        return pd.DataFrame(values, copy=len(values) > FEW_COLUMNS).set_axis(self.raw.rows)

    def as_typed(self, name: str, rows: pd.Index) -> list[str]:
        """A column's cells in these rows, as the file has them."""
        texts = Distinct.of(self.raw.columns[name]).per_row()
        return texts[np.searchsorted(self.raw.rows, rows)].tolist()


def samples_of(
    tables: list[RawTable], place: Place, steps: Steps, like: Sequence[TypedTable] = ()
) -> RawTable:
    """The tables at a place as one: without totals, stacked, and melted if the place says so.

    For rows to predict, `like` has the tables that the labelled rows came from.
    """
    decimal = steps.decimal or _shared_decimal(tables, like[0].source.decimal if like else None)
    if steps.totals == "skip" and tables[0].source.made is None:
        tables = [without_totals(table, decimal) for table in tables]
        if not like:
            tables = [without_headings(table) for table in tables]
    melting = place.melt if isinstance(place, Steps) else None
    if len(tables) == 1 and melting is None and place.source_column is None:
        return replace(tables[0], source=tables[0].source.model_copy(update={"decimal": decimal}))
    stacked = stack(tables, place.source_column, decimal)
    return melt(stacked, melting) if melting else stacked


def _shared_decimal(tables: list[RawTable], usual: str | None) -> str:
    """A file of whole numbers shows no decimal mark, and goes along with the others."""
    marks = [decimal_mark(table, usual) for table in tables]
    if len(set(marks)) == 1:
        return marks[0]
    for table in tables:
        if decimal_mark(table, ",") == ".":
            with_commas = tables[marks.index(",")]
            raise refusal(
                f"{where_is(with_commas.source)} has decimal commas, and {where_is(table.source)} "
                "decimal points. Save them alike before they are stacked.",
                f"{where_is(with_commas.source)} 以逗号作小数点，{where_is(table.source)} 却不是。"
                "请统一后再拼接。",
            )
    return ","


def typed(
    table: RawTable,
    rules: Rules,
    steps: Steps,
    target: str | None,
    like: Sequence[TypedTable] = (),
) -> TypedTable:
    """A table from `samples_of`, with a type for each column."""
    trained: dict[str, TypedColumn] = {}
    for labelled in reversed(like):
        trained.update(labelled.columns)
    habits = TableHabits(
        decimal=table.source.decimal,
        decimal_is_given=steps.decimal is not None,
        date_order=steps.date_order,
        missing=tuple(steps.missing),
        blank=steps.blank,
        target=target,
        expressions=" ".join(steps.computed_with()),
        trained=trained,
    )
    columns = {}
    for name in table.columns:
        columns[name] = read_column(table, name, rules.get(name, ColumnRule()), habits)
        if len(table.source.parts) > 1:
            columns[name] = reconciled(columns[name], table, habits)
    melted = table.source.melted
    if melted:
        melted = melted.model_copy(update={"totals": totals_of_rows(columns, melted)})
    readings = [column.reading for column in columns.values()]
    source = table.source.model_copy(update={"readings": readings, "melted": melted})
    return TypedTable(table, columns, source)


def read_again(column: pd.Series, name: str, rule: ColumnRule) -> TypedColumn:
    """A computed column, read by a rule that acts on cells as though it came from a file."""
    source = Source(file="", kind="frame")
    raw = RawTable({name: frame_cells(column)}, {name: 0}, column.index.to_numpy(), source)
    return read_column(raw, name, rule, TableHabits())
