"""Finds the words in a number column that the study's `relabel` turns into numbers."""

from reportgen.reading.cells import values
from reportgen.reading.cells.converting import ColumnRequest
from reportgen.reading.cells.distinct import Distinct
from reportgen.reading.names import find_level, name_key
from reportgen.settings.columns import ColumnRule


def numbers_for_words(distinct: Distinct, request: ColumnRequest) -> dict[str, str]:
    """`relabel = { AD = 50 }` among numbers, which must apply before AD is lost as no number."""
    relabel = request.rule.relabel
    by_key = {}
    if request.trained is not None:
        if request.trained.reading.replaced:
            by_key = {name_key(old): new for old, new in relabel.items()}
    elif _relabels_words_as_numbers(request.rule, distinct.texts):
        for old, new in relabel.items():
            by_key[name_key(find_level(old, distinct.texts, request.name))] = new
    if not by_key:
        return {}
    return {text: by_key[name_key(text)] for text in distinct.texts if name_key(text) in by_key}


def _relabels_words_as_numbers(rule: ColumnRule, texts: list[str]) -> bool:
    """Whether `relabel` gives numbers for words, in a column that has numbers of its own."""
    if not rule.relabel or rule.type == "category" or rule.levels:
        return False
    is_number = values.PLAIN.fullmatch
    gives_numbers = all(map(is_number, rule.relabel.values()))
    takes_words = not all(map(is_number, rule.relabel))
    return gives_numbers and takes_words and any(map(is_number, texts))
