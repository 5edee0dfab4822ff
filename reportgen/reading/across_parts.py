"""What shows only once a stacked or melted table is typed: parts that disagree, and totals of rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import say
from reportgen.portable.text import match_key
from reportgen.reading.cells.column import TableHabits, read_column
from reportgen.reading.cells.converting import TypedColumn
from reportgen.reading.layout.table import where_is
from reportgen.reading.raw import RawTable, Stacked
from reportgen.results.reshaping import Melted
from reportgen.settings.columns import ColumnRule

# A total that was rounded still follows the exact one this closely.
LEAST_TOTAL_CORRELATION = 0.999
LEAST_WIDE_ROWS = 5


def reconciled(column: TypedColumn, table: RawTable, habits: TableHabits) -> TypedColumn:
    """A column of several stacked tables, which different people may have saved."""
    if column.reading.type == "category":
        return _with_leading_zeros(column, table)
    if column.reading.type == "date" and column.reading.n_odd:
        return replace(column, question=_date_conflict(column, table, habits) or column.question)
    return column


def _with_leading_zeros(column: TypedColumn, table: RawTable) -> TypedColumn:
    """Excel has turned the code 001 into 1 in some of the tables, if no table has both."""
    spellings: dict[str, list[str]] = {}
    for level in column.values.dropna().unique():
        if level.isdigit():
            spellings.setdefault(match_key(level), []).append(level)
    sizes = [part.source.n_rows for part in table.source.parts]
    # Melting repeats the stacked rows.
    part_of_row = np.resize(np.repeat(np.arange(len(sizes)), sizes), len(table.rows))
    merged = {}
    for levels in spellings.values():
        if len(levels) != 2:
            continue
        short, padded = sorted(levels, key=len)
        with_short = part_of_row[column.values == short]
        if not np.isin(with_short, part_of_row[column.values == padded]).any():
            merged[short] = padded
    if not merged:
        return column
    reading = column.reading.model_copy(update={"spellings": column.reading.spellings | merged})
    return replace(column, values=column.values.astype("str").replace(merged), reading=reading)


def _date_conflict(column: TypedColumn, table: RawTable, habits: TableHabits) -> str | None:
    """Dates that do not fit the whole column's order may show that one table has another."""
    name = column.reading.name
    cells = table.columns[name]
    while isinstance(cells, Stacked) and table.source.melted and cells.parts[0] is cells.parts[-1]:
        cells = cells.parts[0]
    if not isinstance(cells, Stacked) or len(cells.parts) != len(table.source.parts):
        return None
    for own_cells, part in zip(cells.parts, table.source.parts, strict=True):
        alone = RawTable({name: own_cells}, {name: 0}, np.arange(part.source.n_rows), part.source)
        read = read_column(alone, name, ColumnRule(type="date"), TableHabits(habits.decimal))
        if not read.question and read.reading.date_order not in (None, column.reading.date_order):
            where = where_is(part.source)
            return say(
                f"In “{name}”, {where} has day and month in another order than the tables that it "
                "is stacked with. Save their dates alike, best as 2024-03-04.",
                f"{where} 中“{name}”的日、月顺序与被拼接的其他表不同。请统一写法，建议写作 2024-03-04。",
            )
    return None


def totals_of_rows(columns: dict[str, TypedColumn], melted: Melted) -> list[str]:
    """The columns that summed up the melted ones in the wide table, as 合计 and 平均 do."""
    if columns[melted.value].reading.type != "number" or melted.n_rows_before < LEAST_WIDE_ROWS:
        return []
    cells = columns[melted.value].values.to_numpy()
    wide = pd.DataFrame(cells.reshape(-1, melted.n_rows_before))
    statistics = [wide.sum(), wide.mean(), wide.median(), wide.min(), wide.max()]
    totals = []
    for name, column in columns.items():
        if name in (melted.name, melted.value) or column.reading.type != "number":
            continue
        values = pd.Series(column.values.to_numpy()[: melted.n_rows_before])
        correlations = pd.concat([values, *statistics], axis=1).corr(min_periods=LEAST_WIDE_ROWS)
        if (correlations.iloc[0, 1:] > LEAST_TOTAL_CORRELATION).any():
            totals.append(name)
    return totals
