"""Builds findings, and compares scores whichever way their metric points."""

from typing import Any

from reportgen.results import cutoffs
from reportgen.results.document import Analysis, Finding


def strength(code: str, **evidence: Any) -> Finding:
    return Finding(code=code, kind="strength", evidence=evidence)


def weakness(code: str, **evidence: Any) -> Finding:
    return Finding(code=code, kind="weakness", evidence=evidence)


def note(code: str, **evidence: Any) -> Finding:
    return Finding(code=code, kind="note", evidence=evidence)


def is_error(analysis: Analysis) -> bool:
    return analysis.metric in cutoffs.ERROR_METRICS


def loss(analysis: Analysis, before: float, after: float) -> float:
    """How much worse `after` is; for an error metric, as a share of `before`."""
    if is_error(analysis):
        return (after - before) / before if before else float(after > 0)
    return before - after


def notable(analysis: Analysis) -> float:
    return cutoffs.NOTABLE_RELATIVE_CHANGE if is_error(analysis) else cutoffs.NOTABLE_CHANGE
