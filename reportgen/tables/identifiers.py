"""Tells identifiers, subjects, counters and time stamps from real features."""

import re

import numpy as np
import pandas as pd

from reportgen.tables.dates import to_days
from reportgen.tables.prepare import column_type

ID_NAME = re.compile(
    r"(?i:(^|[^a-z])(id|uid|uuid|no|serial)\.?$|^id[^a-z]|^(subject|patient|participant)#?$)"
    r"|[a-z]I[Dd]$|(编号|序号|代号|代码|编码|号码|学号|工号|单号|卡号|账号|姓名|^\([A-Z]+\))$"
    r"|^Unnamed: \d+$"
)
CODE_VALUE = re.compile(r"\D{0,12}\d+")
# Fewer distinct values than this are categories, whatever the column is called.
LEAST_SUBJECTS = 8
# Values like "S12" mark subjects without a telling name only if they are many and small.
LEAST_UNNAMED_SUBJECTS, MOST_ROWS_PER_UNNAMED_SUBJECT = 15, 50
# A category whose levels average under two rows can only be memorised.
MOST_DISTINCT_SHARE = 0.5
SENTENCE_WIDTH = 20
ORDERED_SHARE = 0.95


def unusable_reason(name: str, frame: pd.DataFrame) -> str | None:
    """Why a column is no feature, or None if it is one."""
    column = frame[name]
    known = column.dropna()
    counts = known.value_counts()
    if len(counts) == 0:
        return "empty"
    if len(counts) == 1 and (len(known) == len(column) or column_type(column) != "category"):
        return "constant"
    if column_type(column) == "date":
        return "orders_rows" if _orders_rows(to_days(known)) else None
    if column_type(column) == "number":
        return _number_reason(name, frame, known.to_numpy(), counts)
    return _text_reason(name, known, counts)


def _number_reason(
    name: str, frame: pd.DataFrame, known: np.ndarray, counts: pd.Series
) -> str | None:
    if (known % 1).any():
        return None
    steps = np.diff(known)
    if len(counts) == len(known) > 4:
        dense = np.ptp(known) < 1.1 * len(known) or (np.abs(steps) == 1).mean() > 0.5
        if dense:
            return "row_number"
        if known.min() >= 1e10 and len(str(int(known.min()))) == len(str(int(known.max()))):
            return "identifier"
    if not ID_NAME.search(name):
        return None
    restarts = len(steps) > 0 and ((steps == 1) | (known[1:] == known.min())).mean() > 0.9
    if restarts and (steps == 1).mean() > 0.4 and not _describes_something(name, frame):
        return "row_number"
    return _named_identifier(counts)


def _text_reason(name: str, known: pd.Series, counts: pd.Series) -> str | None:
    if ID_NAME.search(name) and (reason := _named_identifier(counts)):
        return reason
    sample = counts.index[:200]
    coded = all(CODE_VALUE.fullmatch(text) for text in sample)
    many = len(counts) >= max(LEAST_UNNAMED_SUBJECTS, len(known) / MOST_ROWS_PER_UNNAMED_SUBJECT)
    if coded and many and _mostly_shared(counts) and _shares_a_prefix(sample):
        return "subject"
    if len(counts) <= max(MOST_DISTINCT_SHARE * len(known), min(LEAST_SUBJECTS, len(known) - 1)):
        return None
    if np.mean([len(text.encode()) for text in sample]) > SENTENCE_WIDTH and not coded:
        return "free_text"
    return "identifier" if len(counts) > 0.95 * len(known) else "too_many_levels"


def _shares_a_prefix(texts: pd.Index) -> bool:
    """Subject codes are a prefix or two and a number; cabins and seats have many prefixes."""
    return len({text.rstrip("0123456789") for text in texts}) <= 3


def _named_identifier(counts: pd.Series) -> str | None:
    if len(counts) < LEAST_SUBJECTS and counts.max() > 1:
        return None
    return "subject" if _mostly_shared(counts) else "identifier"


def _mostly_shared(counts: pd.Series) -> bool:
    return bool(counts[counts > 1].sum() > counts.sum() / 2)


def _describes_something(name: str, frame: pd.DataFrame) -> bool:
    """A subject listed once per wave keeps its sex or birthplace; a mere counter keeps nothing."""
    others = frame.drop(columns=name)
    fixed = others.groupby(frame[name]).nunique().max() <= 1
    return bool((fixed & (others.nunique() > 1)).any())


def _orders_rows(days: np.ndarray) -> bool:
    steps = np.diff(days)
    moves = steps[steps != 0]
    return bool(max((moves > 0).mean(), (moves < 0).mean()) >= ORDERED_SHARE)
