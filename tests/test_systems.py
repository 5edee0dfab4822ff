"""What other machines lack, or do differently."""

import _thread
import ast
import itertools
import os
import re
import signal
import subprocess
import sys
import threading
import time
import tomllib
import types
from importlib import metadata

import pytest
from support import (
    PROJECT,
    QUICK,
    TASKS,
    cli,
    needs_pango,
    python,
    stand_in,
    stored,
    synthetic,
    text_file,
)

import reportgen
from reportgen import cli as command_line
from reportgen.cli import commands
from reportgen.document import pandoc
from reportgen.document.edition import Edition
from reportgen.document.library import Library
from reportgen.kinds.predict.kind import FIGURES
from reportgen.results.paper import Paper
from reportgen.running.run import Run

WITHOUT_SUBSET_LIBRARY = """
import cffi
dlopen = cffi.FFI.dlopen
def without(self, name, *flags):
    if 'subset' in name:
        raise OSError(name)
    return dlopen(self, name, *flags)
cffi.FFI.dlopen = without
from reportgen.export import weasy
print(weasy.obstacle())
"""
UNDER_GBK = """
import locale, tempfile
locale.getpreferredencoding = lambda do_setlocale=True: 'gbk'
from reportgen.export import weasy
for tempfile.tempdir in ('/home/zhang', '/home/\\u5f20\\u4e09'):
    print(ascii(weasy.obstacle.__wrapped__()))
"""


@needs_pango
def test_weasyprint_needs_no_library_for_subsetting():
    done = python("-W", "error", "-c", WITHOUT_SUBSET_LIBRARY)
    assert (done.stdout.strip(), done.stderr) == ("None", "")


@needs_pango
def test_weasyprint_stands_down_where_it_would_lose_its_fonts():
    latin, chinese = python("-c", UNDER_GBK).stdout.splitlines()
    assert latin == "None" and "cannot load fonts" in chinese


def test_a_name_with_brackets_opens_that_file(tmp_path):
    text_file(tmp_path, "right\n1\n2\n", "t[1].csv")
    text_file(tmp_path, "wrong\n1\n2\n", "t1.csv")
    assert "right" in cli("inspect", "t[1].csv", cwd=tmp_path).stdout


def test_typer_is_told_to_expand_no_wildcards(monkeypatch):
    """Only on Windows can the test above fail."""
    calls = []
    monkeypatch.setattr(commands, "app", lambda *given, **options: calls.append(options))
    monkeypatch.setattr(command_line, "tune_this_process", lambda: None)
    command_line.main()
    assert calls == [{"windows_expand_args": False}]


def test_ctrl_c_ends_a_wait_that_no_signal_wakes(request):
    """interrupt_main only sets a flag, as Ctrl-C does on Windows."""
    # A shell's background job ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    with Run(1) as run:
        task = run.start(time.sleep, 600, place="helper")
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.3, _thread.interrupt_main).start()
            task.result()
        assert not task.future.done()


def test_an_old_pandoc_is_named_and_no_formula_is_blamed(tmp_path, monkeypatch):
    run = subprocess.run

    def old(command, **options):
        if "--version" in command:
            return subprocess.CompletedProcess(command, 0, b"pandoc 3.6.4\n", b"")
        if "--syntax-highlighting=none" in command:
            return subprocess.CompletedProcess(command, 6, b"", b"Unknown option")
        return run(command, **options)

    monkeypatch.setattr(pandoc.subprocess, "run", old)
    with pytest.raises(reportgen.OutputError, match=r"pandoc 3.6 is too old.*3.8") as failure:
        reportgen.render(stored("binary"), tmp_path, "en", "docx", sections="abstract", jobs=1)
    assert "formula" not in str(failure.value)
    least = ".".join(map(str, pandoc.LEAST_VERSION))
    assert f"pandoc>={least}" in (PROJECT / "environment.yml").read_text(encoding="utf-8")


def test_lightgbm_without_openmp_names_the_library(tmp_path, monkeypatch):
    stand_in(monkeypatch, tmp_path, "lightgbm", "raise OSError('Library not loaded: libomp.dylib')")
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    cure = {"nt": "Visual C", "posix": "libomp$|libgomp1"}[os.name]
    with pytest.raises(reportgen.InputError, match=f"needs the OpenMP library.*({cure})"):
        reportgen.analyze(synthetic(), "y", **QUICK | {"models": "lightgbm"})


def test_every_imported_package_is_declared():
    def plain(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = set(map(plain, project["dependencies"]))
    imported = set()
    for path in (PROJECT / "reportgen").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    imported -= {*sys.stdlib_module_names, *project["optional-dependencies"], "reportgen"}
    owners = metadata.packages_distributions()
    assert [name for name in imported if declared.isdisjoint(map(plain, owners[name]))] == []


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("figure", ["flow", "tree"])
@pytest.mark.parametrize("failed_import", [None, types.ModuleType("pygraphviz")])
def test_diagrams_need_no_graphviz_library(monkeypatch, task, figure, failed_import):
    monkeypatch.setitem(sys.modules, "pygraphviz", failed_import)
    words = Edition.of(Library(), "en", Paper()).words(stored(task).questions[0])
    (diagram,) = FIGURES[figure](words).panels
    for box in diagram.boxes:
        assert box.width / 2 - 0.01 <= box.x <= diagram.size[0] - box.width / 2 + 0.01
        assert box.height / 2 - 0.01 <= box.y <= diagram.size[1] - box.height / 2 + 0.01
    for one, other in itertools.combinations(diagram.boxes, 2):
        side_by_side = abs(one.x - other.x) > (one.width + other.width) / 2
        assert side_by_side or abs(one.y - other.y) > (one.height + other.height) / 2
