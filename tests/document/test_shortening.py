"""A paper keeps to its page limit, and loses no answer and no weakness."""

import itertools
import re

import pytest
from support import draft, needs_pango, pdf_text, several_predictions, stored, text_file

import reportgen
from reportgen.checking import landmarks, pages, rules
from reportgen.document.library import Library
from reportgen.document.marks import by_section
from reportgen.document.pandoc import nodes, plain_text

FOUR = several_predictions()


def body(paper):
    runs = by_section(paper.document.blocks)
    return [block for key, run in runs if key != "appendix" for block in run]


def keys(blocks):
    return {block["key"] for block in blocks if block["t"] in ("Tabular", "Picture", "Equation")}


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_the_shortest_paper_keeps_each_answer_and_weakness(lang):
    paper = draft(FOUR, lang, pages=1)
    text = plain_text(body(paper))
    assert paper.shortening.pages > 1
    for position, answer in enumerate(FOUR.questions, 1):
        titles = paper.document.edition.words(answer).values["findings"]
        assert all(titles[finding.code] in text for finding in answer.findings_of("weakness"))
        assert f"{answer.best.test[answer.metric]:.3f}" in text
        assert (f"tab:q{position}-predictions" in keys(body(paper))) == bool(answer.predictions)


def test_what_leaves_a_chinese_paper_is_in_its_appendix():
    whole, short = draft(FOUR, "zh", pages=99), draft(FOUR, "zh")
    assert keys(short.document.blocks) == keys(whole.document.blocks)
    assert keys(body(short)) < keys(body(whole)) == keys(whole.document.blocks)
    in_body = keys(body(short))
    n_outside = sum(
        reference["key"] not in in_body for reference in nodes(body(short), "Reference")
    )
    assert len(re.findall("附录[表图式]", plain_text(body(short)))) == n_outside > 0


@pytest.mark.parametrize("most", [8, 14, 17, 20, 24])
def test_a_shortened_paper_cites_and_heads_only_what_it_has(most):
    paper = draft(FOUR, pages=most)
    blocks = [block for block in paper.document.blocks if block["t"] != "Section"]
    (listed,) = nodes(blocks, "Bibliography")
    cited = dict.fromkeys((mark["number"], mark["key"]) for mark in nodes(blocks, "Citation"))
    assert [(work["number"], work["key"]) for work in listed["works"]] == list(cited)
    assert [number for number, _ in cited] == list(range(1, len(cited) + 1))
    for block, following in itertools.pairwise(blocks):
        if block["t"] == following["t"] == "Heading":
            assert following["level"] > block["level"], plain_text(block)
    assert set(paper.document.charts) < set(paper.charts)


def test_full_length_is_not_shortened():
    assert draft(FOUR, length="full").shortening.n_passages == 0


@pytest.mark.slow
def test_the_teams_text_uses_the_spare_pages_and_keeps_what_it_refers_to(tmp_path):
    plain = draft(FOUR)
    gone = min(key for key in plain.shortening.left_out if key.startswith("fig:"))
    text_file(tmp_path, f"See []({gone}).\n\n" + ("Our words. " * 40 + "\n\n") * 30, "problem.md")
    paper = draft(FOUR, text=tmp_path)
    assert gone in keys(paper.document.blocks)
    assert plain.shortening.most_pages == 19 < paper.shortening.most_pages < 25
    assert plain_text(paper.document.blocks).count("Our words.") == 1200


def test_a_paper_that_cannot_be_made_short_enough_says_so(tmp_path):
    written = reportgen.render(stored("binary"), tmp_path, "en", "md", pages=2, jobs=1)
    assert any("was meant to take 2" in notice for notice in written.notices)


@pytest.mark.slow
@pytest.mark.parametrize("engine", [pytest.param("weasyprint", marks=needs_pango), "typst"])
def test_four_predictions_leave_six_pages(tmp_path, engine):
    reportgen.render(FOUR, tmp_path, "zh,en", "pdf", pdf_engine=engine, team="2700001")
    chinese, english = (pages.read_pdf(tmp_path / lang / "paper.pdf") for lang in ("zh", "en"))
    assert 20 <= landmarks.count_body_pages(chinese) <= 24 and 15 <= len(english.pages) <= 19
    assert rules.breaches(chinese, Library().style("cumcm")["rules"]) == []
    assert "关键词" in pdf_text(tmp_path / "zh/paper.pdf")[0]
    assert "Keywords" in pdf_text(tmp_path / "en/paper.pdf")[0]
