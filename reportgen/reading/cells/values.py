"""Recognises a number, a date or a missing mark in the text of one cell."""

import datetime
import math
import re

from reportgen.portable.dates import DATE, bare_date
from reportgen.portable.numbers import CLOCK, scaled, take_apart
from reportgen.portable.text import fold, tidy
from reportgen.reading.cells.units import PERCENT, is_plain, meaning

# These mean "missing" in any column.
ERROR_MARKS = frozenset(["?", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"])
# These mean "missing" among numbers, but can be real levels among text.
NUMBER_MARKS = ERROR_MARKS | {
    *("na", "n/a", "n.a.", "nan", "nat", "<na>"),
    *("null", "none", "nil", "missing", "unknown", "\\n"),
    *("-", "--", "---", "—", "——", "–", "/", "\\", ".", "..", "...", "*"),
    *("inf", "-inf", "+inf", "infinity", "-infinity", "无", "缺失", "缺测", "空", "未知", "暂无"),
}
PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)


def parse_number(text: str, decimal: str = ".") -> float | None:
    """The value of a cell that is a number by itself, whatever else is in its column."""
    typed = take_apart(text, decimal)
    if typed is None or not is_plain(typed.unit):
        return None
    factor = PERCENT.get(typed.unit) or meaning(typed.unit).size
    value = scaled(typed, {typed.unit: factor})
    return None if math.isnan(value) else value


def is_date(text: str) -> bool:
    """Whether a text is spelt like a date; it need not be a possible one."""
    return bool(DATE.fullmatch(bare_date(text)))


def is_time(cell: object) -> bool:
    """Whether a cell is a time of day or a duration, such as 9:30."""
    return bool(CLOCK.fullmatch(tidy(cell)))


def is_mark(text: str) -> bool:
    """Whether a text means "missing" when it stands among numbers."""
    return fold(text) in NUMBER_MARKS


def is_quantity(cell: object) -> bool:
    """Whether a cell is a number or a date, under either decimal mark."""
    if isinstance(cell, str):
        text = cell.strip()
        if PLAIN.fullmatch(text) or is_date(text):
            return True
        return parse_number(text) is not None or parse_number(text, ",") is not None
    return isinstance(cell, int | float | datetime.date) and not isinstance(cell, bool)


def is_word(cell: object) -> bool:
    """Whether a cell has text that is no number, date, time or missing mark."""
    text = tidy(cell)
    return bool(text) and not is_quantity(cell) and not is_mark(text) and not is_time(cell)


def only_python_reads(text: str, decimal: str) -> bool:
    """float() accepts these, but they are not ordinary numbers."""
    return (decimal == "," and "." in text) or "_" in text or not text.isascii()
