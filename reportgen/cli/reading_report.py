"""Tells the user how a table was read: all of it for `inspect`, the surprises for `run`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from reportgen.errors import message_language, quoted, say
from reportgen.results.preparation import Reading, Source
from reportgen.templating import Library

if TYPE_CHECKING:
    from reportgen.tables.inspection import Inspection


def source_notes(source: Source) -> Iterator[str]:
    if rows := source.note_rows:
        shown = ", ".join(map(str, rows[:10])) + " …" * (len(rows) > 10)
        yield say(
            f"Skipped as titles, notes or totals: row {shown}.",
            f"作为标题、注释或合计略去：第 {shown} 行。",
        )
    for reading in source.readings:
        if reading.odd:
            cells = "; ".join(
                f"{own.row}: “{own.text}” → {say('missing', '缺失') if own.read_as is None else own.read_as}"
                for own in reading.odd[:3]
            )
            yield say(
                f"“{reading.name}” has {reading.n_odd} odd cells (row {cells}).",
                f"“{reading.name}”有 {reading.n_odd} 格不规范（行 {cells}）。",
            )


def _reading_notes(reading: Reading) -> str:
    notes = [
        say(f"{quoted(reading.marks)} read as missing", f"{quoted(reading.marks)} 视为缺失")
    ] * bool(reading.marks)
    notes += [
        say(f"merged {quoted(reading.spellings, 3)}", f"合并了 {quoted(reading.spellings, 3)}")
    ] * bool(reading.spellings)
    notes += [say("12% is 0.12", "12% 记为 0.12")] * ("percent" in reading.cleanup)
    return "".join(f"; {note}" for note in notes)


def show_inspection(seen: "Inspection") -> None:
    terms, source = Library().terms(message_language()), seen.preparation.source
    place = f"[{source.sheet}]" if source.sheet else f"({source.encoding}, {source.separator!r})"
    header = ", ".join(map(str, source.header_rows)) or "—"
    lines = [
        say(
            f"{source.file} {place}: {seen.n_rows} rows, {len(seen.columns)} columns; header in row {header}.",
            f"{source.file} {place}：{seen.n_rows} 行，{len(seen.columns)} 列；表头在第 {header} 行。",
        ),
        *source_notes(source),
    ]
    notes = {reading.name: _reading_notes(reading) for reading in source.readings}
    rows = [
        [
            say("column", "列"),
            *(terms["labels"][key].lower() for key in ("type", "distinct", "missing")),
            say("use", "用途"),
        ]
    ]
    rows += [
        [
            own.name,
            terms["types"][own.type],
            str(own.n_distinct),
            str(own.n_missing),
            terms["reasons"][own.reason] + notes.get(own.name, ""),
        ]
        for own in seen.columns
    ]
    widths = [min(max(cell_len(row[at]) for row in rows), 60) for at in range(4)]
    lines += ["  ".join([*map(set_cell_size, row, widths), row[4]]) for row in rows]
    print("\n".join(lines))
