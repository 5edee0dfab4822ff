"""Whole forecasts: their answers, sentences and scripts, on planted and on odd series."""

import re
import runpy

import numpy as np
import pandas as pd
import pytest
from support import (
    PROJECT,
    clean_prose,
    cli,
    csv_file,
    markdown,
    prose,
    python,
    script_output,
    shared,
    text_file,
)

import reportgen

pytestmark = pytest.mark.slow
WEEK = np.array([-6, -4, -2, 0, 1, 8, 3])


def forecast(table, target="y", **settings):
    return reportgen.analyze(table, target, kind="forecast", jobs=1, **settings)


def yearly(values, **settings):
    table = pd.DataFrame({"year": 1990 + np.arange(len(values)), "y": values}).dropna()
    return forecast(table, **settings)


def daily(n=84, seed=0):
    days = pd.date_range("2024-01-03", periods=n)
    noise = np.random.default_rng(seed).normal(size=n)
    return pd.DataFrame({"day": days, "y": (50 + WEEK[days.day_of_week] + noise).round(2)})


def printed_numbers(output, name):
    return [
        float(cell) for line in re.findall(rf"(?m)^{name}: (.*)", output) for cell in line.split()
    ]


def assert_reproduced(results, folder, *files):
    output = script_output(results, folder, *files)
    for name in ("forecast", "lower", "upper"):
        expected = [value for series in results.series for value in getattr(series, name)]
        assert printed_numbers(output, name) == pytest.approx(expected, rel=1e-5)


@pytest.fixture(scope="module")
def weekly():
    return forecast(daily(), horizon=7)


def test_a_planted_week_is_described_and_continued(weekly):
    series = weekly.series[0]
    assert series.seasons[0].effects == pytest.approx(WEEK, abs=0.7)
    assert series.forecast == pytest.approx(50 + np.roll(WEEK, -2), abs=1)
    english, chinese = clean_prose(weekly)
    assert "Saturday is highest, and Monday lowest" in english and "周六最高，周一最低" in chinese


def test_the_naive_errors_are_those_of_the_raw_table(weekly):
    values, backtest = daily().y.to_numpy(), weekly.series[0].backtest
    origins = range(44, 84, 2)
    errors = np.concatenate(
        [values[origin : origin + 7] - values[origin - 1] for origin in origins]
    )
    assert (backtest.n_origins, backtest.n_values) == (20, len(errors))
    assert backtest.scores["naive"].rmse == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_the_answer_file_has_the_times(weekly, tmp_path):
    weekly.save(tmp_path)
    sheet = pd.read_csv(tmp_path / "forecast.csv")
    assert list(sheet) == ["day", "forecast", "lower", "upper"] and sheet.day[0] == "2024-03-27"
    assert sheet.forecast.tolist() == pytest.approx(weekly.series[0].forecast)


def test_five_points_continue_their_line_and_are_called_untested():
    results = yearly([10, 12.5, 14, 15.5, 18], horizon=2)
    assert results.series[0].forecast == [20, 22]
    assert results.warnings == ["untested_forecast"]
    assert "too short to test" in clean_prose(results)[0]


def test_a_constant_gets_no_interval():
    results = yearly([7.0] * 15, horizon=2)
    assert (results.series[0].forecast, results.series[0].lower) == ([7, 7], [None, None])
    assert "has always been 7" in clean_prose(results)[0]


def test_mostly_zeros_give_a_rate_that_is_not_negative():
    rng = np.random.default_rng(0)
    table = daily(120).assign(y=(rng.random(120) < 0.2) * rng.integers(3, 8, 120))
    results = forecast(table, horizon=7)
    series = results.series[0]
    assert "mostly_zeros" in results.warnings and series.lower == [0] * 7
    assert series.mean_forecast == pytest.approx(table.y.mean(), abs=0.5)


def test_only_what_follows_a_long_gap_is_used():
    results = yearly([*range(900, 910), *[np.nan] * 12, 5, 6, 7, 8, 9], horizon=1)
    assert results.series[0].forecast == [10] and "long_gap" in results.warnings
    assert "a gap of 12 years, and leave out 10 earlier ones" in clean_prose(results)[0]


