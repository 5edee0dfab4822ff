import numpy as np
import pandas as pd
import pytest
from support import dataset, synthetic

from reportgen import InputError

N = 300
RNG = np.random.default_rng(1)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("anything", np.arange(N) + 17, "row_number"),
        ("shuffled", RNG.permutation(N), "row_number"),
        ("序号", np.arange(N) % 50 + 1, "row_number"),
        ("code", [f"C{at}x" for at in range(N)], "identifier"),
        ("remark", [f"a long remark about the row {at}" for at in range(N)], "free_text"),
        ("ticket", [f"T/{at}" if at % 5 else "T/shared" for at in range(N)], "too_many_levels"),
        ("same", [7] * N, "constant"),
        ("nothing", [np.nan] * N, "empty"),
        ("patient_id", np.arange(N) // 3, "subject"),
        ("who", [f"S{at % 60:03d}" for at in range(N)], "subject"),
        ("day", pd.date_range("2020-01-01", periods=N)[::-1], "orders_rows"),
        ("病历号", np.arange(N) // 6 + 1, "subject"),
        ("USERID", np.arange(N) // 6 + 1, "subject"),
        ("pool", ["good", "fair", "poor"] + [None] * (N - 3), None),
        ("NO", RNG.integers(5, 60, N), None),
        ("地区代码", RNG.integers(1, 10, N), None),
        ("place", [f"District {at}" for at in RNG.integers(0, 20, N)], None),
        ("hour", [f"{at % 24:02d}" for at in range(N)], None),
        ("month", np.arange(N) % 12 + 1, None),
        ("price", RNG.permutation(N) * 37 + 5, None),
        ("born", RNG.permutation(pd.date_range("1990-01-01", periods=N)), None),
    ],
)
def test_reasons(name, values, reason):
    assert dataset(synthetic().assign(**{name: values})).record.dropped.get(name) == reason


def test_numbered_blocks_with_one_target_each_are_subjects_under_any_name():
    blocks = np.arange(N) // 6 + 1
    assert dataset(synthetic().assign(k=blocks, y=blocks % 2)).record.group == "k"


def test_rows_without_a_subject_are_not_one_subject():
    table = synthetic().assign(ID=pd.Series(np.arange(N) // 4).mask(np.arange(N) < 100))
    assert np.bincount(dataset(table).units).max() == 4


def test_short_runs_of_settings_stay_and_years_order_the_rows():
    table = synthetic(n=20).assign(temperature=range(20, 40), year=range(1990, 2010))
    assert dataset(table).record.dropped == {"year": "orders_rows"}


def test_subjects_can_be_named_and_disabled():
    table = synthetic().assign(patient_id=np.arange(N) // 3)
    assert dataset(table).record.group == "patient_id"
    ungrouped = dataset(table, group="none").record
    assert ungrouped.group is None and "patient_id" not in ungrouped.features
    assert dataset(table, group="age").record.group == "age"


@pytest.mark.parametrize("width", [3, 400])
def test_columns_that_add_up_to_the_target_are_left_out_unless_kept(width):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(80, width)).round(2)).add_prefix("x")
    table["y"] = table.x0 - table.x2
    assert dataset(table).record.dropped == {"x0": "sums_to_target", "x2": "sums_to_target"}
    assert not dataset(table, keep="x0,x2").record.dropped


def test_a_long_sum_is_found_and_a_close_fit_is_not():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 6))).add_prefix("x")
    total = 100 - table.iloc[:, :5].sum(axis=1)
    assert len(dataset(table.assign(y=total)).record.dropped) == 5
    assert not dataset(table.assign(y=total + 0.05 * table.x5**2)).record.dropped


def test_what_defines_the_target_is_no_feature():
    loaded = dataset(synthetic("regression"), "big", derive={"big": "y > 105"})
    assert loaded.record.dropped == {"y": "defines_target"}


def test_copies_stay_together_but_a_coarse_table_has_none():
    table = synthetic()
    assert dataset(pd.concat([table, table[:50]])).record.n_duplicates == 50
    assert dataset(table[["colour", "y"]]).unit_kind == "row"


@pytest.mark.parametrize(
    ("labels", "positive"),
    [(["否", "是"], "是"), (["True", "False"], "True"), (["铅钡", "高钾"], "铅钡"), ([0, 1], "1")],
)
def test_the_positive_class_says_yes_or_is_the_rarer(labels, positive):
    table = synthetic().assign(y=[labels[at % 3 > 0] for at in range(N)])
    assert dataset(table).target.classes[1] == positive


def test_the_task_follows_the_target():
    table = synthetic()
    tasks = [
        dataset(table.assign(y=RNG.integers(0, count, N) * step)).target.task
        for count, step in ((2, 1), (10, 1), (11, 1), (3, 0.5))
    ]
    assert tasks == ["binary", "multiclass", "regression", "regression"]


def test_useless_targets_are_refused():
    for values, message in (
        ([1] * N, "one value"),
        ([f"K{at}" for at in range(N)], "nothing to predict"),
    ):
        with pytest.raises(InputError, match=message):
            dataset(synthetic().assign(y=values))
