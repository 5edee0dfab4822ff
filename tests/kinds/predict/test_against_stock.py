import numpy as np
import pytest
import stock
from hypothesis import given
from hypothesis import strategies as st
from sklearn import inspection, metrics
from support import SMALL_SPACES, TASKS, analysed, synthetic

import reportgen
from reportgen.kinds.predict.explain.permutation import shuffles
from reportgen.kinds.predict.models.metrics import Prediction, metrics_for, score
from reportgen.kinds.predict.settings import DEFAULT_MODELS


@pytest.mark.parametrize("name", DEFAULT_MODELS)
@pytest.mark.parametrize("task", TASKS)
def test_cv_and_test_scores(task, name):
    results, (X, y, X_test, y_test, folds) = analysed(task), stock.parts(task)
    scorer, record = metrics.get_scorer(results.metric), results.models[name]
    by_fold = [
        scorer(
            stock.pipeline(results, name, X.iloc[a]).fit(X.iloc[a], y.iloc[a]), X.iloc[b], y.iloc[b]
        )
        for a, b in folds.split(X, y)
    ]
    assert record.cv_scores == pytest.approx(by_fold, abs=1e-9)
    model = stock.fitted(results, name)
    assert record.test[results.metric] == pytest.approx(scorer(model, X_test, y_test), abs=1e-9)
    assert record.train[results.metric] == pytest.approx(scorer(model, X, y), abs=1e-9)
    if task == "binary":
        assert (
            record.confusion_matrix
            == metrics.confusion_matrix(y_test, model.predict(X_test)).tolist()
        )


@pytest.mark.parametrize("task", TASKS)
def test_out_of_bag_score(task):
    forest = stock.fitted(analysed(task), "forest", oob_score=True)[-1]
    assert analysed(task).models["forest"].oob[
        "r2" if task == "regression" else "accuracy"
    ] == pytest.approx(forest.oob_score_)


@pytest.mark.parametrize("task", TASKS)
def test_the_best_model_is_chosen_by_cross_validation(task):
    results = analysed(task)
    assert results.best.cv_mean == max(model.cv_mean for model in results.models.values())


@pytest.mark.parametrize("task", TASKS)
def test_permutation_importance(task):
    results, (_, _, X, y, _) = analysed(task), stock.parts(task)
    model, scorer = stock.fitted(results, results.best_model), metrics.get_scorer(results.metric)
    for found in results.importances:
        column = X[found.feature].to_numpy()
        losses = [
            scorer(model, X, y) - scorer(model, X.assign(**{found.feature: column[order]}), y)
            for order in shuffles(len(X), 10, 42)
        ]
        assert (found.permutation, found.permutation_sd) == pytest.approx(
            (np.mean(losses), np.std(losses, ddof=1)), abs=1e-9
        )
    theirs = inspection.permutation_importance(
        model, X, y, scoring=scorer, n_repeats=10, random_state=0
    )
    assert results.importances[0].feature == X.columns[theirs.importances_mean.argmax()] == "size"


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_partial_dependence(task):
    results, X = analysed(task), stock.parts(task)[0]
    model = stock.fitted(results, results.best_model)
    for curve in results.partial_dependence:
        grid = {curve.feature: np.array(curve.grid, dtype=X[curve.feature].to_numpy().dtype)}
        theirs = inspection.partial_dependence(
            model, X, [curve.feature], custom_values=grid, method="brute"
        )
        assert curve.values == pytest.approx(theirs["average"][0])
        assert set(curve.grid) <= set(X[curve.feature])


@pytest.mark.slow
def test_results_do_not_depend_on_the_jobs():
    assert reportgen.analyze(synthetic("multiclass"), "y", space=SMALL_SPACES, jobs=3) == analysed(
        "multiclass"
    )


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_renaming_columns_and_labels_changes_no_score(task):
    names = {
        "yes": "甲",
        "no": "a",
        "low": "z",
        "mid": "0",
        "high": "m",
        "red": "青",
        "green": "zz",
        "blue": "b",
    }
    table = synthetic(task).replace(names).set_axis(["z", "b", "乙", "a", "t"], axis=1)
    renamed = reportgen.analyze(table, "t", space=SMALL_SPACES, jobs=1)
    for name, model in analysed(task).models.items():
        assert (renamed.models[name].cv_scores, renamed.models[name].test) == (
            model.cv_scores,
            model.test,
        )


STOCK = {
    "roc_auc": lambda y, p: metrics.roc_auc_score(
        y, p.values[:, 1] if p.values.shape[1] == 2 else p.values, multi_class="ovr"
    ),
    "average_precision": lambda y, p: metrics.average_precision_score(
        y, p.values[:, 1] if p.values.shape[1] == 2 else p.values
    ),
    "log_loss": lambda y, p: metrics.log_loss(y, p.values),
    "accuracy": lambda y, p: metrics.accuracy_score(y, p.point),
    "balanced_accuracy": lambda y, p: metrics.balanced_accuracy_score(y, p.point),
    "precision": lambda y, p: metrics.precision_score(y, p.point, zero_division=0),
    "recall": lambda y, p: metrics.recall_score(y, p.point),
    "f1": lambda y, p: metrics.f1_score(y, p.point),
    "f1_macro": lambda y, p: metrics.f1_score(y, p.point, average="macro"),
    "f1_weighted": lambda y, p: metrics.f1_score(y, p.point, average="weighted"),
    "r2": lambda y, p: metrics.r2_score(y, p.point),
    "mse": lambda y, p: metrics.mean_squared_error(y, p.point),
    "rmse": lambda y, p: metrics.root_mean_squared_error(y, p.point),
    "mae": lambda y, p: metrics.mean_absolute_error(y, p.point),
}


@given(st.sampled_from(TASKS), st.integers(0, 10_000), st.integers(4, 30))
def test_every_metric_on_a_stack_with_ties(task, seed, n):
    rng, outputs = (
        np.random.default_rng(seed),
        {"binary": 2, "multiclass": 4, "regression": 1}[task],
    )
    y = rng.normal(size=n) if outputs == 1 else rng.permutation(np.arange(n) % outputs)
    values = rng.integers(1, 4, (2, n, outputs)).astype(float)
    values = values if outputs == 1 else values / values.sum(axis=-1, keepdims=True)
    for metric in metrics_for(task):
        expected = [STOCK[metric](y, Prediction.of(own)) for own in values]
        assert score(metric, y, Prediction.of(values)) == pytest.approx(expected)
