"""A forecast's record in results.json, and the cut-offs by which it is judged."""

from statistics import fmean
from typing import Any, Literal

from reportgen.results.answer import GroupedAnswer
from reportgen.results.preparation import Preparation
from reportgen.results.record import Record

# The level of the tests against the baseline, of stationarity and of the residuals.
SERIES_LEVEL = 0.05
# A backtest from fewer origins than this shows nothing.
LEAST_ORIGINS = 5
# From this share of zeros on, a forecast is a rate and no likely value.
MOSTLY_ZEROS = 0.5
MANY_GAPS = 0.1
# The methods' own intervals held too little of the backtest below this share.
POOR_COVERAGE = 0.7
# So many series, the largest, are drawn and checked for their sensitivity.
MOST_DRAWN = 6

Unit = Literal["year", "quarter", "month", "week", "day", "hour", "minute", "second", "step"]
Cycle = Literal["weekday", "month", "quarter", "hour", "place"]
VariantKind = Literal["method", "without_last", "later_half"]
SkipReason = Literal["too_short", "after_gap", "too_sparse", "ended"]


class Calendar(Record):
    """How the steps lie in time. Dates are days since 1970, or months since then."""

    axis: Literal["number", "day", "month"]
    start: float
    tick: float
    ticks_per_week: int = 1
    open_ticks: list[int] = [0]
    """Those of each week, or of each year of months, that are steps; counted from `start`."""
    day_of_month: int = 1
    unit: Unit
    size: int
    """A step is so many units long."""
    weekdays: list[int] = [0, 1, 2, 3, 4, 5, 6]
    """The open ones, from Monday."""
    period: int | None
    """The steps in a season; 1 for none, and null where it is searched for."""
    cycle: Literal["year", "week"] | None = None
    """A longer cycle, which is fitted by waves."""

    @property
    def timeline(self) -> dict[str, Any]:
        """The fields that turn times into steps and back."""
        names = {"axis", "start", "tick", "ticks_per_week", "open_ticks", "day_of_month"}
        return self.model_dump(include=names)

    @property
    def closed_weekdays(self) -> list[int]:
        """Those that are no steps."""
        return [weekday for weekday in range(7) if weekday not in self.weekdays]

    @property
    def closed_months(self) -> list[int]:
        """Those that are no steps, with 1 for January."""
        if self.axis != "month" or self.ticks_per_week == 1:
            return []
        return sorted(
            (int(self.start) + tick) % 12 + 1 for tick in range(12) if tick not in self.open_ticks
        )

    @property
    def has_closed_hours(self) -> bool:
        """Whether a part of each day is no step."""
        n_per_day = self.ticks_per_week // 7
        return n_per_day > 1 and len(self.open_ticks) < n_per_day * len(self.weekdays)


class Season(Record):
    """The effect of the weekday, the month or another place in a cycle."""

    cycle: Cycle
    p: float
    is_shown: bool
    places: list[float]
    """A time that stands for each place."""
    effects: list[float]
    """The distance from the moving average; a share of it where the series is logged."""

    @property
    def highest(self) -> int:
        """The position of the largest effect."""
        return self.effects.index(max(self.effects))

    @property
    def lowest(self) -> int:
        """The position of the smallest."""
        return self.effects.index(min(self.effects))


class Stationarity(Record):
    """ADF's null hypothesis is a unit root, and that of KPSS is stationarity."""

    adf_p: float
    kpss_p: float
    """From a table that runs from 0.01 to 0.1."""
    adf_p_of_changes: float

    @property
    def verdict(self) -> str:
        """stationary, wandering or unclear."""
        signs = (self.adf_p < SERIES_LEVEL) + (self.kpss_p >= SERIES_LEVEL)
        return ("wandering", "unclear", "stationary")[signs]


class MethodScore(Record):
    """A method's errors over all origins and steps of the backtest."""

    rmse: float
    mae: float
    mape: float | None
    """Null unless all actual values are positive."""


class Backtested(Record):
    """The forecasts from origins in the past."""

    n_origins: int
    first_time: float
    """Of the earliest value that was forecast."""
    n_ahead: int
    n_values: int
    scores: dict[str, MethodScore]
    baseline: str
    """The best of the baselines."""
    lead_needed: float
    """By what share a method's RMSE must lie below the default's to replace it."""
    p_better: float
    """That the method in use is no better than it."""
    coverage: float
    """The share of the values within that method's own 90% intervals."""

    @property
    def best(self) -> str:
        """The method with the least RMSE."""
        return min(self.scores, key=lambda name: self.scores[name].rmse)


