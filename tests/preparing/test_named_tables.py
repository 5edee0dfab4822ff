"""Named tables in a whole study: roles, leaks, rows to predict, the paper, the script and the files."""

import numpy as np
import pandas as pd
import pytest
from support import csv_file, dataset, prose, reproduces, synthetic

import reportgen
from reportgen import pipeline
from reportgen.kinds.predict.data.dataset import load_dataset
from reportgen.preparing.inspection import inspect
from reportgen.preparing.unlabelled import identifiers
from reportgen.reading.files.opening import TableFile
from reportgen.settings.table import TableQuestion
from reportgen.study import study_from

LINEAR = {"models": "linear", "jobs": 1}


def panel(seed=0, prefix="S", n_shops=40, n_weeks=6):
    rng = np.random.default_rng(seed)
    shops = np.repeat([f"{prefix}{at}" for at in range(n_shops)], n_weeks)
    level = np.repeat(rng.normal(50, 10, n_shops), n_weeks)
    return pd.DataFrame(
        {
            "shop": shops,
            "week": np.tile(np.arange(1, n_weeks + 1), n_shops),
            "price": rng.normal(5, 1, len(shops)).round(2),
            "sold": (level + rng.normal(0, 4, len(shops))).round(1),
        }
    ).sample(frac=1, random_state=seed)


def loaded(values):
    study = study_from(values)
    return load_dataset(study.questions[0], study.workspace())


@pytest.mark.parametrize(
    ("features", "wanted"),
    [(["s*"], ["size"]), ("age,COLOUR", ["age", "colour"]), (["size:age"], ["size", "age"])],
)
def test_features_are_picked_by_name_pattern_or_range(features, wanted):
    table = synthetic()[["size", "age", "colour", "y"]]
    record = dataset(table, features=features).record
    assert record.features == wanted
    assert set(record.dropped.values()) == {"not_listed"}


FAIR = {"before": "lag(sold)", "usual": "rolling_mean(lag(sold), 2)", "rise": "lag(diff(sold))"}
LEAKS = {
    "next": "lead(sold)",
    "mean3": "rolling_mean(sold, 3)",
    "total": "cumsum(sold)",
    "change": "diff(sold)",
    "back": "lead(lag(sold))",
}
SEQUENCE = {"within": "shop", "order": "week"}


@pytest.mark.parametrize("is_named", [False, True])
def test_only_the_targets_earlier_rows_are_fair(is_named):
    steps = {"data": panel(), **SEQUENCE, "derive": FAIR | LEAKS}
    values = {"table": "t", "tables": {"t": steps}} if is_named else steps
    record = loaded(values | {"target": "sold"}).record
    assert set(record.dropped_by_reason["defines_target"]) == set(LEAKS)
    assert set(FAIR) <= set(record.features)
    assert record.group == "shop"


def test_the_present_is_fair_for_a_target_in_the_next_row():
    derive = {"next": "lead(sold)", "mean2": "rolling_mean(sold, 2)", "later": "lead(sold, 2)"}
    record = dataset(panel(), "next", derive=derive, **SEQUENCE).record
    assert record.dropped_by_reason["defines_target"] == ["later"]
    assert {"sold", "mean2"} <= set(record.features)


def test_one_series_with_lags_is_split_forward():
    series = panel(n_shops=1, n_weeks=80).drop(columns="shop")
    assert dataset(series, "sold", order="week", derive={"before": "lag(sold)"}).unit_kind == "time"


def test_a_groups_mean_of_the_target_joined_back_is_a_leak():
    means = {"summarize": {"by": "shop", "columns": {"usual": "mean(sold)", "cost": "mean(price)"}}}
    join = [{"table": "means", "on": "shop"}]
    record = loaded(
        {"data": panel(), "target": "sold", "join": join, "tables": {"means": means}}
    ).record
    assert record.dropped_by_reason["defines_target"] == ["usual"]


def test_an_indicator_of_the_targets_own_values_is_a_leak():
    columns = {
        "late": "sum(where(week > 3, sold))",
        "early": "sum(where(week <= 3, sold))",
        "cost": "mean(where(week > 3, price))",
        "late_top": "max(where(week > 3, sold))",
        "usual": "median(sold)",
        "ratio": "usual / cost",
    }
    record = dataset(panel(), "late", summarize={"by": "shop", "columns": columns}).record
    assert record.dropped_by_reason["defines_target"] == ["late_top", "usual", "ratio"]
    assert record.features == ["early", "cost"]


