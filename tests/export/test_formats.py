import logging
import re
import subprocess
import zipfile

import docx
import openpyxl
import pypdfium2
import pytest
from PIL import Image
from support import cli, needs, needs_pango, pdf_text, python, stand_in, stored, text_file
from typesetting import complaints, xelatex

import reportgen
from reportgen.checking import pages, rules
from reportgen.document.library import Library
from reportgen.export import markdown, publishing

STYLES = {"zh": "cumcm", "en": "mcm"}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("输出 folder")
    reportgen.render(stored("binary"), folder, "zh,en", team="2700001", jobs=2)
    return folder


def breaches(path, style):
    return rules.breaches(pages.read_pdf(path), Library().style(style)["rules"])


@pytest.mark.parametrize("lang", STYLES)
def test_the_pdf_obeys_its_style_and_holds_its_figures(out, lang):
    assert breaches(out / lang / "paper.pdf", STYLES[lang]) == []
    names = re.findall(r"figures/([\w-]+)\.png", (out / lang / "paper.md").read_text("utf-8"))
    expected = [
        sorted("".join(pdf_text(out / lang / "figures" / f"{name}.pdf")[0].split()))
        for name in names
    ]
    assert len({str(letters) for letters in expected}) == len(names) > 5
    assert letters_of_each_drawing(out / lang / "paper.pdf") == expected


def letters_of_each_drawing(path):
    """In the order of the pages, and from the top of each."""
    drawings = []
    with pypdfium2.PdfDocument(path.read_bytes()) as pdf:
        for page in pdf:
            forms = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_FORM], max_depth=1)
            for bounds in sorted((form.get_bounds() for form in forms), key=lambda box: -box[3]):
                drawings.append(
                    sorted("".join(page.get_textpage().get_text_bounded(*bounds).split()))
                )
    continued = set("Table(continued)续表0123456789")
    return [letters for letters in drawings if not set(letters) <= continued]


def test_mcm_leaves_the_team_eight_pages(out):
    texts = pdf_text(out / "en/paper.pdf")
    assert len(texts) <= 17 and "Summary Sheet" in texts[0] and "2700001" in texts[-1]


def test_words_with_fi_can_be_found_in_the_pdf(out):
    assert "classification" in pdf_text(out / "en/paper.pdf")[0]


@pytest.mark.parametrize(
    ("lang", "style", "task"),
    [("zh", "huawei", "regression"), ("zh", "cumcm", "binary"), ("en", "mcm", "multiclass")],
)
def test_typst_takes_over_where_pango_is_missing(tmp_path, monkeypatch, lang, style, task):
    stand_in(monkeypatch, tmp_path, "weasyprint", "raise OSError('no libpango')")
    written = reportgen.render(stored(task), tmp_path, lang, "pdf", style=style, jobs=1)
    assert written.pdf_engine == "Typst" and breaches(written.documents[0], style) == []
    assert ("关键词" if lang == "zh" else "Keywords") in pdf_text(written.documents[0])[0]


@needs_pango
@pytest.mark.slow
def test_weasyprint_needs_no_system_font_no_dot_and_no_scikit_learn(tmp_path):
    stored("multiclass").save(tmp_path)
    script = f"""
import logging, sys, reportgen
logging.basicConfig(level={logging.WARNING})
reportgen.render(reportgen.load('.'), '.', 'zh', 'pdf', pdf_engine='weasyprint', jobs=1)
assert 'sklearn' not in sys.modules and 'pandas' not in sys.modules
"""
    done = python(
        "-c",
        script,
        cwd=tmp_path,
        PATH="",
        FONTCONFIG_FILE=str(text_file(tmp_path, "<fontconfig/>", "fonts.conf")),
    )
    assert done.returncode == 0 and "WARNING" not in done.stderr and "ERROR" not in done.stderr, (
        done.stderr
    )
    assert "关键词" in pdf_text(tmp_path / "zh/paper.pdf")[0]


def test_word_has_real_styles_equations_and_fields(out):
    word, xml = (
        docx.Document(out / "zh/paper.docx"),
        zipfile.ZipFile(out / "zh/paper.docx").read("word/document.xml").decode(),
    )
    assert {"Heading 1", "Heading 2", "Table Caption", "Image Caption", "Title"} <= {
        own.style.name for own in word.paragraphs
    }
    assert (
        'w:eastAsia="宋体"' in word.styles["Normal"].element.xml
        and 'w:eastAsia="黑体"' in word.styles["Heading 1"].element.xml
    )
    assert word.styles["Body Text"].paragraph_format.first_line_indent.pt == 24
    assert xml.count("<m:oMathPara>") == xml.count("SEQ 式") > 8 and not word.core_properties.author
    mode = r'w:name="compatibilityMode"[^>]*w:val="(\d+)"'
    assert re.findall(mode, word.settings.element.xml) == ["15"]
    targets = set(re.findall(r"REF (_Ref\d+)", xml))
    assert len(targets) > 20 and targets <= set(re.findall(r'w:name="(_Ref\d+)"', xml))


