"""Tables of the features themselves."""

from reportgen.kinds.predict.paper.table_parts import captioned, headings
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.rules import SplitCriterion
from reportgen.language.numbers import ABSENT
from reportgen.language.tables import Table
from reportgen.results.data import Column

MOST_LEVELS = 3
STATISTICS = ("mean", "sd", "min", "median", "max")
CRITERION_DIGITS = 4
# What chance alone would gain is shown if it matters for one of the leading features.
LEADING_CRITERIA = 8
LEAST_CHANCE = 0.01
LEAST_CHANCE_SHARE = 0.25


def _by_importance(words: PredictWords) -> list[Column]:
    return [words.answer.data.column(found.feature) for found in words.answer.importances]


def _values(words: PredictWords, column: Column) -> str:
    """A number column's range, or the first of the categories."""
    if column.summary:
        low = words.value(column.name, column.summary.min, unit=False)
        high = words.value(column.name, column.summary.max, unit=False)
        return words.term("words.span", low=low, high=high)
    levels = list(column.order or column.levels)[:MOST_LEVELS]
    text = words.term("words.comma").join(words.level(column.name, level) for level in levels)
    if column.n_distinct > len(levels):
        text += " …"
    return text


def fields(words: PredictWords) -> Table | None:
    """Each feature's type and values, the most important first."""
    rows = []
    for column in _by_importance(words):
        name = words.titled(column.name)
        type_name = words.term("types.ordered" if column.order else f"types.{column.type}")
        rows.append([name, type_name, column.n_distinct, column.n_missing, _values(words, column)])
    header = headings(words, "feature", "type", "distinct", "missing", "values")
    return captioned(words, "fields", header, rows)


def statistics(words: PredictWords) -> Table | None:
    """The centre and the spread of each feature that is a number."""
    rows = []
    for column in _by_importance(words):
        if not column.summary or column.type != "number":
            continue
        row = [words.titled(column.name)]
        for key in STATISTICS:
            row.append(words.value(column.name, getattr(column.summary, key), unit=False))
        rows.append(row)
    return captioned(words, "statistics", headings(words, "feature", *STATISTICS), rows)


def _chance_matters(split: SplitCriterion) -> bool:
    return split.chance > max(LEAST_CHANCE_SHARE * split.beyond_chance, LEAST_CHANCE)


def criteria(words: PredictWords) -> Table | None:
    """How well the best single split on each feature divides the target."""
    splits = words.answer.split_criteria
    keys = ["variance_explained"]
    if words.answer.classes:
        keys = ["information_gain", "gain_ratio", "gini"]
    shows_chance = any(map(_chance_matters, splits[:LEADING_CRITERIA]))
    rows = []
    for split in splits:
        threshold = ABSENT
        if split.threshold is not None:
            threshold = words.value(split.feature, split.threshold, unit=False)
        measures = [words.numbers.fixed(getattr(split, key), CRITERION_DIGITS) for key in keys]
        by_chance = ABSENT
        if shows_chance and split.chance:
            by_chance = words.numbers.fixed(split.chance, CRITERION_DIGITS)
        rows.append([words.plain_name(split.feature), threshold, *measures, by_chance])
    header = headings(words, "feature", "threshold", *keys, "by_chance")
    return captioned(words, "criteria", header, rows)
