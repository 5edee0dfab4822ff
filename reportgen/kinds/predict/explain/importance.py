"""Ranks the features by permutation importance, and checks that against three other rankings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from reportgen.kinds.predict.explain.permutation import permutation_losses
from reportgen.kinds.predict.explain.rules import SplitRows
from reportgen.kinds.predict.models.fitting import Fitted, Training, fit
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.encoding import Encoder
from reportgen.kinds.predict.records.cutoffs import CORRELATED
from reportgen.kinds.predict.records.explanations import Importance, ImportanceChecks
from reportgen.portable.thinning import thinned
from reportgen.running.run import Run

REPEATS, PERMUTED_ROWS, LINEAR_ROWS = 10, 2_000, 5_000
LEADING = 10


@dataclass(frozen=True)
class FeatureRanking:
    """The features by importance, and how far other rankings agree."""

    importances: list[Importance]
    checks: ImportanceChecks
    losses: dict[int, float]
    """The positions of the features that the model uses, in order, each with its importance."""


def rank_features(
    held_out: HeldOut, rows: SplitRows, trees: Fitted | None, encoder: Encoder | None, run: Run
) -> FeatureRanking:
    """`trees` is the model whose impurity importance is shown beside the others.

    `encoder` is the one learned from the training rows, if there is one yet.
    """
    problem = held_out.models[0].problem
    held_out = held_out.sample(PERMUTED_ROWS, problem.classifies)
    X, y = (thinned(part, LINEAR_ROWS) for part in rows.training_sample())
    checks = run.start(_linear_rankings, problem, X, y, encoder)
    used = sorted({int(at) for model in held_out.models for at in model.used})
    shares = [own for at in range(run.jobs) if (own := used[at :: run.jobs])]
    calls = [(problem, held_out, own, REPEATS) for own in shares]
    losses = np.zeros((len(problem.features), REPEATS))
    for own, found in zip(shares, run.map(permutation_losses, calls), strict=True):
        losses[own] = found
    table = pd.DataFrame(checks.result(), index=[feature.name for feature in problem.features])
    table["permutation"], table["permutation_sd"] = losses.mean(axis=1), losses.std(axis=1, ddof=1)
    if trees is not None:
        table["impurity"] = trees.encoder.per_feature(trees.core.feature_importances_)
    table = table.sort_values(
        [key for key in ("permutation", "impurity", "linear") if key in table],
        ascending=False,
        kind="stable",
    )
    records: Any = table.astype(object).where(table.notna(), None).to_dict("index")
    importances = [Importance(feature=name, **row) for name, row in records.items()]
    agreement = ImportanceChecks(
        n_rows=len(held_out.y),
        n_repeats=REPEATS,
        impurity_model=trees.name if trees else None,
        agreement=_agreement(table, is_linear=_is_linear(held_out.models[0])),
        correlated=_correlated(problem, X, list(table.index[:LEADING])),
    )
    # A feature that the model never uses has no curve and no rank worth testing.
    names = [feature.name for feature in problem.features]
    varying = [importance for importance in importances if importance.permutation_sd]
    by_position = {}
    for importance in varying or importances[:1]:
        by_position[names.index(importance.feature)] = importance.permutation
    return FeatureRanking(importances, agreement, by_position)


def _linear_rankings(
    problem: Problem, X: np.ndarray, y: np.ndarray, encoder: Encoder | None
) -> dict[str, np.ndarray]:
    if np.ptp(y) == 0:
        return {}
    training = Training(X, y, encoder) if encoder else Training.of(problem, X, y)
    source, used = training.encoder.source, training.encoder.used
    scaled = StandardScaler().fit_transform(training.encoder.encode(X))
    params: Any = {"C": 1.0} if problem.classifies else {"alpha": 10.0}
    weights = np.atleast_2d(fit("linear", params, problem, training).core.coef_)
    linear, rank = np.full((2, len(problem.features)), np.nan)
    # The SD of a feature's share of the linear score: for a number, its standardised coefficient.
    for at in used:
        linear[at] = (scaled[:, source == at] @ weights[:, source == at].T).std(axis=0).mean()
    survived = _elimination_order(problem, scaled, y)
    best = np.array([survived[source == at].min() for at in used])
    rank[used] = np.argsort(np.lexsort((-linear[used], best))) + 1
    return {"linear": linear / problem.target_scale, "rfe_rank": rank}


def _elimination_order(problem: Problem, scaled: np.ndarray, y: np.ndarray) -> np.ndarray:
    if scaled.shape[1] == 1:
        return np.ones(1)
    targets = np.eye(problem.n_outputs)[y] if problem.classifies else y * problem.target_scale
    step = max(scaled.shape[1] // 20, 1)
    return RFE(Ridge(alpha=10.0), n_features_to_select=1, step=step).fit(scaled, targets).ranking_


def rank_agreement(first: np.ndarray, second: np.ndarray) -> float | None:
    """Spearman's correlation; None unless both rankings tell three features apart."""
    pair = pd.DataFrame({"first": first, "second": second}).dropna()
    if pair.nunique().min() < 3:
        return None
    return float(pair.corr("spearman").iloc[0, 1])


def _is_linear(model: Fitted) -> bool:
    return hasattr(model.core, "coef_")


def _agreement(table: pd.DataFrame, is_linear: bool) -> dict[str, float]:
    """A linear model agrees with linear rankings by construction, which confirms nothing."""
    found = {
        key.removesuffix("_rank"): rank_agreement(table["permutation"], sign * table[key])
        for key, sign in (("impurity", 1), ("linear", 1), ("rfe_rank", -1))
        if key in table and not (is_linear and key != "impurity")
    }
    return {key: value for key, value in found.items() if value is not None}


def _correlated(
    problem: Problem, X: np.ndarray, leading: list[str]
) -> list[tuple[str, str, float]]:
    """Pairs of closely correlated numbers of which at least one leads the ranking."""
    numbers = {f.name: X[:, at] for at, f in enumerate(problem.features) if f.kind != "category"}
    ranks, pairs = pd.DataFrame(numbers).rank(), []
    ranks = ranks.loc[:, ranks.nunique() > 1]
    for name in [name for name in leading if name in ranks]:
        own = ranks.pop(name)
        with np.errstate(all="ignore"):
            related = ranks.corrwith(own) if ranks.shape[1] else pd.Series(dtype=float)
        pairs += [
            (name, other, value) for other, value in related.items() if abs(value) >= CORRELATED
        ]
    return sorted(pairs, key=lambda pair: -abs(pair[2]))[:LEADING]
