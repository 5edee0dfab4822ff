"""What a user should hear at once about how their files were read, in the language of messages."""

from collections.abc import Iterable, Iterator

from reportgen.errors import quoted, say
from reportgen.language.numbers import Numbers, clock_time, day
from reportgen.results.data import Column, Mismatch
from reportgen.results.preparation import Preparation, Reading


def reading_notes(steps: Preparation, used: Iterable[str]) -> Iterator[str]:
    """Nothing is said of columns that were left out."""
    for typed, name in steps.matched.items():
        yield say(f"“{typed}” is taken for the column “{name}”.", f"“{typed}”对应到列“{name}”。")
    encoding = steps.source.encoding
    if encoding and not encoding.lower().startswith(("utf", "ascii")):
        yield say(
            f"The file is not UTF-8, and is read as {encoding}. If its text looks wrong, give --encoding.",
            f"文件不是 UTF-8 编码，按 {encoding} 读取；若出现乱码，请用 --encoding 指定。",
        )
    if rows := steps.source.note_rows:
        shown = ", ".join(map(str, rows[:10])) + " …" * (len(rows) > 10)
        yield say(
            f"Skipped as titles, notes or totals: row {shown}.",
            f"作为标题、注释或合计略去：第 {shown} 行。",
        )
    for reading in steps.readings_of(used):
        yield from _column_notes(reading)


def _column_notes(reading: Reading) -> Iterator[str]:
    name = reading.name
    if reading.gap_codes:
        codes = ", ".join(f"{code:g}" for code in reading.gap_codes)
        yield say(
            f'In “{name}”, {codes} is read as missing. If it is a real value, give the column type = "number".',
            f'“{name}”中的 {codes} 视为缺失。若它是真实取值，请为该列设置 type = "number"。',
        )
    if reading.as_codes:
        yield say(
            f'“{name}” is read as the codes of categories. If it is a quantity, give it type = "number".',
            f'“{name}”视为类别代码。若它是数量，请为该列设置 type = "number"。',
        )
    if reading.is_converted:
        factors = ", ".join(
            f"{unit or say('no unit', '无单位')} × {factor:g}"
            for unit, factor in reading.factors.items()
        )
        yield say(
            f"“{name}” is brought to one scale: {factors}.", f"“{name}”已统一单位：{factors}。"
        )
    if reading.odd:
        cells = "; ".join(
            f"{own.row}: “{own.text}” → {say('missing', '缺失') if own.read_as is None else own.read_as}"
            for own in reading.odd[:3]
        )
        yield say(
            f"“{name}” has {reading.n_odd} odd cell{'s' * (reading.n_odd > 1)} (row {cells}).",
            f"“{name}”有 {reading.n_odd} 格不规范（行 {cells}）。",
        )


def shown_value(column: Column, value: float) -> str:
    if column.type == "date":
        return day(value)
    return (
        clock_time(value, column.clock)
        if column.clock
        else Numbers().number(value).replace("−", "-")
    )


def mismatch_note(mismatch: Mismatch, column: Column) -> str:
    name, count = mismatch.column, mismatch.n_rows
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
    low, high, new_low, new_high = (
        shown_value(column, end) for end in (*mismatch.known, *mismatch.new)
    )
    note = say(
        f"“{name}” runs from {low} to {high} in the labelled rows, "
        f"but from {new_low} to {new_high} in the rows to predict.",
        f"“{name}”在已知数据中为 {low}～{high}，在待预测数据中却为 {new_low}～{new_high}。",
    )
    return note + (
        say(" Is it in another unit?", "单位是否不同？") if mismatch.kind == "scale" else ""
    )
