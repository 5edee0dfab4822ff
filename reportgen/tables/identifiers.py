"""Tells identifiers, subjects, counters and time stamps from real features."""

import re

import numpy as np
import pandas as pd

from reportgen.tables.kinds import column_type, numbers_of
from reportgen.tables.names import words_of
from reportgen.tables.tally import Tally

WHO = "subject|patient|participant|person|user|customer|client|student|sample|case|record|row"
ID_NAME = re.compile(
    rf"(?i:(^|[^a-z])(id|uid|uuid|serial)\b|[^a-z]no\.?$|^no\.$|^id[^a-z]|^({WHO}).?(id|no|num|number|code)?$)"
    r"|[a-z]I[Dd]$|(?<![型牌信符称字括问记])号码?$|姓名$|^(患者|病人|孕妇|受试者|被试)$|^\([A-Z]+\)$|^Unnamed: \d+$"
)
# Regions and industries have codes too, so these name subjects only where the values are many.
CODE_NAME = re.compile(r"(代码|编码)$")
BRACKETS = re.compile(r"(?<=.)\s*[(（][^()（）]*[)）]$")
CODE_VALUE = re.compile(r"\D{0,12}\d+")
SHORT_CODE = re.compile(r"[A-Za-z]{1,3}[-_]?\d+")
# A shorter run of whole numbers may be a real setting, unless it starts at 0 or 1.
LEAST_NUMBERED_ROWS = 50
YEARS = (1800, 2100)
# Fewer distinct values than this are categories, whatever the column is called.
LEAST_SUBJECTS = 8
# Values like "S12" mark subjects without a telling name only if they are many and small.
LEAST_UNNAMED_SUBJECTS, MOST_ROWS_PER_UNNAMED_SUBJECT = 15, 50
# A category whose levels average under two rows can only be memorised.
MOST_DISTINCT_SHARE = 0.5
SENTENCE_WIDTH = 20
ORDERED_SHARE = 0.95


def unusable_reason(name: str, frame: pd.DataFrame, tally: Tally) -> str | None:
    """Why a column is no feature, or None if it is one."""
    kind = column_type(frame[name])
    if len(tally) == 0:
        return "empty"
    if len(tally) == 1 and (not tally.n_missing or kind != "category"):
        return "constant"
    if kind == "category":
        return _text_reason(name, frame, tally.values[:200], tally.counts)
    if kind == "number" and not tally.all_whole:
        # Excel stores the samples 1.1 and 1.10 as one number.
        is_code = words_of(name)[-1:] == ["id"] or name.endswith(("编号", "序号"))
        return "identifier" if is_code and len(tally) > 0.8 * tally.n_known else None
    known = numbers_of(frame[name])
    known = known[~np.isnan(known)] if tally.n_missing else known
    if kind == "date":
        return "orders_rows" if _orders_rows(known) else None
    return _whole_number_reason(name, frame, known, tally.counts)


def _whole_number_reason(
    name: str, frame: pd.DataFrame, known: np.ndarray, counts: np.ndarray
) -> str | None:
    named, steps = _is_named(name, counts), np.diff(known)
    dense = np.ptp(known) < 1.1 * len(counts)
    if len(counts) == len(known) > 4 and (reason := _unique_number_reason(known, dense, named)):
        return reason
    if not named:
        in_blocks = dense and known.min() <= 1 and np.count_nonzero(steps) < len(counts)
        return (
            "subject"
            if in_blocks and _like_subjects(counts) and _describes_something(name, frame)
            else None
        )
    restarts = len(steps) > 0 and ((steps == 1) | (known[1:] == known.min())).mean() > 0.9
    if restarts and (steps == 1).mean() > 0.4 and not _describes_something(name, frame):
        return "row_number"
    return _named_identifier(counts)


def _unique_number_reason(known: np.ndarray, dense: bool, named: bool) -> str | None:
    if YEARS[0] <= known.min() and known.max() <= YEARS[1] and not named and _orders_rows(known):
        return "orders_rows"
    counting = dense or (np.abs(np.diff(known)) == 1).mean() > 0.5
    if counting and (named or known.min() <= 1 or len(known) >= LEAST_NUMBERED_ROWS):
        return "row_number"
    digits = {len(str(int(end))) for end in (known.min(), known.max())}
    return (
        "identifier" if digits == {11} and str(int(known.max()))[0] == "1" else None
    )  # telephone numbers


def is_named_id(name: str) -> bool:
    return bool(ID_NAME.search(name) or ID_NAME.search(BRACKETS.sub("", name)))


def _is_named(name: str, counts: np.ndarray) -> bool:
    bare = BRACKETS.sub("", name)
    many = len(counts) >= LEAST_UNNAMED_SUBJECTS or counts.max() == 1
    return is_named_id(name) or bool(CODE_NAME.search(bare) and many)


def _like_subjects(counts: np.ndarray) -> bool:
    least = max(LEAST_UNNAMED_SUBJECTS, counts.sum() / MOST_ROWS_PER_UNNAMED_SUBJECT)
    return len(counts) >= least and _mostly_shared(counts)


def _text_reason(
    name: str, frame: pd.DataFrame, sample: np.ndarray, counts: np.ndarray
) -> str | None:
    """`sample` has the commonest texts."""
    if _is_named(name, counts) and (reason := _named_identifier(counts)):
        return reason
    coded = all(CODE_VALUE.fullmatch(text) for text in sample)
    like_subjects = coded and _like_subjects(counts) and _shares_a_prefix(sample)
    if like_subjects and (
        all(map(SHORT_CODE.fullmatch, sample)) or _describes_something(name, frame)
    ):
        return "subject"
    n_known = counts.sum()
    if len(counts) <= max(MOST_DISTINCT_SHARE * n_known, min(LEAST_SUBJECTS, n_known - 1)):
        return None
    if np.mean([len(text.encode()) for text in sample]) > SENTENCE_WIDTH and not coded:
        return "free_text"
    return "identifier" if len(counts) > 0.95 * n_known else "too_many_levels"


def _shares_a_prefix(texts: np.ndarray) -> bool:
    """Subject codes are a prefix or two and a number; cabins and seats have many prefixes."""
    return len({text.rstrip("0123456789") for text in texts}) <= 3


def _named_identifier(counts: np.ndarray) -> str | None:
    if len(counts) < LEAST_SUBJECTS and counts.max() > 1:
        return None
    return "subject" if _mostly_shared(counts) else "identifier"


def _mostly_shared(counts: np.ndarray) -> bool:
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
