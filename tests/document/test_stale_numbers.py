"""After a rerun, each number in the team's text whose result has changed is listed."""

import re

import pandas as pd
import pytest
from support import QUICK, draft, synthetic, text_file

import reportgen
from reportgen.document.stale_numbers import Ledger, check_numbers
from reportgen.document.statements import NUMBER, Statement
from reportgen.export.section_copies import write_copies
from reportgen.settings.rendering import Rendering

BEFORE = ["The AUC is 0.847 on 1409 test rows.", "We use 5 folds.", "The slope is −0.25."]
AFTER = ["The AUC is 0.812 on 1410 test rows.", "We use 10 folds.", "The slope is 0.25."]


def paper(sentences):
    return [
        Statement(section="results", exhibit="", about="", text=text, repeat=0)
        for text in sentences
    ]


def changes(text, *papers, file="rewritten/results.md"):
    """The team types `text` while it reads the first paper."""
    ledger = check_numbers({}, paper(papers[0]), Ledger()).ledger
    for sentences in papers[1:]:
        check = check_numbers({file: text}, paper(sentences), ledger)
        ledger = Ledger.model_validate_json(check.ledger.model_dump_json())
    return [(number.old, number.new) for number in check.stale]


@pytest.mark.parametrize(
    ("typed", "listed"),
    [
        ("We reach **0.847**.", [("0.847", "0.812")]),
        (
            "About 0.85, or 84.7%, of 1,409.",
            [("0.85", "0.81"), ("84.7%", "81.2%"), ("1,409", "1410")],
        ),
        ("约为0.8，斜率为-0.25。", [("-0.25", "0.25")]),
        ("We use 5 folds, and worked for 5 days in room B5.", [("5", "10")]),
        ("AUC 为０．８４７", [("0.847", "0.812")]),
        ("[Table 1409](tab:q1-x) ![](a1409.png) <!-- 0.847 -->", []),
    ],
)
def test_numbers_as_people_type_them(typed, listed):
    assert changes(typed, BEFORE, AFTER) == listed
    assert changes(typed, BEFORE, BEFORE) == []


def test_a_number_stays_listed_through_later_runs_until_it_holds_again():
    later = ["The AUC is 0.790 on 1410 test rows."]
    assert changes("0.847", BEFORE, AFTER, AFTER, later) == [("0.847", "0.790")]
    assert changes("0.847", BEFORE, AFTER, BEFORE) == []


def test_equal_numbers_are_told_apart_by_their_words():
    before = ["In training the recall is 0.900.", "On the test set the precision is 0.900."]
    after = ["In training the recall is 0.900.", "On the test set the precision is 0.700."]
    assert changes("Our recall is 0.900.", before, after) == []
    assert changes("Our precision is 0.900.", before, after) == [("0.900", "0.700")]


def test_a_sentence_that_changes_or_goes():
    before = ["The random forest has a test AUC of 0.847, against 0.500."]
    assert changes(
        "0.847", before, ["The boosted trees has a test AUC of 0.861, against 0.500."]
    ) == [("0.847", "0.861")]
    assert changes("0.847", before, ["No model beats the 1 baseline."]) == [("0.847", None)]


@pytest.mark.parametrize("lang", ["zh", "en"])
def test_a_copied_section_is_mended_by_the_listed_values(tmp_path, lang):
    """Other rows give other numbers. The stock text of the new results is the right answer."""
    old, new = (
        reportgen.analyze(synthetic("regression", n), "y", kind="regress", features="size,age")
        for n in (300, 280)
    )
    options = Rendering(lang=lang)
    (ours,) = write_copies(old, ["equation"], options, tmp_path / "old")
    (right,) = write_copies(new, ["equation"], options, tmp_path / "new")
    ledger = Ledger(paper=draft(old, lang).statements)
    rerun = draft(new, lang, ours.parents[1])
    stale = check_numbers(rerun.team_texts, rerun.statements, ledger).stale
    expected = []
    lines = zip(
        ours.read_text("utf-8").split("\n"), right.read_text("utf-8").split("\n"), strict=True
    )
    for line, (was, now) in enumerate(lines, 1):
        pairs = zip(NUMBER.findall(was), NUMBER.findall(now), strict=True)
        expected += [(line, before, after) for before, after in pairs if before != after]
    assert [(number.line, number.old, number.new) for number in stale] == expected
    assert len(expected) > 8


