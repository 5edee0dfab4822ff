import csv
import os
import subprocess
import sys

import pytest
from support import (
    PROJECT,
    QUICK,
    cli,
    csv_file,
    entry_that_dies_if_b,
    stand_in,
    synthetic,
    text_file,
    wait_for,
    workbook,
)

import reportgen
from reportgen.batching import running
from reportgen.batching.entries import list_entries
from reportgen.export.folder import is_unfinished

SETTINGS = {
    "target": "y",
    "models": "linear,tree",
    "formats": "md",
    "sections": "abstract",
    "lang": "en",
}


def statuses(done):
    return {outcome.name: outcome.status for outcome in done.outcomes}


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_worker_that_dies_fails_only_its_own_entry(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "run_entry", entry_that_dies_if_b)
    entries, _ = list_entries([tmp_path / f"{name}.csv" for name in "abc"], tmp_path / "out", {})
    outcomes = running.run_entries(entries, 2, lambda _: None)
    assert [outcome.status for outcome in outcomes] == ["analysed", "failed", "analysed"]


@pytest.mark.slow
def test_a_batch_runs_under_a_chinese_temporary_folder(tmp_path):
    (temporary := tmp_path / "用户 张三").mkdir()
    files = [csv_file(tmp_path, synthetic(), f"{name}.csv") for name in "ab"]
    folders = dict.fromkeys(("TMPDIR", "TEMP", "TMP", "JOBLIB_TEMP_FOLDER"), str(temporary))
    flags = ("-t", "y", "--models", "linear", "--format", "md", "--sections", "abstract", "-j", 2)
    done = cli("batch", *files, *flags, "-o", tmp_path / "out", **folders)
    assert done.returncode == 0, done.stderr


def test_brackets_are_part_of_a_name_and_lock_files_are_no_tables(tmp_path):
    folder = tmp_path / "[2026]"
    for name in ("附件1.csv", "附件[1].csv", "~$附件1.csv"):
        text_file(folder, "a", name)

    def found(*inputs):
        entries, _ = list_entries([folder / name for name in inputs], tmp_path / "out", {})
        return [entry.study.inputs[0].name for entry in entries]

    assert (
        found("*.csv")
        == found("附件1.csv", "附件[1].csv", "~$附件1.csv")
        == ["附件1.csv", "附件[1].csv"]
    )
    assert found("附件[1]*") == ["附件[1].csv"]
    assert found("附件[12].csv") == ["附件[12].csv"]


@pytest.mark.slow
def test_a_killed_batch_leaves_no_worker_to_block_the_rerun(tmp_path):
    files = [csv_file(tmp_path, synthetic(), f"{name}.csv") for name in "ab"]
    # The workers would stay in this import for ten minutes.
    stuck = text_file(tmp_path / "stuck", "import time; time.sleep(600)", "sklearn.py").parent
    script = "import sys, reportgen; sys.path.insert(0, sys.argv[1]); reportgen.batch(sys.argv[2:], target='y', jobs=2)"
    command = [sys.executable, "-c", script, stuck, *files]
    environment = os.environ | {"PYTHONPATH": str(PROJECT)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE) as batch:
        assert wait_for(lambda: all(is_unfinished(tmp_path / "out" / name) for name in "ab"))
        batch.kill()
        # The workers share this pipe, so it closes only when they have gone too.
        batch.communicate(timeout=60)
    assert statuses(reportgen.batch(files, tmp_path / "out", **SETTINGS)) == dict.fromkeys(
        "ab", "analysed"
    )


@pytest.mark.slow
def test_an_entry_whose_weasyprint_crashes_gets_its_pdf_from_typst(tmp_path, monkeypatch):
    stand_in(monkeypatch, tmp_path, "weasyprint", "import os; os._exit(139)")
    done = reportgen.batch(
        csv_file(tmp_path, synthetic()), tmp_path / "out", **SETTINGS | {"formats": "pdf"}
    )
    assert (
        statuses(done) == {"table": "analysed"} and (tmp_path / "out/table/en/paper.pdf").exists()
    )


def test_a_pattern_without_a_match_is_refused(tmp_path):
    with pytest.raises(reportgen.InputError, match="No table matches"):
        reportgen.batch(tmp_path / "*.csv", tmp_path / "out")
