"""The tables and the figure that compare the parts."""

from collections.abc import Callable
from typing import Any

from reportgen.figures.charts import Bars, Chart, bar_height
from reportgen.kinds.predict.paper.table_parts import span
from reportgen.kinds.predict_each.paper.words import EachWords, words_of
from reportgen.kinds.predict_each.records import Part
from reportgen.language.definitions import definitions
from reportgen.language.numbers import ABSENT
from reportgen.language.tables import Table

# The paper lists every prediction up to this many; predictions.csv always has them all.
MOST_PREDICTIONS = 30
# Smaller than this, a rank correlation gets no sign.
LEAST_SIGNED = 0.1


def _table(words: EachWords, name: str, header: list[str], rows: list[list[Any]]) -> Table | None:
    return Table(words.term(f"tables.{name}"), header, rows) if rows else None


def _headings(words: EachWords, *keys: str) -> list[str]:
    """The heading of the parts' names, then these entries of [labels]."""
    answer = words.answer
    first = (
        words.term("labels.target")
        if answer.has_several_targets
        else words.plain_name(str(answer.by))
    )
    return [first, *(words.term(f"labels.{key}") for key in keys)]


def parts(words: EachWords) -> Table | None:
    """Each part's chosen model and its held-out score."""
    rows = []
    for part in words.answer.parts:
        own, answer = words_of(words, part), part.answer
        interval = answer.evaluation.intervals[answer.metric]
        ends = span(own, own.score(interval.low), own.score(interval.high))
        row = [words.plain_subject(part), answer.data.n_rows, own.model()]
        row.append(ABSENT if words.answer.shared_metric else own.metric())
        row += [own.score(answer.best.test[answer.metric]), ends if interval.has_width else ABSENT]
        row.append(own.score(answer.baseline.test[answer.metric]))
        rows.append([*row, words.numbers.p_cell(answer.evaluation.baseline_p)])
    header = _headings(words, "count", "model", "metric", "estimate", "interval", "baseline", "p")
    if words.answer.shared_metric:
        header[4] = words_of(words, words.answer.parts[0]).metric()
    return _table(words, "parts", header, rows)


def candidates(words: EachWords) -> Table | None:
    """Every model's cross-validated score in every part."""
    first = words_of(words, words.answer.parts[0])
    if not first.answer.compares_models:
        return None
    rows = []
    for part in words.answer.parts:
        own = words_of(words, part)
        rows.append([words.plain_subject(part), *map(own.score, part.answer.candidate_cv_means)])
    has_one_task = len({bool(member.classes) for member in words.answer.members}) == 1
    names = map(first.model if has_one_task else first.general_name, first.answer.candidates)
    return _table(words, "candidates", [*_headings(words), *names], rows)


def _factor_cell(words: EachWords, part: Part, feature: str) -> str:
    importance = part.importance_of(feature)
    if importance is None:
        return ABSENT
    sign = ""
    if abs(importance.correlation or 0) >= LEAST_SIGNED:
        sign = " ↑" if (importance.correlation or 0) > 0 else " ↓"
    elif importance.highest_level is not None and (importance.alone or 0) >= LEAST_SIGNED**2:
        sign = f" {words.level(feature, importance.highest_level)} ↑"
    loss = words_of(words, part).score(importance.permutation)
    return f"{loss} ({words.numbers.percent(importance.alone, 0)}){sign}"


def factors(words: EachWords) -> Table | None:
    """What each leading feature means to each part's model, and what it explains alone."""
    answer = words.answer
    rows = []
    for feature in answer.factors:
        cells = [_factor_cell(words, part, feature) for part in answer.parts]
        rows.append([words.plain_name(feature), *cells])
    header = [words.term("labels.feature"), *map(words.plain_subject, answer.parts)]
    return _table(words, "factors", header, rows)


def leaders(words: EachWords) -> Table | None:
    """The same for many parts: a row for each, with its leading features."""
    rows = []
    for part in words.answer.skilled_parts:
        cells = [
            f"{words.plain_name(name)} {_factor_cell(words, part, name)}"
            for name in part.answer.leading_features
        ]
        rows.append(
            [words.plain_subject(part), words.term("words.semicolon").join(cells) or ABSENT]
        )
    return _table(words, "factors", _headings(words, "leading"), rows)


def predictions(words: EachWords) -> Table | None:
    """The first rows of the answer sheet."""
    answer = words.answer
    n_shown = min(answer.n_requested, MOST_PREDICTIONS)
    if not n_shown:
        return None
    columns = {target: [ABSENT] * n_shown for target in answer.targets}
    for part in answer.parts:
        own = words_of(words, part)
        values: list[Any] = part.answer.predictions.values if part.answer.predictions else []
        for position, value in zip(part.positions, values, strict=True):
            if position < n_shown:
                columns[part.answer.target][position] = own.prediction(value)
    header = [words.term("labels.number")]
    names: list[Any] = [range(1, n_shown + 1)]
    own_names = [name for name in answer.identifiers if name != answer.by]
    if own_names:
        header, names = [words.plain_name(own_names[0])], [answer.identifiers[own_names[0]]]
    if answer.by:
        header.append(words.plain_name(answer.by))
        names.append(
            [words.level(answer.by, value) for value in answer.identifiers[answer.by][:n_shown]]
        )
    rows = [list(row) for row in zip(*names, *columns.values(), strict=False)]
    header += map(words.titled, answer.targets)
    return Table(words.term("tables.predictions"), header, rows, answer.n_requested)


def sensitivity(words: EachWords) -> Table | None:
    """How far each part's score and leading feature move under the perturbations."""
    rows = []
    for part in words.answer.parts:
        own, study = words_of(words, part), part.answer.sensitivity
        scores = span(own, own.score(min(study.scores)), own.score(max(study.scores)))
        same = f"{study.n_same_top}/{len(study.variations)}" if part.leader else ABSENT
        rows.append([words.plain_subject(part), own.score(study.score), scores, same])
    header = _headings(words, "unperturbed", "perturbed", "same_leader")
    return _table(words, "sensitivity", header, rows)


def scores(words: EachWords) -> Chart | None:
    """The parts' scores with their intervals, where they can be compared."""
    answer = words.answer
    if answer.extremes is None:
        return None
    metric = str(answer.shared_metric)
    intervals = [member.evaluation.intervals[metric] for member in answer.members]
    name = words_of(words, answer.parts[0]).metric()
    bars = Bars(
        name,
        [words.plain_subject(part) for part in answer.parts],
        [member.best.test[metric] for member in answer.members],
        as_points=True,
        spans=[(interval.low, interval.high) for interval in intervals],
    )
    caption = words.term("figures.scores", metric=name)
    return Chart(caption, [bars], height=min(bar_height(len(intervals)), 7), share=0.7)


TABLES: dict[str, Callable[..., Table | None]] = {
    table.__name__: table
    for table in (definitions, parts, candidates, factors, leaders, predictions, sensitivity)
}
FIGURES = {"scores": scores}