def test_a_share_stays_within_its_whole_over_a_horizon_longer_than_the_history():
    table = pd.DataFrame(
        {"year": range(2015, 2023), "share (%)": [60, 63, 67, 70, 74, 76, 80, 83.0]}
    )
    results = forecast(table, "share", until=2060)
    assert "beyond_history" in results.warnings and max(results.series[0].upper) == 100
    assert "38 years ahead from only 8 years" in clean_prose(results)[0]


def test_a_mistyped_value_moves_neither_the_forecast_nor_the_season(weekly):
    table = daily()
    table.loc[70, "y"] = 500
    series = forecast(table, horizon=7, method="combination").series[0]
    assert [value for _, value in series.spikes] == [500] and series.period == 7
    assert series.forecast == pytest.approx(weekly.series[0].forecast, abs=0.5)


def test_an_incomplete_last_period_is_pointed_out():
    values = 100 + np.random.default_rng(0).normal(size=25)
    assert "odd_last_value" not in yearly(values).warnings
    assert "odd_last_value" in yearly([*values, 40]).warnings


@pytest.mark.parametrize("method", ["theta", "grey", "drift"])
def test_the_printed_formula_gives_the_forecast(method):
    results = yearly([41.2, 44, 45.1, 49.3, 52, 54.4, 59, 61.7], horizon=3, method=method)
    formula = re.search(r"\\hat\{y\}_\S+ = (.*)\$\$", markdown(results))[1]
    for old, new in ((r" \exp\left(", "* exp("), (r"\right", ""), (" (t", " * (t"), (" h", " * h")):
        formula = formula.replace(old, new)
    value = eval(formula, {"exp": np.exp, "t": 11, "h": 3})
    assert value == pytest.approx(results.series[0].forecast[-1], rel=1e-3)


def test_a_known_column_is_used_and_the_script_repeats_it(tmp_path):
    rng = np.random.default_rng(1)
    table = daily(107).assign(
        offer=rng.choice(["no", "yes"], 107), price=rng.normal(5, 1, 107).round(2)
    )
    table["y"] += 12 * (table.offer == "yes") - 3 * table.price
    past = csv_file(tmp_path, table[:100])
    plans = csv_file(tmp_path, table[100:].drop(columns="y"), "plans.csv")
    results = forecast(past, features=["offer", "price"], predict=plans)
    assert results.series[0].effects == pytest.approx([12, -3], abs=0.5)
    assert results.series[0].forecast == pytest.approx(table.y[100:].to_numpy(), abs=3)
    assert "1 if “offer” is “yes”" in clean_prose(results)[0]
    assert_reproduced(results, tmp_path, past, plans)


def test_series_of_a_log_end_together_and_their_names_stay_text(tmp_path):
    names = ["=1+1", r"\input{x} *b* | <i>", "ended", "new"]
    parts = [daily(60, seed).assign(item=name) for seed, name in enumerate(names)]
    path = csv_file(tmp_path, pd.concat([parts[0], parts[1][:58], parts[2][:20], parts[3][-2:]]))
    results = forecast(path, by="item", horizon=3)
    assert results.skipped == {"ended": "ended", "new": "too_short"}
    for series in results.series:
        assert series.forecast == pytest.approx(50 + WEEK[[6, 0, 1]], abs=1.5)
    assert all(names[1] in text for text in (prose(results, "en"), prose(results, "zh")))
    assert_reproduced(results, tmp_path, path)
    summed = forecast(path, by="item", horizon=3, repeats="sum", filter=['item != "new"'])
    assert summed.series[-1].forecast == pytest.approx([0, 0, 0], abs=1)
    assert_reproduced(summed, tmp_path, path)


def test_a_later_question_takes_the_forecasts(tmp_path):
    parts = [daily(30, seed).assign(shop=seed + 1) for seed in range(3)]
    path = csv_file(tmp_path, pd.concat(parts))
    study = text_file(
        tmp_path,
        """data = "table.csv"
[[questions]]
name = "next"
kind = "forecast"
target = "y"
by = "shop"
[[questions]]
kind = "rank"
table = "next"
summarize = { by = ["shop"], columns = { sales = "sum(forecast)", risk = "max(upper - lower)", last = "max(weekday(day))" } }
features = ["sales", "risk"]
columns = { sales = { better = "high" }, risk = { better = "low" } }
""",
        "study.toml",
    )
    done = cli(
        "run", study, "-o", tmp_path / "out", "--format", "md", "--lang", "en", "--jobs", "1"
    )
    assert done.returncode == 0, done.stderr
    handed = pd.read_csv(tmp_path / "out/tables/next.csv")
    pd.testing.assert_frame_equal(handed, pd.read_csv(tmp_path / "out/forecast.csv"))
    assert "We take the forecasts of Question 1" in (tmp_path / "out/en/paper.md").read_text(
        "utf-8"
    )
    again = python(tmp_path / "out/reproduce_q2.py", path)
    assert again.returncode == 0, again.stderr


