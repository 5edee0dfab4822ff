import json
import os
import signal
import subprocess
import sys

import pytest
from support import PROJECT, cli, csv_file, python, stored, synthetic, text_file, wait_for

QUICK = ("--models", "linear", "--jobs", 1)


@pytest.mark.slow
def test_run_in_a_chinese_folder_under_a_locale_without_utf8(tmp_path):
    folder = tmp_path / "我的 数据"
    csv_file(folder, synthetic().rename(columns={"y": "结果", "size": "尺寸"}), "附件 1.csv")
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = cli(
        "run",
        folder / "附件 1.csv",
        "--target",
        "结果",
        "--models",
        "linear",
        "--length",
        "brief",
        "-o",
        folder / "out",
        **ascii_only,
    )
    assert done.returncode == 0 and "Best model: logistic regression" in done.stdout, done.stderr
    assert sorted(path.suffix for path in folder.glob("out/zh/paper.*")) == [
        ".docx",
        ".md",
        ".pdf",
        ".tex",
    ]
    assert "尺寸" in (folder / "out/zh/paper.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tabel.csv", "--target", "y"], "Did you mean “table.csv”"),
        (["table.csv", "--target", "siez"], "Did you mean “size”"),
        (["table.csv"], "--target"),
        (["table.csv", "--target", "y", "--format", "pfd"], "Did you mean “pdf”"),
        (["table.csv", "--target", "y", "--lang", "cn"], "language"),
    ],
)
def test_bad_input_gets_one_message_status_two_and_no_folder(tmp_path, arguments, message):
    csv_file(tmp_path, synthetic())
    done = cli("run", *arguments, "-o", "new/out", *QUICK, cwd=tmp_path)
    assert done.returncode == 2 and message in done.stderr and len(done.stderr.splitlines()) == 1
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_init_writes_a_study_that_runs_and_overwrites_nothing(tmp_path):
    csv_file(tmp_path, synthetic().rename(columns={"age": 'a "b"\\'}))
    assert cli("init", "table.csv", "--target", "y", cwd=tmp_path).returncode == 0
    seen = json.loads(cli("inspect", "study.toml", "--json", cwd=tmp_path).stdout)
    assert seen["n_rows"] == 300 and [(own["type"], own["role"]) for own in seen["columns"]][
        -2:
    ] == [("number", "feature"), ("category", "target")]
    assert cli("analyze", "study.toml", *QUICK, cwd=tmp_path).returncode == 0
    assert [path.name for path in (tmp_path / "out").glob("[a-z]*")] == ["results.json"]
    assert cli("init", "table.csv", cwd=tmp_path).returncode == 2


@pytest.mark.slow
def test_a_template_typo_leaves_the_previous_output(tmp_path):
    stored("binary").save(tmp_path)
    options = ("--lang", "en", "--format", "md", "--sections", "abstract")
    assert cli("render", tmp_path, *options).returncode == 0
    before = (tmp_path / "en/paper.md").read_bytes()
    text_file(tmp_path, "\n{{ nmae(1) }}", "mine/en/abstract.md.j2")
    done = cli("render", tmp_path, *options, "--templates", tmp_path / "mine")
    assert done.returncode == 2 and "abstract.md.j2, line 2" in done.stderr
    assert (tmp_path / "en/paper.md").read_bytes() == before


def test_help_and_messages_follow_a_chinese_locale(tmp_path):
    chinese = {"REPORTGEN_LANG": "", "LC_ALL": "zh_CN.UTF-8", "PYTHONUTF8": "1"}
    assert "要预测或解释的列" in cli("run", "--help", **chinese).stdout
    assert "找不到文件" in cli("inspect", tmp_path / "x.csv", **chinese).stderr


def test_help_loads_no_heavy_library():
    script = "import sys, reportgen.cli.commands; print({'numpy', 'pandas', 'jinja2'} & set(sys.modules))"
    assert python("-c", script).stdout.strip() == "set()"


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_the_previous_output_and_no_helper(tmp_path, stop):
    before = stored("binary").save(tmp_path / "out").read_bytes()
    command = [
        sys.executable,
        "-m",
        "reportgen",
        "run",
        csv_file(tmp_path, synthetic()),
        "-t",
        "y",
        "-o",
        tmp_path / "out",
        "-j",
        "2",
    ]
    # The run and its helper each say that they have come this far, and then stay in this import.
    source = "import os, time\nopen(f'{__file__}.{os.getpid()}', 'w').close()\ntime.sleep(600)"
    stuck = text_file(tmp_path / "stuck", source, "sklearn.py").parent
    with subprocess.Popen(
        command,
        cwd=PROJECT,
        env=os.environ | {"PYTHONPATH": str(stuck)},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert wait_for(lambda: len(list(stuck.glob("sklearn.py.*"))) == 2)
        process.send_signal(getattr(signal, stop))
        # The helpers share this pipe, so it closes only when they have gone too.
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert (
        process.returncode in (130, -9) and (tmp_path / "out/results.json").read_bytes() == before
    )


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_watch_rebuilds_until_ctrl_c(tmp_path):
    stored("binary").save(tmp_path)
    command = [
        sys.executable,
        "-m",
        "reportgen",
        "render",
        tmp_path,
        "--watch",
        "--lang",
        "en",
        "--format",
        "md",
        "--sections",
        "abstract",
    ]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command,
        cwd=PROJECT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    ) as process:
        try:
            assert wait_for((tmp_path / "text/en/abstract.md").exists)
            text_file(tmp_path, "Our own words.", "text/en/abstract.md")
            assert wait_for(
                lambda: any(
                    "Our own words." in own.read_text(encoding="utf-8")
                    for own in tmp_path.glob("en/paper.md")
                )
            )
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait() == 130 and "Traceback" not in process.stderr.read()
