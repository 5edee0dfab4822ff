"""What any equation goes through once it is fitted: its errors, its checks and its variations."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.kinds.regress import checks
from reportgen.kinds.regress.methods import ERRORS, Unfittable
from reportgen.kinds.regress.planning import Plan
from reportgen.kinds.regress.portable.estimates import Estimate
from reportgen.kinds.regress.portable.uncertainty import Spread, coefficient_table
from reportgen.kinds.regress.portable.validating import fit_scores
from reportgen.kinds.regress.records import (
    LEVEL,
    Checks,
    Coefficient,
    Equation,
    Errors,
    Method,
    TermTest,
    Variation,
)
from reportgen.kinds.regress.rows import Rows, autocorrelation

# Robust errors take over from the model's own only if one is this much larger.
MATERIAL = 1.1
# Lenient, since allowing for serial errors needlessly costs little.
SERIAL_Z = 1.0
MOST_REMOVED = 0.05
# The printed equation must give the predictor to within this share of its spread.
PRINTED_ACCURACY = 0.002
EXACT = 1e-22


class Model(ABC):
    """One equation's fit, of terms or of a curve."""

    method: Method
    fit: Estimate
    names: list[str]
    """Those of the coefficients."""
    X: np.ndarray | None = None

    def __init__(self, by: str | None, rows: Rows, plan: Plan) -> None:
        self.by = by
        self.rows = rows
        self.plan = plan

    @abstractmethod
    def refit(self, places: np.ndarray) -> Estimate:
        """The same model on some of the rows."""

    @abstractmethod
    def predictor(self, values: np.ndarray, frame: pd.DataFrame | None = None) -> np.ndarray:
        """The equation's right side with these coefficients, in the fitted rows or in others."""

    @abstractmethod
    def slopes(self, frame: pd.DataFrame) -> np.ndarray:
        """How the predictor of each of these rows changes with each coefficient."""

    @abstractmethod
    def tests(self, fit: Estimate, spread: Spread, errors: Errors) -> list[TermTest]:
        """The tests that the verdicts rest on, adjusted."""

    @abstractmethod
    def details(self, spread: Spread, errors: Errors) -> dict[str, Any]:
        """The fields of the record that only this sort of model has."""

    @abstractmethod
    def held_out(self, train: np.ndarray, check: np.ndarray) -> tuple[Estimate, np.ndarray]:
        """A fit on some rows, and its predictor in others."""

    @property
    def is_exact(self) -> bool:
        """Whether the equation leaves no error but that of rounding."""
        squares = self.fit.residuals @ self.fit.residuals
        return self.fit.family == "linear" and bool(
            squares <= EXACT * len(self.rows.y) * self.rows.y.var()
        )


def is_serial(fit: Estimate, rows: Rows) -> bool:
    """Whether the residuals of a series carry over from row to row. Fitting pulls the measure down."""
    n, width = fit.roots.shape
    found = autocorrelation(fit.residuals)
    if fit.family != "linear":  # Chance can hide it at one step, and not at the next.
        found = max(found, autocorrelation(fit.residuals, lag=2))
    return rows.is_series and (found + width / n) * np.sqrt(n) > SERIAL_Z


@dataclass(frozen=True)
class Judged:
    """A model with its record, and with what predicting from it needs."""

    model: Model
    equation: Equation
    coefficients: list[Coefficient]
    spread: Spread
    held_out: list[tuple[np.ndarray, Estimate, np.ndarray]]
    """Per fold: the checked rows, the fit without them, and its predictor for them."""


