"""Nothing is lost."""

import errno
import os
from pathlib import Path

import pandas as pd
import pytest
from support import QUICK, cli, csv_file, python, stand_in, stored, synthetic, text_file

import reportgen
from reportgen import InputError, OutputError, pipeline
from reportgen.export import sheets
from reportgen.export.archive import pack
from reportgen.export.folder import Folder
from reportgen.study import make_study

OLD, NEW = (
    {"a.txt": "old", "zh/paper.pdf": "old"},
    {"a.txt": "new", "b.txt": "new", "zh/paper.pdf": "new"},
)


def write(path, files, **options):
    with Folder(path, **options) as folder:
        for name, text in files.items():
            folder.new(name).write_text(text)
        folder.commit()
    return folder


def contents(path):
    return {
        own.relative_to(path).as_posix(): own.read_text()
        for own in path.rglob("*.*")
        if own.is_file() and ".reportgen" not in own.parts
    }


def test_edited_and_foreign_files_are_kept_and_our_own_replaced(tmp_path):
    write(tmp_path, OLD)
    for name in ("a.txt", "b.txt", "notes.txt"):
        (tmp_path / name).write_text("mine")
    kept = write(tmp_path, NEW).kept
    assert sorted((path.name, path.read_text()) for path in kept) == [
        ("a.txt", "mine"),
        ("b.txt", "mine"),
    ]
    assert contents(tmp_path).items() >= (NEW | {"notes.txt": "mine"}).items()


def test_an_input_is_never_overwritten(tmp_path):
    write(tmp_path, OLD)
    with pytest.raises(InputError, match="is an input"):
        write(tmp_path, NEW, inputs=[tmp_path / "a.txt"])
    assert contents(tmp_path) == OLD


@pytest.mark.parametrize(
    "failure",
    [
        OSError(errno.ENOSPC, "disk full"),
        KeyboardInterrupt(),
    ],
)
@pytest.mark.parametrize("at", range(7))
def test_a_failure_at_any_move_leaves_the_previous_output(tmp_path, monkeypatch, failure, at):
    write(tmp_path, OLD)
    moves, replace = iter(range(99)), Path.replace

    def failing(source, target):
        if next(moves) == at:
            raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises((OutputError, KeyboardInterrupt)):
        write(tmp_path, NEW)
    assert contents(tmp_path) == OLD
    assert write(tmp_path, NEW).kept == []


def hold_open(monkeypatch, *names):
    """Windows will not move a file that Word has open."""
    replace = Path.replace

    def refusing(source, target):
        if source.name in names and ".reportgen" not in source.parts:
            raise PermissionError(errno.EACCES, "in use", str(source))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refusing)


def test_a_file_that_is_held_open_gets_its_new_version_beside_it(tmp_path, monkeypatch):
    write(tmp_path, OLD)
    hold_open(monkeypatch, "paper.pdf")
    for _ in range(2):
        assert write(tmp_path, NEW).held == {"zh/paper.pdf": "zh/paper (new).pdf"}
        assert contents(tmp_path) == NEW | {"zh/paper.pdf": "old", "zh/paper (new).pdf": "new"}
    monkeypatch.undo()
    assert write(tmp_path, NEW).kept == [] and contents(tmp_path) == NEW


def test_an_open_word_file_costs_no_analysis(tmp_path, monkeypatch):
    options = {"formats": "md,docx", "lang": "en", "sections": "abstract"}
    reportgen.render(stored("regression"), tmp_path, **options, jobs=1)
    study = make_study(synthetic(), {"target": "y", **QUICK, **options})
    with (tmp_path / "en/paper.docx").open("rb"):
        if os.name != "nt":
            hold_open(monkeypatch, "paper.docx")
        results, written = pipeline.run(study, tmp_path)
    assert reportgen.load(tmp_path).questions == results.questions
    assert written.documents == [tmp_path / "en/paper.md"]
    assert "en/paper (new).docx" in written.failures["en/paper.docx"]
    assert (tmp_path / "en/paper (new).docx").exists()


