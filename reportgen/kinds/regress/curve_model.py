"""An equation that is a curve of a stated form, or the best of the usual shapes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from reportgen.kinds.regress.forms import Form, first_guesses, improved, usual_forms
from reportgen.kinds.regress.judging import Model
from reportgen.kinds.regress.methods import ERRORS, Unfittable, not_converged
from reportgen.kinds.regress.planning import Plan
from reportgen.kinds.regress.portable.curves import curve_estimate, curve_slopes
from reportgen.kinds.regress.portable.estimates import Estimate
from reportgen.kinds.regress.portable.uncertainty import Spread
from reportgen.kinds.regress.records import LEVEL, Curve, Errors, Shape, TermTest
from reportgen.kinds.regress.rows import rows_of
from reportgen.kinds.regress.term_model import check_outcomes
from reportgen.portable.thinning import thinned

STARTS_PER_PARAMETER = 10
N_DRAWN = 61
# So many shapes have more than two parameters, and each has its chance to win by luck.
WIDER_SHAPES = 3
MOST_POINTS = 400
# A turn that takes back less than this share of the curve's range does not change its course,
# unless it is more than the residuals' standard deviation.
SLIGHT_TURN = 0.05


def best_fit(form: Form, frame: pd.DataFrame, y: np.ndarray) -> Estimate | None:
    """The lowest minimum from several starts; None if a fit that did not converge went lower."""
    curve = form.on(frame)
    n_starts = STARTS_PER_PARAMETER * (len(form.parameters) - len(form.linear)) + 1
    fits = []
    for guess in first_guesses(form, frame, y, 1 if form.shape else n_starts):
        try:
            fits.append(curve_estimate(curve, y, improved(form, curve, guess, y)))
        except np.linalg.LinAlgError, ValueError:
            continue
    good = [fit for fit in fits if fit.has_converged]
    if not good:
        return None
    best = min(good, key=lambda fit: fit.dispersion)
    return (
        best
        if best.dispersion <= 1.01 * min(fit.dispersion for fit in fits) + 1e-20 * y.var()
        else None
    )


class CurveModel(Model):
    """Fits a form to some rows."""

    def __init__(self, by: str | None, frame: pd.DataFrame, plan: Plan) -> None:
        check_outcomes(frame, plan)
        super().__init__(by, rows_of(frame, plan), plan)
        self.method = "curve"
        y = self.rows.y
        forms = [plan.form] if plan.form else []
        if not plan.form and frame[plan.inputs[0]].nunique() > 1:
            forms = usual_forms(plan.inputs[0], frame[plan.inputs[0]].to_numpy(float))
        if not forms or len(forms[0].parameters) >= len(y):
            raise Unfittable(
                "few_rows",
                f"{len(y)} complete rows, or their few different values, are not enough for the curve.",
                f"完整的行只有 {len(y)} 行，或自变量的取值太少，不足以拟合曲线。",
            )
        self.tried = [(form, best_fit(form, frame, y)) for form in forms]
        self.form, self.fit = self._chosen()
        self.names = self.form.parameters

    def _chosen(self) -> tuple[Form, Estimate]:
        """The closest of the simplest shapes, unless one with more parameters is significantly closer."""
        fitted = [(form, fit) for form, fit in self.tried if fit is not None]
        if not fitted:
            raise not_converged()
        # Among fits that are exact, the first is the simplest.
        floor = 1e-20 * self.rows.y.var()
        fitted.sort(key=lambda pair: (len(pair[0].parameters), max(pair[1].dispersion, floor)))
        form, fit = fitted[0]
        for wider_form, wider in fitted:
            df = fit.df[0] - wider.df[0]
            if df > 0 and fit.dispersion > floor:
                f = (
                    (fit.dispersion * fit.df[0] - wider.dispersion * wider.df[0])
                    / df
                    / wider.dispersion
                )
                if special.fdtrc(df, wider.df[0], max(f, 0)) < LEVEL / WIDER_SHAPES:
                    form, fit = wider_form, wider
        return form, fit

    def refit(self, places: np.ndarray) -> Estimate:
        try:
            curve = self.form.on(self.rows.frame.iloc[places])
            return curve_estimate(curve, self.rows.y[places], self.fit.values)
        except (np.linalg.LinAlgError, ValueError) as error:
            raise not_converged() from error

    def held_out(self, train: np.ndarray, check: np.ndarray) -> tuple[Estimate, np.ndarray]:
        fit = self.refit(train)
        return fit, self.predictor(fit.values, self.rows.frame.iloc[check])

    def predictor(self, values: np.ndarray, frame: pd.DataFrame | None = None) -> np.ndarray:
        return self.form.on(self.rows.frame if frame is None else frame)(values)

    def slopes(self, frame: pd.DataFrame) -> np.ndarray:
        return curve_slopes(self.form.on(frame), self.fit.values)

    def tests(self, fit: Estimate, spread: Spread, errors: Errors) -> list[TermTest]:
        """The whole curve against a constant. Errors wider than the model's own shrink F alike."""
        n_parameters = len(self.names)
        # Under a constant, a parameter that is not linear is free to chase the noise. Among
        # shapes, the adjustment for their number covers that.
        is_counted = self.form.shape or len(self.form.linear) == n_parameters
        df = max(n_parameters - bool(is_counted), 1)
        n = len(fit.residuals)
        explained = self.rows.y.var() * n - fit.residuals @ fit.residuals
        own = ERRORS["classical"](fit, np.zeros(n))
        widening = max((np.diag(spread.covariance) / np.diag(own.covariance)).max(), 1)
        f = max(explained, 0) / df / fit.dispersion / widening
        p = special.fdtrc(df, spread.df.min(), f)
        adjusted = min(p * len(self.tried), 1)
        name = ", ".join(self.form.inputs)
        statistic = None if self.is_exact else f
        return [
            TermTest(
                term=name,
                df=df,
                df_error=spread.df.min(),
                statistic=statistic,
                p=p,
                p_adjusted=adjusted,
            )
        ]

    def details(self, spread: Spread, errors: Errors) -> dict[str, Any]:
        form = self.form
        y = self.rows.y
        facts: dict[str, Any] = {"shapes": []}
        for other, fit in self.tried if form.shape else ():
            r2 = fit and 1 - fit.residuals @ fit.residuals / (len(y) * y.var())
            sigma = fit and np.sqrt(fit.dispersion)
            numbers: dict[str, Any] = {"r2": r2, "sigma": sigma}
            facts["shapes"].append(
                Shape(name=str(other.shape), n_parameters=len(other.parameters), **numbers)
            )
        if len(form.inputs) == 1:
            facts |= self._drawing(form.inputs[0])
        curve = Curve(
            formula=form.formula,
            parameters=form.parameters,
            inputs=form.inputs,
            shape=form.shape,
            **facts,
        )
        return {"curve": curve}

    def _drawing(self, name: str) -> dict[str, Any]:
        """The points, the line through them, and its course."""
        x = self.rows.frame[name].to_numpy(float)
        points = list(map(tuple, thinned(np.column_stack([x, self.rows.y]), MOST_POINTS)))
        grid = np.linspace(x.min(), x.max(), 100 * (N_DRAWN - 1) + 1)
        line = self.predictor(self.fit.values, pd.DataFrame({name: grid}))
        if not np.isfinite(line).all():
            return {"points": points}
        step = 100 if len(x) < MOST_POINTS / 4 else 25
        facts: dict[str, Any] = {
            "points": points,
            "line": list(zip(grid[::step], line[::step], strict=True)),
        }
        slight = min(SLIGHT_TURN * np.ptp(line), np.sqrt(self.fit.dispersion))
        facts["course"] = "other"
        for sign, steady, turning in ((1, "rising", "peak"), (-1, "falling", "valley")):
            top = int((sign * line).argmax())
            if _rises(sign * line, slight):
                return facts | {"course": steady, "turn": None}
            if _rises(sign * line[: top + 1], slight) and _rises(sign * line[top:][::-1], slight):
                facts |= {"course": turning, "turn": (grid[top], line[top])}
        return facts


def _rises(line: np.ndarray, slight: float) -> bool:
    """Whether it ends clearly above its start, and never falls back by more than slightly."""
    return bool(
        line[-1] - line[0] > slight and (np.maximum.accumulate(line) - line).max() <= slight
    )
