"""Unpacks text that holds numbers or ticks: 11w+6, 2.50-4.00, 120/80, A|C|F.

Each becomes derived columns, which the paper, the rows to predict and reproduce.py then share.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.portable.thinning import spaced
from reportgen.reading.cells.guessing import FEW_VALUES
from reportgen.results.formulas import Formula, applied, constant
from reportgen.results.preparation import Derived, Packing

NUMBER = r"\d+(?:\.\d+)?"
UNIT = r"(?:[^\W\d]|%){0,4}"
# A large unit and a small one, with how many of the small make one large.
COMPOUNDS = {
    r"(?i)^孕?(\d+) ?(?:w|wk|weeks?|周)? ?(?:(?:\+|(?<=\D)) ?([0-6]) ?(?:d|days?|天)?)?$": 7,
    r"(?i)^(\d+) ?(?:'|′|ft)(?: ?(\d\d?) ?(?:\"|″|''|in)?)?$": 12,
    r"^(\d+) ?['′](?: ?(\d\d?(?:\.\d+)?) ?(?:\"|″|''|′′)?)?$": 60,
    r"(?i)^(\d+) ?(?:h|hr|小时)(?: ?(\d\d?) ?(?:m|min|分钟?)?)?$": 60,
    r"(?i)^(\d+) ?(?:m|min|分)(?: ?(\d\d?) ?(?:s|sec|秒))?$": 60,
    r"(?i)^(\d+) ?(?:y|岁|年)(?: ?(\d\d?) ?(?:m|个月))?$": 12,
}
RANGE = rf"^[$¥￥]?({NUMBER}){UNIT}(?: ?(?:-|–|—|~|～|至|到|to) ?[$¥￥]?({NUMBER}) ?{UNIT})?$"
PARTS = rf"^({NUMBER}) ?(?:[/x×*]|[\u4e00-\u9fff]) ?({NUMBER})(?: ?(?:[x×*]|[\u4e00-\u9fff]) ?({NUMBER}))? ?{UNIT}$"
SEPARATORS = "|┋;；、,，+/"
LETTER_TICKS = "A?B?C?D?E?F?G?H?I?J?"
LEADING_ZERO = r"0\d"
GROUP_START = r"\((?!\?)"

SAMPLED_ROWS = 1_000
# Shares of the cells: those that fit a pattern, that hold its second number, whose small unit
# makes a whole large one, and whose range runs upwards.
LEAST_SHARE = 0.9
SECOND_NUMBER_SHARE = 0.1
OVERFLOWING_SHARE = 0.02
ASCENDING_SHARE = 0.97
# A range's usual top is under this many times its usual bottom.
WIDEST_RATIO = 10
ROWS_PER_BAND = 3
MOST_OPTIONS = 30
ANSWERS_PER_OPTION = 1.5
# The example is one of the longer cells, which show more of the pattern.
EXAMPLE_QUANTILE = 0.6

# The formula of each part, by its name. Empty if the text is not packed in that way.
PartFormulas = dict[str, Formula]


@dataclass(frozen=True)
class TextSample:
    """Some cells of a text column, from which its packing is guessed."""

    texts: pd.Series
    source: Formula
    """The formula that reads the column."""
    has_chinese_name: bool

    def number_in(self, pattern: str, group: int) -> Formula:
        """The formula for the number in one group of a pattern, counting from 1."""
        # `extract` takes the first group, so all others are made non-capturing.
        pieces = re.split(GROUP_START, pattern)
        single = "(?:".join(pieces[:group]) + "(" + "(?:".join(pieces[group:])
        return applied("number", applied("extract", self.source, constant(single)))

    def contains(self, pattern: str) -> Formula:
        """The formula for whether a cell holds the pattern."""
        return applied("contains", self.source, constant(pattern))


def unpacking(column: pd.Series) -> list[Derived]:
    """The columns that this one's text holds; none if it is ordinary text."""
    name = str(column.name)
    texts = pd.Series(spaced(column.dropna(), SAMPLED_ROWS), dtype="str")
    if texts.nunique() <= FEW_VALUES:
        return []
    has_chinese_name = bool(re.search("[\u4e00-\u9fff]", name))
    sample = TextSample(texts, Formula(operation="column", value=name), has_chinese_name)
    for packing in _possible_packings(texts):
        formulas = PACKINGS[packing](sample)
        if formulas:
            return _derived_columns(name, sample, packing, formulas)
    return []


def _possible_packings(texts: pd.Series) -> list[Packing]:
    """Most text columns hold names, and one look at their first characters spares every pattern."""
    starts_with_digit = [text.lstrip("$¥￥孕")[:1].isdigit() for text in texts.tolist()]
    if np.mean(starts_with_digit) >= LEAST_SHARE:
        return list(PACKINGS)
    return ["ticks"]


def _derived_columns(
    name: str, sample: TextSample, packing: Packing, formulas: PartFormulas
) -> list[Derived]:
    lengths = sample.texts.str.len()
    example = str(sample.texts[lengths >= lengths.quantile(EXAMPLE_QUANTILE)].iloc[0])
    columns = []
    for part, formula in formulas.items():
        column = Derived(
            name=f"{name}（{part}）" if sample.has_chinese_name else f"{name} ({part})",
            expression=example,
            formula=applied("as_numbers", formula),
            inputs=[name],
            unpacked=packing,
        )
        columns.append(column)
    return columns


