"""A step's time as a date and as text, and the columns of forecast.csv."""

import datetime

from reportgen.kinds.forecast.records import Calendar, ForecastAnswer

EPOCH = datetime.datetime(1970, 1, 1)


def moment(days: float) -> datetime.datetime:
    """Days since 1970, to the second."""
    return EPOCH + datetime.timedelta(seconds=round(days * 86_400))


def time_text(time: float, calendar: Calendar) -> str:
    """A number, a date, or a date with its time of day."""
    if calendar.axis == "number":
        return f"{round(time, 6):.12g}"
    if calendar.unit in ("hour", "minute", "second"):
        return moment(time).isoformat(" ", "seconds" if calendar.unit == "second" else "minutes")
    return moment(time).date().isoformat()


def forecast_columns(answer: ForecastAnswer) -> tuple[dict[str, list], dict[str, list]]:
    """The keys and the forecasts, with a row for each series and step."""
    keys: dict[str, list] = {}
    if answer.by:
        keys[answer.by] = [series.by for series in answer.series for _ in answer.times]
    times = [time_text(time, answer.calendar) for time in answer.times]
    keys["-".join(answer.time) or "row"] = times * len(answer.series)
    forecasts = {}
    for name in ("forecast", "lower", "upper"):
        forecasts[name] = [value for series in answer.series for value in getattr(series, name)]
    return keys, forecasts
