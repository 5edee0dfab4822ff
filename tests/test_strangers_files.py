"""A study file, results or templates from another team can do no harm."""

import ast
import copy
import json
import os
import zipfile

import pytest
from PIL import Image
from support import PROJECT, QUICK, changed, edition, prose, stored, synthetic, text_file, typed

import reportgen
from reportgen import InputError, storage
from reportgen.document import pandoc, time_limit
from reportgen.document.harmless import check_tex
from reportgen.document.scripts import write_scripts
from reportgen.export.archive import pack
from reportgen.export.manifest import remembered_templates
from reportgen.export.trial import try_templates
from reportgen.preparing import patterns
from reportgen.study import make_study

STEPS = PROJECT / "tests/stored/1/steps.json"


def render(tmp_path, formats="tex", **options):
    options = {"sections": "problem", "jobs": 1} | options
    return reportgen.render(stored("binary"), tmp_path / "a/b/out", "en", formats, **options)


def outside(tmp_path):
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    return [path for path in files if not {"out", "mine"} & set(path.relative_to(tmp_path).parts)]


def test_a_code_block_cannot_start_a_fragment(tmp_path):
    render(tmp_path, background="```\n%reportgen-section:../../../../../x\ntext\n```")
    assert outside(tmp_path) == []
    assert [path.name for path in tmp_path.glob("a/b/out/en/sections/*")] == ["problem.tex"]


@pytest.mark.parametrize(
    "text",
    [
        "::: {.section key=../../../../../x}\n:::",
        "::: {.section key=C:x}\n:::",
        "{{ slot('../../../x') }}",
        r'[]{.cite key="a}\\input{x" number=1}',
        r'[]{.cite key=cart number="}\\input{x}"}',
        '::: {.equation key="eq:}\\\\input{x"}\n$$a$$\n:::',
        "::: {.figure key=fig:../../x}\ncaption\n:::",
        "::: {.table}\n:::",
    ],
)
def test_no_name_in_a_template_becomes_a_path_or_a_command(tmp_path, text):
    text_file(tmp_path / "mine", text, "en/problem.md.j2")
    with pytest.raises(InputError):
        render(tmp_path, templates=tmp_path / "mine")
    assert outside(tmp_path) == []


@pytest.mark.parametrize("folder", ["..", "../..", "../neighbour"])
def test_a_study_cannot_take_other_peoples_files_as_its_templates(tmp_path, folder):
    text_file(tmp_path, "secret", "desk/neighbour/notes.txt")
    text_file(tmp_path, 'based_on = "en"', "desk/theirs/terms.toml")
    study = text_file(
        tmp_path, f'templates = "{folder}"\nlang = "theirs"', "desk/theirs/study.toml"
    )
    with pytest.raises(InputError, match="a folder of their own"):
        make_study(study, {})


@pytest.mark.parametrize("folder", ["../ours", "ours", "."])
def test_a_study_may_name_a_real_template_folder(tmp_path, folder):
    study = text_file(tmp_path, f'templates = "{folder}"', "q1/study.toml")
    text_file(study.parent / folder, "Ours.", "zh/problem.md.j2")
    assert make_study(study, {}).rendering.templates == study.parent / folder


def test_an_output_folder_cannot_remember_its_neighbours_as_templates(tmp_path):
    text_file(tmp_path, 'based_on = "en"', "theirs/terms.toml")
    for name in (str(tmp_path), "..", str(tmp_path / "theirs/..")):
        text_file(tmp_path, json.dumps({"templates": name}), "theirs/.reportgen/manifest.json")
        assert remembered_templates(tmp_path / "theirs") is None
    text_file(tmp_path, json.dumps({"templates": str(tmp_path)}), "en/.reportgen/manifest.json")
    assert remembered_templates(tmp_path / "en") is None


def test_remembered_templates_that_have_gone_are_named(tmp_path):
    text_file(
        tmp_path,
        json.dumps({"templates": str(tmp_path / "moved")}),
        "a/b/out/.reportgen/manifest.json",
    )
    assert "moved" in render(tmp_path, "md").notices[0]


def test_text_that_pandoc_would_never_finish_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(pandoc, "LEAST_SECONDS", 2)
    with pytest.raises(InputError, match="unclosed brackets"):
        render(tmp_path, background="[" * 60 + "a" + "]" * 30)


def test_a_manifest_cannot_put_a_neighbours_file_into_the_archive(tmp_path):
    render(tmp_path, "md")
    text_file(tmp_path, "secret", "a/b/rules.txt")
    path = tmp_path / "a/b/out/.reportgen/manifest.json"
    path.write_text(path.read_text().replace('"en/paper.md"', '"../paper.md"'))
    with zipfile.ZipFile(pack(stored("binary"), tmp_path / "a/b/out")) as archive:
        assert not [name for name in archive.namelist() if "rules.txt" in name]


