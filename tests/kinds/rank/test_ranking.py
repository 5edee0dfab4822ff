"""Rankings against a published answer, and weights worked out by hand."""

import io
import math
import statistics

import numpy as np
import pandas as pd
import pytest
from support import clean_prose, csv_file, script_output, shared, text_file

import reportgen

DIRECTIONS = {"high": ["output", "skill"], "low": ["cost"]}


def firms(n=12):
    values = np.random.default_rng(0).uniform(1, 9, (n, 3)).round(2)
    table = pd.DataFrame(values, columns=["output", "skill", "cost"])
    return table.assign(firm=[f"F{number}" for number in range(n)])


def rank(table, **settings):
    return reportgen.analyze(table, kind="rank", jobs=1, **DIRECTIONS | settings)


def places(results, field):
    names = results.identifiers["firm"]
    return {names[place.position]: getattr(place, field) for place in results.rankings[0].places}


def scaled_columns():
    table = firms()
    columns = [list(table["output"]), list(table["skill"]), list(-table["cost"])]
    return [[(x - min(xs)) / (max(xs) - min(xs)) for x in xs] for xs in columns]


def shares(values):
    return [value / sum(values) for value in values]


def test_the_rivers_get_their_published_scores():
    file = shared("rivers_indicators.csv")
    names = list(pd.read_csv(file))[1:]
    better = dict(zip(names, ["high", 7, "low", [10, 20]], strict=True))
    columns = {name: {"better": value} for name, value in better.items()}
    results = reportgen.analyze(file, kind="rank", weights="equal", columns=columns)
    leading = results.rankings[0].places[:3]
    assert [results.identifiers["河流"][place.position] for place in leading] == ["K", "J", "I"]
    scores = [place.score for place in leading]
    assert scores == pytest.approx([0.767442, 0.748098, 0.744604], abs=5e-7)


def test_entropy_weights():
    spreads = [
        1 + sum(p * math.log(p) for p in shares(column) if p) / math.log(12)
        for column in scaled_columns()
    ]
    results = rank(firms())
    assert list(results.weights.values()) == pytest.approx(shares(spreads))
    clean_prose(results)


def test_critic_weights():
    columns = scaled_columns()
    information = [
        statistics.stdev(own) * sum(1 - statistics.correlation(own, other) for other in columns)
        for own in columns
    ]
    weights = rank(firms(), weights="critic").weights
    assert list(weights.values()) == pytest.approx(shares(information))


def test_ahp_weights_are_the_geometric_means_of_three_rows():
    results = rank(firms(), weights=[[1, 3, 5], ["1/3", 1, 3], [0.2, 0.33, 1]])
    means = [15 ** (1 / 3), 1, 15 ** (-1 / 3)]
    assert list(results.weights.values()) == pytest.approx(shares(means))
    eigenvalue = 1 + (9 / 5) ** (1 / 3) + (5 / 9) ** (1 / 3)
    assert results.consistency.ratio == pytest.approx((eigenvalue - 3) / 2 / 0.58)
    assert results.finding("ahp_consistent")


def test_comparisons_that_run_in_a_circle_are_called_inconsistent():
    results = rank(firms(), weights=[[1, 5, 0.2], [0.2, 1, 5], [5, 0.2, 1]])
    assert "fail the test of consistency" in clean_prose(results)[0]


@pytest.mark.parametrize("weights", ["entropy", "critic", "pca"])
def test_the_order_and_the_units_change_no_rank(weights):
    table = firms()
    other = table.assign(cost=table["cost"] * 1e4, skill=table["skill"] / 7).iloc[::-1, ::-1]
    before, after = rank(table, weights=weights), rank(other, weights=weights)
    for field in ("rank", "low", "high"):
        assert places(before, field) == places(after, field)


def test_a_row_that_is_best_in_everything_holds_the_first_place():
    table = firms()
    table.loc[5, ["output", "skill", "cost"]] = [10, 10, 0.5]
    results = rank(table)
    assert places(results, "score")["F5"] == 1
    assert results.finding("first_place_holds")


def test_equal_rows_share_rank_and_grade_and_a_gap_leaves_a_row_unranked():
    table = firms()
    table.iloc[1, :3] = table.iloc[0, :3]
    table.loc[2, "cost"] = np.nan
    results = rank(table, grades=3)
    for field in ("rank", "grade"):
        assert places(results, field)["F0"] == places(results, field)["F1"]
    assert "We leave out F2" in clean_prose(results)[0]


