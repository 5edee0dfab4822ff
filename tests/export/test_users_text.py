"""Whatever users type comes out as typed."""

import csv
import html
import re

import docx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import QUICK, csv_file, needs, pdf_text, python, synthetic
from typesetting import xelatex

import reportgen
from reportgen.document import pandoc
from reportgen.document.edition import Edition
from reportgen.document.library import Library
from reportgen.figures.charts import Bars, Chart
from reportgen.figures.painter import paint
from reportgen.language.markdown import escape
from reportgen.results.paper import Paper

NAMES = {
    "size": r"a%_#$x$&\{}|<b>*~^@",
    "colour": "{{ 7*7 }}",
    "age": r"\input{x}",
    "noise": "😀 " + "long" * 50,
    "y": '<img src="x">',
}
LEVELS = {
    "yes": "=1+1",
    "no": "[no]--'//",
    "green": r"\end{lstlisting}",
    "red": '"""#r',
    "blue": "1. b\nlue",
}
TITLE = "- **T** `x` @preview #let $"
SHOWN = [
    NAMES["size"],
    NAMES["colour"],
    NAMES["age"],
    NAMES["y"],
    LEVELS["yes"],
    LEVELS["no"],
    LEVELS["green"],
    TITLE,
]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    table = synthetic().replace(LEVELS).rename(columns=NAMES)
    table.iloc[:3, -1] = None
    results = reportgen.analyze(
        csv_file(folder, table, "a&b #1 'x'.csv"), NAMES["y"], title=TITLE, team=r"\1%", **QUICK
    )
    reportgen.render(results, folder, "zh,en", length="full", jobs=2)
    reportgen.render(
        results, folder / "typst", "en", "pdf", length="full", pdf_engine="typst", jobs=1
    )
    return folder


def assert_shown(text):
    squeezed = re.sub(r"[\s\u200b]", "", text)
    assert [own for own in SHOWN if own.replace(" ", "") not in squeezed] == []


@pytest.mark.parametrize("path", ["zh/paper.pdf", "en/paper.pdf", "typst/en/paper.pdf"])
def test_pdf(out, path):
    assert_shown("".join(pdf_text(out / path)))


def test_word(out):
    assert_shown("".join(docx.Document(out / "zh/paper.docx").element.itertext()))


def test_markdown(out):
    page = pandoc.run(
        (out / "en/paper.md").read_text(encoding="utf-8"), "-f", "gfm", "-t", "html", "--mathjax"
    )
    assert '<img src="x"' not in page
    assert_shown(html.unescape(re.sub("<[^>]*>", "", page)))


@needs("xelatex")
def test_latex(out, tmp_path):
    copy = out / "zh/copy.tex"
    copy.write_bytes((out / "zh/paper.tex").read_bytes())
    xelatex(copy, passes=1)
    assert all(
        own in "".join(pdf_text(copy.with_suffix(".pdf")))
        for own in (NAMES["age"], LEVELS["yes"], "7*7")
    )


def test_spreadsheets_hold_no_formula(out):
    for name in ("predictions.xlsx", "en/tables.xlsx"):
        cells = [
            cell for sheet in openpyxl.load_workbook(out / name) for row in sheet for cell in row
        ]
        assert all(cell.data_type != "f" for cell in cells) and any(
            "=1+1" in str(cell.value) for cell in cells
        )
    with (out / "predictions.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]


def test_generated_code_runs(out):
    done = python("reproduce.py", "a&b #1 'x'.csv", cwd=out, PYTHONUTF8="1")
    assert f"{reportgen.load(out).best.cv_mean:.4f}" in done.stdout, done.stderr
    assert python("rules.py", cwd=out).returncode == 0


TYPED = (
    st.text(list(r"""ab1 .-+*_#$%&\{}|<>~^@"'`[]():!=中，😀"""), min_size=1, max_size=14)
    .map(lambda own: " ".join(own.split()))
    .filter(bool)
)


@settings(max_examples=15)
@given(st.lists(TYPED, min_size=20, max_size=20))
def test_escaped_text_parses_back_to_itself(texts):
    blocks = pandoc.parse("\n\n".join(map(escape, texts)))
    assert [(block["t"], pandoc.plain_text(block)) for block in blocks] == [
        ("Para", own) for own in texts
    ]
    assert {inline["t"] for block in blocks for inline in block["c"]} <= {"Str", "Space"}


@settings(max_examples=5)
@given(st.lists(TYPED, min_size=5, max_size=5))
def test_figures_draw_any_label(labels):
    figure = paint(
        Chart("", [Bars("x", labels, range(5))]), Edition.of(Library(), "zh", Paper()).look
    )
    assert [(own.get_text(), own.get_parse_math()) for own in figure.axes[0].get_yticklabels()] == [
        (own, False) for own in labels
    ]
