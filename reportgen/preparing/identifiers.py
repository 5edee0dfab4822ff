"""Tells identifiers, counters and time stamps from real features."""

import re

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type, numbers_of
from reportgen.preparing.value_counts import Tally
from reportgen.reading.names import words_of

WHO = "subject|patient|participant|person|user|customer|client|student|sample|case|record|row"
ID_NAME = re.compile(
    rf"(?i:(^|[^a-z])(id|uid|uuid|serial)\b|^id[^a-z]|^({WHO}).?(id|no\.?|num|number|code)?$)"
    r"|[a-z]I[Dd]$|(编|序|代|学|工|账|帐|病历|住院|订单|卡)号$|号码$|姓名$|^(患者|病人|孕妇|受试者|被试)$"
    r"|^\([A-Z]+\)$|^Unnamed: \d+$"
)
# Exhaled NO is a gas, and 品酒员1号 gives scores.
WEAK_ID_NAME = re.compile(r"(?i:[^a-z]no\.?$|^no\.$)|(?<![型牌信符称字括问记])号$")
# Regions and industries have codes too, so these name subjects only where the values are many.
CODE_NAME, MANY_CODES = re.compile(r"(代码|编码)$"), 15
BRACKETS = re.compile(r"(?<=.)\s*[(（][^()（）]*[)）]$")
BIRTH = re.compile(r"(?i)birth|born|\bdob\b|出生|生日")
CODE_VALUE = re.compile(r"\D{0,12}\d+")
SHORT_CODE = re.compile(r"[A-Za-z]{1,3}[-_]?\d+|\D{1,12}[-_]\d{3,}")
# A shorter run of whole numbers may be a real setting, unless it starts at 0 or 1.
LEAST_NUMBERED_ROWS = 50
YEARS = (1800, 2100)
FEW_LEVELS = 8
# A category whose levels average under two rows can only be memorised.
MOST_DISTINCT_SHARE = 0.5
SENTENCE_WIDTH = 20
ORDERED_SHARE = 0.95


def name_strength(name: str, counts: np.ndarray) -> int:
    """2 if the name says "identifier", 1 if it might, else 0."""
    spellings = (name, BRACKETS.sub("", name))
    many = len(counts) >= MANY_CODES or counts.max() == 1
    if any(map(ID_NAME.search, spellings)) or (many and CODE_NAME.search(spellings[1])):
        return 2
    return int(any(map(WEAK_ID_NAME.search, spellings)))


def is_named_id(name: str) -> bool:
    return name_strength(name, np.ones(1)) > 0


def are_codes(texts: np.ndarray) -> bool:
    """Subject codes are a prefix or two and a number; cabins and seats have many prefixes."""
    prefixes = {text.rstrip("0123456789") for text in texts}
    return len(prefixes) <= 3 and all(map(SHORT_CODE.fullmatch, texts))


def unusable_reason(name: str, frame: pd.DataFrame, tally: Tally) -> str | None:
    """Why a column is no feature, or None if it is one or marks subjects."""
    kind = column_type(frame[name])
    if len(tally) == 0:
        return "empty"
    if len(tally) == 1 and (not tally.n_missing or kind != "category"):
        return "constant"
    if kind == "category" and len(tally) < FEW_LEVELS and tally.n_missing > tally.n_known:
        return None  # Three pools of three grades are no identifiers.
    if kind == "category":
        return _text_reason(name, tally.values[:200], tally.counts)
    if kind == "date":
        # Whether or not the rows happen to be sorted by it. But an age is a real feature.
        return None if BIRTH.search(name) else "orders_rows"
    if not tally.all_whole:
        # Excel stores the samples 1.1 and 1.10 as one number.
        is_code = words_of(name)[-1:] == ["id"] or name.endswith(("编号", "序号"))
        return "identifier" if is_code and len(tally) > 0.8 * tally.n_known else None
    known = numbers_of(frame[name])
    return _whole_number_reason(
        name, frame, known[~np.isnan(known)] if tally.n_missing else known, tally.counts
    )


def _whole_number_reason(
    name: str, frame: pd.DataFrame, known: np.ndarray, counts: np.ndarray
) -> str | None:
    strength = name_strength(name, counts)
    if len(counts) == len(known) > 4 and (
        reason := _unique_number_reason(name, known, strength > 0)
    ):
        return reason
    if not strength:
        return None
    steps = np.diff(known)
    restarts = len(steps) > 0 and ((steps == 1) | (known[1:] == known.min())).mean() > 0.9
    if restarts and (steps == 1).mean() > 0.4 and not _describes_something(name, frame):
        return "row_number"
    return (
        "identifier" if _is_mostly_unique(counts) and (strength == 2 or counts.max() == 1) else None
    )


def _unique_number_reason(name: str, known: np.ndarray, named: bool) -> str | None:
    dense = np.ptp(known) < 1.1 * len(known)
    if YEARS[0] <= known.min() and known.max() <= YEARS[1] and not named and not BIRTH.search(name):
        is_called_year = "year" in words_of(name) or "年" in name
        if dense or is_called_year or is_in_order(known):
            return "orders_rows"
    counting = dense or (np.abs(np.diff(known)) == 1).mean() > 0.5
    if counting and (named or known.min() <= 1 or len(known) >= LEAST_NUMBERED_ROWS):
        return "row_number"
    are_telephones = known.min() >= 10**10 and known.max() < 2 * 10**10
    return "identifier" if are_telephones else None


def _text_reason(name: str, sample: np.ndarray, counts: np.ndarray) -> str | None:
    """`sample` has the commonest texts."""
    if name_strength(name, counts) and _is_mostly_unique(counts):
        return "identifier"
    n_known = counts.sum()
    if len(counts) <= max(MOST_DISTINCT_SHARE * n_known, min(FEW_LEVELS, n_known - 1)):
        return None
    coded = all(CODE_VALUE.fullmatch(text) for text in sample)
    if np.mean([len(text.encode()) for text in sample]) > SENTENCE_WIDTH and not coded:
        return "free_text"
    return "identifier" if len(counts) > 0.95 * n_known else "too_many_levels"


def _is_mostly_unique(counts: np.ndarray) -> bool:
    if len(counts) < FEW_LEVELS:
        return bool(counts.max() == 1)
    return bool(counts[counts > 1].sum() <= counts.sum() / 2)


def _describes_something(name: str, frame: pd.DataFrame) -> bool:
    """A subject listed once per wave keeps its sex or birthplace; a mere counter keeps nothing."""
    others = frame.drop(columns=name)
    fixed = others.groupby(frame[name]).nunique().max() <= 1
    return bool((fixed & (others.nunique() > 1)).any())


def is_in_order(days: np.ndarray) -> bool:
    steps = np.diff(days[~np.isnan(days)])
    moves = steps[steps != 0]
    return bool(len(moves) and max((moves > 0).mean(), (moves < 0).mean()) >= ORDERED_SHARE)
