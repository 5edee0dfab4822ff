"""Findings of a question that is answered for each value of `by`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from reportgen.results.answer import Finding

Tests = Mapping[str, Callable[[Any], object]]


def of_groups(groups: Sequence[Any], weaknesses: Tests, strengths: Tests) -> list[Finding]:
    """A weakness needs one group that has it, and a strength must hold for all.

    The evidence has those groups' values, which are none without `by`, and the first one's position.
    """
    findings = []
    for code, applies in {**weaknesses, **strengths}.items():
        having = [place for place, group in enumerate(groups) if applies(group)]
        if having and (code in weaknesses or len(having) == len(groups)):
            values = [groups[place].by for place in having if groups[place].by is not None]
            finding = Finding(
                code=code,
                kind="weakness" if code in weaknesses else "strength",
                evidence={"groups": values, "first": having[0]},
            )
            findings.append(finding)
    return findings
