"""Guesses a column's type from the text of its cells."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import filterfalse

from reportgen.portable.numbers import Typed, take_apart
from reportgen.portable.text import fold
from reportgen.reading.cells import units, values
from reportgen.reading.cells.codes import are_dotted_codes, are_padded_or_long_codes
from reportgen.reading.cells.scales import STRAY_SHARE
from reportgen.results.record import ColumnType

# Titanic's Ticket is three quarters digits and no number; a typed column has far fewer slips.
LEAST_TYPED_SHARE = 0.85
# Up to this many values can be grades or bands; more are measurements.
FEW_VALUES = 10
# Measurements may share a word or two, such as ND for "not detected".
MOST_WORDS = 3
MOST_UNKNOWN_UNITS = 3
# A text on this many cells is no slip.
RECURRING = 3
# Among dates that are spelt out: 20240131, and Excel's day numbers.
DATE_AS_NUMBER = re.compile(r"(19|20)\d\d[01]\d[0-3]\d|[2-5]\d{4}")
CAPITAL = re.compile("[A-Z]")
ORDINALS = ("st", "nd", "rd", "th")
# As a grade, "-" means negative.
SIGNS = ("-", "--", "—", "/", "无")

Counts = Mapping[str, int]


def guess_type(counts: Counts, decimal: str, is_target: bool) -> ColumnType:
    """The type that fits most cells. `counts` has the texts that are not blank."""
    has_few_values = len(counts) <= FEW_VALUES
    may_be_classes = is_target and has_few_values
    known = _without_marks(counts, keeps_signs=may_be_classes)
    numbers = _measurements(known, decimal, has_few_values)
    words = [text for text in known if text not in numbers]
    total = sum(known.values())
    enough = _cells_needed(total)
    if _n_date_cells(words, known) >= enough:
        return "date"
    n_numbers = _n_cells(numbers, known)
    is_measured = len(numbers) > FEW_VALUES and len(words) <= MOST_WORDS and n_numbers >= total / 2
    if n_numbers < enough and not is_measured:
        return "category"
    if may_be_classes and any(known[text] >= RECURRING for text in words):
        return "category"
    if _are_codes(numbers, known) or (has_few_values and _are_bands(numbers, known)):
        return "category"
    return "number"


def _without_marks(counts: Counts, keeps_signs: bool) -> Counts:
    known = {}
    for text, count in counts.items():
        is_grade = keeps_signs and fold(text) in SIGNS and count >= RECURRING
        if is_grade or not values.is_mark(text):
            known[text] = count
    return known


def _cells_needed(total: int) -> float:
    """How many cells must fit a type. All but the shortest columns may have one slip."""
    if total <= 4:
        return max(total, 1)
    return min(LEAST_TYPED_SHARE * total, total - 1)


def _n_cells(texts: Iterable[str], counts: Counts) -> int:
    return sum(counts[text] for text in texts)


def _n_date_cells(words: list[str], counts: Counts) -> int:
    """Dates as numbers count only beside some that are spelt out."""
    dates = list(filter(values.is_date, words))
    if all(map(_is_season, dates)):
        return 0
    as_numbers = filter(DATE_AS_NUMBER.fullmatch, counts)
    return _n_cells({*dates, *as_numbers}, counts)


def _is_season(text: str) -> bool:
    """2005-06 beside 2006-07 is no June."""
    found = re.fullmatch(r"(\d{4})[-/](\d\d)", text)
    return found is not None and (int(found[1]) + 1) % 100 == int(found[2])


def _measurements(counts: Counts, decimal: str, has_few_values: bool) -> dict[str, Typed]:
    """The texts that are numbers. A few values such as 4G and 5G are labels, as are 12A and 12B."""
    numbers = {}
    by_unit: Counter[str] = Counter()
    for text, count in counts.items():
        number = take_apart(text, decimal)
        if number is not None:
            numbers[text] = number
            by_unit[number.unit] += count
    amounts = [number.value for number in numbers.values()]
    has_fractions = any(amount != amount.to_integral_value() for amount in amounts)
    if has_fractions and not has_few_values and _are_compass_points(by_unit):
        return numbers
    # Flats 2M and 10B: amounts in K, M and B would have fractions, or three digits.
    are_short = not has_fractions and max(map(abs, amounts), default=0) < 100
    if are_short and len(by_unit) > 1 and all(map(CAPITAL.fullmatch, by_unit)):
        return {}
    if has_few_values or _units_are_labels(by_unit, sum(counts.values())):
        return _with_plain_units(numbers)
    return numbers


def _are_compass_points(typed_units: Iterable[str]) -> bool:
    return any(set(typed_units) <= set(signs) for signs in units.COMPASS)


def _units_are_labels(by_unit: Counter[str], total: int) -> bool:
    """Whether the letters after the digits are too many or too odd to be units."""
    common = [unit for unit, count in by_unit.items() if count > STRAY_SHARE * total]
    unknown = list(filterfalse(units.is_known, common))
    if not unknown:
        return _n_cells(filterfalse(units.is_known, by_unit), by_unit) > total / 4
    if len(unknown) > MOST_UNKNOWN_UNITS:
        return True
    if not any(map(_is_letter_or_ordinal, unknown)):
        return False
    # A letter can be a unit, such as V, if it is the only one and most cells have it.
    is_only_unit = set(common) - {""} == {unknown[0]}
    return not is_only_unit or by_unit[unknown[0]] <= total / 2


def _is_letter_or_ordinal(unit: str) -> bool:
    return (len(unit) == 1 and unit.isascii()) or unit in ORDINALS


def _with_plain_units(numbers: Mapping[str, Typed]) -> dict[str, Typed]:
    return {text: number for text, number in numbers.items() if units.is_plain(number.unit)}


def _are_codes(numbers: Mapping[str, Typed], counts: Counts) -> bool:
    texts = _with_plain_units(numbers) or numbers
    return are_padded_or_long_codes(texts, counts) or are_dotted_codes(texts)


def _are_bands(numbers: Mapping[str, Typed], counts: Counts) -> bool:
    """<30 and 30+ are two bands, though each names the number 30. (1) and (2) are labels."""
    bounded = [text for text, number in numbers.items() if "bounds" in number.cleanup]
    n_spellings = Counter(number.value for number in numbers.values())
    for text in bounded:
        if n_spellings[numbers[text].value] > 1 and counts[text] >= RECURRING:
            return True
    if _n_cells(bounded, counts) > sum(counts.values()) / 2:
        return True
    return all("brackets" in number.cleanup for number in numbers.values())
