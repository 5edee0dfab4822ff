"""The equations' answers for rows to predict, and for later questions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special, stats

from reportgen.kinds.regress.judging import Judged
from reportgen.kinds.regress.planning import Plan
from reportgen.kinds.regress.portable.estimates import Estimate
from reportgen.kinds.regress.records import LEVEL, Forecasts
from reportgen.portable.columns import as_labels, column_type
from reportgen.portable.text import match_key
from reportgen.preparing.unlabelled import identifiers
from reportgen.results.data import TableFacts

# The ends of a 90% interval.
ENDS = np.array([0.05, 0.95])
# From so many rows on, the residuals' own quantiles can stand in for the normal ones.
MANY_ROWS = 100


def answer_columns(fit: Estimate, linear: np.ndarray, plan: Plan) -> dict[str, np.ndarray]:
    """`prediction` and, for classes, each one's probability."""
    classes = plan.outcome.classes
    expected = fit.from_predictor(linear)
    if not classes:
        return {"prediction": expected}
    chances = np.zeros((len(linear), len(classes)))
    if fit.cuts:
        chances[:, np.array(fit.classes, int)] = fit.chances(linear)
    else:
        chances = np.column_stack([1 - expected, expected])
        expected = expected >= 0.5
    columns = {"prediction": np.array(classes, object)[expected.astype(int)]}
    return columns | {
        f"p_{label}": column.round(6) for label, column in zip(classes, chances.T, strict=True)
    }


