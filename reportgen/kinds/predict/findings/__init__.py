"""Verdicts on an analysis, each with a stable code and its evidence.

A judge is a function that reads the analysis and gives one finding, or None if it has nothing to
say. The cut-offs are in records/cutoffs.py, and docs/methods.md lists each finding's evidence.
"""

from reportgen.kinds.predict.findings import about_data, about_explanations, about_scores
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.records.cutoffs import WARNINGS
from reportgen.results.answer import Finding

JUDGES = (*about_scores.JUDGES, *about_data.JUDGES, *about_explanations.JUDGES)
# A model that cannot beat the baseline has no strengths, and its explanations mean nothing.
VOID_WITHOUT_SKILL = {
    "importance_disagrees",
    "ranking_unstable",
    "correlated_features",
    "weak_segment",
    "weak_fit",
    "another_ahead",
    "more_data_helps",
    "learning_levelled",
}
# Where the answer may have leaked, a good score is a fact but no merit.
SUSPICIONS = {
    "single_feature_separates",
    "features_separate",
    "target_sum_kept",
    "test_rows_seen",
    "describes_answer",
}


def judge(analysis: PredictAnswer) -> list[Finding]:
    """Every finding: first the one against the baseline, then the warnings, then the rest."""
    against_baseline = about_scores.against_baseline(analysis)
    others = []
    for judge_one in JUDGES:
        finding = judge_one(analysis)
        if finding is not None:
            others.append(finding)
    # Lists of weaknesses get cut short, so the gravest go first.
    warnings = [finding for finding in others if finding.code in WARNINGS]
    rest = [finding for finding in others if finding.code not in WARNINGS]
    findings = [against_baseline, *warnings, *rest]

    if against_baseline.code == "no_better_than_baseline":
        return [finding for finding in findings if _holds_without_skill(finding)]
    if any(finding.code in SUSPICIONS for finding in findings):
        return [_without_merit(finding) for finding in findings]
    return findings


def _holds_without_skill(finding: Finding) -> bool:
    return finding.kind != "strength" and finding.code not in VOID_WITHOUT_SKILL


def _without_merit(finding: Finding) -> Finding:
    """A strength as a mere note; any other finding as it is."""
    if finding.kind == "strength":
        return finding.model_copy(update={"kind": "note"})
    return finding
