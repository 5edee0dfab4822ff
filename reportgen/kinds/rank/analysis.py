"""The steps of a ranking: weight, score, check against other weights, and grade."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from reportgen.kinds.rank.planning import Plan
from reportgen.kinds.rank.portable import weighting
from reportgen.kinds.rank.portable.scoring import (
    closeness,
    min_max,
    rank_ranges,
    ranks_of,
    unit_length,
)
from reportgen.kinds.rank.records import (
    EXTREME_SPANS,
    LEAST_COMPARED_ROWS,
    MOST_COMPARED_CLASSES,
    TWIN_CORRELATION,
    USUAL_TOP,
    Check,
    GradeBand,
    Obstacle,
    Place,
    RankAnswer,
    Ranking,
    Standing,
    Twins,
    Validation,
)
from reportgen.portable.columns import as_labels, column_type, numbers_of
from reportgen.reading.names import natural_key

WEIGHTINGS = {
    "entropy": weighting.entropy_weights,
    "critic": weighting.critic_weights,
    "equal": weighting.equal_weights,
    "pca": weighting.pca_weights,
}
CHECKING = ("entropy", "critic", "equal")
# The weights are moved so often; less often where that would rank more rows than this in all.
DRAWS = 1_000
LEAST_DRAWS = 40
MOST_DRAWN_RANKS = 4_000_000
MOST_TWINS = 5
# With fewer rows, indicators are correlated by chance.
LEAST_TWIN_ROWS = 8


@dataclass(frozen=True)
class Scorer:
    """One group's indicators that vary, in the order of their names."""

    plan: Plan
    turned: pd.DataFrame

    @property
    def normalised(self) -> np.ndarray:
        """What TOPSIS measures its distances in."""
        normalise = min_max if self.plan.question.normalize == "minmax" else unit_length
        return normalise(self.turned.to_numpy())

    def weights(self, name: str) -> np.ndarray:
        """By this weighting; the team's own are scaled to the indicators that are left."""
        if name in WEIGHTINGS:
            return WEIGHTINGS[name](min_max(self.turned.to_numpy()))
        stated = np.array([self.plan.weights[column] for column in self.turned])
        return stated / stated.sum()

    def scores(self, name: str) -> np.ndarray:
        """Every row's, under this weighting."""
        return closeness(self.normalised, self.weights(name))[0]

    def by_indicator(self, values: np.ndarray) -> dict[str, float]:
        """In the study's order, with 0 for an indicator that is left out."""
        found = dict(zip(self.turned, values.tolist(), strict=True))
        return {name: found.get(name, 0.0) for name in self.plan.better}


def analyse(plan: Plan) -> RankAnswer:
    """Each value of `by` is weighted and ranked on its own."""
    question, items = plan.question, plan.items
    name: Any = question.weights
    if plan.weights:
        name = "ahp" if plan.consistency else "own"
    rankings = [_ranking(plan, by, name) for by in plan.turned]
    return RankAnswer(
        **items.shared_fields(question),
        better=plan.better,
        scales=plan.scales,
        weighting=name,
        weights={} if items.examined.by else rankings[0].weights,
        stated_weights=plan.weights,
        consistency=plan.consistency,
        normalize=question.normalize,
        is_top_stated=question.top is not None,
        cuts=question.cuts,
        seed=question.seed,
        rankings=rankings,
    )


