import re

import docx
import pytest
from support import EXAMPLES, PROJECT, pdf_text, prose, stored, text_file

import reportgen
from reportgen import InputError
from reportgen.document.catalogue import blocks_by_file, reference
from reportgen.document.library import Library, copy_templates
from reportgen.export.trial import try_templates


def override(tmp_path, text, name="en/problem.md.j2"):
    text_file(tmp_path / "mine", text, name)
    return tmp_path / "mine"


@pytest.mark.slow
def test_one_edit_shows_in_all_four_formats(tmp_path):
    options = {"templates": EXAMPLES / "override", "sections": "problem,ranking", "jobs": 1}
    reportgen.render(stored("binary"), tmp_path, "zh", **options)
    word = docx.Document(tmp_path / "zh/paper.docx")
    texts = [
        (tmp_path / f"zh/paper.{suffix}").read_text(encoding="utf-8") for suffix in ("md", "tex")
    ]
    texts += [
        "".join(pdf_text(tmp_path / "zh/paper.pdf")),
        "".join(own.text for own in word.paragraphs),
    ]
    for text in texts:
        assert (
            all(words in text for words in ("我们希望根据", "各模型的得分", "求解流程"))
            and "需要回答" not in text
        )
    assert "17365D" in texts[1] and str(word.styles["Heading 1"].font.color.rgb) == "17365D"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{ r.best_modle }}", "Did you mean “best_model”"),
        ("{{ scroe(1) }}", "Did you mean “score”"),
        ("{{ r.data.n_row }}", "Did you mean “n_rows”"),
        ("{{ 1 | rond }}", "Did you mean “round”"),
        ("{{ table('modles') }}", "Did you mean “models”"),
        ("{{ ref('tab:nowhere') }}", "points at nothing"),
        ("{% if %}", "Expected an expression"),
        (
            "{% extends 'builtin/en/problem.md.j2' %}{% block tasks %}{% endblock %}",
            "Did you mean “task”",
        ),
        ("{{ r.__class__.__mro__ }}", "unsafe"),
        ("{{ score.__globals__ }}", "unsafe"),
        ("{{ r.data.parse_file('x') }}", "unsafe"),
        ("{% include '../secret.txt' %}", "no template"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_line(tmp_path, line, message):
    text_file(tmp_path, "secret", "secret.txt")
    with pytest.raises(InputError, match=rf"problem.md.j2, line 2: .*{message}"):
        prose(stored("binary"), templates=override(tmp_path, "\n" + line))


@pytest.mark.parametrize(
    "source", ["../secret.png", "{folder}/secret.png", "http://localhost:9/x.png"]
)
def test_pictures_come_only_from_the_allowed_folders(tmp_path, source):
    text_file(tmp_path, "x", "secret.png")
    folder = override(tmp_path, f"![caption]({source.format(folder=tmp_path.as_posix())})")
    with pytest.raises(InputError, match="beside your text"):
        reportgen.render(stored("binary"), tmp_path / "out", "en", "md", templates=folder, jobs=1)


def test_a_style_sheet_reads_nothing_outside_its_folder(tmp_path):
    for place, word in ((tmp_path, "OUTSIDE"), (tmp_path / "mine/styles", "INSIDE")):
        text_file(
            place,
            f'.{"title" if word == "INSIDE" else "keywords"}::after {{ content: " {word}" }}',
            "more.css",
        )
    css = f'@import "more.css"; @import "{(tmp_path / "more.css").as_uri()}"; {{% include "builtin/styles/paper.css.j2" %}}'
    folder = override(tmp_path, css, "styles/paper.css.j2")
    written = reportgen.render(
        stored("binary"),
        tmp_path / "out",
        "en",
        "pdf",
        templates=folder,
        sections="abstract",
        jobs=1,
    )
    if written.pdf_engine != "WeasyPrint":
        pytest.skip("needs Pango")
    (page,) = pdf_text(written.documents[0])
    assert "INSIDE" in page and "OUTSIDE" not in page


def test_values_stay_text_however_a_template_joins_them(tmp_path):
    text = "{% set x = '*a*_[b]' %}{{ x }} {{ math('y') ~ x }} {{ [x, math('y')] | join('|') }} {{ math('y') + x }}"
    assert (
        prose(stored("binary"), templates=override(tmp_path, text), sections="problem").strip()
        == "*a*_[b] y*a*_[b] *a*_[b]|y y*a*_[b]"
    )


def test_a_new_language_and_style_are_just_folders(tmp_path):
    override(
        tmp_path,
        'based_on = "en"\nstyle = "wide"\n[numbering]\ntable = "Tableau {number}"',
        "fr/terms.toml",
    )
    folder = override(tmp_path, "[numbers]\nscore_digits = 5", "styles/wide/style.toml")
    text = prose(stored("binary"), "fr", templates=folder)
    assert "Tableau 1" in text and "0.50000" in text


def test_a_single_verdict_can_be_replaced(tmp_path):
    folder = override(
        tmp_path,
        "{% extends 'en/verdicts.md.j2' %}{% block beats_baseline %}Won at {{ p_value(e.p) }}.{% endblock %}",
        "en/verdicts.md.j2",
    )
    assert "Won at p < 0.001." in prose(stored("binary"), templates=folder)


def test_a_misspelt_style_value_is_named(tmp_path):
    with pytest.raises(InputError, match="Did you mean “line_height”"):
        Library(override(tmp_path, "[text]\nline_hight = 2", "styles/mcm/style.toml")).style("mcm")


@pytest.mark.slow
def test_copy_never_overwrites_and_check_finds_a_mistake_of_one_task_type(tmp_path):
    (copied,), _ = copy_templates(tmp_path, ["en/abstract"])
    assert try_templates(tmp_path) == 8
    copied.write_text("{{ r.best.confusion_matrix[0][0] }}", encoding="utf-8")
    assert copy_templates(tmp_path, ["en/abstract"]) == ([], [copied])
    with pytest.raises(InputError, match=r"abstract.md.j2, line 1"):
        try_templates(tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        "styles/cumcm/styles.toml",
        "zh/problem.md",
        "cn/problem.md.j2",
        "problem.md.j2",
        "zh/problme.md.j2",
    ],
)
def test_check_names_a_file_that_no_paper_would_use(tmp_path, name):
    with pytest.raises(InputError, match=re.escape(name.rpartition("/")[2])):
        try_templates(override(tmp_path, "{% extends 'builtin/zh/problem.md.j2' %}", name))


