"""Tests against R, NIST and scipy."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from statsmodels.sandbox.stats.runs import runstest_1samp
from statsmodels.stats.multitest import multipletests
from support import r_table, regress, relate, shared

from reportgen.kinds.relate.portable.cross_tables import fisher_test, simulated_p
from reportgen.kinds.relate.portable.samples import Sample, Variable
from reportgen.portable.multiplicity import holm

NIST = Path(scipy.__file__).parent / "stats" / "tests" / "data" / "nist_anova"


def by_name(results):
    return {test.b: test for test in results.tests}


def test_glass_as_in_r():
    path = shared("cumcm2022c_glass.xlsx")
    found = by_name(relate(path, "表面风化", sheet="表单1"))
    assert (found["类型"].statistic, found["类型"].p) == approx((6.8804, 0.00871), rel=1e-3)
    assert (found["纹饰"].p, found["颜色"].p) == approx((0.08361, 0.61599), rel=1e-4)
    assert found["颜色"].n == 54
    for name, p in (("yates", 0.01955), ("fisher", 0.01133)):
        assert by_name(relate(path, "表面风化", sheet="表单1", test=name))["类型"].p == approx(
            p, rel=1e-3
        )


def test_titanic_as_in_r():
    path = shared("titanic_train.csv")
    found = by_name(relate(path, "Survived", features="Sex,Age"))
    assert found["Sex"].statistic == approx(263.05, abs=0.01)
    assert (found["Age"].statistic, found["Age"].p) == approx((2.046, 0.04119), rel=1e-3)
    (fare,) = relate(path, "Fare", features="Pclass", test="kruskal").tests
    assert fare.statistic == approx(438.04, abs=0.01)


@pytest.mark.parametrize("name", ["SiRstv", "AtmWtAg", *(f"SmLs0{at}" for at in range(1, 10))])
def test_nist_analysis_of_variance(name):
    if not NIST.exists():
        pytest.skip("this scipy comes without its test data")
    lines = (NIST / f"{name}.dat").read_text().splitlines()
    *_, between, _, f = next(line for line in lines if line.startswith("Between")).split()
    table = pd.DataFrame([line.split() for line in lines[60:] if line.strip()], columns=["g", "y"])
    table = table.assign(g="level " + table.g, y=table.y.astype(float))
    # The last three have 13 constant digits, which leaves a float few for the rest.
    rel = 1e-3 if name >= "SmLs07" and name.startswith("Sm") else 1e-8
    assert relate(table, "y", features="g", test="anova").tests[0].statistic == approx(
        float(f), rel=rel
    )
    (term,) = regress(table, features="g", family="linear").first.tests
    assert (term.statistic, term.sum_squares) == approx((float(f), float(between)), rel=rel)


def test_paired_data_long_or_wide_as_in_r():
    long = r_table("datasets", "sleep")
    wide = long.pivot(index="ID", columns="group", values="extra").set_axis(
        ["first", "second"], axis=1
    )
    for results in (
        relate(long, "extra", features="group", group="ID", test="paired_t"),
        relate(wide.reset_index(drop=True), paired=True, test="paired_t"),
    ):
        (test,) = results.tests
        assert (test.statistic, test.p, test.n) == approx((-4.0621, 0.002833, 10), rel=1e-3)


def test_a_partial_correlation_is_that_of_the_residuals():
    rng = np.random.default_rng(0)
    z = rng.normal(size=80)
    table = pd.DataFrame({"z": z, "a": z + rng.normal(size=80), "b": z + rng.normal(size=80)})
    (test,) = relate(table, features="a,b", control="z", test="pearson").tests
    inverse = np.linalg.inv(table.corr())
    assert test.effect == approx(-inverse[1, 2] / np.sqrt(inverse[1, 1] * inverse[2, 2]))
    assert test.p == approx(regress(table, "a", family="linear").coefficients[2].p)


@pytest.mark.parametrize("seed", range(4))
def test_the_plain_tests_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"y": rng.lognormal(size=45).round(1), "x": rng.normal(size=45)})
    table["two"] = rng.choice(["p", "q"], 45)
    table["three"] = rng.choice(["r", "s", "t"], 45)
    two, three = ([part for _, part in table.y.groupby(table[name])] for name in ("two", "three"))
    wanted = {
        ("x", "pearson"): stats.pearsonr(table.y, table.x),
        ("x", "spearman"): stats.spearmanr(table.y, table.x),
        ("x", "kendall"): stats.kendalltau(table.y, table.x),
        ("two", "mann_whitney"): stats.mannwhitneyu(*two),
        ("two", "student"): stats.ttest_ind(*two),
        ("three", "kruskal"): stats.kruskal(*three),
        ("three", "welch"): stats.f_oneway(*three, equal_var=False),
    }
    for (feature, name), result in wanted.items():
        (test,) = relate(table, "y", features=feature, test=name).tests
        assert (test.statistic, test.p) == approx((result.statistic, result.pvalue))


def test_few_ranks_get_their_exact_p_value():
    table = pd.DataFrame({"x": [2.5, 1.5, 4.5, 3.5, 5.5], "y": [20.0, 10, 45, 31, 99]})
    assert relate(table, "y").tests[0].p == approx(2 / 120)


def sample_of(counts):
    cells = np.repeat(list(np.ndindex(counts.shape)), counts.ravel(), axis=0).astype(float)
    return Sample(Variable(cells[:, 0], True), Variable(cells[:, 1], True))


@pytest.mark.parametrize("seed", range(5))
def test_fishers_test_sums_over_every_table(seed):
    counts = np.random.default_rng(seed).integers(0, 3, (3, 3)) + np.eye(3, dtype=int)
    tables = stats.random_table(counts.sum(axis=1), counts.sum(axis=0))
    corners = np.array(list(itertools.product(range(8), repeat=4))).reshape(-1, 2, 2)
    upper = np.concatenate([corners, (counts.sum(axis=1)[:2] - corners.sum(axis=2))[..., None]], 2)
    every = np.concatenate([upper, (counts.sum(axis=0) - upper.sum(axis=1))[:, None]], 1)
    chances = tables.pmf(every[(every >= 0).all(axis=(1, 2))])
    exact = chances[chances <= tables.pmf(counts) * (1 + 1e-7)].sum()
    assert fisher_test(sample_of(counts)).p == approx(exact)
    observed = scipy.special.gammaln(counts + 1).sum() - 1e-7
    assert simulated_p(counts, observed) == approx(exact, abs=0.02)


def test_a_strong_relation_in_a_sparse_table_can_survive_many_tests():
    counts = 25 * np.eye(6, dtype=int) + 1
    outcome = fisher_test(sample_of(counts))
    assert outcome.is_simulated and outcome.p < 1e-10


@pytest.mark.slow
@given(st.lists(st.floats(0, 1), min_size=1, max_size=9))
def test_holm_agrees_with_statsmodels(p_values):
    sorted_p = np.sort(p_values)
    wanted = multipletests(sorted_p.clip(max=0.999), method="holm", is_sorted=True)[1]
    assert np.sort(holm([min(p, 0.999) for p in p_values])) == approx(wanted)


def test_runs_and_grey_grades():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": np.repeat(rng.uniform(1, 9, 10), 4) + rng.random(40)})
    table = table.assign(twin=3 * table.y, other=rng.uniform(1, 9, 40))
    results = relate(table, "y", features="twin,other", runs=True, grey=True, time="none")
    (runs,) = [test for test in results.tests if test.test == "runs"]
    assert abs(runs.statistic) == approx(abs(runstest_1samp(table.y, "median", False)[0]), abs=0.17)
    gaps = (table.other / table.other.mean() - table.y / table.y.mean()).abs()
    other = (0.5 * gaps.max() / (gaps + 0.5 * gaps.max())).mean()
    assert results.grey[0].grades == approx({"twin": 1, "other": other})
