"""Clusters against planted groups, noise, R's components, and rules replayed on the raw table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import scale
from support import clean_prose, csv_file, r_table, script_output, text_file

import reportgen
from reportgen.kinds.cluster import analysis
from reportgen.kinds.cluster.describing import compared_rows, profiles
from reportgen.kinds.cluster.portable import evidence, structure
from reportgen.kinds.cluster.portable.space import has_long_tail, space_of

PLANTED = np.repeat([0, 1, 2], [30, 20, 14])


def planted(seed=0):
    centres = np.array([[0, 0, 0], [7, 0, 6], [0, 8, 7]])
    points = centres[PLANTED] + np.random.default_rng(seed).normal(size=(len(PLANTED), 3))
    return pd.DataFrame(points.round(2), columns=["length", "mass", "speed"])


def cluster(table, **settings):
    return reportgen.analyze(table, kind="cluster", jobs=1, **settings)


@pytest.fixture(scope="module")
def found():
    return cluster(planted())


def test_planted_clusters_are_found_with_the_silhouette_of_stock_scikit_learn(found):
    grouping = found.groupings[0]
    assert adjusted_rand_score(PLANTED, found.cluster) == 1
    assert found.finding_codes == ["real_clusters", "steady_clusters", "simple_rules"]
    points = scale(planted())
    stock = KMeans(3, n_init=10, random_state=0).fit(points)
    assert grouping.chosen.silhouette == pytest.approx(silhouette_score(points, stock.labels_))
    assert grouping.chosen.within == pytest.approx(stock.inertia_ / points.size)
    assert "the data hold real clusters" in clean_prose(found)[0]


def test_profiles_and_rules_hold_on_the_raw_table(found):
    table = planted().assign(cluster=found.cluster)
    means = table.groupby("cluster").mean()
    for each in found.groupings[0].clusters:
        for trait in each.traits:
            assert trait.value == pytest.approx(means.loc[each.label, trait.feature])
    for rule in found.groupings[0].rules:
        rows = table
        for condition in rule.conditions:
            low = -np.inf if condition.low is None else condition.low
            high = np.inf if condition.high is None else condition.high
            rows = rows[rows[condition.feature].between(low, high, "right")]
        assert (len(rows), (rows["cluster"] == rule.cluster).sum()) == (rule.n_rows, rule.hits)


def test_the_order_and_the_units_change_no_cluster_even_in_noise():
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"a": rng.random(40), "b": rng.lognormal(0, 1.5, 40), "c": rng.random(40)})
    order = rng.permutation(40)
    other = table.assign(a=table["a"] * 1.8 + 32, b=table["b"] * 1000).iloc[order, ::-1]
    before, after = cluster(table, k=4), cluster(other.reset_index(drop=True), k=4)
    assert after.cluster == [before.cluster[row] for row in order]
    assert before.finding("no_cluster_structure")
    assert "do not show natural clusters" in clean_prose(before)[0]


@pytest.mark.slow
def test_the_components_of_usarrests_are_those_of_r():
    shares = cluster(r_table("datasets", "USArrests")).groupings[0].components.shares
    assert shares == pytest.approx([0.6201, 0.2474, 0.0891, 0.0434], abs=5e-5)


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["uniform", "correlated", "skewed"])
def test_a_single_cloud_has_no_structure_nine_times_in_ten(shape):
    verdicts = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        normal = rng.normal(size=(100, 3)) + 1.5 * rng.normal(size=(100, 1))
        clouds = {
            "uniform": rng.random((100, 3)),
            "correlated": normal,
            "skewed": np.exp(normal / 2),
        }
        results = cluster(pd.DataFrame(clouds[shape], columns=list("abc")))
        verdicts.append(bool(results.finding("no_cluster_structure")))
    assert sum(verdicts) >= 9


@pytest.mark.slow
@pytest.mark.parametrize("method", ["kmeans", "ward"])
def test_the_script_gives_each_row_its_cluster(tmp_path, method):
    table = pd.concat([planted(0).assign(site="north"), planted(1).assign(site="south")])
    table["colour"] = np.array(["red", "blue", "blue"])[np.tile(PLANTED, 2)]
    table.iloc[3, 0] = np.nan
    file = csv_file(tmp_path, table)
    results = cluster(file, by="site", method=method)
    printed = script_output(results, tmp_path, file).rpartition("clusters:")[2]
    assert printed.split() == results.cluster
    assert len(set(results.cluster)) == 6
    clean_prose(results)


@pytest.mark.slow
def test_a_model_of_the_clusters_is_called_a_description(tmp_path):
    csv_file(tmp_path, planted())
    study = """data = "table.csv"
