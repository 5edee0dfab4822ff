"""Verdicts on a clustering. With `by`, each names the groups that it holds for."""

from collections.abc import Callable

from reportgen.kinds.cluster.records import STEADY_SHARE, ClusterAnswer, Grouping
from reportgen.kinds.group_findings import of_groups
from reportgen.results.answer import Finding

Test = Callable[[Grouping], object]
WEAKNESSES: dict[str, Test] = {
    "no_cluster_structure": lambda grouping: not grouping.has_structure,
    "count_not_supported": lambda grouping: grouping.has_structure and not grouping.chosen.is_real,
    "unsteady_clusters": lambda grouping: not grouping.is_steady,
    "tiny_cluster": lambda grouping: grouping.tiny_clusters,
    "rough_rules": lambda grouping: grouping.rule_agreement < STEADY_SHARE,
}
STRENGTHS: dict[str, Test] = {
    "real_clusters": lambda grouping: grouping.chosen.is_real,
    "steady_clusters": lambda grouping: grouping.is_steady,
    "simple_rules": lambda grouping: grouping.rule_agreement >= STEADY_SHARE,
}


def judge(answer: ClusterAnswer) -> list[Finding]:
    """Every finding of the clustering."""
    findings = of_groups(answer.groupings, WEAKNESSES, STRENGTHS)
    if answer.n_unclustered:
        findings.append(
            Finding(
                code="rows_unclustered", kind="weakness", evidence={"n_rows": answer.n_unclustered}
            )
        )
    return findings