class Residuals(Record):
    """The Ljung-Box test of the errors one step ahead."""

    n_lags: int
    p: float


class Variant(Record):
    """The forecast when it is made otherwise."""

    kind: VariantKind
    method: str
    mean: float
    is_inside: bool
    """Whether every step stays within the interval."""


class Drawing(Record):
    """What the figures show of one series."""

    times: list[float]
    values: list[float | None]
    replayed: list[float | None]
    """For the last of those times: the forecast from the backtest's latest origin before it."""
    correlations: list[float]
    """Of the residuals, from lag 1."""
    n_residuals: int


class SeriesForecast(Record):
    """The forecast of the one series, or of one value of `by`."""

    by: str | None
    first_step: int
    n_steps: int
    """From `first_step` to the last known value."""
    first_time: float
    last_time: float
    last_value: float
    n_gaps: int
    n_zero_filled: int
    n_dropped: int = 0
    """Older values that are not used."""
    gap_length: int = 0
    """Of the long gap before `first_step`, if that is why."""
    zero_share: float
    recent_mean: float
    """Of the last tenth."""
    n_compared: int
    compares_cycles: bool
    """Whether those steps are a whole year, or a whole week of hours."""
    early_mean: float
    late_mean: float
    """Of the first and the last `n_compared` steps."""
    is_constant: bool = False
    is_logged: bool = False
    spikes: list[tuple[float, float]] = []
    """The time and the value of each that the models leave out."""
    events: list[float] = []
    """The first time of each date that has a spike every year, and so an effect of its own."""
    period: int = 1
    """The season that the models have."""
    has_cycle: bool = False
    """Whether they have the calendar's longer cycle too."""
    seasons: list[Season] = []
    effects: list[float] = []
    """The coefficients of the answer's `known_terms`."""
    stationarity: Stationarity | None = None
    backtest: Backtested | None = None
    default: str = "naive"
    """The method that is used unless the backtest speaks against it."""
    method: str = "naive"
    reason: Literal["default", "asked", "clear_lead", "default_fails", "has_columns"] = "default"
    """Why that method. With has_columns, a better one could not use the known columns."""
    weights: dict[str, float] = {}
    parameters: dict[str, dict[str, float]] = {}
    residuals: Residuals | None = None
    is_last_odd: bool = False
    n_certain_zeros: int = 0
    """Steps that are forecast as 0, because they have long been 0."""
    widening: float = 1
    floor: float | None = None
    ceiling: float | None = None
    forecast: list[float]
    lower: list[float | None]
    upper: list[float | None]
    """Null for a constant."""
    variants: list[Variant] = []
    drawing: Drawing | None = None

    @property
    def mean_forecast(self) -> float:
        """Over the horizon."""
        return fmean(self.forecast)

    @property
    def is_tested(self) -> bool:
        """Whether the backtest has enough origins for a verdict."""
        return self.backtest is not None and self.backtest.n_origins >= LEAST_ORIGINS

    @property
    def lead(self) -> float:
        """By what share the method's RMSE lies below the best baseline's."""
        if self.backtest is None:
            return 0
        scores = self.backtest.scores
        of_baseline = scores[self.backtest.baseline].rmse
        return 1 - scores[self.method].rmse / of_baseline if of_baseline else 0

    @property
    def beats_baseline(self) -> bool:
        """Whether its error is lower, and significantly so."""
        return bool(
            self.is_tested
            and self.backtest
            and self.backtest.p_better < SERIES_LEVEL
            and self.lead > 0
        )

    @property
    def verdict(self) -> str:
        """constant, untested, better, unproven, baseline or worse."""
        if self.is_constant or not self.is_tested or self.backtest is None:
            return "constant" if self.is_constant else "untested"
        if self.method == self.backtest.baseline:
            return "baseline"
        return "better" if self.beats_baseline else "unproven" if self.lead > 0 else "worse"

    @property
    def is_picked(self) -> bool:
        """Whether the backtest put a model in the default's place."""
        return self.reason in ("clear_lead", "default_fails") and self.verdict != "baseline"

    @property
    def limit_reached(self) -> float | None:
        """The bound at which the forecast itself is cut off, unless the series has been 0 before."""
        if self.ceiling in self.forecast:
            return self.ceiling
        return self.floor if self.floor in self.forecast and not self.zero_share else None

    @property
    def is_mostly_zeros(self) -> bool:
        """Whether most steps are 0, and some are not."""
        return self.zero_share >= MOSTLY_ZEROS and not self.is_constant

    @property
    def shown_seasons(self) -> list[Season]:
        """Those that pass their test."""
        return [season for season in self.seasons if season.is_shown]

    @property
    def has_effects(self) -> bool:
        """Whether the models have a season, a longer cycle or known columns."""
        return self.period > 1 or self.has_cycle or bool(self.effects or self.events)

    @property
    def is_treated(self) -> bool:
        """Whether the models see something else than the target itself."""
        return self.is_logged or self.has_cycle or bool(self.effects or self.events)

    @property
    def uses_models(self) -> bool:
        """Whether the method works on that; the others take the history as it is."""
        return self.method not in ("naive", "seasonal_naive", "mean", "grey")


