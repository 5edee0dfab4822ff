import importlib.util

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor
from support import QUICK, TASKS, dataset, needs, synthetic

import reportgen
from reportgen import InputError
from reportgen.kinds.predict.models.fitting import Fold, Training, fit, fold_prediction
from reportgen.kinds.predict.models.problem import make_problem
from reportgen.kinds.predict.portable.encoding import by_level_means
from reportgen.kinds.predict.portable.quinlan import C45
from reportgen.kinds.predict.search import sweeps
from reportgen.kinds.predict.search.cutting import GrownTree
from reportgen.kinds.predict.search.oob import oob_report
from reportgen.kinds.predict.settings import PredictQuestion

TENNIS = pd.DataFrame(
    [
        row.split()
        for row in [
            "Sunny Hot High Weak No",
            "Sunny Hot High Strong No",
            "Overcast Hot High Weak Yes",
            "Rain Mild High Weak Yes",
            "\n    Rain Cool Normal Weak Yes",
            "Rain Cool Normal Strong No",
            "Overcast Cool Normal Strong Yes",
            "Sunny Mild High Weak No",
            "\n    Sunny Cool Normal Weak Yes",
            "Rain Mild Normal Weak Yes",
            "Sunny Mild Normal Strong Yes",
            "Overcast Mild High Strong Yes",
            "\n    Overcast Hot Normal Weak Yes",
            "Rain Mild High Strong No",
        ]
    ],
    columns=["Outlook", "Temperature", "Humidity", "Wind", "Play"],
)  # Quinlan (1986)


def problem_of(table, **settings):
    loaded = dataset(table)
    return loaded, make_problem(loaded, PredictQuestion(**settings))


@pytest.mark.parametrize(
    "variant",
    [
        {"max_depth": 3},
        {"min_samples_split": 30},
        {"ccp_alpha": 0.02},
        {"max_depth": 5, "min_samples_split": 50},
    ],
)
def test_a_cut_tree_predicts_as_the_smaller_tree(variant):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 3)).astype(np.float32)
    y = X[:, 0] + np.sin(3 * X[:, 1]) + rng.normal(0, 0.3, 400)
    grown = GrownTree(DecisionTreeRegressor(min_samples_leaf=3, random_state=0).fit(X, y))
    real = DecisionTreeRegressor(min_samples_leaf=3, random_state=0, **variant).fit(X, y)
    ends = grown.ends([variant])
    np.testing.assert_allclose(grown.values(ends, X)[0, :, 0], real.predict(X))
    assert grown.leaf_counts(ends) == [real.get_n_leaves()]


@pytest.mark.parametrize("factor", [1e-9, 1e6])
def test_pruning_and_scores_follow_the_scale_of_the_target(factor):
    table = synthetic("regression")
    plain, scaled = (
        reportgen.analyze(table.assign(y=table.y * own), "y", **QUICK).models["tree"]
        for own in (1, factor)
    )
    assert scaled.pruning_path.leaves == plain.pruning_path.leaves
    assert scaled.cv_mean == pytest.approx(plain.cv_mean, abs=0.02)


@pytest.mark.parametrize("task", TASKS)
def test_a_booster_that_goes_on_predicts_as_one_fitted_anew(task):
    loaded, problem = problem_of(synthetic(task))
    fold = Fold(Training.of(problem, loaded.X[40:], loaded.y[40:]), loaded.X[:40], loaded.y[:40])
    candidates = [{"learning_rate": 0.6, "max_depth": 3, "max_iter": n} for n in (10, 90, 120)]
    begun = sweeps.sweep_stages("boosting", candidates, problem, fold).begun
    assert list(begun) == [1, 2]
    for at in reversed(begun):
        resumed = sweeps.resumed_prediction(begun[at], candidates[at]["max_iter"], fold)
        anew = fold_prediction("boosting", candidates[at], problem, fold)
        np.testing.assert_array_equal(resumed.values, anew.values)


def test_weighted_forests_leave_rare_rows_out_of_bag():
    loaded, problem = problem_of(
        synthetic().assign(y=lambda own: np.where(own["size"] > 68, "yes", "no")),
        class_weight="balanced",
    )
    forest = fit(
        "forest", {"n_estimators": 30}, problem, Training.of(problem, loaded.X, loaded.y)
    ).estimator
    always_drawn = set.intersection(*map(set, forest.estimators_samples_))
    assert forest.class_weight == "balanced_subsample" and not always_drawn


def test_rows_that_were_never_out_of_bag_are_masked():
    table = synthetic().assign(y=lambda own: np.where(own.colour == "green", "no", "yes"))
    loaded, problem = problem_of(table)
    forest = fit(
        "forest",
        {"n_estimators": 2, "max_features": None},
        problem,
        Training.of(problem, loaded.X, loaded.y),
    )
    found = oob_report(forest, loaded.X, loaded.y)
    assert len(found.y) < len(loaded.y) and (found.predicted.point == found.y).all()


