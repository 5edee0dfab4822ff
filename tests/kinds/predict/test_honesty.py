import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import QUICK, SMALL_SPACES, TASKS, prose, synthetic

import reportgen
from reportgen import InputError
from reportgen.kinds.predict.explain import measuring
from reportgen.kinds.predict.portable.splitting import ForwardSplitter, Splitter


@given(st.integers(0, 1000), st.booleans(), st.booleans())
def test_no_split_cuts_a_unit_or_looks_ahead(seed, classifies, forward):
    rng = np.random.default_rng(seed)
    units, rows = rng.integers(0, 40, 200), np.arange(200)
    splitter = (ForwardSplitter if forward else Splitter)(
        rng.integers(0, 3, 200), units, classifies, seed
    )
    for train, test in [splitter.holdout(0.2), *splitter.folds(rows, 5)]:
        assert len(test) and not set(units[train]) & set(units[test])
        assert not forward or units[train].max() < units[test].min()


def test_repeated_subjects_do_not_look_predictable_and_get_no_oob():
    rng = np.random.default_rng(0)
    people = pd.DataFrame(
        {"patient_id": np.arange(60) * 7, "height": rng.normal(size=60), "y": np.arange(60) % 2}
    )
    table = people.loc[people.index.repeat(5)].assign(pulse=rng.normal(size=300))
    settings = {"models": "forest", "space": {"forest": SMALL_SPACES["forest"]}, "jobs": 1}
    grouped, careless = (
        reportgen.analyze(table, "y", group=own, **settings) for own in (None, "none")
    )
    assert grouped.finding("no_better_than_baseline") and grouped.best.oob is None
    assert careless.best.test["roc_auc"] > 0.8


def test_an_ordering_date_puts_the_forward_score_in_the_abstract():
    rng = np.random.default_rng(0)
    trend = np.linspace(0, 10, 300)
    table = pd.DataFrame(
        {
            "day": pd.date_range("2020-01-01", periods=300),
            "x": trend + rng.normal(0, 0.3, 300),
            "y": trend + rng.normal(0, 0.3, 300),
        }
    )
    results = reportgen.analyze(table, "y", models="tree", jobs=1)
    assert results.best.test["r2"] > 0.9 > 0 > results.forward.score and results.finding(
        "forward_drop"
    )
    assert f"{results.forward.score:.3f}".replace("-", "−") in prose(results, sections="abstract")
    forward = reportgen.analyze(table, "y", time="day", models="tree", jobs=1)
    assert forward.split.unit == "time" and forward.best.test["r2"] < 0


def test_a_separating_column_is_kept_and_scored_without():
    table = synthetic().assign(grade=lambda own: np.where(own.y == "yes", "D", "A"))
    results = reportgen.analyze(table, "y", **QUICK)
    assert results.finding("single_feature_separates").evidence["feature"] == "grade"
    assert results.best.test["roc_auc"] == 1 > results.separation.score_without > 0.8
    assert f"{results.separation.score_without:.3f}" in prose(results, "zh", sections="abstract")


@pytest.mark.parametrize(
    ("task", "n"), [*((task, 300) for task in TASKS), ("binary", 17), ("multiclass", 40)]
)
def test_a_shuffled_target_is_no_better_than_the_baseline(task, n):
    table = synthetic(task, n)
    results = reportgen.analyze(
        table.assign(y=table.y.sample(frac=1, random_state=0).to_numpy()), "y", **QUICK
    )
    assert results.finding("no_better_than_baseline") and (results.split.scheme == "nested") == (
        n < 150
    )
    assert "no evidence that the model predicts better" in prose(results, sections="abstract")
    assert not any(
        words in prose(results, length="full")
        for words in ("relies most", "costs most", "The rule covers", "Strengths")
    )


def test_a_class_of_six_runs_and_a_class_of_one_is_named():
    table = synthetic("multiclass")
    table.loc[:5, "y"] = "rare"
    assert reportgen.analyze(table, "y", **QUICK).data.class_counts["rare"] == 6
    table.loc[0, "y"] = "single"
    with pytest.raises(InputError, match=r"“single”.*relabel"):
        reportgen.analyze(table, "y", **QUICK)


def test_predictions_keep_their_order_and_report_what_is_new():
    table = synthetic().assign(**{"Case ID": [f"K{at}" for at in range(300)]})
    new = pd.DataFrame(
        {
            "case id": ["n2", "n1", "n3"],
            "SIZE ": [20.0, 500, 50],
            "Colour": ["RED", "green", "pink"],
            "age": [30, 60, None],
        }
    )
    results = reportgen.analyze(table, "y", predict=new, models="linear", jobs=1)
    found = results.predictions
    assert (found.identifiers, found.values[:2], found.n_fitted) == (
        {"Case ID": ["n2", "n1", "n3"]},
        ["no", "yes"],
        300,
    )
    assert (found.unseen, found.outside["size"]) == ({"colour": 1}, 1)
    assert results.data.dropped["noise"] == "not_in_prediction"


def test_prediction_intervals_cover_new_rows():
    table = synthetic("regression", 2000)
    found = reportgen.analyze(
        table.assign(y=table.y.mask(table.index >= 1000)), "y", models="linear", jobs=1
    ).predictions
    covered = table.y[1000:].between(found.lower, found.upper)
    assert covered.mean() == pytest.approx(0.9, abs=0.04) and found.coverage == pytest.approx(
        0.9, abs=0.06
    )


def test_many_predictions_are_disturbed_on_a_sample_that_the_paper_states(monkeypatch):
    monkeypatch.setattr(measuring, "REPEATED_ANSWERS", 100)
    new = synthetic(n=300, seed=1).drop(columns="y")
    results = reportgen.analyze(synthetic(), "y", predict=new, models="linear", jobs=1)
    alone = reportgen.analyze(synthetic(), "y", predict=new[::3], models="linear", jobs=1)
    assert len(results.predictions.values) == 300
    assert (results.sensitivity.n_answers, alone.sensitivity.n_answers) == (100, None)
    flipped = [own.flipped for own in results.sensitivity.variations]
    assert any(flipped)
    assert flipped == [[3 * row for row in own.flipped] for own in alone.sensitivity.variations]
    assert "100 of the 300 requested" in prose(results, "en")
    assert "Of the 100 sampled predictions" in prose(results, "en")
    assert "抽取的 100 个待预测" in prose(results, "zh")


def test_the_caption_of_a_shortened_table_counts_every_prediction():
    new = synthetic(n=45, seed=1).drop(columns="y")
    results = reportgen.analyze(synthetic(), "y", predict=new, models="linear", jobs=1)
    assert "预测结果（共 45 项，列出前 8 项）" in prose(results, "zh")
