"""Tables of the tuning and of the evaluation."""

from reportgen.kinds.predict.models.specs import spec_of
from reportgen.kinds.predict.paper.table_parts import captioned, headings, held_out_heading, span
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.models import Model
from reportgen.language.numbers import ABSENT, Number
from reportgen.language.tables import Table
from reportgen.results.record import Value

# More numbers than this are given as their range.
MOST_LISTED_VALUES = 7
UNLISTED_PARAMETERS = ("n_jobs", "verbose")


def _tried(words: PredictWords, values: list[Value]) -> str:
    """The values that a search tried for one parameter: names, then numbers, then no limit."""
    if len(values) == 1:
        return words.term("labels.fixed")
    numbers = [value for value in values if isinstance(value, int | float)]
    if len(numbers) == len(values) and len(values) > MOST_LISTED_VALUES:
        low = words.setting(min(numbers))
        high = words.setting(max(numbers))
        return words.term("words.values_between", low=low, high=high, count=len(values))
    ordered: list[Value] = [value for value in values if isinstance(value, str)]
    ordered += sorted(numbers)
    if None in values:
        ordered.append(None)
    return words.term("words.comma").join(map(words.setting, ordered))


def _blank_repeats(rows: list[list[str]]) -> None:
    """The first column groups the rows, so only a group's first row keeps its text there."""
    group = None
    for row in rows:
        if row[0] == group:
            row[0] = ""
        else:
            group = row[0]


def search(words: PredictWords) -> Table | None:
    """The values tried and the value chosen, for each parameter of each tuned model."""
    rows = []
    for name, model in words.answer.models.items():
        if not model.search or not model.search.space:
            continue
        for key, best in model.best_params.items():
            if key in model.search.space:
                tried = _tried(words, model.search.space[key])
            else:
                tried = words.term("labels.from_path")
            parameter = words.parameter_of(name, key)
            rows.append([words.model(name), parameter, tried, words.setting(best)])
    _blank_repeats(rows)
    header = headings(words, "model", "parameter", "tried", "chosen")
    return captioned(words, "search", header, rows)


def effects(words: PredictWords) -> Table | None:
    """What each tuned parameter means, and how far it moved the score."""
    rows = []
    for name, model in words.answer.models.items():
        if not model.search:
            continue
        for effect in model.search.effects:
            term = spec_of(name).parameter_term(effect.parameter)
            parameter = words.parameter(term)
            meaning = words.values["parameters"].get(term, [ABSENT])[-1]
            low = words.score(min(effect.scores), words.answer.cv_metric)
            high = words.score(max(effect.scores), words.answer.cv_metric)
            rows.append([words.model(name), parameter, meaning, span(words, low, high)])
    _blank_repeats(rows)
    header = headings(words, "model", "parameter", "meaning", "score_range")
    return captioned(words, "effects", header, rows)


def _cross_validated(words: PredictWords, model: Model) -> Number:
    if not model.cv_scores:
        return Number(ABSENT)
    mean = words.score(model.cv_mean, words.answer.cv_metric)
    sd = words.score(model.cv_sd, words.answer.cv_metric)
    return Number(f"{mean} ± {sd}")


def _cross_validated_heading(words: PredictWords) -> str:
    """It names the folds' metric if that is not the main one."""
    heading = words.term("labels.cv")
    if words.answer.cv_metric == words.answer.metric:
        return heading
    return words.term("words.with_unit", name=heading, unit=words.metric(words.answer.cv_metric))


def models(words: PredictWords) -> Table | None:
    """Each model's score in training, in cross-validation, out of bag and held out."""
    metric = words.answer.metric
    rows = []
    for name, model in words.answer.models.items():
        train = words.score(model.train.get(metric))
        oob = words.score((model.oob or {}).get(metric))
        held_out = words.score(model.test.get(metric))
        rows.append([words.model(name), train, _cross_validated(words, model), oob, held_out])
    header = [
        *headings(words, "model", "train"),
        _cross_validated_heading(words),
        words.term("labels.oob"),
        held_out_heading(words),
    ]
    return captioned(words, "models", header, rows)


def folds(words: PredictWords) -> Table | None:
    """Each cross-validated model's score in every fold."""
    rows = []
    for name, model in words.answer.models.items():
        if model.cv_scores:
            shown = [words.score(score, words.answer.cv_metric) for score in model.cv_scores]
            rows.append([words.model(name), *shown])
    if not rows:
        return None
    header = headings(words, "model")
    for number in range(1, len(rows[0])):
        header.append(words.term("labels.fold", number=number))
    return captioned(words, "folds", header, rows)


def scores(words: PredictWords) -> Table | None:
    """The chosen model's held-out score on every metric, beside the baseline's."""
    answer = words.answer
    rows = []
    for metric, interval in answer.evaluation.intervals.items():
        estimate = words.score(answer.best.test.get(metric), metric)
        ends = ABSENT
        if interval.low < interval.high:
            low = words.score(interval.low, metric)
            high = words.score(interval.high, metric)
            ends = span(words, low, high)
        baseline = words.score(answer.models["baseline"].test.get(metric), metric)
        rows.append([words.metric(metric), estimate, ends, baseline])
    header = headings(words, "metric", "estimate", "interval", "baseline")
    return captioned(words, "scores", header, rows)


def classes(words: PredictWords) -> Table | None:
    """How well each class is recognised."""
    rows = []
    for found in words.answer.evaluation.per_class:
        shares = map(words.numbers.fixed, (found.precision, found.recall, found.f1))
        rows.append([words.label(found.label), found.support, found.hits, *shares])
    header = headings(words, "class", "count", "hits", "precision", "recall", "f1")
    return captioned(words, "classes", header, rows)


def costs(words: PredictWords) -> Table | None:
    """The mistakes and the cost of each way of deciding."""
    costing = words.answer.evaluation.costing
    if costing is None:
        return None
    rows = []
    for policy in costing.policies:
        name = words.term(f"policies.{policy.name}")
        rows.append([name, policy.misses, policy.false_alarms, words.numbers.number(policy.cost)])
    header = headings(words, "policy", "misses", "n_false_alarms", "mean_cost")
    return captioned(words, "costs", header, rows)


def settings(words: PredictWords) -> Table | None:
    """The parameters that each model was finally fitted with."""
    rows = []
    for name, model in words.answer.models.items():
        pairs = []
        for key, value in (model.best_params | model.fixed_params).items():
            if key not in UNLISTED_PARAMETERS:
                pairs.append(f"{words.parameter_of(name, key)} = {words.setting(value)}")
        if pairs:
            rows.append([words.model(name), words.term("words.semicolon").join(pairs)])
    return captioned(words, "settings", headings(words, "model", "settings"), rows)
