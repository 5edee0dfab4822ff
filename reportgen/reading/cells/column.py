"""Gives a column of raw cells its type, and records everything that was not read as written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.portable.text import fold, tidy
from reportgen.reading.cells import values
from reportgen.reading.cells.codes import are_category_codes, are_dotted_codes
from reportgen.reading.cells.converting import READERS, Converted, Request, TypedColumn
from reportgen.reading.cells.dates import are_dates
from reportgen.reading.cells.distinct import Distinct
from reportgen.reading.cells.gaps import gap_codes
from reportgen.reading.cells.guessing import CODE, guess_type, thousands_question
from reportgen.reading.names import find_level, fold_all, name_key
from reportgen.reading.raw import RawColumn, RawTable
from reportgen.results.preparation import OddCell, Reading
from reportgen.results.record import ColumnType
from reportgen.settings.table import ColumnRule

CODE_LINE = re.compile(rf"\n({CODE.pattern})\n")
REPORTED_CELLS = 10


@dataclass(frozen=True)
class Habits:
    """What holds for every column of one table."""

    decimal: str = "."
    decimal_is_given: bool = False
    date_order: str | None = None
    missing: tuple[str, ...] = ()
    blank: float | str | None = None
    target: str | None = None
    expressions: str = ""
    """The study's own. A column that they compute with is not taken for codes."""
    trained: Mapping[str, TypedColumn] = field(default_factory=dict)
    """For rows to predict: how the labelled rows were read."""


def read_column(table: RawTable, name: str, rule: ColumnRule, habits: Habits) -> TypedColumn:
    cells, trained = table.columns[name], habits.trained.get(name)
    marks = {fold(mark) for mark in (*habits.missing, *rule.missing)}
    wanted = trained.reading.type if trained else "category" if rule.levels else rule.type
    request = Request(name, rule, habits.decimal, habits.date_order, trained)
    plain = _plain_numbers(cells, request) if wanted in (None, "number") else None
    kind = wanted or (None if plain is None else _type_of_numbers(plain, name, habits))
    if plain is not None and kind == "number":
        column, blank = pd.Series(plain, copy=False), np.isnan(plain)
        found = Converted(column, {"type": "number"})
    else:
        distinct = Distinct.of(cells)
        blank = (np.array(distinct.texts, dtype=object) == "")[distinct.codes]
        found = _from_texts(distinct, kind, marks, request, habits, table.rows)
        column = found.values
    facts, question = found.facts, found.question
    if facts["type"] == "number":
        column = _without_gaps(column, marks, request, facts)
        if habits.decimal == "." and not habits.decimal_is_given and trained is None:
            texts = [cell for cell in cells.sample().tolist() if isinstance(cell, str)]
            question = question or thousands_question(texts, name)
    meaning = _blank_meaning(name, rule, habits, facts["type"], column) if blank.any() else None
    if meaning is not None:
        column = (column.astype("str") if isinstance(meaning, str) else column).mask(blank, meaning)
    facts |= {"n_blank": int(blank.sum()), "blank_as": meaning}
    facts["as_codes"] = facts.get("as_codes") or (plain is not None and kind == "category")
    return TypedColumn(
        column, Reading(name=name, position=table.positions[name], **facts), question
    )


def _plain_numbers(cells: RawColumn, request: Request) -> np.ndarray | None:
    """The quick way, for a column that holds nothing but ordinary numbers."""
    if request.rule.convert or (request.trained and request.trained.reading.factors):
        return None
    numbers = cells.numbers()
    if numbers is None or _needs_a_look(cells.sample(), request.decimal):
        return None
    return numbers


def _needs_a_look(sample: np.ndarray, decimal: str) -> bool:
    cells = sample.tolist()
    kinds = set(map(type, cells))
    texts = cells if kinds == {str} else [own for own in cells if isinstance(own, str)]
    text = "\n".join(texts)
    coded = CODE_LINE.search(f"\n{text}\n") or (
        ".10\n" in text and ".1\n" in text and are_dotted_codes(set(texts) - {""})
    )
    return bool in kinds or values.only_python_reads(text, decimal) or bool(coded)


def _type_of_numbers(numbers: np.ndarray, name: str, habits: Habits) -> ColumnType:
    if name == habits.target:
        return "number"
    if are_dates(numbers, name):
        return "date"
    is_computed_with = name_key(name) in name_key(habits.expressions)
    return "category" if not is_computed_with and are_category_codes(numbers, name) else "number"


