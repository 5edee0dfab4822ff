"""Gives a column of raw cells its type, and records everything that was not read as written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.portable.text import fold, tidy
from reportgen.reading.cells import values
from reportgen.reading.cells.codes import CODE, are_category_codes, are_dotted_codes
from reportgen.reading.cells.converting import ColumnRequest, Converted, TypedColumn, convert
from reportgen.reading.cells.dates import DateOrder, are_dates
from reportgen.reading.cells.decimal_marks import thousands_question
from reportgen.reading.cells.distinct import Distinct
from reportgen.reading.cells.gaps import gap_codes
from reportgen.reading.cells.guessing import guess_type
from reportgen.reading.cells.relabelling import numbers_for_words
from reportgen.reading.names import find_level, fold_all, name_key
from reportgen.reading.raw import RawColumn, RawTable
from reportgen.results.reading import OddCell, Reading
from reportgen.results.record import ColumnType
from reportgen.settings.columns import ColumnRule

CODE_LINE = re.compile(rf"\n({CODE.pattern})\n")
REPORTED_CELLS = 10


@dataclass(frozen=True)
class TableHabits:
    """What holds for every column of one table."""

    decimal: str = "."
    decimal_is_given: bool = False
    date_order: DateOrder | None = None
    missing: tuple[str, ...] = ()
    blank: float | str | None = None
    target: str | None = None
    expressions: str = ""
    """The study's own. A column that they compute with is not taken for codes."""
    trained: Mapping[str, TypedColumn] = field(default_factory=dict)
    """For rows to predict: how the labelled rows were read."""


@dataclass(frozen=True)
class ReadCells:
    """A column on its way to a TypedColumn. The fields from `marks` on go into its Reading."""

    values: pd.Series
    """One per row."""
    is_blank: np.ndarray
    converted: Converted
    marks: dict[str, int] = field(default_factory=dict)
    gap_codes: list[float] = field(default_factory=list)
    replaced: dict[str, str] = field(default_factory=dict)
    n_odd: int = 0
    odd: list[OddCell] = field(default_factory=list)
    as_codes: bool = False


def read_column(table: RawTable, name: str, rule: ColumnRule, habits: TableHabits) -> TypedColumn:
    """One column with its type, by the study's rule for it and the table's habits."""
    trained = habits.trained.get(name)
    request = ColumnRequest(name, rule, habits.decimal, habits.date_order, trained)
    marks = {fold(mark) for mark in (*habits.missing, *rule.missing)}
    read = _read_cells(table, marks, request, habits)
    question = read.converted.question
    if read.converted.type == "number":
        read = _without_gaps(read, marks, request)
        if habits.decimal == "." and not habits.decimal_is_given and trained is None:
            texts = _texts_among(table.columns[name].sample().tolist())
            question = question or thousands_question(texts, name)
    column = read.values
    blank_as = None
    if read.is_blank.any():
        blank_as = _blank_meaning(name, rule, habits, read.converted.type, column)
    if isinstance(blank_as, str):
        column = column.astype("str")
    if blank_as is not None:
        column = column.mask(read.is_blank, blank_as)
    return TypedColumn(column, _reading(name, table.positions[name], read, blank_as), question)


def _reading(name: str, position: int, read: ReadCells, blank_as: float | str | None) -> Reading:
    converted = read.converted
    return Reading(
        name=name,
        position=position,
        type=converted.type,
        cleanup=converted.cleanup,
        marks=read.marks,
        n_odd=read.n_odd,
        odd=read.odd,
        spellings=converted.spellings,
        kept_marks=converted.kept_marks,
        unit=converted.unit,
        factors=converted.factors,
        clock=converted.clock,
        gap_codes=read.gap_codes,
        replaced=read.replaced,
        as_codes=read.as_codes,
        date_order=converted.date_order,
        n_blank=int(read.is_blank.sum()),
        blank_as=blank_as,
    )


def _read_cells(
    table: RawTable, marks: set[str], request: ColumnRequest, habits: TableHabits
) -> ReadCells:
    """Ordinary numbers are taken as they are. All else goes through its distinct texts."""
    cells = table.columns[request.name]
    kind = _stated_type(request)
    plain = None
    if kind in (None, "number"):
        plain = _plain_numbers(cells, request)
    if plain is not None:
        kind = kind or _type_of_numbers(plain, request.name, habits)
        if kind == "number":
            column = pd.Series(plain, copy=False)
            return ReadCells(column, np.isnan(plain), Converted(column, "number"))
    rows = table.rows if table.rows_in_files is None else table.rows_in_files
    read = _from_texts(Distinct.of(cells), kind, marks, request, habits, rows)
    if plain is not None and kind == "category":
        return replace(read, as_codes=True)
    return read


def _stated_type(request: ColumnRequest) -> ColumnType | None:
    """The type that the labelled rows or the study lay down, if any."""
    if request.trained is not None:
        return request.trained.reading.type
    if request.rule.levels:
        return "category"
    return request.rule.type


def _plain_numbers(cells: RawColumn, request: ColumnRequest) -> np.ndarray | None:
    """The quick way, for a column that holds nothing but ordinary numbers."""
    if request.has_factors:
        return None
    numbers = cells.numbers()
    if numbers is None or _needs_a_look(cells.sample(), request.decimal):
        return None
    return numbers


