"""How the user's file became the analysed table: enough to describe it and to repeat it."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from reportgen.results.formulas import WINDOWS, Formula
from reportgen.results.reading import Reading
from reportgen.results.record import ColumnType, Record
from reportgen.results.reshaping import Composed, Indicator, Melted, Pivoted, Summarized

Packing = Literal["compound", "range", "parts", "ticks"]


class Source(Record):
    """Where a table lies in its file. Rows count from 1, as a spreadsheet shows them."""

    file: str
    file_number: int = 0
    """Tells the study's files apart, since two may have one name."""
    kind: Literal["text", "workbook", "frame", "parquet", "spss", "stata", "table", "parts"]
    """A file's format; or a table that was `made` in the study; or one built of `parts`."""
    packing: Literal["gzip", "zip"] | None = None
    member: str | None = None
    """The table's name inside a zip file."""
    digest: str | None = None
    """The start of the file's SHA-256, by which a script knows it."""
    has_named_index: bool = False
    """Whether a DataFrame's index became its first columns."""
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
    made: Preparation | None = None
    """The steps that made it, if it is no file."""
    read_again: list[str] = []
    """The columns of a made table that a later rule gave another type or meaning."""
    parts: list[Part] = []
    """The tables that were stacked, or the one that was melted."""
    source_column: str | None = None
    """The column that says which part a row is from."""
    melted: Melted | None = None

    @property
    def n_stacked_rows(self) -> int:
        """The rows of all parts together."""
        return sum(part.source.n_rows for part in self.parts)

    @property
    def partial_columns(self) -> list[str]:
        """The columns that only some of the parts have."""
        names = dict.fromkeys(name for part in self.parts for name in part.positions)
        return [name for name in names if any(name not in part.positions for part in self.parts)]

    @property
    def n_partial_rows(self) -> int:
        """The rows of the parts that lack a column."""
        partial = set(self.partial_columns)
        return sum(part.source.n_rows for part in self.parts if partial - set(part.positions))

    @property
    def n_note_rows(self) -> int:
        """The rows of titles, notes and totals, here or in the parts."""
        return len(self.note_rows) + sum(len(part.source.note_rows) for part in self.parts)

    @property
    def made_from(self) -> list[Preparation]:
        """The made tables that its rows come straight from."""
        sources = [self, *(part.source for part in self.parts)]
        return [source.made for source in sources if source.made]

    @property
    def files(self) -> list[Source]:
        """The places in files that its cells come from, the main one first."""
        if self.made:
            return self.made.files
        if self.parts:
            return [file for part in self.parts for file in part.source.files]
        return [self]

    @property
    def places(self) -> list[tuple[int, str | None]]:
        """The file's number and the sheet of each of `files`."""
        return [(file.file_number, file.sheet) for file in self.files]

    def readings_of(self, names: set[str]) -> list[Reading]:
        """How these columns were read from files, and read again since."""
        readings = [reading for reading in self.readings if reading.name in names]
        if self.made:
            readings = [reading for reading in readings if reading.name in self.read_again]
        if self.melted and self.melted.value in names:
            names = names | set(self.melted.labels)
        earlier = [reading for made in self.made_from for reading in made.readings_of(names)]
        return earlier + readings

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


class Part(Record):
    """One of the tables that were stacked or melted."""

    source: Source
    positions: dict[str, int]
    """Each column's name in the whole, and its number in this part, from 0."""
    label: str
    """Its sheet or its file."""


class Joined(Record):
    """Another table, whose columns were added where its keys match."""

    source: Source
    left: list[str]
    right: list[str]
    pattern: str | None
    added: dict[str, str]
    """Name in the joined table, and the name that it has afterwards."""
    n_unmatched: int
    unmatched: list[str] = []
    """The first keys that found no partner."""
    n_unused: int = 0
    """Rows of the other table that are no row's partner."""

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
    n_zero_divisors: int = 0
    """Rows in which it is missing, because it would divide by zero."""
    n_partial_sums: int = 0
    """Rows in which a sum or a mean passed over a missing value."""
    n_missing: int = 0

    @property
    def looks_at_other_rows(self) -> bool:
        """Whether its formula has a lag, a running total or the like."""
        return any(self.formula.using(*WINDOWS))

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

    def is_told_with(self, following: Derived) -> bool:
        """Whether one sentence does for both: they come from the same text, with nothing to remark."""
        for step in (self, following):
            if (
                not step.reads_text
                or step.n_zero_divisors
                or step.n_partial_sums
                or step.looks_at_other_rows
            ):
                return False
        return self.inputs == following.inputs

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
    n_kept: int | None = None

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


