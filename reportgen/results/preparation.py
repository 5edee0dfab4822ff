"""How the user's file became the analysed table: enough to describe it and to repeat it."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, NamedTuple

from reportgen.results.formulas import Formula
from reportgen.results.record import ColumnType, Record

Packing = Literal["compound", "range", "parts", "ticks"]


class OddCell(Record):
    """A cell that is neither a value of its column's type nor a missing mark."""

    row: int
    text: str
    read_as: float | None


class Reading(Record):
    """How the cells of one column were read."""

    name: str
    position: int
    """Column number in the file, from 0."""
    type: ColumnType
    cleanup: list[Literal["symbols", "percent", "commas", "bounds", "brackets"]] = []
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
    factors: dict[str, float] = {}
    """What a number with each typed unit was multiplied by; "" is a bare number."""
    clock: Literal["h:mm", "h:mm:ss"] | None = None
    """How to print the numbers, if they are times or durations in hours."""
    gap_codes: list[float] = []
    """Those of the marks that are numbers such as -999, and that the study did not name."""
    replaced: dict[str, str] = {}
    """Cells that `relabel` turned into numbers."""
    as_codes: bool = False
    """Whether whole numbers were taken for the codes of categories."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    n_blank: int = 0
    blank_as: float | str | None = None
    """What the study says a blank cell means."""

    @property
    def day_first(self) -> bool | None:
        """Whether its dates have the day before the month; none if no order was needed."""
        if self.date_order is None:
            return None
        return self.date_order == "dmy"

    @property
    def needs_taking_apart(self) -> bool:
        """Whether it has numbers with more than digits and a point."""
        return self.type == "number" and bool(self.cleanup or self.factors)

    @property
    def marked_values(self) -> list[str] | list[float]:
        """The missing marks that would otherwise be read as values of the column."""
        if self.type == "category":
            return list(self.marks)
        numbers = []
        for mark in self.marks:
            with suppress(ValueError):
                numbers.append(float(mark))
        return [number for number in numbers if math.isfinite(number)]

    @property
    def is_converted(self) -> bool:
        """Whether its numbers were typed on different scales."""
        return len(set(self.factors.values())) > 1 or self.factors.get("", 1) != 1

    @property
    def conversions(self) -> dict[str, float]:
        """Those of the factors that change a number."""
        return {unit: factor for unit, factor in self.factors.items() if factor != 1}


class Source(Record):
    """Where a table lies in its file. Rows count from 1, as a spreadsheet shows them."""

    file: str
    file_number: int = 0
    """0 for the question's own file, and 1 and up for its others. Two files may have one name."""
    kind: Literal["text", "workbook", "frame", "parquet", "spss", "stata"]
    packing: Literal["gzip", "zip"] | None = None
    member: str | None = None
    """The table's name inside a zip file."""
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

    @property
    def name(self) -> str:
        """The file's name without any folder."""
        return self.file.replace("\\", "/").rpartition("/")[2]

    @property
    def sheet_or_file(self) -> str:
        """What a reader would call the table: its sheet, or else its file."""
        return self.sheet or self.file

    @property
    def has_plain_layout(self) -> bool:
        """Whether it has no notes, no merged ranges and at most one header row."""
        return not self.note_rows and not self.merged and len(self.header_rows) <= 1

    @property
    def python_encoding(self) -> str | None:
        """The encoding under which pandas also skips a byte order mark."""
        if (self.encoding or "").lower() in ("utf_8", "utf-8", "utf8"):
            return "utf-8-sig"
        return self.encoding

    @property
    def inner_note_rows(self) -> list[int]:
        """The note rows that lie among the samples."""
        return [row for row in self.note_rows if self.first_row < row < self.last_row]

    @property
    def other_merged(self) -> list[tuple[int, int, int, int]]:
        """The merged ranges outside the columns that are filled down."""
        return [span for span in self.merged if span[1] not in self.filled_down]