def judge(model: Model) -> Judged:
    """Choose the standard errors, and work out all that the paper says of the equation."""
    fit, rows = model.fit, model.rows
    linear = model.predictor(fit.values)
    found = Checks() if model.is_exact else checks.check(fit, model.X, linear, rows)
    errors, other = _choose_errors(model, found)
    spread = ERRORS[errors](fit, rows.units)
    tests = model.tests(fit, spread, errors)
    expected = fit.from_predictor(linear)
    held_out = _cross_validate(model)
    facts: dict[str, Any] = {
        "by": model.by,
        "method": model.method,
        "errors": errors,
        "n": len(rows.y),
        "n_subjects": len(np.unique(rows.units)) if rows.has_subjects else None,
        "tests": tests,
        "checks": found,
        "digits": _digits(model, linear),
        "is_exact": model.is_exact,
        "is_forward": rows.is_series,
        "units": rows.unit_name,
        **_scores(model, expected, held_out),
        **fit.extras,
    }
    if not model.is_exact:
        shown = expected, rows.y
        if fit.cuts:  # The mean grade, counted from 1.
            shown = fit.chances(linear) @ np.array(fit.classes) + 1, rows.y + 1
        facts["residual_points"], facts["quantile_points"] = checks.diagnostic_points(fit, *shown)
        facts["without_influential"] = _without_influential(model, spread, errors, tests)
        if other is not None:
            facts["other_errors"] = _with_errors(model, spread, other, tests)
    equation = Equation(**facts | model.details(spread, errors))
    return Judged(model, equation, _coefficients(model, spread), spread, held_out)


def _choose_errors(model: Model, found: Checks) -> tuple[Errors, Errors | None]:
    """The errors to use, and those that the sensitivity check compares them with."""
    fit, rows, question = model.fit, model.rows, model.plan.question
    has_clusters = not rows.is_series and len(np.unique(rows.units)) < len(rows.y)
    safer: Errors = "clustered" if has_clusters else "robust"
    if model.method != "serial" and is_serial(fit, rows):
        safer = "serial"
    if model.is_exact or len(rows.y) - fit.roots.shape[1] < 3:
        return "classical", None
    if question.errors != "auto":
        return ("classical", safer) if question.errors == "classical" else (safer, "classical")
    if safer == "serial" or (rows.has_subjects and model.method != "mixed"):
        return safer, None
    own = ERRORS["classical"](fit, rows.units)
    tests = model.tests(fit, own, "classical")
    variation = _with_errors(model, own, safer, tests)
    is_unequal = found.equal_variance_p is not None and found.equal_variance_p < LEVEL
    is_count = fit.family in ("poisson", "negative_binomial")
    is_in_doubt = is_unequal or has_clusters or is_count or model.method == "serial"
    loses_a_term = any(test.is_significant and test.term in variation.changed for test in tests)
    # A named family and a curve keep their textbook errors while the verdicts hold.
    is_textbook = question.family is not None or model.method == "curve"
    is_textbook |= not any(term.numbers for term in model.plan.terms)  # An analysis of variance.
    is_textbook |= model.method == "serial" and not is_unequal
    is_material = variation.largest_change > MATERIAL and not is_textbook
    if fit.family == "poisson" and model.X is not None:
        is_material |= checks.overdispersion(fit, model.X, rows.y)[1] < LEVEL
    if is_in_doubt and (loses_a_term or is_material):
        return safer, "classical"
    return "classical", safer


def _changed_verdicts(before: list[TermTest], after: list[TermTest]) -> list[str]:
    verdicts = {test.term: test.is_significant for test in after}
    return [test.term for test in before if verdicts.get(test.term, False) != test.is_significant]


def _errors_of(spread: Spread) -> np.ndarray:
    return np.sqrt(np.diag(spread.covariance).clip(1e-300))


def _slope_places(model: Model) -> slice:
    """All coefficients but an intercept."""
    return slice(1 if model.X is not None and len(model.names) > 1 else 0, None)


def _with_errors(model: Model, spread: Spread, errors: Errors, tests: list[TermTest]) -> Variation:
    other = ERRORS[errors](model.fit, model.rows.units)
    ratios = (_errors_of(other) / _errors_of(spread))[_slope_places(model)]
    changed = _changed_verdicts(tests, model.tests(model.fit, other, errors))
    return Variation(errors=errors, largest_change=ratios.max(), changed=changed)


