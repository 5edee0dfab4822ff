"""Verdicts on a ranking. With `by`, each names the groups that it holds for."""

from collections.abc import Callable

from reportgen.kinds.group_findings import of_groups
from reportgen.kinds.rank.records import CONSISTENT_BELOW, RankAnswer, Ranking
from reportgen.results.answer import Finding

Test = Callable[[Ranking], object]
WEAKNESSES: dict[str, Test] = {
    "ranking_depends_on_weights": lambda ranking: not ranking.keeps_order,
    "first_place_open": lambda ranking: not ranking.keeps_first,
    "extreme_value": lambda ranking: ranking.extremes,
    "twin_indicators": lambda ranking: ranking.twins,
    "dominant_indicator": lambda ranking: ranking.dominant,
    "constant_indicator": lambda ranking: ranking.constant,
}
STRENGTHS: dict[str, Test] = {
    # Where one value or one indicator decides, the weights cannot matter, and that is no merit.
    "first_place_holds": lambda ranking: ranking.keeps_first and not ranking.extremes,
    "weightings_agree": lambda ranking: ranking.keeps_order and not ranking.dominant,
}


def judge(answer: RankAnswer) -> list[Finding]:
    """Every finding of the ranking."""
    findings = []
    if answer.consistency:
        ratio = answer.consistency.ratio
        if ratio < CONSISTENT_BELOW:
            findings.append(
                Finding(code="ahp_consistent", kind="strength", evidence={"ratio": ratio})
            )
        else:
            findings.append(
                Finding(code="ahp_inconsistent", kind="weakness", evidence={"ratio": ratio})
            )
    if answer.n_unranked:
        findings.append(
            Finding(code="rows_unranked", kind="weakness", evidence={"n_rows": answer.n_unranked})
        )
    # A single indicator has the same weight under every weighting.
    findings += of_groups(answer.rankings, WEAKNESSES, STRENGTHS if len(answer.better) > 1 else {})
    findings.append(Finding(code="relative_scores", kind="weakness"))
    return findings
