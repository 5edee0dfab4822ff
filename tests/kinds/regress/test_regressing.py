"""What a regression chooses and refuses, what its paper says, and what its script prints."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special
from support import clean_prose, csv_file, edition, regress, script_output

import reportgen
from reportgen.errors import InputError


def base(n=160):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.uniform(1, 9, n).round(2), "g": rng.choice(list("abc"), n)})
    table["z"] = rng.normal(size=n).round(2)
    return table, 0.4 * table.x + (table.g == "b"), rng


def linear():
    table, signal, rng = base()
    table["y"] = signal + rng.normal(0, 0.5, len(table))
    table.loc[:2, "y"] = np.nan
    table.loc[[1, 8], "z"] = np.nan
    return table


def classes():
    table, signal, rng = base()
    table["y"] = np.where(rng.random(len(table)) < special.expit(signal - 2), "yes", "no")
    table.loc[:2, "y"] = None
    return table


def grades():
    table, signal, rng = base()
    return table.assign(y=1 + np.digitize(rng.logistic(signal), [1, 2.5, 4]))


def counts():
    table, signal, rng = base()
    return table.assign(y=rng.poisson(np.exp(signal - 1) * rng.gamma(2, 0.5, len(table))))


def with_subjects(table):
    return table.assign(plot_id=[f"P{at % 20}" for at in range(len(table))])


def series():
    steps = np.random.default_rng(0).normal(0.4, 1, (50, 2))
    table = pd.DataFrame({"x": steps[:, 0].cumsum(), "y": (steps[:, 0] + steps[:, 1]).cumsum()})
    return table.assign(date=pd.date_range("2020-01-01", periods=50, freq="W"))


def peaked():
    table, _, rng = base(45)
    return table.assign(y=20 - (table.x - 6) ** 2 + rng.normal(0, 1, 45))


def mixture():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(100 * rng.dirichlet([6, 3, 2], 70), columns=["a", "b", "c"])
    return table.assign(y=np.log(table.a / table.b) + rng.normal(0, 0.2, 70))


CASES = {
    "linear": (linear, {}, "linear"),
    "terms": (linear, {"terms": ["log(x)", "g", "z * g", "x > 5"]}, "linear"),
    "by": (linear, {"by": "g"}, "linear"),
    "selected": (linear, {"select": True}, "linear"),
    "mixed": (lambda: with_subjects(linear()), {}, "mixed"),
    "logistic": (classes, {}, "logistic"),
    "logistic by subject": (lambda: with_subjects(classes()), {}, "logistic"),
    "ordinal": (grades, {}, "ordinal"),
    "counts": (counts, {}, "negative_binomial"),
    "named Poisson": (counts, {"family": "poisson"}, "poisson"),
    "series": (series, {}, "serial"),
    "series without a time": (lambda: series().drop(columns="date"), {}, "serial"),
    "stated curve": (peaked, {"curve": "a - b * (x - c) ** 2"}, "curve"),
    "shapes": (peaked, {"curve": "auto", "features": "x"}, "curve"),
    "shapes by": (peaked, {"curve": "auto", "features": "x", "by": "g"}, "curve"),
    "composition": (mixture, {"composition": True}, "linear"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_paper_is_whole_and_the_script_repeats_the_fit(name, tmp_path):
    make, settings, method = CASES[name]
    path = csv_file(tmp_path, make())
    results = regress(path, **settings)
    assert results.first.method == method and results.finding("terms_found")
    clean_prose(results)
    printed = script_output(results, tmp_path, path)
    for item in results.coefficients:
        assert f"{item.estimate:.6g},{item.se:.6g}," in printed
    for equation in results.equations:
        assert (
            "cross-validated: " + " ".join(f"{score:.4f}" for score in equation.validated.values())
            in printed
        )
    if results.predictions and not results.classes:
        assert all(str(round(value, 4)) in printed for value in results.predictions.values)


@pytest.mark.parametrize(
    "settings",
    [
        {"terms": ["x", "x ** 2", "x ** 3"]},
        {"terms": ["log(x)", "1 / x", "sqrt(x - 1990)"]},
        {"curve": "a - b * (x - c) ** 2 / 2"},
        {"curve": "a / (1 + exp(-b * (x - c)))"},
    ],
)
def test_the_printed_equation_gives_the_predictions(settings):
    """In years, the terms of a polynomial nearly cancel."""
    table = peaked()[["x", "y"]].assign(x=lambda rows: rows.x + 2000, y=lambda rows: rows.y + 10)
    results = regress(table, predict=table[["x"]], **settings)
    text = edition().words(results.questions[0]).equation_text(results.first).removeprefix("y = ")
    text = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda match: f"**({match[0]})", text)
    text = text.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−×·", "-0123456789-**")).replace("√", "sqrt")
    text = re.sub(r"(?<=[\d)]) ?(?=[a-z(])", "*", text)
    by_hand = eval(text, {"x": table.x, "ln": np.log, "sqrt": np.sqrt, "exp": np.exp})
    assert list(by_hand) == approx(results.predictions.values, abs=0.003 * np.ptp(table.y))


def test_the_sentences_say_what_the_coefficients_do():
    results = regress(linear(), features="x,g")
    estimates = results.estimates_of(results.first)
    english, chinese = clean_prose(results)
    assert f"“x” is higher by 1, “y” is on average {estimates['x']:.4g} higher" in english
    assert f"与“g”为“a”相比，为“b”时“y”平均高 {estimates['g[b]']:.4g}" in chinese
    results = regress(classes(), features="x")
    assert (
        f"“y” is “yes” are multiplied by {np.exp(results.coefficients[1].estimate):.4g}"
        in clean_prose(results)[0]
    )
    assert re.search(
        r"turns at (5.9|6.0)", clean_prose(regress(peaked(), terms=["x", "x ** 2"]))[0]
    )
    assert regress(peaked(), features="x", curve="auto").first.curve.shape == "parabola"


def test_the_coefficients_of_parts_add_up_to_nothing():
    results = regress(mixture(), composition=True)
    slopes = [item.estimate for item in results.coefficients[1:]]
    assert slopes == approx([1, -1, 0], abs=0.12) and sum(slopes) == approx(0, abs=1e-9)


def test_separation_is_refused_and_a_settled_level_is_set_aside():
    table = classes().dropna()
    with pytest.raises(InputError, match=r"parted without error by “x”"):
        regress(table.assign(y=np.where(table.x > 5, "yes", "no")))
    with pytest.raises(InputError, match="parted without error"):
        regress(table.assign(y=np.where(table.x + 3 * table.z > 5, "yes", "no")))
    table.loc[table.g == "c", "y"] = "no"
    results = regress(table, predict=pd.DataFrame({"x": [9.0], "g": ["c"], "z": [0.0]}))
    assert results.first.n == (table.g != "c").sum() and results.predictions.values == ["no"]
    assert "Where “g” is “c”, “y” is always “no”" in clean_prose(results)[0]


def test_more_terms_than_rows_need_a_selection():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(30, 60))).add_prefix("x")
    table["y"] = 3 * table.x7 + rng.normal(size=30)
    with pytest.raises(InputError, match=r"61 coefficients.*30 are complete"):
        regress(table)
    results = regress(table, select=True)
    assert [test.term for test in results.first.tests] == ["x7"]
    assert "ignore the choice" in clean_prose(results)[0]
    clean_prose(regress(table.assign(y=rng.normal(size=30)), select=True))


def test_a_constant_a_copy_a_level_of_one_and_an_exact_fit():
    table = linear().dropna()
    with pytest.raises(InputError, match="does not vary"):
        regress(table.assign(y=2.5))
    table.loc[table.index[0], "g"] = "rare"
    results = regress(table.assign(twice=2 * table.x, flat=1.0), errors="robust")
    assert results.first.aliased == ["twice"] and results.data.dropped["flat"] == "constant"
    rare = next(item for item in results.coefficients if item.term == "g[rare]")
    assert rare.se >= results.first.sigma
    results = regress(table.assign(y=2 * table.x + 1), features="x,z")
    assert results.first.is_exact and [test.term for test in results.first.significant] == ["x"]
    assert "identity" in clean_prose(results)[0]


def test_a_fit_that_does_not_converge_is_never_printed():
    with pytest.raises(InputError, match="does not converge"):
        regress(peaked(), curve="a * b * x")
    table = linear().dropna()
    table = pd.concat([table, table[:2].assign(g="tiny")])
    results = regress(table, by="g")
    assert [failure.by for failure in results.failures] == ["tiny"]
    assert "“tiny” has no equation" in clean_prose(results)[0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"target": "g"}, "have no order"),
        ({"family": "poisson"}, "needs counts"),
        ({"terms": ["log(z)"]}, "has no value in"),
        ({"terms": ["x + z"]}, "on its own"),
        ({"terms": ["y * x"]}, "both sides"),
        ({"curve": "a * exp(b * t)"}, "names no column"),
        ({"curve": "auto"}, "one number feature"),
        ({"curve": "a * x", "start": {"q": 1}}, "parameter"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        regress(linear(), **settings)


def test_later_questions_get_cross_validated_answers():
    first = {"name": "line", "kind": "regress", "target": "y", "features": "x"}
    second = {
        "table": "line",
        "kind": "relate",
        "derive": {"error": "y - prediction"},
        "target": "error",
        "features": "g",
    }
    table = linear()
    results = reportgen.analyze(table, questions=[first, second], jobs=1)
    errors = (table.y - results.handed_on["prediction"]).dropna()
    assert (errors**2).mean() ** 0.5 == approx(results.first.validated["rmse"])
    assert results.questions[1].significant and None not in results.handed_on["prediction"]


@pytest.mark.parametrize("settings", [{"curve": "auto"}, {"curve": "a * exp(b * year)"}])
def test_growth_over_calendar_years(settings):
    years = np.arange(2001, 2021)
    y = 50 * np.exp(0.12 * (years - 2000)) + np.random.default_rng(0).normal(0, 5, 20)
    results = regress(pd.DataFrame({"year": years, "y": y}), **settings)
    assert results.estimates_of(results.first)["b"] == approx(0.12, abs=0.005)
    clean_prose(results)


def test_a_level_with_one_outcome_is_a_finding_of_its_own():
    table, _, rng = base(90)
    results = regress(table.assign(y=rng.poisson(2, 90) * (table.g != "a")), features="g")
    assert results.finding("terms_found").evidence["terms"] == ["g"]
    assert "Where “g” is “a”, “y” is always 0" in clean_prose(results)[0].partition("Keywords")[0]


def test_groups_with_other_levels_are_compared_on_what_they_share():
    table = linear().dropna().assign(h=lambda rows: np.resize(list("pqr"), len(rows)))
    table = table[(table.g != "b") | (table.h != "p")]
    results = regress(table, features="x,h", by="g")
    assert [item.term for item in results.contrasts] == ["x"]
    assert "the first of its levels that the group has" in clean_prose(results)[0]
