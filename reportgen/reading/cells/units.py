"""What the units that are typed after numbers mean."""

import re
from typing import NamedTuple


class Meaning(NamedTuple):
    """A unit as a multiple of a base: kg is 1000 g."""

    size: float
    base: str
    """Units with one base can be converted. "" is that of a bare number."""


PERCENT = {"%": 0.01, "‰": 0.001}
CLOCKS = ("h:mm", "h:mm:ss")
COMPASS = (
    {"N": 1.0, "S": -1.0, "°N": 1.0, "°S": -1.0},
    {"E": 1.0, "W": -1.0, "°E": 1.0, "°W": -1.0},
)
CURRENCIES = {
    **dict.fromkeys(("¥", "元", "块", "rmb", "cny", "yuan", "元¥"), "¥"),
    **dict.fromkeys(("$", "us$", "usd", "美元"), "$"),
    **dict.fromkeys(("€", "eur", "欧元"), "€"),
    **dict.fromkeys(("£", "gbp", "英镑"), "£"),
    **{sign: sign for sign in ("₹", "₩", "hk$", "nt$", "a$", "c$", "r$", "s$")},
}
# The longest first. These can stand before any unit: 万元, 千人.
CHINESE_MULTIPLES = {
    "万亿": 1e12,
    "千万": 1e7,
    "百万": 1e6,
    "亿": 1e8,
    "万": 1e4,
    "千": 1e3,
    "萬": 1e4,
    "億": 1e8,
}
# These stand alone or beside a currency. Most can be units too: kelvin, metres, weeks.
LETTER_MULTIPLES = {
    "thousand": 1e3,
    "million": 1e6,
    "billion": 1e9,
    "mn": 1e6,
    "bn": 1e9,
    "k": 1e3,
    "w": 1e4,
    "m": 1e6,
    "b": 1e9,
}
# Each unit's size, and its spellings.
SIZES: dict[str, dict[float, str]] = {
    "g": {
        1e-6: "μg ug",
        1e-3: "mg 毫克",
        1: "g 克",
        453.59237: "lb lbs",
        500: "斤",
        1e3: "kg 公斤 千克",
        1e6: "t 吨",
    },
    "m": {
        1e-3: "mm 毫米",
        0.01: "cm 厘米",
        0.0254: "in",
        0.3048: "ft",
        1: "m 米",
        1e3: "km 公里 千米",
    },
    "m2": {1: "m2 平米 平方米 平"},
    "l": {1e-3: "ml 毫升", 1: "l 升"},
    "s": {
        1e-3: "ms",
        1: "s sec 秒",
        60: "min mins 分钟",
        3600: "h hr hrs hour hours 小时",
        86_400: "day days 天",
        604_800: "week weeks 周",
    },
    "byte": {2**10: "kb", 2**20: "mb", 2**30: "gb", 2**40: "tb"},
    "month": {1: "month months 个月", 12: "year years 岁"},
}


def _measures() -> dict[str, Meaning]:
    measures = {}
    for base, sizes in SIZES.items():
        for size, spellings in sizes.items():
            for unit in spellings.split():
                measures[unit] = Meaning(size, base)
    return measures


MEASURES = _measures()

# 金额(万元), 体重/kg and weight_kg. After an underscore, "min" and "in" are more often words.
IN_NAME = re.compile(
    r"[(（\[](?:单位[:：])? ?([^()（）\[\]]+)[)）\]]$|/([^/]+)$|_(kg|lbs?|[ckm]m|ms|usd)$"
)


def meaning(unit: str, letters_multiply: bool = True) -> Meaning:
    """A unit that is not known is its own base. `letters_multiply` makes m a million."""
    lower = unit.lower()
    if lower in CURRENCIES:
        return Meaning(1, CURRENCIES[lower])
    is_multiple = unit == "M" or (letters_multiply and lower in LETTER_MULTIPLES)
    if lower in MEASURES and not is_multiple:
        return MEASURES[lower]
    for word, size in CHINESE_MULTIPLES.items():
        if unit.startswith(word):
            rest = meaning(unit.removeprefix(word), letters_multiply=False)
            return Meaning(size * rest.size, rest.base)
    for word, size in LETTER_MULTIPLES.items():
        if not lower.startswith(word):
            continue
        currency = lower.removeprefix(word)
        if currency in CURRENCIES:
            return Meaning(size, CURRENCIES[currency])
        if letters_multiply and not currency:
            return Meaning(size, "")
    return Meaning(1, lower)


def is_money(unit: str) -> bool:
    """Whether a unit is a currency or a multiple of one, such as 万元."""
    return meaning(unit).base in CURRENCIES


def is_measure(unit: str) -> bool:
    """Whether a unit is one of weight, length, time or the like."""
    return meaning(unit, letters_multiply=False).base in SIZES


def is_plain(unit: str) -> bool:
    """Whether digits with this unit can only be a number: 12%, $5 and 3万, but not 4G or 2K."""
    is_multiple = meaning(unit, letters_multiply=False).base == ""
    return unit in PERCENT or is_multiple or is_money(unit)


def is_known(unit: str) -> bool:
    """Whether a unit is one of those listed here, and not just letters after a number."""
    return is_plain(unit) or unit in CLOCKS or unit.lower() in MEASURES or meaning(unit).size != 1


def unit_in_name(name: str) -> str | None:
    """The measure, currency or multiple that a column's name gives to its bare numbers."""
    if name.lower() in ("年龄", "age"):
        return "岁"
    found = IN_NAME.search(name)
    if found is None:
        return None
    unit = found[found.lastindex or 0].strip()
    size, base = meaning(unit, letters_multiply=False)
    if base in SIZES or base in CURRENCIES or size != 1:
        return unit
    return None
