"""Hands a made table on to the steps that use it."""

from dataclasses import replace

import numpy as np

from reportgen.portable.columns import column_type
from reportgen.preparing.prepared import Prepared
from reportgen.reading.cells.converting import TypedColumn
from reportgen.reading.files.frames import frame_cells
from reportgen.reading.raw import RawTable
from reportgen.reading.typed_table import Rules, TypedTable, read_again
from reportgen.results.preparation import Source
from reportgen.results.reading import Reading
from reportgen.settings.columns import ColumnRule

# These say what a column is, and so hold in later tables too. The others have done their work.
LASTING_SETTINGS = (
    "better",
    "use",
    "type",
    "levels",
    "impute",
    "impute_by",
    "bounds",
    "name",
    "unit",
)


def _without_cells(made: Prepared) -> RawTable:
    n_rows = len(made.frame)
    source = Source(
        file=made.record.name or made.record.source.file,
        file_number=made.record.source.file_number,
        kind="table",
        n_rows=n_rows,
        last_row=n_rows,
        made=made.record,
    )
    positions = {name: position for position, name in enumerate(made.frame)}
    return RawTable({}, positions, np.arange(1, n_rows + 1), source)


def as_cells(made: Prepared) -> RawTable:
    """The table as raw cells, for melting."""
    columns = {name: frame_cells(made.frame[name]) for name in made.frame}
    return replace(_without_cells(made), columns=columns)


def handed_on(made: Prepared, rules: Rules) -> TypedTable:
    """The table with its columns as they are, but for those that a new rule acts on."""
    raw = _without_cells(made)
    columns = {}
    changed = []
    for name, position in raw.positions.items():
        values = made.frame[name].reset_index(drop=True)
        rule = rules.get(name, ColumnRule())
        if rule.acts_on_cells:
            columns[name] = read_again(values.set_axis(raw.rows), name, rule)
            changed.append(name)
        else:
            reading = Reading(name=name, position=position, type=column_type(values))
            columns[name] = TypedColumn(values, reading)
    readings = [column.reading for column in columns.values()]
    source = raw.source.model_copy(update={"readings": readings, "read_again": changed})
    return TypedTable(raw, columns, source)


def with_lasting_rules(rules: Rules, made: Prepared, names: list[str]) -> Rules:
    """These rules, on top of what the made table's own say about those of its columns in `names`."""
    merged = dict(rules)
    for name, earlier in made.rules.items():
        if name not in names or name not in made.frame:
            continue
        lasting = {key: getattr(earlier, key) for key in LASTING_SETTINGS}
        own = rules.get(name, ColumnRule())
        lasting.update({key: getattr(own, key) for key in own.model_fields_set})
        merged[name] = ColumnRule().model_copy(update=lasting)
    return merged
