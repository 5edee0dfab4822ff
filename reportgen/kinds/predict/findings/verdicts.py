"""Builds findings, and compares scores whichever way their metric points."""

from typing import Any

from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.results.answer import Finding


def strength(code: str, **evidence: Any) -> Finding:
    """A finding that the discussion lists in the model's favour."""
    return Finding(code=code, kind="strength", evidence=evidence)


def weakness(code: str, **evidence: Any) -> Finding:
    """A finding that the discussion lists against the model."""
    return Finding(code=code, kind="weakness", evidence=evidence)


def note(code: str, **evidence: Any) -> Finding:
    """A finding that the paper states, but counts neither for nor against the model."""
    return Finding(code=code, kind="note", evidence=evidence)


def lower_is_better(analysis: PredictAnswer) -> bool:
    """Whether the main metric is an error, such as RMSE."""
    return analysis.metric in cutoffs.ERROR_METRICS


def worsening(analysis: PredictAnswer, before: float, after: float) -> float:
    """How much worse `after` is; for an error metric, as a share of `before`."""
    if not lower_is_better(analysis):
        return before - after
    if before == 0:
        # There is no share of nothing, so any error at all counts as 100%.
        return 1.0 if after > 0 else 0.0
    return (after - before) / before


def notable_change(analysis: PredictAnswer) -> float:
    """The `worsening` above which a conclusion may change."""
    if lower_is_better(analysis):
        return cutoffs.NOTABLE_RELATIVE_CHANGE
    return cutoffs.NOTABLE_CHANGE