@pytest.mark.skipif(os.name == "nt", reason="makes a symbolic link")
@pytest.mark.parametrize("link", ["en", ".reportgen", "text"])
def test_a_link_cannot_lead_the_output_elsewhere(tmp_path, link):
    for folder in ("victim", "a/b/out"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "a/b/out" / link).symlink_to(tmp_path / "victim")
    with pytest.raises(InputError, match="A link takes"):
        render(tmp_path)
    assert list((tmp_path / "victim").iterdir()) == []


@pytest.mark.parametrize(
    "formula",
    [
        r"\text{\input{/etc/passwd}}",
        r"\csname input\endcsname{x}",
        r"^^5cinput{x}",
        r"\begin{input}{x}\end{input}",
        "\\begin%\n{input}x",
        r"\\\input{x}",
        r"\text{\lstinputlisting{x}}",
        r"\includegraphics{x}",
        r"\def\a{b}",
        r"\mbox{ a",
        r"\begin{aligned} a",
    ],
)
def test_a_formula_cannot_read_a_file(formula):
    with pytest.raises(InputError, match=r"cannot read files|pair up"):
        prose(stored("binary"), sections="problem", background=f"$${formula}$$")


@pytest.mark.parametrize(
    "formula",
    [
        r"\max_{x \in \mathbb{R}^n} \left\{ \frac{\alpha x}{\sqrt{2\pi}} \right\} \leqslant \infty",
        r"f(x) = \begin{cases} 1, & \text{if } x \geq 0 \\ 0 & \text{否则} \end{cases}",
        r"\operatorname*{arg\,min}\limits_{\boldsymbol{\theta}} \lVert \hat{y} - y \rVert_2 \\input",
        r"\begin{bmatrix} a & \cdots \\ \vdots & \ddots \end{bmatrix} \xrightarrow{\varepsilon} \overline{X}",
    ],
)
def test_ordinary_formulas_pass(formula):
    check_tex(formula)


def test_nothing_lets_tex_read_a_listing_as_commands(tmp_path):
    text = "**$50%$**[^a]\n\n[^a]: Note.\n\n    ```\n    }\\input{x}\n    ```\n"
    tex = render(tmp_path, background=text).documents[0].read_text(encoding="utf-8")
    assert r"\(50\%\)" in tex and r"\input" not in tex and "input" in tex


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("en/terms.toml", "[page]\nreferences = '\\input{x}'"),
        ("styles/mcm/style.toml", "[word_fonts]\nlatin = 'a}\\input{x}{'"),
        ("styles/mcm/style.toml", "[colours]\nheadings = '#}\\input{x}'"),
        ("styles/mcm/style.toml", "[numbers]\nscore_digits = 1000000000"),
        ("shared/references.toml", "[sklearn]\ntitle = '\\input{x}'"),
    ],
)
def test_a_value_in_a_toml_file_is_no_way_in(tmp_path, name, text):
    text_file(tmp_path / "mine", text, name)
    with pytest.raises(InputError):
        render(tmp_path, templates=tmp_path / "mine", sections="method,references")


def test_templates_that_write_code_are_pointed_out(tmp_path):
    path = text_file(tmp_path / "mine", "print(1)", "code/rules.py.j2")
    (notice,) = render(tmp_path, "md", templates=tmp_path / "mine").notices
    assert str(path) in notice


def test_a_title_may_hold_typsts_words_and_a_shell_may_not(tmp_path):
    options = {"pdf_engine": "typst", "sections": "abstract", "title": "We include import duties"}
    render(tmp_path, "pdf", **options)
    text_file(tmp_path / "mine", '#let a = "//"; #include "x.typ"', "styles/paper.typ.j2")
    with pytest.raises(InputError, match="may not hold"):
        render(tmp_path, "pdf", templates=tmp_path / "mine", **options)


def test_formulas_of_format_1_become_trees_that_spell_the_same_code():
    before, after = json.loads(STEPS.read_text(encoding="utf-8")), reportgen.load(STEPS)
    old, new = before["data"]["preparation"], after.data.preparation
    codes = [step["code"] for step in old["derived"] + old["filters"]]
    assert len(codes) > 5
    for code, step in zip(codes, [*new.derived, *new.filters], strict=True):
        assert ast.dump(ast.parse(step.code)) == ast.dump(ast.parse(code))
    assert "table[" not in storage.to_json(after)
    assert storage.from_json(storage.to_json(after)).model_dump() == after.model_dump()


