"""Tells identifiers, counters and time stamps from real features."""

import re
from enum import IntEnum

import numpy as np
import pandas as pd

from reportgen.portable.columns import column_type, numbers_of
from reportgen.preparing.value_counts import ValueCounts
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
CODE_NAME = re.compile(r"(代码|编码)$")
MANY_CODES = 15
BRACKETS = re.compile(r"(?<=.)\s*[(（][^()（）]*[)）]$")
BIRTH = re.compile(r"(?i)birth|born|\bdob\b|出生|生日")
CODE_VALUE = re.compile(r"\D{0,12}\d+")
SHORT_CODE = re.compile(r"[A-Za-z]{1,3}[-_]?\d+|\D{1,12}[-_]\d{3,}")
MOST_CODE_PREFIXES = 3
# A shorter run of whole numbers may be a real setting, unless it starts at 0 or 1.
LEAST_NUMBERED_ROWS = 50
# Fewer numbers than this may all differ by chance.
LEAST_UNIQUE_NUMBERS = 5
# Numbers are dense if their range is under this many times their count.
DENSE_RANGE = 1.1
FIRST_YEAR = 1800
LAST_YEAR = 2100
# Chinese mobile numbers have eleven digits and start with 1.
TELEPHONES_START = 10**10
TELEPHONES_END = 2 * 10**10
FEW_LEVELS = 8
# A category whose levels average under two rows can only be memorised.
MOST_DISTINCT_SHARE = 0.5
# Distinct values per known row, above which texts or named decimal numbers are identifiers.
UNIQUE_TEXT_SHARE = 0.95
UNIQUE_DECIMAL_SHARE = 0.8
# In bytes, so that a Chinese character counts for more than a letter.
SENTENCE_WIDTH = 20
# Shares of the steps from one row to the next.
ORDERED_SHARE = 0.95
COUNTING_OR_RESTARTING_SHARE = 0.9
COUNTING_SHARE = 0.4


class NameStrength(IntEnum):
    """How clearly a column's name says "identifier"."""

    NONE = 0
    WEAK = 1
    STRONG = 2


def name_strength(name: str, counts: np.ndarray) -> NameStrength:
    """Judges a column's name; `counts` has the number of rows for each of its values."""
    bare_name = BRACKETS.sub("", name)
    if ID_NAME.search(name) or ID_NAME.search(bare_name):
        return NameStrength.STRONG
    has_many_values = len(counts) >= MANY_CODES or counts.max() == 1
    if has_many_values and CODE_NAME.search(bare_name):
        return NameStrength.STRONG
    if WEAK_ID_NAME.search(name) or WEAK_ID_NAME.search(bare_name):
        return NameStrength.WEAK
    return NameStrength.NONE


def is_named_id(name: str) -> bool:
    """Whether the name alone hints at an identifier."""
    return name_strength(name, np.ones(1)) > NameStrength.NONE


def are_codes(texts: np.ndarray) -> bool:
    """Subject codes are a prefix or two and a number; cabins and seats have many prefixes."""
    prefixes = {text.rstrip("0123456789") for text in texts}
    return len(prefixes) <= MOST_CODE_PREFIXES and all(map(SHORT_CODE.fullmatch, texts))


def could_be_years(least: float, greatest: float) -> bool:
    """Whether numbers with these extremes all lie among plausible years."""
    return least >= FIRST_YEAR and greatest <= LAST_YEAR


def is_in_order(days: np.ndarray) -> bool:
    """Whether the values nearly always rise, or nearly always fall, from row to row."""
    steps = np.diff(days[~np.isnan(days)])
    moves = steps[steps != 0]
    if len(moves) == 0:
        return False
    return bool(max((moves > 0).mean(), (moves < 0).mean()) >= ORDERED_SHARE)


