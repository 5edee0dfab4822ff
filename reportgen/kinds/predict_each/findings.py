"""The findings of all parts, each once, and those about groups without a model."""

from reportgen.kinds.predict_each.records import EachAnswer
from reportgen.results.answer import Finding


def judge(answer: EachAnswer) -> list[Finding]:
    """A weakness of any part is one of the answer; a strength must be one of every part."""
    findings = []
    if answer.skipped:
        groups = list(dict.fromkeys(skipped.by for skipped in answer.skipped))
        findings.append(
            Finding(code="groups_skipped", kind="weakness", evidence={"groups": groups})
        )
    if answer.n_unanswered:
        counts = {"n_unanswered": answer.n_unanswered, "n_rows": answer.n_requested}
        findings.append(
            Finding.model_validate(
                {"code": "rows_unanswered", "kind": "weakness", "evidence": counts}
            )
        )

    kinds: dict[str, list[str]] = {}
    for member in answer.members:
        for finding in member.findings:
            kinds.setdefault(finding.code, []).append(finding.kind)
    for code, found in kinds.items():
        kind = "note"
        if "weakness" in found:
            kind = "weakness"
        elif found.count("strength") == len(answer.parts):
            kind = "strength"
        findings.append(
            Finding.model_validate(
                {"code": code, "kind": kind, "evidence": {"n_parts": len(found)}}
            )
        )
    # Lists get cut short, so what concerns the baseline and the warnings go first.
    first = ("beats_baseline", *answer.WARNINGS)
    return sorted(findings, key=lambda finding: finding.code not in first)
