"""tests/stored/templates is a user's copy of all templates from before there were kinds."""

import shutil

import pytest
from support import PROJECT, TASKS, prose, stored

import reportgen
from reportgen.export.trial import try_templates

COPY = PROJECT / "tests" / "stored" / "templates"


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize("task", TASKS)
def test_they_still_give_the_paper(task, lang):
    results = stored(task)
    text = prose(results, lang, templates=COPY, length="full")
    assert text.count(f"{results.best.test[results.metric]:.3f}") >= 3
    assert len(text) == pytest.approx(len(prose(results, lang, length="full")), rel=0.05)


@pytest.mark.slow
def test_they_write_several_questions_in_every_format(tmp_path):
    results = stored("binary").model_copy(
        update={"questions": [stored(task).questions[0] for task in TASKS]}
    )
    written = reportgen.render(
        results, tmp_path, "zh", templates=COPY, sections="abstract,problem,assumptions,appendix"
    )
    assert len(written.documents) == 4 and (tmp_path / "rules_q3.py").exists()


@pytest.mark.slow
def test_they_pass_the_check(tmp_path):
    shutil.copytree(COPY / "en", tmp_path / "en")
    assert try_templates(tmp_path) == 8
