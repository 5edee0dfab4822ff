"""Recognises a number, a date or a missing mark in the text of one cell."""

import datetime
import re
from collections.abc import Iterable

from reportgen.portable.dates import DATE, bare_date
from reportgen.portable.numbers import GROUPED, scaled, take_apart
from reportgen.portable.text import fold
from reportgen.reading.cells.units import PERCENT, is_plain, meaning

# These mean "missing" in any column.
ERROR_MARKS = frozenset(["?", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"])
# These mean "missing" among numbers, but can be real levels among text.
NUMBER_MARKS = ERROR_MARKS | {
    *(
        "na",
        "n/a",
        "n.a.",
        "nan",
        "nat",
        "<na>",
        "null",
        "none",
        "nil",
        "missing",
        "unknown",
        "\\n",
    ),
    *("-", "--", "---", "—", "——", "–", "/", "\\", ".", "..", "...", "*"),
    *("inf", "-inf", "+inf", "infinity", "-infinity", "无", "缺失", "缺测", "空", "未知", "暂无"),
}
PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)
AROUND_DIGITS = re.compile(r"^[^\d.,]*|[^\d.,]+\d?$")
# With either decimal mark, 1,200 and 1.200 are numbers.
THREE_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def parse_number(text: str, decimal: str = ".") -> float | None:
    """The value of a cell that is a number by itself, whatever else is in its column."""
    typed = take_apart(text, decimal)
    if typed is None or not is_plain(typed.unit):
        return None
    factor = PERCENT.get(typed.unit) or meaning(typed.unit).size
    value = scaled(typed, {typed.unit: factor})
    return value if value == value else None


def digits_of(text: str) -> str:
    """A number without its sign, currency and unit."""
    return AROUND_DIGITS.sub("", fold(text))


def decimal_votes(texts: Iterable[str]) -> tuple[int, int, list[str]]:
    """Cells that show a decimal point, cells that show a decimal comma, and those like 1,200."""
    points, commas, unclear = 0, 0, []
    for text in texts:
        if not (take_apart(text) or take_apart(text, ",")):
            continue
        digits = digits_of(re.sub(r"(?<=\d)(?:[eE][-+]?\d+$|[ '’](?=\d{3}))", "", text))
        if THREE_DECIMALS.fullmatch(digits):
            unclear.append(text)
        elif GROUPED["."].fullmatch(digits) or re.fullmatch(r"\d*\.\d+", digits):
            points += 1
        elif GROUPED[","].fullmatch(digits) or re.fullmatch(r"\d+,\d+", digits):
            commas += 1
    return points, commas, unclear


def is_date(text: str) -> bool:
    return bool(DATE.fullmatch(bare_date(text)))


def is_mark(text: str) -> bool:
    return fold(text) in NUMBER_MARKS


def is_quantity(cell: object) -> bool:
    """Whether a cell is a number or a date, under either decimal mark."""
    if isinstance(cell, str):
        text = cell.strip()
        if PLAIN.fullmatch(text) or is_date(text):
            return True
        return parse_number(text) is not None or parse_number(text, ",") is not None
    return isinstance(cell, int | float | datetime.date) and not isinstance(cell, bool)


def only_python_reads(text: str, decimal: str) -> bool:
    """float() accepts these, but they are not ordinary numbers."""
    return (decimal == "," and "." in text) or "_" in text or not text.isascii()
