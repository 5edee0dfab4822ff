"""Joins the search for the best inputs to the product. The analysis is imported on use."""

from functools import partial
from typing import TYPE_CHECKING, Any

from reportgen.kinds.optimize.findings import judge
from reportgen.kinds.optimize.paper import FIGURES, TABLES, OptimizeWords
from reportgen.kinds.optimize.records import OptimizeAnswer
from reportgen.kinds.optimize.settings import OptimizeQuestion
from reportgen.kinds.protocol import Headline, Kind, Script, Sheet, SupportingFile, answer_rows
from reportgen.results.answer import Finding
from reportgen.running.run import Run
from reportgen.settings.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.kinds.optimize.planning import Plan


class Optimize(Kind[OptimizeQuestion, "Plan", OptimizeAnswer, OptimizeWords]):
    """Which inputs give the best outcome?"""

    name = "optimize"
    settings = OptimizeQuestion
    record = OptimizeAnswer
    words = OptimizeWords
    sections = ("optimum",)
    tables = TABLES
    figures = FIGURES

    def plan(self, question: OptimizeQuestion, workspace: Workspace) -> Plan:
        from reportgen.kinds.optimize.planning import make_plan

        return make_plan(question, workspace)

    def answer(self, plan: Plan, run: Run) -> OptimizeAnswer:
        from reportgen.kinds.optimize.analysis import analyse

        return analyse(plan)

    def findings(self, answer: OptimizeAnswer) -> list[Finding]:
        return judge(answer)

    def method(self, words: OptimizeWords) -> str:
        return words.term("headline.method")

    def uses_models(self, answer: OptimizeAnswer) -> list[int]:
        return [model.position for model in answer.models]

    def headline(self, words: OptimizeWords) -> Headline:
        answer = words.answer
        number = words.numbers.number
        sentence = words.term("headline.none")
        if answer.optimum:
            value = number(answer.optimum.objectives[0])
            settings = words.settings(answer.optimum.settings)
            key = "headline.cut" if answer.objectives[0].is_cut(answer.optimum) else "headline.one"
            if answer.measured:
                key, value = "headline.measured", number(answer.measured.objectives[0])
            sentence = words.term(key, settings=settings, goal=words.goal(), value=value)
        elif answer.points:
            values = {"before": number(answer.mean_before), "after": number(answer.mean_after)}
            counts = {"count": len(answer.points), "total": answer.n_problems}
            sentence = words.term("headline.each", goal=words.goal(), **values, **counts)
        return Headline(
            words.term("headline.task"),
            sentence,
            table="optimum",
            cells={"count": answer.data.n_rows},
        )

    def files(self, answer: OptimizeAnswer) -> list[SupportingFile]:
        if not answer.points:
            return []
        script = Script("reproduce.py", "code/optimize/reproduce.py.j2")
        return [script, Sheet("optimum.csv", partial(_optimum_rows, answer))]


def _optimum_rows(answer: OptimizeAnswer) -> list[Any]:
    points = answer.points
    inputs: dict[str, list[Any]] = {}
    if answer.n_problems:
        inputs[answer.label_column or "row"] = [point.label for point in points]
    for item in answer.varied:
        inputs[item.name] = [point.settings[item.name] for point in points]
    results = {
        model.name: [point.predictions[model.name] for point in points] for model in answer.models
    }
    for place, key in enumerate(("objective", "objective_2")[: len(answer.objectives)]):
        results[key] = [point.objectives[place] for point in points]
    if answer.n_problems:
        results["objective_before"] = [point.before or 0.0 for point in points]
    return answer_rows(inputs, results)


KIND = Optimize()