def test_it_runs_in_a_batch(tmp_path):
    files = [csv_file(tmp_path, daily(40, seed), f"shop{seed}.csv") for seed in range(2)]
    settings = {"target": "y", "kind": "forecast", "lang": "en", "formats": "md", "jobs": 1}
    assert not reportgen.batch(files, tmp_path / "all", **settings).failed
    assert "90% interval" in (tmp_path / "all/summary.csv").read_text("utf-8")


def test_gold_is_a_random_walk_on_trading_days():
    results = forecast(shared("mcm2022c_gold.csv"), "USD (PM)", horizon=7)
    assert results.warnings == ["no_better_than_baseline"] and not results.series[0].shown_seasons
    days = pd.to_datetime(results.times, unit="D")
    assert list(days) == list(pd.bdate_range("2021-09-13", periods=7))


def test_wordle_gets_a_positive_interval():
    results = forecast(
        shared("mcm2023c_wordle.xlsx"), "reported results", time="Date", until="2023-03-01"
    )
    series = results.series[0]
    assert results.horizon == 60 and 0 < series.lower[-1] < series.forecast[-1] < series.last_value


@pytest.mark.parametrize("case", ["walk, 30 years", "noise, 60 months"])
def test_noise_rarely_gets_a_verdict_and_its_intervals_hold(case):
    outcome = runpy.run_path(str(PROJECT / "benchmarks" / "forecast_verdicts.py"))["outcome"]
    shares = pd.DataFrame([outcome(case, seed) for seed in range(40)]).mean()
    assert shares["beats baseline"] <= 0.15 and shares["season"] <= 0.08
    assert 0.82 <= shares["coverage"] < 0.99


def test_effects_are_those_of_the_raw_series_with_features_and_on_the_log_scale():
    table = daily(77)
    table["y"] = table.y**4 * np.exp(np.arange(77) / 30)
    table["weekend"] = (table.day.dt.day_of_week >= 5) * 1.0
    ratios = table.y[:70] / table.y[:70].rolling(7, center=True).mean()
    table.loc[70:, "y"] = np.nan
    results = forecast(table, features=["weekend"])
    assert results.series[0].is_logged and "$x_{1,t}$" in markdown(results)
    expected = ratios.groupby(table.day.dt.day_of_week).mean() - 1
    assert results.series[0].seasons[0].effects == pytest.approx(expected.to_numpy(), abs=0.01)


def test_a_rate_per_head_has_no_ceiling_and_a_share_that_meets_its_own_says_so():
    table = pd.DataFrame({"year": range(2017, 2025), "y": np.linspace(66, 96, 8)})
    free, capped = (
        forecast(table.rename(columns={"y": name}), name, horizon=3)
        for name in ("发病率(1/10万)", "普及率")
    )
    assert free.series[0].forecast[-1] > 108 and "reaches_limit" not in free.warnings
    assert capped.series[0].forecast[-1] == 100 and "reaches_limit" in capped.warnings


def test_what_has_long_been_zero_is_forecast_as_zero():
    table = daily()
    closed = forecast(table.assign(y=table.y * (table.day.dt.day_of_week > 0)), horizon=7).series[0]
    assert (closed.forecast[5], closed.upper[5]) == (0, 0) and min(closed.forecast[:5]) > 40
    ended = forecast(table.assign(y=table.y * (table.index < 60)), horizon=7).series[0]
    assert ended.upper == [0] * 7


def test_a_spike_on_one_date_of_each_year_is_forecast():
    table = daily(1040)
    table.loc[table.day.dt.strftime("%m-%d") == "11-11", "y"] += 300
    results = forecast(table, until="2026-11-12")
    assert results.series[0].forecast[-2:] == pytest.approx([348, 50], abs=5)
    assert "an effect for 11 November" in clean_prose(results)[0]
