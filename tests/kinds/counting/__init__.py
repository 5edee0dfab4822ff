"""A small kind that lives wholly in the tests: how often does each value of a column occur?"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from reportgen.figures.charts import Bars, Chart, bar_height
from reportgen.kinds import register
from reportgen.kinds.protocol import Headline, Kind, Script, Sheet
from reportgen.language.tables import Table
from reportgen.language.words import TableWords
from reportgen.portable.columns import as_labels
from reportgen.preparing.describe import describe_table
from reportgen.preparing.roles import assign_reasons
from reportgen.preparing.steps import prepare
from reportgen.reading.names import find_column
from reportgen.results.answer import Finding, TableAnswer
from reportgen.settings.base import About
from reportgen.settings.table import TableQuestion


class CountQuestion(TableQuestion):
    column: Annotated[str, About("The column to count.", "要计数的列。")]


class CountAnswer(TableAnswer):
    WARNINGS = ("lopsided",)

    kind: Literal["count"] = "count"
    column: str
    counts: dict[str, int]


@dataclass(frozen=True)
class CountWords(TableWords):
    def commonest(self):
        """The commonest value."""
        return self.quote(next(iter(self.answer.counts)))


def count(column):
    return as_labels(column).value_counts().to_dict()


def counts_table(words):
    return Table(words.term("tables.counts"), ["value", "rows"], rows_of(words.answer)[1:])


def counts_figure(words):
    counts = words.answer.counts
    bars = Bars("rows", list(counts), list(counts.values()))
    return Chart(words.term("tables.counts"), [bars], bar_height(len(counts)))


def rows_of(answer):
    return [["value", "rows"], *map(list, answer.counts.items())]


class Count(Kind):
    name = "count"
    settings = CountQuestion
    record = CountAnswer
    words = CountWords
    sections = ("counts",)
    templates = Path(__file__).with_name("templates")
    tables = {"counts": counts_table}  # noqa: RUF012
    figures = {"counts": counts_figure}  # noqa: RUF012

    def plan(self, question, workspace):
        prepared = prepare(question, workspace)
        facts = describe_table(prepared, assign_reasons(prepared, question)[0], question)
        return facts, prepared.frame[find_column(question.column, prepared.frame)]

    def answer(self, plan, run):
        facts, column = plan
        return CountAnswer(data=facts, column=column.name, counts=run.start(count, column).result())

    def findings(self, answer):
        share = max(answer.counts.values()) / sum(answer.counts.values())
        if share <= 0.4:
            return []
        return [Finding(code="lopsided", kind="weakness", evidence={"share": share})]

    def headline(self, words):
        cells = {"count": words.answer.data.n_rows}
        return Headline("counting", f"Commonest: {words.commonest()}.", table="counts", cells=cells)

    def files(self, answer):
        script = Script("reproduce.py", "code/count/reproduce.py.j2")
        return [script, Sheet("counts.csv", partial(rows_of, answer))]


register(Count())
