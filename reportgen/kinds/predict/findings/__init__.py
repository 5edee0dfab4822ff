"""Verdicts on an analysis, each with a stable code and its evidence. Cut-offs: results/cutoffs."""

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
SUSPICIONS = {"single_feature_separates", "features_separate", "target_sum_kept", "test_rows_seen"}


def judge(analysis: PredictAnswer) -> list[Finding]:
    findings = [finding for verdict in JUDGES if (finding := verdict(analysis))]
    # Lists of weaknesses get cut short, so the gravest go first.
    findings[1:] = sorted(findings[1:], key=lambda finding: finding.code not in WARNINGS)
    if SUSPICIONS & {finding.code for finding in findings} and findings[0].code == "beats_baseline":
        demoted = {"kind": "note"}
        return [
            own.model_copy(update=demoted) if own.kind == "strength" else own for own in findings
        ]
    if findings[0].code != "no_better_than_baseline":
        return findings
    return [f for f in findings if f.kind != "strength" and f.code not in VOID_WITHOUT_SKILL]
