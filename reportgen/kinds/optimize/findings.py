"""Judges an optimum."""

from collections.abc import Iterator
from typing import Any

from reportgen.kinds.optimize.records import OptimizeAnswer, Trust
from reportgen.results.answer import Finding

# Shares of the models' other versions.
MOSTLY = 0.75
HALF = 0.5
# In standard deviations. This close is near, however densely the rows lie.
NEAR = 0.25


def judge(answer: OptimizeAnswer) -> list[Finding]:
    """The strengths, weaknesses and notes."""
    unsound = [model.name for model in answer.models if not model.is_sound]
    if unsound:
        return [Finding(code="unsound_model", kind="weakness", evidence={"models": unsound})]
    if answer.trust is None:
        return [Finding(code="nothing_feasible", kind="weakness")]
    return [Finding(code=code, kind=kind) for code, kind in _codes(answer, answer.trust)]


def _codes(answer: OptimizeAnswer, trust: Trust) -> Iterator[tuple[str, Any]]:
    if any(model.is_weak for model in answer.models):
        yield "weak_model", "weakness"
    if trust.outside or trust.distance > max(trust.usual_distance, NEAR):
        yield "far_from_data", "weakness"
    else:
        yield "near_data", "strength"
    if trust.share_feasible < MOSTLY:
        yield "constraints_at_risk", "weakness"
    is_steady = trust.low > 0 if answer.n_problems else trust.share_agreeing >= HALF
    if len(answer.objectives) == 1:
        yield ("steady_optimum", "strength") if is_steady else ("unsteady_optimum", "weakness")
    if answer.n_problems > len(answer.points):
        yield "rows_without_setting", "weakness"
    if any(model.has_steps for model in answer.models):
        yield "plateau", "note"
    yield "only_predicted", "weakness"
