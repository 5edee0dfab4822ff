"""The settings of a forecast."""

import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from reportgen.settings.base import About, Flag, Label
from reportgen.settings.table import GroupedQuestion

Method = Literal[
    "combination",
    "ets",
    "arima",
    "theta",
    "trees",
    "grey",
    "drift",
    "naive",
    "seasonal_naive",
    "mean",
]


def _date_as_text(value: Any) -> Any:
    """TOML has dates of its own."""
    return value.isoformat() if isinstance(value, datetime.date) else value


class ForecastQuestion(GroupedQuestion):
    """A series, and how far to forecast it."""

    ASKS = About("What comes next?", "接下来会怎样？")
    MAIN = ("target", "time", "horizon", "until", "by")

    horizon: Annotated[
        int | None,
        About(
            "forecast: how many steps ahead. [default: one season, or 5]",
            "forecast：预测的期数。[默认：一个季节周期，或 5 期]",
            Flag("N", type=int),
        ),
    ] = Field(default=None, ge=1)
    until: Annotated[
        Label | None,
        BeforeValidator(_date_as_text),
        About(
            "forecast: the last date or year, in place of a horizon.",
            "forecast：预测到哪一天或哪一年，可代替 horizon。",
            Flag("TIME"),
        ),
    ] = None
    period: Annotated[
        int | None,
        About(
            "forecast: the steps in a season; 1 for none. [default: from the calendar]",
            "forecast：一个季节周期的期数，1 表示没有。[默认：由日历确定]",
            Flag("N", type=int),
        ),
    ] = Field(default=None, ge=1, le=2000)
    repeats: Annotated[
        Literal["sum", "mean"] | None,
        About(
            "forecast: sum or mean, for several rows at one time.",
            "forecast：同一时间有多行时取 sum 或 mean。",
            Flag("HOW"),
        ),
    ] = None
    gaps: Annotated[
        Literal["zero", "missing"] | None,
        About(
            "forecast: a time without a row is zero or missing. [default: zero for sums and counts]",
            "forecast：没有记录的时间视为 zero 或 missing。[默认：求和或计数时为 zero]",
            Flag("HOW"),
        ),
    ] = None
    method: Annotated[
        Method | None,
        About(
            "cluster: kmeans (default) or ward. forecast: ets, arima, theta, grey and others.",
            "cluster：kmeans（默认）或 ward。forecast：ets、arima、theta、grey 等。",
            Flag("NAME"),
        ),
    ] = None


SETTINGS = ForecastQuestion
