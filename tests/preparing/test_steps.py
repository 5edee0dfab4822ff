import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import EXAMPLES, dataset, synthetic, text_file, typed

from reportgen import InputError
from reportgen.kinds.predict.data.dataset import load_dataset
from reportgen.kinds.predict.portable.features import to_matrix
from reportgen.reading.cells.dates import day_text
from reportgen.study import make_study

TABLE = pd.DataFrame(
    {
        "a": [1.0, 4, np.nan],
        "b c": [2.0, 0, 3],
        "note": ["200mg Co", "50mg Ni", "x"],
        "day": pd.to_datetime(["2024-01-01", "2024-02-03", "2024-03-09"]),
    }
)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("round(1.26, 1)", [1.3] * 3),
        ("a * 2 + `b c` ^ 2", [6, 8, None]),
        ("a / `b c`", [0.5, None, None]),
        ("sum_range(a, `b c`)", [3, 4, 3]),
        ("max(a, `b c`)", [2, 4, 3]),
        (r"number(extract(note, '(\d+)mg'))", [200, 50, None]),
        ("where(0 < `b c` <= 2, 'low', 'other')", ["low", "other", "other"]),
        ("contains(note, 'Co') or missing(a)", [1, 0, 1]),
        ("note in ['x'] and not a = 1", [0, 0, None]),
        ("a >= 2", [0, 1, None]),
        ("fill(a, 9) >= 2", [0, 1, 1]),
        ("note == '50MG ni'", [0, 1, 0]),
        ("month(day) + weekday(day)", [2, 8, 9]),
    ],
)
def test_expressions(expression, expected):
    column = typed(TABLE, derive={"new": expression}).frame["new"]
    assert [None if pd.isna(value) else value for value in column] == expected


@pytest.mark.parametrize(
    "expression",
    [
        "__import__('os')",
        "a.__class__",
        "open('x')",
        "[x for x in a]",
        "(lambda: 1)()",
        "a[0]",
        "9**9**9",
        "note * 999999999",
        "f'{a}'",
        "note == 1",
        "note != 'y'",
        "note >= '50'",
        "(" * 300 + "a",
    ],
)
def test_expressions_run_no_code(expression):
    with pytest.raises(InputError):
        typed(TABLE, derive={"new": expression})


PIECES = [
    "a",
    "`b c`",
    "note",
    "day",
    "1",
    "'x'",
    "+",
    "*",
    "**",
    "(",
    ")",
    ",",
    "<",
    "and",
    "not",
    "log(",
    "where(",
    "extract(",
    "sum(",
    ".",
    "[",
    "]",
    "in",
    "\\",
    "`",
    "'",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_any_expression_gives_a_column_or_a_refusal(pieces):
    with contextlib.suppress(InputError):
        prepared = typed(TABLE, derive={"new": " ".join(pieces)})
        assert "__" not in prepared.record.derived[0].code
        assert len(prepared.frame["new"]) == 3


def test_the_workbook_example_joins_filters_and_groups():
    loaded = load_dataset(make_study(EXAMPLES / "pottery" / "study.toml", {}).questions[0])
    raw = pd.read_excel(
        EXAMPLES / "pottery" / "pottery.xlsx", "表单2", header=1, index_col=0, engine="calamine"
    ).fillna(0)
    valid = raw[raw.sum(axis=1).between(85, 105)]
    np.testing.assert_array_equal(loaded.X, valid.to_numpy())
    assert loaded.units.max() + 1 == valid.index.astype(str).str[:2].nunique() < len(valid)
    assert loaded.record.dropped["釉色"] == "not_in_prediction"


def test_a_join_refuses_repeated_keys_and_keys_that_never_meet():
    main = pd.DataFrame({"key": [1, 2, 3], "x": [5, 6, 7]})
    joined = typed(
        main, join=[{"data": pd.DataFrame({"KEY": ["02", "01"], "z": ["b", "a"]}), "on": "key"}]
    )
    assert joined.frame["z"].astype("str").fillna("").tolist() == ["a", "b", ""]
    for keys, message in (([1, 1], "more than once"), ([8, 9], "No row matches")):
        with pytest.raises(InputError, match=message):
            typed(main, join=[{"data": pd.DataFrame({"key": keys, "z": ["a", "b"]}), "on": "key"}])


def test_relabelling_and_thresholding_the_target():
    merged = dataset(synthetic("multiclass"), columns={"y": {"relabel": {"MID": "high"}}})
    assert merged.record.class_counts == {"high": 180, "low": 120}
    table = synthetic("regression")
    assert dataset(table, columns={"y": {"threshold": 110}}).y.sum() == (table.y >= 110).sum()


def test_a_mostly_blank_target_asks_what_a_blank_means():
    table = synthetic().assign(y=lambda own: own.y.where(own.y == "yes"))
    with pytest.raises(InputError, match="What does a blank mean"):
        dataset(table)
    assert dataset(table, columns={"y": {"blank": "no"}}).record.n_rows == 300
    few = synthetic().assign(y=lambda own: own.y.where(own.index < 100))
    with pytest.raises(InputError, match="What does a blank mean"):
        dataset(few, columns={"age": {"blank": "missing"}})
    assert len(dataset(few, columns={"y": {"blank": "predict"}}).unlabelled.frame) == 200


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('taget = "y"', "Did you mean “target”"),
        ("[columns.size]\nunits = 'm'", "Did you mean “unit”"),
        ("[columns.size]\nseed = 1", "Move it above"),
        ("folds = 1", "folds"),
        ("target = y", "not valid TOML.*line 1"),
    ],
)
def test_mistakes_in_a_study_file_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        make_study(text_file(tmp_path, text, "study.toml"), {})


def test_flags_reach_every_question_and_lists_add_up(tmp_path):
    path = text_file(
        tmp_path, 'drop = "a"\n[[questions]]\ndrop = ["b"]\nseed = 1\n[[questions]]\n', "study.toml"
    )
    questions = make_study(path, {"seed": 7, "drop": ["c"]}).questions
    assert [(own.drop, own.seed) for own in questions] == [(["a", "b", "c"], 7), (["a", "c"], 7)]


def test_new_rows_are_read_as_the_labelled_ones_were(tmp_path):
    rows = "".join(
        f"0{at % 3};{at}.100,5;{13 + at * 7 % 15}/0{at % 9 + 1}/2020;{'ab'[at % 2]}\n"
        for at in range(1, 30)
    )
    new = text_file(tmp_path, "kind;x;day\n1;5.100;03/04/2020\n", "new.csv")
    loaded = dataset(text_file(tmp_path, "kind;x;day;y\n" + rows), predict=new, keep="day")
    row = to_matrix(loaded.unlabelled.frame, loaded.features)[0]
    assert (loaded.features[0].levels[int(row[0])], row[1], day_text(row[2])) == (
        "01",
        5100,
        "2020-04-03",
    )


def test_a_misspelt_column_gets_the_nearest_name():
    with pytest.raises(InputError, match="Did you mean “colour”"):
        dataset(synthetic(), drop="colur")
