"""What every spec must do. A model that is added to SPECS is tested here without another line."""

import importlib.util
import os
from pathlib import Path

import numpy as np
import pytest
from support import PROJECT, csv_file, dataset, prose, reproduces, synthetic

import reportgen
from reportgen.document.library import Library
from reportgen.kinds.predict.models.fitting import Training, fit
from reportgen.kinds.predict.models.problem import make_problem
from reportgen.kinds.predict.models.spec import Spec
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.settings import PredictQuestion

MODELS = [name for name, spec in SPECS.items() if not spec.is_baseline]
# Estimators without a class_weight: one takes row weights behind a scaler, and one takes none.
STRANGERS = {
    "bayes": Spec("sklearn.naive_bayes", "GaussianNB", None, standardised=True),
    "neighbours": Spec("sklearn.neighbors", "KNeighborsClassifier", "KNeighborsRegressor"),
}


def require(name, task, monkeypatch):
    if name in STRANGERS:
        monkeypatch.setitem(SPECS, name, STRANGERS[name])
    spec = SPECS[name]
    if spec.package and not importlib.util.find_spec(spec.package) and not os.environ.get("CI"):
        pytest.skip(f"needs {spec.package}")
    if spec.class_name(task != "regression") is None:
        pytest.skip(f"{name} does not do {task}")


def smallest_space(name, table):
    """One value per parameter keeps the test quick."""
    problem = make_problem(dataset(table), PredictQuestion())
    space = {
        key: ["none" if values[0] is None else values[0]]
        for key, values in SPECS[name].space(problem).items()
    }
    if "n_estimators" in SPECS[name].fixed(problem):
        space["n_estimators"] = [25]
    return space


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
@pytest.mark.parametrize("name", [*MODELS, *STRANGERS])
def test_it_is_fitted_written_up_and_reproduced(tmp_path, monkeypatch, name, task):
    require(name, task, monkeypatch)
    table = synthetic(task, 200)
    table.loc[195:, "y"] = None
    path = csv_file(tmp_path, table)
    weights = "balanced" if task == "binary" else "auto"
    space = {name: smallest_space(name, table)}
    results = reportgen.analyze(path, "y", models=name, space=space, class_weight=weights, jobs=1)
    assert results.best_model == name and results.best.cv_mean > results.models["baseline"].cv_mean
    reproduces(results, tmp_path, path)
    for lang, trees in (("en", "Decision Trees"), ("zh", "\n决策树\n")):
        method = prose(results, lang, sections="method")
        assert (trees in method) == (SPECS[name].family in ("tree", "forest", "booster"))
        assert "None" not in prose(results, lang, length="full")


@pytest.mark.parametrize("name", [*MODELS, *STRANGERS])
def test_class_weights_give_the_rare_class_more_say(monkeypatch, name):
    require(name, "binary", monkeypatch)
    table = synthetic("regression", 600)
    loaded = dataset(table.assign(y=table.y > table.y.quantile(0.9)))
    chances = {}
    for weights in ("none", "balanced"):
        problem = make_problem(loaded, PredictQuestion(class_weight=weights))
        params = {key: values[0] for key, values in SPECS[name].space(problem).items()}
        if SPECS[name].encoding == "levels":
            params["max_depth"] = 1  # Pure leaves would show no weights.
        model = fit(name, params, problem, Training.of(problem, loaded.X[:400], loaded.y[:400]))
        probabilities = model.predict(loaded.X[400:]).values
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
        chances[weights] = probabilities[:, 1].mean()
    assert chances["balanced"] > 1.5 * chances["none"]


@pytest.mark.parametrize("name", MODELS)
def test_it_can_be_searched_on_a_tiny_table(monkeypatch, name):
    task = "binary" if SPECS[name].classifier else "regression"
    require(name, task, monkeypatch)
    table = synthetic(task, 14, seed=3)
    # The whole space, except for the ensembles, which would take long.
    space = smallest_space(name, table) if SPECS[name].family in ("forest", "booster") else {}
    results = reportgen.analyze(table, "y", models=name, space={name: space}, folds=2, jobs=1)
    assert results.split.scheme == "nested" and results.best_model == name


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("name", MODELS)
def test_it_has_its_name_its_parameters_and_its_paragraph(name, lang):
    spec, terms = SPECS[name], Library().terms(lang)
    assert {name, spec.regression_term or name} <= set(terms["models"]), (
        f"add it to [models] in templates/{lang}/terms.toml"
    )
    assert Path(PROJECT, "templates", lang, "predict/models", f"{name}.md.j2").is_file()
    for task in ("binary", "regression"):
        problem = make_problem(dataset(synthetic(task)), PredictQuestion())
        space = spec.space(problem)
        settings = spec.fixed(problem)
        keys = {spec.parameter_terms.get(key, key) for key in (*space, *settings)} - {
            "n_jobs",
            "verbose",
        }
        assert keys <= set(terms["parameters"]), (
            f"add them to [parameters] in templates/{lang}/terms.toml"
        )
        values = [*settings.values(), *(value for values in space.values() for value in values)]
        words = {value for value in values if isinstance(value, str)}
        assert words <= set(terms["settings"]), (
            f"add them to [settings] in templates/{lang}/terms.toml"
        )
