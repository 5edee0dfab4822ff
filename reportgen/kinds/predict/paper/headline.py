"""A prediction in brief."""

from collections.abc import Iterator

from reportgen.errors import say
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.records.cutoffs import ERROR_METRICS
from reportgen.kinds.protocol import Headline
from reportgen.language.brief import left_out
from reportgen.language.notes import mismatch_note, reading_notes
from reportgen.language.terms import capital

LEADING_FEATURES = 3


def headline(words: PredictWords) -> Headline:
    """The chosen model and its held-out score, beside the baseline's."""
    answer = words.answer
    beats_baseline = answer.finding("beats_baseline") is not None
    leading = []
    if beats_baseline:
        leading = [words.plain_name(item.feature) for item in answer.importances if item.clear]
    cells = {
        "count": answer.data.n_rows,
        "n_features": len(answer.data.features),
        "model": capital(words.model()),
        "metric": capital(words.metric()),
        "estimate": words.score(answer.best.test[answer.metric]),
        "baseline": words.score(answer.models["baseline"].test[answer.metric]),
        "leading": words.term("words.comma").join(leading[:LEADING_FEATURES]),
    }
    sentence = words.term(
        "headline.answer",
        model=words.model(),
        metric=capital(words.metric()),
        held=words.held(),
        estimate=cells["estimate"],
        baseline=cells["baseline"],
    )
    return Headline(
        task=words.term(f"tasks.{answer.task}"),
        answer=sentence,
        subject=answer.target,
        details=[_setup(words), *left_out(words)],
        notes=list(_notes(answer)),
        table="models",
        cells=cells,
        beats_baseline=beats_baseline,
        losses=_losses(words),
    )


def _setup(words: PredictWords) -> str:
    answer = words.answer
    task = words.term(f"tasks.{answer.task}")
    if answer.positive is not None:
        task = words.term("headline.positive", task=task, label=words.quote(answer.positive))
    tested = words.term("headline.held_out", count=answer.split.n_test)
    if answer.split.scheme == "nested":
        tested = words.held()
    return words.term(
        "headline.setup",
        target=words.quote(answer.target),
        task=task,
        rows=answer.data.n_rows,
        features=len(answer.data.features),
        tested=tested,
        folds=answer.split.folds,
        seed=answer.split.seed,
    )


def _notes(answer: PredictAnswer) -> Iterator[str]:
    data = answer.data
    yield from reading_notes(data.preparation, data.used)
    if data.looks_ordinal:
        yield say(
            f"“{answer.target}” is taken as unordered classes. If they are grades, add --task ordinal.",
            f"“{answer.target}”被当作无序的类别。若它们是等级或评分，请加上 --task ordinal。",
        )
    if answer.prediction_preparation:
        for note in reading_notes(answer.prediction_preparation, data.features):
            yield say("Rows to predict: ", "待预测数据：") + note
    for mismatch in data.mismatches:
        yield mismatch_note(mismatch, data.column(mismatch.column))


def _losses(words: PredictWords) -> dict[str, float]:
    sign = 1 if words.answer.metric in ERROR_METRICS else -1
    losses = {}
    for name, model in words.answer.candidates.items():
        losses[words.general_name(name)] = sign * (model.cv_mean or 0)
    return losses
