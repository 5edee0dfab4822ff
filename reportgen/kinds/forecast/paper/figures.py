"""A forecast's figures. `which` picks one of the drawn series."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from reportgen.figures.charts import Bars, Chart, Plot, Series, bar_height
from reportgen.kinds.forecast.paper.words import ForecastWords
from reportgen.kinds.forecast.records import MANY_GAPS, Drawing, Season, SeriesForecast

# Beside a long history, the forecast is drawn with only its last part.
HORIZONS_SHOWN = 3
LEAST_STEPS_SHOWN = 40
MOST_MARKED = 30
MOST_BARS = 12


def _curve(label: str, times: Sequence[float], values: Sequence[float | None]) -> Series:
    """A gap breaks the line, so among many gaps a value needs a marker to be seen."""
    known = [math.nan if value is None else value for value in values]
    is_marked = len(times) <= MOST_MARKED or values.count(None) > MANY_GAPS * len(values)
    return Series(label, times, known, "marked" if is_marked else "solid")


def _over_time(words: ForecastWords, curves: list[Series]) -> Plot:
    calendar = words.answer.calendar
    plot = Plot("", words.titled(words.answer.target), curves, "date")
    if calendar.axis != "number":
        return plot
    is_whole = calendar.tick % 1 == 0
    return replace(plot, x_label=words.time_title(), x_scale="whole" if is_whole else "linear")


def _ahead(words: ForecastWords, series: SeriesForecast, drawing: Drawing) -> Plot:
    times = words.answer.times
    n_shown = max(HORIZONS_SHOWN * len(times), LEAST_STEPS_SHOWN)
    curves = [
        _curve(words.term("labels.actual"), drawing.times[-n_shown:], drawing.values[-n_shown:]),
        _curve(words.term("labels.forecast"), times, series.forecast),
    ]
    if len(times) > 2:
        curves[1] = replace(curves[1], style=curves[0].style)
    if not series.is_constant:
        # The band opens from the last value, so that a single step has one too.
        edge = [series.last_time, *times, *reversed(times)]
        ends = [series.last_value, *series.lower, *reversed(series.upper)]
        label = words.term("labels.prediction_interval")
        curves.append(Series(label, edge, [end or 0 for end in ends], "band"))
    return _over_time(words, curves)


def history(words: ForecastWords, which: int = 0) -> Chart | None:
    """The whole series, where the forecast's figure shows only its end."""
    series = words.answer.drawn[which]
    n_shown = max(HORIZONS_SHOWN * words.answer.horizon, LEAST_STEPS_SHOWN)
    if series.drawing is None or series.n_steps <= n_shown:
        return None
    plot = _over_time(words, [_curve("", series.drawing.times, series.drawing.values)])
    return Chart(words.of_group(words.term("figures.history"), series.by), [plot], height=1.8)


def outlook(words: ForecastWords) -> Chart:
    """The forecast of each drawn series, with its interval."""
    answer = words.answer
    plots = [_ahead(words, series, series.drawing) for series in answer.drawn if series.drawing]
    if not answer.by:
        return Chart(words.term("figures.outlook"), [replace(plots[0], legend="beside")], 2.1)
    panels = []
    for plot, series in zip(plots, answer.drawn, strict=True):
        unnamed = [replace(curve, label="") for curve in plot.series]
        title = words.level(answer.by, series.by)
        panels.append(replace(plot, series=unnamed, title=title, y_label=""))
    caption = words.term("figures.outlooks", target=words.titled(answer.target))
    return Chart(caption, panels, height=1.5, columns=3 if len(panels) == 3 else 2)


def seasons(words: ForecastWords, which: int = 0) -> Chart | None:
    """The effect of each place in the seasons that a test shows."""
    series = words.answer.drawn[which]
    if not series.shown_seasons:
        return None
    panels = [_season_panel(words, series, season) for season in series.shown_seasons]
    n_bars = max(len(panel.labels) if isinstance(panel, Bars) else 5 for panel in panels)
    caption = words.of_group(words.term("figures.seasons"), series.by)
    return Chart(caption, panels, 0.75 * bar_height(n_bars) + 0.1, 0.55 if len(panels) == 1 else 1)


def _season_panel(words: ForecastWords, series: SeriesForecast, season: Season) -> Bars | Plot:
    label, n_places = words.term("labels.season_effect"), len(season.effects)
    if n_places <= MOST_BARS:
        names = [words.place_name(season, position) for position in range(n_places)]
        return Bars(label, names, season.effects, percent=series.is_logged)
    if season.cycle == "hour":
        curve = Series("", [round(24 * (time % 1), 6) for time in season.places], season.effects)
        return Plot("", label, [curve], "clock", series.is_logged)
    curve = Series("", range(1, n_places + 1), season.effects)
    return Plot(words.term("labels.place"), label, [curve], "whole", series.is_logged)


def replay(words: ForecastWords, which: int = 0) -> Chart | None:
    """The backtest's forecasts beside what happened, and the autocorrelation of the residuals."""
    series = words.answer.drawn[which]
    drawing = series.drawing
    if drawing is None or not series.is_tested:
        return None
    n = len(drawing.replayed)
    curves = [
        _curve(words.term("labels.actual"), drawing.times[-n:], drawing.values[-n:]),
        _curve(words.term("labels.forecast"), drawing.times[-n:], drawing.replayed),
    ]
    caption = words.of_group(words.term("figures.replay"), series.by)
    return Chart(caption, [replace(_over_time(words, curves), legend="beside")], height=1.8)


def residual_correlations(words: ForecastWords, which: int = 0) -> Chart | None:
    """The residuals' autocorrelation, between the bounds of chance."""
    series = words.answer.drawn[which]
    if series.drawing is None or not series.drawing.correlations:
        return None
    values = series.drawing.correlations
    bound = 1.96 / math.sqrt(series.drawing.n_residuals)
    curves = [Series("", range(1, len(values) + 1), values)]
    curves += [Series("", [1, len(values)], [end, end], "guide") for end in (-bound, bound)]
    plot = Plot(words.term("labels.lag"), words.term("labels.autocorrelation"), curves, "whole")
    caption = words.of_group(words.term("figures.residual_correlations"), series.by)
    return Chart(caption, [plot], height=1.6, share=0.6)


OF_EACH_SERIES = (history, seasons, replay, residual_correlations)
FIGURES: dict[str, Callable[..., Chart | None]] = {
    figure.__name__: figure for figure in (outlook, *OF_EACH_SERIES)
}
