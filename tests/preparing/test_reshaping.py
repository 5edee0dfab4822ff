"""Each step of a table, held against pandas on seeded random logs."""

import numpy as np
import pandas as pd
import pytest
from support import csv_file, shared, text_file, typed, workbook

from reportgen.errors import InputError
from reportgen.language.notes import reading_notes
from reportgen.preparing.steps import named_table
from reportgen.study import study_from

SEEDS = range(4)


def log(seed, n=120):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "firm": rng.choice([f"F{at}" for at in range(9)], n),
            "kind": rng.choice(["ok", "void", "late"], n),
            "step": rng.permutation(n) * 1.0,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(90, size=n), "D"),
            "amount": rng.normal(20, 30, n).round(2),
        }
    )
    table["amount"] = table.amount.mask(rng.random(n) < 0.15)
    table["firm"] = table.firm.mask(rng.random(n) < 0.05)
    return table


def made(data, **steps):
    return named_table("t", study_from({"tables": {"t": {"data": data, **steps}}}).workspace())


def notes(table):
    return " ".join(reading_notes(table.record, table.frame))


def line_slope(rows):
    rows = rows.dropna(subset="amount")
    return np.polyfit(rows.step, rows.amount, 1)[0]


INDICATORS = {
    "count()": len,
    "count(amount)": lambda rows: rows.amount.count(),
    "count(amount > 0)": lambda rows: (rows.amount > 0).sum(),
    "sum(amount)": lambda rows: rows.amount.sum(),
    "mean(amount < 0)": lambda rows: (rows.amount.dropna() < 0).mean(),
    "median(amount)": lambda rows: rows.amount.median(),
    "max(amount) - min(amount)": lambda rows: np.ptp(rows.amount.dropna()),
    "std(amount) / count()": lambda rows: np.std(rows.amount.dropna(), ddof=1) / len(rows),
    "quantile(amount, 0.9)": lambda rows: np.quantile(rows.amount.dropna(), 0.9),
    "first(amount)": lambda rows: rows.sort_values("step").amount.dropna().iloc[0],
    "last(amount)": lambda rows: rows.sort_values("step").amount.dropna().iloc[-1],
    "distinct(kind)": lambda rows: len(set(rows.kind)),
    "distinct(where(valid, day))": lambda rows: len(set(rows.day[rows.kind == "ok"])),
    "sum(where(valid, step))": lambda rows: rows.step[rows.kind == "ok"].sum(),
    "sum(where(not valid, amount, 0))": lambda rows: rows.amount[rows.kind != "ok"].sum(),
    "mean(where(kind == 'late', step))": lambda rows: rows.step[rows.kind == "late"].mean(),
    "1 - mean(valid)": lambda rows: (rows.kind != "ok").mean(),
    "slope(amount)": line_slope,
    "days(max(day), min(day))": lambda rows: (rows.day.max() - rows.day.min()).days,
    "where(count() > 12, 1, -1)": lambda rows: 1 if len(rows) > 12 else -1,
    "max(i0, 14)": lambda rows: max(len(rows), 14),
}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_indicator_is_what_each_group_gives_alone(seed):
    rows = log(seed)
    columns = {f"i{at}": expression for at, expression in enumerate(INDICATORS)}
    steps = {"order": "step", "derive": {"valid": "kind == 'ok'"}}
    table = made(rows, summarize={"by": "firm", "columns": columns}, **steps)
    assert table.frame.firm.tolist() == rows.firm.dropna().unique().tolist()
    for name, expression in columns.items():
        wanted = [INDICATORS[expression](rows[rows.firm == firm]) for firm in table.frame.firm]
        np.testing.assert_allclose(table.frame[name], wanted, err_msg=expression)
    summary = table.record.summary
    skipped = {indicator.expression: indicator.n_skipped for indicator in summary.indicators}
    assert summary.n_without_key == rows.firm.isna().sum()
    assert skipped["sum(amount)"] == (rows.amount.isna() & rows.firm.notna()).sum()
    assert skipped["distinct(where(valid, day))"] == skipped["count()"] == 0


