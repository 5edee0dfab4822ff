import inspect

import numpy as np
import pandas as pd
import pytest
import support
from support import (
    EXAMPLES,
    QUICK,
    SMALL_SPACES,
    TASKS,
    csv_file,
    prose,
    python,
    shared,
    synthetic,
    text_file,
)

import reportgen
from reportgen.kinds.predict.models.metrics import metrics_for
from reportgen.kinds.predict.portable.encoding import learn_encoder
from reportgen.kinds.predict.portable.fitting import Recipe
from reportgen.kinds.predict.search import splits

pytestmark = pytest.mark.slow

GLASS = r"""
sheet = "表单2"
target = "类型"
group = "文物编号"
predict = "表单3"
blank = 0
filter = ["85 <= 总和 <= 105"]
drop = ["总和"]
derive = { "总和" = "sum_range(二氧化硅, 二氧化硫)" }
join = [{ sheet = "表单1", on = "文物采样点", to = "文物编号", pattern = '^\d+' }]
"""


@pytest.fixture
def reproduces(tmp_path):
    return lambda results, *files: support.reproduces(results, tmp_path, *files)


@pytest.mark.parametrize("task", TASKS)
def test_a_plain_table(tmp_path, reproduces, task):
    path = csv_file(tmp_path, synthetic(task))
    source, _ = reproduces(reportgen.analyze(path, "y", space=SMALL_SPACES, jobs=1), path)
    assert inspect.getsource(learn_encoder) in source and inspect.getsource(Recipe) in source
    assert "def screened" not in source and "def sample" not in source
    assert len(source.splitlines()) < 560


def test_the_search_can_be_rerun(tmp_path, reproduces):
    path = csv_file(tmp_path, synthetic())
    results = reportgen.analyze(path, "y", models="linear", jobs=1)
    assert (
        f"{results.best.cv_mean:.4f} {results.best.best_params}"
        in reproduces(results, path, "--search")[1]
    )


SETTINGS = {
    "threshold": {
        "tune_threshold": True,
        "metric": "f1",
        "models": "linear,forest",
        "space": {"forest": SMALL_SPACES["forest"]},
    },
    "multiway and screening": {"models": "id3,c45,linear", "screen": 3, "class_weight": "balanced"},
    "imputation": {
        "columns": {
            "age": {"impute_by": "colour", "impute": "mean"},
            "colour": {"levels": ["blue", "red", "green"]},
        }
    },
    "derived": {
        "derive": {"band": "floor(age / 10)", "big": "size > 50"},
        "filter": "noise < 2",
        "columns": {
            "band": {"type": "category"},
            "colour": {"relabel": {"blue": "red"}, "blank": "green"},
        },
    },
}


@pytest.mark.parametrize("case", SETTINGS)
def test_settings(tmp_path, reproduces, case):
    table = synthetic().assign(y=lambda own: own.y.mask(own.index > 290))
    path = csv_file(tmp_path, table)
    reproduces(reportgen.analyze(path, "y", **QUICK | SETTINGS[case]), path)


def test_a_messy_file_split_forward(tmp_path, reproduces):
    table = synthetic("regression").assign(
        day=pd.date_range("2020-01-01", periods=300).strftime("%d.%m.%Y")
    )
    table["share"] = [f"{at % 37},5%" if at % 50 else "-999" for at in range(300)]
    table["tiny"] = table.noise.abs() * 1e-9
    table.loc[::7, "colour"] = "RED"
    text = (
        "标题\n\n" + table.to_csv(sep=";", decimal=",", index=False, na_rep="?") + "注：合成数据\n"
    )
    path = text_file(tmp_path, text, encoding="gbk")
    reproduces(reportgen.analyze(path, "y", time="day", missing=[-999], **QUICK), path)


def test_outer_folds_do_not_inherit_the_final_trees_pruning(tmp_path, reproduces):
    table = synthetic("regression", 70, seed=2)
    table["size"] = [f"{own}\u200bkg" for own in table["size"]]
    results = reportgen.analyze(path := csv_file(tmp_path, table), "y", models="tree", jobs=1)
    tree = results.models["tree"]
    assert tree.best_params["ccp_alpha"] and any(
        "ccp_alpha" not in own for own in tree.outer_params
    )
    reproduces(results, path)


def test_a_sampled_table_and_a_dataframe(tmp_path, reproduces, monkeypatch):
    monkeypatch.setattr(splits, "SEARCH_ROWS", 100)
    results = reportgen.analyze(synthetic("multiclass"), "y", **QUICK)
    assert results.split.n_search < results.split.n_train
    reproduces(results, csv_file(tmp_path, synthetic("multiclass")))


def test_the_workbook_example(reproduces):
    reproduces(
        reportgen.analyze(EXAMPLES / "pottery/study.toml", **QUICK),
        EXAMPLES / "pottery/pottery.xlsx",
    )


