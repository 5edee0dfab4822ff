"""Equations against R, NIST and statsmodels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pytest import approx
from support import r_table, regress, shared

pytestmark = pytest.mark.filterwarnings("ignore")


def numbers(results, key="estimate"):
    return {item.term: getattr(item, key) for item in results.coefficients}


def test_titanic_as_in_r():
    columns = {"Pclass": {"type": "category"}}
    results = regress(
        shared("titanic_train.csv"), "Survived", features="Pclass,Sex,Age", columns=columns
    )
    wanted = {
        "intercept": 3.77701,
        "Pclass[2]": -1.30980,
        "Pclass[3]": -2.58063,
        "Sex[male]": -2.52278,
    }
    assert numbers(results) == approx(wanted | {"Age": -0.036985}, rel=2e-5)
    errors = numbers(results, "se")
    assert (errors["Sex[male]"], errors["Age"], results.first.n) == approx(
        (0.20739, 0.007656, 714), rel=1e-4
    )


def test_wine_as_in_r():
    features = "alcohol,volatile acidity,sulphates"
    results = regress(shared("winequality_red.csv"), "quality", features=features, family="linear")
    wanted = {
        "intercept": 2.61083,
        "alcohol": 0.309218,
        "volatile acidity": -1.22140,
        "sulphates": 0.679028,
    }
    assert numbers(results) == approx(wanted, rel=1e-5)
    assert (numbers(results, "se")["alcohol"], results.first.fit["r2"]) == approx(
        (0.015804, 0.335897), rel=1e-4
    )


def test_sleepstudy_as_in_lme4():
    results = regress(r_table("lme4", "sleepstudy"), "Reaction", features="Days", family="linear")
    days = results.coefficients[1]
    found = days.estimate, days.se, results.first.subject_sd, results.first.sigma
    assert found == approx((10.46729, 0.80422, 37.124, 30.991), rel=2e-5)
    assert "narrow_intervals" in results.finding_codes


def test_subjects_own_slopes_widen_the_error_to_that_of_lme4s_random_slope():
    results = regress(r_table("lme4", "sleepstudy"), "Reaction", features="Days")
    assert results.coefficients[1].se == approx(1.5458, rel=1e-4)


def test_nist_longley():
    results = regress(
        sm.datasets.longley.load_pandas().data,
        "TOTEMP",
        features="GNPDEFL,GNP,UNEMP,ARMED,POP,YEAR",
    )
    certified = {
        "intercept": (-3482258.63459582, 890420.383607373),
        "GNPDEFL": (15.0618722713733, 84.9149257747669),
        "GNP": (-0.358191792925910e-1, 0.334910077722432e-1),
        "UNEMP": (-2.02022980381683, 0.488399681651699),
        "ARMED": (-1.03322686717359, 0.214274163161675),
        "POP": (-0.511041056535807e-1, 0.226073200069370),
        "YEAR": (1829.15146461355, 455.478499142212),
    }
    for item in results.coefficients:
        assert (item.estimate, item.se) == approx(certified.pop(item.term), rel=1e-9)
    assert not certified and "collinear_terms" in results.finding_codes


def test_nist_norris():
    path = (
        Path(scipy.__file__).parent / "stats" / "tests" / "data" / "nist_linregress" / "Norris.dat"
    )
    if not path.exists():
        pytest.skip("this scipy comes without its test data")
    results = regress(
        pd.DataFrame(np.loadtxt(path, skiprows=60), columns=["y", "x"]), family="linear"
    )
    assert list(numbers(results).values()) == approx(
        [-0.262323073774029, 1.00211681802045], rel=1e-10
    )
    assert list(numbers(results, "se").values()) == approx(
        [0.232818234301152, 0.429796848199937e-3], rel=1e-9
    )


def test_counts_grades_and_a_curve_as_in_r():
    """MASS's glm.nb and polr, and nls."""
    results = regress(
        r_table("MASS", "quine"), "Days", features="Eth,Sex,Age,Lrn", errors="classical"
    )
    assert results.family == "negative_binomial"
    found = numbers(results)["Eth[N]"], numbers(results, "se")["Eth[N]"], 1 / results.first.alpha
    assert found == approx((-0.56937, 0.15333, 1.2749), rel=1e-4)
    housing = r_table("MASS", "housing")
    housing = housing.loc[housing.index.repeat(housing.Freq)].reset_index(drop=True)
    order = {"levels": ["Low", "Medium", "High"]}
    results = regress(
        housing,
        "Sat",
        features="Infl,Type,Cont",
        columns={"Sat": order, "Infl": order},
        group="none",
    )
    assert (numbers(results)["Infl[High]"], numbers(results, "se")["Infl[High]"]) == approx(
        (1.2888, 0.12716), rel=1e-3
    )
    assert np.diff(results.first.cutpoints) == approx([0.6907 + 0.4961], rel=1e-3)
    treated = r_table("datasets", "Puromycin").query("state == 'treated'")
    results = regress(treated, "rate", curve="top * conc / (half + conc)")
    assert numbers(results) == approx({"top": 212.68, "half": 0.064121}, rel=1e-4)
    assert numbers(results, "se") == approx({"top": 6.947, "half": 0.008281}, rel=1e-3)


