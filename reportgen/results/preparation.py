"""How the user's file became the analysed table: enough to describe it and to repeat it."""

import re
from typing import Literal

from reportgen.results.formulas import Formula
from reportgen.results.record import ColumnType, Record


class OddCell(Record):
    row: int
    text: str
    read_as: float | None


class Reading(Record):
    """How the cells of one column were read."""

    name: str
    position: int
    """Column number in the file, from 0."""
    type: ColumnType
    cleanup: list[Literal["symbols", "percent", "commas", "bounds"]] = []
    """What had to be removed from number cells."""
    marks: dict[str, int] = {}
    """Cell text that was read as missing, and how often."""
    n_odd: int = 0
    odd: list[OddCell] = []
    """The first cells that were neither a value of this type nor a missing mark."""
    spellings: dict[str, str] = {}
    """Spellings that were merged, and into what."""
    kept_marks: list[str] = []
    """Categories such as NA that could be taken for missing values, and were not."""
    unit: str | None = None
    """The unit that was typed after the numbers."""
    day_first: bool | None = None
    n_blank: int = 0
    blank_as: float | str | None = None
    """What the study says a blank cell means."""


class Source(Record):
    """Where a table lies in its file. Rows count from 1, as a spreadsheet shows them."""

    file: str
    kind: Literal["text", "workbook", "frame"]
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    width: int = 0
    """Fields on the longest line of a text file."""
    decimal: str = "."
    header_rows: list[int] = []
    first_row: int = 1
    last_row: int = 0
    note_rows: list[int] = []
    """Titles, notes, totals and repeated headers that were left out."""
    merged: list[tuple[int, int, int, int]] = []
    """Merged ranges that were filled: top, left, bottom, right, from 0."""
    filled_down: list[int] = []
    """Positions of columns whose every gap lay in a merged range."""
    n_rows: int = 0
    readings: list[Reading] = []


class Joined(Record):
    source: Source
    left: list[str]
    right: list[str]
    pattern: str | None
    added: dict[str, str]
    """Name in the joined table, and the name that it has afterwards."""
    n_unmatched: int


class Derived(Record):
    name: str
    expression: str
    formula: Formula
    inputs: list[str]
    reading: Reading | None = None
    """How the computed values were typed, where the study has a rule for the column."""

    @property
    def code(self) -> str:
        return self.formula.code

    @property
    def reads_text(self) -> bool:
        return any(self.formula.using("extract", "contains"))

    @property
    def is_sum(self) -> bool:
        return bool(
            re.fullmatch(r"sum_range\([^()]*\)", re.sub("`[^`]*`", "", self.expression.strip()))
        )


class Filtered(Record):
    expression: str
    formula: Formula
    inputs: list[str]
    n_removed: int

    @property
    def code(self) -> str:
        return self.formula.code


class Relabelled(Record):
    column: str
    mapping: dict[str, str] = {}
    threshold: float | None = None
    """Values at or above it became 1, the others 0."""


class Preparation(Record):
    source: Source
    joins: list[Joined] = []
    derived: list[Derived] = []
    filters: list[Filtered] = []
    relabelled: list[Relabelled] = []
