"""Tells the user how a table was read: all of it for `inspect`, the surprises for `run`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from reportgen.document.library import Library
from reportgen.errors import message_language, quoted, say
from reportgen.language.notes import mismatch_note, reading_notes, shown_value
from reportgen.results.data import UNUSED_ROLES, Column
from reportgen.results.preparation import Source
from reportgen.results.reading import Reading

if TYPE_CHECKING:
    from reportgen.preparing.inspection import Inspection, RowsToPredict, SheetSummary
    from reportgen.settings.workspace import Workspace

WIDEST_COLUMN = 60
SHOWN_COLUMNS = 8


def _cell_notes(reading: Reading) -> Iterator[str]:
    marks = quoted(reading.marks)
    if marks:
        yield say(f"{marks} read as missing", f"{marks} 视为缺失")
    spellings = quoted(reading.spellings, 3)
    if spellings:
        yield say(f"merged {spellings}", f"合并了 {spellings}")
    if "percent" in reading.cleanup:
        yield say("12% is 0.12", "12% 记为 0.12")
    if reading.clock:
        yield say("times, as hours", "时间按小时计")


def _aligned(rows: list[list[str]]) -> list[str]:
    """The rows as lines with columns of equal width. The last column runs on."""
    columns = list(zip(*rows, strict=True))[:-1]
    widths = [min(max(map(cell_len, cells)), WIDEST_COLUMN) for cells in columns]
    lines = []
    for row in rows:
        padded = map(set_cell_size, row[:-1], widths, strict=False)
        lines.append("  ".join([*padded, row[-1]]).rstrip())
    return lines


def _sheet_row(sheet: SheetSummary) -> list[str]:
    if sheet.hidden:
        return [f"  {sheet.name}", say("hidden; read only when named", "已隐藏，指定后才会读取")]
    size = say(
        f"{sheet.n_rows} rows, {len(sheet.columns)} columns: ",
        f"{sheet.n_rows} 行，{len(sheet.columns)} 列：",
    )
    return [f"  {sheet.name}", sheet.problem or size + quoted(sheet.columns, 5)]


def show_inspection(seen: Inspection) -> None:
    """Print the file's sheets, how its table was read, and what each column would be used for."""
    used = [column.name for column in seen.columns if column.role not in UNUSED_ROLES]
    lines = []
    if seen.sheets:
        lines += [*_sheet_lines(seen), ""]
    lines.append(_source_line(seen))
    lines += reading_notes(seen.preparation, used)
    lines += _column_lines(seen, used)
    if seen.first_rows:
        header = [column.name for column in seen.columns]
        lines += ["", *_aligned([row[:SHOWN_COLUMNS] for row in (header, *seen.first_rows)])]
    if seen.repeated_key:
        lines += ["", _summary_hint(seen.repeated_key)]
    if seen.to_predict:
        lines += ["", *_prediction_lines(seen, seen.to_predict)]
    print("\n".join(lines))


def _summary_hint(key: str) -> str:
    name = json.dumps(key, ensure_ascii=False)
    example = f'summarize = {{ by = {name}, columns = {{ n = "count()" }} }}'
    return say(
        f"Each “{key}” has many rows. For one row each, write in a study file: {example}",
        f"每个“{key}”都有多行。若要各汇总为一行，可在研究文件中写：{example}",
    )


def show_tables(paths: list[Path], workspace: Workspace) -> None:
    """Print what each named table had to pass over, and where it was written."""
    from reportgen.preparing.steps import named_table

    notes: list[str] = []
    for name in workspace.tables:
        table = named_table(name, workspace)
        notes += reading_notes(table.record, table.frame)
    for note in dict.fromkeys(notes):
        print(note)
    for path in paths:
        print(say(f"Wrote {path}", f"已写入 {path}"))


