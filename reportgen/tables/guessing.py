"""Guesses a column's type, and a table's decimal mark, from the text of its cells."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np

from reportgen.errors import refusal
from reportgen.results.record import ColumnType
from reportgen.tables import values
from reportgen.tables.names import fold
from reportgen.tables.raw import SAMPLED_CELLS, RawColumn, RawTable
from reportgen.thinning import spaced

# Titanic's Ticket is three quarters digits and no number; a typed column has far fewer slips.
LEAST_TYPED_SHARE = 0.85
# Up to this many values can be grades or bands; more are measurements.
FEW_VALUES = 10
# Zero-padded, or too long for a float to hold exactly.
CODE = re.compile(r"0\d+|\d{17,}")
COMPACT_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
WITH_UNIT = re.compile(r"[-+−]?[\d.,]+ ?((?:[^\W\d]|[°℃])[^\d]{0,6}\d?)")
# As a grade, "-" means negative.
SIGNS = ("-", "--", "—", "/", "无")

Counts = Mapping[str, int]


def decimal_mark(table: RawTable, usual: str | None = None) -> str:
    """`usual` settles what the table itself leaves open."""
    samples = {name: _some_texts(column.sample()) for name, column in table.columns.items()}
    if table.source.separator not in (",", None) and not any(map(_shows_a_mark, samples.values())):
        # Among whole numbers, the few with a decimal comma can all lie outside the sample.
        samples = {name: _texts_with_commas(column) for name, column in table.columns.items()}
    if usual != "," and not any("," in fold("".join(texts)) for texts in samples.values()):
        return "."
    votes = {name: values.decimal_votes(texts) for name, texts in samples.items()}
    points = sum(vote[0] for vote in votes.values())
    commas = sum(vote[1] for vote in votes.values())
    if table.source.separator in (",", None) and commas < FEW_VALUES and points + commas:
        return "."  # A few cells like 1,3 are the answers to a multiple choice.
    unclear = next(((name, vote[2][0]) for name, vote in votes.items() if vote[2]), None)
    if points or commas:
        return "," if commas > points else "."
    if unclear and not usual and table.source.separator == ";":
        raise refusal(
            f"“{unclear[1]}” in “{unclear[0]}” could have a decimal comma or a thousands comma. "
            'Say which with --decimal "," or --decimal ".".',
            f"“{unclear[0]}”中的“{unclear[1]}”无法判断逗号是小数点还是千位分隔符，"
            '请用 --decimal "," 或 --decimal "." 指明小数点。',
        )
    return usual if usual and table.source.kind == "text" else "."


def _some_texts(cells: np.ndarray) -> list[str]:
    return sorted({cell for cell in spaced(cells, 100).tolist() if isinstance(cell, str)})


def _shows_a_mark(texts: list[str]) -> bool:
    return any(values.decimal_votes(texts))


def _texts_with_commas(column: RawColumn) -> list[str]:
    if column.numbers() is not None:
        return []
    cells = column.distinct()[1]
    return [cell for cell in cells if isinstance(cell, str) and "," in cell][:SAMPLED_CELLS]


def shared_unit(counts: Counts, certain: bool) -> str:
    """The unit typed after most numbers. A few values such as 4G and 5G stay categories."""
    units: Counter[str] = Counter()
    for text, count in counts.items():
        if (
            (match := WITH_UNIT.fullmatch(text))
            and not values.parse_number(text)
            and not values.is_date(text)
        ):
            units[match[1]] += count
    unit, count = units.most_common(1)[0] if units else ("", 0)
    return (
        unit if count > sum(counts.values()) / 2 and (certain or len(counts) > FEW_VALUES) else ""
    )


def guess_type(counts: Counts, decimal: str, is_target: bool) -> ColumnType:
    """`counts` has the texts that are not blank."""
    few = len(counts) <= FEW_VALUES
    known = {
        text: count
        for text, count in counts.items()
        if not values.is_mark(text) or (is_target and few and fold(text) in SIGNS and count > 2)
    }
    numbers = {text: number for text in known if (number := values.parse_number(text, decimal))}
    total, n_numbers = sum(known.values()), sum(known[text] for text in numbers)
    enough = min(LEAST_TYPED_SHARE * total, total - 1) if total > 4 else max(total, 1)
    dates = [text for text in known if values.is_date(text)]
    if (
        dates
        and sum(known[own] for own in {*dates, *filter(COMPACT_DATE.fullmatch, known)}) >= enough
    ):
        return "date"
    words = [text for text in known if text not in numbers]
    # Measurements may share a word or two, such as ND for "not detected".
    measured = len(numbers) > FEW_VALUES and len(words) <= 3 and n_numbers >= total / 2
    if n_numbers < enough and not measured:
        return "category"
    is_class = is_target and few and any(known[text] > 2 for text in words)
    return (
        "category"
        if is_class or _are_codes(numbers, known) or (few and _are_bands(numbers, known))
        else "number"
    )


def _are_codes(numbers: Mapping[str, object], counts: Counts) -> bool:
    codes = sum(counts[text] for text in numbers if CODE.fullmatch(text))
    one_width = len(set(map(len, numbers))) == 1
    return (
        bool(codes)
        and all(map(str.isdigit, numbers))
        and (one_width or codes > 0.1 * sum(counts.values()))
    )


def _are_bands(numbers: Mapping[str, tuple[float, set[str]]], counts: Counts) -> bool:
    """<30 and 30+ are two bands, though each names the number 30."""
    bounded = [text for text, (_, cleanup) in numbers.items() if "bounds" in cleanup]
    named = Counter(value for value, _ in numbers.values())
    overlapping = any(named[numbers[text][0]] > 1 and counts[text] > 2 for text in bounded)
    return overlapping or sum(counts[text] for text in bounded) > sum(counts.values()) / 2
