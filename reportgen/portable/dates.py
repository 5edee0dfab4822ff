"""Reads dates in their usual spellings. A time is taken as written, whatever its zone."""

import re
import unicodedata

import pandas as pd

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
TIME = r"(?:[ t,]+\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)?)?"
ZONE = re.compile(r"(:\d\d(?:\.\d+)?(?: ?[ap]m)?) ?(?:z|(?:utc|gmt)?[-+]\d\d?(?::?\d\d)?|utc|gmt)$")
# Which of these three numbers is the day, the text alone cannot tell.
OPEN_ORDER = re.compile(rf"(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d?){TIME}")
YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){TIME}")
MONTH_AND_YEAR = re.compile(rf"({MONTH}|\d\d?(?=/\d{{4}}))[-/, ]+(\d{{4}}|(?<=-)\d\d)")
SHORT_YEAR = re.compile(rf"(\d\d?)[a-z]{{0,2}}?[- ]?({MONTH})[-, ]*(\d\d)(?!\d)")
SPELLINGS = (
    OPEN_ORDER.pattern,
    YEAR_FIRST.pattern,
    MONTH_AND_YEAR.pattern,
    r"(?:19|20)\d\d(?:[-/]\d\d?|[- ]?q[1-4])",
    rf"\d{{4}} ?年 ?\d\d? ?月.*|\d{{4}}[- ]{MONTH}(?:[- ]\d\d?)?",
    rf"\d\d?(?:st|nd|rd|th)?[- ]?{MONTH}[-, ]*\d{{2,4}}{TIME}",
    rf"{MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}{TIME}",
)
DATE = re.compile("|".join(SPELLINGS))
CHINESE_WORDS = {r"[年月]": "-", r"[日号秒]": " ", r"[时点分]": ":", r"[-: ]+$": ""}
AS_EXPORTED = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?( \d\d?:\d\d(:\d\d(\.\d+)?)?)?", re.ASCII)
# Excel's day numbers from 1927 on; then 202403, 20240304, and seconds or milliseconds since 1970.
AS_NUMBER = re.compile(r"(\d{5})(\.\d+)?|\d{4}|\d{6}|\d{8}|\d{10}|\d{13}|\d{14}", re.ASCII)
# A two-digit year from 40 up lies in the last century.
LAST_CENTURY_FROM = 40


def bare_date(cell: str) -> str:
    """In lower case, and without a time zone."""
    return ZONE.sub(r"\1", unicodedata.normalize("NFKC", cell).lower())


def to_dates(cells: list[str], order: str = "mdy") -> pd.Series:
    """`order` is how 01/02/03 is read: "dmy", "mdy" or "ymd". What is no date becomes missing."""
    # A log can hold a million distinct time stamps, which need no respelling.
    if not all(map(AS_EXPORTED.fullmatch, filter(None, cells))):
        cells = [_respelled(bare_date(cell), order) for cell in cells]
    texts = pd.Series(cells, dtype="str")
    ends_a_day = texts.str.endswith((" 24:00", " 24:00:00"))
    texts[ends_a_day] = texts[ends_a_day].str.replace(" 24:", " 00:")
    dates = pd.to_datetime(texts, format="mixed", errors="coerce").dt.as_unit("us")
    return dates.mask(ends_a_day, dates + pd.Timedelta(days=1))


def _respelled(text: str, order: str) -> str:
    """In a form that pandas can read in only one way."""
    found = OPEN_ORDER.fullmatch(text)
    if found:
        parts = dict(zip(order, found.groups(), strict=True))
        return f"{_year(parts['y'])}-{parts['m']}-{parts['d']}{text[found.end(3) :]}"
    found = MONTH_AND_YEAR.fullmatch(text)
    if found:
        return f"{_year(found[2])}-{found[1].rstrip('.')}-01"
    found = AS_NUMBER.fullmatch(text)
    if found:
        return _from_number(text, is_excel_day=bool(found[1]))
    if not DATE.fullmatch(text):
        return ""
    found = SHORT_YEAR.match(text)
    if found:
        return f"{found[1]} {found[2]} {_year(found[3])}{text[found.end() :]}"
    for word, sign in CHINESE_WORDS.items():
        text = re.sub(word, sign, text)
    return re.sub(r"[- ]?q([1-4])$", lambda quarter: f"-{3 * int(quarter[1]) - 2}", text)


def _year(digits: str) -> int:
    if len(digits) > 2:
        return int(digits)
    century = 1900 if int(digits) >= LAST_CENTURY_FROM else 2000
    return century + int(digits)


def _from_number(text: str, is_excel_day: bool) -> str:
    if is_excel_day:
        return str(pd.Timestamp("1899-12-30") + pd.Timedelta(round(float(text) * 86_400), "s"))
    if len(text) == 10:
        return str(pd.Timestamp(int(text), unit="s"))
    if len(text) == 13:
        return str(pd.Timestamp(int(text), unit="ms"))
    if len(text) == 6:
        return f"{text[:4]}-{text[4:]}"
    return text
