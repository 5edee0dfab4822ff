import importlib
import json
import pickle

import jsonschema
import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn import ensemble, metrics, model_selection, neighbors, preprocessing, tree
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from support import PROJECT, TASKS, csv_file, needs, prose, python, stored, synthetic, text_file

import reportgen
from reportgen import storage


def split(task, numbers_only=False):
    X = synthetic(task).dropna()
    y = X.pop("y")
    X = X.drop(columns="colour") if numbers_only else X.assign(floor=X.index % 3 * 5)
    X_train, X_test, y_train, y_test = model_selection.train_test_split(X, y, random_state=0)
    return X_train, y_train, X_test, y_test


def encoder():
    return make_column_transformer(
        (preprocessing.StandardScaler(), ["size", "age", "noise"]),
        (preprocessing.OneHotEncoder(), ["colour", "floor"]),
    )


@pytest.mark.slow
def test_a_searched_pipeline_keeps_its_own_scores_and_units(tmp_path):
    X, y, X_test, y_test = data = split("binary")
    forest = ensemble.RandomForestClassifier(20, class_weight="balanced", random_state=0)
    grid = {"randomforestclassifier__max_depth": [2, 5]}
    search = model_selection.GridSearchCV(
        make_pipeline(encoder(), forest), grid, scoring="roc_auc", cv=3
    ).fit(X, y)
    before = pickle.dumps((search, X))
    results = reportgen.from_model(search, *data)
    assert pickle.dumps((search, X)) == before
    assert results.best.cv_mean == pytest.approx(search.best_score_) and results.best.oob is None
    assert results.best.test["roc_auc"] == pytest.approx(search.score(X_test, y_test))
    assert (
        results.best.confusion_matrix
        == metrics.confusion_matrix(y_test, search.predict(X_test)).tolist()
    )
    assert results.best.best_params == {
        "max_depth": search.best_params_["randomforestclassifier__max_depth"]
    }
    root = results.trees[0].root.children[0].condition
    assert (results.trees[0].model, root.feature) == ("surrogate", "size") and 40 < root.high < 65
    reportgen.render(results, tmp_path, "zh,en", "md", jobs=1)
    text = (tmp_path / "en/paper.md").read_text(encoding="utf-8")
    assert "imitate" in text and "one-hot" not in text and not (tmp_path / "reproduce.py").exists()


def test_a_users_tree_gives_its_own_rules():
    X, y, *_ = data = split("regression")
    model = make_pipeline(encoder(), tree.DecisionTreeRegressor(max_depth=3, random_state=0)).fit(
        X, y
    )
    results = reportgen.from_model(model, *data)
    leaves = model[-1].tree_.n_node_samples[model[-1].tree_.children_left < 0]
    assert (results.trees[0].model, results.trees[0].agreement) == ("tree", 1)
    assert sorted(rule.n_rows for rule in results.rules) == sorted(leaves)
    assert "cross-validated" not in prose(results, sections="abstract,evaluation,tuning")


@pytest.mark.parametrize(
    ("task", "model", "family"),
    [
        ("multiclass", ensemble.GradientBoostingClassifier(n_estimators=10), "boosting"),
        ("binary", make_pipeline(PCA(2), tree.DecisionTreeClassifier(max_depth=3)), "tree"),
        (
            "regression",
            make_pipeline(
                preprocessing.FunctionTransformer(lambda X: np.log(X + np.array([0, -17.9, 9]))),
                neighbors.KNeighborsRegressor(
                    40, metric="seuclidean", metric_params={"V": np.array([1, 99, 99.0])}
                ),
            ),
            "other",
        ),
        ("regression", neighbors.KNeighborsRegressor(), "other"),
        (
            "regression",
            ensemble.RandomForestRegressor(30, oob_score=True, random_state=0),
            "forest",
        ),
    ],
)
def test_arrays_and_other_estimators(task, model, family):
    X, y, X_test, y_test = data = [own.to_numpy() for own in split(task, numbers_only=True)]
    results = reportgen.from_model(
        model.fit(X, y), *data, feature_names=["size", "age", "noise"], target="outcome"
    )
    assert (results.best_model, results.trees[0].model, results.importances[0].feature) == (
        family,
        "surrogate",
        "size",
    )
    assert results.best.test["r2" if task == "regression" else "accuracy"] == pytest.approx(
        model.score(X_test, y_test)
    )
    assert "random subset" not in prose(results, length="full") and prose(results, "zh")
    assert family != "forest" or results.best.oob["r2"] == pytest.approx(model.oob_score_)