WINDOWS = {
    "lag(amount)": lambda values: values.shift(),
    "lead(amount, 2)": lambda values: values.shift(-2),
    "diff(amount)": lambda values: values.diff(),
    "cumsum(amount)": lambda values: values.cumsum(),
    "rolling_sum(amount, 2)": lambda values: values + values.shift(),
    "rolling_mean(lag(amount), 2)": lambda values: (values.shift(2) + values.shift()) / 2,
    "lag(amount) > 0": lambda values: (values.shift() > 0).where(values.shift().notna()),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("within", [["firm"], ["firm", "kind"], []])
def test_windows_follow_the_order_within_each_subject(seed, within):
    rows = log(seed)
    derive = {f"w{at}": expression for at, expression in enumerate(WINDOWS)}
    frame = made(rows, within=within, order="step", derive=derive).frame
    subjects = rows.assign(all=1).sort_values("step").groupby(within or "all").amount
    for name, expression in derive.items():
        wanted = pd.concat([WINDOWS[expression](values) for _, values in subjects])
        np.testing.assert_allclose(
            frame[name], wanted.reindex(rows.index).astype(float), atol=1e-9, err_msg=expression
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_weeks_summarized_and_pivoted_are_a_pivot_table(seed):
    rows = log(seed)
    table = made(
        rows,
        derive={"week": "week_start(day)"},
        summarize={"by": ["week", "kind"], "columns": {"steps": "sum(step)"}},
        pivot={"name": "kind", "value": "steps", "fill": 0},
    )
    mondays = rows.day - pd.to_timedelta(rows.day.dt.day_of_week, "D")
    wanted = rows.pivot_table("step", mondays, "kind", "sum")
    assert table.frame.week.tolist() == wanted.index.tolist()
    np.testing.assert_array_equal(table.frame[wanted.columns], wanted.fillna(0))
    assert table.record.pivot.n_empty_cells == wanted.isna().sum().sum()


@pytest.mark.parametrize("seed", SEEDS)
def test_stacked_sheets_melt_as_in_pandas_without_their_totals(tmp_path, seed):
    rng = np.random.default_rng(seed)
    weeks = ["W001", "W002", "W010"]
    frames = {}
    sheets = {}
    for year in ("2023", "2024"):
        frame = pd.DataFrame(rng.integers(99, size=(8, 3)), columns=weeks)
        frames[year] = frame.assign(shop=list("abcdefgh"), year=float(year))
        cells = frames[year][["shop", *weeks]].to_numpy().tolist()
        sheets[year] = [["shop", *weeks], *cells, ["Total", *frame.sum().tolist()]]
    melt = {"columns": "W*", "name": "week", "value": "sold"}
    table = made(workbook(tmp_path, sheets), sheet="20*", source_column="year", melt=melt)
    wanted = pd.concat(frames.values()).melt(["shop", "year"], weeks, "week", "sold")
    wanted["week"] = wanted.week.str[1:].astype(int)
    assert table.frame.to_numpy().tolist() == wanted.to_numpy().tolist()


def test_stacked_files_match_columns_by_name_and_count_what_is_absent(tmp_path):
    text_file(tmp_path, "shop,Price,tax\na,1.5,3\nb,2.5,5\n", "part10.csv")
    text_file(tmp_path, "price;shop\n7;c\n9;d\n", "part2.csv")
    text_file(tmp_path, "held open by Excel", "~$part3.csv")
    table = made(tmp_path / "*part*.csv")
    assert table.frame.price.tolist() == [7, 9, 1.5, 2.5]
    assert table.frame.tax.isna().tolist() == [True, True, False, False]
    assert "“tax”; rows without: 2" in notes(table)


def test_what_a_step_passes_over_is_counted_and_said():
    rows = pd.DataFrame(
        {
            "firm": list("aabbc"),
            "x": [1.5, 2, 0, 0, 9],
            "z": [4, None, 3.5, 1, 0],
            "use": [1, 1, 1, 1, 0],
        }
    )
    table = made(
        rows,
        derive={"ratio": "z / x", "both": "sum(x, z)", "safe": "where(x > 0, z / x, 0)"},
        filter="use",
        summarize={"by": "firm", "columns": {"share": "sum(z) / sum(x)"}},
    )
    assert [step.n_zero_divisors for step in table.record.derived] == [2, 0, 0]
    assert [step.n_partial_sums for step in table.record.derived] == [0, 1, 0]
    assert table.frame.share.tolist() == pytest.approx([4 / 3.5, np.nan], nan_ok=True)
    said = notes(table)
    assert "“share” would divide by zero, and is missing: 1" in said
    assert "“share” passes over for a missing value: 1" in said
    assert "leaves without a row: 1" in said


def summary_of(expression):
    return {"summarize": {"by": "firm", "columns": {"new": expression}}}


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (
            {"pivot": {"name": "kind", "value": "amount", "by": "firm"}},
            "several values for one cell",
        ),
        ({"order": "day", "derive": {"a": "lag(amount)"}}, "open which comes first"),
        ({"order": "kind", "derive": {"a": "lag(amount)"}}, "a date or a number"),
        ({"derive": {"a": "lag(amount, 0)"}}, "whole number of rows"),
        ({"derive": {"a": "amount - mean(amount)"}}, "belongs in `summarize`"),
        ({"melt": {"columns": "amount", "name": "kind", "value": "v"}}, "already a column “kind”"),
        ({"table": "t"}, "made from itself: t → t"),
        ({"join": [{"table": "u", "on": "firm"}]}, "Unknown table “u”"),
        ({"target": "amount"}, "no setting of a table"),
        (summary_of("amount"), "has a value in each row"),
        (summary_of("sum(kind)"), "needs numbers"),
        (summary_of("slope(amount)"), "what the slope is against"),
        (summary_of("sum(mean(amount))"), "whole column"),
    ],
)
def test_a_step_that_has_no_one_answer_is_refused(steps, message):
    with pytest.raises(InputError, match=message):
        made(log(0), **steps)


