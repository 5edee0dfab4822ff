"""A team replaces a section's prose, refers to exhibits, and cites its own works."""

import pytest
from support import cli, draft, several_predictions, stored, text_file

import reportgen
from reportgen.document.marks import by_section
from reportgen.document.pandoc import plain_text
from reportgen.errors import InputError
from reportgen.export.section_copies import section_titles, write_copies
from reportgen.settings.rendering import Rendering

BIB = r"""
@book{周2016, author = {周志华 and 张三 and 李四 and 王五}, title = {机器学习}, publisher = {清华大学出版社},
  address = {北京}, year = 2016}
@Article{cart, AUTHOR = {M{\"u}ller, Jean-Luc and Anna B. van Dijk}, title = {Tea \& {COVID} in China},
  journal = {Tea}, year = {2020}, volume = 3, pages = {1--9}}
@online{web, author = {{World Bank}}, title = {Data}, url = {https://example.org/a_b%20c}, urldate = {2026-09-01}}
"""


def section(paper, name):
    return next(run for key, run in by_section(paper.document.blocks) if key == name)


def exhibits(paper):
    return [(block["key"], block["label"]) for block in paper.document.blocks if "number" in block]


def words(blocks):
    return "".join(plain_text(blocks).split())


@pytest.mark.parametrize(("lang", "pages"), [("zh", 14), ("en", 14), ("en", 99)])
@pytest.mark.slow
def test_untouched_copies_of_all_sections_give_the_same_paper(tmp_path, lang, pages):
    results = several_predictions("binary", "regression")
    options = Rendering(lang=lang, pages=pages)
    write_copies(results, list(section_titles(results, options, tmp_path)), options, tmp_path)
    stock, copied = (
        draft(results, lang, pages=pages),
        draft(results, lang, tmp_path / "text" / lang, pages=pages),
    )
    assert len(copied.team_texts) > 12
    assert words(copied.document.blocks) == words(stock.document.blocks)
    assert exhibits(copied) == exhibits(stock)
    assert sum(copied.from_team.values()) < 0.03 * len(words(stock.document.blocks))


def test_plain_prose_keeps_the_heading_the_exhibits_and_the_added_text(tmp_path):
    text_file(
        tmp_path,
        "Ours, as [Table 99](tab:q1-models) and [](fig:q1-roc) show.",
        "rewritten/evaluation.md",
    )
    text_file(tmp_path, "Added.", "evaluation.md")
    stock, paper = draft(stored("binary")), draft(stored("binary"), text=tmp_path)
    assert exhibits(paper) == exhibits(stock)
    labels = dict(exhibits(stock))
    prose = [
        plain_text(block)
        for block in section(paper, "evaluation")
        if block["t"] in ("Heading", "Para")
    ]
    assert prose == [
        "Results and Validation",
        f"Ours, as {labels['tab:q1-models']} and {labels['fig:q1-roc']} show.",
        "Added.",
    ]


def test_the_abstract_keeps_its_title_and_keywords(tmp_path):
    text_file(tmp_path, "我们的摘要。", "rewritten/abstract.md")
    blocks = section(draft(stored("binary"), "zh", tmp_path), "abstract")
    assert [block.get("kind", block["t"]) for block in blocks[1:]] == [
        *("title", "Heading", "Para", "keywords", "PageBreak")
    ]


def test_an_exhibit_goes_where_the_team_puts_it(tmp_path):
    text_file(tmp_path, "![Our caption](tab:q1-models)", "problem.md")
    paper = draft(stored("binary"), text=tmp_path)
    (table,) = [block for block in section(paper, "problem") if block["t"] == "Tabular"]
    assert (table["label"], plain_text(table["caption"])) == ("Table 1", "Our caption")
    assert [key for key, _ in exhibits(paper)].count("tab:q1-models") == 1


def test_a_lost_exhibit_and_a_misnamed_file_are_named(tmp_path):
    text_file(tmp_path, "See [](fig:q1-gone).\n\n![](tab:q1-gone)", "text/en/rewritten/rules.md")
    stray = text_file(tmp_path, "Words.", "text/en/rewritten/ruels.md")
    written = reportgen.render(stored("binary"), tmp_path, "en", "md", jobs=1)
    assert "See ??." in (tmp_path / "en/paper.md").read_text("utf-8")
    assert sum("q1-gone" in notice for notice in written.notices) == 2
    assert written.unused_text == [stray]


def test_the_teams_works_are_numbered_with_ours(tmp_path):
    text_file(tmp_path, BIB, "works.bib")
    text_file(tmp_path, "见[@周2016; @cart]和[@web]，`[@code]` 不是引用。", "zh/problem.md")
    text_file(tmp_path, "See [@cart].", "en/problem.md")
    works = section(draft(stored("binary"), "zh", tmp_path / "zh"), "references")[-1]["works"]
    listed = [plain_text(work["text"]) for work in works]
    assert listed[:3] == [
        "周志华，张三，李四，等. 机器学习[M]. 北京：清华大学出版社，2016.",
        "Müller J-L，van Dijk A B. Tea & COVID in China[J]. Tea，2020，3：1-9.",
        "World Bank. Data[EB/OL]. [2026-09-01]. https://example.org/a_b%20c.",
    ]
    assert any(
        entry.startswith("Breiman L，Friedman J H，Olshen R A，et al. Classif") for entry in listed
    )
    english = section(draft(stored("binary"), "en", tmp_path / "en"), "references")[-1]["works"]
    assert (
        plain_text(english[0]["text"])
        == "Müller, J.-L., van Dijk, A. B. (2020). Tea & COVID in China. Tea, 3, 1–9."
    )


@pytest.mark.parametrize(
    ("bib", "message"),
    [(BIB, "“webb”"), ("\n@book{a, title = {open\n@book{webb, title={b}}", "line 2")],
)
def test_an_unknown_key_or_a_broken_entry_is_refused(tmp_path, bib, message):
    text_file(tmp_path, bib, "works.bib")
    text_file(tmp_path, "[@webb]", "problem.md")
    with pytest.raises(InputError, match=message):
        draft(stored("binary"), text=tmp_path)


def test_the_command_never_writes_over_the_teams_words(tmp_path):
    stored("binary").save(tmp_path)
    ours = text_file(tmp_path, "Ours.", "text/en/rewritten/rules.md")
    done = cli("rewrite", tmp_path, "data", "rules", "--lang", "en")
    assert done.returncode == 2 and "is there already" in done.stderr
    assert [path.name for path in ours.parent.iterdir()] == ["rules.md"]
    assert ours.read_text("utf-8") == "Ours."


def test_placing_one_of_the_teams_own_tables_does_not_lose_it(tmp_path):
    text_file(tmp_path, "|a|\n|-|\n|1|\n\n: Ours", "data.md")
    (key,) = [key for key, _ in exhibits(draft(stored("binary"), text=tmp_path)) if "own" in key]
    text_file(tmp_path, f"![]({key})", "rules.md")
    assert "Ours" in plain_text(section(draft(stored("binary"), text=tmp_path), "rules"))


def test_a_passage_that_the_team_has_copied_is_not_in_the_appendix_too(tmp_path):
    write_copies(stored("binary"), ["method"], Rendering(lang="zh", pages=99), tmp_path)
    paper = draft(stored("binary"), "zh", tmp_path / "text/zh", pages=8)
    assert words(paper.document.blocks).count("分类问题的不纯度取基尼指数") == 1