def test_imputation_and_encoding_see_only_training_rows():
    loaded, problem = problem_of(synthetic())
    encoder = Training.of(problem, loaded.X[:50], loaded.y[:50]).encoder
    assert encoder.fills[2] == np.nanmedian(loaded.X[:50, 2]) != np.nanmedian(loaded.X[:, 2])
    means = by_level_means(encoder, loaded.X[:50], loaded.y[:50]).level_means
    assert means[0][0] == loaded.y[:50][loaded.X[:50, 0] == 0].mean()


def test_boosting_learns_from_thirty_rows_and_survives_an_empty_column():
    table = synthetic("regression", 30).assign(rare=[1.0, 2.0] + [np.nan] * 28)
    loaded, problem = problem_of(table)
    booster = fit(
        "boosting", {"max_iter": 30}, problem, Training.of(problem, loaded.X[2:], loaded.y[2:])
    )
    assert np.corrcoef(booster.predict(loaded.X).point, loaded.y)[0, 1] > 0.8


def test_the_user_can_set_the_space_the_metric_and_a_random_search():
    space = {
        "tree": {
            "criterion": "entropy",
            "max_leaf_nodes": [4, 8],
            "min_impurity_decrease": [0.0, 0.01],
            "max_features": [2, "none"],
        }
    }
    results = reportgen.analyze(
        synthetic(),
        "y",
        space=space,
        search="random",
        trials=6,
        metric="Recall",
        folds=3,
        test_size=0.3,
        **QUICK,
    )
    tree = results.models["tree"]
    assert (tree.search.strategy, tree.search.n_candidates, tree.search.screening) == (
        "random",
        6,
        "folds",
    )
    assert tree.best_params["criterion"] == "entropy" and tree.leaves <= 8
    assert (results.metric, len(tree.cv_scores), results.split.n_test) == ("recall", 3, 90)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"space": {"tree": {"max_dept": 3}}}, "Did you mean “max_depth”"),
        ({"space": {"tree": {"max_depth": -1}}}, "space.tree.max_depth"),
        (
            {"space": {"tree": {"max_leaf_nodes": list(range(2, 99))}}},
            "Too many parameter combinations",
        ),
        ({"models": "forrest"}, "Did you mean “forest”"),
        ({"metric": "r2"}, "metric for a binary target"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        reportgen.analyze(synthetic(), "y", **QUICK | settings)


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="pip install lightgbm"):
        reportgen.analyze(synthetic(), "y", models="lightgbm", jobs=1)


@needs("lightgbm", "xgboost", "shap")
@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("lightgbm", "binary"),
        ("xgboost", "multiclass"),
        ("boosting", "regression"),
        ("forest", "binary"),
    ],
)
def test_extras_fit_and_shap_adds_up(name, task):
    rounds = {"max_iter" if name == "boosting" else "n_estimators": 30, "max_depth": 3}
    results = reportgen.analyze(
        synthetic(task), "y", models=name, space={name: rounds}, shap=True, jobs=1
    )
    assert results.finding("beats_baseline") and results.shap.features[0].feature == "size"


def test_rare_positives_get_a_fitting_metric_and_a_tuned_threshold_finds_more():
    table = synthetic("regression", 1000).assign(
        y=lambda own: (own.y > own.y.quantile(0.95)).astype(int)
    )
    plain, tuned = (
        reportgen.analyze(table, "y", models="linear", jobs=1, tune_threshold=own)
        for own in (False, True)
    )
    assert plain.metric == "average_precision" and plain.finding("class_imbalance")
    assert (
        tuned.evaluation.threshold < 0.5 and tuned.best.test["recall"] > plain.best.test["recall"]
    )


def test_screening_happens_inside_the_folds():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(160, 300))).assign(y=rng.integers(0, 2, 160))
    results = reportgen.analyze(table, "y", models="linear", screen=10, jobs=1)
    # Screening on all rows first would give about 0.75 on this noise.
    assert len(results.screening.kept) == 10 and results.best.cv_mean < 0.63


@pytest.mark.parametrize("name", ["id3", "c45"])
def test_the_playtennis_tree(name):
    results = reportgen.analyze(
        TENNIS,
        "Play",
        models=name,
        space={"c45": {"min_cases": 2, "confidence": 0.25}} if name == "c45" else {},
        jobs=1,
    )
    rules = {
        (*(f"{c.feature}={c.levels[0]}" for c in rule.conditions), rule.prediction)
        for rule in results.rules
    }
    assert rules == {
        ("Outlook=Overcast", "Yes"),
        ("Outlook=Sunny", "Humidity=High", "No"),
        ("Outlook=Sunny", "Humidity=Normal", "Yes"),
        ("Outlook=Rain", "Wind=Weak", "Yes"),
        ("Outlook=Rain", "Wind=Strong", "No"),
    }


def test_c45_finds_a_threshold_and_prunes_noise():
    rng = np.random.default_rng(0)
    X = np.c_[np.arange(200.0), rng.integers(0, 3, 200)]
    y = (X[:, 0] > 119) ^ (rng.random(200) < 0.05)
    root = C45([False, True], confidence=0.05).fit(X, y).root_
    assert (root.column, root.edges.tolist(), root.size()) == (0, [119.5], (1, 2))
