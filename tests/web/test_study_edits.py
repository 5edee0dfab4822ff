"""Changes to a study file keep its comments, and change nothing else."""

import random
import tomllib

import pytest
from support import PROJECT

from reportgen.kinds import all_settings
from reportgen.web.forms import all_forms
from reportgen.web.study_edits import edited

STUDIES = sorted(PROJECT.glob("examples/*/study.toml"))
NAMES = ["x", "销量 (kg)", 'a"b.c', "line\nbreak", "[[questions]]"]


def at(values, path):
    for key in path:
        values = values[key]
    return values


@pytest.mark.parametrize("file", [None, *STUDIES], ids=lambda file: file and file.parent.name)
def test_random_changes_arrive_and_keep_every_comment(file):
    text = original = file.read_text("utf-8") if file else ""
    rng = random.Random(0)
    for _ in range(40):
        n_questions = len(tomllib.loads(text).get("questions", []))
        name, question = rng.choice(NAMES), ["questions", rng.randint(0, n_questions)]
        path, value = rng.choice(
            [
                (["title"], name),
                (["columns", name, "unit"], name),
                (["tables", name, "data"], name),
                (["tables", name, "columns", rng.choice(NAMES), "use"], False),
                (["tables", name, "join", 0, "on"], NAMES),
                (["tables", name, "summarize", "columns", name], "count()"),
                ([*question, "features"], NAMES[:2]),
                ([*question, "columns", name, "better"], [1, 2.5]),
            ]
        )
        text = edited(text, path, value)
        assert at(tomllib.loads(text), path) == value
    comments = [line for line in original.splitlines() if line.startswith("#")]
    assert all(comment in text for comment in comments)


def test_a_setting_that_is_taken_back_leaves_the_file_as_it_was():
    text = "# Ours.\ndata = 'a.csv'  # The first attachment.\n\n[[questions]]\nkind = 'rank'\n"
    path = ["questions", 0, "columns", "price", "better"]
    assert edited(edited(text, path, "low"), path, None) == text


def test_every_setting_of_every_kind_has_a_control():
    forms = all_forms()
    for name, settings in all_settings().items():
        form = forms["kinds"][name]
        assert set(form["fields"]) == set(settings.model_fields) and form["asks"] != name
        assert {key.partition(".")[0] for key in form["main"]} <= set(form["fields"])
    forecast = forms["kinds"]["forecast"]["fields"]
    assert [forecast[key]["type"] for key in ("time", "features", "horizon")] == [
        "column",
        "columns",
        "number",
    ]
    assert forecast["repeats"]["choices"] == ["sum", "mean"]