[[questions]]
kind = "cluster"
name = "groups"
[[questions]]
table = "groups"
target = "cluster"
models = ["tree"]
"""
    results = reportgen.analyze(text_file(tmp_path, study, "study.toml"), jobs=1)
    assert results.questions[1].finding("describes_answer")
    english, chinese = clean_prose(results)
    assert "an accuracy of" not in english and "准确率为" not in chinese
    assert "describes" in english


def test_too_few_rows_are_refused():
    with pytest.raises(reportgen.InputError, match="Too few different rows"):
        cluster(planted().head(5))


@pytest.mark.slow
def test_one_outlier_does_not_hide_which_cluster_spends_more():
    rng = np.random.default_rng(0)
    is_rich = np.arange(80) < 30
    table = pd.DataFrame({"spent": rng.normal(np.where(is_rich, 900, 200), 30)})
    table["age"] = rng.normal(np.where(is_rich, 50, 25), 3)
    table.loc[0, "spent"] = 20_000
    for each in cluster(table, k=2).groupings[0].clusters:
        assert "spent" in [trait.feature for trait in each.marks]


def far_apart(distance, seed):
    """190 rows and 10, so many SDs apart in both features."""
    offsets = np.repeat([0, distance], [190, 10])[:, None]
    return pd.DataFrame(offsets + np.random.default_rng(seed).normal(size=(200, 2))).add_prefix("x")


def test_a_separate_group_is_no_long_tail():
    tail = np.random.default_rng(0).lognormal(0, 1.5, 200)
    apart = far_apart(12, 0)["x0"].to_numpy()
    assert has_long_tail(tail)
    assert has_long_tail(np.r_[tail, 900, 901, 902])
    assert has_long_tail(np.r_[apart[:190], 500])
    assert not has_long_tail(apart)
    assert not has_long_tail(apart * 1e-6 + 32)
    assert not has_long_tail(np.r_[apart, apart[190:] + 15])


@pytest.mark.slow
@pytest.mark.parametrize(("distance", "seed"), [(12, 0), (12, 1), (30, 3)])
def test_a_small_distant_group_is_one_of_two_clusters(distance, seed):
    grouping = cluster(far_apart(distance, seed)).groupings[0]
    assert [each.n_rows for each in grouping.clusters] == [190, 10]
    assert grouping.chosen.is_real and not grouping.logged


@pytest.mark.slow
def test_slices_are_not_chosen_over_clusters_that_just_miss_the_test(monkeypatch):
    gaps = np.array([0.7, 0.4, 0.5, 0.5, 0.5, 0.5, 0.5]), np.array([2.6, 1, 2, 2, 2, 2, 3.1])
    monkeypatch.setattr(analysis, "gaps", lambda *_: gaps)
    results = cluster(far_apart(12, 0))
    assert (results.k, results.groupings[0].chosen.backed_by) == (2, 8)
    assert "we count it as a pass" in clean_prose(results)[0]


@pytest.mark.slow
def test_the_seed_hardly_moves_the_test_of_a_few_subjects():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(20, 4))).add_prefix("x")
    table.iloc[::2] += 2.5
    space, subjects = space_of(table, {}, tames_tails=False), np.arange(20) % 16
    found = [
        structure.gaps(evidence.tested_samples(space, subjects, 600, seed), [2], 3)[1][0]
        for seed in range(10)
    ]
    assert np.ptp(found) < 1 and max(found) < 3


def test_a_value_of_one_row_does_not_lead_the_features():
    table = planted().assign(tin=np.r_[2.4, np.zeros(len(PLANTED) - 1)])
    labels = np.r_[3, PLANTED[1:]]
    space = space_of(table, {}, tames_tails=True)
    _, between = profiles(table, labels, list("1234"), space, compared_rows(labels))
    assert list(between.items())[-1] == ("tin", 0)
    assert compared_rows(np.array([0, 0, 0, 0, 1])).all()


@pytest.mark.slow
def test_the_paper_tells_of_every_group_of_gaps_and_of_a_target_that_is_not_compared():
    table = pd.concat([planted(0).assign(site="north"), planted(1).assign(site="south")])
    table["colour"] = np.array(["red", "blue", "blue"])[np.tile(PLANTED, 2)]
    table["tin"] = np.where(table.index == 0, 2.4, 0)
    table["price"] = np.random.default_rng(0).random(len(table))
    table.loc[[5, 40], "colour"] = None
    features = ["length", "mass", "speed", "colour", "tin"]
    results = cluster(
        table.reset_index(drop=True), by="site", k=4, features=features, target="price"
    )
    english, chinese = clean_prose(results)
    assert results.category_gaps == {"colour": 4}
    assert "We keep 4 missing values in" in english and "4 个缺失值不作填补" in chinese
    assert "Those of 3 rows or more differ most in" in english
    for site in ("north", "south"):
        assert f"cluster 4 for “{site}” may hold mere outliers" in english
    assert english.count("We do not set the clusters against") == 2