class Answered(Record):
    """A question's answer, which was added to its rows as columns."""

    columns: dict[str, ColumnType]
    own_keys: dict[str, ColumnType] = {}
    """The other columns of an answer with rows of its own, which replace the question's."""
    inputs: list[str]
    """The columns that the answer was worked out from."""
    renamed: dict[str, str]
    """Columns that had the name of one of the answer's."""
    target: str | None
    new: Preparation | None
    """The steps of the question's rows to predict, which stand below the others."""
    n_new: int
    n_unanswered: int
    """Rows without an answer, such as the earliest under splits in time."""
    left_out: list[str]
    """Log-ratios, which each question makes for itself."""
    group: str | None
    time: str | None
    """The question's subjects and its stated time, which hold for later ones too."""


class Preparation(Record):
    """Where the table came from, and each step that was taken after reading it."""

    source: Source
    name: str | None = None
    """That of a named table."""
    within: list[str] = []
    order: list[str] = []
    """The subject and the order of the rows, for lags and for first and last values."""
    joins: list[Joined] = []
    derived: list[Derived] = []
    filters: list[Filtered] = []
    relabelled: list[Relabelled] = []
    summary: Summarized | None = None
    pivot: Pivoted | None = None
    composition: Composed | None = None
    answer: Answered | None = None
    """Where this table is the rows of the question `name`, with its answer."""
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
        changes = self.joins or self.derived or self.filters or self.relabelled
        return bool(changes or self.summary or self.pivot or self.composition or self.answer)

    @property
    def looks_at_other_rows(self) -> bool:
        """Whether a derived column has a lag, a running total or the like."""
        return any(step.looks_at_other_rows for step in self.derived)

    @property
    def sources(self) -> list[Source]:
        """The table's own source, then those that were joined to it."""
        return [self.source, *(join.source for join in self.joins)]

    @property
    def files(self) -> list[Source]:
        """The places in files that its cells come from, the main one first."""
        files = [file for source in self.sources for file in source.files]
        if self.answer and self.answer.new:
            files += self.answer.new.files
        return files

    @property
    def earlier_tables(self) -> list[Preparation]:
        """The made tables behind this one, each once, and after those that it is made from."""
        return self._tables_behind(past_answers=True)

    @property
    def earlier_answers(self) -> list[Answered]:
        """Those of the questions whose rows it goes back to, the nearest first."""
        tables = reversed(self.earlier_tables)
        return [table.answer for table in tables if table.answer]

    @property
    def tables_to_tell(self) -> list[Preparation]:
        """The same without those behind an earlier question's answer, which that question tells."""
        return self._tables_behind(past_answers=False)

    def _tables_behind(self, past_answers: bool) -> list[Preparation]:
        if self.answer and not past_answers:
            return []
        parents = [made for source in self.sources for made in source.made_from]
        if self.answer and self.answer.new:
            parents.append(self.answer.new)
        tables: list[Preparation] = []
        for made in parents:
            chain = [*made._tables_behind(past_answers), made]
            tables += [table for table in chain if table not in tables]
        return tables

    @property
    def indicators(self) -> list[tuple[Preparation, Indicator]]:
        """The indicators of all summaries behind this table, each with its own table."""
        found = []
        for table in self.tables_to_tell:
            if table.summary:
                found += [(table, indicator) for indicator in table.summary.indicators]
        return found

    def readings_of(self, names: Iterable[str]) -> list[Reading]:
        """How these columns were read, and those that they or the choice of rows rest on."""
        needed = set(names)
        if self.composition and needed & set(self.composition.made.values()):
            needed.update(self.composition.made)
        needed = self._before_regrouping(needed)
        for condition in self.filters:
            needed.update(condition.inputs)
        for step in reversed(self.derived):
            if step.name in needed:
                needed.update(step.inputs)
        readings = self.source.readings_of(needed)
        for join in self.joins:
            theirs = {old for old, new in join.added.items() if new in needed}
            readings += [item for item in join.source.readings_of(theirs) if item not in readings]
        return readings

    def _before_regrouping(self, names: set[str]) -> set[str]:
        """The columns that these rest on, as they were before any summary and pivot."""
        if self.pivot:
            fillers = {filler for name, (filler, _) in self.pivot.made.items() if name in names}
            names = {self.pivot.name, *self.pivot.by, *fillers}
        if not self.summary:
            return names
        needed = set(self.summary.by)
        for indicator in self.summary.indicators:
            if indicator.name in names:
                needed.update(indicator.inputs)
        return needed
