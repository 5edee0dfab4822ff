"""Judges the tests of a question about relations."""

from collections.abc import Iterator
from typing import Any

from reportgen.kinds.relate.records import LEVEL, RelateAnswer, Test
from reportgen.results.answer import Finding

# A plain correlation of this size that goes when time is held fixed was a shared trend.
STRONG = 0.5
MANY_GAPS = 0.1


def _finding(code: str, kind: Any, tests: list[Test], **evidence: Any) -> Iterator[Finding]:
    """Made only if there are such tests. The evidence names the first."""
    if tests:
        first = {"a": tests[0].a, "b": tests[0].b, "by": tests[0].by, "count": len(tests)}
        yield Finding(code=code, kind=kind, evidence=first | evidence)


def judge(answer: RelateAnswer) -> list[Finding]:
    """The strengths, weaknesses and notes, each with its evidence."""
    tests = answer.pair_tests
    return [*_about_verdicts(tests), *_about_methods(answer, tests), *_about_rows(answer, tests)]


def _about_verdicts(tests: list[Test]) -> Iterator[Finding]:
    found = [test for test in tests if test.is_significant]
    others = [test for test in tests if not test.is_significant]
    if found:
        yield from _finding("relations_found", "note", found, total=len(tests))
    else:
        yield from _finding("no_relation_shown", "note", others)
    slight = [test for test in found if test.size == "slight"]
    yield from _finding("slight_effects", "weakness", slight)
    lost = [test for test in others if test.p < LEVEL]
    yield from _finding("lost_to_adjustment", "note", lost, by_chance=LEVEL * len(tests))
    open_ones = [test for test in others if test.may_be_medium]
    yield from _finding("wide_intervals", "weakness", open_ones, total=len(others))


def _about_methods(answer: RelateAnswer, tests: list[Test]) -> Iterator[Finding]:
    doubtful = [test for test in tests if test.is_doubtful]
    yield from _finding("named_test_doubtful", "weakness", doubtful)
    unfit = [test for test in tests if test.reason == "named_unfit"]
    yield from _finding("named_test_unfit", "note", unfit)
    checked = [test for test in tests if test.second_opinion]
    differing = [test for test in checked if test.second_opinion and not test.second_opinion.agrees]
    if differing:
        yield from _finding("method_dependent", "weakness", differing, total=len(checked))
    else:
        yield from _finding("methods_agree", "strength", checked)
    if len(tests) > 1:
        yield from _finding("many_tests_allowed_for", "strength", tests)
    if answer.untested:
        first = answer.untested[0]
        evidence = first.model_dump() | {"count": len(answer.untested)}
        yield Finding(code="untested_pairs", kind="weakness", evidence=evidence)


def _about_rows(answer: RelateAnswer, tests: list[Test]) -> Iterator[Finding]:
    if answer.n_subjects and answer.n_subjects < answer.data.n_rows:
        yield from _finding("subjects_respected", "strength", tests, n_subjects=answer.n_subjects)
    yield from _finding(
        "reverses_within", "weakness", [test for test in tests if test.reverses_within]
    )
    in_time = [test for test in tests if test.holds_time_fixed or "as_series" in test.steps]
    if answer.order and answer.order.column is None:
        yield from _finding("order_taken_as_time", "note", in_time)
    gone = []
    for test in in_time:
        if abs(test.unadjusted or 0) >= STRONG and not test.is_significant:
            gone.append(test)
    if gone:
        yield from _finding("shared_trend", "note", gone, unadjusted=gone[0].unadjusted)
    if not answer.by:
        n_rows = answer.n_cases
        short = [test for test in tests if test.n_rows < (1 - MANY_GAPS) * n_rows]
        short.sort(key=lambda test: test.n_rows)
        if short:
            yield from _finding("many_gaps", "weakness", short, n_rows=short[0].n_rows)
    if not answer.controls:
        found = [test for test in tests if test.is_significant and not test.is_side_by_side]
        yield from _finding("no_controls", "weakness", found)
