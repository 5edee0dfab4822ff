"""The kind in `counting` changes nothing in the product, and goes wherever a built-in kind goes.

It is registered when its module is imported, so each test uses it from a process of its own.
"""

import csv
import json
import os

import pytest
from support import PROJECT, csv_file, pdf_text, python, synthetic, text_file

pytestmark = pytest.mark.slow

STUDY = """
data = "table.csv"
models = "linear"
filter = "size > 40"
[[questions]]
kind = "count"
column = "colour"
[[questions]]
target = "y"
[[questions]]
kind = "count"
column = "y"
"""


def with_the_kind(code, folder):
    paths = os.pathsep.join(map(str, (PROJECT, PROJECT / "tests/kinds")))
    start = "import counting, reportgen, sys\nfrom reportgen.cli import main\n"
    done = python("-c", start + code, cwd=folder, PYTHONPATH=paths)
    assert done.returncode == 0, done.stderr
    return done.stdout


def command(folder, *arguments):
    return with_the_kind(f"sys.argv[1:] = {list(map(str, arguments))!r}\nmain()", folder)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("count")
    csv_file(folder, synthetic())
    text_file(folder, STUDY, "study.toml")
    options = ("--lang", "en", "--format", "md,pdf")
    text_file(folder, command(folder, "run", "study.toml", *options), "printed.txt")
    return folder


def expected_counts(column):
    return synthetic().query("size > 40")[column].value_counts().to_dict()


def test_its_answer_is_stored_and_written_beside_a_predictions(home):
    stored = json.loads((home / "out/results.json").read_text(encoding="utf-8"))
    assert [question["kind"] for question in (stored, *stored["other_questions"])] == [
        "count",
        "predict",
        "count",
    ]
    assert stored["counts"] == expected_counts("colour")
    with (home / "out/counts_q3.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["value"]: int(row["rows"]) for row in csv.DictReader(file)} == expected_counts(
            "y"
        )


def test_it_has_its_chapter_and_its_part_of_every_shared_section(home):
    text = " ".join(" ".join(pdf_text(home / "out/en/paper.pdf")).split())
    for words in (
        "The commonest value of “colour” is “red”",
        "Each row is counted once",
        "rows with the value v",
        "Table 2 and Figure 2 count “colour”",
        "One value dominates",
        "logistic regression",
    ):
        assert words in text


def test_its_script_repeats_the_steps(home):
    assert python("out/reproduce.py", "table.csv", cwd=home).stdout.strip() == str(
        expected_counts("colour")
    )


def test_its_stored_results_are_shown_and_packed(home):
    assert "Commonest: “red”." in (home / "printed.txt").read_text(encoding="utf-8")
    code = "r = reportgen.load('out')\nprint(r.counts, r.other_questions[0].best_model)"
    assert with_the_kind(code, home).strip() == f"{expected_counts('colour')} linear"
    assert "supporting.zip" in command(home, "pack", "out")


def test_it_runs_in_a_batch(home):
    csv_file(home, synthetic(seed=1), "second.csv")
    settings = {
        "kind": "count",
        "column": "colour",
        "lang": "en",
        "formats": "md",
    }
    with_the_kind(
        f"assert not reportgen.batch(['table.csv', 'second.csv'], 'all', **{settings!r}).failed",
        home,
    )
    summary = (home / "all/en/summary.md").read_text(encoding="utf-8")
    assert summary.count("Commonest: “red”.") == 2 and "baseline" not in summary
    assert (home / "all/second/counts.csv").exists()