@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("titanic_train.csv", "Survived"),
        ("ames_train.csv", "SalePrice"),
        ("cumcm2021b_ethanol.xlsx", "乙醇转化率"),
    ],
)
def test_real_tables(reproduces, file, target):
    settings = {
        "models": "linear,boosting",
        "space": {"boosting": {"max_iter": 15, "max_depth": 3}},
        "jobs": 1,
    }
    reproduces(reportgen.analyze(shared(file), target, **settings), shared(file))


def test_the_glass_question(tmp_path, reproduces):
    path = shared("cumcm2022c_glass.xlsx")
    results = reportgen.analyze(
        text_file(tmp_path, f"data = '{path}'{GLASS}", "study.toml"), **QUICK
    )
    assert (results.data.n_rows, results.data.group) == (67, "文物编号") and results.finding(
        "single_feature_separates"
    )
    assert results.predictions.identifiers == {"文物编号": [f"A{at}" for at in range(1, 9)]}
    reproduces(results, path)


def test_typed_numbers_dates_and_packed_text_are_read_as_in_the_paper(tmp_path, reproduces):
    table, rng = synthetic("regression"), np.random.default_rng(0)
    level = table.y.round().astype(int) + 1
    table = table.assign(
        views=[f"{n * 97 / 1e4:.2f}万" if n > 103 else n * 97 for n in level],
        share=[f"{n / 3:.1f}{'%' * (n % 3 > 0)}" for n in level],
        profit=[f"({100 - n})" if n < 100 else f"{(n - 100) * 200:,}" for n in level],
        start=[f"{n // 4}:{n % 4 * 15:02}" for n in level],
        month=[["Mar 2024", "2024-02-11", "45400", "3-Jan-24"][n % 4] for n in level],
        stamp=[f"2024-03-04T{n % 24:02}:00:00+08:00" for n in level],
        weeks=[f"{n // 7}w+{n % 7}" for n in level],
        ticks=["|".join(sorted(set(rng.choice([*"ABCDE"], 3)))) for _ in level],
        points=rng.choice(["0", "15", "30", "40", "AD"], len(table)),
        province=rng.choice([11, 13, 22, 44, 51], len(table)),
    )
    table["size"] = table["size"].mask(table.index % 20 == 0, -999)
    new = table[:6].drop(columns="y").assign(colour="RED", views="8500", noise="~1", size=-999)
    path, new_path = tmp_path / "table.csv.gz", csv_file(tmp_path, new, "new.csv")
    table.to_csv(path, index=False)
    settings = {"derive": {"hour": "hour(stamp)"}, "columns": {"points": {"relabel": {"AD": 50}}}}
    results = reportgen.analyze(path, "y", predict=new_path, **QUICK, **settings)
    assert {"views", "share", "profit", "start", "points", "ticks (A)"} <= set(
        results.data.features
    )
    reproduces(results, path)
    assert all(len(prose(results, lang)) > 3000 for lang in ("zh", "en"))


@pytest.mark.parametrize("saving", ["dta", "zip", "frame"])
def test_other_files_with_a_total(tmp_path, reproduces, saving):
    table = synthetic("regression").fillna({"colour": "none"})
    table.loc[len(table)] = table.sum(numeric_only=True).to_dict() | {"colour": "all"}
    path = tmp_path / f"table.{saving}"
    if saving == "dta":
        table.to_stata(path, write_index=False)
    else:
        table.to_csv(path, index=False)
    results = reportgen.analyze(table if saving == "frame" else path, "y", **QUICK)
    assert results.data.n_rows == 300
    reproduces(results, path)


def test_a_forward_split_that_keeps_subjects_apart(tmp_path, reproduces):
    table = synthetic("regression", 600).assign(who=np.arange(600) % 60, day=np.arange(600) // 6)
    path = csv_file(tmp_path, table)
    results = reportgen.analyze(path, "y", group="who", time="day", **QUICK)
    reproduces(results, path)
    assert "only their later ones" in prose(results) and "较晚的记录" in prose(results, "zh")


def test_rows_to_predict_in_a_file_of_the_same_name(tmp_path, reproduces):
    train = csv_file(tmp_path / "train", synthetic(), "data.csv")
    new = csv_file(tmp_path / "new", synthetic(n=7, seed=1).drop(columns="y"), "data.csv")
    results = reportgen.analyze(train, "y", predict=new, **QUICK)
    assert results.predictions.origin == "data.csv"
    reproduces(results, train, new)
    forgotten = python(tmp_path / "reproduce.py", train)
    assert "Give the input file" in forgotten.stderr and not forgotten.stdout


@pytest.mark.parametrize(
    ("task", "metric"),
    [(task, metric) for task in ("multiclass", "regression") for metric in metrics_for(task)]
    + [("binary", metric) for metric in ("average_precision", "precision", "recall", "f1")],
)
def test_every_metric(tmp_path, reproduces, task, metric):
    path = csv_file(tmp_path, synthetic(task, 160)[["size", "y"]])
    reproduces(reportgen.analyze(path, "y", models="linear", metric=metric, jobs=1), path)
