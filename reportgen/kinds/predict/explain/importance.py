"""Ranks the features by permutation importance, and checks that against three other rankings."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from reportgen.kinds.predict.explain.associations import (
    Association,
    Cluster,
    associations,
    correlated_clusters,
)
from reportgen.kinds.predict.explain.permutation import permutation_losses
from reportgen.kinds.predict.explain.rules import SplitRows
from reportgen.kinds.predict.models.fitting import Fitted, Training, fit
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.spec import Params
from reportgen.kinds.predict.portable.encoding import Encoder
from reportgen.kinds.predict.records.cutoffs import CORRELATED
from reportgen.kinds.predict.records.importances import FeatureGroup, Importance, ImportanceChecks
from reportgen.portable.thinning import thinned
from reportgen.running.run import Run

REPEATS = 10
PERMUTED_ROWS = 2_000
LINEAR_ROWS = 5_000
RIDGE_PENALTY = 10.0
ELIMINATION_STEPS = 20
# Correlations are sought for this many leading features, and this many pairs are kept.
LEADING = 10
MOST_GROUPS = 5


@dataclass(frozen=True)
class FeatureRanking:
    """The features by importance, and how far other rankings agree."""

    importances: list[Importance]
    checks: ImportanceChecks
    losses: dict[int, float]
    """The positions of the features that the model uses, in order, each with its importance."""


class LinearRankings(NamedTuple):
    """Two rankings by linear models, with a value per feature. NaN is a feature without one."""

    weights: np.ndarray
    elimination_ranks: np.ndarray
    """1 for the feature that recursive elimination keeps longest."""


def rank_features(
    held_out: HeldOut, rows: SplitRows, trees: Fitted | None, encoder: Encoder | None, run: Run
) -> FeatureRanking:
    """`trees` is the model whose impurity importance is shown beside the others.

    `encoder` is the one learned from the training rows, if there is one yet.
    """
    problem = held_out.models[0].problem
    held_out = held_out.sample(PERMUTED_ROWS, problem.classifies)
    X, y = rows.training_sample()
    X = thinned(X, LINEAR_ROWS)
    y = thinned(y, LINEAR_ROWS)
    linear = run.start(_linear_rankings, problem, X, y, encoder)
    own = run.start(associations, problem, X, y)
    losses = _losses(problem, held_out, run)
    importances = _importances(problem, losses, trees, linear.result(), own.result())
    used = _used_losses(problem, importances)
    leading = [importance.feature for importance in importances[:LEADING]]
    checks = ImportanceChecks(
        n_rows=len(held_out.y),
        n_repeats=REPEATS,
        impurity_model=trees.name if trees else None,
        agreement=_agreement(importances, is_linear=_is_linear(held_out.models[0])),
        correlated=_correlated(problem, X, leading),
        groups=_groups(held_out, correlated_clusters(problem, X, y, list(used)), used, run),
        n_described=len(y),
    )
    return FeatureRanking(importances, checks, used)


def _groups(
    held_out: HeldOut, clusters: list[Cluster], losses: dict[int, float], run: Run
) -> list[FeatureGroup]:
    """The clusters of the leading features, each shuffled as one."""
    problem = held_out.models[0].problem
    clusters = sorted(clusters, key=lambda cluster: -sum(map(losses.__getitem__, cluster.columns)))
    clusters = clusters[:MOST_GROUPS]
    calls = [(problem, held_out, [cluster.columns], REPEATS) for cluster in clusters]
    groups = []
    for cluster, joint in zip(clusters, run.map(permutation_losses, calls), strict=True):
        groups.append(
            FeatureGroup(
                features=[problem.features[column].name for column in cluster.columns],
                correlation=cluster.correlation,
                permutation=joint.mean(),
                permutation_sd=joint.std(ddof=1),
                apart=sum(losses[column] for column in cluster.columns),
            )
        )
    return sorted(groups, key=lambda group: -group.permutation)


def _losses(problem: Problem, held_out: HeldOut, run: Run) -> np.ndarray:
    """(features, repeats). The features that any model uses are dealt out among the jobs."""
    used: set[int] = set()
    for model in held_out.models:
        used.update(model.used.tolist())
    columns = sorted(used)
    shares = [columns[job :: run.jobs] for job in range(min(run.jobs, len(columns)))]
    calls = [(problem, held_out, share, REPEATS) for share in shares]
    losses = np.zeros((len(problem.features), REPEATS))
    for share, found in zip(shares, run.map(permutation_losses, calls), strict=True):
        losses[share] = found
    return losses


def _importances(
    problem: Problem,
    losses: np.ndarray,
    trees: Fitted | None,
    linear: LinearRankings,
    own: list[Association],
) -> list[Importance]:
    """By permutation importance. Impurity breaks its ties, and the linear weights break those."""
    means = losses.mean(axis=1)
    sds = losses.std(axis=1, ddof=1)
    impurities = np.full(len(means), np.nan)
    if trees is not None:
        impurities = trees.encoder.per_feature(trees.core.feature_importances_)
    importances = []
    for column in np.lexsort((-linear.weights, -impurities, -means)):
        rank = linear.elimination_ranks[column]
        importances.append(
            Importance(
                feature=problem.features[column].name,
                permutation=means[column],
                permutation_sd=sds[column],
                impurity=_unless_nan(impurities[column]),
                linear=_unless_nan(linear.weights[column]),
                rfe_rank=None if np.isnan(rank) else int(rank),
                alone=own[column].alone,
                correlation=own[column].correlation,
                highest_level=own[column].highest_level,
            )
        )
    return importances


def _unless_nan(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _used_losses(problem: Problem, importances: list[Importance]) -> dict[int, float]:
    """A feature that the model never uses has no curve and no rank worth testing."""
    used = [importance for importance in importances if importance.permutation_sd > 0]
    if not used:
        used = importances[:1]
    names = [feature.name for feature in problem.features]
    return {names.index(importance.feature): importance.permutation for importance in used}


def _linear_rankings(
    problem: Problem, X: np.ndarray, y: np.ndarray, encoder: Encoder | None
) -> LinearRankings:
    weights = np.full(len(problem.features), np.nan)
    ranks = np.full(len(problem.features), np.nan)
    if np.ptp(y) == 0:
        return LinearRankings(weights, ranks)
    training = Training(X, y, encoder) if encoder else Training.of(problem, X, y)
    used = training.encoder.used
    scaled = StandardScaler().fit_transform(training.encoder.encode(X))
    params: Params = {"alpha": 1.0 if problem.classifies else RIDGE_PENALTY}
    coefficients = np.atleast_2d(fit("linear", params, problem, training).core.coef_)
    input_ranks = _elimination_order(problem, scaled, y)
    best_input_ranks = []
    for column in used:
        inputs = training.encoder.source == column
        # The SD of its share of the linear score: for a number, its standardised coefficient.
        weights[column] = (scaled[:, inputs] @ coefficients[:, inputs].T).std(axis=0).mean()
        best_input_ranks.append(input_ranks[inputs].min())
    order = np.lexsort((-weights[used], best_input_ranks))
    ranks[used] = np.argsort(order) + 1
    return LinearRankings(weights / problem.target_scale, ranks)


def _elimination_order(problem: Problem, scaled: np.ndarray, y: np.ndarray) -> np.ndarray:
    if scaled.shape[1] == 1:
        return np.ones(1)
    targets = np.eye(problem.n_outputs)[y] if problem.classifies else y * problem.target_scale
    step = max(scaled.shape[1] // ELIMINATION_STEPS, 1)
    elimination = RFE(Ridge(alpha=RIDGE_PENALTY), n_features_to_select=1, step=step)
    return elimination.fit(scaled, targets).ranking_


def rank_agreement(first: np.ndarray, second: np.ndarray) -> float | None:
    """Spearman's correlation; None unless both rankings tell three features apart."""
    pair = pd.DataFrame({"first": first, "second": second}).dropna()
    if pair.nunique().min() < 3:
        return None
    return float(pair.corr("spearman").iloc[0, 1])


