"""The spreadsheets: predictions.csv and .xlsx, tables.xlsx, and a batch's summary."""

import csv
import datetime
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import xlsxwriter

from reportgen.language.numbers import Number

Rows = Iterable[Sequence[Any]]
SHEET_ROWS = 1_048_576
# A CSV file cannot mark a cell as text, and Excel would run these as formulas.
FORMULA = re.compile(r"=|[+@-](?![\d.]*%?$)")


def write_workbook(path: Path, sheets: Mapping[str, Rows]) -> None:
    as_text = dict.fromkeys(("strings_to_formulas", "strings_to_urls"), False)
    with path.open("wb") as file, xlsxwriter.Workbook(file, as_text | {"in_memory": True}) as book:
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        for name, rows in sheets.items():
            for page, part in enumerate(_pages(rows), 1):
                title = name if page == 1 else f"{name} {page}"
                _fill(book.add_worksheet(title[-31:]), part)


def _pages(rows: Rows) -> Iterator[list[Sequence[Any]]]:
    """Rows past Excel's limit go on further sheets, each under the first row again."""
    first, *others = rows
    for start in range(0, max(len(others), 1), SHEET_ROWS - 1):
        yield [first, *others[start : start + SHEET_ROWS - 1]]


def _fill(sheet: Any, rows: Rows) -> None:
    sheet.set_column(0, 12, 16)
    for at, row in enumerate(rows):
        for column, cell in enumerate(map(cell_value, row)):
            # Plain write() would take "{=1}" for an array formula.
            (sheet.write_string if isinstance(cell, str) else sheet.write)(at, column, cell)


def cell_value(cell: Any) -> Any:
    if isinstance(cell, Number) and cell.value is not None:
        return cell.value
    return str(cell) if isinstance(cell, str) else cell


def write_csv(path: Path, rows: Rows) -> None:
    # The byte order mark makes Excel read Chinese correctly.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        guarded = (
            [f"'{c}" if isinstance(c, str) and FORMULA.match(c) else c for c in row] for row in rows
        )
        csv.writer(file).writerows(guarded)


def write_answers(rows: Rows, path: Path) -> None:
    """A question's answer file: this .csv file, and an .xlsx file beside it."""
    write_csv(path, rows)
    sheet = re.sub(r"_q\d+$", "", path.stem)
    write_workbook(path.with_suffix(".xlsx"), {sheet: rows})
