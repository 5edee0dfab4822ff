"""Thresholds, ties, bounds, and the sentences about them."""

import numpy as np
import pandas as pd
import pytest
from support import QUICK, SMALL_SPACES, analysed, dataset, prose, synthetic

import reportgen
from reportgen.kinds.predict.evaluate.clusters import memory
from reportgen.kinds.predict.evaluate.diagnostics import calibration
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.records.models import Model


def features(n, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n, 3)).round(2)).add_prefix("x")


def test_a_rare_class_gets_a_threshold_and_accuracy_gets_the_baselines():
    table = features(1500)
    table["y"] = (table.x0 + np.random.default_rng(1).normal(0, 1.3, 1500) > 2.3).astype(int)
    tuned, plain = (
        reportgen.analyze(table, "y", tune_threshold=own, models="linear", jobs=1)
        for own in (None, False)
    )
    assert plain.best.test["recall"] < 0.2 < 0.35 < tuned.best.test["recall"]
    accuracy, floor = (own.test["accuracy"] for own in (tuned.best, tuned.models["baseline"]))
    abstract = prose(tuned, sections="abstract")
    assert f"threshold of {tuned.evaluation.threshold:g}" in abstract
    assert f"{accuracy:.1%} (baseline {floor:.1%})" in abstract


def test_tied_penalties_go_to_the_better_probabilities():
    table = features(18).assign(y=[0] * 11 + [1] * 7)
    table["x0"] += 8 * table.y
    results = reportgen.analyze(table, "y", models="linear", jobs=1)
    assert results.best.test["recall"] == 1
    assert results.partial_dependence[0].shape.kind == "rising"


def test_among_models_that_cannot_be_told_apart_the_simpler_is_chosen():
    table = features(200).assign(y=lambda own: (own.x0 > 0).astype(int))
    space = {"forest": SMALL_SPACES["forest"]}
    results = reportgen.analyze(table, "y", models="forest,linear", space=space, jobs=1)
    assert results.models["forest"].cv_mean >= results.best.cv_mean
    assert results.best_model == "linear"


def test_costs_stay_positive_and_wider_errors_get_wider_intervals():
    table = features(1600)
    cost = np.exp(table.x0 + np.random.default_rng(1).normal(0, 0.4, 1600))
    asked = table.index >= 1000
    found = reportgen.analyze(table.assign(y=cost.mask(asked)), "y", **QUICK).predictions
    assert min(found.lower) >= 0
    widths, is_large = np.subtract(found.upper, found.lower), table.x0[asked] > 0
    assert widths[is_large].mean() > 2 * widths[~is_large].mean()
    covered = cost[asked].between(found.lower, found.upper)
    assert covered.groupby(is_large).mean().tolist() == pytest.approx([0.9, 0.9], abs=0.07)


def test_ratings_stay_on_their_scale_unless_the_study_opens_it():
    table = features(300).assign(y=lambda own: (7.5 + 2 * own.x0 + own.x1).round().clip(1, 10))
    settings = {"predict": features(50, 1) * 2, "task": "regression", "models": "linear", "jobs": 1}
    found = reportgen.analyze(table, "y", **settings).predictions
    assert min(found.lower) >= 1 and max(found.upper) == max(found.values) == 10
    unbounded = {"y": {"bounds": [1, "none"]}}
    assert max(reportgen.analyze(table, "y", columns=unbounded, **settings).predictions.values) > 10


def test_the_memory_of_a_series_is_what_theory_gives():
    rng, values = np.random.default_rng(0), np.zeros(20_000)
    for at in range(1, len(values)):
        values[at] = 0.8 * values[at - 1] + rng.normal()
    assert memory(np.arange(20_000), values) == pytest.approx(1.8 / 0.2, rel=0.25)
    assert memory(np.arange(20_000), rng.normal(size=20_000)) == 1


