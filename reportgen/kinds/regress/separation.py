"""Finds outcomes that the terms settle completely, for which no finite coefficient exists."""

import numpy as np
import pandas as pd
from scipy import optimize

from reportgen.errors import quoted
from reportgen.kinds.regress.methods import Unfittable
from reportgen.kinds.regress.planning import Plan
from reportgen.kinds.regress.portable.estimates import Estimate
from reportgen.kinds.regress.records import Regressor, Settled
from reportgen.portable.columns import as_labels

# Log-odds this far out may come from a coefficient that is running away.
FAR_OUT = 12
# In the fit's own parameters, whose columns have size one.
RUNAWAY_ERROR = 300


def without_settled(frame: pd.DataFrame, plan: Plan) -> tuple[pd.DataFrame, list[Settled]]:
    """Sets aside each level of a category, or of a 0/1 column, whose rows all have one extreme outcome."""
    family = plan.outcome.family
    settled: list[Settled] = []
    if family == "linear":
        return frame, settled
    names: list[str] = []
    for term in plan.terms:
        is_flag = term.name in frame and frame[term.name].nunique() == 2
        names += [term.name] if is_flag else term.categories
    while len(frame):
        y = pd.Series(plan.outcome.values(frame))
        extremes = [y.min(), y.max()] if plan.outcome.classes else [0]
        found = _first_settled(frame, y, list(dict.fromkeys(names)), extremes, plan)
        if found is None:
            break
        settled.append(found)
        frame = frame[as_labels(frame[found.column]) != found.level]
        if frame[plan.outcome.name].nunique() < 2:
            raise _separated(list(dict.fromkeys(item.column for item in settled)))
    return frame, settled


def _first_settled(
    frame: pd.DataFrame, y: pd.Series, names: list[str], extremes: list[float], plan: Plan
) -> Settled | None:
    for name in names:
        groups = y.groupby(as_labels(frame[name]).to_numpy()).agg(["min", "max", "size"])
        for level, (low, high, size) in groups.iterrows():
            if len(groups) > 1 and low == high and low in extremes:
                count = size
                if plan.examined.group:
                    count = frame.loc[
                        as_labels(frame[name]) == level, plan.examined.group
                    ].nunique()
                n_tries = len(groups) * len(extremes) * len(plan.terms)
                p = min((y == low).mean() ** max(count, 1) * n_tries, 1)
                return Settled(
                    column=name, level=level, outcome=low, n_rows=int(size), p_adjusted=p
                )
    return None


def check_separation(
    fit: Estimate, X: np.ndarray, y: np.ndarray, regressors: list[Regressor]
) -> None:
    """Refuse a logistic fit whose classes a boundary parts without error."""
    if fit.family != "logistic" or (fit.has_converged and np.abs(X @ fit.values).max() < FAR_OUT):
        return
    scaled = np.column_stack([X[:, 0], (X - X.mean(axis=0))[:, 1:] / X.std(axis=0)[1:]])
    sides = scaled * (2 * y - 1)[:, None]
    if not _is_separable(sides):
        return
    alone = [item.term for at, item in enumerate(regressors, 1) if _parts_alone(X[:, at], y)]
    raise _separated(list(dict.fromkeys(alone or [item.term for item in regressors])))


def _is_separable(sides: np.ndarray) -> bool:
    """Whether some direction has no row on its wrong side, and some on the right one."""
    result = optimize.linprog(-sides.sum(axis=0), -sides, np.zeros(len(sides)), bounds=(-1, 1))
    return bool(result.success and -result.fun > 1e-6)


def _parts_alone(column: np.ndarray, y: np.ndarray) -> bool:
    no, yes = column[y == 0], column[y == 1]
    return bool(no.max() <= yes.min() or yes.max() <= no.min())


def _separated(terms: list[str]) -> Unfittable:
    return Unfittable(
        "separated",
        f"The outcomes are parted without error by {quoted(terms)} (perfect separation), so no finite "
        "coefficients exist. The kind predict gives the rule, and relate tests it. For an equation, use fewer terms.",
        f"{quoted(terms)} 可以毫无差错地分开各种结果（完全分离），系数不存在有限的估计。"
        "可用 predict 类型得到判别规则、用 relate 类型作检验；若仍需方程，请减少项数。",
    )


def has_run_away(fit: Estimate) -> bool:
    """Whether a likelihood is flat in some direction, as it is when a coefficient has no end."""
    if fit.family == "linear":
        return False
    smallest = np.linalg.svd(fit.roots, compute_uv=False)[-1]
    return bool(smallest < 1 / RUNAWAY_ERROR)