def _compound(sample: TextSample) -> PartFormulas:
    """A large unit and a small one, such as 11w+6, as one number of the large unit."""
    for pattern, size in COMPOUNDS.items():
        found = sample.texts.str.extract(pattern)
        large = found[0].astype(float)
        small = found[1].astype(float)
        has_both = (
            large.notna().mean() >= LEAST_SHARE and small.notna().mean() > SECOND_NUMBER_SHARE
        )
        # 5'11 is a height, but 3'49 is a running time.
        if has_both and (small >= size).mean() <= OVERFLOWING_SHARE:
            rest = applied("fill", sample.number_in(pattern, 2), constant(0.0))
            fraction = applied("/", rest, constant(float(size)))
            part = "数值" if sample.has_chinese_name else "number"
            return {part: applied("+", sample.number_in(pattern, 1), fraction)}
    return {}


def _range(sample: TextSample) -> PartFormulas:
    """The two ends of a range such as 2.50-4.00. A lone number is both."""
    if not _are_ranges(sample.texts):
        return {}
    low = sample.number_in(RANGE, 1)
    high = applied("fill", sample.number_in(RANGE, 2), low)
    if sample.has_chinese_name:
        return {"下限": low, "上限": high}
    return {"low": low, "high": high}


def _are_ranges(texts: pd.Series) -> bool:
    ends = texts.str.extract(RANGE)
    if ends[0].notna().mean() < LEAST_SHARE or ends[1].notna().mean() < SECOND_NUMBER_SHARE:
        return False
    # 2023-001 and 12-07 are codes.
    if ends[1].str.match(LEADING_ZERO).any():
        return False
    low, high = ends.dropna().drop_duplicates().astype(float).sort_values(0).to_numpy().T
    ascends = (low <= high).mean() > ASCENDING_SHARE
    is_narrow = np.median(high) < WIDEST_RATIO * max(np.median(low), 1)
    # Bands that never overlap are categories, and their own best description.
    are_bands = (high[:-1] <= low[1:]).all() and len(low) < len(texts) / ROWS_PER_BAND
    if not ascends or not is_narrow or are_bands:
        return False
    # Pairs of unrelated whole numbers that never repeat are codes too.
    all_whole = not (np.r_[low, high] % 1).any()
    are_codes = texts.is_unique and all_whole and np.corrcoef(low, high)[0, 1] < 0.5
    return not are_codes


def _parts(sample: TextSample) -> PartFormulas:
    """Each of two or three numbers, as in 120/80 or 3x4x5."""
    parts = sample.texts.str.extract(PARTS).dropna(axis=1, how="all")
    if parts.shape[1] < 2 or parts[0].notna().mean() < LEAST_SHARE:
        return {}
    # 2019/20 is a season, and 12/007 a code.
    if parts[1].str.match(LEADING_ZERO).any() or parts[0].str.fullmatch(r"(19|20)\d\d").all():
        return {}
    is_month_and_day = parts.shape[1] == 2 and (parts.astype(float).max() <= [12, 31]).all()
    if is_month_and_day and sample.texts.str.contains("[/月]").any():
        return {}
    return {str(group): sample.number_in(PARTS, group) for group in parts.columns + 1}


def _ticks(sample: TextSample) -> PartFormulas:
    """A yes or no per option of a multiple choice, as in ACF or A|C|F."""
    answers = sample.texts.unique().tolist()
    if all(re.fullmatch(LETTER_TICKS, answer) for answer in answers):
        letters = sorted(set("".join(answers)))
        return {letter: sample.contains(letter) for letter in letters}
    separator = _commonest_separator(answers)
    edge = re.escape(separator)
    formulas = {}
    for option in _options(answers, separator):
        formulas[option] = sample.contains(rf"(?i)(?:^|{edge}) ?{re.escape(option)} ?(?:{edge}|$)")
    return formulas


def _commonest_separator(answers: list[str]) -> str:
    n_answers = {}
    for sign in SEPARATORS:
        n_answers[sign] = sum(sign in answer for answer in answers)
    return max(n_answers, key=n_answers.__getitem__)


def _options(answers: list[str], separator: str) -> list[str]:
    """What could be ticked; nothing if the distinct answers are no free choice of options."""
    options: set[str] = set()
    lengths = set()
    for answer in answers:
        ticks = [tick.strip() for tick in answer.split(separator)]
        if len(set(ticks)) < len(ticks):
            return []
        options.update(ticks)
        lengths.add(len(ticks))
    options.discard("")
    # "Paris, France" always has two parts, and its parts do not combine freely.
    combine_freely = len(answers) > ANSWERS_PER_OPTION * len(options) and len(lengths) > 1
    if not combine_freely or len(options) > MOST_OPTIONS:
        return []
    return sorted(options)


PACKINGS: dict[Packing, Callable[[TextSample], PartFormulas]] = {
    "compound": _compound,
    "range": _range,
    "parts": _parts,
    "ticks": _ticks,
}
