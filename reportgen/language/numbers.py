"""The one formatter of numbers."""

import datetime
import math
from dataclasses import dataclass
from decimal import Decimal

ABSENT = "—"


class Number(str):
    """A number as printed. It keeps its value for spreadsheets."""

    value: float | None = None


def printed(text: str, value: float | None) -> Number:
    if not text.strip("-0.%"):
        text = text.lstrip("-")
    number = Number(text.replace("-", "−").replace("e+", "e"))
    number.value = value
    return number


@dataclass(frozen=True)
class Numbers:
    score_digits: int = 3
    percent_digits: int = 1
    significant_digits: int = 4

    def fixed(self, value: float | None, digits: int | None = None) -> Number:
        """A number with a fixed count of decimals: by default, as many as a score has."""
        if value is None:
            return Number(ABSENT)
        return printed(f"{value:.{self.score_digits if digits is None else digits}f}", value)

    def percent(self, share: float | None, digits: int | None = None) -> Number:
        """A share as a percentage: 0.265 gives 26.5%."""
        if share is None:
            return Number(ABSENT)
        return printed(f"{share:.{self.percent_digits if digits is None else digits}%}", share)

    def number(self, value: float | None, spread: float | None = None) -> Number:
        """A quantity to four significant digits, or as many more as its `spread` needs."""
        if value is None:
            return Number(ABSENT)
        digits = self.significant_digits
        if spread and abs(value) > spread:
            digits = min(max(digits, math.ceil(math.log10(abs(value) / spread)) + 2), 16)
        if 10 ** (digits - 1) <= abs(value) < 1e12:
            return printed(f"{value:.0f}", value)
        return printed(f"{value:.{digits}g}", value)

    def exact(self, value: float) -> Number:
        """A threshold or a setting, with every digit that it has."""
        plain = value == 0 or 1e-6 <= abs(value) < 1e16
        return printed(f"{Decimal(repr(value)).normalize():f}" if plain else repr(value), value)

    def p_value(self, p: float) -> Number:
        """`p = 0.032`, or `p < 0.001`."""
        return Number("p < 0.001" if p < 0.001 else f"p = {math.floor(p * 1000) / 1000:.3f}")


def day(days: float) -> str:
    return (datetime.date(1970, 1, 1) + datetime.timedelta(days=math.floor(days))).isoformat()


def clock_time(hours: float, form: str = "h:mm", exact: bool = False) -> Number:
    """Hours as `26:05` or `26:05:30`. With `exact`, nothing is rounded away."""
    seconds = round(abs(hours) * 3600, 3 if exact else 0)
    if form == "h:mm" and not (exact and seconds % 60):
        seconds = round(seconds / 60) * 60
    text = f"{'−' * (hours < 0)}{seconds // 3600:.0f}:{seconds % 3600 // 60:02.0f}"
    if form != "h:mm" or seconds % 60:
        text += ":" + f"{seconds % 60:06.3f}".rstrip("0").removesuffix(".")
    return Number(text)
