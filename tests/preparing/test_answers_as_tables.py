"""Questions that take an earlier question's rows and answer, and questions that share a chapter."""

import re

import numpy as np
import pandas as pd
import pytest
from support import cli, csv_file, markdown, prose, python, synthetic, text_file

import reportgen
from reportgen.errors import InputError
from reportgen.study import study_from

STUDY = """
models = "linear"
jobs = 1
formats = "md"
lang = ["en", "zh"]

[[questions]]
name = "risk"
data = "known.csv"
target = "y"
drop = ["cost"]
predict = "new.csv"

[[questions]]
table = "risky"
target = "cost"
features = ["p_yes", "noise"]

[tables.risky]
table = "risk"
filter = "p_yes > 0.05"
"""


@pytest.fixture(scope="module")
def chained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chained")
    table = synthetic(n=260)
    table["cost"] = (table["size"] + np.random.default_rng(1).normal(0, 5, 260)).round(1)
    csv_file(folder, table[:220], "known.csv")
    csv_file(folder, table[220:].drop(columns="cost"), "new.csv")
    text_file(folder, STUDY, "study.toml")
    done = cli("run", "study.toml", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder, reportgen.load(folder / "out")


def test_the_rows_come_with_their_answers_and_the_new_ones_below(chained):
    folder, results = chained
    rows = pd.read_csv(folder / "out/tables/risk.csv")
    assert len(rows) == 260 and rows.y[220:].isna().all() and rows.y[:220].notna().all()
    assert rows.p_yes[220:].tolist() == results.predictions.probabilities["yes"]
    assert rows.prediction[220:].tolist() == results.predictions.values
    risky = rows[rows.p_yes > 0.05]
    second = results.questions[1]
    assert second.data.n_rows == risky.cost.notna().sum()
    assert len(second.predictions.values) == risky.cost.isna().sum() > 0


@pytest.mark.slow
def test_both_scripts_repeat_their_numbers(chained):
    folder, results = chained
    first = python("out/reproduce.py", cwd=folder).stdout
    printed = first.partition("out of fold:")[2].split()
    assert np.allclose(np.array(printed, float), results.handed_on["p_yes"][:220], atol=1e-4)
    second = python("out/reproduce_q2.py", cwd=folder)
    assert f"{results.questions[1].best.cv_mean:.4f}" in second.stdout, second.stderr


def test_the_paper_says_where_the_rows_come_from(chained):
    text = prose(chained[1])
    assert "We take the 220 rows of Question 1, and below them its 40 rows to predict" in text
    assert "answer_risk.json" in text
    assert "取问题一的 220 行数据" in prose(chained[1], "zh")


def test_inspect_shows_what_it_can_before_a_run(chained):
    done = cli("inspect", "study.toml", cwd=chained[0])
    assert done.returncode == 0 and "see tables/risk.csv" in done.stdout


def test_no_row_is_predicted_by_a_model_that_saw_it():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(150, 5)), columns=["a", "b", "c", "y", "z"])
    deep = {"tree": {"max_depth": "none", "min_samples_leaf": 1, "ccp_alpha": 0}}
    first = {"name": "first", "target": "y", "models": "tree", "space": deep}
    second = {"table": "first", "target": "z", "models": "linear"}
    results = reportgen.analyze(noise, questions=[first, second], jobs=1)
    assert abs(np.corrcoef(results.handed_on["prediction"], noise.y)[0, 1]) < 0.3


def test_an_answer_made_from_a_later_target_is_no_feature_for_it():
    first = {"name": "first", "target": "y", "keep": "size"}
    second = {"table": "first", "target": "size"}
    results = reportgen.analyze(synthetic(), questions=[first, second], models="linear", jobs=1)
    dropped = results.questions[1].data.dropped
    assert dropped["p_yes"] == dropped["prediction"] == "defines_target"


@pytest.mark.parametrize(
    ("questions", "tables", "message"),
    [
        ([{"table": "b"}, {"name": "b"}], {}, "before that question is answered"),
        ([{"name": "a", "table": "t"}], {"t": {"table": "a"}}, "before that question"),
        ([{"name": "a"}, {"name": "A"}], {}, "Two tables or questions"),
        ([{"name": "t"}], {"t": {}}, "Two tables or questions"),
        ([{"name": "../a"}], {}, "a"),
        ([{"kind": "text", "text": "a.md", "name": "a"}, {"table": "a"}], {}, "no answer for each"),
    ],
)
def test_names_that_cannot_work_are_refused(questions, tables, message):
    with pytest.raises(InputError, match=message):
        study_from({"data": "x.csv", "questions": questions, "tables": tables})


def test_one_number_is_one_chapter_and_a_table_is_told_once():
    questions = [
        {"target": "y", "number": 4, "title": "Who leaves?"},
        {"target": "noise", "number": 2},
        {"target": "size", "number": 4},
        {"target": "age"},
    ]
    shared = {"filter": "noise > -2", "models": "linear", "jobs": 1}
    results = reportgen.analyze(synthetic(n=120), questions=questions, **shared)
    lines = markdown(results).replace("\\", "").splitlines()
    assert [line for line in lines if line.startswith(("# Question", "## Predicting"))] == [
        "# Question 2: Model and Solution",
        "# Question 4: Who leaves?",
        "## Predicting y",
        "## Predicting size",
        "# Question 5: Model and Solution",
    ]
    text = prose(results)
    assert text.count("We keep the rows that meet") == 1 and "as in Question 2: filtering" in text
    assert re.search("针对问题四（Who leaves.），（1）.*（2）", prose(results, "zh"))


def second_answer(table, first, second, **shared):
    questions = [{"name": "first", **first}, {"table": "first", **second}]
    return reportgen.analyze(
        table, questions=questions, models="linear", jobs=1, **shared
    ).questions


def test_shared_steps_are_not_taken_twice_and_subjects_stay_together():
    table = synthetic(n=120).assign(pair=np.arange(120) % 60)
    shared = {"derive": {"size": "size / 10"}, "columns": {"age": {"threshold": 40}}}
    first, second = second_answer(
        table, {"target": "y", "group": "pair"}, {"target": "noise"}, **shared
    )
    assert second.data.column("size").summary == first.data.column("size").summary
    assert second.data.column("age").n_distinct == 2
    assert second.data.group == "pair" and second.split.unit == "subject"


def test_an_answer_is_no_feature_for_a_target_made_of_its_inputs_but_they_explain_its_errors():
    table = synthetic("regression", n=120)
    second = {"target": "z", "derive": {"z": "size * age"}}
    assert "prediction" in second_answer(table, {"target": "y"}, second)[1].data.dropped
    second = {"target": "error", "derive": {"error": "y - prediction"}}
    features = second_answer(table, {"target": "y"}, second)[1].data.features
    assert features == ["colour", "size", "age", "noise"]


def test_each_question_takes_its_own_log_ratios():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(100 * rng.dirichlet([4, 3, 2], 90), columns=["a", "b", "c"])
    table = table.assign(y=rng.choice(["yes", "no"], 90), z=rng.choice(["up", "down"], 90))
    answers = second_answer(table, {"target": "y"}, {"target": "z"}, composition=True)
    assert answers[1].data.features == ["prediction", "p_no", "p_yes", "clr(a)", "clr(b)", "clr(c)"]


def test_blank_rows_get_an_answer_beside_a_file_to_predict():
    table = synthetic(n=120)
    table.loc[:4, "y"] = None
    first, _ = second_answer(table, {"target": "y", "predict": synthetic(n=7)}, {"target": "noise"})
    assert len(first.handed_on["p_yes"]) == 127 and None not in first.handed_on["p_yes"]