@pytest.mark.parametrize("code", ["__import__('os').system('x')", "pd.read_pickle('x')", "(", 1])
def test_code_in_results_of_format_1_is_refused(tmp_path, code):
    values = json.loads(STEPS.read_text(encoding="utf-8"))
    values["data"]["preparation"]["filters"][0]["code"] = code
    with pytest.raises(InputError, match="damaged"):
        reportgen.load(text_file(tmp_path, json.dumps(values), "results.json"))


def places(values, path=()):
    """The path to each text and key; of a long list, only its start."""
    if isinstance(values, dict):
        for key, value in values.items():
            if path and path[-1] in (
                "models",
                "best_params",
                "fixed_params",
                "spellings",
                "mapping",
            ):
                yield (*path, key), True
            yield from places(value, (*path, key))
    elif isinstance(values, list):
        for at, value in enumerate(values[:2]):
            yield from places(value, (*path, at))
    elif isinstance(values, str):
        yield path, False


@pytest.mark.slow
def test_no_text_of_the_results_becomes_code():
    original, payload, tried = (
        json.loads(storage.to_json(reportgen.load(STEPS))),
        "harm('''\"\"\"\n)",
        0,
    )
    for (*parents, last), is_key in places(original):
        values = holder = copy.deepcopy(original)
        for key in parents:
            holder = holder[key]
        if is_key:
            holder[payload] = holder.pop(last)
        else:
            holder[last] = payload
        try:
            scripts = write_scripts(storage.from_json(json.dumps(values)), edition())
        except ValueError:
            continue
        tried += 1
        for source in scripts.values():
            names = {getattr(node, "id", None) for node in ast.walk(ast.parse(source))}
            assert "harm" not in names, (parents, last)
    assert tried > 40


def test_an_estimator_cannot_be_any_function():
    results = stored("binary")
    forged = results.best.model_copy(update={"estimator": "open"})
    with pytest.raises(InputError, match="altered"):
        write_scripts(changed(results, models=results.models | {"tree": forged}), edition())
    with pytest.raises(InputError, match="does not have"):
        write_scripts(changed(results, models=results.models | {"x": forged}), edition())


@pytest.mark.parametrize("text", ["{{ 9**(9**9) }}", "{{ 'a' * 10**10 }}", "{{ 10**10 * [1] }}"])
def test_a_huge_value_is_refused_with_its_line(tmp_path, text):
    text_file(tmp_path, text, "en/problem.md.j2")
    with pytest.raises(InputError, match=r"problem.md.j2, line 1: .*too large"):
        prose(stored("binary"), templates=tmp_path)


LOOPS = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("en/problem.md.j2", LOOPS),
        ("en/problem.md.j2", "{{ 1 | round(999999999, 'ceil') }}"),
        ("styles/paper.tex.j2", LOOPS),
        ("code/rules.py.j2", LOOPS),
    ],
)
def test_a_template_that_never_ends_is_stopped(tmp_path, monkeypatch, name, text):
    monkeypatch.setattr(time_limit, "SECONDS", 1)
    text_file(tmp_path / "mine", text, name)
    with pytest.raises(InputError, match="was stopped"):
        render(tmp_path, templates=tmp_path / "mine")


def test_checking_such_a_template_ends_too(tmp_path, monkeypatch):
    monkeypatch.setattr(time_limit, "SECONDS", 1)
    text_file(tmp_path, LOOPS, "en/problem.md.j2")
    with pytest.raises(InputError, match="was stopped"):
        try_templates(tmp_path)


@pytest.mark.parametrize("step", ["derive", "filter", "join", "predict"])
def test_a_pattern_that_never_ends_is_stopped(monkeypatch, step):
    monkeypatch.setattr(patterns, "LEAST_SECONDS", 1)
    table = synthetic().assign(code="a" * 60 + "!")
    derive = {"new": 'extract(code, "(a+" + ")+$")'}
    with pytest.raises(InputError, match="was stopped"):
        if step == "predict":
            reportgen.analyze(table.assign(code="a"), "y", derive=derive, predict=table, **QUICK)
        else:
            settings = {
                "derive": derive,
                "filter": 'contains(code, "(a+)+$")',
                "join": [{"data": table[:1], "on": "code", "pattern": "(a+)+$"}],
            }
            typed(table, **{step: settings[step]})


@pytest.mark.parametrize(
    "text",
    [
        "::: {.equation key=eq:x}\n`\\input{secret}`\n:::",
        '![c](p.png){key="fig:a}\\\\input{secret"}',
    ],
)
def test_no_latex_gets_past_the_check_as_an_equation_or_a_label(tmp_path, text):
    text_file(tmp_path, text, "text/en/problem.md")
    Image.new("RGB", (4, 4)).save(tmp_path / "text/en/p.png")
    with pytest.raises(InputError, match=r"malformed|cannot name"):
        reportgen.render(stored("binary"), tmp_path, "en", "tex", sections="problem", jobs=1)