def _needs_a_look(sample: np.ndarray, decimal: str) -> bool:
    """Whether cells that float() accepts may still be truth values, codes or grouped digits."""
    cells = sample.tolist()
    kinds = set(map(type, cells))
    if bool in kinds:
        return True
    texts = cells if kinds == {str} else _texts_among(cells)
    text = "\n".join(texts)
    if values.only_python_reads(text, decimal) or CODE_LINE.search(f"\n{text}\n"):
        return True
    return ".10\n" in text and ".1\n" in text and are_dotted_codes(set(texts) - {""})


def _texts_among(cells: list[object]) -> list[str]:
    return [cell for cell in cells if isinstance(cell, str)]


def _type_of_numbers(numbers: np.ndarray, name: str, habits: TableHabits) -> ColumnType:
    """Numbers can stand for dates or for categories."""
    if name == habits.target:
        return "number"
    if are_dates(numbers, name):
        return "date"
    is_computed_with = name_key(name) in name_key(habits.expressions)
    if not is_computed_with and are_category_codes(numbers, name):
        return "category"
    return "number"


def _from_texts(
    distinct: Distinct,
    stated: ColumnType | None,
    marks: set[str],
    request: ColumnRequest,
    habits: TableHabits,
    rows: np.ndarray,
) -> ReadCells:
    """Converts the distinct texts, and spreads the result over the rows."""
    is_blank = (np.array(distinct.texts, dtype=object) == "")[distinct.codes]
    replaced = numbers_for_words(distinct, request)
    if replaced:
        distinct = distinct.respelt(replaced)
    if stated is None and (replaced or request.rule.convert):
        stated = "number"
    is_target = request.name == habits.target
    kind = stated or guess_type(distinct.sample(marks), habits.decimal, is_target)

    usual_marks = values.ERROR_MARKS if kind == "category" else values.NUMBER_MARKS
    all_marks = marks | usual_marks
    is_marked = [text in all_marks for text in fold_all(distinct.texts)]
    texts = list(distinct.texts)
    for place in np.flatnonzero(is_marked):
        texts[place] = ""

    converted = convert(kind, texts, distinct.counts, request)
    as_codes = False
    if stated is None and kind == "number" and not converted.factors:
        # Marks such as NA hid these numbers from the quick way.
        kind = _type_of_numbers(converted.values.to_numpy()[distinct.codes], request.name, habits)
        as_codes = kind == "category"
        if kind != "number":
            converted = convert(kind, texts, distinct.counts, request)

    column = pd.Series(converted.values.array.take(distinct.codes), copy=False)
    is_unread = converted.values.isna().to_numpy() & (np.array(texts, dtype=object) != "")
    odd_rows = np.flatnonzero((is_unread | converted.odd)[distinct.codes])
    odd = []
    for row in odd_rows[:REPORTED_CELLS]:
        read_as = None if pd.isna(column[row]) else column[row]
        odd.append(OddCell(row=int(rows[row]), text=texts[distinct.codes[row]], read_as=read_as))
    return ReadCells(
        column,
        is_blank,
        converted,
        marks=distinct.tally(is_marked),
        replaced=replaced,
        n_odd=len(odd_rows),
        odd=odd,
        as_codes=as_codes,
    )


def _without_gaps(read: ReadCells, marks: set[str], request: ColumnRequest) -> ReadCells:
    """Masks the numbers that the study calls missing, and those that evidently stand for a gap."""
    stated = {}
    for mark in sorted(marks):
        number = values.parse_number(mark)
        if number is not None:
            stated[mark] = number
    evident = {}
    for code in _evident_codes(read.values.to_numpy(), request):
        if code not in stated.values():
            evident[repr(code).removesuffix(".0")] = code
    column = read.values
    counts = dict(read.marks)
    found_codes = []
    for mark, number in (stated | evident).items():
        matching = column == number
        if matching.any():
            column = column.mask(matching)
            counts[mark] = int(matching.sum())
            if mark in evident:
                found_codes.append(number)
    return replace(read, values=column, marks=counts, gap_codes=found_codes)


def _evident_codes(numbers: np.ndarray, request: ColumnRequest) -> list[float]:
    """Rows to predict keep the codes of the labelled rows, and are judged together with those."""
    codes: list[float] = []
    if request.trained is not None:
        codes += request.trained.reading.gap_codes
        numbers = np.concatenate([request.trained.values.to_numpy(), numbers])
    if request.rule.type != "number":
        codes += gap_codes(numbers)
    return codes


def _blank_meaning(
    name: str, rule: ColumnRule, habits: TableHabits, kind: str, column: pd.Series
) -> float | str | None:
    """The value that the study puts into blank cells; None if they stay missing."""
    meaning = rule.blank
    if meaning is None and kind == "number" and name != habits.target:
        meaning = habits.blank
    if meaning is None or meaning in ("missing", "predict"):
        return None
    text = "0" if meaning == "zero" else tidy(meaning)
    if kind == "category":
        same = [level for level in column.dropna().unique() if fold(level) == fold(text)]
        return find_level(text, same, name) if same else text
    number = values.parse_number(text)
    if kind == "number" and number is not None:
        return number
    raise refusal(
        f"“{text}” cannot stand for a blank in “{name}”, which is a {kind} column.",
        f"“{name}”不是文本列，空白不能记为“{text}”。",
    )
