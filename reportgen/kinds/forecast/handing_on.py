"""A forecast as a table for later tables and questions."""

import pandas as pd

from reportgen.kinds.forecast.planning import Plan
from reportgen.kinds.forecast.records import ForecastAnswer
from reportgen.kinds.forecast.times import forecast_columns
from reportgen.preparing.answered import AnsweredRows


def forecast_rows(plan: Plan, answer: ForecastAnswer) -> AnsweredRows:
    """One row for each series and future step. The keys have the types that they have in the table."""
    keys, forecasts = forecast_columns(answer)
    prepared = plan.examined.prepared
    frame = pd.DataFrame(keys)
    time = frame.columns[-1]
    frame[time] = frame[time].astype(float if answer.calendar.axis == "number" else "M8[us]")
    if answer.by:
        frame[answer.by] = frame[answer.by].astype(prepared.frame[answer.by].dtype)
    return AnsweredRows(
        prepared, answer.data, [answer.target], pd.DataFrame(forecasts, dtype=float), keys=frame
    )
