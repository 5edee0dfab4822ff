"""Judges an optimum."""

from collections.abc import Iterator
from typing import Any

from reportgen.kinds.optimize.records import OptimizeAnswer, Trust
from reportgen.results.answer import Finding

# Shares of the models' other versions.
MOSTLY = 0.75
HALF = 0.5
# A value lies beyond the other versions' if it does so by this share of their range.
CLEARLY = 0.01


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
    if trust.is_far:
        yield "far_from_data", "weakness"
    else:
        yield "near_data", "strength"
    doubts = {
        "cut_off": bool(answer.cut_models),
        "constraints_at_risk": trust.share_feasible < MOSTLY,
        "hopeful_value": _is_hopeful(answer, trust),
    }
    yield from ((code, "weakness") for code, applies in doubts.items() if applies)
    is_steady = trust.low > 0 if answer.n_problems else trust.share_agreeing >= HALF
    if len(answer.objectives) == 1 and not is_steady:
        yield "unsteady_optimum", "weakness"
    elif len(answer.objectives) == 1 and not any(doubts.values()):
        yield "steady_optimum", "strength"
    if answer.n_problems > len(answer.points):
        yield "rows_without_setting", "weakness"
    if any(model.has_steps and answer.objectives[0].uses(model.name) for model in answer.models):
        yield "plateau", "note"
    yield "best_of_measured" if answer.measured else "only_predicted", "weakness"


def _is_hopeful(answer: OptimizeAnswer, trust: Trust) -> bool:
    """Whether the models promise more than every one of their other versions."""
    if answer.optimum is None:
        excess = answer.mean_gain - trust.high
    elif answer.objectives[0].is_maximized:
        excess = answer.optimum.objectives[0] - trust.high
    else:
        excess = trust.low - answer.optimum.objectives[0]
    return excess > max(CLEARLY * (trust.high - trust.low), 1e-9 * abs(trust.high))
