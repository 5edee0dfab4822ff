"""What a user should hear at once about how their files were read, in the language of messages."""

from collections.abc import Iterable, Iterator

from reportgen.errors import quoted, say
from reportgen.language.numbers import Numbers, clock_time, day
from reportgen.language.step_notes import step_notes
from reportgen.results.data import Column, Mismatch
from reportgen.results.preparation import Preparation, Source
from reportgen.results.reading import OddCell, Reading

MOST_NOTE_ROWS = 10
MOST_ODD_CELLS = 3


def reading_notes(steps: Preparation, used: Iterable[str]) -> Iterator[str]:
    """Nothing is said of columns that were left out."""
    for typed, name in steps.matched.items():
        yield say(f"“{typed}” is taken for the column “{name}”.", f"“{typed}”对应到列“{name}”。")
    if steps.source.kind in ("table", "parts"):
        for source in steps.source.files:
            yield from (f"{source.sheet_or_file}: {note}" for note in _file_notes(source))
    else:
        yield from _file_notes(steps.source)
    for table in (*steps.earlier_tables, steps):
        prefix = f"[tables.{table.name}] " if table.name else ""
        yield from (prefix + note for note in step_notes(table))
    for reading in steps.readings_of(used):
        yield from _column_notes(reading)


def _file_notes(source: Source) -> Iterator[str]:
    encoding = source.encoding
    if encoding and not encoding.lower().startswith(("utf", "ascii")):
        yield say(
            f"The file is not UTF-8, and is read as {encoding}. "
            "If its text looks wrong, give --encoding.",
            f"文件不是 UTF-8 编码，按 {encoding} 读取；若出现乱码，请用 --encoding 指定。",
        )
    rows = source.note_rows
    if rows:
        shown = ", ".join(map(str, rows[:MOST_NOTE_ROWS]))
        if len(rows) > MOST_NOTE_ROWS:
            shown += " …"
        yield say(
            f"Skipped as titles, notes or totals: row {shown}.",
            f"作为标题、注释或合计略去：第 {shown} 行。",
        )


def _column_notes(reading: Reading) -> Iterator[str]:
    name = reading.name
    if reading.gap_codes:
        codes = ", ".join(f"{code:g}" for code in reading.gap_codes)
        yield say(
            f"In “{name}”, {codes} is read as missing. "
            'If it is a real value, give the column type = "number".',
            f'“{name}”中的 {codes} 视为缺失。若它是真实取值，请为该列设置 type = "number"。',
        )
    if reading.as_codes:
        yield say(
            f"“{name}” is read as the codes of categories. "
            'If it is a quantity, give it type = "number".',
            f'“{name}”视为类别代码。若它是数量，请为该列设置 type = "number"。',
        )
    if reading.is_converted:
        no_unit = say("no unit", "无单位")
        pairs = reading.factors.items()
        factors = ", ".join(f"{unit or no_unit} × {factor:g}" for unit, factor in pairs)
        yield say(
            f"“{name}” is brought to one scale: {factors}.", f"“{name}”已统一单位：{factors}。"
        )
    if reading.odd:
        cells = "; ".join(map(_odd_cell, reading.odd[:MOST_ODD_CELLS]))
        noun = "cells" if reading.n_odd > 1 else "cell"
        yield say(
            f"“{name}” has {reading.n_odd} odd {noun} (row {cells}).",
            f"“{name}”有 {reading.n_odd} 格不规范（行 {cells}）。",
        )


def _odd_cell(cell: OddCell) -> str:
    read_as = say("missing", "缺失") if cell.read_as is None else cell.read_as
    return f"{cell.row}: “{cell.text}” → {read_as}"


def shown_value(column: Column, value: float) -> str:
    """A value for the terminal: a date, a time, or a number with a plain minus."""
    if column.type == "date":
        return day(value)
    if column.clock:
        return clock_time(value, column.clock)
    return Numbers().number(value).replace("−", "-")


def mismatch_note(mismatch: Mismatch, column: Column) -> str:
    """How a column of the rows to predict differs from that of the labelled rows."""
    name = mismatch.column
    count = mismatch.n_rows
    if mismatch.kind == "levels":
        return say(
            f"In {count} of the rows to predict, “{name}” has a category that no labelled row has: "
            f"{quoted(mismatch.levels)}.",
            f"待预测数据有 {count} 行的“{name}”是已知数据中没有的类别：{quoted(mismatch.levels)}。",
        )
    if mismatch.known is None or mismatch.new is None:
        return say(
            f"“{name}” is missing in {count} of the rows to predict.",
            f"待预测数据有 {count} 行缺少“{name}”。",
        )
    low = shown_value(column, mismatch.known[0])
    high = shown_value(column, mismatch.known[1])
    new_low = shown_value(column, mismatch.new[0])
    new_high = shown_value(column, mismatch.new[1])
    note = say(
        f"“{name}” runs from {low} to {high} in the labelled rows, "
        f"but from {new_low} to {new_high} in the rows to predict.",
        f"“{name}”在已知数据中为 {low}～{high}，在待预测数据中却为 {new_low}～{new_high}。",
    )
    if mismatch.kind == "scale":
        note += say(" Is it in another unit?", "单位是否不同？")
    return note
