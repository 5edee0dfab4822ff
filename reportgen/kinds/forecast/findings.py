"""Verdicts on a forecast. With `by`, each names the series that it holds for."""

from collections.abc import Callable

from reportgen.kinds.forecast.records import (
    MANY_GAPS,
    POOR_COVERAGE,
    SERIES_LEVEL,
    ForecastAnswer,
    SeriesForecast,
)
from reportgen.kinds.group_findings import of_groups
from reportgen.results.answer import Finding

Test = Callable[[SeriesForecast], object]


def judge(answer: ForecastAnswer) -> list[Finding]:
    """Every finding of the forecast."""
    weaknesses: dict[str, Test] = {
        "no_better_than_baseline": lambda one: one.is_tested and not one.beats_baseline,
        "untested_forecast": lambda one: one.verdict == "untested",
        "constant_series": lambda one: one.is_constant,
        "beyond_history": lambda one: answer.horizon > one.n_steps,
        "beyond_backtest": lambda one: (
            one.is_tested and one.backtest and one.backtest.n_ahead < answer.horizon <= one.n_steps
        ),
        "mostly_zeros": lambda one: one.is_mostly_zeros,
        "long_gap": lambda one: one.gap_length,
        "many_gaps": lambda one: one.n_gaps > MANY_GAPS * one.n_steps,
        "odd_last_value": lambda one: one.is_last_odd and not one.is_mostly_zeros,
        "reaches_limit": lambda one: one.limit_reached is not None,
        "spikes_left_out": lambda one: one.spikes and one.uses_models,
        "grey_model_unfit": lambda one: (
            one.method == "grey" and one.parameters["grey"]["n_odd_ratios"]
        ),
        "narrow_intervals": lambda one: one.is_tested and _coverage(one) < POOR_COVERAGE,
        "patterned_residuals": lambda one: one.residuals and one.residuals.p < SERIES_LEVEL,
    }
    strengths: dict[str, Test] = {
        "beats_naive": lambda one: one.beats_baseline,
        "checked_intervals": lambda one: one.is_tested and _coverage(one) >= POOR_COVERAGE,
    }
    findings = of_groups(answer.series, weaknesses, strengths)
    if answer.skipped:
        groups = list(answer.skipped)
        findings.append(
            Finding(code="series_skipped", kind="weakness", evidence={"groups": groups})
        )
    return findings


def _coverage(series: SeriesForecast) -> float:
    return series.backtest.coverage if series.backtest else 0
