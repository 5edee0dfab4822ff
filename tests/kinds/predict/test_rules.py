import numpy as np
import pandas as pd
import pytest
import stock
from hypothesis import given
from hypothesis import strategies as st
from support import TASKS, analysed, edition, prose, synthetic

import reportgen
from reportgen.document.scripts import write_scripts
from reportgen.kinds.predict.explain.regions import shortest_between
from reportgen.kinds.predict.explain.shapes import shape_of
from reportgen.kinds.predict.portable.features import Feature


def covered(table, rule):
    """The rule as a reader would apply it to the raw table."""
    inside = pd.Series(True, table.index)
    for test in rule.conditions:
        column = table[test.feature]
        if test.levels is not None:
            passes = (
                ~column.isin(test.excluded)
                if test.excluded is not None
                else column.isin(test.levels)
            )
        else:
            passes = (True if test.low is None else column > test.low) & (
                True if test.high is None else column <= test.high
            )
        inside &= np.where(column.isna(), test.missing, passes & test.present)
    return table[inside]


@pytest.mark.parametrize("task", TASKS)
def test_each_rule_gives_its_counts_on_the_raw_table(task):
    results, table, (train, _, test, *_) = analysed(task), synthetic(task), stock.parts(task)
    assert sum(rule.n_rows for rule in results.rules) == len(train)
    for rule in results.rules:
        own, held = covered(table.loc[train.index], rule).y, covered(table.loc[test.index], rule).y
        assert (len(own), len(held)) == (rule.n_rows, rule.test_rows)
        if task == "regression":
            assert own.mean() == pytest.approx(rule.mean) == rule.prediction
        else:
            assert (
                own == rule.prediction
            ).sum() == rule.hits and rule.low <= rule.confidence <= rule.high
            assert rule.lift == pytest.approx(
                rule.confidence / (table.y[train.index] == rule.prediction).mean()
            )


@pytest.mark.parametrize("task", TASKS)
def test_the_rules_are_the_stock_trees_own_nodes(task):
    results, X = analysed(task), stock.parts(task)[0]
    model = stock.fitted(results, "tree")
    nodes = {
        frozenset(X.index[column])
        for column in model[-1].decision_path(model[0].transform(X)).toarray().T > 0
    }
    assert {
        frozenset(covered(synthetic(task).loc[X.index], rule).index) for rule in results.rules
    } <= nodes


@pytest.mark.parametrize("task", TASKS)
def test_the_exported_function_follows_the_rules(task):
    results, table, script = analysed(task), synthetic(task), {}
    exec(write_scripts(results, edition())["rules.py"], script)
    for rule in results.rules:
        assert {script["predict"](row) for row in covered(table, rule).to_dict("records")} == {
            rule.prediction
        }


def test_weighted_trees_count_real_rows():
    table = synthetic(n=120)
    results = reportgen.analyze(table, "y", models="tree", class_weight="balanced", jobs=1)
    for rule in results.rules:
        assert (covered(table, rule).y == rule.prediction).mean() == pytest.approx(rule.confidence)


@pytest.mark.parametrize(
    "values",
    [
        1e15 + np.arange(100) * 2.0,
        np.arange(100) * 1e-9,
        1_700_000_000 + np.arange(100) * 2.0,
        pd.date_range("2024-01-01", periods=100),
    ],
)
def test_values_that_float32_would_merge_are_split_exactly(values):
    table = pd.DataFrame({"x": values, "y": np.arange(100) > 41}).sample(frac=1, random_state=0)
    results = reportgen.analyze(
        table, "y", keep="x", models="tree", space={"tree": {"min_samples_leaf": 1}}, jobs=1
    )
    assert [(len(covered(table, rule)), rule.confidence) for rule in results.rules] == [
        (58, 1),
        (42, 1),
    ]


@given(st.floats(-1e12, 1e12), st.floats(1e-9, 1e6))
def test_a_threshold_keeps_the_partition(below, gap):
    above = max(below + gap, np.nextafter(below, np.inf))
    assert below <= shortest_between(below, float(above), Feature("x", "number", [])) < above


def test_thresholds_are_short():
    pairs = [(12, 13), (7.925, 8.05), (0.12, 0.131), (0, 1), (1480, 1530)]
    assert [shortest_between(*pair, Feature("x", "number", [])) for pair in pairs] == [
        12,
        8,
        0.13,
        0,
        1500,
    ]


@pytest.mark.parametrize(
    ("values", "kind", "levels_off"),
    [
        ([1, 2, 3, 4, 5, 6, 7], "rising", None),
        ([9, 4, 1.5, 1.2, 1.3, 1, 1], "falling", 2),
        ([1, 3, 5, 6, 5, 3, 2], "peaked", None),
        ([6, 3, 1, 1, 2, 4, 6], "valley", None),
        ([1, 5, 1, 5, 1, 5, 1], "irregular", None),
        ([1, 1.1, 1, 1.1, 1, 1, 1], "flat", None),
    ],
)
def test_shapes(values, kind, levels_off):
    shape = shape_of(np.arange(7.0), np.array(values, float), flat=0.5)
    assert (shape.kind, shape.levels_off) == (kind, levels_off)


@pytest.mark.slow
@pytest.mark.parametrize("asked", [{"target": "y"}, {"targets": ["y", "z"]}])
@pytest.mark.parametrize(("n_rows", "is_regrown"), [(400, True), (60, False)])
def test_the_paper_says_when_the_answers_come_from_another_tree(asked, n_rows, is_regrown):
    x, first, second = np.random.default_rng(0).normal(size=(3, n_rows))
    table = pd.DataFrame({"x": x, "y": 5 * (x > 0) + first, "z": 5 * (x > 1) + second})
    table.loc[:4, ["y", "z"]] = None
    results = reportgen.analyze(table, **asked, features="x", models="tree", jobs=1)
    assert ("can differ from" in prose(results)) == is_regrown
    assert ("规则不一致" in prose(results, "zh")) == is_regrown
