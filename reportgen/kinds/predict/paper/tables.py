"""The built-in tables, as headers and rows of plain text. The paper and tables.xlsx share them."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.explanations import Rule
from reportgen.kinds.predict.records.models import Model
from reportgen.language.numbers import ABSENT, Number
from reportgen.language.tables import Table
from reportgen.results.data import Column
from reportgen.results.record import Value

Row = dict[str, Any]
# The paper lists every prediction up to this many; predictions.csv always has them all.
MOST_PREDICTIONS = 30
UNLISTED = ("n_jobs", "verbose")


def _span(words: PredictWords, low: str, high: str) -> str:
    return Number(words.term("words.span", low=low, high=high))


def _by_importance(words: PredictWords) -> list[Column]:
    return [words.answer.data.column(own.feature) for own in words.answer.importances]


def _values(words: PredictWords, column: Column) -> str:
    if column.summary:
        ends = (
            words.value(column.name, end, False) for end in (column.summary.min, column.summary.max)
        )
        return words.term("words.span", **dict(zip(("low", "high"), ends, strict=True)))
    shown = [words.level(column.name, level) for level in (column.order or column.levels)][:3]
    return words.term("words.comma").join(shown) + (" …" if column.n_distinct > len(shown) else "")


def fields(words: PredictWords) -> list[Row]:
    return [
        {
            "feature": words.titled(column.name),
            "type": words.term(f"types.{'ordered' if column.order else column.type}"),
            "distinct": column.n_distinct,
            "missing": column.n_missing,
            "values": _values(words, column),
        }
        for column in _by_importance(words)
    ]


def statistics(words: PredictWords) -> list[Row]:
    return [
        {"feature": words.titled(column.name)}
        | {
            key: words.value(column.name, value, unit=False)
            for key, value in column.summary
            if key != "skewness"
        }
        for column in _by_importance(words)
        if column.summary and column.type == "number"
    ]


def criteria(words: PredictWords) -> list[Row]:
    keys = (
        ("information_gain", "gain_ratio", "gini")
        if words.answer.classes
        else ("variance_explained",)
    )
    shows_chance = any(
        own.chance > max(own.beyond_chance / 4, 0.01) for own in words.answer.split_criteria[:8]
    )
    return [
        {
            "feature": words.plain_name(own.feature),
            "threshold": ABSENT
            if own.threshold is None
            else words.value(own.feature, own.threshold, False),
            **{key: words.numbers.fixed(getattr(own, key), 4) for key in keys},
            "by_chance": words.numbers.fixed(own.chance, 4)
            if shows_chance and own.chance
            else ABSENT,
        }
        for own in words.answer.split_criteria
    ]


def _tried(words: PredictWords, values: list[Value]) -> str:
    if len(values) == 1:
        return words.term("labels.fixed")
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) == len(values) > 7:
        low, high = map(words.setting, (min(numbers), max(numbers)))
        return words.term("words.values_between", low=low, high=high, count=len(values))
    ordered = (
        [value for value in values if isinstance(value, str)]
        + sorted(numbers)
        + [None] * (None in values)
    )
    return words.term("words.comma").join(map(words.setting, ordered))


def _once(rows: list[Row], key: str) -> list[Row]:
    """Blank the repeats in a column that groups the rows."""
    return [
        row | {key: ""} if at and row[key] == rows[at - 1][key] else row
        for at, row in enumerate(rows)
    ]


def search(words: PredictWords) -> list[Row]:
    rows = []
    for name, model in words.answer.models.items():
        space = model.search.space if model.search else {}
        for key, best in model.best_params.items() if space else ():
            tried = _tried(words, space[key]) if key in space else words.term("labels.from_path")
            rows.append(
                {
                    "model": words.model(name),
                    "parameter": words.parameter_of(name, key),
                    "tried": tried,
                    "chosen": words.setting(best),
                }
            )
    return _once(rows, "model")


def effects(words: PredictWords) -> list[Row]:
    rows = [
        {
            "model": words.model(name),
            "parameter": words.parameter(effect.parameter),
            "meaning": words.values["parameters"].get(effect.parameter, [ABSENT])[-1],
            "score_range": _span(
                words,
                *(words.score(pick(effect.scores), words.answer.cv_metric) for pick in (min, max)),
            ),
        }
        for name, model in words.answer.models.items()
        for effect in (model.search.effects if model.search else [])
    ]
    return _once(rows, "model")


def _cross_validated(words: PredictWords, model: Model) -> str:
    mean, sd = (
        words.score(value, words.answer.cv_metric) for value in (model.cv_mean, model.cv_sd)
    )
    return Number(f"{mean} ± {sd}" if model.cv_scores else ABSENT)


def models(words: PredictWords) -> list[Row]:
    analysis, metric, cv_heading = words.answer, words.answer.metric, "cv"
    if analysis.cv_metric != metric:
        cv_heading = "=" + words.term(
            "words.with_unit", name=words.term("labels.cv"), unit=words.metric(analysis.cv_metric)
        )
    return [
        {
            "model": words.model(name),
            "train": words.score(model.train.get(metric)),
            cv_heading: _cross_validated(words, model),
            "oob": words.score((model.oob or {}).get(metric)),
            "nested" if analysis.split.scheme == "nested" else "test": words.score(
                model.test.get(metric)
            ),
        }
        for name, model in analysis.models.items()
    ]


def folds(words: PredictWords) -> list[Row]:
    return [
        {"model": words.model(name)}
        | {
            f"#{at + 1}": words.score(score, words.answer.cv_metric)
            for at, score in enumerate(model.cv_scores)
        }
        for name, model in words.answer.models.items()
        if model.cv_scores
    ]


def scores(words: PredictWords) -> list[Row]:
    analysis = words.answer
    return [
        {
            "metric": words.metric(metric),
            "estimate": words.score(analysis.best.test.get(metric), metric),
            "interval": _span(words, words.score(own.low, metric), words.score(own.high, metric))
            if own.low < own.high
            else ABSENT,
            "baseline": words.score(analysis.models["baseline"].test.get(metric), metric),
        }
        for metric, own in analysis.evaluation.intervals.items()
    ]


def classes(words: PredictWords) -> list[Row]:
    return [
        {"class": words.label(own.label), "count": own.support, "hits": own.hits}
        | {key: words.numbers.fixed(getattr(own, key)) for key in ("precision", "recall", "f1")}
        for own in words.answer.evaluation.per_class
    ]


def importance(words: PredictWords) -> list[Row]:
    linear = words.numbers.fixed if words.answer.classes else words.numbers.number
    return [
        {
            "feature": words.plain_name(own.feature),
            "permutation": Number(
                f"{words.score(own.permutation)} ± {words.score(own.permutation_sd)}"
            ),
            "impurity": words.numbers.fixed(own.impurity),
            "linear": linear(own.linear),
            "rfe_rank": own.rfe_rank or ABSENT,
        }
        for own in words.answer.importances
    ]


def _rule_outcome(words: PredictWords, rule: Rule) -> Row:
    known = rule.low is not None and rule.high is not None
    held = (
        ABSENT
        if rule.test_value is None
        else f"{words.response(rule.test_value, False)} ({rule.test_rows})"
    )
    interval = (
        _span(words, *(words.response(end or 0, False) for end in (rule.low, rule.high)))
        if known
        else ABSENT
    )
    if rule.confidence is None:
        mean = words.response(rule.mean or 0, False)
        return {"count": rule.n_rows, "mean": mean, "interval": interval, "held_out": held}
    return {
        "predicted": words.label(rule.prediction),
        "support": words.numbers.percent(rule.support),
        "confidence": words.numbers.percent(rule.confidence),
        "lift": words.numbers.fixed(rule.lift, 2),
        "held_out": held,
    }


def rules(words: PredictWords, which: int = 0) -> list[Row]:
    own = [rule for rule in words.answer.rules if rule.model == words.answer.trees[which].model]
    return [
        {
            "number": at + 1,
            "conditions": re.sub(
                r" ([<>≤=≠∈∉]) ", " \\1\u00a0", words.conditions(rule.conditions, "symbols")
            ),
            **_rule_outcome(words, rule),
        }
        for at, rule in enumerate(own)
    ]


def predictions(words: PredictWords) -> list[Row]:
    found: Any = words.answer.predictions
    name, ids = next(iter(found.identifiers.items()), (None, [])) if found else (None, [])
    rows = []
    for at, value in enumerate(found.values[:MOST_PREDICTIONS] if found else []):
        row: Row = {f"={words.plain_name(name)}": ids[at]} if name else {"number": at + 1}
        if found.probabilities:
            row |= {
                "predicted": words.label(value),
                "probability": words.numbers.percent(found.probabilities[value][at]),
            }
        else:
            ends = (words.response(end[at], False) for end in (found.lower, found.upper))
            row |= {
                "predicted": words.response(value, False),
                "prediction_interval": _span(words, *ends),
            }
        rows.append(row)
    return rows


def sensitivity(words: PredictWords) -> list[Row]:
    return [
        {
            "disturbance": words.disturbance(own),
            f"={words.metric()}": words.score(own.score),
            "rank_agreement": words.numbers.fixed(own.rank_agreement, 2),
            "top_feature": words.plain_name(own.top_feature),
            "flipped": ABSENT if own.flipped is None else len(own.flipped),
        }
        for own in words.answer.sensitivity.variations
    ]


def settings(words: PredictWords) -> list[Row]:
    def described(name: str, model: Model) -> str:
        shown = {
            k: v for k, v in (model.best_params | model.fixed_params).items() if k not in UNLISTED
        }
        pairs = (
            f"{words.parameter_of(name, key)} = {words.setting(value)}"
            for key, value in shown.items()
        )
        return words.term("words.semicolon").join(pairs)

    named = {name: described(name, model) for name, model in words.answer.models.items()}
    return [{"model": words.model(name), "settings": text} for name, text in named.items() if text]


def _table(rows_of: Callable[..., list[Row]], words: PredictWords, *which: int) -> Table | None:
    """`which` picks one of several trees. None when the results hold nothing for the table."""
    rows = rows_of(words, *which)
    if not rows:
        return None
    model = None
    if rows_of is rules:
        model = words.answer.trees[which[0] if which else 0].model
    caption = words.term(
        f"tables.{rows_of.__name__}",
        model=words.model(model),
        metric=words.metric(),
        held=words.held(),
    )
    total = None
    if rows_of is predictions and words.answer.predictions:
        total = len(words.answer.predictions.values)
    header = [_heading(words, key) for key in rows[0]]
    return Table(caption, header, [[row[key] for key in rows[0]] for row in rows], total)


def _heading(words: PredictWords, key: str) -> str:
    """A key is an entry of [labels], `#n` for a fold, or `=text` for the text itself."""
    if key.startswith("#"):
        return words.term("labels.fold", number=key[1:])
    return key[1:] if key.startswith("=") else words.term(f"labels.{key}")


TABLES = {
    rows_of.__name__: partial(_table, rows_of)
    for rows_of in (
        *(fields, statistics, criteria, search, effects, models, folds, scores, classes),
        *(importance, rules, predictions, sensitivity, settings),
    )
}
