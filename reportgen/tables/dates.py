"""Reads dates in their usual spellings, and turns them into day numbers and back."""

import re

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.tables.names import fold_all
from reportgen.tables.values import DATE_WORDS, YEAR_LAST, is_date

EPOCH, DAY = pd.Timestamp("1970-01-01"), pd.Timedelta(days=1)
# A two-digit year from 40 up lies in the last century.
LAST_CENTURY_FROM = 2040
AS_EXPORTED = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?( \d\d?:\d\d(:\d\d(\.\d+)?)?)?", re.ASCII)


def compact_dates(numbers: np.ndarray) -> bool:
    """Whether every number reads as a date like 20240131."""
    if (numbers < 19000101).any() or (numbers > 21001231).any():
        return False
    known = numbers[~np.isnan(numbers)]
    if not len(known) or (known % 1).any():
        return False
    texts = pd.Series(np.unique(known).astype(int)).astype("str")
    return bool(pd.to_datetime(texts, format="%Y%m%d", errors="coerce").notna().all())


def day_comes_first(
    texts: list[str], given: str | None, usual: bool | None, name: str
) -> bool | None:
    """None if no date ends in its year. `usual` settles what the dates leave open."""
    found = list(filter(None, map(YEAR_LAST.fullmatch, fold_all(texts))))
    if not found:
        return None
    if given:
        return given == "dmy"
    day_first, month_first = (any(int(match[at]) > 12 for match in found) for at in (1, 2))
    if day_first == month_first and any(int(match[1]) != int(match[2]) for match in found):
        if usual is not None:
            return usual
        raise refusal(
            f"In “{name}”, a date like “{found[0][0]}” could start with the day or the month. "
            "Say which with --date-order dmy or --date-order mdy.",
            f"“{name}”中的日期（如“{found[0][0]}”）无法判断日、月顺序，"
            "请用 --date-order dmy 或 --date-order mdy 指明。",
        )
    return day_first


def to_dates(texts: list[str], day_first: bool) -> pd.Series:
    # A log can hold a million distinct time stamps, which need no respelling.
    if all(map(AS_EXPORTED.fullmatch, filter(None, texts))):
        return pd.Series(pd.to_datetime(texts, format="mixed", errors="coerce").as_unit("us"))
    dates = [text if is_date(text) or text.isdigit() else "" for text in texts]
    spelled = pd.Series(dates, dtype="str").str.normalize("NFKC").replace(DATE_WORDS, regex=True)
    # pandas would also read 2024-03-04 day first, so only dates that end in the year get the hint.
    year_first = spelled.str.match(r"\d{4}")
    parts = [
        pd.to_datetime(spelled[rows], format="mixed", dayfirst=hint, errors="coerce", utc=True)
        for rows, hint in ((year_first, False), (~year_first, day_first))
    ]
    read = pd.concat([part.dt.as_unit("us") for part in parts]).sort_index().dt.tz_localize(None)
    too_late = (read.dt.year >= LAST_CENTURY_FROM) & ~spelled.str.contains(r"\d{4}")
    return read.mask(too_late, read - pd.DateOffset(years=100))


def to_days(dates: pd.Series) -> np.ndarray:
    return ((dates - EPOCH) / DAY).to_numpy(float)


def day_text(days: float) -> str:
    moment = (EPOCH + pd.Timedelta(seconds=round(days * 86_400))).isoformat(sep=" ")
    return moment.removesuffix(" 00:00:00")
