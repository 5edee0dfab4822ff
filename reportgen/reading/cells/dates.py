"""Decides whether numbers are dates and how dates are to be read; turns dates into day numbers."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.errors import say
from reportgen.portable.columns import EPOCH
from reportgen.portable.dates import AS_EXPORTED, OPEN_ORDER, YEAR_FIRST, bare_date, to_dates
from reportgen.reading.names import last_word_of, words_of

DateOrder = Literal["dmy", "mdy", "ymd"]

DATE_WORDS = {"date", "dt", "day", "week", "month", "time", "timestamp", "datetime", "dob", "ts"}
# Such as "response time", "time (s)" and "sales to date".
AMOUNT_WORDS = {"response", "reaction", "run", "running", "elapsed", "wait", "total", "to", "per"}
DURATION_WORDS = {"s", "ms", "sec", "seconds", "min", "minutes"}
CHINESE_DATE_NAME = re.compile("(日期|时间|年月|月份|时间戳|生日)$")
# 1950 to 2050 as Excel's day numbers; 2001 to 2033 as seconds and as milliseconds since 1970.
EXCEL_DAYS = (18_264, 54_789)
UNIX_SECONDS = (1e9, 2e9)
UNIX_MILLISECONDS = (1e12, 2e12)
# 1900 to 2100, written without separators.
COMPACT_DAYS = (1900_01_01, 2100_12_31)
COMPACT_MONTHS = (1900_01, 2100_12)
# Steps from one day number to the next that only a calendar makes.
CALENDAR_STEPS = ({7}, {28, 29, 30, 31}, {90, 91, 92}, {365, 366})


def are_dates(numbers: np.ndarray, name: str) -> bool:
    """20240131 always is. Excel's 45322 needs a calendar's steps, or a date's name."""
    if np.isnan(numbers).all() or np.nanmin(numbers) < EXCEL_DAYS[0]:
        return False
    known = np.unique(numbers[~np.isnan(numbers)])
    is_named = _has_date_name(name, known[-1])
    if _lie_in(EXCEL_DAYS, known):
        return is_named or _follows_a_calendar(known)
    if _lie_in(UNIX_SECONDS, known) or _lie_in(UNIX_MILLISECONDS, known):
        return is_named and not (known % 1).any()
    is_compact = _lie_in(COMPACT_DAYS, known) or (is_named and _lie_in(COMPACT_MONTHS, known))
    if not is_compact or (known % 1).any():
        return False
    return bool(to_dates([str(int(number)) for number in known]).notna().all())


def _lie_in(bounds: tuple[float, float], ordered: np.ndarray) -> bool:
    return bool(bounds[0] <= ordered[0] and ordered[-1] <= bounds[1])


def _has_date_name(name: str, highest: float) -> bool:
    words = words_of(name)
    last_word = last_word_of(name)
    is_duration = last_word in DURATION_WORDS and highest < UNIX_SECONDS[0]
    if is_duration or AMOUNT_WORDS & set(words):
        return False
    return bool({*words[:1], last_word} & DATE_WORDS or CHINESE_DATE_NAME.search(name))


def _follows_a_calendar(days: np.ndarray) -> bool:
    steps = np.diff(days)
    if len(steps) < 10:
        return False
    # Excel's day 7 is a Saturday.
    only_weekdays = (steps <= 4).mean() > 0.9 and len(steps) > 30 and not (days % 7 < 2).any()
    if only_weekdays:
        return True
    return any(np.isin(steps, list(usual)).mean() > 0.9 for usual in CALENDAR_STEPS)


def date_order(
    texts: list[str], given: DateOrder | None, usual: DateOrder | None, name: str
) -> tuple[DateOrder | None, str | None]:
    """How 01/02/03 is to be read, if any date needs that; and the question, if it is unclear.

    `usual` settles what the dates leave open.
    """
    found = _with_open_order(texts)
    if not found:
        return None, None
    if given:
        return given, None
    first, second, third = np.array([list(map(int, match.groups())) for match in found]).T
    orders = _possible_orders(first, second, third)
    if len(orders) == 1 or (orders == ["dmy", "mdy"] and (first == second).all()):
        return orders[0], None
    if usual is not None:
        return usual, None
    flags = say(" or ", " 或 ").join(f"--date-order {order}" for order in orders or ("dmy", "mdy"))
    return "mdy", say(
        f"In “{name}”, the order of day, month and year in dates like “{found[0][0]}” is unclear. "
        f"Say which with {flags}.",
        f"“{name}”中的日期（如“{found[0][0]}”）无法判断年、月、日的顺序，请用 {flags} 指明。",
    )


def _with_open_order(texts: list[str]) -> list[re.Match[str]]:
    """The dates like 01/02/03."""
    if all(map(AS_EXPORTED.fullmatch, filter(None, texts))):
        return []
    matches = map(OPEN_ORDER.fullmatch, map(bare_date, texts))
    return [match for match in matches if match]


def _possible_orders(first: np.ndarray, second: np.ndarray, third: np.ndarray) -> list[DateOrder]:
    """The orders that fit the three numbers of these dates, allowing for a few slips."""
    orders: list[DateOrder] = []
    if (first > 12).sum() >= (second > 12).sum() and (second <= 12).mean() > 0.9:
        orders.append("dmy")
    if (second > 12).sum() >= (first > 12).sum() and (first <= 12).mean() > 0.9:
        orders.append("mdy")
    # 24/03/15 has its year first if that is the number that changes least.
    if third.max() <= 31 and second.max() <= 12 and len(set(first)) < len(set(third)):
        orders.append("ymd")
    return orders


def damage_question(texts: list[str], dates: pd.Series, name: str) -> str | None:
    """Excel converts the dates that fit its own order, wrongly, and leaves the rest as text.

    The two spellings then split at day 12, or alternate although their years never meet.
    """
    bare = list(map(bare_date, texts))
    left = np.array([bool(OPEN_ORDER.fullmatch(text)) for text in bare])
    converted = np.array([bool(YEAR_FIRST.fullmatch(text)) for text in bare])
    if min(left.sum(), converted.sum()) < 3:
        return None
    split_at_twelve = (dates[left].dt.day > 12).all() and (dates[converted].dt.day <= 12).all()
    years_apart = set(dates[left].dt.year).isdisjoint(dates[converted].dt.year)
    alternate = np.count_nonzero(np.diff(left[left | converted])) > 3
    if not split_at_twelve and not (years_apart and alternate):
        return None
    one = texts[int(converted.argmax())]
    other = texts[int(left.argmax())]
    return say(
        f"“{name}” has dates like “{one}” among dates like “{other}”. A spreadsheet seems to have "
        "converted some of them in the wrong order. Use the original file; or, if they are right, "
        f'set type = "date" under [columns."{name}"] in a study file (reportgen init).',
        f"“{name}”中“{one}”与“{other}”两种日期混在一起，像是被表格软件按错误的年月日顺序转换了一部分。"
        f'请改用原始文件；若日期无误，请在研究文件（reportgen init）的 [columns."{name}"] 下写 type = "date"。',
    )


def day_text(days: float) -> str:
    """A day number as a date, with its time unless that is midnight."""
    moment = (EPOCH + pd.Timedelta(seconds=round(days * 86_400))).isoformat(sep=" ")
    return moment.removesuffix(" 00:00:00")
