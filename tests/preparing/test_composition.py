"""Parts of a whole."""

import numpy as np
import pandas as pd
import pytest
from support import csv_file, dataset, prose, reproduces

import reportgen
from reportgen.errors import InputError

PARTS = ["a", "b", "c", "d"]


def mixtures(n=120, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(100 * rng.dirichlet([8, 4, 2, 1], n), columns=PARTS).round(2)
    table["y"] = np.log(table.a / table.b) + rng.normal(0, 0.2, n)
    table["d"] = table.d.where(table.d > 3, 0)
    return table


def test_log_ratios_follow_their_definition_whatever_the_scale_of_a_row():
    table = mixtures()
    found = dataset(table, composition=True)
    assert found.record.features == [f"clr({part})" for part in PARTS]
    shares = table[PARTS].to_numpy() / table[PARTS].to_numpy().sum(axis=1, keepdims=True)
    small = 0.65 * shares[shares[:, 3] > 0, 3].min()
    for row, ratios in zip(shares, found.X, strict=True):
        filled = row if row[3] else np.array([*row[:3] * (1 - small), small])
        assert np.allclose(ratios, np.log(filled / filled.prod() ** 0.25))
    table[PARTS] = table[PARTS].mul(np.random.default_rng(1).uniform(1, 50, 120), axis=0)
    assert np.allclose(dataset(table, composition=["a:d"]).X, found.X)


def test_a_total_and_columns_outside_the_list_are_no_parts():
    table = mixtures().assign(total=lambda rows: rows[PARTS].sum(axis=1))
    assert dataset(table, composition=True).record.dropped["total"] == "whole_of_parts"
    table["depth"] = np.random.default_rng(2).uniform(0, 900, 120)
    with pytest.raises(InputError, match="List the parts"):
        dataset(table, composition=True)
    assert "depth" in dataset(table, composition=PARTS).record.features


@pytest.mark.parametrize(("cell", "message"), [(np.nan, "blank = 0"), (-1, "negative")])
def test_gaps_and_negative_parts_are_refused(cell, message):
    table = mixtures()
    table.loc[3, "c"] = cell
    with pytest.raises(InputError, match=message):
        dataset(table, composition=True)


def test_the_paper_and_the_script_treat_new_rows_alike(tmp_path):
    table = mixtures()
    known = csv_file(tmp_path, table)
    new = csv_file(tmp_path, mixtures(9, seed=1).drop(columns="y"), "new.csv")
    results = reportgen.analyze(known, "y", composition=True, predict=new, models="linear", jobs=1)
    reproduces(results, tmp_path, known, new)
    assert f"each of {(table.d == 0).sum()} zeros" in prose(results)
    assert "中心对数比" in prose(results, "zh")