def _without_influential(
    model: Model, spread: Spread, errors: Errors, tests: list[TermTest]
) -> Variation | None:
    """Without the rows whose Cook's distance is above 4/n, but no more than a twentieth."""
    fit = model.fit
    n = len(model.rows.y)
    if n - fit.roots.shape[1] < checks.LEAST_CHECKED:
        return None
    distances = checks.cook_distances(fit)
    count = int(np.clip((distances > 4 / n).sum(), 1, max(MOST_REMOVED * n, 1)))
    if fit.family != "linear":
        # Of classes and counts the surprising rows are the evidence, so only the very first go.
        count = min(count, 3)
    kept = np.sort(np.argsort(distances)[:-count])
    with suppress(Unfittable, np.linalg.LinAlgError):
        again = model.refit(kept)
        if again.has_converged and again.roots.shape[1] == fit.roots.shape[1]:
            other = ERRORS[errors](again, model.rows.units[kept])
            moves = (np.abs(again.values - fit.values) / _errors_of(spread))[_slope_places(model)]
            changed = _changed_verdicts(tests, model.tests(again, other, errors))
            return Variation(
                errors=errors, n_removed=count, largest_change=moves.max(), changed=changed
            )
    return None


def _cross_validate(model: Model) -> list[tuple[np.ndarray, Estimate, np.ndarray]]:
    """Nothing if some fold has too few rows, or no fit."""
    folds = []
    for train, check in model.rows.folds():
        if len(train) <= model.fit.roots.shape[1] or len(np.unique(model.rows.y[train])) < 2:
            return []
        try:
            fit, linear = model.held_out(train, check)
        except Unfittable:
            return []
        if not np.isfinite(linear).all():
            return []
        folds.append((check, fit, linear))
    return folds


def _scores(
    model: Model, expected: np.ndarray, held_out: list[tuple[np.ndarray, Estimate, np.ndarray]]
) -> dict[str, Any]:
    fit, y = model.fit, model.rows.y
    n, width = fit.roots.shape
    facts: dict[str, Any] = {"fit": fit_scores(fit.family, y, expected)}
    if held_out:
        actual = np.concatenate([y[check] for check, _, _ in held_out])
        predicted = np.concatenate([fold.from_predictor(linear) for _, fold, linear in held_out])
        scores = fit_scores(fit.family, actual, predicted)
        facts["validated"] = scores if np.isfinite(list(scores.values())).all() else {}
    if model.plan.outcome.classes:
        facts["baseline_accuracy"] = np.unique(y, return_counts=True)[1].max() / n
    if fit.family == "linear":
        is_zero = model.is_exact and model.method != "curve"
        facts["sigma"] = 0.0 if is_zero else np.sqrt(fit.dispersion)
    if model.method in ("linear", "curve"):
        facts["adjusted_r2"] = 1 - (1 - facts["fit"]["r2"]) * (n - 1) / max(n - width, 1)
    if model.method not in ("mixed", "serial") and not model.is_exact:
        n_more = fit.family in ("linear", "negative_binomial")
        facts["aic"] = 2 * (width + n_more) - 2 * fit.log_likelihood
    return facts


def _digits(model: Model, linear: np.ndarray) -> int:
    """Large terms that nearly cancel, as in a parabola in years, need more than four."""
    for digits in range(4, 16):
        rounded = np.array([float(f"{value:.{digits}g}") for value in model.fit.values])
        if np.abs(model.predictor(rounded) - linear).max() <= PRINTED_ACCURACY * np.ptp(linear):
            return digits
    return 4 if not np.ptp(linear) else 16


def _coefficients(model: Model, spread: Spread) -> list[Coefficient]:
    table = coefficient_table(model.fit.values, spread)
    found = []
    for name, numbers in zip(model.names, table.to_dict("records"), strict=True):
        found.append(Coefficient(term=name, by=model.by, **numbers))
    # The cutpoints take the place of an ordinal equation's intercept.
    return found[1:] if model.fit.cuts else found
