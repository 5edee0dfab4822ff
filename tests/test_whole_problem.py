"""The example of four questions, from its workbook to the files that are handed in."""

import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from support import EXAMPLES, cli, draft, needs, prose, python, synthetic
from typesetting import complaints, xelatex

import reportgen
from reportgen.document.marks import by_section
from reportgen.document.pandoc import nodes, plain_text
from reportgen.errors import InputError
from reportgen.figures import placing

FACTORY = EXAMPLES / "factory"


@pytest.fixture(scope="module")
def results():
    return reportgen.analyze(FACTORY / "study.toml", models="linear", jobs=1)


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_abstract_has_a_paragraph_per_question_with_its_answer_in_bold(results, lang):
    blocks = dict(by_section(draft(results, lang).document.blocks))["abstract"]
    paragraphs = [block for block in blocks if block["t"] == "Para"]
    bold = [plain_text(list(nodes(paragraph, "Strong"))[1:]) for paragraph in paragraphs]
    expected = ["S07", {"zh": "季节", "en": "season"}[lang], "235 °C", "B361"]
    assert [answer in text for answer, text in zip(expected, bold, strict=True)] == [True] * 4


def test_the_flow_chart_follows_the_study(results):
    (diagram,) = draft(results, "zh").charts["q1-overview"].panels
    names = [re.sub("：.*", "", box.text.replace("\n", "")) for box in diagram.boxes]
    assert {(names[start], names[end]) for start, end in diagram.edges} == {
        ("供货记录", "数据表“茶园指标”"),
        ("数据表“茶园指标”", "问题一"),
        ("问题一", "问题二"),
        ("问题一", "问题四"),
        ("生产批次", "问题二"),
        ("生产批次", "问题三（1）"),
        ("生产批次", "问题四"),
        ("问题三（1）", "问题三（2）"),
    }
    sizes = [(box.width, box.height) for box in diagram.boxes]
    centres, _ = placing.place_plainly(sizes, diagram.edges, sideways=True)
    assert all(centres[start][0] < centres[end][0] for start, end in diagram.edges)


def test_a_shared_assumption_is_told_once_and_english_has_no_chinese(results):
    assert prose(results, "zh").count("同一个体的各条记录则不必独立［问题二、问题三（1）］") == 1
    paper = draft(results, "en")
    shown = plain_text(paper.document.blocks) + str(
        [chart.cells() for chart in paper.charts.values()]
    )
    assert not re.search("[一-鿿]", shown)


def test_a_shared_rule_is_for_its_own_column_only(results):
    naming = results.questions[0].data.naming
    assert naming["周均到货量"].name == {"en": "weekly delivery"}
    assert results.questions[0].data.preparation.matched == {}


@pytest.mark.parametrize("second", [{"features": "age"}, {"table": "first", "target": "age"}])
def test_a_shared_rule_for_no_column_is_refused(second):
    questions = [{"name": "first"}, second]
    with pytest.raises(InputError, match="no column “sise”"):
        reportgen.analyze(
            synthetic(), "y", kind="regress", questions=questions, columns={"sise": {"unit": "m"}}
        )


def test_one_workbook_holds_every_answer(results, tmp_path):
    results.save(tmp_path)
    sheets = pd.read_excel(tmp_path / "answers.xlsx", sheet_name=None, engine="openpyxl")
    files = ["ranking", "tests_q2", "coefficients_q3", "optimum_q4", "predictions_q5"]
    assert list(sheets) == [
        "Q1 ranking",
        "Q2 tests",
        "Q3.1 coefficients",
        "Q3.2 optimum",
        "Q4 predictions",
    ]
    for sheet, name in zip(sheets.values(), files, strict=True):
        pd.testing.assert_frame_equal(
            sheet, pd.read_excel(tmp_path / f"{name}.xlsx", engine="openpyxl")
        )


@pytest.mark.slow
@needs("xelatex")
def test_the_archive_runs_by_itself_and_the_papers_pass(results, tmp_path):
    out = tmp_path / "out"
    reportgen.render(results, out, "zh,en", team="2700001")
    for lang, style in (("zh", "cumcm"), ("en", "mcm")):
        assert cli("check", out / lang / "paper.pdf", "--style", style).returncode == 0
        assert complaints(xelatex(out / lang / "paper.tex")) == []
    assert cli("pack", out).returncode == 0
    with zipfile.ZipFile(out / "supporting.zip") as archive:
        archive.extractall(tmp_path / "judge")
    assert len(openpyxl.load_workbook(tmp_path / "judge/answers.xlsx").sheetnames) == 5
    done = python("run_all.py", FACTORY / "factory.xlsx", cwd=tmp_path / "judge")
    assert done.returncode == 0 and done.stdout.count("==== reproduce") == 5
    assert f"{results.questions[4].best.test['roc_auc']:.4f}" in done.stdout
    assert python("run_all.py", cwd=tmp_path / "judge").returncode == 1


def test_a_shared_rule_acts_before_a_named_table_sums_the_column_up():
    log = pd.DataFrame({"id": list("aabbcc"), "w": [2, -1, 3, 4, -1, 1]})
    sums = {"summarize": {"by": "id", "columns": {"total": "sum(w)"}}}
    results = reportgen.analyze(
        log,
        kind="rank",
        table="t",
        tables={"t": sums},
        high="total",
        columns={"w": {"missing": [-1]}},
    )
    scores = {place.position: place.score for place in results.rankings[0].places}
    assert scores == pytest.approx({0: 1 / 6, 1: 1, 2: 0})


def test_the_optimum_is_among_the_recommendations(results):
    assert "Repeat the trial with firing heat at 235 °C, rolling time at 36 min" in prose(results)


def test_columns_from_one_text_are_told_together():
    table = synthetic("regression", 60).assign(
        code=[f"a{row % 7} then b{row % 5}" for row in range(60)]
    )
    derive = {name: f'number(extract(code, "{name}([0-9])"))' for name in "ab"} | {"c": "a + b"}
    text = prose(reportgen.analyze(table, "y", kind="regress", features="a,b", derive=derive))
    assert "We define “a” and “b” as values worked out from the text of “code”." in text
    assert "We define “c” as a + b." in text