@pytest.mark.slow
def test_the_memo_fits_one_page(tmp_path):
    reportgen.render(
        stored("binary"), tmp_path, "en", "pdf", templates=EXAMPLES / "memo", style="memo", jobs=1
    )
    (page,) = pdf_text(tmp_path / "en/paper.pdf")
    assert "What we recommend" in page


def test_both_languages_have_the_same_blocks_and_terms():
    zh, en = (
        {name.removeprefix(lang): own for name, own in blocks_by_file(Library(), lang).items()}
        for lang in ("zh", "en")
    )
    assert zh == en

    def keys(values):
        return {key: keys(own) for key, own in values.items()} if isinstance(values, dict) else None

    assert keys(Library().terms("zh")) == keys(Library().terms("en"))


def test_the_reference_page_is_current_and_complete():
    assert (PROJECT / "docs/template-reference.md").read_text(encoding="utf-8") == reference()
    assert not re.search(r"`: None$", reference(), re.MULTILINE)


def test_own_files_need_not_have_every_finding_or_phrase(tmp_path):
    override(tmp_path, "{% macro held_out() %}on our test set{% endmacro %}", "en/phrases.md.j2")
    blocks = (
        "{{ self[part]() }}{% if false %}{% block beats_baseline %}We won.{% endblock %}{% endif %}"
    )
    text = prose(stored("binary"), templates=override(tmp_path, blocks, "en/verdicts.md.j2"))
    assert all(words in text for words in ("We won.", "on our test set", "in training"))


@pytest.mark.slow
def test_check_names_a_misspelt_part_and_tries_the_kind_that_has_files(tmp_path):
    override(tmp_path, "{{ r.nothing }}", "en/text/abstract.md.j2")
    with pytest.raises(reportgen.InputError, match=r"text.abstract.md.j2, line 1"):
        try_templates(tmp_path / "mine")
    override(tmp_path, "Text.", "en/predict/abstrct.md.j2")
    with pytest.raises(reportgen.InputError, match=r"No paper would use.*abstrct"):
        try_templates(tmp_path / "mine")
