"""What a named table says about its columns and its blanks holds in the questions that use it."""

import pytest
from support import csv_file, synthetic

from reportgen.errors import InputError
from reportgen.preparing.inspection import inspect
from reportgen.study import study_from


def inspected(tables, **question):
    study = study_from({"tables": tables, "table": "known", "target": "y", **question})
    return inspect(study.questions[0], study.workspace())


def test_use_overrules_the_look_of_a_column_and_a_question_overrules_that(tmp_path):
    table = synthetic(n=60).assign(row_id=range(1, 61), other=[1.5, 2, 4] * 20)
    rules = {"row_id": {"use": True}, "other": {"use": False}}
    tables = {"known": {"data": csv_file(tmp_path, table), "columns": rules}}

    def roles(**question):
        return [column.role for column in inspected(tables, **question).columns[-2:]]

    assert roles() == ["feature", "dropped"]
    assert roles(drop=["row_id"], keep=["other"]) == ["dropped", "feature"]


def test_blanks_that_mean_zero_are_not_filled_in_among_the_rows_to_predict(tmp_path):
    table = synthetic(n=60).assign(part=[None, 2.5, 4] * 20)
    tables = {
        "known": {"data": csv_file(tmp_path, table), "blank": 0},
        "new": {"data": csv_file(tmp_path, table[:9].drop(columns="y"), "new.csv")},
    }
    with pytest.raises(InputError, match="the table “new”"):
        inspected(tables, predict="new")
    tables["new"]["blank"] = 0
    assert inspected(tables, predict="new").to_predict.columns[-1].n_missing == 0
