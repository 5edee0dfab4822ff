"""The steps of a forecast: each series is described, backtested, forecast and checked on its own."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from statsmodels.tsa.stattools import acf

from reportgen.kinds.forecast.calendars import timeline_of
from reportgen.kinds.forecast.describing import (
    level_fields,
    recent_mean,
    seasons_of,
    stationarity_of,
)
from reportgen.kinds.forecast.histories import LEAST_VALUES, History
from reportgen.kinds.forecast.planning import Plan
from reportgen.kinds.forecast.portable.competing import (
    BASELINE_METHODS,
    Contest,
    best_baseline,
    contest_on,
    lead_needed,
    lineup_for,
)
from reportgen.kinds.forecast.portable.diagnosing import can_be_tested, ljung_box
from reportgen.kinds.forecast.portable.forecasting import Forecaster, Lineup, certain_zeros
from reportgen.kinds.forecast.portable.seasons import SEASON_LEVEL, Almanac
from reportgen.kinds.forecast.portable.timeline import almanac_of
from reportgen.kinds.forecast.portable.treating import spikes_in
from reportgen.kinds.forecast.records import (
    MANY_GAPS,
    MOST_DRAWN,
    Backtested,
    Drawing,
    ForecastAnswer,
    MethodScore,
    Residuals,
    SeriesForecast,
    Variant,
    VariantKind,
)
from reportgen.running.run import Run

# The last value is odd if it missed its forecast by so many times the largest usual error.
ODD_MISS = 2.5
# What the fitted dynamics take from the degrees of freedom of the residuals' test.
N_DYNAMICS = 2
# What one series needs of the answer's fields.
SHARED = ("calendar", "periods", "wanted", "bounds", "is_share", "end_step", "times")


def analyse(plan: Plan, run: Run, n_reports: int) -> ForecastAnswer:
    """Progress is reported so many times, however many series there are."""
    sizes = [-abs(recent_mean(history.values)) for history in plan.histories]
    drawn = np.argsort(sizes, kind="stable")[:MOST_DRAWN]
    shared = {key: plan.fields[key] for key in SHARED}
    tasks = [
        run.start(forecast_series, history, shared, place in drawn)
        for place, history in enumerate(plan.histories)
    ]
    series = []
    for part in np.array_split(np.arange(len(tasks)), n_reports):
        series += run.gather([tasks[place] for place in part])
        run.report("fit")
    return ForecastAnswer(**plan.fields, season_level=SEASON_LEVEL, series=series)


def forecast_series(history: History, shared: dict[str, Any], is_drawn: bool) -> SeriesForecast:
    """A series that ends early is forecast over the missing steps too, and those are then cut off."""
    values, calendar, n_asked = history.values, shared["calendar"], len(shared["times"])
    steps = np.arange(history.first_step, shared["end_step"] + n_asked)
    times = timeline_of(calendar).times(steps)
    almanac = almanac_of(times, shared["periods"], calendar.cycle, history.columns)
    fields = level_fields(history, times, almanac)
    if np.nanmin(values) == np.nanmax(values):
        fields |= {"forecast": [values[-1]] * n_asked, "is_constant": True}
        fields |= dict.fromkeys(("lower", "upper"), [None] * n_asked)
        return SeriesForecast(**fields, drawing=_drawing(values, times, None) if is_drawn else None)

    horizon = len(steps) - len(values)
    methods, weights = lineup_for(len(values), horizon, almanac.periods, shared["wanted"])
    lineup = Lineup(methods, weights, horizon, shared["bounds"], shared["is_share"])
    # A rough fit is no fault here: the backtest judges each method by its forecasts.
    with warnings.catch_warnings(action="ignore"):
        contest = contest_on(values, almanac, lineup, shared["wanted"])
        treatment = contest.forecaster.treatment
        fields |= _forecast_fields(contest, n_asked)
        spikes = spikes_in(treatment.remainder(values), treatment.period)
        # Filled gaps would make neighbours alike.
        if fields["n_gaps"] <= MANY_GAPS * len(values):
            fields["stationarity"] = stationarity_of(treatment.series(values), treatment.period)
            fields["residuals"] = _residuals(contest)
        return SeriesForecast(
            **fields,
            spikes=list(zip(times[spikes], values[spikes], strict=True)),
            events=times[treatment.events].tolist(),
            is_last_odd=_is_last_odd(values, contest),
            n_certain_zeros=np.sum(
                certain_zeros(values, treatment.period, horizon)[-n_asked:]
                & (np.array(fields["forecast"]) == 0)
            ),
            seasons=seasons_of(values, times, almanac, treatment, calendar),
            effects=treatment.coefficients[: history.columns.shape[1]].tolist(),
            backtest=_backtested(contest, times),
            variants=_variants(values, almanac, contest, n_asked) if is_drawn else [],
            drawing=_drawing(values, times, contest) if is_drawn else None,
        )


def _forecast_fields(contest: Contest, n_asked: int) -> dict[str, Any]:
    forecast, treatment = contest.forecasts[contest.method], contest.forecaster.treatment
    lower, upper = forecast.interval(contest.widening)[:, -n_asked:]
    floor, ceiling = (end if np.isfinite(end) else None for end in forecast.bounds)
    return {
        "is_logged": treatment.least is not None,
        "period": treatment.period,
        "has_cycle": treatment.has_cycle,
        "default": contest.default,
        "method": contest.method,
        "reason": contest.reason,
        "weights": contest.forecaster.lineup.weights,
        "parameters": {name: each.parameters for name, each in contest.forecasts.items()},
        "widening": contest.widening,
        "floor": floor,
        "ceiling": ceiling,
        "forecast": forecast.points[-n_asked:].tolist(),
        "lower": lower.tolist(),
        "upper": upper.tolist(),
    }


def _is_last_odd(values: np.ndarray, contest: Contest) -> bool:
    """It missed its forecast by far, or it is a fraction of any recent value, as a part of a month is."""
    *usual, last = np.abs(contest.forecasts[contest.default].residuals[-60:])
    recent = values[~np.isnan(values)][-14:-1]
    if len(usual) < 10:
        return False
    is_fraction = 0 <= values[-1] < recent.min() / 3
    return bool(is_fraction or last > ODD_MISS * np.quantile(usual, 0.95) > 1e-6 * last)


def _residuals(contest: Contest) -> Residuals | None:
    residuals = contest.forecasts[contest.method].residuals
    if not can_be_tested(residuals):
        return None
    n_fitted = 0 if contest.method in BASELINE_METHODS else N_DYNAMICS
    n_lags, p = ljung_box(residuals, contest.forecaster.treatment.period, n_fitted)
    return Residuals(n_lags=n_lags, p=p)


def _backtested(contest: Contest, times: np.ndarray) -> Backtested | None:
    backtest = contest.backtest
    if backtest is None:
        return None
    scores = {}
    for name in backtest.points:
        sizes = np.abs(backtest.errors(name))
        mape = np.nanmean(sizes / backtest.actual) if np.nanmin(backtest.actual) > 0 else None
        scores[name] = MethodScore(rmse=backtest.rmse(name), mae=np.nanmean(sizes), mape=mape)
    misses = backtest.known_misses(contest.method)
    return Backtested(
        n_origins=len(backtest.origins),
        first_time=times[backtest.origins[0]],
        n_ahead=backtest.actual.shape[1],
        n_values=len(misses),
        scores=scores,
        baseline=best_baseline(backtest),
        lead_needed=lead_needed(backtest),
        p_better=contest.p_better,
        coverage=np.mean(misses <= 1),
    )


def _variants(
    values: np.ndarray, almanac: Almanac, contest: Contest, n_asked: int
) -> list[Variant]:
    """The other fitted methods, and the same method on less of the history."""
    method, lineup = contest.method, contest.forecaster.lineup
    others = [name for name in lineup.methods if name not in (method, *BASELINE_METHODS)]
    found: list[tuple[VariantKind, str, np.ndarray]] = []
    found += [("method", name, contest.forecasts[name].points) for name in others]
    known = np.flatnonzero(~np.isnan(values)).tolist()
    least = 2 * LEAST_VALUES if lineup.weights else LEAST_VALUES
    parts: dict[VariantKind, list[int]] = {
        "without_last": known[:-1],
        "later_half": known[len(known) // 2 :],
    }
    for kind, kept in parts.items():
        if len(kept) >= least:
            history = values[kept[0] : kept[-1] + 1]
            horizon = lineup.horizon + len(values) - 1 - kept[-1]
            needed = [method, *lineup.weights]
            own = replace(lineup, horizon=horizon, methods=list(dict.fromkeys(needed)))
            forecaster = Forecaster(history, almanac.since(kept[0]), own)
            found.append((kind, method, forecaster.forecasts(history, horizon)[method].points))
    lower, upper = contest.forecasts[method].interval(contest.widening)[:, -n_asked:]
    variants = []
    for kind, name, points in found:
        points = points[-n_asked:]
        is_inside = np.allclose(points, points.clip(lower, upper), rtol=1e-6, atol=0)
        variants.append(Variant(kind=kind, method=name, mean=points.mean(), is_inside=is_inside))
    return variants


def _drawing(values: np.ndarray, times: np.ndarray, contest: Contest | None) -> Drawing:
    replayed, correlations, residuals = np.zeros(0), np.zeros(0), np.zeros(0)
    if contest and contest.backtest:
        origins = contest.backtest.origins
        replayed = np.full(len(values) - origins[0], np.nan)
        for origin, points in zip(origins, contest.backtest.points[contest.method], strict=True):
            later = replayed[origin - origins[0] :]
            later[: len(points)] = points[: len(later)]
    if contest and can_be_tested(contest.forecasts[contest.method].residuals):
        residuals = contest.forecasts[contest.method].residuals
        correlations = acf(residuals, nlags=min(24, len(residuals) // 4))[1:]
    return Drawing(
        times=times[: len(values)].tolist(),
        values=_with_nulls(values),
        replayed=_with_nulls(replayed),
        correlations=correlations.tolist(),
        n_residuals=len(residuals),
    )


def _with_nulls(values: np.ndarray) -> list[float | None]:
    return [None if np.isnan(value) else value for value in values.tolist()]
