"""Takes a typed number apart: its digits, its unit, and whatever else was typed around them."""

import math
import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

TYPED_NUMBER = re.compile(
    r"(?P<bound>[<>≤≥]=?|[~≈约]|大约)? ?(?P<sign>[-+]?) ?"
    r"(?P<currency>[A-Z]{0,2}\$|[¥€£₹₩]|RMB|CNY|USD|EUR|GBP)? ?(?P<late_sign>[-+]?) ?"
    r"(?P<digits>[0-9.,]*[0-9]\.?)(?P<exponent>[eE][-+]?[0-9]{1,3})? ?"
    r"(?P<unit>[%‰$¥€£]|(?:[^\W\d]|°)(?:[^\W\d]|[/%°·$¥€£]){0,7}?(?:(?<=m)[23])?)?? ?"
    r"(?P<late_bound>\+|以上|以下|左右)?"
)
GROUPED = {
    ".": re.compile(r"[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?"),
    ",": re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d+)?"),
}
SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '’](?=\d\d\d(?!\d))")
OTHER_MINUS = re.compile(r"(?:零下|△) ?(\d.*)|([\d.,]+)-")
# Excel shows a duration of more than a day as a date in January 1900.
CLOCK = re.compile(
    r"(?:(?P<days>\d+) days?,? |1900-01-(?P<excel_days>\d\d) )?"
    r"(?P<first>\d{1,4}):(?P<second>[0-5]\d(?:\.\d+)?)(?::(?P<third>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)?",
    re.IGNORECASE | re.ASCII,
)


class Typed(NamedTuple):
    """A number as it was typed, and what had to be removed to read it."""

    value: Decimal
    unit: str
    """As typed, with any currency sign after it; "" for none. Times have "h:mm" or "h:mm:ss"."""
    cleanup: frozenset[str]


def take_apart(cell: str, decimal: str = ".") -> Typed | None:
    """None if the cell holds no number."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    text = SPACED_THOUSANDS.sub("", text)
    negative = OTHER_MINUS.fullmatch(text)
    if negative:
        text = "-" + (negative[1] or negative[2])
    time = CLOCK.fullmatch(text)
    if time:
        return Typed(_hours(time), "h:mm:ss" if time["third"] else "h:mm", frozenset())
    # Accountants put a negative amount in brackets.
    in_brackets = text.startswith("(") and text.endswith(")")
    found = TYPED_NUMBER.fullmatch(text[1:-1].strip() if in_brackets else text)
    if found is None:
        return None
    digits = _with_point(found["digits"], decimal)
    sign = found["sign"] + found["late_sign"]
    if in_brackets:
        sign += "-"
    if "," in digits or digits.count(".") > 1 or len(sign) > 1:
        return None
    value = Decimal(sign + digits + (found["exponent"] or ""))
    if not math.isfinite(value):
        return None
    unit = (found["unit"] or "") + (found["currency"] or "")
    has_symbols = text != cell or " " in text
    return Typed(value, unit, _cleanup_steps(found, digits, in_brackets, has_symbols))


def _cleanup_steps(
    found: re.Match[str], digits: str, in_brackets: bool, has_symbols: bool
) -> frozenset[str]:
    steps = set()
    if digits != found["digits"]:
        steps.add("commas")
    if found["bound"] or found["late_bound"]:
        steps.add("bounds")
    if in_brackets:
        steps.add("brackets")
    if has_symbols or found["currency"]:
        steps.add("symbols")
    return frozenset(steps)


def _with_point(digits: str, decimal: str) -> str:
    """Without thousands marks, and with a point for the decimal mark."""
    if decimal == "." and GROUPED["."].fullmatch(digits):
        return digits.replace(",", "")
    if decimal == "," and ("," in digits or GROUPED[","].fullmatch(digits)):
        return digits.replace(".", "").replace(",", ".")
    return digits


def _hours(time: re.Match[str]) -> Decimal:
    hours = int(time["first"]) + 24 * int(time["days"] or time["excel_days"] or 0)
    if time["half"]:
        hours %= 12
        if time["half"].lower() == "pm":
            hours += 12
    seconds = hours * 3600 + Decimal(time["second"]) * 60 + Decimal(time["third"] or 0)
    return seconds / 3600


def scaled(typed: Typed | None, factors: dict[str, float]) -> float:
    """The number times its unit's factor; NaN if it has none. Decimals keep 12.3% equal to 0.123."""
    if typed is None or typed.unit not in factors:
        return math.nan
    value = float(typed.value * Decimal(repr(factors[typed.unit])))
    return value if math.isfinite(value) else math.nan