def unbalanced(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"a": rng.choice(list("pqr"), 90, p=[0.5, 0.3, 0.2]), "b": rng.choice(list("uv"), 90)}
    )
    table["x"] = rng.normal(5, 2, 90)
    table["subject_id"] = [f"S{at}" for at in rng.integers(18, size=90)]
    table["y"] = (
        table.x + (table.a == "q") + table.subject_id.str[1:].astype(int) / 6 + rng.normal(size=90)
    )
    return table


@pytest.mark.parametrize("seed", range(3))
def test_against_statsmodels(seed):
    table = unbalanced(seed)
    plain = table.drop(columns="subject_id")
    results = regress(plain, terms=["a", "b", "a * b", "x", "x * b"], errors="classical")
    wanted = sm.stats.anova_lm(smf.ols("y ~ a * b + x * b", plain).fit(), typ=2)["F"]
    assert sorted(test.statistic for test in results.first.tests) == approx(sorted(wanted.dropna()))

    results = regress(plain, features="x", errors="robust")
    assert list(numbers(results, "se").values()) == approx(
        list(smf.ols("y ~ x", plain).fit().HC3_se)
    )

    results = regress(table, features="x", errors="classical")
    mixed = smf.mixedlm("y ~ x", table, groups="subject_id").fit(method="powell", xtol=1e-9)
    assert list(numbers(results).values()) == approx(list(mixed.fe_params), rel=1e-4)
    assert results.first.sigma**2 == approx(mixed.scale, rel=1e-3)


def test_prediction_intervals_are_the_textbook_ones():
    table = unbalanced(0)[["x", "y"]]
    new = pd.DataFrame({"x": [0.5, 5.5, 14.5]})
    found = regress(table, predict=new, errors="classical").predictions
    wanted = smf.ols("y ~ x", table).fit().get_prediction(new).summary_frame(0.1)
    assert found.columns["upper"] == approx(list(wanted.obs_ci_upper)) and found.n_outside == 1


def test_serial_errors_are_those_of_generalised_least_squares():
    rng = np.random.default_rng(1)
    errors = scipy.signal.lfilter([1], [1, -0.7], rng.normal(size=150))
    table = pd.DataFrame({"year": range(1850, 2000), "x": rng.normal(size=150)})
    results = regress(table.assign(y=2 * table.x + errors), errors="classical")
    rho = results.first.rho
    fitted = sm.GLS(
        2 * table.x + errors, sm.add_constant(table.x), scipy.linalg.toeplitz(rho ** np.arange(150))
    ).fit()
    assert rho == approx(pd.Series(errors).autocorr(), abs=0.03)
    assert list(numbers(results, "se").values()) == approx(list(fitted.bse))


@pytest.mark.parametrize("zero", [0, -273.15])
def test_a_number_is_tested_without_its_square_wherever_its_zero_lies(zero):
    rng = np.random.default_rng(0)
    heat = rng.uniform(250, 400, 80)
    table = pd.DataFrame({"x": heat - zero, "y": 0.001 * heat**2 + rng.normal(0, 8, 80)})
    (equation,) = regress(table, terms=["x", "x ** 2"], errors="classical").equations
    sequential = sm.stats.anova_lm(smf.ols("y ~ x + I(x ** 2)", table).fit())
    assert [test.statistic for test in equation.tests] == approx(list(sequential["F"][:2]))
