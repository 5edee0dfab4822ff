"""The equations, for a later question that searches their inputs."""

from functools import partial

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.kinds.regress.judging import Judged
from reportgen.kinds.regress.planning import Plan
from reportgen.kinds.regress.records import RegressAnswer
from reportgen.portable.columns import as_labels
from reportgen.preparing.row_models import N_VERSIONS, RowModel


def row_model(equations: list[Judged], plan: Plan, answer: RegressAnswer) -> RowModel:
    """Its other versions have coefficients that are drawn from their uncertainty."""
    if answer.family == "ordinal" or answer.row_column:
        raise refusal(
            f"The equation of “{answer.target}” is ordinal, or rests on the order of the rows. "
            'To optimize it, set family = "linear" and time = "none".',
            f'“{answer.target}”的方程是有序回归或依赖行的次序。若要优化，请设置 family = "linear"、time = "none"。',
        )
    rng = np.random.default_rng(0)
    versions = []
    for _ in range(N_VERSIONS):
        shifts = [_drawn_shift(judged.spread.covariance, rng) for judged in equations]
        versions.append(partial(_predict, equations, answer.by, shifts))
    inputs = [*plan.inputs, *filter(None, [answer.by])]
    for equation in answer.equations:
        inputs += [name for regressor in equation.regressors for name in regressor.inputs]
    errors = [item.validated.get("rmse", item.sigma) for item in answer.equations]
    known = [error for error in errors if error is not None]
    return RowModel(
        prepared=plan.examined.prepared,
        facts=answer.data,
        inputs=list(dict.fromkeys(inputs)),
        predict=partial(_predict, equations, answer.by, None),
        versions=list(versions),
        is_sound=answer.finding("no_term_shown") is None,
        is_weak=answer.finding("predicts_poorly") is not None,
        error=float(np.sqrt(np.mean(np.square(known)))) if known else None,
        positive=answer.classes[-1] if answer.classes else None,
    )


def _drawn_shift(covariance: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    errors = np.sqrt(np.diag(covariance)).clip(1e-150)
    sizes, directions = np.linalg.eigh(covariance / np.outer(errors, errors))
    return errors * (directions @ (np.sqrt(sizes.clip(0)) * rng.normal(size=len(sizes))))


def _predict(
    equations: list[Judged], by: str | None, shifts: list[np.ndarray] | None, rows: pd.DataFrame
) -> np.ndarray:
    """NaN where no equation applies."""
    values = np.full(len(rows), np.nan)
    labels = as_labels(rows[by]) if by else None
    for place, judged in enumerate(equations):
        model = judged.model
        is_own = (
            np.ones(len(rows), bool) if labels is None else (labels == model.by).to_numpy().copy()
        )
        for item in judged.equation.settled:
            is_own &= (as_labels(rows[item.column]) != item.level).to_numpy()
        own = rows[is_own]
        linear = model.predictor(model.fit.values, own)
        if shifts:
            linear = linear + model.slopes(own) @ shifts[place]
        values[is_own] = model.fit.from_predictor(linear)
    return values
