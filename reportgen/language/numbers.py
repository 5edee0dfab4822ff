"""The one formatter of numbers."""

import datetime
import math
from dataclasses import dataclass
from decimal import Decimal

ABSENT = "—"
# A float holds no more digits than this.
MOST_DIGITS = 16
# Beyond these sizes, a number is written with an exponent.
LARGEST_ROUNDED = 1e12
SMALLEST_EXACT = 1e-6
LARGEST_EXACT = 1e16
EPOCH = datetime.date(1970, 1, 1)


class Number(str):
    """A number as printed. It keeps its value for spreadsheets."""

    value: float | None = None


def printed(text: str, value: float | None) -> Number:
    """A formatted number with a true minus sign, and with none before zero."""
    if not text.strip("-0.%"):
        text = text.lstrip("-")
    number = Number(text.replace("-", "−").replace("e+", "e"))
    number.value = value
    return number


@dataclass(frozen=True)
class Numbers:
    """How many digits a paper prints, for each sort of number."""

    score_digits: int = 3
    percent_digits: int = 1
    significant_digits: int = 4

    def fixed(self, value: float | None, digits: int | None = None) -> Number:
        """A number with a fixed count of decimals: by default, as many as a score has."""
        if value is None:
            return Number(ABSENT)
        if digits is None:
            digits = self.score_digits
        return printed(f"{value:.{digits}f}", value)

    def percent(self, share: float | None, digits: int | None = None) -> Number:
        """A share as a percentage: 0.265 gives 26.5%."""
        if share is None:
            return Number(ABSENT)
        if digits is None:
            digits = self.percent_digits
        return printed(f"{share:.{digits}%}", share)

    def number(self, value: float | None, spread: float | None = None) -> Number:
        """A quantity to four significant digits, or as many more as its `spread` needs."""
        if value is None:
            return Number(ABSENT)
        digits = self.significant_digits
        if spread and abs(value) > spread:
            needed = math.ceil(math.log10(abs(value) / spread)) + 2
            digits = min(max(digits, needed), MOST_DIGITS)
        if 10 ** (digits - 1) <= abs(value) < LARGEST_ROUNDED:
            return printed(f"{value:.0f}", value)
        return printed(f"{value:.{digits}g}", value)

    def exact(self, value: float) -> Number:
        """A threshold or a setting, with every digit that it has."""
        if value == 0 or SMALLEST_EXACT <= abs(value) < LARGEST_EXACT:
            return printed(f"{Decimal(repr(value)).normalize():f}", value)
        return printed(repr(value), value)

    def p_value(self, p: float) -> Number:
        """`p = 0.032`, or `p < 0.001`."""
        if p < 0.001:
            return Number("p < 0.001")
        shown = round(p, 3)
        if shown in (0.01, 0.05) and p < shown:
            shown -= 0.001  # A significant value must not print as the level itself.
        return Number(f"p = {shown:.3f}")

    def p_cell(self, p: float) -> Number:
        """The same for a table: `0.032`, or `<0.001`."""
        return printed(self.p_value(p).removeprefix("p = ").replace("p < ", "<"), p)


def day(days: float) -> str:
    """A count of days from 1970 as `2024-05-31`."""
    return (EPOCH + datetime.timedelta(days=math.floor(days))).isoformat()


def clock_time(hours: float, form: str = "h:mm", exact: bool = False) -> Number:
    """Hours as `26:05` or `26:05:30`. With `exact`, nothing is rounded away."""
    seconds = round(abs(hours) * 3600, 3 if exact else 0)
    if form == "h:mm" and not (exact and seconds % 60):
        seconds = round(seconds / 60) * 60
    sign = "−" if hours < 0 else ""
    text = f"{sign}{seconds // 3600:.0f}:{seconds % 3600 // 60:02.0f}"
    if form != "h:mm" or seconds % 60:
        text += ":" + f"{seconds % 60:06.3f}".rstrip("0").removesuffix(".")
    return Number(text)


def in_latex(number: str) -> str:
    """A printed number for a formula, where 1e−05 is a power of ten."""
    digits, _, exponent = number.replace("−", "-").partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
