"""Several targets or groups in one question."""

import functools

import numpy as np
import pandas as pd
import pytest
from support import QUICK, clean_prose, csv_file, script_output, shared, synthetic, text_file

import reportgen
from reportgen import storage
from reportgen.batching.entries import list_entries
from reportgen.errors import InputError
from reportgen.study import study_from

LINEAR = {"models": "linear", "jobs": 1}


def three_targets(n=260):
    table = synthetic("regression", n).rename(columns={"y": "price"})
    table["sold"] = synthetic("binary", n).y
    table["luck"] = np.random.default_rng(5).normal(size=n).round(3)
    table.insert(0, "id", [f"r{row}" for row in range(n)])
    table.loc[[3, 9], "price"] = np.nan
    table.loc[[1, 9], "sold"] = None
    return table


@functools.cache
def by_shop():
    """The size raises the target in the north, and the age lowers it in the south."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"shop": rng.choice(["north", "south"], 420)})
    table["size"], table["age"] = rng.normal(size=(2, 420)).round(3)
    table["y"] = np.where(table.shop == "north", 2 * table["size"], -3 * table.age)
    table["y"] = (table.y + rng.normal(0, 0.3, 420)).round(3)
    table.loc[:5, "shop"] = "kiosk"
    return table


def test_each_target_is_predicted_as_if_alone_into_one_sheet(tmp_path):
    table = three_targets()
    path = csv_file(tmp_path, table)
    results = reportgen.analyze(path, targets=["price", "sold", "luck"], **QUICK)
    assert len(results.questions) == 1 and not results.uses_targets_as_features
    assert [part.has_skill for part in results.parts] == [True, True, False]

    sheet = results.tables()["predictions"]
    assert list(sheet)[:4] == ["id", "price", "sold", "luck"] and list(sheet.id) == [
        "r1",
        "r3",
        "r9",
    ]
    assert list(sheet.price.isna()) == [True, False, False] and list(sheet.sold.isna()) == [
        False,
        True,
        False,
    ]
    alone = reportgen.analyze(table.drop(columns=["sold", "luck"]), "price", **QUICK)
    assert list(sheet.price[1:]) == alone.predictions.values
    assert list(sheet.price_upper[1:]) == alone.predictions.upper

    english, _ = clean_prose(results)
    assert "For “luck” there is no evidence that the model beats the baseline" in english
    assert list(results.tables("en")["factors"]) == ["Feature", "price", "sold"]
    assert storage.from_json(storage.to_json(results)).questions == results.questions
    printed = script_output(results, tmp_path, path).split("==== ")[1:]
    for text, member in zip(printed, results.members, strict=True):
        assert f"test {member.best.test[member.metric]:.4f}" in text
    assert f"predictions: {' '.join(sheet.sold.dropna())}\n" in printed[1]


def test_each_group_gets_its_own_model_and_its_own_rows(tmp_path):
    table = by_shop()
    new = table.sample(12, random_state=0).drop(columns="y").reset_index(drop=True)
    new.loc[[2, 5], "shop"] = ["kiosk", "east"]
    paths = csv_file(tmp_path, table), csv_file(tmp_path, new, "new.csv")
    results = reportgen.analyze(paths[0], "y", by="shop", predict=paths[1], **LINEAR)
    assert [(part.by, part.leader) for part in results.parts] == [
        ("north", "size"),
        ("south", "age"),
    ]
    assert (
        results.warnings[:2] == ["groups_skipped", "rows_unanswered"] and results.n_unanswered == 2
    )

    sheet = results.tables()["predictions"]
    truth = np.select(
        [new.shop == "north", new.shop == "south"], [2 * new["size"], -3 * new.age], np.nan
    )
    assert list(sheet.shop) == list(new.shop)
    assert list(sheet.prediction) == pytest.approx(list(truth), abs=0.2, nan_ok=True)
    english, _ = clean_prose(results)
    assert "“size” for “north”; “age” for “south”" in english and "no model for “kiosk”" in english
    north = " ".join(map(str, sheet.prediction[new.shop == "north"].round(4)))
    assert f"predictions: {north}\n" in script_output(results, tmp_path, *paths)
    with pytest.raises(InputError, match="lack “shop”"):
        reportgen.analyze(table, "y", by="shop", predict=new.drop(columns="shop"), **LINEAR)


@pytest.mark.slow
def test_many_groups_share_one_scale_and_keep_the_paper_short():
    table = synthetic("regression", 960).assign(shop=list("abcdef") * 160)
    table["y"] = 10 * pd.qcut(table.y, 4, labels=False)
    table.loc[(table.shop == "a") & (table.y == 10), "y"] = 20
    results = reportgen.analyze(table, "y", by="shop", task="ordinal", **LINEAR)
    assert all(
        [grade.number for grade in member.data.grades] == [1, 2, 3, 4] for member in results.members
    )
    english, _ = clean_prose(results)
    assert "The best predicted is" in english and "Each Model" not in english
    assert english.count("We number the grades") == 1


def test_a_later_question_takes_each_groups_out_of_fold_predictions():
    later = {"kind": "relate", "table": "fit", "features": ["y", "prediction"]}
    first = {"name": "fit", "target": "y", "by": "shop", "models": "linear"}
    results = reportgen.analyze(by_shop(), questions=[first, later], jobs=1)
    predicted = pd.Series(results.handed_on["prediction"], dtype=float)
    assert predicted[:6].isna().all() and (predicted - by_shop().y).std() < 0.35


def test_the_latest_of_target_and_targets_wins():
    values = {"data": "t.csv", "targets": ["a", "b"], "questions": [{}, {"target": "c"}]}
    first, second = study_from(values).questions
    assert (first.kind, second.kind, second.all_targets()) == ("predict_each", "predict", ["c"])
    assert study_from({"data": "t.csv", "target": "c"}, {"targets": ["a,b"]}).questions[
        0
    ].targets == ["a", "b"]
    assert study_from({"data": "t.csv", "targets": ["a"]}).questions[0].target == "a"
    with pytest.raises(InputError, match="not both"):
        study_from({"data": "t.csv", "targets": ["a", "b"], "target": "c"})


def test_in_a_batch_file_targets_are_entries_but_in_a_listed_study_one_question(tmp_path):
    batch = text_file(tmp_path, 'data = "t.csv"\ntargets = ["a", "b"]', "batch.toml")
    entries, _ = list_entries([batch], tmp_path / "out", {})
    assert [entry.study.questions[0].target for entry in entries] == ["a", "b"]
    entries, _ = list_entries([batch, batch], tmp_path / "out", {})
    assert [entry.study.questions[0].targets for entry in entries] == [["a", "b"]] * 2


@pytest.mark.slow
def test_three_ratings_give_one_sheet_of_whole_scores():
    folder = shared("").parent / "faults"
    scores = ["overall", "signal", "clarity"]
    settings = {"targets": scores, "task": "ordinal", "predict": folder / "ratings_to_predict.csv"}
    results = reportgen.analyze(folder / "ratings.csv", **settings, **QUICK)
    sheet = results.tables()["predictions"]
    assert (
        len(sheet) == 60 and sheet.isin(range(1, 11)).all(axis=None) and list(sheet)[:3] == scores
    )
    assert "other_scale" in results.warnings
