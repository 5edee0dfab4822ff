"""Joins ranking to the product. Rendering imports this, so the analysis is imported on use."""

from functools import partial
from typing import TYPE_CHECKING, Any

from reportgen.kinds.protocol import (
    Headline,
    Kind,
    Script,
    Sheet,
    SupportingFile,
    answer_rows,
    constants_of,
    of_later_groups,
    versions_of,
)
from reportgen.kinds.rank import records
from reportgen.kinds.rank.findings import judge
from reportgen.kinds.rank.paper import FIGURES, OF_EACH_GROUP, TABLES, RankWords
from reportgen.kinds.rank.records import RankAnswer
from reportgen.kinds.rank.settings import RankQuestion
from reportgen.language.brief import left_out
from reportgen.language.notes import reading_notes
from reportgen.results.answer import Finding
from reportgen.running.run import Run
from reportgen.settings.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.kinds.rank.planning import Plan
    from reportgen.preparing.answered import AnsweredRows

MOST_TOLD_GROUPS = 5

CUTOFFS = constants_of(records)


class Rank(Kind[RankQuestion, "Plan", RankAnswer, RankWords]):
    """Which is best?"""

    name = "rank"
    settings = RankQuestion
    record = RankAnswer
    words = RankWords
    sections = ("data", "ranks")
    tables = TABLES
    figures = FIGURES
    cutoffs = CUTOFFS
    answers_rows = True

    def plan(self, question: RankQuestion, workspace: Workspace) -> Plan:
        from reportgen.kinds.rank.planning import make_plan

        return make_plan(question, workspace)

    def answer(self, plan: Plan, run: Run) -> RankAnswer:
        from reportgen.kinds.rank.analysis import analyse

        return analyse(plan)

    def rows(self, plan: Plan, answer: RankAnswer, run: Run) -> AnsweredRows:
        columns = _columns(answer)
        del columns["rank_low"], columns["rank_high"]
        return plan.items.answered(list(answer.better), columns)

    def findings(self, answer: RankAnswer) -> list[Finding]:
        return judge(answer)

    def method(self, words: RankWords) -> str:
        return f"{words.weighting_name()} + TOPSIS"

    def headline(self, words: RankWords) -> Headline:
        answer, data = words.answer, words.answer.data
        sentences = []
        for ranking in answer.rankings[:MOST_TOLD_GROUPS]:
            sentence = words.term(
                "headline.best",
                count=len(ranking.places),
                names=words.some_rows(ranking.leading_rows),
                score=words.closeness(ranking.places[0].score),
            )
            sentences.append(f"{words.by_name(ranking.by)}: {sentence}" if answer.by else sentence)
        return Headline(
            task=words.term("headline.task"),
            answer=" ".join(sentences),
            details=left_out(words),
            notes=list(reading_notes(data.preparation, data.used)),
            table="winners" if answer.by else "ranking",
            cells={
                "count": data.n_rows,
                "n_features": len(answer.better),
                "model": "TOPSIS",
                "leading": words.plain_name(answer.rankings[0].heaviest),
            },
        )

    def versions(self, answer: RankAnswer) -> dict[str, str]:
        return versions_of("scipy", "pandas", "numpy")

    def files(self, answer: RankAnswer) -> list[SupportingFile]:
        script = Script("reproduce.py", "code/rank/reproduce.py.j2")
        return [script, Sheet("ranking.csv", partial(_sheet_rows, answer))]

    def further_exhibits(self, answer: RankAnswer) -> list[str]:
        tables = [f"tab:{table.__name__}" for table in OF_EACH_GROUP]
        figures = [f"fig:{name}" for name in FIGURES]
        return of_later_groups(tables + figures, len(answer.rankings))


def _columns(answer: RankAnswer) -> dict[str, list[Any]]:
    """The answer for each row, in the table's order."""
    fields = {
        "score": "score",
        "rank": "rank",
        "grade": "grade",
        "rank_low": "low",
        "rank_high": "high",
    }
    if not answer.rankings[0].bands:
        del fields["grade"]
    columns: dict[str, list[Any]] = {name: [None] * answer.data.n_rows for name in fields}
    for ranking in answer.rankings:
        for place in ranking.places:
            for name, field in fields.items():
                columns[name][place.position] = getattr(place, field)
    return columns


def _sheet_rows(answer: RankAnswer) -> list[Any]:
    """From the best down, group by group, and then the rows without a rank."""
    header, *rows = answer_rows(answer.identifiers, _columns(answer))
    order = [place.position for ranking in answer.rankings for place in ranking.places]
    return [header, *(rows[position] for position in (*order, *answer.unranked_rows))]


KIND = Rank()
