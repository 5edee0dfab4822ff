"""Judges the equations of a regression."""

from collections.abc import Callable, Iterator
from typing import Any

from reportgen.kinds.regress.records import COLLINEAR, LEVEL, Equation, RegressAnswer
from reportgen.results.answer import Finding

# A check of the form or of the overall fit must be this clear, since there are several.
CLEAR = 0.01
SKEWED = 1.0
MANY_LOST = 0.2
LEAST_EVENTS = 10
WIDER = 1.25
# Cross-validated scores: below the first an equation predicts little; above the second, well.
MARKS = {"r2": (0.1, 0.7), "roc_auc": (0.6, 0.8)}
OVERFIT = 0.15
# With fewer rows, leaving out the first or the last tests extrapolation more than the fit.
LEAST_VALIDATED = 10
Evidence = dict[str, Any] | None


def _terms_found(equation: Equation) -> Evidence:
    terms = [item.column for item in equation.clearly_settled]
    terms += [test.term for test in equation.significant]
    return {"terms": list(dict.fromkeys(terms))} if terms else None


def _jointly(equation: Equation) -> Evidence:
    overall = equation.overall
    is_joint = (
        overall and overall.p < CLEAR and len(equation.tests) > 1 and not equation.significant
    )
    return {"p": overall.p} if overall and is_joint else None


def _collinear(equation: Equation) -> Evidence:
    tests = [test for test in equation.tests if test.inflation > COLLINEAR]
    if not tests:
        return None
    return {
        "terms": [test.term for test in tests],
        "largest": max(test.inflation for test in tests),
    }


def _below(p: float | None, level: float) -> Evidence:
    return {"p": p} if p is not None and p < level else None


def _skewed(equation: Equation) -> Evidence:
    checks = equation.checks
    is_skewed = _below(checks.normality_p, LEVEL) and abs(checks.skewness or 0) > SKEWED
    return {"skewness": checks.skewness} if is_skewed else None


def _zeros(equation: Equation) -> Evidence:
    if equation.checks.zeros is None:
        return None
    found, expected = equation.checks.zeros
    is_off = abs(found - expected) > max(3 * expected**0.5, 0.2 * expected, 3)
    return {"found": found, "expected": expected} if is_off else None


def _few_events(equation: Equation) -> Evidence:
    events = equation.checks.events_per_coefficient
    return {"events": events} if events is not None and events < LEAST_EVENTS else None


def _influential(equation: Equation) -> Evidence:
    variation = equation.without_influential
    if variation is None or not (variation.changed or (equation.checks.largest_cook or 0) > 1):
        return None
    return {
        "n_removed": variation.n_removed,
        "terms": variation.changed,
        "move": variation.largest_change,
    }


def _steady(equation: Equation) -> Evidence:
    variation = equation.without_influential
    if variation is None or _influential(equation) or not equation.significant:
        return None
    return {"n_removed": variation.n_removed, "move": variation.largest_change}


def _narrow(equation: Equation) -> Evidence:
    other = equation.other_errors
    if other is None or other.errors == "classical":
        return None
    is_in_doubt = other.errors != "robust" or _below(equation.checks.equal_variance_p, LEVEL)
    return {"ratio": other.largest_change} if is_in_doubt and other.largest_change > WIDER else None


def _scores(equation: Equation) -> dict[str, Any]:
    metric = equation.metric
    return {"metric": metric, "fit": equation.fit[metric], "validated": equation.validated[metric]}


def _poor(equation: Equation) -> Evidence:
    if not equation.validated or equation.n < LEAST_VALIDATED:
        return None
    least = MARKS.get(equation.metric, ((equation.baseline_accuracy or 0) + 0.02,))[0]
    return _scores(equation) if equation.validated[equation.metric] < least else None


def _good(equation: Equation) -> Evidence:
    if not equation.validated or equation.metric not in MARKS or _overfit(equation):
        return None
    return (
        _scores(equation)
        if equation.validated[equation.metric] >= MARKS[equation.metric][1]
        else None
    )


def _overfit(equation: Equation) -> Evidence:
    # Going forward, R² is taken against the smaller spread of the later rows.
    if (
        not equation.validated
        or equation.n < LEAST_VALIDATED
        or equation.is_forward
        or _poor(equation)
    ):
        return None
    scores = _scores(equation)
    return scores if scores["fit"] - scores["validated"] > OVERFIT else None


def _if(condition: Any, **evidence: Any) -> Evidence:
    return evidence if condition else None


# In the order in which they are told. A strength must hold for every equation.
RULES: list[tuple[str, Any, Callable[[Equation], Evidence]]] = [
    ("terms_found", "note", _terms_found),
    ("jointly_related", "note", _jointly),
    ("exact_fit", "weakness", lambda item: _if(item.is_exact)),
    ("predicts_poorly", "weakness", _poor),
    ("overfits", "weakness", _overfit),
    ("curved_residuals", "weakness", lambda item: _below(item.checks.curvature_p, CLEAR)),
    ("collinear_terms", "weakness", _collinear),
    ("aliased_terms", "weakness", lambda item: _if(item.aliased, terms=item.aliased)),
    ("settled_rows", "weakness", lambda item: _if(item.settled)),
    ("influential_rows", "weakness", _influential),
    ("narrow_intervals", "weakness", _narrow),
    ("zeros_misfit", "weakness", _zeros),
    ("odds_not_parallel", "weakness", lambda item: _below(item.checks.parallel_p, CLEAR)),
    ("few_events", "weakness", _few_events),
    ("skewed_residuals", "weakness", _skewed),
    (
        "few_spare_rows",
        "weakness",
        lambda item: _if(item.checks.largest_cook is None and not item.is_exact, n=item.n),
    ),
    ("predicts_well", "strength", _good),
    ("steady_coefficients", "strength", _steady),
    (
        "subjects_modelled",
        "strength",
        lambda item: _if(
            (item.n_subjects and item.errors != "classical") or item.method == "mixed",
            n_subjects=item.n_subjects,
        ),
    ),
]


def judge(answer: RegressAnswer) -> list[Finding]:
    """The strengths, weaknesses and notes. The evidence is that of the first equation concerned."""
    findings = list(_about_question(answer))
    for code, kind, rule in RULES:
        cases = [(equation, rule(equation)) for equation in answer.equations]
        found = [
            evidence | {"by": equation.by} for equation, evidence in cases if evidence is not None
        ]
        if found and (kind != "strength" or len(found) == len(cases)):
            findings.append(
                Finding(code=code, kind=kind, evidence=found[0] | {"count": len(found)})
            )
    codes = [finding.code for finding in findings]
    if "terms_found" not in codes and "jointly_related" not in codes:
        findings.insert(0, Finding(code="no_term_shown", kind="weakness"))
    else:
        findings.append(Finding(code="explicit_equation", kind="strength"))
    return findings


def _about_question(answer: RegressAnswer) -> Iterator[Finding]:
    if answer.failures:
        evidence = answer.failures[0].model_dump() | {"count": len(answer.failures)}
        yield Finding(code="failed_groups", kind="weakness", evidence=evidence)
    if answer.n_incomplete > MANY_LOST * answer.data.n_rows:
        yield Finding(code="many_rows_lost", kind="weakness")
    curve = answer.first.curve
    if answer.is_selected or (curve and curve.shape):
        yield Finding(code="chosen_from_data", kind="weakness")
    if answer.row_column:
        yield Finding(code="order_taken_as_time", kind="note")
    if answer.predictions and answer.predictions.n_outside:
        yield Finding(
            code="extrapolated", kind="weakness", evidence={"count": answer.predictions.n_outside}
        )
