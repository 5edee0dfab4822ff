"""A forecast's tables. `which` picks one of the drawn series."""

from collections.abc import Callable
from typing import Any

from reportgen.kinds.forecast.paper.words import ForecastWords
from reportgen.kinds.forecast.records import MOST_DRAWN, SeriesForecast
from reportgen.language.definitions import definitions
from reportgen.language.numbers import ABSENT
from reportgen.language.tables import Table
from reportgen.language.words import headings

# A longer horizon is shown at so many evenly spaced steps, the first and the last among them.
MOST_STEPS_SHOWN = 24


def _shown_steps(words: ForecastWords, key: str) -> tuple[list[int], str]:
    horizon, caption = (
        words.answer.horizon,
        words.term(f"tables.{key}", target=words.titled(words.answer.target)),
    )
    if horizon <= MOST_STEPS_SHOWN:
        return list(range(horizon)), caption
    stride = -(-(horizon - 1) // 9)
    steps = [*range(0, horizon - 1, stride), horizon - 1]
    return steps, words.term("tables.some_steps", caption=caption, count=len(steps), total=horizon)


def _label(words: ForecastWords, series: SeriesForecast) -> str:
    return words.level(str(words.answer.by), series.by)


def forecast(words: ForecastWords, which: int = 0) -> Table:
    """One series' forecast with its interval."""
    answer, series = words.answer, words.answer.drawn[which]
    steps, caption = _shown_steps(words, "forecast")
    rows = []
    for step in steps:
        values = (series.forecast[step], series.lower[step], series.upper[step])
        cells = [words.amount(value, unit=False) for value in values]
        rows.append([words.time_cell(answer.times[step]), *cells])
    header = [words.time_title(), words.titled(answer.target), *headings(words, "lower", "upper")]
    return Table(words.of_group(caption, series.by), header, rows)


def forecasts(words: ForecastWords) -> Table | None:
    """The forecasts of a few series side by side."""
    answer = words.answer
    if not answer.by or len(answer.series) > MOST_DRAWN:
        return None
    steps, caption = _shown_steps(words, "forecasts")
    rows = []
    for step in steps:
        cells = [words.amount(series.forecast[step], unit=False) for series in answer.series]
        rows.append([words.time_cell(answer.times[step]), *cells])
    header = [words.time_title(), *(_label(words, series) for series in answer.series)]
    return Table(caption, header, rows)


def outcomes(words: ForecastWords) -> Table | None:
    """Each series' method, its errors and its mean forecast."""
    if not words.answer.by:
        return None
    numbers, rows = words.numbers, []
    for series in words.answer.ranked:
        cells: list[Any] = [ABSENT] * 3
        if series.backtest:
            scores = series.backtest.scores
            cells[:2] = [
                numbers.number(scores[name].rmse)
                for name in (series.method, series.backtest.baseline)
            ]
            if series.verdict in ("better", "unproven"):
                cells[2] = numbers.p_cell(series.backtest.p_better)
        mean = words.amount(series.mean_forecast, unit=False)
        rows.append([_label(words, series), mean, words.forecaster_name(series.method), *cells])
    keys = ("mean_forecast", "forecaster", "rmse", "baseline_rmse", "p_better")
    header = [words.plain_name(words.answer.by), *headings(words, *keys)]
    return Table(words.term("tables.outcomes"), header, rows)


def patterns(words: ForecastWords) -> Table | None:
    """The highest and the lowest place of each season that a test shows."""
    rows = []
    for series in words.answer.ranked if words.answer.by else ():
        for season in series.shown_seasons:
            cells = [
                words.term(
                    "words.with_unit",
                    name=words.place_name(season, position),
                    unit=words.effect_size(series, season.effects[position]),
                )
                for position in (season.highest, season.lowest)
            ]
            rows.append([_label(words, series), *cells, words.numbers.p_cell(season.p)])
    header = [
        words.plain_name(str(words.answer.by)),
        *headings(words, "highest", "lowest", "p_better"),
    ]
    return Table(words.term("tables.patterns"), header, rows) if rows else None


def backtest(words: ForecastWords, which: int = 0) -> Table | None:
    """Each method's errors, the least first."""
    series, numbers = words.answer.drawn[which], words.numbers
    if series.backtest is None:
        return None
    rows = []
    for name, score in sorted(series.backtest.scores.items(), key=lambda item: item[1].rmse):
        errors = numbers.number(score.rmse), numbers.number(score.mae), numbers.percent(score.mape)
        rows.append([words.forecaster_name(name), *errors])
    caption = words.of_group(words.term("tables.backtest"), series.by)
    return Table(caption, headings(words, "forecaster", "rmse", "mae", "mape"), rows)


def variants(words: ForecastWords, which: int = 0) -> Table | None:
    """The mean forecast when it is made otherwise."""
    series = words.answer.drawn[which]
    rows = []
    for variant in series.variants:
        is_inside = words.term("labels.inside" if variant.is_inside else "labels.outside")
        rows.append(
            [words.variant_name(variant), words.amount(variant.mean, unit=False), is_inside]
        )
    caption = words.of_group(words.term("tables.variants"), series.by)
    header = headings(words, "variant", "mean_forecast", "within_interval")
    return Table(caption, header, rows) if rows else None


OF_EACH_SERIES = (forecast, backtest, variants)
TABLES: dict[str, Callable[..., Table | None]] = {
    table.__name__: table for table in (definitions, forecasts, outcomes, patterns, *OF_EACH_SERIES)
}
