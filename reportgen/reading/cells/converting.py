"""Converts a column's distinct texts into numbers, dates or categories. A blank is ""."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import quoted, refusal
from reportgen.portable.dates import to_dates
from reportgen.portable.numbers import Typed, scaled, take_apart
from reportgen.portable.text import same_width
from reportgen.reading.cells import scales, values
from reportgen.reading.cells.categories import merged_spellings, spelt_as
from reportgen.reading.cells.dates import damage_question, date_order
from reportgen.reading.cells.gaps import looks_like_a_code
from reportgen.reading.cells.units import CLOCKS, PERCENT, unit_in_name
from reportgen.reading.raw import Cells
from reportgen.results.preparation import Reading
from reportgen.settings.table import ColumnRule

# Where these are kept as categories, the paper says so.
LIKE_MISSING = ("na", "n/a", "nan", "null")


@dataclass(frozen=True)
class TypedColumn:
    values: pd.Series
    reading: Reading
    question: str | None = None
    """What the user must settle before the column is used."""


@dataclass(frozen=True)
class Request:
    """What is known of a column before its cells are converted."""

    name: str
    rule: ColumnRule
    decimal: str
    date_order: str | None
    trained: TypedColumn | None
    """For rows to predict: the same column of the labelled rows."""


@dataclass(frozen=True)
class Converted:
    values: pd.Series
    facts: dict[str, Any] = field(default_factory=dict)
    """Fields of the column's Reading."""
    question: str | None = None
    odd: np.ndarray | bool = False
    """The texts that got a value, but deserve a look."""


def _numbers(texts: list[str], counts: np.ndarray, request: Request) -> Converted:
    # A column with a missing mark can still have a million ordinary numbers.
    plain = Cells(np.array(texts, dtype=object)).numbers()
    has_units = request.rule.convert or (request.trained and request.trained.reading.factors)
    if (
        plain is not None
        and not has_units
        and not values.only_python_reads("".join(texts), request.decimal)
    ):
        return Converted(pd.Series(plain))
    typed = _without_bare_codes([take_apart(text, request.decimal) for text in texts])
    scale = _scale(_by_unit(typed, counts), request)
    read = [own for own in typed if own and own.unit in scale.factors]
    cleanup = {step for own in read for step in own.cleanup}
    cleanup |= {"percent" for unit in scale.factors if unit in PERCENT and scale.factors[unit] < 1}
    facts = {
        "cleanup": sorted(cleanup),
        "unit": scale.unit,
        "factors": {} if scale.factors == {"": 1.0} and not has_units else scale.factors,
        "clock": next((unit for unit in reversed(CLOCKS) if unit in scale.factors), None),
    }
    if facts["clock"] and all(round(own.value * 3600) % 60 == 0 for own in read):
        facts["clock"] = "h:mm"  # Excel adds the seconds by itself.
    examples = {own.unit: text for own, text in zip(typed[::-1], texts[::-1], strict=True) if own}
    question = scales.question_about(request.name, scale, examples) if scale.unclear else None
    odd = [bool(own and ("bounds" in own.cleanup or own.unit in scale.strays)) for own in typed]
    numbers = pd.Series([scaled(own, scale.factors) for own in typed], dtype=float)
    return Converted(numbers, facts, question, np.array(odd))


def _without_bare_codes(typed: list[Typed | None]) -> list[Typed | None]:
    """Where every real number has a unit, a bare -999 is no number of another scale."""
    bare = [own for own in typed if own and not own.unit and own.value]
    has_units = any(own and own.unit for own in typed)
    if has_units and all(
        abs(own.value) > 99 and looks_like_a_code(float(own.value)) for own in bare
    ):
        return [None if own in bare else own for own in typed] if bare else typed
    return typed


def _by_unit(typed: list[Typed | None], counts: np.ndarray) -> scales.Groups:
    places: dict[str, list[int]] = defaultdict(list)
    for at, own in enumerate(typed):
        if own is not None:
            places[own.unit].append(at)
    numbers = np.array([float(own.value) if own else np.nan for own in typed])
    groups = {unit: np.repeat(numbers[own], counts[own]) for unit, own in places.items()}
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _scale(groups: scales.Groups, request: Request) -> scales.Scale:
    if request.rule.convert:
        factors = {same_width(unit): factor for unit, factor in request.rule.convert.items()}
        total = sum(map(len, groups.values()))
        unlisted = [
            unit
            for unit in groups
            if unit not in factors and len(groups[unit]) > max(scales.STRAY_SHARE * total, 1)
        ]
        return scales.Scale(factors, unclear=[*unlisted, *factors] if unlisted else [])
    if request.trained is not None:
        trained = request.trained
        return scales.scale_as_trained(groups, trained.reading, trained.values.to_numpy())
    return scales.choose_scale(groups, unit_in_name(request.name))


def _dates(texts: list[str], _: np.ndarray, request: Request) -> Converted:
    usual = request.trained.reading.date_order if request.trained else None
    order, question = date_order(texts, request.date_order, usual, request.name)
    dates = to_dates(texts, order or "mdy")
    if order is not None and request.rule.type != "date":
        question = question or damage_question(texts, dates, request.name)
    return Converted(dates, {"date_order": order}, question)


def _categories(texts: list[str], counts: np.ndarray, request: Request) -> Converted:
    levels, question = request.rule.levels, None
    if request.trained is not None:
        spellings = spelt_as(texts, list(request.trained.values.dropna().unique()), loosely=True)
    elif levels:
        spellings = spelt_as(texts, levels)
        if unlisted := sorted({spellings.get(text, text) for text in texts} - {"", *levels}):
            raise refusal(
                f"The levels of “{request.name}” leave out {quoted(unlisted)}. Add them, or mark them missing.",
                f"“{request.name}”的 levels 中缺少 {quoted(unlisted)}，请补上或列入 missing。",
            )
    else:
        spellings, question = merged_spellings(
            texts, counts.tolist(), request.rule.case, request.name
        )
    read = np.array(
        [spellings.get(text, text) for text in texts] if spellings else texts, dtype=object
    )
    read[read == ""] = None
    # As codes, a long column is counted and compared many times faster than as text.
    codes, found = pd.factorize(read)
    kept = [own for own in found if len(own) <= 4 and own.lower() in LIKE_MISSING]
    column = pd.Categorical.from_codes(codes, pd.Index(found, dtype="str"))
    return Converted(pd.Series(column), {"spellings": spellings, "kept_marks": kept}, question)


READERS: dict[str, Callable[[list[str], np.ndarray, Request], Converted]] = {
    "number": _numbers,
    "date": _dates,
    "category": _categories,
}