def _is_linear(model: Fitted) -> bool:
    return hasattr(model.core, "coef_")


def _agreement(importances: list[Importance], is_linear: bool) -> dict[str, float]:
    """A linear model agrees with linear rankings by construction, which confirms nothing."""
    others = {"impurity": _values(importances, "impurity")}
    if not is_linear:
        others["linear"] = _values(importances, "linear")
        others["rfe"] = -_values(importances, "rfe_rank")
    permutation = _values(importances, "permutation")
    agreement = {}
    for name, values in others.items():
        correlation = rank_agreement(permutation, values)
        if correlation is not None:
            agreement[name] = correlation
    return agreement


def _values(importances: list[Importance], field: str) -> np.ndarray:
    """One field of every importance, with NaN for None."""
    return np.array([getattr(importance, field) for importance in importances], float)


def _correlated(
    problem: Problem, X: np.ndarray, leading: list[str]
) -> list[tuple[str, str, float]]:
    """Pairs of closely correlated numbers of which at least one leads the ranking."""
    numbers = {}
    for feature, x in zip(problem.features, X.T, strict=True):
        if feature.kind != "category":
            numbers[feature.name] = x
    ranks = pd.DataFrame(numbers).rank()
    ranks = ranks.loc[:, ranks.nunique() > 1]
    pairs = []
    for name in leading:
        if name not in ranks or ranks.shape[1] < 2:
            continue
        # Taking the column out keeps a pair from being found twice.
        leader = ranks.pop(name)
        with np.errstate(all="ignore"):
            correlations = ranks.corrwith(leader)
        for other, correlation in correlations.items():
            if abs(correlation) >= CORRELATED:
                pairs.append((name, other, correlation))
    pairs.sort(key=lambda pair: -abs(pair[2]))
    return pairs[:LEADING]