@pytest.mark.slow
def test_a_rerun_into_the_same_folder_names_the_number(tmp_path):
    old, new = (reportgen.analyze(synthetic(seed=seed), "y", **QUICK) for seed in (0, 1))
    was, now = (f"{results.best.test['roc_auc']:.3f}" for results in (old, new))
    reportgen.render(old, tmp_path, "en", "md", jobs=1)
    text_file(
        tmp_path,
        f"First.\n\nOur AUC on the test set is {was}, or 0.123456.",
        "text/en/discussion.md",
    )
    (notice,) = reportgen.render(new, tmp_path, "en", "md", jobs=1).notices
    assert f"discussion.md, line 3: {was} is now {now}, " in notice
    checklist = (tmp_path / "en/checklist.md").read_text("utf-8")
    assert re.search(
        f"{was} is now {now}.*no result of the paper matches 0.123456", checklist, re.DOTALL
    )


def test_an_item_keeps_its_score_when_its_place_changes():
    table = pd.DataFrame({"id": ["S01", "S02", "S03", "S04"], "a": [9, 7, 3, 1], "b": [5, 8, 2, 4]})
    old, new = (
        reportgen.analyze(rows, kind="rank", high="a,b")
        for rows in (table, table.assign(a=[2, 7, 9, 1]))
    )
    was, now = (
        {place.position: place.score for place in it.rankings[0].places}[0] for it in (old, new)
    )
    ledger = Ledger(paper=draft(old).statements)
    (stale,) = check_numbers(
        {"problem.md": f"S01 has a score of {was:.4f}."}, draft(new).statements, ledger
    ).stale
    assert stale.new == f"{now:.4f}" and stale.statement.startswith("S01 / Score")


def test_a_mended_number_is_not_taken_for_its_old_neighbour():
    before = ["The correlation is ρ = −0.46, with an interval of −0.56 to −0.36."]
    after = ["The correlation is ρ = −0.56, with an interval of −0.65 to −0.46."]
    ledger = Ledger(paper=paper(before))
    for text, n_stale in ((before[0], 3), (after[0], 0), (after[0], 0)):
        check = check_numbers({"rewritten/results.md": text}, paper(after), ledger)
        ledger = check.ledger
        assert len(check.stale) == n_stale


def test_a_new_weakness_is_named_until_the_rewritten_section_is_edited():
    later = paper([*AFTER, "The model is overfitted."])
    ledger = Ledger(paper=paper(BEFORE))
    for text, news in (("Ours.", ["The model is overfitted."]),) * 2 + (("Mended.", None),):
        check = check_numbers({"rewritten/results.md": text}, later, ledger)
        ledger = check.ledger
        assert check.news.get("rewritten/results.md") == news


def test_a_number_that_two_results_fit_gets_both_new_values():
    before = ["Exams: an interval up to −0.44.", "Education has ρ = −0.44."]
    after = ["Exams: an interval up to −0.35.", "Education has ρ = −0.41."]
    check = check_numbers(
        {"results.md": "Longer schooling (-0.44)"}, paper(after), Ledger(paper=paper(before))
    )
    assert {(number.new, number.is_doubtful) for number in check.stale} == {
        ("−0.35", True),
        ("−0.41", True),
    }


def test_a_longer_sentence_is_a_successor_but_one_about_another_column_is_not():
    before = ["The mean of “price” over all rows is 23.36."]
    longer = [
        "The mean of “price” over all rows is 23.37; it is skewed to the right, by a few large values."
    ]
    assert changes("23.36", before, longer) == [("23.36", "23.37")]
    assert changes("23.36", before, ["The mean of “size” over all rows is 51.2."]) == [
        ("23.36", None)
    ]
