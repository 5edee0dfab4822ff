"""Decides whether a table's numbers have decimal points or decimal commas."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from reportgen.errors import refusal, say
from reportgen.portable.numbers import GROUPED, take_apart
from reportgen.portable.text import fold
from reportgen.portable.thinning import spaced
from reportgen.reading.raw import SAMPLED_CELLS, RawColumn, RawTable

AROUND_DIGITS = re.compile(r"^[^\d.,]*|[^\d.,]+\d?$")
EXPONENT_OR_SPACING = re.compile(r"(?<=\d)(?:[eE][-+]?\d+$|[ '’](?=\d{3}))")
# With either decimal mark, 1,200 and 1.200 are numbers.
THREE_DECIMALS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
TWO_THOUSANDS_POINTS = re.compile(r"\.\d{3}\.\d{3}")
VOTING_CELLS = 100
# Fewer cells like 1,3 are the answers to a multiple choice.
LEAST_COMMAS = 10
# Among more fractions than this, some would have fewer than three decimals.
MANY_DOTTED = 30


class Votes(NamedTuple):
    """How many cells of a column show a decimal point, and how many a decimal comma."""

    points: int
    commas: int
    unclear: list[str]
    """The cells like 1,200."""


def decimal_mark(table: RawTable, usual: str | None = None) -> str:
    """The table's decimal mark, "." or ",". `usual` settles what the table itself leaves open."""
    separator = table.source.separator
    has_own_separator = separator not in (",", None)
    samples = {name: _some_texts(column) for name, column in table.columns.items()}
    if has_own_separator and not any(map(_shows_a_mark, samples.values())):
        # Among whole numbers, the few with a decimal comma can all lie outside the sample.
        samples = {name: _texts_with_commas(column) for name, column in table.columns.items()}
    everything = fold(" ".join(chain.from_iterable(samples.values())))
    may_be_comma = usual == "," or "," in everything or TWO_THOUSANDS_POINTS.search(everything)
    if not may_be_comma and separator != ";":
        return "."
    votes = {name: _votes(texts) for name, texts in samples.items()}
    points = sum(vote.points for vote in votes.values())
    commas = sum(vote.commas for vote in votes.values())
    if commas > points and (has_own_separator or commas >= LEAST_COMMAS):
        return ","
    if points or commas:
        return "."
    if usual and table.source.kind == "text":
        return usual
    if not usual and separator == ";":
        return _mark_among_semicolons(samples, votes)
    return "."


def _mark_among_semicolons(samples: dict[str, list[str]], votes: dict[str, Votes]) -> str:
    """Semicolons hint at decimal commas, so a cell like 1.200 needs evidence or the user's word."""
    unclear = [name for name, vote in votes.items() if vote.unclear]
    if not unclear:
        return "."
    if any(map(_has_thousands_points, samples.values())):
        return ","
    name = unclear[0]
    cell = votes[name].unclear[0]
    raise refusal(
        f"“{cell}” in “{name}” could have a decimal mark or a thousands mark. "
        'Say which is the decimal mark with --decimal "," or --decimal ".".',
        f"“{name}”中的“{cell}”无法判断是小数还是带千位分隔符的整数，"
        '请用 --decimal "," 或 --decimal "." 指明小数点。',
    )


def thousands_question(texts: list[str], name: str) -> str | None:
    """What to ask the user if a column's points look like thousands marks."""
    if not _has_thousands_points(texts):
        return None
    cell = next(text for text in texts if "." in text)
    return say(
        f"“{cell}” in “{name}” could have a decimal point or a thousands point. "
        'Say which is the decimal mark with --decimal "," or --decimal ".".',
        f"“{name}”中的“{cell}”无法判断圆点是小数点还是千位分隔符，"
        '请用 --decimal "," 或 --decimal "." 指明小数点。',
    )


def _has_thousands_points(texts: list[str]) -> bool:
    """1.370 beside 850: a program that pads decimals with zeros would have written 850.000."""
    if all("." in text for text in texts if text):
        return False
    with_point = [text for text in texts if "." in text]
    dotted = list(map(_digits_of, spaced(with_point, VOTING_CELLS)))
    if not dotted or not all(map(THREE_DECIMALS.fullmatch, dotted)):
        return False
    whole = [int(text) for text in map(_digits_of, texts) if text.isascii() and text.isdigit()]
    if not whole or not 100 <= max(whole) < 1000:
        return False
    if len(dotted) > MANY_DOTTED or any(digits.endswith("0") for digits in dotted):
        return True
    return bool(np.median(whole) > 10 * max(map(float, dotted)))


def _votes(texts: Iterable[str]) -> Votes:
    points = 0
    commas = 0
    unclear = []
    for text in texts:
        if not (take_apart(text) or take_apart(text, ",")):
            continue
        digits = _digits_of(EXPONENT_OR_SPACING.sub("", fold(text)))
        if THREE_DECIMALS.fullmatch(digits):
            unclear.append(text)
        elif GROUPED["."].fullmatch(digits) or re.fullmatch(r"\d*\.\d+", digits):
            points += 1
        elif GROUPED[","].fullmatch(digits) or re.fullmatch(r"\d+,\d+", digits):
            commas += 1
    return Votes(points, commas, unclear)


def _digits_of(text: str) -> str:
    """A number without its sign, currency and unit."""
    return AROUND_DIGITS.sub("", fold(text))


def _some_texts(column: RawColumn) -> list[str]:
    cells = spaced(column.sample(), VOTING_CELLS).tolist()
    return sorted({cell for cell in cells if isinstance(cell, str)})


def _shows_a_mark(texts: list[str]) -> bool:
    for text in texts:
        if text.isalnum():
            continue
        votes = _votes([text])
        if votes.points or votes.commas or votes.unclear:
            return True
    return False


def _texts_with_commas(column: RawColumn) -> list[str]:
    if column.numbers() is not None:
        return []
    cells = column.distinct()[1]
    return [cell for cell in cells if isinstance(cell, str) and "," in cell][:SAMPLED_CELLS]
