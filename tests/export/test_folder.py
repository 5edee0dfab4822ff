"""Nothing is lost."""

import errno
from pathlib import Path

import pytest
from support import python, stored

import reportgen
from reportgen import InputError, OutputError
from reportgen.export.folder import Folder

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
        PermissionError(errno.EACCES, "in use"),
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
