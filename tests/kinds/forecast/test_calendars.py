"""The steps of a series, as users type their times."""

import numpy as np
import pandas as pd
import pytest
from support import text_file

from reportgen.errors import InputError
from reportgen.kinds.forecast.planning import make_plan
from reportgen.kinds.forecast.settings import ForecastQuestion
from reportgen.kinds.forecast.times import time_text
from reportgen.settings.workspace import Workspace


def plan(data, **settings):
    return make_plan(ForecastQuestion(data=data, **{"target": "y"} | settings), Workspace())


def series(times, **columns):
    return pd.DataFrame({"t": times, "y": np.arange(len(times)) % 5 + 1.5, **columns})


def future(data, **settings):
    fields = plan(data, **settings).fields
    return [time_text(time, fields["calendar"]) for time in fields["times"]]


@pytest.mark.parametrize(
    ("frequency", "period"),
    [
        *[("D", 7), ("B", 5), ("W-WED", 1), ("4W", None), ("3D", 1), ("h", 24), ("15min", 96)],
        *[("MS", 12), ("ME", 12), ("QS", 4), ("QE", 4), ("YE", 1), ("6MS", 2), ("bh", 8)],
    ],
)
def test_the_forecast_goes_on_as_pandas_does_in_any_order_and_with_gaps(frequency, period):
    times = pd.date_range(
        "1931-01-05 09:00" if frequency == "bh" else "1931-01-05", periods=170, freq=frequency
    )
    table = series(times[:150]).drop([3, 70, 71]).sample(frac=1, random_state=0)
    made = plan(table, time="t", horizon=20)
    assert made.fields["calendar"].period == period
    assert np.flatnonzero(np.isnan(made.histories[0].values)).tolist() == [3, 70, 71]
    assert list(pd.to_datetime(future(table, time="t", horizon=20))) == list(times[150:])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2019年", "2020年", "2021年", "2022年"], "2023"),
        (["1904", "1908", "1912", "1920", "1924"], "1928"),
        (["202309", "202310", "202311", "202312"], "2024-01-01"),
        (["20231228", "20231229", "20231230", "20231231"], "2024-01-01"),
        (["2023年9月", "2023年10月", "2023年11月", "2023年12月"], "2024-01-01"),
        (["2023Q1", "2023Q2", "2023Q3", "2023Q4"], "2024-01-01"),
        (["2024/3/1 8:05", "2024/3/2 17:40", "2024/3/3 9:00", "2024/3/4 23:10"], "2024-03-05"),
        (["2024-03-01", "2024-03-08", "2024-03-15", "2024-03-22", "2024-03-28"], "2024-04-05"),
        (["0.5", "1", "1.5", "2"], "2.5"),
    ],
)
def test_typed_times(tmp_path, cells, expected):
    rows = "".join(f"{cell},{size}.5\n" for size, cell in enumerate(cells))
    assert future(text_file(tmp_path, "when,y\n" + rows), time="when", horizon=1) == [expected]


def test_a_year_with_its_month_is_one_time_and_alone_is_refused():
    table = series(np.repeat([2022, 2023], 12)).assign(月份=np.tile(np.arange(1, 13), 2))
    assert future(table, time="t，月份", horizon=2) == ["2024-01-01", "2024-02-01"]
    with pytest.raises(InputError, match="“月份” is the month"):
        plan(table, time="t")


def test_a_working_saturday_does_not_open_the_weekend():
    times = pd.bdate_range("2024-01-01", periods=100).union([pd.Timestamp("2024-02-17")])
    assert future(series(times), horizon=1) == ["2024-05-20"]
    assert plan(series(times)).fields["n_closed"] == 1


@pytest.mark.parametrize(
    ("frequency", "until", "count"),
    [
        ("D", "2024-02-10", 11),
        ("D", "2024年2月", 30),
        ("MS", "2026", 6),
        ("MS", "2026-09", 3),
        ("QS", "2031Q4", 2),
    ],
)
def test_until_reaches_the_end_of_what_it_names(frequency, until, count):
    assert (
        len(future(series(pd.date_range("2024", periods=30, freq=frequency)), until=until)) == count
    )


def test_rows_with_a_blank_target_set_the_horizon():
    table = series(np.arange(2001, 2021))
    table.loc[17:, "y"] = np.nan
    assert future(table, time="t") == ["2018", "2019", "2020"]


def test_a_sum_of_no_rows_is_zero_unless_everything_was_closed():
    log = series(pd.date_range("2024", periods=40).repeat(2), item=["a", "b"] * 40)
    log = log.drop([10, 20, 21, 78])
    summed = {"by": ["item", "t"], "columns": {"y": "sum(y)"}}
    values = plan(log, by="item", time="t", summarize=summed).histories[0].values
    assert values[[5, 39]].tolist() == [0, 0] and np.isnan(values[10])
    summed["columns"] = {"y": "mean(y)"}
    values = plan(log, by="item", time="t", summarize=summed).histories[0].values
    assert np.isnan(values[[5, 10]]).all() and len(values) == 39


def test_repeated_times_need_a_rule():
    table = series(np.repeat(np.arange(2001, 2011), 2), shop=["a", "b"] * 10)
    with pytest.raises(InputError, match=r"such as 2001.*--repeats sum.*“shop”"):
        plan(table, time="t")
    for rule in ("sum", "mean"):
        values = plan(table, time="t", repeats=rule).histories[0].values
        assert values == pytest.approx(table.groupby("t").y.agg(rule).to_numpy())


@pytest.mark.parametrize(
    ("times", "settings", "message"),
    [
        ([2001, 2002, 2003], {}, "at least 4 values"),
        ([*range(1950, 1980), 2020, 2021], {}, "long gap"),
        ([1953, 1964, 1982, 1990, 2000, 2010, 2020], {}, "uneven"),
        (range(2001, 2011), {"horizon": 2030}, "--until 2030"),
        (range(2001, 2011), {"until": "2005"}, "no time after"),
        (range(2001, 2011), {"until": "soon"}, "no time after"),
        (range(2001, 2011), {"horizon": 5000}, "limit is 2,000"),
        (range(2001, 2011), {"method": "arima"}, "does not suit"),
        (range(2001, 2011), {"features": ["x"]}, "2011 lacks one"),
        (list("abcde"), {}, "cannot be the time"),
    ],
)
def test_refusals_name_the_cause(times, settings, message):
    with pytest.raises(InputError, match=message):
        plan(series(times, x=np.arange(len(times)) ** 2), time="t", **settings)


def test_a_blank_inside_a_sum_is_counted():
    table = series(np.repeat(np.arange(2001, 2011), 2))
    table.loc[[3, 18, 19], "y"] = np.nan
    assert plan(table, time="t", repeats="sum").fields["n_without_target"] == 1


def test_months_that_are_never_given_are_skipped():
    table = series(pd.date_range("2020", periods=48, freq="MS"))
    table.loc[table.t.dt.month <= 2, "y"] = np.nan
    assert future(table, horizon=2) == ["2024-03-01", "2024-04-01"]
    assert plan(table).fields["calendar"].closed_months == [1, 2]


def test_quarters_in_chinese_numerals():
    table = series(
        np.repeat([2022, 2023], 4), 季度=["第一季度", "第二季度", "第三季度", "第四季度"] * 2
    )
    assert future(table, time="t,季度", horizon=1) == ["2024-01-01"]


def test_a_feature_that_has_never_changed_is_refused():
    table = series(np.arange(2001, 2021), holiday=[0] * 19 + [1])
    table.loc[19, "y"] = np.nan
    with pytest.raises(InputError, match="never changes"):
        plan(table, time="t", features=["holiday"])