def test_a_weak_effect_is_found_whatever_the_seed():
    table = features(500)
    table["y"] = (table.x0 + np.random.default_rng(1).normal(0, 2.5, 500) > 0).astype(int)
    for seed in range(4):
        assert reportgen.analyze(table, "y", seed=seed, **QUICK).finding("beats_baseline")


def test_a_random_search_with_few_trials_runs():
    for seed in range(3):
        results = reportgen.analyze(
            synthetic(), "y", search="random", trials=2, models="tree", seed=seed, jobs=1
        )
        assert results.best.search.n_candidates == 2


@pytest.mark.parametrize(
    ("alarms", "misses", "expected"), [(233, 223, None), (3, 1, None), (10, 40, "misses")]
)
def test_a_main_source_of_error_is_clearly_the_larger(alarms, misses, expected):
    model = Model.model_construct(confusion_matrix=[[500, alarms], [misses, 500]])
    assert model.main_error == expected


def test_a_code_has_no_skew():
    table = synthetic().assign(code=np.where(np.arange(300) % 5, 2, 1))
    code = dataset(table).record.column("code")
    assert code.summary.mean < code.summary.median and code.skew == 0


def test_many_levels_are_set_against_chance():
    levels = np.random.default_rng(1).integers(0, 60, 300)
    table = features(300).assign(kind=[f"kind {own}" for own in levels]).rename(columns={"x0": "y"})
    results = reportgen.analyze(table, "y", **QUICK)
    first = results.split_criteria[0]
    assert first.chance == pytest.approx(first.variance_explained, abs=0.08)
    assert f"{first.chance:.1%} by chance" in prose(results, length="full")


def test_a_linear_model_is_not_confirmed_by_its_own_coefficients():
    results = reportgen.analyze(synthetic(), "y", models="linear", jobs=1)
    assert not results.importance_checks.agreement and not results.finding("importance_agrees")


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_the_abstract_and_the_sensitivity_table_lead_with_one_feature(task):
    assert analysed(task).sensitivity.top_feature == analysed(task).importances[0].feature


def test_boosting_is_described_as_it_ran():
    text = prose(analysed("multiclass"), sections="method")
    assert "Newton step" in text and "one tree per class" in text


def test_small_phrases():
    table = features(300).assign(
        calls=np.arange(300) % 4,
        months=np.arange(300) % 7 + 1,
        gap=np.where(np.arange(300) % 50, 1, np.nan),
    )
    table["y"] = 9 * (table.calls == 0) + table.months + table.x0
    settings = {"filter": "not missing(gap)", "columns": {"months": {"unit": "months"}}}
    results = reportgen.analyze(table, "y", models="tree", jobs=1, **settings)
    chinese, english = prose(results, "zh"), prose(results, "en")
    assert "“calls”为 0" in chinese and "不超过 0，" not in chinese
    assert "gap 未缺失" in chinese and "missing(" not in chinese
    assert "from 1 month to" in english


def test_a_score_that_does_not_change_is_not_said_to():
    table = features(300).assign(y=lambda own: (own.x0 > 0).astype(int))
    table["x0"] += 9 * table.y
    assert "AUC 仍为 1.000" in prose(reportgen.analyze(table, "y", **QUICK), "zh")


def test_a_mean_above_the_median_is_no_right_skew_if_the_tail_is_on_the_left():
    years = np.r_[np.arange(1, 11), [12] * 160, [14] * 50, [16] * 80]
    column = dataset(synthetic().assign(years=years)).record.column("years")
    assert column.summary.mean > column.summary.median + 0.15 * column.summary.sd
    assert column.summary.skewness == pytest.approx(pd.Series(years).skew(), rel=0.02)
    assert column.skew == 0


def test_opposite_errors_of_two_classes_do_not_cancel_in_the_calibration():
    # Both are stated as 0.7. One is always right, and the other two times in five.
    values = np.array([[0.7, 0.2, 0.1]] * 50 + [[0.1, 0.7, 0.2]] * 50)
    y = np.array([0] * 50 + [1] * 20 + [2] * 30)
    assert calibration(y, Prediction.of(values), 0).error == pytest.approx(0.3)
