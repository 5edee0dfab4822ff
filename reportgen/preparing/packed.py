"""Unpacks text that holds numbers or ticks: 11w+6, 2.50-4.00, 120/80, A|C|F.

Each becomes derived columns, which the paper, the rows to predict and reproduce.py then share.
"""

import re
from collections import Counter
from collections.abc import Callable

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
LEAST_SHARE, MOST_OPTIONS = 0.9, 30

Recipe = dict[str, Formula]


def unpacking(column: pd.Series) -> list[Derived]:
    """The columns that this one's text holds; none if it is ordinary text."""
    name = str(column.name)
    texts = pd.Series(spaced(column.dropna(), 1_000), dtype="str")
    if texts.nunique() <= FEW_VALUES:
        return []
    source = Formula(operation="column", value=name)
    chinese = bool(re.search("[\u4e00-\u9fff]", name))
    # Most text columns hold names, and one look at their first characters spares every pattern.
    starts_with_digit = np.mean([text.lstrip("$¥￥孕")[:1].isdigit() for text in texts.tolist()])
    possible: list[Packing] = list(PACKINGS) if starts_with_digit >= LEAST_SHARE else ["ticks"]
    for packing in possible:
        recipe = PACKINGS[packing](texts, source, chinese)
        if recipe:
            return [
                Derived(
                    name=f"{name}（{part}）" if chinese else f"{name} ({part})",
                    expression=_example(texts),
                    formula=applied("as_numbers", formula),
                    inputs=[name],
                    unpacked=packing,
                )
                for part, formula in recipe.items()
            ]
    return []


def _example(texts: pd.Series) -> str:
    lengths = texts.str.len()
    return str(texts[lengths >= lengths.quantile(0.6)].iloc[0])


def _group(source: Formula, pattern: str, wanted: int) -> Formula:
    """The number in one group of a pattern. `extract` takes the first, so the others are unmarked."""
    count = iter(range(1, 10))
    single = re.sub(r"\((?!\?)", lambda _: "(" if next(count) == wanted else "(?:", pattern)
    return applied("number", applied("extract", source, constant(single)))


def _compound(texts: pd.Series, source: Formula, chinese: bool) -> Recipe:
    for pattern, size in COMPOUNDS.items():
        large, small = (own.astype(float) for _, own in texts.str.extract(pattern).items())
        # 5'11 is a height, but 3'49 is a running time.
        fits = (small >= size).mean() <= 0.02
        if large.notna().mean() >= LEAST_SHARE and small.notna().mean() > 0.1 and fits:
            rest = applied("fill", _group(source, pattern, 2), constant(0.0))
            value = applied(
                "+", _group(source, pattern, 1), applied("/", rest, constant(float(size)))
            )
            return {"数值" if chinese else "number": value}
    return {}


def _range(texts: pd.Series, source: Formula, chinese: bool) -> Recipe:
    ends = texts.str.extract(RANGE)
    # 2023-001 and 12-07 are codes.
    if (
        ends[0].notna().mean() < LEAST_SHARE
        or ends[1].notna().mean() < 0.1
        or ends[1].str.match(r"0\d").any()
    ):
        return {}
    low, high = ends.dropna().drop_duplicates().astype(float).sort_values(0).to_numpy().T
    is_ordered = (low <= high).mean() > 0.97 and np.median(high) < 10 * max(np.median(low), 1)
    # Bands that never overlap are categories, and their own best description.
    are_bands = (high[:-1] <= low[1:]).all() and len(low) < len(texts) / 3
    if (
        not is_ordered
        or are_bands
        or (
            texts.is_unique
            and not (np.r_[low, high] % 1).any()
            and np.corrcoef(low, high)[0, 1] < 0.5
        )
    ):
        return {}
    first = _group(source, RANGE, 1)
    second = applied("fill", _group(source, RANGE, 2), first)
    return {"下限": first, "上限": second} if chinese else {"low": first, "high": second}


def _parts(texts: pd.Series, source: Formula, _: bool) -> Recipe:
    parts = texts.str.extract(PARTS).dropna(axis=1, how="all")
    if parts.shape[1] < 2 or parts[0].notna().mean() < LEAST_SHARE:
        return {}
    # 2019/20 is a season, and 12/007 a code.
    if parts[1].str.match(r"0\d").any() or parts[0].str.fullmatch(r"(19|20)\d\d").all():
        return {}
    is_month_and_day = parts.shape[1] == 2 and (parts.astype(float).max() <= [12, 31]).all()
    if is_month_and_day and texts.str.contains("[/月]").any():
        return {}
    return {str(at + 1): _group(source, PARTS, at + 1) for at in parts}


def _ticks(texts: pd.Series, source: Formula, _: bool) -> Recipe:
    answers = texts.unique().tolist()
    if all(re.fullmatch("A?B?C?D?E?F?G?H?I?J?", answer) for answer in answers):
        return {
            letter: applied("contains", source, constant(letter))
            for letter in sorted(set("".join(answers)))
        }
    separator = max(SEPARATORS, key=lambda sign: sum(sign in answer for answer in answers))
    ticks = [[own.strip() for own in answer.split(separator)] for answer in answers]
    options = Counter(option for own in ticks for option in own if option)
    # "Paris, France" always has two parts, and its parts do not combine freely.
    combine = len(answers) > 1.5 * len(options) and len({len(own) for own in ticks}) > 1
    if not combine or len(options) > MOST_OPTIONS or any(len(set(own)) < len(own) for own in ticks):
        return {}
    edge = re.escape(separator)
    return {
        option: applied(
            "contains", source, constant(rf"(?i)(?:^|{edge}) ?{re.escape(option)} ?(?:{edge}|$)")
        )
        for option in sorted(options)
    }


PACKINGS: dict[Packing, Callable[[pd.Series, Formula, bool], Recipe]] = {
    "compound": _compound,
    "range": _range,
    "parts": _parts,
    "ticks": _ticks,
}