def _ranking(plan: Plan, by: str | None, name: str) -> Ranking:
    turned, raw = plan.turned[by], plan.raw[by]
    scorer = Scorer(plan, turned)
    z, weights = scorer.normalised, scorer.weights(name)
    scores, from_best, from_worst = closeness(z, weights)
    ranks = ranks_of(scores)
    positions = plan.items.frame.index.get_indexer(turned.index)
    n_top = min(plan.question.top or min(USUAL_TOP, len(ranks) - 1), len(ranks))
    n_draws = int(np.clip(MOST_DRAWN_RANKS // len(ranks), LEAST_DRAWS, DRAWS))
    low, high = rank_ranges(z, weights, n_draws, plan.question.seed)
    low, high = np.minimum(low, ranks), np.maximum(high, ranks)

    twins = _twins(turned, list(plan.better))
    others = _other_scores(scorer, name, twins)
    checks = []
    is_steady = high <= n_top
    for fields, other_scores in others:
        other = ranks_of(other_scores)
        is_steady &= other <= n_top
        kept = ((other <= n_top) & (ranks <= n_top)).sum()
        first_rows = positions[other == 1].tolist()
        checks.append(
            Check(
                **fields,
                correlation=_correlation(scores, other_scores),
                first=first_rows,
                n_kept=int(kept),
            )
        )

    second_scores = others[0][1]
    grades = _grades(plan, scores)
    order = np.lexsort([positions, ranks])
    columns = {"position": positions, "score": scores, "rank": ranks, "low": low, "high": high}
    columns |= {"second_rank": ranks_of(second_scores), "grade": grades}
    first = order[0]
    by_indicator = turned.round(12).rank(ascending=False, method="min")
    own_ranks = by_indicator.iloc[first]
    compared = _validation(plan, turned.index, scores)
    return Ranking(
        by=by,
        weights=scorer.by_indicator(weights),
        entropies=dict(zip(turned, weighting.entropies(min_max(turned.to_numpy())), strict=True))
        if name == "entropy"
        else {},
        influence=scorer.by_indicator((z * weights).var(axis=0) / (z * weights).var(axis=0).sum()),
        constant=[column for column in plan.better if column not in turned],
        shifted=[
            column for column in turned if plan.better[column] == "high" and raw[column].min() < 0
        ],
        twins=twins,
        extremes=_extremes(turned, positions),
        places=[
            Place.model_validate(row)
            for row in pd.DataFrame(columns).iloc[order].to_dict("records")
        ],
        n_top=n_top,
        distances=(from_best[first], from_worst[first]),
        strongest=str(own_ranks.idxmin()),
        weakest=str(own_ranks.idxmax()),
        strongest_rank=own_ranks.min(),
        shares_strongest=(by_indicator[own_ranks.idxmin()] == own_ranks.min()).sum() > 1,
        weakest_rank=own_ranks.max(),
        checks=checks,
        steady=positions[order][is_steady[order]].tolist(),
        n_draws=n_draws,
        bands=[_band(label, scores[grades == label]) for label in plan.grades],
        n_same_grade=(grades == _grades(plan, second_scores)).sum() if plan.grades else None,
        validation=compared if isinstance(compared, Validation) else None,
        not_compared=compared if isinstance(compared, str) else None,
    )


def _other_scores(
    scorer: Scorer, name: str, twins: list[Twins]
) -> list[tuple[dict[str, Any], np.ndarray]]:
    """Under each other weighting, and without the second of the closest two indicators."""
    found: list[tuple[dict[str, Any], np.ndarray]] = []
    for other in CHECKING:
        if other != name:
            weights = scorer.by_indicator(scorer.weights(other))
            found.append(({"weighting": other, "weights": weights}, scorer.scores(other)))
    if twins:
        fewer = Scorer(scorer.plan, scorer.turned.drop(columns=twins[0].second))
        if any(scorer.plan.weights.get(column, 1) for column in fewer.turned):
            weights = fewer.by_indicator(fewer.weights(name))
            found.append(({"without": twins[0].second, "weights": weights}, fewer.scores(name)))
    return found


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman's. Scores that are all equal agree only with others that are."""
    if not np.ptp(first) or not np.ptp(second):
        return float(np.ptp(first) == np.ptp(second))
    return float(stats.spearmanr(first, second).statistic)


def _twins(turned: pd.DataFrame, order: list[str]) -> list[Twins]:
    if len(turned) < LEAST_TWIN_ROWS:
        return []
    # One huge row would make any two sizes correlate, so their ranks must agree too.
    closest = np.minimum(turned.corr(), turned.rank().corr())
    correlations = pd.DataFrame(closest, turned.columns, turned.columns)
    twins = []
    for first, second in combinations([name for name in order if name in turned], 2):
        if correlations[first][second] >= TWIN_CORRELATION:
            twins.append(
                Twins(first=first, second=second, correlation=turned[first].corr(turned[second]))
            )
    return sorted(twins, key=lambda pair: -pair.correlation)[:MOST_TWINS]


def _extremes(turned: pd.DataFrame, positions: np.ndarray) -> dict[str, int]:
    found = {}
    for name in turned if len(turned) >= LEAST_TWIN_ROWS else ():
        order = np.argsort(turned[name].to_numpy())
        values = turned[name].to_numpy()[order]
        others_span = values[-2] - values[1]
        for end, neighbour in ((0, 1), (-1, -2)):
            if abs(values[end] - values[neighbour]) > EXTREME_SPANS * others_span > 0:
                found[str(name)] = int(positions[order[end]])
    return found


def _grades(plan: Plan, scores: np.ndarray) -> np.ndarray:
    """By the study's cuts, or in equal shares. Rows that tie get the same grade."""
    if not plan.grades:
        return np.full(len(scores), None)
    if plan.question.cuts:
        steps = (scores[:, None] < plan.question.cuts).sum(axis=1)
    else:
        steps = (ranks_of(scores) - 1) * len(plan.grades) // len(scores)
    return np.array(plan.grades, object)[steps]


def _band(label: str, scores: np.ndarray) -> GradeBand:
    ends = (scores.min(), scores.max()) if len(scores) else (None, None)
    return GradeBand(label=label, n_rows=len(scores), lowest=ends[0], highest=ends[1])


def _validation(plan: Plan, rows: pd.Index, scores: np.ndarray) -> Validation | Obstacle | None:
    """Whether the scores go with the study's target, or why that cannot be told."""
    items = plan.items
    if items.known is None:
        return None
    table = pd.DataFrame(
        {"known": items.frame.loc[rows, items.known], "score": scores, "rank": ranks_of(scores)}
    )
    table = table.dropna()
    n_levels = table["known"].nunique()
    if len(table) < LEAST_COMPARED_ROWS:
        return "few_rows"
    if n_levels < 2 or table["score"].nunique() < 2:
        return "no_variation"
    group = items.examined.group
    is_independent = group is None or items.frame.loc[table.index, group].is_unique
    if any(items.examined.is_circular(items.known, name) for name in plan.better):
        is_independent = False
    if column_type(table["known"]) != "category" and n_levels > 2:
        found = stats.spearmanr(numbers_of(table["known"]), table["score"])
        return Validation(correlation=found.statistic, p=found.pvalue if is_independent else None)
    if n_levels > MOST_COMPARED_CLASSES:
        return "many_classes"
    classes = dict(list(table.groupby(as_labels(table["known"]))))
    standings = []
    for level in sorted(map(str, classes), key=natural_key):
        own = classes[level]
        standings.append(
            Standing(
                level=level,
                n_rows=len(own),
                mean_score=own["score"].mean(),
                median_rank=own["rank"].median(),
            )
        )
    p = stats.kruskal(*(own["score"] for own in classes.values())).pvalue
    return Validation(standings=standings, p=p if is_independent else None)
