"""What every spec must do. A model that is added to SPECS is tested here without another line."""

import importlib.util
import os
import re
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from support import PROJECT, csv_file, dataset, markdown, prose, reproduces, synthetic

import reportgen
from reportgen.document.library import Library
from reportgen.errors import ReportgenError
from reportgen.kinds.predict.models.fitting import Training, fit, unfitted
from reportgen.kinds.predict.models.problem import Problem, make_problem
from reportgen.kinds.predict.models.spec import Space, Spec
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.search.spaces import search_space
from reportgen.kinds.predict.settings import PredictQuestion

MODELS = [name for name, spec in SPECS.items() if not spec.is_baseline]
MANUAL = Path(PROJECT, "docs/source.md").read_text(encoding="utf-8")
RECIPE = MANUAL.partition("## Add a model")[2].partition("## Add a kind")[0]


def printed(language):
    """The recipe's code blocks in this language."""
    return re.findall(rf"(?s)```{language}\n(.*?)```", RECIPE)


def recipe_spec():
    """The spec exactly as the manual prints it."""
    function, entry = printed("py")
    names = {"Spec": Spec, "Problem": Problem, "Space": Space}
    exec(f"{function}\nadded = {{\n{entry}}}", names)
    return names["added"]["knn"]


def require(name, task):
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


@pytest.mark.parametrize(
    "task", ["binary", pytest.param("multiclass", marks=pytest.mark.slow), "regression"]
)
@pytest.mark.parametrize("name", MODELS)
def test_it_is_fitted_written_up_and_reproduced(tmp_path, name, task):
    require(name, task)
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
        assert (trees in method) == (SPECS[name].family in ("forest", "booster"))
        assert "None" not in prose(results, lang, length="full")


@pytest.mark.parametrize("name", MODELS)
def test_class_weights_give_the_rare_class_more_say(name):
    require(name, "binary")
    check_weights(name)


def check_weights(name):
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
    assert chances["balanced"] > 1.5 * chances["none"], (
        "weights do not move its probabilities: set class_weight=None in its spec"
    )


@pytest.mark.parametrize("name", MODELS)
def test_it_can_be_searched_on_a_tiny_table(name):
    task = "binary" if SPECS[name].classifier else "regression"
    require(name, task)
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
        keys = {spec.parameter_term(key) for key in (*space, *settings)} - {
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


def learned(name, table, params=None):
    """A model fitted on the whole table, by default with the simplest values of its space."""
    loaded = dataset(table)
    problem = make_problem(loaded, PredictQuestion())
    space = search_space(name, problem, PredictQuestion())
    params = params or {key: values[0] for key, values in space.items()}
    return fit(name, params, problem, Training.of(problem, loaded.X, loaded.y)), loaded


@pytest.mark.parametrize("task", ["binary", "regression"])
@pytest.mark.parametrize("name", MODELS)
def test_its_solver_converges(name, task):
    require(name, task)
    loaded = dataset(synthetic(task, 100))
    problem = make_problem(loaded, PredictQuestion())
    space = search_space(name, problem, PredictQuestion())
    params = {key: values[0] for key, values in space.items()}
    model = unfitted(name, params, problem, Training.of(problem, loaded.X, loaded.y))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        model.learn(loaded.X, loaded.y)
    assert not caught, "its solver stops early: raise max_iter in its spec"


def test_the_recipe_is_written_up_in_both_languages(tmp_path, monkeypatch):
    monkeypatch.setitem(SPECS, "knn", recipe_spec())
    for lang, terms, text in zip(("en", "zh"), printed("toml"), printed("jinja"), strict=True):
        (tmp_path / lang / "predict/models").mkdir(parents=True)
        (tmp_path / lang / "terms.toml").write_text(terms, encoding="utf-8")
        (tmp_path / lang / "predict/models/knn.md.j2").write_text(text, encoding="utf-8")
    table = synthetic("binary", 200)
    results = reportgen.analyze(table, "y", models="knn", class_weight="balanced", jobs=1)
    assert "before the classes are weighted" in prose(results, "en", templates=tmp_path)
    assert "在类别加权之前" in prose(results, "zh", templates=tmp_path)
    titles = ["An AdaBoost", "An SVM", "An Extra Trees", "A LASSO", "A LightGBM", "A CART"]
    for title in titles:
        terms = f'[models]\nknn = "{title.partition(" ")[2]}"'
        folder = tmp_path / title
        (folder / "en").mkdir(parents=True)
        (folder / "en/terms.toml").write_text(terms, encoding="utf-8")
        assert f"{title} Model" in markdown(results, "en", templates=folder)


def test_a_fit_on_few_rows_lowers_a_count_of_rows():
    model, loaded = learned("knn", synthetic("binary", 30), {"n_neighbors": 45})
    assert model.core.n_neighbors == len(model.predict(loaded.X).values)


@pytest.mark.filterwarnings("ignore:.*probability.*:FutureWarning")
def test_weights_that_calibration_undoes_are_caught_and_can_be_mended(monkeypatch):
    settings = {"probability": True, "random_state": 0}
    spec = Spec("sklearn.svm", "SVC", None, fixed=lambda _: settings, standardised=True)
    monkeypatch.setitem(SPECS, "stranger", spec)
    with pytest.raises(AssertionError, match="class_weight=None"):
        check_weights("stranger")
    monkeypatch.setitem(SPECS, "stranger", replace(spec, class_weight=None))
    check_weights("stranger")


def test_a_standardised_model_learns_a_large_target(monkeypatch):
    monkeypatch.setitem(SPECS, "stranger", Spec("sklearn.svm", None, "SVR", standardised=True))
    table = synthetic("regression", 200)
    model, loaded = learned("stranger", table.assign(y=table.y * 1000))
    assert model.problem.score(loaded.y, model.predict(loaded.X)) > 0.5
    with pytest.raises(ValueError, match="cannot be standardised"):
        replace(SPECS["forest"], standardised=True)


def test_a_forest_without_a_bootstrap_has_no_out_of_bag_score(tmp_path, monkeypatch):
    spec = replace(SPECS["forest"], classifier="ExtraTreesClassifier")
    monkeypatch.setitem(SPECS, "stranger", spec)
    path = csv_file(tmp_path, synthetic("binary", 300))
    space = {"n_estimators": [5], "max_features": ["sqrt"], "min_samples_leaf": [5]}
    results = reportgen.analyze(path, "y", models="stranger", space={"stranger": space}, jobs=1)
    assert results.best.oob is None and results.best.search.screening == "cuts"
    assert not re.search("out.of.bag", prose(results, length="full"), re.IGNORECASE)
    reproduces(results, tmp_path, path)


def test_a_network_has_no_boosting_rounds_and_takes_no_tuple(monkeypatch):
    spec = Spec("sklearn.neural_network", "MLPClassifier", None, fixed=lambda _: {"max_iter": 2})
    assert spec.parameter_term("max_iter") == "solver_steps"
    layers = replace(spec, space=lambda _: {"hidden_layer_sizes": [(8, 4)]})
    monkeypatch.setitem(SPECS, "stranger", layers)
    with pytest.raises(ReportgenError, match="hidden_layer_sizes the value"):
        learned("stranger", synthetic("binary", 60))