def _from_texts(
    distinct: Distinct,
    kind: ColumnType | None,
    marks: set[str],
    request: Request,
    habits: Habits,
    rows: np.ndarray,
) -> Converted:
    """Converts the distinct texts, and spreads the result over the rows."""
    replaced = _numbers_for_words(distinct, request)
    distinct = distinct.respelt(replaced) if replaced else distinct
    if kind is None and (replaced or request.rule.convert):
        kind = "number"
    guessed = kind or guess_type(
        distinct.sample(marks), habits.decimal, request.name == habits.target
    )
    absent = marks | (values.ERROR_MARKS if guessed == "category" else values.NUMBER_MARKS)
    marked = [text in absent for text in fold_all(distinct.texts)]
    texts = ["" if mark else text for text, mark in zip(distinct.texts, marked, strict=True)]
    found = READERS[guessed](texts, distinct.counts, request)
    if kind is None and guessed == "number" and not found.facts.get("factors"):
        # Marks such as NA hid these numbers from the quick way.
        better = _type_of_numbers(found.values.to_numpy()[distinct.codes], request.name, habits)
        if better != "number":
            found = READERS[guessed := better](texts, distinct.counts, request)
            found.facts["as_codes"] = better == "category"
    unread = found.values.isna().to_numpy() & (np.array(texts, dtype=object) != "")
    odd_rows = np.flatnonzero((unread | found.odd)[distinct.codes])
    column = pd.Series(found.values.array.take(distinct.codes), copy=False)
    cells = [
        OddCell(
            row=int(rows[at]),
            text=texts[distinct.codes[at]],
            read_as=None if pd.isna(column[at]) else column[at],
        )
        for at in odd_rows[:REPORTED_CELLS]
    ]
    facts: dict[str, Any] = {"type": guessed, "marks": distinct.tally(marked), "replaced": replaced}
    facts |= {"n_odd": len(odd_rows), "odd": cells}
    return Converted(column, found.facts | facts, found.question)


def _numbers_for_words(distinct: Distinct, request: Request) -> dict[str, str]:
    """`relabel = { AD = 50 }` among numbers, which must apply before AD is lost as no number."""
    relabel, trained = request.rule.relabel, request.trained
    if trained is not None:
        known = {name_key(old): new for old, new in relabel.items() if trained.reading.replaced}
        return {text: known[name_key(text)] for text in distinct.texts if name_key(text) in known}
    if not relabel or request.rule.type == "category" or request.rule.levels:
        return {}
    is_number = values.PLAIN.fullmatch
    if not all(map(is_number, relabel.values())) or all(map(is_number, relabel)):
        return {}
    if not any(map(is_number, distinct.texts)):
        return {}
    found = {
        name_key(find_level(old, distinct.texts, request.name)): new for old, new in relabel.items()
    }
    return {text: found[name_key(text)] for text in distinct.texts if name_key(text) in found}


def _without_gaps(column: pd.Series, marks: set[str], request: Request, facts: dict) -> pd.Series:
    """Masks the numbers that the study calls missing, and those that evidently stand for a gap."""
    numbers, trained = column.to_numpy(), request.trained
    codes: list[float] = []
    if trained is not None:
        codes += trained.reading.gap_codes
        numbers = np.concatenate([trained.values.to_numpy(), numbers])
    if request.rule.type != "number":
        codes += gap_codes(numbers)
    stated = {
        mark: number for mark in sorted(marks) if (number := values.parse_number(mark)) is not None
    }
    found = {repr(code).removesuffix(".0"): code for code in codes if code not in stated.values()}
    for mark, number in (stated | found).items():
        if (matching := column == number).any():
            column = column.mask(matching)
            facts["marks"] = facts.get("marks", {}) | {mark: int(matching.sum())}
            facts["gap_codes"] = facts.get("gap_codes", []) + [number] * (mark in found)
    return column


def _blank_meaning(
    name: str, rule: ColumnRule, habits: Habits, kind: str, column: pd.Series
) -> float | str | None:
    meaning = rule.blank
    if meaning is None and kind == "number" and name != habits.target:
        meaning = habits.blank
    if meaning is None or meaning in ("missing", "predict"):
        return None
    text = "0" if meaning == "zero" else tidy(meaning)
    if kind == "category":
        same = [level for level in column.dropna().unique() if fold(level) == fold(text)]
        return find_level(text, same, name) if same else text
    if kind == "number" and (number := values.parse_number(text)) is not None:
        return number
    raise refusal(
        f"“{text}” cannot stand for a blank in “{name}”, which is a {kind} column.",
        f"“{name}”不是文本列，空白不能记为“{text}”。",
    )
