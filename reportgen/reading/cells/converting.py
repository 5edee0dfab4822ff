"""Converts a column's distinct texts into numbers, dates or categories. A blank is ""."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, cast

import numpy as np
import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.dates import to_dates
from reportgen.portable.numbers import Typed, scaled, take_apart
from reportgen.reading.cells import scales, values
from reportgen.reading.cells.categories import Spellings, merged_spellings, spelt_as
from reportgen.reading.cells.dates import DateOrder, damage_question, date_order
from reportgen.reading.cells.gaps import looks_like_a_code
from reportgen.reading.cells.trained_scales import scale_as_trained
from reportgen.reading.cells.units import CLOCKS, PERCENT, unit_in_name
from reportgen.reading.raw import Cells
from reportgen.results.reading import Reading
from reportgen.results.record import ColumnType
from reportgen.settings.columns import ColumnRule

# Where these are kept as categories, the paper says so.
LIKE_MISSING = ("na", "n/a", "nan", "null")

CleanupStep = Literal["symbols", "percent", "commas", "bounds", "brackets"]
ClockFormat = Literal["h:mm", "h:mm:ss"]


@dataclass(frozen=True)
class TypedColumn:
    """A column's values, one per row, and the record of how they were read."""

    values: pd.Series
    reading: Reading
    question: str | None = None
    """What the user must settle before the column is used."""


@dataclass(frozen=True)
class ColumnRequest:
    """What is known of a column before its cells are converted."""

    name: str
    rule: ColumnRule
    decimal: str
    date_order: DateOrder | None
    trained: TypedColumn | None
    """For rows to predict: the same column of the labelled rows."""

    @property
    def has_factors(self) -> bool:
        """Whether the study or the labelled rows say what to multiply its numbers by."""
        return bool(self.rule.convert or (self.trained and self.trained.reading.factors))


@dataclass(frozen=True)
class Converted:
    """A value for each text. The fields from `cleanup` on go into the column's Reading."""

    values: pd.Series
    type: ColumnType
    question: str | None = None
    odd: np.ndarray | bool = False
    """The texts that got a value, but deserve a look."""
    cleanup: list[CleanupStep] = field(default_factory=list)
    unit: str | None = None
    factors: dict[str, float] = field(default_factory=dict)
    clock: ClockFormat | None = None
    date_order: DateOrder | None = None
    spellings: Spellings = field(default_factory=dict)
    kept_marks: list[str] = field(default_factory=list)


def convert(
    kind: ColumnType, texts: list[str], counts: np.ndarray, request: ColumnRequest
) -> Converted:
    """The texts as values of this type. `counts` has the number of rows with each text."""
    if kind == "number":
        return _numbers(texts, counts, request)
    if kind == "date":
        return _dates(texts, request)
    return _categories(texts, counts, request)


def _numbers(texts: list[str], counts: np.ndarray, request: ColumnRequest) -> Converted:
    # A column with a missing mark can still have a million ordinary numbers.
    if not request.has_factors:
        plain = Cells(np.array(texts, dtype=object)).numbers()
        if plain is not None and not values.only_python_reads("".join(texts), request.decimal):
            return Converted(pd.Series(plain), "number")
    typed = _without_bare_codes([take_apart(text, request.decimal) for text in texts])
    scale = _scale(_by_unit(typed, counts), request)
    read = [number for number in typed if number and number.unit in scale.factors]
    question = None
    if scale.unclear:
        question = scales.question_about(request.name, scale, _examples(typed, texts))
    is_unscaled = scale.factors == {"": 1.0} and not request.has_factors
    return Converted(
        pd.Series([scaled(number, scale.factors) for number in typed], dtype=float),
        "number",
        question,
        odd=np.array([_is_odd(number, scale) for number in typed]),
        cleanup=_cleanup(read, scale),
        unit=scale.unit,
        factors={} if is_unscaled else scale.factors,
        clock=_clock(read, scale),
    )


def _without_bare_codes(typed: list[Typed | None]) -> list[Typed | None]:
    """Where every real number has a unit, a bare -999 is no number of another scale."""
    if not any(number and number.unit for number in typed):
        return typed
    codes = set()
    for number in filter(None, typed):
        if number.unit or not number.value:
            continue
        if abs(number.value) <= 99 or not looks_like_a_code(float(number.value)):
            return typed
        codes.add(number)
    if not codes:
        return typed
    return [None if number in codes else number for number in typed]