@pytest.mark.slow
def test_a_template_that_fails_costs_no_analysis(tmp_path):
    text_file(tmp_path, "{{ nmae }}", "mine/zh/abstract.md.j2")
    csv_file(tmp_path, synthetic())
    done = cli(
        "run", "table.csv", "-t", "y", "--models", "linear", "--templates", "mine", cwd=tmp_path
    )
    assert done.returncode == 2 and "The analysis is saved" in done.stderr
    assert reportgen.load(tmp_path / "out").target == "y"


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_crash_in_weasyprint_costs_nothing(tmp_path, monkeypatch, jobs):
    stand_in(monkeypatch, tmp_path, "weasyprint", "import os; os._exit(139)")
    settings = {"target": "y", **QUICK, "jobs": jobs, "lang": "zh,en", "sections": "problem"}
    _, written = pipeline.run(make_study(synthetic(), settings), tmp_path / "out")
    assert len(written.documents) == 8 and written.pdf_engine == "Typst"
    assert "WeasyPrint crashed" in written.notices[0] and (tmp_path / "out/results.json").exists()


def test_rows_past_excels_limit_go_on_further_sheets(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "SHEET_ROWS", 4)
    sheets.write_workbook(tmp_path / "p.xlsx", {"predictions": [["id"], *([n] for n in range(7))]})
    book = pd.read_excel(tmp_path / "p.xlsx", sheet_name=None, engine="openpyxl")
    assert {name: list(sheet["id"]) for name, sheet in book.items()} == {
        "predictions": [0, 1, 2],
        "predictions 2": [3, 4, 5],
        "predictions 3": [6],
    }


def test_an_archive_of_earlier_results_is_named_until_it_is_packed_again(tmp_path):
    def rendered(task):
        return reportgen.render(stored(task), tmp_path, "en", "md", sections="abstract", jobs=1)

    rendered("binary")
    archive = pack(stored("binary"), tmp_path)
    assert rendered("binary").stale == []
    assert rendered("regression").stale == [archive]
    pack(stored("regression"), tmp_path)
    assert rendered("regression").stale == []


def test_render_remembers_the_formats_and_the_heading_level(tmp_path):
    settings = {"target": "y", **QUICK, "formats": "tex", "heading_level": 2, "sections": "problem"}
    pipeline.run(make_study(synthetic(), settings), tmp_path)
    assert cli("render", tmp_path).returncode == 0
    assert [path.name for path in tmp_path.glob("zh/paper.*")] == ["paper.tex"]
    assert "\\subsection{" in (tmp_path / "zh/sections/problem.tex").read_text(encoding="utf-8")


def test_a_kill_in_mid_move_is_undone_by_the_next_run(tmp_path):
    write(tmp_path, OLD)
    script = f"""
import os, pathlib
from reportgen.export.folder import Folder
moves, replace = iter(range(9)), pathlib.Path.replace
pathlib.Path.replace = lambda *paths: os._exit(9) if next(moves) == 4 else replace(*paths)
with Folder(pathlib.Path('.')) as folder:
    [folder.new(name).write_text(text) for name, text in {NEW}.items()]
    folder.commit()
"""
    assert python("-c", script, cwd=tmp_path).returncode == 9
    write(tmp_path, {})
    assert contents(tmp_path) == OLD


def test_a_second_run_into_one_folder_is_turned_away(tmp_path):
    with Folder(tmp_path) as first:
        first.new("a.txt").write_text("first")
        with pytest.raises(OutputError, match="Another run"):
            write(tmp_path, NEW)
        first.commit()
    assert contents(tmp_path) == {"a.txt": "first"}


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(OutputError, match="choose another folder"):
        write(tmp_path / "file" / "out", NEW)


def test_new_results_clear_old_answers_and_name_old_papers(tmp_path):
    options = {"sections": "abstract", "jobs": 1}
    reportgen.render(stored("binary"), tmp_path, "en", "md,tex", **options)
    stored("binary").save(tmp_path)
    assert (tmp_path / "reproduce.py").exists()
    written = reportgen.render(stored("multiclass"), tmp_path, "en", "md", **options)
    assert (
        written.stale == [tmp_path / "en/paper.tex"] and not (tmp_path / "predictions.csv").exists()
    )