def test_a_lag_of_such_an_indicator_is_fair():
    columns = {"total": "sum(sold)", "top": "max(sold) + mean(price)"}
    weekly = {"data": panel(), "summarize": {"by": ["shop", "week"], "columns": columns}}
    steps = {"table": "weekly", "derive": {"before": "lag(top)"}, **SEQUENCE}
    record = loaded({"target": "total", "tables": {"weekly": weekly}, **steps}).record
    assert record.dropped_by_reason["defines_target"] == ["top"]


def test_tables_that_use_each_other_without_end_are_refused_at_once():
    tables = {"t0": {"data": "a.csv"}}
    for at in range(60):
        tables[f"t{at + 1}"] = {"table": f"t{at}", "join": [{"table": f"t{at}", "on": "key"}]}
    with pytest.raises(reportgen.InputError, match="Too many uses of other tables"):
        study_from({"tables": tables})


def test_a_file_is_read_once_for_all_questions_and_tables(tmp_path, monkeypatch):
    reads = []
    read = TableFile.table
    monkeypatch.setattr(TableFile, "table", lambda *given: reads.append(1) or read(*given))
    means = {"summarize": {"by": "shop", "columns": {"cost": "mean(price)"}}}
    questions = [
        {"target": "sold", "join": [{"table": "means", "on": "shop"}]},
        {"target": "price"},
    ]
    study = study_from(
        {"data": csv_file(tmp_path, panel()), "tables": {"means": means}, "questions": questions}
    )
    workspace = study.workspace()
    for question in study.questions:
        load_dataset(question, workspace)
    assert reads == [1]


def test_a_second_log_is_summarized_and_pivoted_like_the_first(tmp_path):
    first = csv_file(tmp_path, panel(), "first.csv")
    new = panel(1, "N", n_shops=5)
    second = csv_file(tmp_path, new.drop(columns="sold"), "second.csv")
    results = reportgen.analyze(
        first,
        "income",
        filter="week > 1",
        summarize={
            "by": "shop",
            "columns": {"income": "sum(sold)", "cost": "mean(price)", "top": "max(price)"},
        },
        predict=second,
        **LINEAR,
    )
    assert results.predictions.identifiers == {"shop": new[new.week > 1].shop.unique().tolist()}
    assert results.prediction_preparation.source.made.summary.n_rows_before == 25
    reproduces(results, tmp_path, second, first)


def test_a_study_of_several_tables_is_told_written_and_reproduced(tmp_path):
    files = {}
    for name, rows in (("known", panel()), ("new", panel(1, "N", n_shops=5))):
        wide = rows.pivot(index="shop", columns="week", values="sold").add_prefix("W").reset_index()
        halves = (wide.iloc[:3], wide.iloc[3:])
        files[name] = [
            csv_file(tmp_path, half, f"{name}{at}.csv") for at, half in enumerate(halves)
        ]
    shops = panel().groupby("shop").sold.mean().gt(50).map({True: "large", False: "small"})
    labels = csv_file(tmp_path, shops.rename("size").reset_index(), "labels.csv")
    asked = csv_file(tmp_path, pd.DataFrame({"shop": ["N3", "N1"]}), "asked.csv")
    tables = {
        "long": {
            "data": files["known"],
            "melt": {"columns": "W*", "name": "week", "value": "sold"},
            **SEQUENCE,
            "derive": {"rise": "diff(sold)", "half": "where(week > 3, 'late', 'early')"},
        },
        "halves": {
            "table": "long",
            "summarize": {
                "by": ["shop", "half"],
                "columns": {"top": "max(sold)", "trend": "mean(rise)"},
            },
            "pivot": {"name": "half", "value": ["top", "trend"]},
        },
    }
    study = study_from(
        {
            "data": labels,
            "target": "size",
            "tables": tables,
            "join": [{"table": "halves", "on": "shop"}],
            "predict": asked,
            "predict_from": {"long": files["new"]},
            **LINEAR,
        }
    )
    pipeline.run(study, tmp_path / "out", papers=False)
    results = reportgen.load(tmp_path / "out")
    written = pd.read_csv(tmp_path / "out" / "tables" / "halves.csv", index_col="shop")
    late = panel().query("week > 3").groupby("shop").sold.max()
    assert written.top_late.to_dict() == late.to_dict()
    assert results.data.features == ["top_early", "top_late", "trend_early", "trend_late"]
    reproduces(results, tmp_path, labels)

    english = " ".join(prose(results, "en", sections=["data"]).split())
    for told in (
        "which gives 40 rows",
        "40 rows become 240",
        "240 rows become 80",
        "80 rows become 40",
    ):
        assert told in english
    assert "we pass over 40 rows with a missing value" in english
    assert "mean(rise)" in english
    assert "将 240 行汇总为 80 行" in prose(results, "zh", sections=["data"])


