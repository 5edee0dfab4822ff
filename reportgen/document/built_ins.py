"""An answer's built-in tables and figures, by name."""

from collections.abc import Callable, Mapping
from typing import Any

from reportgen.errors import choose
from reportgen.figures.charts import Chart
from reportgen.kinds import kind_named
from reportgen.language.tables import Table
from reportgen.language.words import Words


def built_in_table(words: Words, name: str, most: int | None = None) -> Table | None:
    """None if the answer holds nothing for it. `all_NAME` lets an appendix show NAME again."""
    tables = kind_named(words.answer.kind).tables
    table = _build(tables, name.removeprefix("all_"), words, "table", "表格")
    if table is None:
        return None
    return table.shown(words, most)


def built_in_chart(words: Words, name: str) -> Chart | None:
    """None if the answer holds nothing for it."""
    return _build(kind_named(words.answer.kind).figures, name, words, "figure", "图")


def _build(
    makers: Mapping[str, Callable[..., Any]], name: str, words: Words, english: str, chinese: str
) -> Any:
    """Where an answer has several of one exhibit, the second is `NAME-2`."""
    base, _, number = name.partition("-")
    make = makers[choose(base, makers, english, chinese)]
    if number:
        return make(words, int(number) - 1)
    return make(words)


def all_tables(words: Words) -> dict[str, Table]:
    """Every table that the answer can fill, in full."""
    tables = {}
    for name in [*kind_named(words.answer.kind).tables, *_further(words, "tab:")]:
        table = built_in_table(words, name)
        if table is not None:
            tables[name] = table
    return tables


def all_charts(words: Words) -> dict[str, Chart]:
    """Every figure that the answer can fill."""
    charts = {}
    for name in [*kind_named(words.answer.kind).figures, *_further(words, "fig:")]:
        chart = built_in_chart(words, name)
        if chart is not None:
            charts[name] = chart
    return charts


def _further(words: Words, prefix: str) -> list[str]:
    targets = kind_named(words.answer.kind).further_exhibits(words.answer)
    return [target.removeprefix(prefix) for target in targets if target.startswith(prefix)]
