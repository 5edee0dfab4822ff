"""Tells the user how a table was read: all of it for `inspect`, the surprises for `run`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from reportgen.document.library import Library
from reportgen.errors import message_language, quoted, say
from reportgen.language.notes import mismatch_note, reading_notes, shown_value
from reportgen.results.data import UNUSED_ROLES, Column
from reportgen.results.preparation import Reading

if TYPE_CHECKING:
    from reportgen.preparing.inspection import Inspection, RowsToPredict, Sheet

WIDEST_COLUMN = 60


def _cell_notes(reading: Reading) -> Iterator[str]:
    if marks := quoted(reading.marks):
        yield say(f"{marks} read as missing", f"{marks} 视为缺失")
    if spellings := quoted(reading.spellings, 3):
        yield say(f"merged {spellings}", f"合并了 {spellings}")
    if "percent" in reading.cleanup:
        yield say("12% is 0.12", "12% 记为 0.12")
    if reading.clock:
        yield say("times, as hours", "时间按小时计")


def _aligned(rows: list[list[str]]) -> list[str]:
    """The last column runs on."""
    columns = list(zip(*rows, strict=True))[:-1]
    widths = [min(max(map(cell_len, cells)), WIDEST_COLUMN) for cells in columns]
    return ["  ".join([*map(set_cell_size, row, widths), row[-1]]).rstrip() for row in rows]


def _sheet_line(sheet: "Sheet") -> list[str]:
    if sheet.hidden:
        return [f"  {sheet.name}", say("hidden; read only when named", "已隐藏，指定后才会读取")]
    size = say(
        f"{sheet.n_rows} rows, {len(sheet.columns)} columns: ",
        f"{sheet.n_rows} 行，{len(sheet.columns)} 列：",
    )
    return [f"  {sheet.name}", sheet.problem or size + quoted(sheet.columns, 5)]


def show_inspection(seen: "Inspection") -> None:
    terms, source = Library().terms(message_language()), seen.preparation.source
    lines = []
    if seen.sheets:
        lines.append(
            say(
                f"{source.file} has {len(seen.sheets)} sheets. Choose one with --sheet; the largest is shown below.",
                f"{source.file} 有 {len(seen.sheets)} 张工作表，可用 --sheet 选择；下面显示最大的一张。",
            )
        )
        lines += [*_aligned(list(map(_sheet_line, seen.sheets))), ""]
    place = f"[{source.sheet}]" if source.sheet else f"({source.kind})"
    if source.kind == "text":
        place = f"({source.encoding}, {source.separator!r})"
    header = ", ".join(map(str, source.header_rows)) or "—"
    used = [column.name for column in seen.columns if column.role not in UNUSED_ROLES]
    lines += [
        say(
            f"{source.file} {place}: {seen.n_rows} rows, {len(seen.columns)} columns; header in row {header}.",
            f"{source.file} {place}：{seen.n_rows} 行，{len(seen.columns)} 列；表头在第 {header} 行。",
        ),
        *reading_notes(seen.preparation, used),
    ]
    notes = {own.name: list(_cell_notes(own)) for own in seen.preparation.readings_of(used)}
    labels = [terms["labels"][key].lower() for key in ("type", "distinct", "missing")]
    rows = [[say("column", "列"), *labels, say("use", "用途")]]
    for own in seen.columns:
        use = "; ".join([terms["reasons"][own.reason], *notes.get(own.name, [])])
        rows.append(
            [own.name, terms["types"][own.type], str(own.n_distinct), str(own.n_missing), use]
        )
    lines += _aligned(rows)
    if seen.to_predict:
        lines += ["", *_side_by_side(seen, seen.to_predict)]
    print("\n".join(lines))


def _side_by_side(seen: "Inspection", new: "RowsToPredict") -> list[str]:
    source, theirs = new.preparation.source, {column.name: column for column in new.columns}
    shown = [
        own for own in seen.columns if own.role == "feature" or own.reason == "not_in_prediction"
    ]
    unlike = {mismatch.column for mismatch in new.mismatches}
    rows = [
        [
            say("feature", "特征"),
            say("labelled rows", "已知数据"),
            say("rows to predict", "待预测数据"),
            "",
        ]
    ]
    for own in shown:
        other = _values(theirs[own.name]) if own.name in theirs else say("absent", "没有此列")
        differs = own.name in unlike or own.name not in theirs
        rows.append(
            [own.name, _values(own), other, say("<- differs", "<- 不一致") if differs else ""]
        )
    where = f"{source.file} [{source.sheet}]" if source.sheet else source.file
    columns = {column.name: column for column in seen.columns}
    return [
        say(f"{where}: {new.n_rows} rows to predict.", f"{where}：{new.n_rows} 行待预测。"),
        *reading_notes(new.preparation, [own.name for own in shown]),
        *_aligned(rows),
        *(mismatch_note(own, columns[own.column]) for own in new.mismatches),
    ]


def _values(column: Column) -> str:
    if column.summary is None:
        return ", ".join(column.levels) + " …" * (column.n_distinct > len(column.levels) > 0)
    low, high = (shown_value(column, end) for end in (column.summary.min, column.summary.max))
    return say(f"{low} to {high}", f"{low}～{high}")
