"""Joins forecasting to the product. Rendering imports this, so the analysis is imported on use."""

from functools import partial
from typing import TYPE_CHECKING, Any

from reportgen.kinds.forecast import records
from reportgen.kinds.forecast.findings import judge
from reportgen.kinds.forecast.paper import figures, tables
from reportgen.kinds.forecast.paper.words import ForecastWords
from reportgen.kinds.forecast.records import ForecastAnswer, SeriesForecast
from reportgen.kinds.forecast.settings import ForecastQuestion
from reportgen.kinds.forecast.times import forecast_columns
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
from reportgen.language.notes import reading_notes
from reportgen.results.answer import Finding
from reportgen.running.run import Run
from reportgen.settings.workspace import Workspace

if TYPE_CHECKING:
    from reportgen.kinds.forecast.planning import Plan
    from reportgen.preparing.answered import AnsweredRows

CUTOFFS = constants_of(records)
# How often the progress bar moves for a question with `by`.
N_REPORTS = 20


class Forecasting(Kind[ForecastQuestion, "Plan", ForecastAnswer, ForecastWords]):
    """What comes next?"""

    name = "forecast"
    settings = ForecastQuestion
    record = ForecastAnswer
    words = ForecastWords
    sections = ("data", "forecasts")
    tables = tables.TABLES
    figures = figures.FIGURES
    main_figures = ("outlook", "seasons")
    cutoffs = CUTOFFS
    answers_rows = True
    preload = ("reportgen.kinds.forecast.analysis",)

    def plan(self, question: ForecastQuestion, workspace: Workspace) -> Plan:
        from reportgen.kinds.forecast.planning import make_plan

        return make_plan(question, workspace)

    def n_steps(self, question: ForecastQuestion) -> int:
        return N_REPORTS if question.by else 1

    def answer(self, plan: Plan, run: Run) -> ForecastAnswer:
        from reportgen.kinds.forecast.analysis import analyse

        return analyse(plan, run, N_REPORTS if plan.examined.by else 1)

    def rows(self, plan: Plan, answer: ForecastAnswer, run: Run) -> AnsweredRows:
        from reportgen.kinds.forecast.handing_on import forecast_rows

        return forecast_rows(plan, answer)

    def findings(self, answer: ForecastAnswer) -> list[Finding]:
        return judge(answer)

    def method(self, words: ForecastWords) -> str:
        used = dict.fromkeys(series.method for series in words.answer.series)
        return words.forecaster_name(*used) if len(used) == 1 else words.term("headline.task")

    def headline(self, words: ForecastWords) -> Headline:
        answer, data = words.answer, words.answer.data
        sentences = [_sentence(words, series) for series in answer.drawn]
        if answer.by:
            n_better = len(answer.with_verdict("better"))
            sentences.append(
                words.term("headline.in_all", count=len(answer.series), better=n_better)
            )
        cells: dict[str, Any] = {"count": data.n_rows, "model": self.method(words)}
        first, losses = answer.series[0], {}
        if first.backtest and not answer.by:
            losses = {
                words.forecaster_name(name): score.rmse
                for name, score in first.backtest.scores.items()
            }
            cells["metric"] = words.term("labels.rmse")
            for key, method in (("estimate", first.method), ("baseline", first.backtest.baseline)):
                cells[key] = words.numbers.number(first.backtest.scores[method].rmse)
        is_tested = any(series.is_tested for series in answer.series)
        return Headline(
            task=words.term("headline.task"),
            answer=sentences[-1],
            details=sentences[:-1],
            subject=words.plain_name(answer.target),
            notes=list(reading_notes(data.preparation, data.used)),
            table="outcomes" if answer.by else "forecast",
            cells=cells,
            beats_baseline=not answer.finding("no_better_than_baseline") if is_tested else None,
            losses=losses,
        )

    def versions(self, answer: ForecastAnswer) -> dict[str, str]:
        return versions_of("scikit-learn", "statsmodels", "scipy", "pandas", "numpy")

    def files(self, answer: ForecastAnswer) -> list[SupportingFile]:
        script = Script("reproduce.py", "code/forecast/reproduce.py.j2")
        return [script, Sheet("forecast.csv", partial(_sheet_rows, answer))]

    def further_exhibits(self, answer: ForecastAnswer) -> list[str]:
        names = [f"tab:{table.__name__}" for table in tables.OF_EACH_SERIES]
        names += [f"fig:{figure.__name__}" for figure in figures.OF_EACH_SERIES]
        return of_later_groups(names, len(answer.drawn))


def _sentence(words: ForecastWords, series: SeriesForecast) -> str:
    sentence = words.term(
        "headline.constant" if series.is_constant else "headline.forecast",
        time=words.time_name(words.answer.times[-1]),
        value=words.amount(series.forecast[-1]),
        low=words.amount(series.lower[-1], unit=False),
        high=words.amount(series.upper[-1], unit=False),
        method=words.forecaster_name(series.method),
    )
    return f"{words.by_name(series.by)}: {sentence}" if words.answer.by else sentence


def _sheet_rows(answer: ForecastAnswer) -> list[Any]:
    return answer_rows(*forecast_columns(answer))


KIND = Forecasting()