@needs("lightgbm", "xgboost")
@pytest.mark.parametrize(
    ("module", "name", "quiet"),
    [
        ("lightgbm", "LGBMRegressor", {"verbose": -1}),
        ("xgboost", "XGBRegressor", {"enable_categorical": True}),
    ],
)
def test_boosters_with_their_own_categories(module, name, quiet):
    X, y, X_test, y_test = data = [
        own.astype({"colour": "category"}) if own.ndim == 2 else own for own in split("regression")
    ]
    model = getattr(importlib.import_module(module), name)(n_estimators=20, **quiet).fit(X, y)
    results = reportgen.from_model(model, *data)
    assert (
        results.best.test["r2"] == pytest.approx(model.score(X_test, y_test), abs=1e-6)
        and module in prose(results).lower()
    )


def test_an_unfitted_model_is_refused():
    with pytest.raises(reportgen.InputError, match="fitted"):
        reportgen.from_model(tree.DecisionTreeClassifier(), *split("binary"))


def test_tables_figures_and_the_notebook_summary():
    results, before = stored("binary"), dict(matplotlib.rcParams.copy().items())
    tables, figures = results.tables("en"), results.figures("en")
    assert tables["models"]["Test"].tolist() == [
        own.test["roc_auc"] for own in results.models.values()
    ]
    assert (
        isinstance(figures["tree"], Figure) and dict(matplotlib.rcParams.copy().items()) == before
    )
    assert "<table>" in results._repr_html_()


@pytest.mark.slow
def test_a_script_without_a_main_guard_runs_once(tmp_path):
    csv_file(tmp_path, synthetic())
    script = "import reportgen\nprint('start')\nprint(reportgen.analyze('table.csv', 'y', models='linear', jobs=2))"
    done = python(text_file(tmp_path, script, "script.py"), cwd=tmp_path)
    assert done.stdout.count("start") == 1 and "<Results for 'y'" in done.stdout and not done.stderr


@pytest.mark.parametrize("task", TASKS)
def test_stored_results_open_whole_and_fit_the_published_schema(tmp_path, task):
    def holds(new, old):
        if isinstance(old, dict):
            if "day_first" in old:
                order = {True: "dmy", False: "mdy", None: None}[old.pop("day_first")]
                old["date_order"] = order
            return all(holds(new[key], value) for key, value in old.items())
        return (
            len(new) == len(old) and all(map(holds, new, old, strict=True))
            if isinstance(old, list)
            else new == old
        )

    text = stored(task).save(tmp_path).read_text(encoding="utf-8")
    assert holds(
        json.loads(text),
        json.loads((PROJECT / f"tests/stored/1/{task}.json").read_text(encoding="utf-8"))
        | {"schema_version": 2},
    )
    assert "\\u" not in text and "NaN" not in text
    schema = json.loads((PROJECT / "docs/results.schema.json").read_text(encoding="utf-8"))
    jsonschema.validate(json.loads(text), schema)
    assert schema["$defs"].keys() == storage.json_schema()["$defs"].keys()
    for name, record in storage.json_schema()["$defs"].items():
        assert schema["$defs"][name]["properties"].keys() == record["properties"].keys()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"schema_version": 99}', "newer"),
        ('{"schema_version": 1}', "damaged"),
        ('{"sch', "damaged"),
        ("[]", "damaged"),
    ],
)
def test_damaged_and_newer_results_are_refused(tmp_path, text, message):
    with pytest.raises(reportgen.InputError, match=message):
        reportgen.load(text_file(tmp_path, text, "results.json"))