def _sheet_lines(seen: Inspection) -> list[str]:
    file = seen.preparation.source.file
    count = len(seen.sheets)
    heading = say(
        f"{file} has {count} sheets. Choose one with --sheet; the largest is shown below.",
        f"{file} 有 {count} 张工作表，可用 --sheet 选择；下面显示最大的一张。",
    )
    return [heading, *_aligned([_sheet_row(sheet) for sheet in seen.sheets])]


def _origin(source: Source) -> str:
    if source.kind == "text":
        return f"{source.file} ({source.encoding}, {source.separator!r})"
    if source.sheet:
        return f"{source.file} [{source.sheet}]"
    return f"{source.file} ({source.kind})"


def _source_line(seen: Inspection) -> str:
    source = seen.preparation.source
    if source.kind in ("table", "parts"):
        name = source.file + (" …" if len(source.parts) > 1 else "")
        return say(
            f"{name}: {seen.n_rows} rows, {len(seen.columns)} columns.",
            f"{name}：{seen.n_rows} 行，{len(seen.columns)} 列。",
        )
    origin = _origin(source)
    header = ", ".join(map(str, seen.preparation.source.header_rows)) or "—"
    return say(
        f"{origin}: {seen.n_rows} rows, {len(seen.columns)} columns; header in row {header}.",
        f"{origin}：{seen.n_rows} 行，{len(seen.columns)} 列；表头在第 {header} 行。",
    )


def _column_lines(seen: Inspection, used: list[str]) -> list[str]:
    terms = Library().terms(message_language())
    notes = {}
    for reading in seen.preparation.readings_of(used):
        notes[reading.name] = list(_cell_notes(reading))
    labels = [terms["labels"][key].lower() for key in ("type", "distinct", "missing")]
    rows = [[say("column", "列"), *labels, say("use", "用途")]]
    for column in seen.columns:
        type_name = terms["types"][column.type]
        use = "; ".join([terms["reasons"][column.reason], *notes.get(column.name, [])])
        rows.append([column.name, type_name, str(column.n_distinct), str(column.n_missing), use])
    return _aligned(rows)


def _prediction_lines(seen: Inspection, new: RowsToPredict) -> list[str]:
    """How the rows to predict were read, and how they differ from the labelled ones."""
    features = []
    for column in seen.columns:
        if column.role == "feature" or column.reason == "not_in_prediction":
            features.append(column)
    source = new.preparation.source
    where = f"{source.file} [{source.sheet}]" if source.sheet else source.file
    lines = [say(f"{where}: {new.n_rows} rows to predict.", f"{where}：{new.n_rows} 行待预测。")]
    lines += reading_notes(new.preparation, [feature.name for feature in features])
    lines += _side_by_side(features, new)
    labelled = {column.name: column for column in seen.columns}
    for mismatch in new.mismatches:
        lines.append(mismatch_note(mismatch, labelled[mismatch.column]))
    return lines


def _side_by_side(features: list[Column], new: RowsToPredict) -> list[str]:
    new_columns = {column.name: column for column in new.columns}
    mismatched = {mismatch.column for mismatch in new.mismatches}
    header = [
        say("feature", "特征"),
        say("labelled rows", "已知数据"),
        say("rows to predict", "待预测数据"),
        "",
    ]
    rows = [header]
    for feature in features:
        new_column = new_columns.get(feature.name)
        new_values = _values(new_column) if new_column else say("absent", "没有此列")
        remark = ""
        if new_column is None or feature.name in mismatched:
            remark = say("<- differs", "<- 不一致")
        rows.append([feature.name, _values(feature), new_values, remark])
    return _aligned(rows)


def _values(column: Column) -> str:
    if column.summary:
        low = shown_value(column, column.summary.min)
        high = shown_value(column, column.summary.max)
        return say(f"{low} to {high}", f"{low}～{high}")
    text = ", ".join(column.levels)
    if column.levels and column.n_distinct > len(column.levels):
        text += " …"
    return text
