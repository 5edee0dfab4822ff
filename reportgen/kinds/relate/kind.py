"""Joins tests of relations to the product. Rendering imports this, so the analysis comes on use."""

from functools import partial
from typing import TYPE_CHECKING, Any

from reportgen.kinds.protocol import Headline, Kind, Script, Sheet, SupportingFile, versions_of
from reportgen.kinds.relate.findings import judge
from reportgen.kinds.relate.paper.figures import FIGURES
from reportgen.kinds.relate.paper.tables import TABLES
from reportgen.kinds.relate.paper.words import RelateWords
from reportgen.kinds.relate.records import RelateAnswer
from reportgen.kinds.relate.settings import RelateQuestion
from reportgen.language.brief import left_out
from reportgen.language.notes import reading_notes
from reportgen.results.answer import Finding
from reportgen.running.run import Run
from reportgen.settings.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.kinds.relate.columns import Plan

LEADING_TESTS = 3
SHEET_COLUMNS = (
    *("a", "b", "by", "test", "n", "statistic", "p", "p_adjusted"),
    *("measure", "effect", "low", "high", "counts_as"),
)


class Relate(Kind[RelateQuestion, "Plan", RelateAnswer, RelateWords]):
    """Is this tied to that, and how strongly?"""

    name = "relate"
    settings = RelateQuestion
    record = RelateAnswer
    words = RelateWords
    sections = ("data", "relations")
    tables = TABLES
    figures = FIGURES

    def plan(self, question: RelateQuestion, workspace: Workspace) -> Plan:
        from reportgen.kinds.relate.columns import make_plan

        return make_plan(question, workspace)

    def answer(self, plan: Plan, run: Run) -> RelateAnswer:
        from reportgen.kinds.relate.analysis import analyse

        return analyse(plan)

    def findings(self, answer: RelateAnswer) -> list[Finding]:
        return judge(answer)

    def method(self, words: RelateWords) -> str:
        tests = dict.fromkeys(test.test for test in words.answer.tests)
        return words.term("words.comma").join(map(words.test_name, list(tests)[:2]))

    def headline(self, words: RelateWords) -> Headline:
        answer = words.answer
        data = answer.data
        leading = []
        for test in answer.significant[:LEADING_TESTS]:
            pair = words.pair(test.a, test.b, test.by)
            leading.append(f"{pair} ({words.effect(test)}, {words.adjusted_p(test)})")
        key = "found" if leading else "none" if answer.pair_tests else "untested"
        if answer.distributions:
            key = "described"
        sentence = words.term(
            f"headline.{key}",
            count=len(answer.significant),
            total=len(answer.pair_tests),
            leading=words.term("words.semicolon").join(leading),
        )
        return Headline(
            task=words.term("headline.task"),
            answer=sentence,
            subject=answer.target,
            details=left_out(words),
            notes=list(reading_notes(data.preparation, data.used)),
            table="tests"
            if answer.pair_tests
            else "distribution"
            if answer.distributions
            else None,
            cells={"count": data.n_rows, "n_features": len(data.features)},
        )

    def versions(self, answer: RelateAnswer) -> dict[str, str]:
        return versions_of("scipy", "pandas", "numpy")

    def files(self, answer: RelateAnswer) -> list[SupportingFile]:
        script = Script("reproduce.py", "code/relate/reproduce.py.j2")
        return [script, Sheet("tests.csv", partial(_test_rows, answer))]


def _test_rows(answer: RelateAnswer) -> list[list[Any]]:
    """The last two columns let reproduce.py repeat each test."""
    rows: list[list[Any]] = [[*SHEET_COLUMNS, "types", "steps"]]
    for test in answer.tests:
        types = ["category" if name in test.categories else "number" for name in (test.a, test.b)]
        values = [getattr(test, key) for key in SHEET_COLUMNS]
        rows.append([*values, " ".join(types), " ".join(test.steps)])
    return rows


KIND = Relate()
