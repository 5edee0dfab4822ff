"""Which test is chosen, what the paper says of it, and what the script prints."""

import io

import numpy as np
import pandas as pd
import pytest
from support import clean_prose, csv_file, relate, script_output

from reportgen.errors import InputError


def rng():
    return np.random.default_rng(0)


def groups():
    random = rng()
    table = pd.DataFrame(
        {"arm": random.choice(["drug", "none"], 120), "site": random.choice(list("abc"), 120)}
    )
    table["y"] = random.normal(10, 1, 120) + 2 * (table.arm == "drug") + (table.site == "c")
    table["cost"] = np.exp(table.y / 2 + random.normal(size=120))
    table["grade"] = pd.cut(
        table.y + random.normal(size=120), 3, labels=["low", "mid", "high"]
    ).astype(str)
    return table


def visits():
    random = rng()
    who = np.repeat(np.arange(16), 4)
    table = pd.DataFrame({"patient_id": [f"P{at}" for at in who], "dose": random.normal(size=64)})
    table["sex"] = np.where(who % 2, "f", "m")
    table["phase"] = np.tile(["rest", "walk", "run", "sleep"], 16)
    table["mood"] = random.choice(["good", "bad"], 64)
    table["y"] = (
        3 * random.normal(size=16)[who] + 2 * (table.phase == "run") + random.normal(size=64)
    )
    return table


def walks():
    steps = rng().normal(0.5, 1, (60, 3))
    steps[:, 2] += 2 * steps[:, 0]
    return pd.DataFrame(steps.cumsum(axis=0), columns=["y", "other", "partner"]).assign(
        year=range(1960, 2020)
    )


def matched():
    before = rng().normal(50, 10, 25)
    return pd.DataFrame(
        {"before": before, "after": before + 2 + np.random.default_rng(1).normal(size=25)}
    )


GRADES = {"grade": {"levels": ["low", "mid", "high"]}}
CASES = {
    "groups": (groups, {"target": "y", "columns": GRADES}),
    "all pairs": (groups, {"adjust": "fdr"}),
    "by": (groups, {"by": "arm", "features": "y,cost,grade", "columns": GRADES}),
    "control": (groups, {"target": "cost", "control": "y"}),
    "subjects": (visits, {"target": "y"}),
    "subjects' categories": (visits, {"target": "mood"}),
    "series": (walks, {"target": "y", "runs": True, "grey": True}),
    "series without a time": (lambda: walks().drop(columns="year"), {}),
    "trend": (walks, {"target": "y", "features": "year"}),
    "paired": (matched, {"paired": True}),
    "one number": (groups, {"features": "cost", "by": "arm"}),
    "one category": (groups, {"features": "site"}),
}


@pytest.mark.parametrize("name", CASES)
def test_the_paper_is_whole_and_the_script_repeats_each_test(name, tmp_path):
    make, settings = CASES[name]
    path = csv_file(tmp_path, make())
    results = relate(path, **settings)
    clean_prose(results)
    lines = script_output(results, tmp_path, path).splitlines()[: len(results.tests) + 1]
    printed = pd.read_csv(io.StringIO("\n".join(lines)))
    assert len(printed) == len(results.tests) > 0
    assert printed.p_adjusted.tolist() == pytest.approx([test.p_adjusted for test in results.tests])


def chosen(results):
    return {test.b: (test.test, *test.steps) for test in results.tests}


def test_the_method_follows_the_data():
    found = chosen(relate(groups(), "y", columns=GRADES))
    assert found == {
        "arm": ("welch",),
        "site": ("welch_anova",),
        "cost": ("spearman",),
        "grade": ("spearman",),
    }
    assert chosen(relate(groups(), "cost", features="arm,site")) == {
        "arm": ("mann_whitney",),
        "site": ("kruskal",),
    }
    assert chosen(relate(visits(), "y")) == {
        "dose": ("pearson", "by_subjects"),
        "sex": ("welch", "per_subject"),
        "phase": ("friedman",),
        "mood": ("biserial", "by_subjects"),
    }


def test_the_sentences_name_the_right_direction():
    english, chinese = clean_prose(relate(groups(), "y", features="arm"))
    assert "“y” is higher where “arm” is “drug” than where it is “none”" in english
    assert "“arm”为“drug”一组的“y”高于“none”一组" in chinese
    assert "“after” is higher than “before”" in clean_prose(relate(matched(), paired=True))[0]
    table = groups().assign(y=lambda rows: -rows.y)
    assert "“y” falls as “cost” rises" in clean_prose(relate(table, "y", features="cost"))[0]


def test_a_shared_trend_is_no_relation_but_shared_steps_are():
    results = relate(walks(), "y")
    assert [test.b for test in results.significant] == ["partner"]
    assert results.finding("shared_trend").evidence["b"] == "other"


def test_a_sorted_table_is_no_series():
    results = relate(groups().sort_values("y")[["y", "cost"]], "y")
    assert results.tests[0].steps == [] and results.significant


def test_copies_of_a_subjects_row_add_no_evidence():
    table = visits().drop_duplicates("patient_id")
    (once,) = relate(table, "y", features="dose").tests
    (often,) = relate(pd.concat([table] * 5), "y", features="dose").tests
    assert (often.p, often.n) == pytest.approx((once.p, 16))


def test_a_named_test_gives_way_to_subjects_and_is_doubted_on_skewed_data():
    results = relate(visits(), "mood", features="phase", test="chi2")
    assert results.tests[0].test == "score" and "named_test_unfit" in results.warnings
    assert (
        "named_test_doubtful" in relate(groups(), "cost", features="arm", test="student").warnings
    )
    with pytest.raises(InputError, match="No pair of columns"):
        relate(groups(), "y", features="cost", test="chi2")