def interval(judged: Judged, linear: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """The lower and the upper ends for new cases, with the coefficients' own uncertainty."""
    fit = judged.model.fit
    doubt = ((slopes @ judged.spread.covariance) * slopes).sum(axis=1).clip(0)
    if fit.family != "linear":
        alpha = fit.extras.get("alpha", 0)
        means = fit.from_predictor(linear)
        size = 1 / np.clip((1 + alpha) * np.exp(doubt.clip(max=20)) - 1, 1e-9, None)
        excess = (judged.equation.checks.dispersion or 1) - 1 if fit.family == "poisson" else 0
        if excess > 0:
            size = 1 / (1 / size + excess / means)
        return stats.nbinom.ppf(ENDS[:, None], size, size / (size + means))
    y = judged.model.rows.y
    fitted = judged.model.predictor(fit.values)
    residuals = y - fitted
    checks = judged.equation.checks
    is_irregular = min(checks.normality_p or 1, checks.equal_variance_p or 1) < LEVEL
    if len(y) < MANY_ROWS or not is_irregular:
        variance = fit.dispersion + fit.extras.get("subject_sd", 0) ** 2
        if "rho" in fit.extras:
            variance = max(variance, residuals.var())
        return linear + special.stdtrit(fit.df.min(), ENDS)[:, None] * np.sqrt(variance + doubt)
    # The spread is read off the fitted values, in five bands, and the shape off the residuals.
    bands = np.array_split(np.argsort(fitted), 5)
    middles = [fitted[band].mean() for band in bands]
    spreads = [max(np.sqrt((residuals[band] ** 2).mean()), 1e-150) for band in bands]
    ends = np.quantile(residuals / np.interp(fitted, middles, spreads), ENDS)
    return linear + ends[:, None] * np.sqrt(np.interp(linear, middles, spreads) ** 2 + doubt)


@dataclass(frozen=True)
class Answers:
    """The columns for some rows, and which rows were not like the fitted ones."""

    columns: pd.DataFrame
    n_filled: int
    n_outside: int


def answers_for(frame: pd.DataFrame, equations: list[Judged], plan: Plan) -> Answers:
    """A row gets the equation of its value of `by`, and no answer if that has none."""
    frame = frame.reset_index(drop=True)
    parts = []
    n_filled = n_outside = 0
    for judged in equations:
        model = judged.model
        rows = frame
        if plan.examined.by:
            keys = as_labels(frame[plan.examined.by]).map(match_key, na_action="ignore")
            rows = frame[keys == match_key(str(model.by))]
        filled, is_filled, is_outside = _like_fitted(rows, judged)
        linear = model.predictor(model.fit.values, filled)
        columns = pd.DataFrame(answer_columns(model.fit, linear, plan), rows.index)
        if not plan.outcome.classes:
            columns["lower"], columns["upper"] = interval(judged, linear, model.slopes(filled))
        is_settled = _settle(columns, rows, judged)
        parts.append(columns[np.isfinite(linear) | is_settled])
        n_filled += int((is_filled & ~is_settled).sum())
        n_outside += int(is_outside.sum())
    return Answers(pd.concat(parts).reindex(frame.index), n_filled, n_outside)


def _like_fitted(rows: pd.DataFrame, judged: Judged) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """A gap or an unknown level becomes the fitted rows' median or commonest level."""
    equation = judged.equation
    known = judged.model.rows.frame
    names = [name for regressor in equation.regressors for name in regressor.inputs]
    names += equation.curve.inputs if equation.curve else []
    filled = {}
    is_filled = np.zeros(len(rows), bool)
    is_outside = np.zeros(len(rows), bool)
    for name in dict.fromkeys(names):
        column = rows[name] if name in rows else known[name].iloc[:0].reindex(rows.index)
        if column_type(known[name]) == "category" or name in equation.baselines:
            levels = as_labels(known[name])
            spellings = {match_key(level): level for level in levels.unique()}
            column = as_labels(column)
            column = column.where(
                column.isin(levels), column.map(match_key, na_action="ignore").map(spellings)
            )
            typical = levels.mode().iloc[0]
        else:
            typical = known[name].median()
            is_outside |= ((column < known[name].min()) | (column > known[name].max())).to_numpy()
        is_filled |= column.isna().to_numpy()
        filled[name] = column.fillna(typical)
    return pd.DataFrame(filled, rows.index), is_filled, is_outside


def _settle(columns: pd.DataFrame, rows: pd.DataFrame, judged: Judged) -> np.ndarray:
    """A level that always had one outcome gets it, but without a probability or an interval."""
    classes = judged.model.plan.outcome.classes
    is_settled = np.zeros(len(rows), bool)
    for item in reversed(judged.equation.settled):
        has_level = (as_labels(rows[item.column]) == item.level).to_numpy()
        columns.loc[has_level] = np.nan
        columns.loc[has_level, "prediction"] = (
            classes[int(item.outcome)] if classes else item.outcome
        )
        is_settled |= has_level
    return is_settled


def forecasts(equations: list[Judged], plan: Plan, facts: TableFacts) -> Forecasts:
    """For the question's rows to predict."""
    unlabelled = plan.unlabelled
    assert unlabelled is not None
    frame = plan.with_positions(unlabelled.frame, is_new=unlabelled.record is not None)
    answers = answers_for(frame, equations, plan)
    columns = answers.columns.replace([np.inf, -np.inf], np.nan)
    return Forecasts(
        identifiers=identifiers(unlabelled, facts),
        columns=columns.astype(object).where(columns.notna(), None).to_dict("list"),
        n_filled=answers.n_filled,
        n_outside=answers.n_outside,
        coverage=None if plan.outcome.classes else _coverage(equations),
    )


def _coverage(equations: list[Judged]) -> float | None:
    held = []
    for judged in equations:
        rows = judged.model.rows
        for check, _, linear in judged.held_out:
            lower, upper = interval(judged, linear, judged.model.slopes(rows.frame.iloc[check]))
            held += ((lower <= rows.y[check]) & (rows.y[check] <= upper)).tolist()
    return float(np.mean(held)) if held else None


def for_own_rows(equations: list[Judged], plan: Plan) -> pd.DataFrame:
    """Fitted rows get their cross-validated answers, and rows that no fit used the equation's."""
    frame = plan.examined.prepared.frame
    parts = []
    for judged in equations:
        for check, fit, linear in judged.held_out:
            parts.append(
                pd.DataFrame(
                    answer_columns(fit, linear, plan), judged.model.rows.frame.index[check]
                )
            )
    fitted = np.concatenate([judged.model.rows.frame.index for judged in equations])
    others = frame.drop(fitted)
    if plan.unlabelled and plan.unlabelled.record is None:
        others = others.drop(plan.unlabelled.frame.index)
    answers = answers_for(plan.with_positions(others), equations, plan).columns.set_axis(
        others.index
    )
    parts.append(answers.drop(columns=["lower", "upper"], errors="ignore"))
    return pd.concat([part for part in parts if len(part)] or parts).infer_objects()
