"""Types every column of a raw table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.reading.cells.column import TableHabits, read_column
from reportgen.reading.cells.converting import TypedColumn
from reportgen.reading.cells.decimal_marks import decimal_mark
from reportgen.reading.cells.distinct import Distinct
from reportgen.reading.layout.totals import without_headings, without_totals
from reportgen.reading.raw import RawTable
from reportgen.results.preparation import Source
from reportgen.settings.table import ColumnRule, TableQuestion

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


def typed(
    table: RawTable,
    rules: Rules,
    question: TableQuestion,
    target: str | None,
    like: Sequence[TypedTable] = (),
) -> TypedTable:
    """The table without totals, and with a type for each column.

    For rows to predict, `like` has the tables that the labelled rows came from.
    """
    usual_decimal = like[0].source.decimal if like else None
    decimal = question.decimal or decimal_mark(table, usual_decimal)
    if question.totals == "skip":
        table = without_totals(table, decimal)
        if not like:
            table = without_headings(table)
    trained: dict[str, TypedColumn] = {}
    for labelled in reversed(like):
        trained.update(labelled.columns)
    habits = TableHabits(
        decimal=decimal,
        decimal_is_given=question.decimal is not None,
        date_order=question.date_order,
        missing=tuple(question.missing),
        blank=question.blank,
        target=target,
        expressions=" ".join([*question.derive.values(), *question.filter, question.time or ""]),
        trained=trained,
    )
    columns = {}
    for name in table.columns:
        columns[name] = read_column(table, name, rules.get(name, ColumnRule()), habits)
    readings = [column.reading for column in columns.values()]
    source = table.source.model_copy(update={"decimal": decimal, "readings": readings})
    return TypedTable(table, columns, source)