def _by_unit(typed: list[Typed | None], counts: np.ndarray) -> scales.Groups:
    numbers: dict[str, list[float]] = defaultdict(list)
    places: dict[str, list[int]] = defaultdict(list)
    for place, number in enumerate(typed):
        if number is not None:
            numbers[number.unit].append(float(number.value))
            places[number.unit].append(place)
    groups = {unit: np.repeat(numbers[unit], counts[places[unit]]) for unit in places}
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _scale(groups: scales.Groups, request: ColumnRequest) -> scales.Scale:
    if request.rule.convert:
        return scales.given_scale(groups, request.rule.convert)
    trained = request.trained
    if trained is not None:
        return scale_as_trained(groups, trained.reading, trained.values.to_numpy())
    return scales.choose_scale(groups, unit_in_name(request.name))


def _examples(typed: list[Typed | None], texts: list[str]) -> dict[str, str]:
    """The first text with each unit."""
    examples: dict[str, str] = {}
    for number, text in zip(typed, texts, strict=True):
        if number is not None:
            examples.setdefault(number.unit, text)
    return examples


def _is_odd(number: Typed | None, scale: scales.Scale) -> bool:
    return number is not None and ("bounds" in number.cleanup or number.unit in scale.strays)


def _cleanup(read: list[Typed], scale: scales.Scale) -> list[CleanupStep]:
    """All that had to be removed from these numbers."""
    steps: set[str] = set()
    for number in read:
        steps.update(number.cleanup)
    for unit, factor in scale.factors.items():
        if unit in PERCENT and factor < 1:
            steps.add("percent")
    return cast(list[CleanupStep], sorted(steps))


def _clock(read: list[Typed], scale: scales.Scale) -> ClockFormat | None:
    """How to print the numbers, if they are times."""
    if scale.factors.keys().isdisjoint(CLOCKS):
        return None
    # Excel adds :00 for the seconds by itself.
    if "h:mm:ss" in scale.factors and any(round(time.value * 3600) % 60 for time in read):
        return "h:mm:ss"
    return "h:mm"


def _dates(texts: list[str], request: ColumnRequest) -> Converted:
    usual = request.trained.reading.date_order if request.trained else None
    order, question = date_order(texts, request.date_order, usual, request.name)
    dates = to_dates(texts, order or "mdy")
    if order is not None and request.rule.type != "date":
        question = question or damage_question(texts, dates, request.name)
    return Converted(dates, "date", question, date_order=order)


def _categories(texts: list[str], counts: np.ndarray, request: ColumnRequest) -> Converted:
    spellings, question = _spellings(texts, counts, request)
    if spellings:
        texts = [spellings.get(text, text) for text in texts]
    read = np.array(texts, dtype=object)
    read[read == ""] = None
    # As codes, a long column is counted and compared many times faster than as text.
    codes, levels = pd.factorize(read)
    kept = [level for level in levels if len(level) <= 4 and level.lower() in LIKE_MISSING]
    column = pd.Series(pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str")))
    return Converted(column, "category", question, spellings=spellings, kept_marks=kept)


def _spellings(
    texts: list[str], counts: np.ndarray, request: ColumnRequest
) -> tuple[Spellings, str | None]:
    """The texts that are another spelling of a level; and the question, if that is unclear."""
    if request.trained is not None:
        trained_levels = list(request.trained.values.dropna().unique())
        return spelt_as(texts, trained_levels, loosely=True), None
    levels = request.rule.levels
    if not levels:
        return merged_spellings(texts, counts.tolist(), request.rule.case, request.name)
    spellings = spelt_as(texts, levels)
    unlisted = sorted({spellings.get(text, text) for text in texts} - {"", *levels})
    if unlisted:
        raise refusal(
            f"The levels of “{request.name}” leave out {quoted(unlisted)}. Add them, or mark them missing.",
            f"“{request.name}”的 levels 中缺少 {quoted(unlisted)}，请补上或列入 missing。",
        )
    return spellings, None
