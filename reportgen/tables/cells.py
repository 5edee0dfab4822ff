"""Gives a column of raw cells its type, and records everything that was not read as written."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.results.preparation import OddCell, Reading
from reportgen.study import ColumnRule
from reportgen.tables import values
from reportgen.tables.dates import compact_dates, day_comes_first, to_dates
from reportgen.tables.guessing import CODE, guess_type, shared_unit
from reportgen.tables.names import find_level, fold, fold_all, tidy, tidy_all
from reportgen.tables.raw import SAMPLED_CELLS, Cells, RawColumn, RawTable
from reportgen.thinning import spaced

CODE_LINE = re.compile(rf"\n({CODE.pattern})\n")
REPORTED_CELLS = 10
# Where these are kept as categories, the paper says so.
LIKE_MISSING = ("na", "n/a", "nan", "null")


@dataclass(frozen=True)
class Habits:
    """What holds for every column of one table."""

    decimal: str = "."
    date_order: str | None = None
    missing: tuple[str, ...] = ()
    blank: float | str | None = None
    target: str | None = None
    day_first: bool | None = None
    """How the labelled rows wrote their dates."""


@dataclass(frozen=True)
class Distinct:
    """A column as its distinct texts, so that each is looked at once."""

    codes: np.ndarray
    texts: list[str]
    counts: np.ndarray

    def sample(self, marks: set[str]) -> dict[str, int]:
        """Some of the texts that are neither blank nor marked missing, with their counts."""
        texts, counts = spaced(self.texts, SAMPLED_CELLS), spaced(self.counts, SAMPLED_CELLS)
        sample = Counter[str]()
        for text, count in zip(texts, counts, strict=True):
            sample[text] += int(count)
        return {text: count for text, count in sample.items() if text and fold(text) not in marks}

    def without(self, unit: str) -> "Distinct":
        return replace(self, texts=[text.removesuffix(unit).strip() for text in self.texts])

    def tally(self, chosen: list[bool]) -> dict[str, int]:
        tally: Counter[str] = Counter()
        for at in np.flatnonzero(chosen):
            tally[self.texts[at]] += int(self.counts[at])
        return dict(tally)


def read_column(
    table: RawTable, name: str, rule: ColumnRule, habits: Habits
) -> tuple[pd.Series, Reading]:
    cells = table.columns[name]
    marks = {fold(mark) for mark in (*habits.missing, *rule.missing)}
    wanted = "category" if rule.levels else rule.type
    plain = _plain_numbers(cells, habits) if wanted in (None, "number") else None
    facts: dict[str, Any]
    if plain is not None and (wanted or not compact_dates(plain)):
        column, blank, facts = pd.Series(plain, copy=False), np.isnan(plain), {"type": "number"}
    else:
        distinct = _distinct(cells)
        blank = (np.array(distinct.texts, dtype=object) == "")[distinct.codes]
        kind, unit = (
            ("date", "")
            if plain is not None
            else _type_and_unit(distinct, marks, habits, name, wanted)
        )
        distinct = distinct.without(unit) if unit else distinct
        column, facts = _read_as(kind, distinct, marks, habits, table.rows, name, rule)
        facts["unit"] = unit or None
    if facts["type"] == "number":
        column = _without_marked_numbers(column, marks, facts)
    meaning = _blank_meaning(name, rule, habits, facts["type"], column) if blank.any() else None
    if meaning is not None:
        column = (column.astype("str") if isinstance(meaning, str) else column).mask(blank, meaning)
    position = table.positions[name]
    return column, Reading(
        name=name, position=position, n_blank=int(blank.sum()), blank_as=meaning, **facts
    )


def _plain_numbers(cells: RawColumn, habits: Habits) -> np.ndarray | None:
    numbers = cells.numbers()
    return None if numbers is None or _needs_a_look(cells.sample(), habits) else numbers


def _needs_a_look(sample: np.ndarray, habits: Habits) -> bool:
    cells = sample.tolist()
    kinds = set(map(type, cells))
    text = "\n".join(cells if kinds == {str} else [own for own in cells if isinstance(own, str)])
    coded = CODE_LINE.search(f"\n{text}\n")
    return bool in kinds or _only_python_reads(text, habits.decimal) or bool(coded)


def _only_python_reads(text: str, decimal: str) -> bool:
    """float() accepts these, but they are not ordinary numbers."""
    return (decimal == "," and "." in text) or "_" in text or not text.isascii()


def _distinct(cells: RawColumn) -> Distinct:
    codes, uniques = cells.distinct()
    texts = tidy_all(uniques.tolist())
    return Distinct(codes, texts, np.bincount(codes, minlength=len(texts)))


def _type_and_unit(
    distinct: Distinct, marks: set[str], habits: Habits, name: str, wanted: str | None
) -> tuple[str, str]:
    if wanted not in (None, "number"):
        return str(wanted), ""
    unit = shared_unit(distinct.sample(marks | values.NUMBER_MARKS), certain=wanted == "number")
    sample = (distinct.without(unit) if unit else distinct).sample(marks)
    kind = wanted or guess_type(sample, habits.decimal, name == habits.target)
    return kind, unit if kind == "number" else ""


def _read_as(
    kind: str,
    distinct: Distinct,
    marks: set[str],
    habits: Habits,
    rows: np.ndarray,
    name: str,
    rule: ColumnRule,
) -> tuple[pd.Series, dict[str, Any]]:
    absent = marks | (values.ERROR_MARKS if kind == "category" else values.NUMBER_MARKS)
    marked = [text in absent for text in fold_all(distinct.texts)]
    texts = ["" if mark else text for text, mark in zip(distinct.texts, marked, strict=True)]
    if kind == "category":
        read, facts = _categories(texts, distinct.counts, name, rule.levels)
    elif kind == "number":
        read, facts = _numbers(texts, habits.decimal)
    else:
        day_first = day_comes_first(texts, habits.date_order, habits.day_first, name)
        read, facts = to_dates(texts, bool(day_first)), {"day_first": day_first}
    unread = read.isna().to_numpy() & (np.array(texts, dtype=object) != "")
    odd = unread | facts.pop("bounded", False)
    column = pd.Series(read.array.take(distinct.codes), copy=False)
    odd_rows = np.flatnonzero(odd[distinct.codes])
    cells = [
        OddCell(
            row=int(rows[at]),
            text=texts[distinct.codes[at]],
            read_as=None if pd.isna(column[at]) else column[at],
        )
        for at in odd_rows[:REPORTED_CELLS]
    ]
    facts |= {"type": kind, "marks": distinct.tally(marked), "n_odd": len(odd_rows), "odd": cells}
    return column, facts


def _numbers(texts: list[str], decimal: str) -> tuple[pd.Series, dict[str, Any]]:
    # A column with a missing mark can still have a million ordinary numbers.
    plain = Cells(np.array(texts, dtype=object)).numbers()
    if plain is not None and not _only_python_reads("".join(texts), decimal):
        return pd.Series(plain), {}
    parsed = [values.parse_number(text, decimal) or (np.nan, set()) for text in texts]
    cleanup = sorted(set().union(*(needed for _, needed in parsed)))
    bounded = np.array(["bounds" in needed for _, needed in parsed])
    return pd.Series([value for value, _ in parsed]), {"cleanup": cleanup, "bounded": bounded}


def _categories(
    texts: list[str], counts: np.ndarray, name: str, levels: list[str]
) -> tuple[pd.Series, dict[str, Any]]:
    read, spellings = _usual_spellings(texts, counts, levels)
    if levels and (unlisted := sorted(set(read) - {"", *levels})):
        raise refusal(
            f"The levels of “{name}” leave out {quoted(unlisted)}. Add them, or mark them missing.",
            f"“{name}”的 levels 中缺少 {quoted(unlisted)}，请补上或列入 missing。",
        )
    read[read == ""] = None
    # As codes, a long column is counted and compared many times faster than as text.
    codes, found = pd.factorize(read)
    kept = [own for own in found if own.lower() in LIKE_MISSING]
    column = pd.Categorical.from_codes(codes, pd.Index(found, dtype="str"))
    return pd.Series(column), {"spellings": spellings, "kept_marks": kept}


def _usual_spellings(
    texts: list[str], counts: np.ndarray, levels: list[str]
) -> tuple[np.ndarray, dict[str, str]]:
    """Spellings that differ only in case or width become the commonest of them."""
    folded = fold_all(texts)
    if not levels and len(set(folded)) == len(texts):
        return np.array(texts, dtype=object), {}
    usual = {fold(level): level for level in levels}
    for at in np.argsort(-counts, kind="stable").tolist():
        usual.setdefault(folded[at], texts[at])
    read = [text if text in levels else usual[key] for text, key in zip(texts, folded, strict=True)]
    changed = {text: level for text, level in zip(texts, read, strict=True) if text != level}
    return np.array(read, dtype=object), changed


def _without_marked_numbers(column: pd.Series, marks: set[str], facts: dict[str, Any]) -> pd.Series:
    for mark in sorted(marks):
        if (number := values.parse_number(mark)) and (found := column == number[0]).any():
            column = column.mask(found)
            facts["marks"] = {**facts.get("marks", {}), mark: int(found.sum())}
    return column


def _blank_meaning(
    name: str, rule: ColumnRule, habits: Habits, kind: str, column: pd.Series
) -> float | str | None:
    meaning = (
        habits.blank
        if rule.blank is None and kind == "number" and name != habits.target
        else rule.blank
    )
    if meaning is None or meaning in ("missing", "predict"):
        return None
    text = "0" if meaning == "zero" else tidy(meaning)
    if kind == "category":
        same = [level for level in column.dropna().unique() if fold(level) == fold(text)]
        return find_level(text, same, name) if same else text
    if kind == "number" and (number := values.parse_number(text)):
        return number[0]
    raise refusal(
        f"“{text}” cannot stand for a blank in “{name}”, which is a {kind} column.",
        f"“{name}”不是文本列，空白不能记为“{text}”。",
    )
