"""An equation that is a sum of terms."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from reportgen import limits
from reportgen.kinds.regress import separation, term_tests
from reportgen.kinds.regress.judging import Model, is_serial
from reportgen.kinds.regress.methods import Unfittable, fit_by, not_converged
from reportgen.kinds.regress.planning import Plan
from reportgen.kinds.regress.portable.estimates import Estimate
from reportgen.kinds.regress.portable.uncertainty import Spread, classical_errors
from reportgen.kinds.regress.portable.validating import selected_columns
from reportgen.kinds.regress.records import INTERCEPT, Errors, Regressor, TermTest
from reportgen.kinds.regress.rows import rows_of
from reportgen.kinds.regress.settings import Family
from reportgen.kinds.regress.terms import (
    Term,
    check_finite,
    column_term,
    design_matrix,
    independent_columns,
    with_facts,
)
from reportgen.portable.columns import as_labels

# A column that follows the time this closely is the time, as far as a trend goes.
SAME_AS_TIME = 0.9999


class TermModel(Model):
    """Builds the design matrix for some rows, and fits it."""

    X: np.ndarray

    def __init__(
        self, by: str | None, frame: pd.DataFrame, plan: Plan, family: Family, n_parts: int
    ) -> None:
        frame, self.settled = separation.without_settled(frame, plan)
        check_outcomes(frame, plan)
        super().__init__(by, rows_of(frame, plan), plan)
        self.n_parts = n_parts
        self.terms = list(plan.terms)
        self.trend: str | None = None
        self.aliased: list[str] = []
        self._build()
        self.method = family
        self._select()
        self._check_size()
        if family == "linear" and self.rows.has_subjects:
            self.method = "mixed"
        self.fit = self.refit(np.arange(len(frame)))
        if self.method == "linear" and not self.is_exact and is_serial(self.fit, self.rows):
            self.method = "serial"
            self.fit = self.refit(np.arange(len(frame)))
        if self.is_exact:
            errors = np.sqrt(np.diag(classical_errors(self.fit, self.rows.units).covariance))
            is_rounding = np.abs(self.fit.values) < errors
            self.fit = replace(self.fit, values=np.where(is_rounding, 0.0, self.fit.values))
        separation.check_separation(self.fit, self.X, self.rows.y, self.regressors)
        if not self.fit.has_converged or separation.has_run_away(self.fit):
            raise not_converged()
        self.names = [INTERCEPT, *(regressor.name for regressor in self.regressors)]

    def _build(self) -> None:
        """All regressors, with those that the rows' subjects or trend call for."""
        rows = self.rows
        frame = rows.frame
        self.fixed_units = None
        if rows.fixed_units and not any(rows.fixed_units in term.inputs for term in self.terms):
            self.fixed_units = rows.fixed_units
            self.terms.insert(0, Term(rows.fixed_units, categories=(rows.fixed_units,)))
        self.levels = {}
        for name in {name for term in self.terms for name in term.categories}:
            present = set(as_labels(frame[name]))
            self.levels[name] = [
                level for level in self.plan.examined.levels(name) if level in present
            ]
        self.candidates = [item for term in self.terms for item in term.regressors(self.levels)]
        limits.COEFFICIENTS.check(len(self.candidates))
        limits.CELLS.check(len(self.candidates) * len(frame))
        self.all_X = design_matrix(self.candidates, frame)
        check_finite(self.all_X, self.candidates)
        degree = self._shared_trend_degree() if rows.time else 0
        if degree:
            everything = self.plan.with_positions(self.plan.examined.prepared.frame)
            term = replace(column_term(str(rows.time), everything, from_start=True), degree=degree)
            self.trend = term.name
            self.terms.append(term)
            added = term.regressors({})
            self.candidates += added
            self.all_X = np.column_stack([self.all_X, design_matrix(added, frame)[:, 1:]])

    def _shared_trend_degree(self) -> int:
        """1 if the target and some term both have a trend, 2 if both bend, and 0 if the equation has its own."""
        rows = self.rows
        columns = [column for column in self.all_X.T if np.ptp(column)]
        if rows.frame[rows.time].isna().any() or rows.time in self.plan.inputs:
            return 0
        if any(abs(np.corrcoef(column, rows.times)[0, 1]) > SAME_AS_TIME for column in columns):
            return 0
        n_spare = len(rows.y) - (0 if self.plan.question.select else len(columns))
        for degree, shows in ((2, rows.has_bend), (1, rows.has_trend)):
            if n_spare > 5 * degree and shows(rows.y) and any(map(shows, columns)):
                return degree
        return 0

    def _select(self) -> None:
        """Settles `columns`: the search's choice if there is one, less those that others determine."""
        everyone = np.arange(len(self.rows.y))
        chosen = (
            self._searched(everyone)
            if self.plan.question.select
            else list(range(self.all_X.shape[1]))
        )
        self.n_wanted = 1 + sum(
            not self._is_baseline(self.candidates[place - 1]) for place in chosen[1:]
        )
        columns = [chosen[place] for place in independent_columns(self.all_X[:, chosen])]
        # Log-ratios add up to 0, so one is always determined. It stays, and so do the coefficients.
        composition = self.plan.examined.prepared.record.composition
        ratios = [] if composition is None else list(composition.made.values())
        parts = [place for place in chosen[1:] if self.candidates[place - 1].name in ratios]
        is_whole = bool(parts) and len(parts) == len(ratios) and len(set(parts) - set(columns)) == 1
        self.columns = sorted({*columns, *parts}) if is_whole else columns
        self.parts = tuple(map(self.columns.index, parts)) if is_whole else ()
        self.X = self.all_X[:, self.columns]
        self.regressors = [
            with_facts(self.candidates[place - 1], self.all_X[:, place])
            for place in self.columns[1:]
        ]
        fitted_terms = {regressor.term for regressor in self.regressors}
        for place in sorted(set(chosen) - set(self.columns)):
            regressor = self.candidates[place - 1]
            if regressor.term not in fitted_terms:
                self.aliased.append(regressor.term)
            elif self.all_X[:, place].any() and not self._is_baseline(regressor):
                self.aliased.append(regressor.name)

    def _is_baseline(self, regressor: Regressor) -> bool:
        return any(level == self.levels[name][0] for name, level in regressor.levels.items())

    def _searched(self, places: np.ndarray) -> list[int]:
        X, y = self.all_X[places], self.rows.y[places]
        method = "linear" if self.method in ("mixed", "serial") else self.method
        blocks, kept = self.search_blocks()
        return selected_columns(
            lambda columns: fit_by(method, X[:, columns], y, places), X, blocks, kept
        )

    def search_blocks(self) -> tuple[list[list[int]], list[int]]:
        """The columns of each term that the search may add, and those that it starts with."""
        blocks = []
        kept = [0]
        for term in self.terms:
            places = term_tests.places_of(self.candidates, [term.name])
            places = [
                place for place in places if not self._is_baseline(self.candidates[place - 1])
            ]
            if term.name in (self.trend, self.fixed_units):
                kept += places
            elif places:
                blocks.append(places)
        return blocks, kept

    def _check_size(self) -> None:
        n = len(self.rows.y)
        if n - len(self.columns) + bool(self.parts) < 1:
            count = max(self.n_wanted, len(self.columns))
            raise Unfittable(
                "few_rows",
                f"The equation has {count} coefficients, and needs more rows than that; {n} are complete. "
                "Choose fewer with --features, or let --select choose.",
                f"方程有 {count} 个系数，样本数须多于此数，而完整的行只有 {n} 行。"
                "请用 --features 减少特征，或用 --select 自动筛选。",
            )
        if len(self.columns) == 1 and not self.plan.question.select:
            raise Unfittable(
                "constant",
                "No feature varies in the complete rows.",
                "在完整的各行中，没有任何特征有变化。",
            )

    def refit(self, places: np.ndarray) -> Estimate:
        rows = self.rows
        return fit_by(self.method, self.X[places], rows.y[places], rows.units[places], self.parts)

    def held_out(self, train: np.ndarray, check: np.ndarray) -> tuple[Estimate, np.ndarray]:
        """A search for terms is repeated, so that its luck is not counted as skill."""
        if not self.plan.question.select:
            fit = self.refit(train)
            return fit, self.X[check] @ fit.values
        X = self.all_X[:, self._searched(train)]
        fit = fit_by(self.method, X[train], self.rows.y[train], self.rows.units[train])
        return fit, X[check] @ fit.values

    def predictor(self, values: np.ndarray, frame: pd.DataFrame | None = None) -> np.ndarray:
        return (self.X if frame is None else self.slopes(frame)) @ values

    def slopes(self, frame: pd.DataFrame) -> np.ndarray:
        return design_matrix(self.regressors, frame)

    def tests(self, fit: Estimate, spread: Spread, errors: Errors) -> list[TermTest]:
        tests = term_tests.term_tests(
            fit, spread, self.terms, self.regressors, errors == "classical"
        )
        # After a search, the terms that it passed over count among the tests.
        n_families = self.n_parts * (
            len(self.plan.terms) / max(len(tests), 1) if self.plan.question.select else 1
        )
        return term_tests.adjusted(tests, [self.trend, self.fixed_units], max(n_families, 1))

    def details(self, spread: Spread, errors: Errors) -> dict[str, Any]:
        fit = self.fit
        inflations = (
            {} if self.parts else term_tests.inflations(self.X, self.terms, self.regressors)
        )
        tests = self.tests(fit, spread, errors)
        used = {name for regressor in self.regressors for name in regressor.levels}
        return {
            "tests": [
                test.model_copy(update={"inflation": inflations.get(test.term, 1.0)})
                for test in tests
            ],
            "regressors": self.regressors,
            "baselines": {
                name: levels[0] for name, levels in sorted(self.levels.items()) if name in used
            },
            "cutpoints": [cut - fit.values[0] for cut in fit.cuts],
            "classes": [self.plan.outcome.classes[int(code)] for code in fit.classes],
            "overall": self._overall(spread) if errors == "classical" else None,
            "trend": self.trend,
            "widening": 1.0 if fit.family == "linear" else fit.dispersion**0.5,
            "fixed_units": self.fixed_units,
            "candidates": self.candidates if self.plan.question.select else [],
            "search": self.search_blocks() if self.plan.question.select else None,
            "parts": list(self.parts),
            "aliased": list(dict.fromkeys(self.aliased)),
            "settled": self.settled,
        }

    def _overall(self, spread: Spread) -> TermTest | None:
        """F for a linear equation, and the likelihood ratio for the others."""
        added = [self.trend, self.fixed_units]
        if any(added) or self.plan.question.select or self.is_exact:
            return None
        slopes = list(range(1, len(self.columns)))
        test = term_tests.joint_test("", self.fit, spread, slopes, [], is_classical=True)
        y = self.rows.y
        if self.fit.family == "linear":
            return test
        if self.fit.cuts:
            counts = np.unique(y, return_counts=True)[1]
            empty = float(counts @ np.log(counts / len(y)))
        else:
            empty = fit_by(self.method, self.X[:, :1], y, self.rows.units).log_likelihood
        chi2 = max(2 * (self.fit.log_likelihood - empty), 0) / self.fit.dispersion
        p = special.chdtrc(test.df, chi2)
        return TermTest(term="", df=test.df, df_error=None, statistic=chi2, p=p, p_adjusted=p)


def check_outcomes(frame: pd.DataFrame, plan: Plan) -> None:
    if len(frame) < 3:
        raise Unfittable(
            "few_rows",
            f"Only {len(frame)} rows have the target and every feature. Leave out the columns with many gaps.",
            f"目标和各特征都齐全的只有 {len(frame)} 行。请去掉缺失较多的列。",
        )
    if frame[plan.outcome.name].nunique() < 2:
        raise Unfittable(
            "constant",
            "The target does not vary in the complete rows.",
            "在完整的各行中，目标的取值没有变化。",
        )
