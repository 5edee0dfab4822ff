"""Tables of importance, rules, predictions and sensitivity."""

import re
from collections.abc import Sequence

from reportgen.kinds.predict.paper.table_parts import captioned, headings, span
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.predictions import Predictions
from reportgen.kinds.predict.records.rules import Rule
from reportgen.language.numbers import ABSENT, Number
from reportgen.language.tables import Table

# The paper lists every prediction up to this many; predictions.csv always has them all.
MOST_PREDICTIONS = 30
MOST_NAMED_MEMBERS = 8
COMPARISON_SIGN = re.compile(r" ([<>≤=≠∈∉]) ")


def importance(words: PredictWords) -> Table | None:
    """Each feature's importance by every measure."""
    show_coefficient = words.numbers.fixed if words.answer.classes else words.numbers.number
    rows = []
    for found in words.answer.importances:
        row = [
            words.plain_name(found.feature),
            Number(f"{words.score(found.permutation)} ± {words.score(found.permutation_sd)}"),
            words.numbers.percent(found.alone),
            words.numbers.fixed(found.correlation, 2),
            words.numbers.fixed(found.impurity),
            show_coefficient(found.linear),
            found.rfe_rank or ABSENT,
        ]
        rows.append(row)
    header = headings(words, "feature", "permutation", "alone", "spearman")
    header += headings(words, "impurity", "linear", "rfe_rank")
    return captioned(words, "importance", header, rows)


def groups(words: PredictWords) -> Table | None:
    """What is lost when correlated features are shuffled together, and one at a time."""
    rows = []
    for group in words.answer.importance_checks.groups:
        names = [words.plain_name(name) for name in group.features]
        members = words.term("words.comma").join(names[:MOST_NAMED_MEMBERS])
        if len(names) > MOST_NAMED_MEMBERS:
            members = words.term("words.among", some=members, count=len(names))
        together = Number(f"{words.score(group.permutation)} ± {words.score(group.permutation_sd)}")
        correlation = words.numbers.fixed(group.correlation, 2)
        rows.append([members, correlation, together, words.score(group.apart)])
    header = headings(words, "members", "mean_correlation", "together", "apart")
    return captioned(words, "groups", header, rows)


def _response_span(words: PredictWords, low: float | None, high: float | None) -> str:
    if low is None or high is None:
        return ABSENT
    return span(words, words.response(low, unit=False), words.response(high, unit=False))


def _rule_outcome(words: PredictWords, rule: Rule) -> dict[str, str | int]:
    """What the rule predicts and how well, by the key of each cell's heading."""
    held_out = ABSENT
    if rule.test_value is not None:
        held_out = f"{words.response(rule.test_value, unit=False)} ({rule.test_rows})"
    if rule.confidence is None:
        return {
            "count": rule.n_rows,
            "mean": words.response(rule.mean or 0, unit=False),
            "interval": _response_span(words, rule.low, rule.high),
            "held_out": held_out,
        }
    return {
        "predicted": words.label(rule.prediction),
        "support": words.numbers.percent(rule.support),
        "confidence": words.numbers.percent(rule.confidence),
        "lift": words.numbers.fixed(rule.lift, 2),
        "held_out": held_out,
    }


def rules(words: PredictWords, which: int = 0) -> Table | None:
    """The rules of one tree; `which` picks it from several."""
    if not words.answer.rules:
        return None
    model = words.answer.trees[which].model
    shown = [rule for rule in words.answer.rules if rule.model == model]
    if not shown:
        return None
    rows = []
    for number, rule in enumerate(shown, 1):
        conditions = words.conditions(rule.conditions, "symbols")
        # A no-break space keeps each sign on one line with its value.
        conditions = COMPARISON_SIGN.sub(" \\1\u00a0", conditions)
        rows.append([number, conditions, *_rule_outcome(words, rule).values()])
    header = headings(words, "number", "conditions", *_rule_outcome(words, shown[0]))
    return captioned(words, "rules", header, rows, model)


def _prediction_cells(words: PredictWords, found: Predictions, row: int) -> list[str]:
    """A class with its probability, or a number with its interval."""
    value = found.values[row]
    if isinstance(value, str):
        # Thresholds and advice are about the positive class, so with two classes it is that one's.
        label = words.answer.positive if words.answer.task == "binary" else value
        return [words.label(value), words.numbers.percent(found.probabilities[str(label)][row])]
    if words.answer.data.grades:
        ends = map(words.grade, (found.lower[row], found.upper[row]))
        return [words.grade(value), span(words, *ends)]
    interval = _response_span(words, found.lower[row], found.upper[row])
    return [words.response(value, unit=False), interval]


def predictions(words: PredictWords) -> Table | None:
    """The first predictions, or the highest of many numbers, by identifier or row number."""
    found = words.answer.predictions
    if not found:
        return None
    identifier = next(iter(found.identifiers), None)
    rows = []
    order: Sequence[int] = range(len(found.values))
    if not found.fits_in_table and not found.probabilities:
        order = sorted(order, key=lambda row: -float(found.values[row]))
    for row in order[:MOST_PREDICTIONS]:
        name = found.identifiers[identifier][row] if identifier else row + 1
        rows.append([name, *_prediction_cells(words, found, row)])
    name_heading = words.plain_name(identifier) if identifier else words.term("labels.number")
    certainty = "probability" if found.probabilities else "prediction_interval"
    header = [name_heading, *headings(words, "predicted", certainty)]
    if words.answer.task == "binary":
        header[-1] = words.term(
            "labels.probability_of", label=words.label(str(words.answer.positive))
        )
    return captioned(words, "predictions", header, rows, total=len(found.values))


def sensitivity(words: PredictWords) -> Table | None:
    """What each disturbance does to the score, the features' order and the predictions."""
    rows = []
    for variation in words.answer.sensitivity.variations:
        row = [
            words.disturbance(variation),
            words.score(variation.score),
            words.numbers.fixed(variation.rank_agreement, 2),
            words.plain_name(variation.top_feature),
            ABSENT if variation.flipped is None else len(variation.flipped),
        ]
        rows.append(row)
    header = [
        words.term("labels.disturbance"),
        words.metric(),
        *headings(words, "rank_agreement", "top_feature", "flipped"),
    ]
    return captioned(words, "sensitivity", header, rows)
