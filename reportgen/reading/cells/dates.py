"""Decides whether numbers are dates and how dates are to be read; turns dates into day numbers."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.errors import say
from reportgen.portable.columns import EPOCH
from reportgen.portable.dates import AS_EXPORTED, OPEN_ORDER, YEAR_FIRST, bare_date, to_dates
from reportgen.reading.names import words_of

DATE_WORDS = {"date", "dt", "day", "week", "month", "time", "timestamp", "datetime", "dob", "ts"}
# Such as "response time", "time (s)" and "sales to date".
AMOUNT_WORDS = {"response", "reaction", "run", "running", "elapsed", "wait", "total", "to", "per"}
DURATION_WORDS = {"s", "ms", "sec", "seconds", "min", "minutes"}
CHINESE_DATE_NAME = re.compile("(日期|时间|年月|月份|时间戳|生日)$")
# 1950 to 2050 as Excel's day numbers; 2001 to 2033 as seconds and as milliseconds since 1970.
EXCEL_DAYS = (18_264, 54_789)
COUNTS_OF_TIME = (EXCEL_DAYS, (1e9, 2e9), (1e12, 2e12))
# Steps from one day number to the next that only a calendar makes.
CALENDAR_STEPS = ({7}, {28, 29, 30, 31}, {90, 91, 92}, {365, 366})


def are_dates(numbers: np.ndarray, name: str) -> bool:
    """20240131 always is. Excel's 45322 needs a calendar's steps, or a date's name."""
    if np.isnan(numbers).all() or np.nanmin(numbers) < EXCEL_DAYS[0]:
        return False
    known = np.unique(numbers[~np.isnan(numbers)])
    low, high = known[0], known[-1]
    last_word = (words_of(name) or [""])[-1]
    is_named = bool({last_word, *words_of(name)[:1]} & DATE_WORDS or CHINESE_DATE_NAME.search(name))
    if AMOUNT_WORDS & set(words_of(name)) or (last_word in DURATION_WORDS and high < 1e9):
        is_named = False
    if any(first <= low and high <= last for first, last in COUNTS_OF_TIME):
        is_whole = not (known % 1).any()
        return (is_named and (is_whole or high <= EXCEL_DAYS[1])) or (
            high <= EXCEL_DAYS[1] and _follows_a_calendar(known)
        )
    compact = (19000101 <= low <= high <= 21001231) or (
        is_named and 190001 <= low <= high <= 210012
    )
    if not compact or (known % 1).any():
        return False
    return bool(to_dates([str(int(number)) for number in known]).notna().all())


def _follows_a_calendar(days: np.ndarray) -> bool:
    steps = np.diff(days)
    if len(steps) < 10:
        return False
    # Excel's day 7 is a Saturday.
    only_weekdays = (steps <= 4).mean() > 0.9 and len(steps) > 30 and not (days % 7 < 2).any()
    return bool(
        only_weekdays or any(np.isin(steps, list(own)).mean() > 0.9 for own in CALENDAR_STEPS)
    )


def date_order(
    texts: list[str], given: str | None, usual: str | None, name: str
) -> tuple[str | None, str | None]:
    """How 01/02/03 is to be read, if any date needs that; and the question, if it is unclear.

    `usual` settles what the dates leave open.
    """
    found = _matching(OPEN_ORDER, texts)
    if not found or given:
        return (given if found else None), None
    parts = np.array([[int(part) for part in match.groups()] for match in found])
    first, second, third = parts.T
    orders = []
    if (first > 12).sum() >= (second > 12).sum() and (second <= 12).mean() > 0.9:
        orders.append("dmy")
    if (second > 12).sum() >= (first > 12).sum() and (first <= 12).mean() > 0.9:
        orders.append("mdy")
    # 24/03/15 has its year first if that is the number that changes least.
    if third.max() <= 31 and second.max() <= 12 and len(set(first)) < len(set(third)):
        orders.append("ymd")
    if len(orders) == 1 or (orders == ["dmy", "mdy"] and (first == second).all()):
        return orders[0], None
    if usual is not None:
        return usual, None
    flags = say(" or ", " 或 ").join(f"--date-order {own}" for own in orders or ("dmy", "mdy"))
    return "mdy", say(
        f"In “{name}”, the order of day, month and year in dates like “{found[0][0]}” is unclear. "
        f"Say which with {flags}.",
        f"“{name}”中的日期（如“{found[0][0]}”）无法判断年、月、日的顺序，请用 {flags} 指明。",
    )


def _matching(pattern: re.Pattern[str], texts: Sequence[str]) -> list[re.Match[str]]:
    if pattern is OPEN_ORDER and all(map(AS_EXPORTED.fullmatch, filter(None, texts))):
        return []
    return [found for text in texts if (found := pattern.fullmatch(bare_date(text)))]


def damage_question(texts: list[str], dates: pd.Series, name: str) -> str | None:
    """Excel converts the dates that fit its own order, wrongly, and leaves the rest as text.

    The two spellings then split at day 12, or alternate although their years never meet.
    """
    left = np.array([bool(OPEN_ORDER.fullmatch(bare_date(text))) for text in texts])
    converted = np.array([bool(YEAR_FIRST.fullmatch(bare_date(text))) for text in texts])
    if min(left.sum(), converted.sum()) < 3:
        return None
    split_at_twelve = (dates[left].dt.day > 12).all() and (dates[converted].dt.day <= 12).all()
    years_apart = set(dates[left].dt.year).isdisjoint(dates[converted].dt.year)
    alternate = np.count_nonzero(np.diff(left[left | converted])) > 3
    if not split_at_twelve and not (years_apart and alternate):
        return None
    one, other = (texts[int(own.argmax())] for own in (converted, left))
    return say(
        f"“{name}” has dates like “{one}” among dates like “{other}”. A spreadsheet seems to have "
        "converted some of them in the wrong order. Use the original file; or, if they are right, "
        f'set type = "date" under [columns."{name}"] in a study file (reportgen init).',
        f"“{name}”中“{one}”与“{other}”两种日期混在一起，像是被表格软件按错误的年月日顺序转换了一部分。"
        f'请改用原始文件；若日期无误，请在研究文件（reportgen init）的 [columns."{name}"] 下写 type = "date"。',
    )


def day_text(days: float) -> str:
    moment = (EPOCH + pd.Timedelta(seconds=round(days * 86_400))).isoformat(sep=" ")
    return moment.removesuffix(" 00:00:00")
