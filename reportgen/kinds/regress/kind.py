"""Joins regression to the product. Rendering imports this, so the analysis is imported on use."""

from functools import partial
from typing import TYPE_CHECKING

from reportgen.kinds.protocol import (
    Headline,
    Kind,
    Script,
    Sheet,
    SupportingFile,
    answer_rows,
    versions_of,
)
from reportgen.kinds.regress.findings import judge
from reportgen.kinds.regress.paper.figures import FIGURES
from reportgen.kinds.regress.paper.tables import TABLES
from reportgen.kinds.regress.paper.words import RegressWords
from reportgen.kinds.regress.records import Coefficient, RegressAnswer
from reportgen.kinds.regress.settings import RegressQuestion
from reportgen.language.brief import left_out
from reportgen.language.notes import reading_notes
from reportgen.language.terms import capital
from reportgen.results.answer import Finding
from reportgen.running.run import Run
from reportgen.settings.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.kinds.regress.analysis import Regression
    from reportgen.preparing.answered import AnsweredRows
    from reportgen.preparing.row_models import RowModel

LEADING_TERMS = 3
MOST_PRINTED = 8


class Regress(Kind[RegressQuestion, "Regression", RegressAnswer, RegressWords]):
    """What is the equation?"""

    name = "regress"
    settings = RegressQuestion
    record = RegressAnswer
    words = RegressWords
    sections = ("data", "equation")
    tables = TABLES
    figures = FIGURES
    answers_rows = True

    def plan(self, question: RegressQuestion, workspace: Workspace) -> Regression:
        """A fit can be refused too, and takes little time, so it is made before other questions start."""
        from reportgen.kinds.regress.planning import make_plan

        plan = make_plan(question, workspace)
        from reportgen.kinds.regress.analysis import Regression

        return Regression.of(plan)

    def answer(self, plan: Regression, run: Run) -> RegressAnswer:
        return plan.answer()

    def rows(self, plan: Regression, answer: RegressAnswer, run: Run) -> AnsweredRows:
        return plan.rows(answer)

    def model(self, plan: Regression, answer: RegressAnswer, run: Run) -> RowModel:
        from reportgen.kinds.regress.row_model import row_model

        return row_model(plan.equations, plan.plan, answer)

    def findings(self, answer: RegressAnswer) -> list[Finding]:
        return judge(answer)

    def method(self, words: RegressWords) -> str:
        return words.model_name()

    def headline(self, words: RegressWords) -> Headline:
        answer = words.answer
        data = answer.data
        first = answer.first
        metric = first.metric
        terms = [words.term_label(first, test.term) for test in first.significant[:LEADING_TERMS]]
        cells = {
            "count": sum(item.n for item in answer.equations),
            "n_features": len(data.features),
        }
        fields = {
            "model": capital(words.model_name()),
            "metric": words.term(f"metrics.{metric}"),
            "estimate": words.score_of(metric, first.validated.get(metric)),
            "leading": words.term("words.comma").join(terms),
        }
        details = left_out(words)
        if answer.by:
            count = sum(bool(item.significant) for item in answer.equations)
            sentence = words.term(
                "headline.groups", total=len(answer.equations), count=count, **fields
            )
        else:
            fit = words.score_of(metric, first.fit[metric])
            sentence = words.term("headline.found" if terms else "headline.none", fit=fit, **fields)
            if len(first.regressors) <= MOST_PRINTED:
                symbols = [f"{symbol}: {meaning}" for symbol, meaning in words.legend(latex=False)]
                details += [words.equation_text(first), "; ".join(symbols)]
        return Headline(
            task=words.term("headline.task"),
            answer=sentence,
            subject=answer.target,
            details=details,
            notes=list(reading_notes(data.preparation, data.used)),
            table="equations" if answer.by else "coefficients",
            cells=cells if answer.by else cells | fields,
        )

    def versions(self, answer: RegressAnswer) -> dict[str, str]:
        libraries = ["scipy", "pandas", "numpy"]
        return (
            versions_of(*libraries)
            if answer.family == "linear"
            else versions_of("statsmodels", *libraries)
        )

    def files(self, answer: RegressAnswer) -> list[SupportingFile]:
        keys = list(Coefficient.model_fields)
        columns = {key: [getattr(item, key) for item in answer.coefficients] for key in keys}
        files: list[SupportingFile] = [
            Script("reproduce.py", "code/regress/reproduce.py.j2"),
            Sheet("coefficients.csv", partial(answer_rows, {}, columns)),
        ]
        if answer.predictions:
            rows = partial(answer_rows, answer.predictions.identifiers, answer.predictions.columns)
            files.append(Sheet("predictions.csv", rows))
        return files


KIND = Regress()