def test_inspect_suggests_a_summary_for_a_log_and_not_for_samples():
    log = panel(n_weeks=30).rename(columns={"shop": "shop_id"})
    assert inspect(TableQuestion(data=log)).repeated_key == "shop_id"
    assert inspect(TableQuestion(data=synthetic(n=1200))).repeated_key is None


def test_a_script_knows_its_files_by_content_whatever_their_names_and_order(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    known = csv_file(tmp_path / "a", synthetic(), "rows.csv")
    new = csv_file(tmp_path / "b", synthetic(n=20, seed=1).drop(columns="y"), "rows.csv")
    reproduces(reportgen.analyze(known, "y", predict=new, **LINEAR), tmp_path, new, known)


def test_a_float32_column_means_the_decimals_that_it_shows():
    table = synthetic().assign(share=np.resize(np.float32([0.1, 0.3, 0.5]), 300))
    assert dataset(table, filter="share <= 0.3").record.n_rows == 200


def test_the_totals_of_a_wide_sheet_do_not_predict_its_cells():
    wide = panel().pivot(index="shop", columns="week", values="sold").add_prefix("W")
    wide = wide.assign(
        all=wide.sum(axis=1), usual=wide.mean(axis=1).round(1), staff=np.resize([3, 9, 4], 40)
    )
    melt = {"columns": "W*", "name": "week", "value": "sold"}
    assert dataset(wide, "sold", melt=melt).record.dropped_by_reason["defines_target"] == [
        "all",
        "usual",
    ]


def test_a_mean_of_the_target_from_one_of_the_stacked_files_is_a_leak(tmp_path):
    halves = [
        csv_file(tmp_path, rows, f"{late}.csv") for late, rows in panel().groupby(panel().week > 3)
    ]
    means = {"data": halves[1], "summarize": {"by": "shop", "columns": {"usual": "mean(sold)"}}}
    join = [{"table": "means", "on": "shop"}]
    record = loaded(
        {"data": halves, "target": "sold", "join": join, "tables": {"means": means}}
    ).record
    assert record.dropped["usual"] == "defines_target"


def test_a_second_log_replaces_the_first_in_every_table(tmp_path):
    later = panel(1)
    tables = {
        "costs": {"summarize": {"by": "shop", "columns": {"cost": "mean(price)"}}},
        "incomes": {"summarize": {"by": "shop", "columns": {"income": "sum(sold)"}}},
    }
    values = {
        "data": csv_file(tmp_path, panel()),
        "tables": tables,
        "table": "incomes",
        "target": "income",
    }
    values |= {
        "join": [{"table": "costs", "on": "shop"}],
        "predict": csv_file(tmp_path, later, "later.csv"),
    }
    costs = loaded(values).unlabelled.frame.set_index("shop").cost
    assert costs.to_dict() == pytest.approx(later.groupby("shop").price.mean().to_dict())


def test_rows_that_carry_on_a_series_are_stacked_and_not_predicted_apart():
    known = panel().query("week < 6")
    new = panel().query("week == 6").drop(columns="sold")
    steps = {"derive": {"spent": "cumsum(price)"}, **SEQUENCE}
    with pytest.raises(reportgen.InputError, match="carry on from labelled ones"):
        dataset(known, "sold", predict=new, **steps)
    stacked = dataset([known, new], "sold", **steps)
    spent = stacked.unlabelled.frame.set_index("shop").spent
    assert spent.to_dict() == pytest.approx(panel().groupby("shop").price.sum().to_dict())
    assert list(identifiers(stacked.unlabelled, stacked.record)) == ["shop", "week"]