class Joined(Record):
    """Another table, whose columns were added where its keys match."""

    source: Source
    left: list[str]
    right: list[str]
    pattern: str | None
    added: dict[str, str]
    """Name in the joined table, and the name that it has afterwards."""
    n_unmatched: int

    @property
    def capturing_pattern(self) -> str | None:
        """The pattern with a group to extract: its own first, or else the whole match."""
        if not self.pattern or re.compile(self.pattern).groups:
            return self.pattern
        return f"({self.pattern})"


class Derived(Record):
    """A column that was computed from others, or taken out of packed text."""

    name: str
    expression: str
    formula: Formula
    inputs: list[str]
    reading: Reading | None = None
    """How the computed values were typed, where the study has a rule for the column."""
    unpacked: Packing | None = None
    """What kind of packed text the column was taken from; `expression` is then one such cell."""

    @property
    def code(self) -> str:
        """The formula as Python source."""
        return self.formula.code

    @property
    def first_input(self) -> str:
        """The first column that it was made from; for packed text, the only one."""
        return self.inputs[0]

    @property
    def reads_text(self) -> bool:
        """Whether its formula searches the text of a column."""
        return any(self.formula.using("extract", "contains"))

    @property
    def is_sum(self) -> bool:
        """Whether it is just the sum of a range of columns."""
        # A quoted name may have brackets of its own.
        without_names = re.sub("`[^`]*`", "", self.expression.strip())
        return bool(re.fullmatch(r"sum_range\([^()]*\)", without_names))


class PackedColumn(NamedTuple):
    """A column of packed text, with one of its cells and the columns that were made from it."""

    name: str
    packing: Packing
    example: str
    made: list[str]


class Filtered(Record):
    """A condition that rows had to meet to be kept."""

    expression: str
    formula: Formula
    inputs: list[str]
    n_removed: int

    @property
    def code(self) -> str:
        """The condition as Python source."""
        return self.formula.code


class Relabelled(Record):
    """A column whose values were replaced, by a mapping or by a threshold."""

    column: str
    mapping: dict[str, str] = {}
    threshold: float | None = None
    """Values at or above it became 1, the others 0."""


class Preparation(Record):
    """Where the table came from, and each step that was taken after reading it."""

    source: Source
    joins: list[Joined] = []
    derived: list[Derived] = []
    filters: list[Filtered] = []
    relabelled: list[Relabelled] = []
    matched: dict[str, str] = {}
    """Each part of a name in the study, and the column that it was taken for."""

    @property
    def readings(self) -> list[Reading]:
        """How each column was read, in the table and in those that were joined to it."""
        readings = list(self.source.readings)
        for join in self.joins:
            readings += join.source.readings
        return readings

    @property
    def packed_columns(self) -> list[PackedColumn]:
        """The columns that were taken apart: `name`, `packing`, an `example`, the columns `made`."""
        packed: dict[str, PackedColumn] = {}
        for step in self.derived:
            if not step.unpacked:
                continue
            name = step.first_input
            if name not in packed:
                packed[name] = PackedColumn(name, step.unpacked, step.expression, made=[])
            packed[name].made.append(step.name)
        return list(packed.values())

    @property
    def computed_columns(self) -> list[Derived]:
        """The derived columns that come from a formula, and not from packed text."""
        return [step for step in self.derived if not step.unpacked]

    @property
    def has_steps(self) -> bool:
        """Whether anything was done to the table after reading it."""
        return bool(self.joins or self.derived or self.filters or self.relabelled)

    def readings_of(self, names: Iterable[str]) -> list[Reading]:
        """How these columns were read, and those that they or the choice of rows rest on."""
        needed = set(names)
        for condition in self.filters:
            needed.update(condition.inputs)
        for step in reversed(self.derived):
            if step.name in needed:
                needed.update(step.inputs)
        for join in self.joins:
            needed |= {old for old, new in join.added.items() if new in needed}
        return [reading for reading in self.readings if reading.name in needed]
