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
SHEET_NAME_CHARACTERS = 31
LAST_WIDENED_COLUMN = 12
COLUMN_CHARACTERS = 16
# A CSV file cannot mark a cell as text, and Excel would run these as formulas.
FORMULA = re.compile(r"=|[+@-](?![\d.]*%?$)")


def write_workbook(path: Path, sheets: Mapping[str, Rows]) -> None:
    """Save an .xlsx file with a sheet for each name. Text stays text, whatever it looks like."""
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with path.open("wb") as file, xlsxwriter.Workbook(file, options) as book:
        # With a fixed date, equal tables give equal files.
        book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        for name, rows in sheets.items():
            for page, part in enumerate(_pages(rows), 1):
                title = name if page == 1 else f"{name} {page}"
                _fill(book.add_worksheet(title[-SHEET_NAME_CHARACTERS:]), part)


def _pages(rows: Rows) -> Iterator[list[Sequence[Any]]]:
    """Rows past Excel's limit go on further sheets, each under the first row again."""
    first, *others = rows
    for start in range(0, max(len(others), 1), SHEET_ROWS - 1):
        yield [first, *others[start : start + SHEET_ROWS - 1]]


def _fill(sheet: Any, rows: Rows) -> None:
    sheet.set_column(0, LAST_WIDENED_COLUMN, COLUMN_CHARACTERS)
    for row, cells in enumerate(rows):
        for column, value in enumerate(map(cell_value, cells)):
            if isinstance(value, str):
                # Plain write() would take "{=1}" for an array formula.
                sheet.write_string(row, column, value)
            else:
                sheet.write(row, column, value)


def cell_value(cell: Any) -> Any:
    """What a spreadsheet should hold: a printed number's value, and other text as a plain `str`."""
    if isinstance(cell, Number) and cell.value is not None:
        return cell.value
    if isinstance(cell, str):
        return str(cell)
    return cell


def write_csv(path: Path, rows: Rows) -> None:
    """Save a .csv file that Excel can open safely."""
    # The byte order mark makes Excel read Chinese correctly.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        for row in rows:
            writer.writerow(map(_never_a_formula, row))


def _never_a_formula(cell: Any) -> Any:
    if isinstance(cell, str) and FORMULA.match(cell):
        return f"'{cell}"
    return cell


def write_answers(rows: Rows, path: Path) -> None:
    """A question's answer file: this .csv file, and an .xlsx file beside it."""
    write_csv(path, rows)
    sheet = re.sub(r"_q\d+$", "", path.stem)
    write_workbook(path.with_suffix(".xlsx"), {sheet: rows})