@needs("soffice")
@pytest.mark.parametrize("lang", STYLES)
@pytest.mark.slow
def test_word_converts(out, tmp_path, lang):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        [
            "soffice",
            profile,
            "--headless",
            "--convert-to",
            "pdf",
            "--outdir",
            tmp_path,
            out / lang / "paper.docx",
        ],
        check=True,
        capture_output=True,
    )
    text = "".join(pdf_text(tmp_path / "paper.pdf"))
    # LibreOffice draws ¿ for a formula that it cannot read.
    assert ("参考文献" if lang == "zh" else "References") in text and not re.search(
        "¿|Error: Reference", text
    )


@needs("xelatex")
@pytest.mark.parametrize("lang", STYLES)
@pytest.mark.slow
def test_standalone_latex_compiles(out, lang):
    copy = text_file(out / lang, (out / lang / "paper.tex").read_text(encoding="utf-8"), "copy.tex")
    assert complaints(xelatex(copy)) == []


@needs("xelatex")
@pytest.mark.parametrize(("lang", "host"), [("zh", "ctexart"), ("en", "mcmthesis")])
@pytest.mark.slow
def test_fragments_compile_inside_a_contest_class(out, lang, host):
    names = sorted(path.stem for path in (out / lang / "sections").glob("*.tex"))
    packages = r"\usepackage{amsmath,amssymb,graphicx,array,longtable,booktabs,listings}"
    body = "".join(rf"\input{{sections/{name}}}" for name in names)
    text_file(out / lang, r"\DeclareOption*{}\ProcessOptions", "berasans.sty")
    source = rf"\documentclass{{{host}}}{packages}\begin{{document}}{body}\end{{document}}"
    assert len(names) == 15 and complaints(xelatex(text_file(out / lang, source, "host.tex"))) == []


def test_fragments_obey_their_contract(out, tmp_path):
    forbidden = r"\[H\]|\\(cref|captionsetup|emph|tightlist|pandocbounded|real|href|hypertarget|texorpdfstring|songti|heiti|fontsize)\b"
    for path in out.glob("*/sections/*.tex"):
        text = path.read_text(encoding="utf-8")
        assert text.startswith("% Packages used") and not re.search(forbidden, text)
    assert "@article{forest," in (out / "en/references.bib").read_text(encoding="utf-8")
    reportgen.render(
        stored("binary"), tmp_path, "en", "tex", sections="assumptions", heading_level=2, jobs=1
    )
    assert r"\subsubsection{Notation}" in (tmp_path / "en/sections/assumptions.tex").read_text(
        encoding="utf-8"
    )


def test_each_figure_has_its_numbers_in_the_workbook(out):
    book = openpyxl.load_workbook(out / "zh/tables.xlsx")
    assert {f"fig {path.stem}" for path in (out / "zh/figures").glob("*.png")} <= set(
        book.sheetnames
    )
    assert book["fig q1-importance"]["B3"].value == pytest.approx(
        stored("binary").importances[0].permutation
    )


def test_a_format_that_fails_leaves_the_others(tmp_path, monkeypatch):
    monkeypatch.setattr(markdown, "write", lambda *_: 1 / 0)
    with pytest.raises(reportgen.OutputError, match=r"en/paper.md: .*reportgen render"):
        reportgen.render(stored("binary"), tmp_path, "en", "md,docx", sections="abstract", jobs=1)
    assert [path.name for path in tmp_path.glob("en/paper.*")] == ["paper.docx"]


def test_unchanged_figures_are_not_drawn_again(tmp_path, monkeypatch):
    options = {"sections": "problem", "jobs": 1}
    reportgen.render(stored("binary"), tmp_path, "en", "md", **options)
    drawn = []
    monkeypatch.setattr(publishing, "_save_figure", lambda *arguments: drawn.append(arguments))
    reportgen.render(stored("binary"), tmp_path, "en", "md", **options)
    assert not drawn
    reportgen.render(stored("regression"), tmp_path, "en", "md", **options)
    assert len(drawn) == 1