def test_not_significant_is_never_unrelated():
    table = pd.DataFrame(np.random.default_rng(3).normal(size=(15, 2)), columns=["x", "y"])
    english, chinese = clean_prose(relate(table, "y"))
    assert "no proof that there is no effect" in english and "unrelated" not in english
    assert "不能证明效应不存在" in chinese


def test_a_group_of_one_a_constant_and_all_ties():
    table = groups()[["y", "site"]]
    table.loc[0, "site"] = "alone"
    results = relate(table, "y")
    assert results.tests[0].lone_groups == ["alone"] and results.tests[0].n == 119
    assert "A group of one" in clean_prose(results)[0]
    table["site"] = ["a"] + ["b"] * 119
    results = relate(table, "y", features="site")
    assert (
        results.untested[0].reason == "lone_groups" and "allow no test" in clean_prose(results)[0]
    )
    with pytest.raises(InputError, match="does not vary"):
        relate(groups().assign(y=1.5), "y")
    results = relate(groups().assign(flat=1.5), "y", features="flat,arm")
    assert results.data.dropped["flat"] == "constant"
    results = relate(matched().assign(after=lambda rows: rows.before), paired=True)
    assert results.untested[0].reason == "all_ties"
    clean_prose(results)


def test_groups_without_spread_and_a_perfect_line():
    table = pd.DataFrame({"g": list("abc") * 6, "y": [1.5, 2.5, 4.5, 1.5, 2.5, 5.5] * 3})
    for named in ([], "welch", "anova"):
        clean_prose(relate(table, "y", test=named))
    x = rng().normal(size=20)
    results = relate(pd.DataFrame({"x": x, "y": 2 * x}), "y", features="x")
    assert results.tests[0].effect == 1 and results.significant
    clean_prose(results)


def test_correlations_that_differ_between_groups():
    table = groups()
    table["x"] = np.where(table.arm == "drug", 1, -1) * table.y + rng().normal(size=120)
    results = relate(table, features="x,y", by="arm")
    (difference,) = results.clear_differences
    assert difference.correlations["drug"] > 0 > difference.correlations["none"]


def test_a_log_ratio_is_not_tested_where_its_part_is_mostly_absent():
    table = pd.DataFrame(100 * rng().dirichlet([6, 3, 1], 60), columns=["a", "b", "c"])
    table["kind"] = ["x"] * 40 + ["y"] * 20
    table.loc[42:, "c"] = 0
    results = relate(table, by="kind", composition=["a:c"])
    assert {(item.by, item.b, item.reason) for item in results.untested} == {
        ("y", "clr(c)", "mostly_zero")
    }


def test_codes_and_a_u_are_not_missed(tmp_path):
    random = rng()
    table = pd.DataFrame(
        {"plot": random.permutation(np.arange(80) % 4 + 1), "x": random.normal(size=80)}
    )
    table["y"] = table["plot"].isin([2, 3]) + table.x**2 + random.normal(0, 0.1, 80)
    path = csv_file(tmp_path, table)
    results = relate(path, features="plot,x,y")
    assert {(test.a, test.test) for test in results.significant} == {
        ("plot", "kruskal"),
        ("x", "curved"),
    }
    clean_prose(results)
    printed = pd.read_csv(io.StringIO(script_output(results, tmp_path, path)))
    assert printed.p_adjusted.tolist() == pytest.approx([test.p_adjusted for test in results.tests])


def test_a_table_typed_cell_by_cell_or_as_frequencies_is_no_series(tmp_path):
    cells = pd.DataFrame({"a": list("ppqq"), "b": list("uvvu"), "Freq": [30, 10, 28, 12]})
    typed = cells.loc[cells.index.repeat(cells.Freq), ["a", "b"]].reset_index(drop=True)
    path = csv_file(tmp_path, cells)
    for results in (relate(typed), relate(path)):
        assert (results.tests[0].statistic, results.tests[0].n) == pytest.approx(
            (16.24, 80), abs=0.01
        )
    assert "which makes 80 in all" in clean_prose(results)[0]
    assert "16.24" in script_output(results, tmp_path, path)


def test_rows_with_names_are_no_series_and_a_repeated_id_pairs_them():
    named = (
        walks()
        .drop(columns="year")
        .assign(model=[f"car {a}{b}" for a in "abcdef" for b in "abcdefghij"])
    )
    assert relate(named, "y").steps == []
    long = matched().assign(ID=range(1, 26)).melt("ID", var_name="when", value_name="y")
    assert relate(long, "y").tests[0].test in ("paired_t", "wilcoxon")


def test_the_time_is_tested_if_nothing_else_could_be():
    assert [test.b for test in relate(walks()[["year", "y"]], "y").tests] == ["year"]


def test_a_correlation_that_reverses_within_subjects_says_so():
    random = rng()
    who = np.repeat(np.arange(20), 6)
    inner = random.normal(size=120)
    table = pd.DataFrame(
        {"unit_id": [f"U{at}" for at in who], "x": 2 * who + inner, "y": 2 * who - inner}
    )
    results = relate(table, "y", features="x")
    assert "reverses_within" in results.warnings
    assert "within them, the correlation is −" in clean_prose(results)[0]


def test_growing_series_are_compared_by_their_shares():
    rng = np.random.default_rng(1)
    common = rng.normal(0.08, 0.04, 60)
    logs = pd.DataFrame({name: (common + rng.normal(0, 0.04, 60)).cumsum() for name in "xy"})
    tests = [
        relate(table.assign(year=range(1950, 2010)), target="y").questions[0].tests[0]
        for table in (np.exp(logs), logs - 1)
    ]
    assert "beyond_past" in tests[0].steps and tests[0].p == pytest.approx(tests[1].p)