class ForecastAnswer(GroupedAnswer):
    """Everything that was computed for one forecast."""

    WARNINGS = (
        *("no_better_than_baseline", "untested_forecast", "beyond_history", "constant_series"),
        *("mostly_zeros", "long_gap", "many_gaps", "odd_last_value", "series_skipped"),
        *("reaches_limit", "spikes_left_out", "grey_model_unfit"),
    )

    kind: Literal["forecast"] = "forecast"
    target: str
    time: list[str]
    """Its columns; none if the rows' order is the time."""
    months_per_step: int
    """3 where the second of those is a quarter."""
    calendar: Calendar
    periods: list[int]
    """The lengths of season that were tried."""
    repeats: Literal["sum", "mean"] | None
    gaps: Literal["missing", "zero", "zero_if_open"]
    is_total: bool
    """Whether the target is a sum or a count, so that its forecasts can be added up."""
    n_merged: int
    """Rows that share their time with an earlier one."""
    n_without_time: int
    n_closed: int
    """Rows on a closed day, which are left out."""
    known_levels: dict[str, list[str]]
    """Each column that is known in advance, with its levels if it is a category."""
    future_preparation: Preparation | None
    wanted: str | None
    """The method that the study asks for."""
    bounds: tuple[float | None, float | None] | None
    is_share: bool
    season_level: float
    """That of the tests of a season."""
    end_step: int
    """The first step that is forecast."""
    times: list[float]
    series: list[SeriesForecast]
    skipped: dict[str, SkipReason] = {}

    @property
    def horizon(self) -> int:
        """The number of steps ahead."""
        return len(self.times)

    @property
    def drawn(self) -> list[SeriesForecast]:
        """The series with the highest recent values, from the top."""
        drawn = [series for series in self.series if series.drawing]
        return sorted(drawn, key=lambda series: -abs(series.recent_mean))

    @property
    def ranked(self) -> list[SeriesForecast]:
        """All series, from the highest forecast down."""
        return sorted(self.series, key=lambda series: -series.mean_forecast)

    @property
    def ending_early(self) -> list[SeriesForecast]:
        """Those that lack the last step of the history."""
        return [one for one in self.series if one.first_step + one.n_steps < self.end_step]

    @property
    def known_terms(self) -> list[tuple[str, str | None]]:
        """The column, and the level if any, of each coefficient in `effects`."""
        terms: list[tuple[str, str | None]] = []
        for name, levels in self.known_levels.items():
            terms += [(name, level) for level in levels[1:]] if levels else [(name, None)]
        return terms

    @property
    def methods_tried(self) -> list[str]:
        """Those of any series' backtest, or that are used without one."""
        longest_first = sorted(self.series, key=lambda series: -series.n_steps)
        return list(dict.fromkeys(name for series in longest_first for name in series.parameters))

    def with_verdict(self, *verdicts: str) -> list[SeriesForecast]:
        """The series with one of these verdicts."""
        return [series for series in self.series if series.verdict in verdicts]

    def count(self, field: str) -> int:
        """The sum of a number over all series."""
        return sum(getattr(series, field) for series in self.series)
