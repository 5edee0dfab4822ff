"""Builds findings, and compares scores whichever way their metric points."""

from typing import Any

from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.results.answer import Finding


def strength(code: str, **evidence: Any) -> Finding:
    return Finding(code=code, kind="strength", evidence=evidence)


def weakness(code: str, **evidence: Any) -> Finding:
    return Finding(code=code, kind="weakness", evidence=evidence)


def note(code: str, **evidence: Any) -> Finding:
    return Finding(code=code, kind="note", evidence=evidence)


def is_error(analysis: PredictAnswer) -> bool:
    return analysis.metric in cutoffs.ERROR_METRICS


def loss(analysis: PredictAnswer, before: float, after: float) -> float:
    """How much worse `after` is; for an error metric, as a share of `before`."""
    if is_error(analysis):
        return (after - before) / before if before else float(after > 0)
    return before - after


def notable(analysis: PredictAnswer) -> float:
    return cutoffs.NOTABLE_RELATIVE_CHANGE if is_error(analysis) else cutoffs.NOTABLE_CHANGE