@pytest.mark.parametrize("engine", ["auto", "typst"])
def test_the_teams_text_survives_and_counts(tmp_path, engine):
    own = "本队认为 1~5 与 6~9 **不同**：\n\n$$\\frac{\\text{流失数}}{n}$$\n\n![示意](图.png)\n\n| 甲 | 乙 |\n|---|---|\n| 1 | 2 |\n\n: 自制表\n"
    slot = text_file(tmp_path, own, "text/zh/problem.md", "gbk")
    Image.new("RGB", (80, 40), "grey").save(slot.with_name("图.png"))
    reportgen.render(
        stored("binary"), tmp_path, "zh", sections="problem", pdf_engine=engine, jobs=1
    )
    text = re.sub(r"\s", "", "".join(pdf_text(tmp_path / "zh/paper.pdf")))
    assert all(words in text for words in ("1~5与6~9不同", "图1示意", "表1自制表", "如图2所示"))
    assert slot.read_bytes() == own.encode("gbk")
    assert re.search(
        r"问题重述与分析 .*\| +[1-9]\d% +\|$",
        (tmp_path / "zh/checklist.md").read_text(encoding="utf-8"),
        re.MULTILINE,
    )


def test_text_that_no_section_takes_is_named(tmp_path):
    stray = text_file(tmp_path, "Ours.", "text/en/discusion.md")
    text_file(tmp_path, r"3*4*5 and \(x_1\)", "text/en/discussion.md")
    written = reportgen.render(
        stored("binary"), tmp_path, "en", "md", sections="discussion", jobs=1
    )
    assert written.unused_text == [stray]
    assert r"3\*4\*5 and $x_1$" in written.documents[0].read_text(encoding="utf-8")


def test_the_archive_is_anonymous_and_has_no_data(out):
    results = stored("binary")
    results.model_copy(update={"paper": results.paper.model_copy(update={"team": "2700001"})}).save(
        out
    )
    assert (
        cli("render", out, "--lang", "en", "--format", "md", "--jobs", 1).returncode
        == cli("pack", out).returncode
        == 0
    )
    with zipfile.ZipFile(out / "supporting.zip") as archive:
        assert {"reproduce.py", "results.json", "predictions.csv", "en/tables.xlsx"} <= set(
            archive.namelist()
        )
        assert not {"churn.csv", "zh/tables.xlsx"} & set(
            archive.namelist()
        ) and b"2700001" not in archive.read("results.json")


USUAL_FORMULAS = r"""
$\bm{x} \lt 30\degree$, $\int f\,{\rm d}x$, $y \coloneqq {a \over b}$, $\argmax_k \mathds{1}$

$$f = \begin{dcases} 1 & x \gt 0 \\ 0 & x \le 0 \end{dcases} \tag{7} \label{own}$$

\begin{align}
a &= b \nonumber \\
c &= d
\end{align}
"""


@needs("xelatex")
@pytest.mark.parametrize("engine", ["auto", "typst"])
@pytest.mark.slow
def test_the_latex_that_teams_write_is_set_in_every_format(tmp_path, engine):
    text_file(tmp_path, USUAL_FORMULAS, "text/en/problem.md")
    reportgen.render(
        stored("binary"), tmp_path, "en", sections="problem", pdf_engine=engine, jobs=1
    )
    text = "".join(pdf_text(tmp_path / "en/paper.pdf"))
    assert "\\" not in text and re.findall(r"\(\d\)", text) == ["(1)", "(2)"]
    assert complaints(xelatex(tmp_path / "en/paper.tex")) == []


def test_typst_prints_no_formula_as_its_source(tmp_path):
    with pytest.raises(reportgen.OutputError, match="sideset"):
        options = {"sections": "problem", "pdf_engine": "typst", "jobs": 1}
        reportgen.render(
            stored("binary"), tmp_path, "en", "pdf", background=r"$\sideset{}{}x$", **options
        )


@needs("xelatex")
def test_latex_prints_rare_chinese_characters(tmp_path):
    options = {
        "sections": "abstract,problem",
        "title": "镕喆",
        "background": "含**镕**与喆。",
        "jobs": 1,
    }
    reportgen.render(stored("binary"), tmp_path, "zh", "tex", **options)
    assert complaints(xelatex(tmp_path / "zh/paper.tex")) == []
    assert "".join(pdf_text(tmp_path / "zh/paper.pdf")).count("镕") == 2
    for name in ("checklist.md", "sections/problem.tex"):
        assert "rare.otf" in (tmp_path / "zh" / name).read_text(encoding="utf-8")
