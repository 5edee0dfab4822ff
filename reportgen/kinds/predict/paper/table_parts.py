"""What the built-in tables are made of: headings, ranges and a caption."""

from typing import Any

from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.language.numbers import Number
from reportgen.language.tables import Table


def headings(words: PredictWords, *keys: str) -> list[str]:
    """These entries of [labels] in terms.toml."""
    return [words.term(f"labels.{key}") for key in keys]


def held_out_heading(words: PredictWords) -> str:
    """What held-out scores are called: those of the test set, or of nested cross-validation."""
    return words.term("labels.nested" if words.answer.split.scheme == "nested" else "labels.test")


def span(words: PredictWords, low: str, high: str) -> Number:
    """Two printed numbers as a range."""
    return Number(words.term("words.span", low=low, high=high))


def captioned(
    words: PredictWords,
    name: str,
    header: list[str],
    rows: list[list[Any]],
    model: str | None = None,
    total: int | None = None,
) -> Table | None:
    """The rows under their caption from [tables]; None if there are none.

    A caption may name a model, which is the chosen one unless `model` is given.
    """
    if not rows:
        return None
    caption = words.term(
        f"tables.{name}", model=words.model(model), metric=words.metric(), held=words.held()
    )
    return Table(caption, header, rows, total)
