"""Subjects, formulas and columns that give the answer away, on synthetic tables."""

import numpy as np
import pandas as pd
import pytest
from support import QUICK, csv_file, dataset, prose, synthetic, text_file

import reportgen
from reportgen.kinds.predict.models.problem import make_problem
from reportgen.kinds.predict.search.splits import make_plan
from reportgen.kinds.predict.settings import PredictQuestion


def measured_repeatedly(labels, seed=0):
    """Each subject has its own level in every column, and a target that is pure chance."""
    rng = np.random.default_rng(seed)
    own = pd.DataFrame(rng.normal(size=(len(labels), 3))).add_prefix("m")
    own = own.assign(k=labels, y=rng.permutation(len(labels)) % 2).loc[own.index.repeat(6)]
    own[["m0", "m1", "m2"]] += rng.normal(0, 0.1, (len(own), 3))
    return own.reset_index(drop=True)


def games(n_games=24, n_rounds=12):
    """Each point ends in one of four ways, and a second try is bad for whoever starts."""
    rng = np.random.default_rng(0)
    n = n_games * n_rounds * 5
    table = pd.DataFrame(
        {
            "game_id": [f"g-{at // (n_rounds * 5)}" for at in range(n)],
            "round_no": np.arange(n) // 5 % n_rounds + 1,
            "starter": rng.integers(1, 3, n),
            "attempt": rng.integers(1, 3, n),
        }
    )
    starter_wins = rng.random(n) < np.where(table.attempt == 1, 0.85, 0.5)
    table["y"] = np.where(starter_wins, table.starter, 3 - table.starter)
    ending = np.where(rng.random(n) < 0.98, 2 * (table.y - 1) + rng.integers(0, 2, n), -1)
    return table.assign(**{f"end{at}": (ending == at).astype(int) for at in range(4)})


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    "labels", [list(range(101, 141)), [a + b for a in "ABCDE" for b in "stuvwxyz"]]
)
def test_subjects_are_found_from_their_rows_under_any_name(labels, shuffled):
    table = measured_repeatedly(labels)
    table = table.sample(frac=1, random_state=0) if shuffled else table
    results = reportgen.analyze(table, "y", **QUICK)
    assert results.data.group == "k" and results.finding("no_better_than_baseline")
    assert results.evaluation.resampled == "subjects"


def test_a_measurement_named_like_a_number_is_a_feature():
    gas = np.random.default_rng(0).normal(50, 8, 300).round()
    assert not dataset(synthetic().assign(**{"Exhaled NO": gas})).record.dropped


def test_columns_that_together_give_the_answer_are_named_in_the_abstract():
    results = reportgen.analyze(games(), "y", **QUICK)
    assert (results.data.group, results.split.n_units) == ("game_id", 24)
    assert results.separation.together == ["end0", "end1", "end2", "end3"]
    assert results.separation.score_without < 0.8 < 0.99 < results.best.test["roc_auc"]
    assert results.models["baseline"].test["roc_auc"] == 0.5
    assert not [own for own in results.findings if own.kind == "strength"]
    assert results.finding("few_subjects") and not results.finding("small_sample")
    for lang in ("zh", "en"):
        abstract = prose(results, lang, sections="abstract")
        assert "end3" in abstract and f"{results.separation.score_without:.3f}" in abstract


def test_opposite_effects_are_not_called_flat():
    results = reportgen.analyze(games().iloc[:, :5], "y", models="tree", jobs=1)
    curve = next(own for own in results.partial_dependence if own.feature == "attempt")
    assert curve.opposition.conditions[0].feature == "starter"
    assert curve.opposition.changes == pytest.approx((0.35, -0.35), abs=0.08)
    assert "“attempt” has no one direction" in prose(results)


@pytest.mark.parametrize("formula", ["a * b", "a / b", "100 * a / b ** 2", "a * b / c"])
def test_products_and_ratios_are_left_out_like_sums(formula):
    table = pd.DataFrame(
        np.random.default_rng(0).uniform(2, 9, (80, 4)).round(1), columns=[*"abcd"]
    )
    table["y"] = table.eval(formula).round(2)
    expected = {name: "multiplies_to_target" for name in "abc" if name in formula}
    assert dataset(table).record.dropped == expected
    noise = np.random.default_rng(1).uniform(0.9, 1.1, 80)
    assert not dataset(table.assign(y=table.y * noise)).record.dropped


def test_the_order_of_the_rows_changes_no_verdict_about_time():
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=300)
    table = pd.DataFrame(
        {"day": days, "x": rng.normal(size=300), "y": rng.normal(size=300).cumsum()}
    )
    for rows in (table, table.sample(frac=1, random_state=0)):
        results = reportgen.analyze(rows, "y", **QUICK)
        assert results.data.dropped == {"day": "orders_rows"} and results.forward
        assert results.finding("no_better_than_baseline")


def visits():
    return synthetic(n=600).assign(who=np.arange(600) % 60, day=np.arange(600) // 6)


def test_group_and_time_work_together():
    table, settings = visits(), {"group": "who", "time": "day"}
    loaded, question = (
        dataset(table, **settings),
        PredictQuestion(data=table, target="y", **settings),
    )
    plan = make_plan(loaded, make_problem(loaded, question), question)
    for train, test in [*plan.held_out, *plan.folds]:
        assert table.day[train].max() < table.day[test].min()
        assert set(table.who[train]).isdisjoint(table.who[test])


def test_one_questions_target_is_no_feature_of_another_unless_kept(tmp_path):
    csv_file(tmp_path, synthetic())
    questions = '[[questions]]\ntarget = "y"\n[[questions]]\ntarget = "size"\nkeep = "y"\n'
    study = text_file(tmp_path, 'data = "table.csv"\n' + questions, "study.toml")
    first, second = reportgen.analyze(study, **QUICK).questions
    assert first.data.dropped == {"size": "other_target"} and "y" in second.data.features