def test_no_direction_is_guessed():
    with pytest.raises(reportgen.InputError, match="Which values are better in “cost”"):
        rank(firms(), low=[])


def test_the_script_repeats_the_ranking(tmp_path):
    file = csv_file(tmp_path, firms())
    results = rank(file)
    printed = script_output(results, tmp_path, file)
    again = pd.read_csv(io.StringIO(printed[printed.index("firm,") :]), index_col="firm")
    assert again["score"].to_dict() == pytest.approx(places(results, "score"))
    assert again["rank_high"].to_dict() == places(results, "high")


@pytest.mark.slow
def test_a_grade_is_not_tested_against_its_own_indicators(tmp_path):
    table = firms(60).assign(staff=np.random.default_rng(1).normal(50, 5, 60).round())
    csv_file(tmp_path, table)
    study = """data = "table.csv"
[[questions]]
kind = "rank"
name = "graded"
high = ["output", "skill"]
low = ["cost"]
drop = ["staff"]
grades = 2
[[questions]]
kind = "relate"
table = "graded"
target = "grade"
"""
    results = reportgen.analyze(text_file(tmp_path, study, "study.toml"), jobs=1)
    assert results.questions[1].data.features == ["staff"]
    clean_prose(results)


def test_firms_keep_their_names_within_each_year():
    table = pd.concat([firms().assign(year=2021), firms()[::-1].assign(year=2022)])
    results = rank(table.reset_index(drop=True), by="year")
    assert results.name_columns == ["firm"]


def test_one_extreme_value_is_named_and_earns_no_praise():
    table = firms()
    table.loc[4, "output"] = 5000
    results = rank(table)
    assert results.rankings[0].extremes == {"output": 4}
    assert not results.findings_of("strength")
    assert "F4 has an extreme value" in clean_prose(results)[0]
    assert not rank(firms()).finding("extreme_value")


def test_scores_are_not_tested_against_a_grade_from_the_same_indicators(tmp_path):
    csv_file(tmp_path, firms())
    study = """data = "table.csv"
[[questions]]
kind = "rank"
name = "graded"
high = ["output", "skill", "cost"]
grades = 2
[[questions]]
kind = "rank"
table = "graded"
features = ["output"]
high = ["output"]
target = "grade"
"""
    results = reportgen.analyze(text_file(tmp_path, study, "study.toml"), jobs=1)
    assert results.questions[1].rankings[0].validation.p is None
    assert "some agreement is built in" in clean_prose(results)[0]


def with_a_constant(sizes):
    """Groups of these sizes, in each of which the cost does not vary."""
    groups = [firms(n).assign(site=f"site{place}", cost=place) for place, n in enumerate(sizes)]
    table = pd.concat(groups, ignore_index=True)
    return table.assign(profit=np.random.default_rng(1).random(len(table)))


def test_each_group_has_its_weakness_told_and_a_missing_comparison_explained():
    results = rank(with_a_constant([12, 7]), by="site", target="profit")
    assert [ranking.not_compared for ranking in results.rankings] == [None, "few_rows"]
    english, chinese = clean_prose(results)
    for site in ("site0", "site1"):
        assert f"All rows for “{site}” are equally good" in english
    assert chinese.count("其权重记为 0") == 2
    assert "because fewer than 8 ranked rows" in english and "不足 8 个" in chinese


@pytest.mark.slow
@pytest.mark.parametrize(("n_groups", "rest"), [(5, "“site3” and “site4”"), (12, "9 groups")])
def test_further_groups_with_a_weakness_are_named_or_counted(n_groups, rest):
    results = rank(with_a_constant([9] * n_groups), by="site", target="profit")
    assert f"This weakness also applies to {rest}" in clean_prose(results)[0]


@pytest.mark.slow
def test_a_safe_first_place_does_not_vouch_for_the_rest():
    table = firms()
    table.loc[5, ["output", "skill", "cost"]] = [10, 10, 0.5]
    english, chinese = clean_prose(rank(table, weights={"output": 20, "skill": 1, "cost": 1}))
    assert "but the rest of the order does not" in english and "但其余名次变动较大" in chinese
