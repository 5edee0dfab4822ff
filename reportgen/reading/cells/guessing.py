"""Guesses a column's type, and a table's decimal mark, from the text of its cells."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from reportgen.errors import refusal, say
from reportgen.portable.numbers import Typed, take_apart
from reportgen.portable.text import fold
from reportgen.portable.thinning import spaced
from reportgen.reading.cells import units, values
from reportgen.reading.cells.codes import are_dotted_codes
from reportgen.reading.cells.scales import STRAY_SHARE
from reportgen.reading.raw import SAMPLED_CELLS, RawColumn, RawTable
from reportgen.results.record import ColumnType

# Titanic's Ticket is three quarters digits and no number; a typed column has far fewer slips.
LEAST_TYPED_SHARE = 0.85
# Up to this many values can be grades or bands; more are measurements.
FEW_VALUES = 10
# Zero-padded, or too long for a float to hold exactly.
CODE = re.compile(r"0\d+|\d{16,}")
# Among dates that are spelt out: 20240131, and Excel's day numbers.
DATE_AS_NUMBER = re.compile(r"(19|20)\d\d[01]\d[0-3]\d|[2-5]\d{4}")
ORDINALS = ("st", "nd", "rd", "th")
# As a grade, "-" means negative.
SIGNS = ("-", "--", "—", "/", "无")

Counts = Mapping[str, int]


def decimal_mark(table: RawTable, usual: str | None = None) -> str:
    """`usual` settles what the table itself leaves open."""
    samples = {name: _some_texts(column.sample()) for name, column in table.columns.items()}
    has_own_separator = table.source.separator not in (",", None)
    if has_own_separator and not any(map(_shows_a_mark, samples.values())):
        # Among whole numbers, the few with a decimal comma can all lie outside the sample.
        samples = {name: _texts_with_commas(column) for name, column in table.columns.items()}
    everything = fold(" ".join(text for texts in samples.values() for text in texts))
    may_be_comma = usual == "," or "," in everything or re.search(r"\.\d{3}\.\d{3}", everything)
    if not may_be_comma and table.source.separator != ";":
        return "."
    votes = {name: values.decimal_votes(texts) for name, texts in samples.items()}
    points = sum(vote[0] for vote in votes.values())
    commas = sum(vote[1] for vote in votes.values())
    if not has_own_separator and commas < FEW_VALUES and points + commas:
        return "."  # A few cells like 1,3 are the answers to a multiple choice.
    if points or commas:
        return "," if commas > points else "."
    unclear = next(((name, vote[2][0]) for name, vote in votes.items() if vote[2]), None)
    if unclear and not usual and table.source.separator == ";":
        if any(map(has_thousands_points, samples.values())):
            return ","
        raise refusal(
            f"“{unclear[1]}” in “{unclear[0]}” could have a decimal mark or a thousands mark. "
            'Say which is the decimal mark with --decimal "," or --decimal ".".',
            f"“{unclear[0]}”中的“{unclear[1]}”无法判断是小数还是带千位分隔符的整数，"
            '请用 --decimal "," 或 --decimal "." 指明小数点。',
        )
    return usual if usual and table.source.kind == "text" else "."


def has_thousands_points(texts: list[str]) -> bool:
    """1.370 beside 850: a program that pads decimals with zeros would have written 850.000."""
    if all("." in text for text in texts if text):
        return False
    dotted = [
        values.digits_of(text)
        for text in spaced(np.array([own for own in texts if "." in own], object), 100)
    ]
    if not dotted or not all(map(values.THREE_DECIMALS.fullmatch, dotted)):
        return False
    whole = [int(own) for own in map(values.digits_of, texts) if own.isascii() and own.isdigit()]
    if not whole or not 100 <= max(whole) < 1000:
        return False
    return (
        any(own.endswith("0") for own in dotted)
        or len(dotted) > 3 * FEW_VALUES
        or bool(np.median(whole) > 10 * max(map(float, dotted)))
    )


def thousands_question(texts: list[str], name: str) -> str | None:
    if not has_thousands_points(texts):
        return None
    cell = next(text for text in texts if "." in text)
    return say(
        f"“{cell}” in “{name}” could have a decimal point or a thousands point. "
        'Say which is the decimal mark with --decimal "," or --decimal ".".',
        f"“{name}”中的“{cell}”无法判断圆点是小数点还是千位分隔符，"
        '请用 --decimal "," 或 --decimal "." 指明小数点。',
    )


def _some_texts(cells: np.ndarray) -> list[str]:
    return sorted({cell for cell in spaced(cells, 100).tolist() if isinstance(cell, str)})


def _shows_a_mark(texts: list[str]) -> bool:
    return any(
        any(values.decimal_votes([text])) for text in texts if "." in text or not text.isalnum()
    )


def _texts_with_commas(column: RawColumn) -> list[str]:
    if column.numbers() is not None:
        return []
    cells = column.distinct()[1]
    return [cell for cell in cells if isinstance(cell, str) and "," in cell][:SAMPLED_CELLS]


def guess_type(counts: Counts, decimal: str, is_target: bool) -> ColumnType:
    """`counts` has the texts that are not blank."""
    few = len(counts) <= FEW_VALUES
    known = {
        text: count
        for text, count in counts.items()
        if not values.is_mark(text) or (is_target and few and fold(text) in SIGNS and count > 2)
    }
    numbers = _measurements(known, decimal, few)
    total, n_numbers = sum(known.values()), sum(known[text] for text in numbers)
    enough = min(LEAST_TYPED_SHARE * total, total - 1) if total > 4 else max(total, 1)
    dates = [text for text in known if text not in numbers and values.is_date(text)]
    if all(map(_is_season, dates)):
        dates = []
    as_numbers = filter(DATE_AS_NUMBER.fullmatch, known)
    if dates and sum(known[text] for text in {*dates, *as_numbers}) >= enough:
        return "date"
    words = [text for text in known if text not in numbers]
    # Measurements may share a word or two, such as ND for "not detected".
    measured = len(numbers) > FEW_VALUES and len(words) <= 3 and n_numbers >= total / 2
    if n_numbers < enough and not measured:
        return "category"
    is_class = is_target and few and any(known[text] > 2 for text in words)
    if is_class or _are_codes(numbers, known) or (few and _are_bands(numbers, known)):
        return "category"
    return "number"


def _is_season(text: str) -> bool:
    """2005-06 beside 2006-07 is no June."""
    found = re.fullmatch(r"(\d{4})[-/](\d\d)", text)
    return found is not None and (int(found[1]) + 1) % 100 == int(found[2])


def _measurements(counts: Counts, decimal: str, few: bool) -> dict[str, Typed]:
    """The texts that are numbers. A few values such as 4G and 5G are labels, as are 12A and 12B."""
    typed = {text: own for text in counts if (own := take_apart(text, decimal))}
    by_unit: Counter[str] = Counter()
    for text, own in typed.items():
        by_unit[own.unit] += counts[text]
    total = sum(counts.values())
    has_fractions = any(own.value != own.value.to_integral_value() for own in typed.values())
    if has_fractions and not few and any(set(by_unit) <= set(own) for own in units.COMPASS):
        return typed
    # Flats 2M and 10B: amounts in K, M and B would have fractions, or three digits.
    are_short = not has_fractions and all(abs(own.value) < 100 for own in typed.values())
    if are_short and len(by_unit) > 1 and all(re.fullmatch("[A-Z]", unit) for unit in by_unit):
        return {}
    common = [unit for unit, count in by_unit.items() if count > STRAY_SHARE * total]
    unknown = [unit for unit in common if not units.is_known(unit)]
    lettered = any((len(unit) == 1 and unit.isascii()) or unit in ORDINALS for unit in unknown)
    are_labels = few or len(unknown) > 3 or (lettered and set(common) - {""} != {unknown[0]})
    are_labels = are_labels or (lettered and by_unit[unknown[0]] <= total / 2)
    if (
        not unknown
        and sum(by_unit[unit] for unit in by_unit if not units.is_known(unit)) > total / 4
    ):
        are_labels = True
    if are_labels:
        return {text: own for text, own in typed.items() if units.is_plain(own.unit)}
    return typed


def _are_codes(numbers: Mapping[str, Typed], counts: Counts) -> bool:
    numbers = {text: own for text, own in numbers.items() if units.is_plain(own.unit)} or numbers
    codes = sum(counts[text] for text in numbers if CODE.fullmatch(text))
    one_width = len(set(map(len, numbers))) == 1
    padded = (
        codes
        and all(map(str.isdigit, numbers))
        and (one_width or codes > 0.1 * sum(counts.values()))
    )
    too_long = any(len(text) >= 16 and text.isdigit() and int(text) > 2**53 for text in numbers)
    return (
        bool(padded) or (too_long and all(map(str.isdigit, numbers))) or are_dotted_codes(numbers)
    )


def _are_bands(numbers: Mapping[str, Typed], counts: Counts) -> bool:
    """<30 and 30+ are two bands, though each names the number 30. (1) and (2) are labels."""
    bounded = [text for text, own in numbers.items() if "bounds" in own.cleanup]
    named = Counter(own.value for own in numbers.values())
    overlapping = any(named[numbers[text].value] > 1 and counts[text] > 2 for text in bounded)
    mostly_bounds = sum(counts[text] for text in bounded) > sum(counts.values()) / 2
    return (
        overlapping or mostly_bounds or all("brackets" in own.cleanup for own in numbers.values())
    )
