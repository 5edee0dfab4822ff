"""Recognises a number, a date or a missing mark in the text of one cell."""

import datetime
import math
import re
from collections.abc import Iterable

from reportgen.tables.names import fold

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

# reproduce.py is written with the same three patterns.
SYMBOLS = r"[$¥€£元]|(?<=\d)[ '’](?=\d\d\d\b)|(?<!\d)\s|\s(?!\d)"
BOUND = r"^[<>≤≥]=?|\+$"
DATE_WORDS = {r"[年月]": "-", r"[日号秒]": " ", r"[时点分]": ":", r"[-: ]+$": ""}

PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII)
GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
}
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
CLOCK = r"([ t,]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?(z|[-+]\d\d:?\d\d)?)?"
YEAR_LAST = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){CLOCK}")
DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|(19|20)\d\d[-/]\d\d?|\d{{4}} ?年 ?\d\d? ?月.*"
    rf"|\d\d?(st|nd|rd|th)?[- ]{MONTH}[-, ]+\d{{2,4}}|{MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}}){CLOCK}"
    rf"|{YEAR_LAST.pattern}"
)


def _bare(text: str) -> str:
    return re.sub(SYMBOLS, "", fold(text)).replace("−", "-")


def parse_number(text: str, decimal: str = ".") -> tuple[float, set[str]] | None:
    """The value of a cell, and what had to be cleaned from it."""
    bare = _bare(text)
    cleanup = {"symbols"} if bare != text.lower() else set()
    if (unbounded := re.sub(BOUND, "", bare)) != bare:
        bare, cleanup = unbounded, cleanup | {"bounds"}
    if bare.endswith("%"):
        bare, cleanup = bare[:-1], cleanup | {"percent"}
    if GROUPED[decimal].fullmatch(bare) or (decimal == "," and "," in bare):
        cleanup.add("commas")
        bare = bare.replace(",", "") if decimal == "." else bare.replace(".", "").replace(",", ".")
    if not PLAIN.fullmatch(bare):
        return None
    # Shifting the digits keeps 12.3% equal to 0.123 in every bit; dividing does not.
    mantissa, _, exponent = bare.partition("e")
    value = float(f"{mantissa}e{int(exponent[:9] or 0) - 2 * ('percent' in cleanup)}")
    return (value, cleanup) if math.isfinite(value) else None


def decimal_votes(texts: Iterable[str]) -> tuple[int, int, list[str]]:
    """Cells that show a decimal point, cells that show a decimal comma, and those like 1,200."""
    points, commas, unclear = 0, 0, []
    for text in texts:
        bare = _bare(text).rstrip("%")
        by_point, by_comma = (bool(GROUPED[mark].fullmatch(bare)) for mark in ".,")
        if re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", bare):
            unclear += [text] if by_point else []
        elif by_point or re.fullmatch(r"[-+]?\d*\.\d+(e[-+]?\d+)?", bare):
            points += 1
        elif by_comma or re.fullmatch(r"[-+]?\d+,\d+(e[-+]?\d+)?", bare):
            commas += 1
    return points, commas, unclear


def is_date(text: str) -> bool:
    return bool(DATE.fullmatch(fold(text)))


def is_mark(text: str) -> bool:
    return fold(text) in NUMBER_MARKS


def is_quantity(cell: object) -> bool:
    """Whether a cell is a number or a date, under either decimal mark."""
    if isinstance(cell, str):
        text = cell.strip()
        return bool(
            PLAIN.fullmatch(text) or parse_number(text) or parse_number(text, ",") or is_date(text)
        )
    return isinstance(cell, int | float | datetime.date) and not isinstance(cell, bool)