def unusable_reason(name: str, frame: pd.DataFrame, counted: ValueCounts) -> str | None:
    """Why a column is no feature, or None if it is one or marks subjects."""
    kind = column_type(frame[name])
    if counted.n_distinct == 0:
        return "empty"
    if counted.n_distinct == 1 and (not counted.n_missing or kind != "category"):
        return "constant"
    if kind == "category":
        return _text_reason(name, counted)
    if kind == "date":
        # Whether or not the rows happen to be sorted by it. But an age is a real feature.
        return None if BIRTH.search(name) else "orders_rows"
    if counted.all_whole:
        return _whole_number_reason(name, frame, counted)
    # Excel stores the samples 1.1 and 1.10 as one number.
    is_code = words_of(name)[-1:] == ["id"] or name.endswith(("编号", "序号"))
    if is_code and counted.n_distinct > UNIQUE_DECIMAL_SHARE * counted.n_known:
        return "identifier"
    return None


def _whole_number_reason(name: str, frame: pd.DataFrame, counted: ValueCounts) -> str | None:
    known = numbers_of(frame[name])
    if counted.n_missing:
        known = known[~np.isnan(known)]
    strength = name_strength(name, counted.counts)
    is_named = strength > NameStrength.NONE
    all_differ = counted.n_distinct == len(known)
    if all_differ and len(known) >= LEAST_UNIQUE_NUMBERS:
        reason = _unique_number_reason(name, known, is_named)
        if reason:
            return reason
    if not is_named:
        return None
    if _counts_and_restarts(known) and not _describes_something(name, frame):
        return "row_number"
    if _is_mostly_unique(counted) and (strength == NameStrength.STRONG or all_differ):
        return "identifier"
    return None


def _counts_and_restarts(known: np.ndarray) -> bool:
    """Whether the numbers run like 1, 2, 3, 1, 2, 1, 2, 3."""
    if len(known) < 2:
        return False
    counts_on = np.diff(known) == 1
    restarts = known[1:] == known.min()
    is_regular = (counts_on | restarts).mean() > COUNTING_OR_RESTARTING_SHARE
    return bool(is_regular and counts_on.mean() > COUNTING_SHARE)


def _unique_number_reason(name: str, known: np.ndarray, is_named: bool) -> str | None:
    least = known.min()
    greatest = known.max()
    is_dense = greatest - least < DENSE_RANGE * len(known)
    if could_be_years(least, greatest) and not is_named and not BIRTH.search(name):
        is_called_year = "year" in words_of(name) or "年" in name
        if is_dense or is_called_year or is_in_order(known):
            return "orders_rows"
    is_counting = is_dense or (np.abs(np.diff(known)) == 1).mean() > 0.5
    if is_counting and (is_named or least <= 1 or len(known) >= LEAST_NUMBERED_ROWS):
        return "row_number"
    if least >= TELEPHONES_START and greatest < TELEPHONES_END:
        return "identifier"
    return None


def _text_reason(name: str, counted: ValueCounts) -> str | None:
    n_known = counted.n_known
    if counted.n_distinct < FEW_LEVELS and counted.n_missing > n_known:
        return None  # Three pools of three grades are no identifiers.
    is_named = name_strength(name, counted.counts) > NameStrength.NONE
    if is_named and _is_mostly_unique(counted):
        return "identifier"
    most_levels = max(MOST_DISTINCT_SHARE * n_known, min(FEW_LEVELS, n_known - 1))
    if counted.n_distinct <= most_levels:
        return None
    is_coded = all(map(CODE_VALUE.fullmatch, counted.commonest_texts))
    widths = [len(text.encode()) for text in counted.commonest_texts]
    if np.mean(widths) > SENTENCE_WIDTH and not is_coded:
        return "free_text"
    if counted.n_distinct > UNIQUE_TEXT_SHARE * n_known:
        return "identifier"
    return "too_many_levels"


def _is_mostly_unique(counted: ValueCounts) -> bool:
    if counted.n_distinct < FEW_LEVELS:
        return bool(counted.counts.max() == 1)
    return not counted.mostly_repeated


def _describes_something(name: str, frame: pd.DataFrame) -> bool:
    """A subject listed once per wave keeps its sex or birthplace; a mere counter keeps nothing."""
    others = frame.drop(columns=name)
    is_fixed = others.groupby(frame[name]).nunique().max() <= 1
    return bool((is_fixed & (others.nunique() > 1)).any())
