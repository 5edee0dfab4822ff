"""The written-out model, what to act on, the factors, grades and logarithms."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn import metrics
from support import QUICK, analysed, clean_prose, csv_file, reproduces, synthetic

import reportgen
from reportgen.errors import InputError
from reportgen.kinds.predict.models.metrics import Prediction, score


def by_hand(results, rows):
    """The sums of the equation, from its printed digits and the raw table."""
    equation = results.equation

    def printed(numbers):
        return np.array([float(f"{number:.{equation.digits}g}") for number in numbers])

    sums = np.tile(printed(equation.intercepts), (len(rows), 1))
    for term in equation.terms:
        column = rows[term.feature]
        if term.kind == "level":
            values = column == term.level
        elif term.kind == "missing":
            values = column.isna()
        elif term.kind == "other":
            own = [other.level for other in equation.terms if other.feature == term.feature]
            values = column.notna() & ~column.isin([*own, term.reference])
        elif term.kind == "ordered":
            values = column.map(results.data.column(term.feature).order.index) + 1
        elif term.kind == "log":
            values = np.log(column.clip(lower=term.least) + term.added)
        else:
            values = column if term.fill is None else column.fillna(term.fill)
        sums = sums + np.outer(values.astype(float), printed(term.coefficients))
    return sums


@pytest.mark.parametrize("model", ["linear", "lasso"])
@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_the_printed_equation_gives_the_predictions(task, model):
    table = synthetic(task, 340)
    rng = np.random.default_rng(1)
    table["year"] = rng.integers(2000, 2020, 340) + table["size"].round() // 10
    table["tiny"] = table.noise * 1e-7 + 5
    table["band"] = pd.cut(table["size"], 3, labels=["s", "m", "l"]).astype(str)
    table.loc[[3, 7, 305], "colour"] = ["pink", "grey", "new"]
    new = table[300:].drop(columns="y")
    ordered = {"band": {"levels": ["s", "m", "l"]}}
    results = reportgen.analyze(
        table[:300], "y", predict=new, models=model, columns=ordered, jobs=1
    )

    sums, found = by_hand(results, new), results.predictions
    if task == "regression":
        assert sums[:, 0] == pytest.approx(found.values, abs=0.2)
    elif task == "binary":
        assert expit(sums[:, 0]) == pytest.approx(found.probabilities["yes"], abs=0.006)
    else:
        stated = np.array([found.probabilities[label] for label in results.classes]).T
        assert softmax(sums, axis=1) == pytest.approx(stated, abs=0.01)
    english, _ = clean_prose(results)
    assert english.index("original units") < english.index("shallow decision tree")
    assert task == "multiclass" or "each rise of 10 in “size”" in english


def sized(n=400):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"assets": rng.lognormal(3, 1, n).round(3), "age": rng.normal(size=n).round(3)}
    )
    table["debt"] = rng.lognormal(0, 1, n).round(2) * (rng.random(n) < 0.6)
    logarithm = 0.8 * np.log(table.assets) + 0.5 * table.age + rng.normal(0, 0.1, n)
    return table.assign(y=np.exp(logarithm).round(3))


def test_a_skewed_target_is_fitted_as_a_logarithm_and_scored_in_its_own_units(tmp_path):
    table = sized()
    actual = table.y[:20].copy()
    table.loc[:19, "y"] = np.nan
    path = csv_file(tmp_path, table)
    results = reportgen.analyze(path, "y", **QUICK)
    assert results.logged_models == ["linear"] and results.equation.link == "log"
    slopes = {term.feature: term.coefficients[0] for term in results.equation.terms}
    assert [slopes["assets"], slopes["age"]] == pytest.approx([0.8, 0.5], abs=0.03)
    assert np.exp(by_hand(results, table[:20])[:, 0]) == pytest.approx(
        results.predictions.values, rel=0.01
    )
    assert results.predictions.values == pytest.approx(actual, rel=0.35)
    residuals = results.evaluation.residuals
    assert results.best.test["r2"] == pytest.approx(
        metrics.r2_score(residuals.actual, residuals.predicted)
    )
    assert "doubling “assets” multiplies the prediction by 1.7" in clean_prose(results)[0]
    reproduces(results, tmp_path, path)

    plain = reportgen.analyze(path, "y", log_target=False, **QUICK)
    assert not plain.logged_models and plain.models["linear"].cv_mean < results.best.cv_mean
    with pytest.raises(InputError, match="above 0"):
        reportgen.analyze(table.assign(y=table.age), "y", log_target=True, drop="age", **QUICK)


@pytest.mark.slow
def test_a_booster_of_a_logarithm_is_reproduced_under_nested_folds(tmp_path):
    path = csv_file(tmp_path, sized(120))
    space = {"boosting": {"max_iter": [20, 60], "max_depth": 2}}
    results = reportgen.analyze(path, "y", models="boosting", space=space, jobs=1)
    assert results.models_tried_logged == ["boosting"] and results.split.scheme == "nested"
    reproduces(results, tmp_path, path)


def test_an_ensemble_is_written_out_by_the_tree_that_is_closest_to_it():
    table = synthetic("regression")
    space = {"forest": {"n_estimators": 25, "max_features": "sqrt", "max_depth": 5}}
    space["tree"] = {"max_depth": 1, "ccp_alpha": 0}
    results = reportgen.analyze(table, "y", models="tree,forest", space=space, jobs=1)
    first, second = results.trees
    assert first.is_surrogate and first.agreement > second.agreement and results.drawn_trees == [0]
    assert results.equation is None and "imitates it" in clean_prose(results)[0]


def test_the_rows_to_attend_to_are_counted_on_held_out_rows():
    results = analysed("binary")
    first, positives = results.evaluation.priority, results.best.binary_counts.positives
    assert first.label == "yes" and first.share == first.n_rows / results.split.n_test
    assert first.found * positives == pytest.approx(first.value * first.n_rows)
    assert np.interp(first.share, first.gains.x, first.gains.y) == pytest.approx(
        first.found, abs=1e-3
    )
    # The area under the gains follows from the AUC.
    share = first.overall
    assert first.gains.area == pytest.approx(share / 2 + (1 - share) * results.best.test["roc_auc"])
    assert "attend first to those whose predicted probability" in clean_prose(results)[0]


@pytest.mark.parametrize(("miss", "low", "high"), [(9, 0.04, 0.2), (0.25, 0.65, 0.9)])
def test_costs_move_the_threshold_to_where_deciding_is_cheapest(miss, low, high):
    results = reportgen.analyze(
        synthetic(n=1500), "y", costs={"miss": miss}, models="linear", jobs=1
    )
    costing, counts = results.evaluation.costing, results.best.binary_counts
    assert low <= results.evaluation.threshold <= high
    paid = (miss * counts.misses + counts.false_alarms) / results.split.n_test
    assert costing.chosen.cost == pytest.approx(paid) and paid < costing.at_half.cost
    assert costing.without_model.name == ("everyone" if miss > 1 else "nobody")
    assert f"the model saves {costing.saving:.1%}" in clean_prose(results)[0]
    with pytest.raises(InputError, match="two classes"):
        reportgen.analyze(synthetic("regression"), "y", costs={"miss": miss})


def test_items_that_stand_in_for_each_other_are_shuffled_together_and_measured_alone():
    rng = np.random.default_rng(0)
    hidden, own = rng.normal(size=(2, 1500))
    table = pd.DataFrame({f"item{n}": hidden + rng.normal(0, 0.6, 1500) for n in range(6)})
    table = table.assign(price=own, y=hidden + 0.5 * own + rng.normal(size=1500)).round(3)
    results = reportgen.analyze(table, "y", models="linear", jobs=1)
    (group,) = results.importance_checks.groups
    assert sorted(group.features) == list(table)[:6] and group.is_understated
    assert results.importances[0].feature == "price" and results.leading_group == group
    for importance in results.importances:
        column = table[importance.feature]
        assert importance.alone == pytest.approx(column.corr(table.y) ** 2, abs=0.03)
        assert importance.correlation == pytest.approx(column.corr(table.y, "spearman"), abs=0.03)
    assert "together matter more than any single feature" in clean_prose(results)[0]


def test_noise_explains_nothing_alone_however_many_levels_it_has():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 8)).round(3), columns=list("abcdefgy"))
    table["town"] = rng.choice([f"t{n}" for n in range(40)], 600)
    results = reportgen.analyze(table, "y", models="linear", group="none", jobs=1)
    assert results.strongest_alone is None and not results.importance_checks.groups


def test_kappa_is_scikit_learns():
    rng = np.random.default_rng(0)
    for _ in range(20):
        y = rng.integers(1, 8, 50).astype(float)
        predicted = Prediction.of((y + rng.normal(0, 3, 50)).clip(1, 7)[:, None], graded=True)
        expected = metrics.cohen_kappa_score(
            y, predicted.point, labels=range(1, 8), weights="quadratic"
        )
        assert score("kappa", y, predicted) == pytest.approx(expected)


def graded(labels):
    table = synthetic("regression", 330)
    places = pd.qcut(table.y, [0, 0.004, 0.3, 0.7, 1], labels=False)
    return table.assign(
        y=[labels[place] if row < 300 else None for row, place in enumerate(places)]
    )


@pytest.mark.parametrize(
    "labels", [[3, 4, 5, 6], [0, 10, 20, 50], ["差", "中", "良", "优"], ["G2", "G3", "G9", "G10"]]
)
def test_grades_keep_their_order_and_predictions_stay_on_the_scale(labels, tmp_path):
    path = csv_file(tmp_path, graded(labels))
    with pytest.raises(InputError, match="--task ordinal"):
        reportgen.analyze(path, "y", **QUICK)
    results = reportgen.analyze(path, "y", task="ordinal", **QUICK)
    assert [grade.label for grade in results.data.grades] == list(map(str, labels))
    matrix = np.array(results.evaluation.grade_matrix)
    assert results.best.test["accuracy"] == pytest.approx(matrix.trace() / matrix.sum())
    assert results.best.test["kappa"] > 0.5 and results.baseline.test["kappa"] == 0
    sheet = results.tables()["predictions"].astype(str).map(list(map(str, labels)).index)
    assert (sheet.lower <= sheet.prediction).all() and (sheet.prediction <= sheet.upper).all()
    assert "weighted kappa" in clean_prose(results)[0]
    reproduces(results, tmp_path, path)


def test_grades_of_unknown_order_are_asked_about_and_likely_ones_are_pointed_out():
    table = graded(["meh", "bad", "ok", "wow"])
    with pytest.raises(InputError, match="levels = "):
        reportgen.analyze(table, "y", task="ordinal", **QUICK)
    order = {"y": {"levels": ["meh", "bad", "ok", "wow"]}}
    assert (
        reportgen.analyze(table, "y", task="ordinal", columns=order, **QUICK).best.test["kappa"]
        > 0.5
    )
    assert reportgen.analyze(graded([1, 1, 2, 3]), "y", models="linear", jobs=1).data.looks_ordinal
    assert not analysed("multiclass").data.looks_ordinal


@pytest.mark.parametrize("labels", [[1, 2, 4, 5], ["D", "C", "B", "A"]])
def test_a_grades_place_is_not_taken_for_the_grade(labels):
    results = reportgen.analyze(graded(labels), "y", task="ordinal", models="linear", jobs=1)
    assert [grade.label for grade in results.data.grades] == list(map(str, labels))
    english, chinese = clean_prose(results)
    assert (
        "rises from place " in english
        and "级升至第" in chinese
        and "no short formula" not in english
    )


def test_a_small_tables_penalty_is_not_left_to_chance():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(140, 3)).round(3), columns=list("abc"))
    table["y"] = (4 * table.a + rng.logistic(size=140) > 0).astype(int)
    results = reportgen.analyze(table, "y", models="linear", jobs=1)
    assert max(params["alpha"] for params in results.best.outer_params) <= 1
    assert results.best.test["roc_auc"] == pytest.approx(
        metrics.roc_auc_score(table.y, table.a), abs=0.015
    )


def test_a_textbooks_c_is_the_inverse_of_the_penalty():
    table = synthetic()
    by_c, by_alpha = (
        reportgen.analyze(table, "y", models="linear", space={"linear": space}, jobs=1)
        for space in ({"C": 0.01}, {"alpha": 100.0})
    )
    assert by_c.best.best_params == {"alpha": 100.0}
    assert by_c.best.cv_scores == by_alpha.best.cv_scores
