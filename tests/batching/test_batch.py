import csv
import os

import joblib
import pytest
from support import QUICK, cli, csv_file, synthetic, text_file, workbook

import reportgen
from reportgen.batching import running
from reportgen.batching.entries import list_entries

SETTINGS = {
    "target": "y",
    "models": "linear,tree",
    "formats": "md",
    "sections": "abstract",
    "lang": "en",
}


def statuses(done):
    return {outcome.name: outcome.status for outcome in done.outcomes}


def test_a_batch_equals_single_runs_names_its_failure_and_resumes(tmp_path):
    files = [csv_file(tmp_path / task, synthetic(task)) for task in ("binary", "regression")]
    text_file(tmp_path / "binary", "a,y\n1,2\n3\n4,5\n6,7\n", "broken.csv")
    inputs, out = [tmp_path / "binary", tmp_path / "reg*" / "*.csv"], tmp_path / "out"

    def run(**more):
        return statuses(reportgen.batch(inputs, out, **SETTINGS | {"jobs": 1} | more))

    assert run() == {"broken": "failed", "binary-table": "analysed", "regression-table": "analysed"}
    assert (
        reportgen.load(out / "binary-table").models
        == reportgen.analyze(files[0], "y", **QUICK).models
    )
    summary = (out / "en/summary.md").read_text(encoding="utf-8")
    assert (
        "line 3" in summary
        and "(../binary-table/en/paper.md)" in summary
        and "mean rank" in summary
    )
    with (out / "summary.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["Metric"] for row in csv.DictReader(file)] == ["AUC", "R²", ""]
    assert set(run().values()) == {"failed", "skipped"}
    templates = text_file(tmp_path, "Changed.", "mine/en/abstract.md.j2").parents[1]
    csv_file(tmp_path / "regression", synthetic("regression", seed=1))
    assert run(templates=templates) == {
        "broken": "failed",
        "binary-table": "rendered",
        "regression-table": "analysed",
    }
    (out / "binary-table/en/paper.md").unlink()
    assert run(templates=templates)["binary-table"] == "rendered"


def test_a_batch_file_from_the_command_line(tmp_path):
    csv_file(tmp_path, synthetic())
    text = 'models = "linear"\nsections = "abstract"\n[[datasets]]\ndata = "table.csv"\ntarget = "y"\n[[datasets]]\ndata = "gone.csv"\n'
    done = cli(
        "batch",
        text_file(tmp_path, text, "batch.toml"),
        "-o",
        tmp_path / "out",
        "--format",
        "md,pdf",
    )
    assert done.returncode == 1 and "gone: failed" in done.stdout, done.stderr
    assert (tmp_path / "out/table/zh/paper.pdf").exists()
    assert str(tmp_path).encode() not in (tmp_path / "out/zh/summary.md").read_bytes()


def test_sheets_and_targets_become_entries_with_safe_names(tmp_path):
    path = workbook(tmp_path, {"one": [["a"], [1]], "empty": [], "two": [["a"], [1]]})
    entries, _ = list_entries(
        [path], tmp_path / "out", {"each_sheet": True, "targets": ["a/b", "A:B"]}
    )
    assert [entry.folder.name for entry in entries] == [
        "book-one-a_b",
        "book-one-A_B-2",
        "book-two-a_b",
        "book-two-A_B-2",
    ]
    entries, _ = list_entries([tmp_path / "zh.csv", tmp_path / "con.csv"], tmp_path / "out", {})
    assert [entry.folder.name for entry in entries] == ["zh-2", "_con"]


def test_a_worker_that_dies_fails_only_its_own_entry(tmp_path, monkeypatch):
    def dying(entry):
        if entry.folder.name == "b":
            os._exit(1)
        return running.Outcome(entry.folder, "analysed")

    monkeypatch.setattr(running, "run_entry", dying)
    entries, _ = list_entries([tmp_path / f"{name}.csv" for name in "abc"], tmp_path / "out", {})
    outcomes = running.run_entries(entries, 2, lambda _: None)
    assert [outcome.status for outcome in outcomes] == ["analysed", "failed", "analysed"]


def test_the_callers_backend_is_honoured(tmp_path, monkeypatch):
    monkeypatch.setattr(
        running,
        "run_entry",
        lambda entry: running.Outcome(entry.folder, "failed", str(os.getpid())),
    )
    with joblib.parallel_config("threading", n_jobs=2):
        done = reportgen.batch(
            [tmp_path / "a.csv", tmp_path / "b.csv"], tmp_path / "out", formats="md"
        )
    assert {outcome.error for outcome in done.failed} == {str(os.getpid())}


def test_a_pattern_without_a_match_is_refused(tmp_path):
    with pytest.raises(reportgen.InputError, match="No table matches"):
        reportgen.batch(tmp_path / "*.csv", tmp_path / "out")