def test_files_that_cannot_be_stacked_are_named(tmp_path):
    points = csv_file(tmp_path, log(0), "a.csv")
    commas = text_file(tmp_path, log(1).to_csv(sep=";", decimal=",", index=False), "b.csv")
    unlike = text_file(tmp_path, "x,y\n1,2\n3,5\n", "c.csv")
    for other, message in (
        (commas, "decimal commas"),
        (unlike, "cannot be stacked"),
        (points, "twice"),
    ):
        with pytest.raises(InputError, match=message):
            typed([points, other])


def test_the_contests_logs_give_the_published_answers():
    indicators = {"n": "count()", "sales": "sum(金额)", "buyers": "distinct(购方单位代号)"}
    firms = made(
        shared("cumcm2020c_sales_invoices.csv.gz"),
        filter="发票状态 == '有效发票'",
        summarize={"by": "企业代号", "columns": indicators},
    ).frame
    assert firms.n.sum() == 151278
    assert firms.iloc[0].tolist() == ["E1", 7886, pytest.approx(4065843301.78, abs=0.005), 352]
    daily = made(
        shared("cumcm2023c_wholesale_prices.xlsx"),
        join=[{"data": shared("cumcm2023c_items.xlsx"), "on": "单品编码"}],
        summarize={"by": ["分类名称", "日期"], "columns": {"price": "mean(批发价格)"}},
    ).frame.set_index(["分类名称", "日期"])
    assert len(daily) == 6545
    assert daily.price["水生根茎类", pd.Timestamp("2020-07-01")] == pytest.approx(17.54)


def test_a_code_that_lost_its_zeros_in_one_file_is_one_code(tmp_path):
    padded = text_file(tmp_path, "code,x\n001,1.5\n002,2\n003,4\n", "a.csv")
    bare = text_file(tmp_path, "code,x\n1,10\n2,20.5\n", "b.csv")
    frame = made([padded, bare], summarize={"by": "code", "columns": {"x": "sum(x)"}}).frame
    assert frame.to_numpy().tolist() == [["001", 11.5], ["002", 22.5], ["003", 4]]


def test_stacked_files_with_day_and_month_in_different_orders_stop_the_run(tmp_path):
    files = []
    for name, start, spelling in (
        ("a.csv", "2024-01-01", "%d/%m/%Y"),
        ("b.csv", "2024-08-01", "%m/%d/%Y"),
    ):
        days = pd.date_range(start, periods=200 if name == "a.csv" else 31).strftime(spelling)
        files.append(csv_file(tmp_path, pd.DataFrame({"date": days, "x": 1.5}), name))
    assert "b.csv has day and month in another order" in made(files).unsettled_points(["date"])[0]


def test_a_dash_before_a_columns_number_is_not_guessed_at():
    wide = pd.DataFrame({"shop": ["a", "b"], "T-2": [1.5, 2], "T-1": [7, 3.5], "T-0": [4, 9.5]})
    frame = made(wide, melt={"columns": "T*", "name": "t", "value": "x"}).frame
    assert frame.t.unique().tolist() == ["T-2", "T-1", "T-0"]
