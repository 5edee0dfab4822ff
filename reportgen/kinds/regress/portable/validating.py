"""Cross-validation, the scores of a fit, and the choice of terms that it must repeat."""

from collections.abc import Callable

import numpy as np
from scipy import stats

from reportgen.kinds.regress.portable.estimates import Estimate


def five_folds(units: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The rows to fit on and to check on. A unit's rows stay together."""
    distinct, codes = np.unique(units, return_inverse=True)
    folds = np.random.default_rng(42).permutation(len(distinct))[codes] % 5
    return [
        (np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in np.unique(folds)
    ]


def forward_folds(moments: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """The later half of the time in five stretches, each predicted from all that came before."""
    distinct = np.unique(moments)
    stretches = [part for part in np.array_split(distinct[len(distinct) // 2 :], 5) if len(part)]
    return [
        (np.flatnonzero(moments < part[0]), np.flatnonzero(np.isin(moments, part)))
        for part in stretches
    ]


def fit_scores(family: str, actual: np.ndarray, expected: np.ndarray) -> dict[str, float]:
    """Two measures of how close the expected values are. The first is the main one."""
    errors = actual - expected
    if family == "logistic":
        n_yes, n_no = actual.sum(), (1 - actual).sum()
        rank_sum = stats.rankdata(expected)[actual == 1].sum()
        auc = (rank_sum - n_yes * (n_yes + 1) / 2) / (n_yes * n_no)
        return {"roc_auc": auc, "accuracy": np.mean((expected >= 0.5) == actual)}
    if family == "ordinal":
        return {"accuracy": np.mean(errors == 0), "mae": np.abs(errors).mean()}
    r2 = 1 - (errors**2).mean() / actual.var()
    if family == "linear":
        return {"r2": r2, "rmse": np.sqrt((errors**2).mean())}
    return {"r2": r2, "mae": np.abs(errors).mean()}


def selected_columns(
    fit_on: Callable[[list[int]], Estimate], X: np.ndarray, blocks: list[list[int]], kept: list[int]
) -> list[int]:
    """Adds the block of columns that best fits the residuals, while the extended BIC improves."""
    price = np.log(len(X)) + 2 * np.log(max(len(blocks), 1))
    fit = fit_on(kept)
    blocks = list(blocks)
    while blocks:
        known, _ = np.linalg.qr(X[:, kept])
        rest = X - known @ (known.T @ X)
        rest[:, np.linalg.norm(rest, axis=0) < 1e-9 * np.linalg.norm(X, axis=0)] = 0
        explained = [
            rest[:, block] @ np.linalg.lstsq(rest[:, block], fit.residuals)[0] for block in blocks
        ]
        gains = [part @ part / fit.residuals.var() for part in explained]
        best = blocks.pop(int(np.argmax(gains - price * np.array(list(map(len, blocks))))))
        if len(kept) + len(best) > len(X) / 2:
            break
        wider = fit_on(kept + best)
        if 2 * (wider.log_likelihood - fit.log_likelihood) <= price * len(best):
            break
        fit, kept = wider, kept + best
    return sorted(kept)
