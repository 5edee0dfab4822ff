"""The steps of a regression: fit each equation, judge it, compare the groups, and predict."""

import warnings
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import special

from reportgen.kinds.regress import predicting
from reportgen.kinds.regress.checks import overdispersion
from reportgen.kinds.regress.curve_model import CurveModel
from reportgen.kinds.regress.judging import Judged, Model, judge
from reportgen.kinds.regress.methods import Unfittable, not_converged
from reportgen.kinds.regress.planning import Plan
from reportgen.kinds.regress.records import Failure, GroupContrast, RegressAnswer
from reportgen.kinds.regress.settings import Family
from reportgen.kinds.regress.term_model import TermModel
from reportgen.portable.multiplicity import holm
from reportgen.preparing.answered import AnsweredRows

# Lenient, since a negative binomial fit of Poisson counts costs little.
OVERDISPERSED_P = 0.1


@dataclass
class Regression:
    """A question on its way to its answer."""

    plan: Plan
    family: Family
    family_reason: str
    equations: list[Judged] = field(default_factory=list)
    failures: dict[str | None, Unfittable] = field(default_factory=dict)

    @classmethod
    def of(cls, plan: Plan) -> Regression:
        """With its equations fitted. Refuses only if there is none at all."""
        regression = cls(plan, plan.outcome.family, plan.outcome.reason)
        # Whatever the libraries would warn of is found by the checks of each fit.
        with warnings.catch_warnings(action="ignore"):
            regression._fit()
        return regression

    def _fit(self) -> None:
        plan = self.plan
        models = self._models(self.family)
        dispersions = {}
        for model in models if self.family == "poisson" else ():
            assert model.X is not None
            dispersions[model.by] = overdispersion(model.fit, model.X, model.rows.y)
        is_overdispersed = any(p * len(models) < OVERDISPERSED_P for _, p in dispersions.values())
        if is_overdispersed and plan.question.family is None:
            self.family, self.family_reason = "negative_binomial", "overdispersed"
            models = self._models(self.family)
        for model in models:
            self._add(model, dispersions.get(model.by))
        if not self.equations:
            raise next(iter(self.failures.values()))
        if self._has_one_test:
            self._adjust_across_groups()

    @property
    def _has_one_test(self) -> bool:
        return bool(self.plan.question.curve) or len(self.plan.terms) == 1

    def _adjust_across_groups(self) -> None:
        """With one test in each equation, Holm's method can run across them all."""
        places = [
            (judged.equation.tests, at)
            for judged in self.equations
            for at, test in enumerate(judged.equation.tests)
            if test.term not in (judged.equation.trend, judged.equation.fixed_units)
        ]
        raised = holm([tests[at].p_adjusted for tests, at in places])
        for (tests, at), p in zip(places, raised, strict=True):
            tests[at] = tests[at].model_copy(update={"p_adjusted": p})

    def answer(self) -> RegressAnswer:
        """The record, with the predictions."""
        with warnings.catch_warnings(action="ignore"):
            return self._record()

    def _record(self) -> RegressAnswer:
        plan = self.plan
        examined = plan.examined
        rows = examined.prepared.labelled
        grouped = rows.dropna(subset=examined.by) if examined.by else rows
        fields = examined.shared_fields(plan.question)
        uses_rows = any(judged.equation.depends_on_time for judged in self.equations)
        return RegressAnswer(
            **fields,
            target=plan.outcome.name,
            family=self.family,
            family_reason=self.family_reason,
            classes=plan.outcome.classes,
            row_column=plan.row_column if uses_rows else None,
            n_incomplete=int(grouped[plan.inputs].isna().any(axis=1).sum()),
            is_selected=plan.question.select,
            coefficients=[item for judged in self.equations for item in judged.coefficients],
            equations=[judged.equation for judged in self.equations],
            failures=[
                Failure(by=str(by), reason=error.reason) for by, error in self.failures.items()
            ],
            contrasts=self._contrasts(),
            predictions=predicting.forecasts(self.equations, plan, fields["data"])
            if plan.unlabelled
            else None,
            prediction_preparation=plan.unlabelled.record if plan.unlabelled else None,
        )

    def _models(self, family: Family) -> list[Model]:
        parts = self.plan.parts()
        n_parts = 1 if self._has_one_test else len(parts)
        models: list[Model] = []
        self.failures = {}
        for by, frame in parts:
            try:
                if self.plan.question.curve:
                    models.append(CurveModel(by, frame, self.plan))
                else:
                    models.append(TermModel(by, frame, self.plan, family, n_parts))
            except Unfittable as error:
                self.failures[by] = error
        return models

    def _add(self, model: Model, dispersion: tuple[float, float] | None) -> None:
        try:
            judged = judge(model)
        except np.linalg.LinAlgError:
            self.failures[model.by] = not_converged()
            return
        if dispersion is not None:
            found = {"dispersion": dispersion[0], "overdispersion_p": dispersion[1]}
            checks = judged.equation.checks.model_copy(update=found)
            judged = replace(judged, equation=judged.equation.model_copy(update={"checks": checks}))
        self.equations.append(judged)

    def _contrasts(self) -> list[GroupContrast]:
        """Welch's test of each coefficient, if the groups are independent and their equations alike."""
        equations = self.equations
        shapes = {judged.equation.curve and judged.equation.curve.shape for judged in equations}
        is_exact = any(judged.equation.is_exact for judged in equations)
        if (
            len(equations) < 2
            or len(shapes) > 1
            or is_exact
            or self.plan.examined.has_crossing_subjects
        ):
            return []
        names = _comparable(equations)
        places = [list(map(judged.model.names.index, names)) for judged in equations]
        pairs = list(zip(equations, places, strict=True))
        values = np.array([judged.model.fit.values[own] for judged, own in pairs])
        weights = 1 / np.array([np.diag(judged.spread.covariance)[own] for judged, own in pairs])
        shares = weights / weights.sum(axis=0)
        q = (weights * (values - (shares * values).sum(axis=0)) ** 2).sum(axis=0)
        k = len(equations)
        df = np.array([judged.spread.df[own] for judged, own in pairs]).clip(max=1e9)
        unrest = ((1 - shares) ** 2 / df).sum(axis=0)
        f = q / (k - 1) / (1 + 2 * (k - 2) * unrest / (k**2 - 1))
        p = special.fdtrc(k - 1, (k**2 - 1) / (3 * unrest), f)
        found = []
        for name, statistic, raw, raised in zip(names, f, p, holm(list(p)), strict=True):
            found.append(GroupContrast(term=name, statistic=statistic, p=raw, p_adjusted=raised))
        return sorted(found, key=lambda item: item.p)

    def rows(self, answer: RegressAnswer) -> AnsweredRows:
        """The answer for each row, for later questions."""
        plan = self.plan
        with warnings.catch_warnings(action="ignore"):
            known = predicting.for_own_rows(self.equations, plan)
        new = None
        if answer.predictions:
            new = pd.DataFrame(answer.predictions.columns)[list(known)].infer_objects()
        inputs = [*plan.inputs, plan.outcome.name]
        return AnsweredRows(
            plan.examined.prepared, answer.data, inputs, known, plan.unlabelled, new
        )


def _comparable(equations: list[Judged]) -> list[str]:
    """The coefficients that every equation has, and that mean the same in all of them."""
    first = equations[0].equation
    if first.curve:
        return first.curve.parameters
    unlike = set()
    for judged in equations:
        baselines = judged.equation.baselines
        unlike |= {name for name, level in first.baselines.items() if baselines.get(name) != level}
    # A number's own slope is that of the first level of any category that it is multiplied by.
    for regressor in first.regressors:
        if unlike & set(regressor.levels):
            unlike |= set(regressor.inputs)
    names = [item.name for item in first.regressors if not unlike & set(item.inputs)]
    return [name for name in names if all(name in judged.model.names for judged in equations)]
