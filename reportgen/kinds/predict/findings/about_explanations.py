"""Verdicts on how far the rankings and the predictions can be relied on."""

from reportgen.kinds.predict.findings.about_data import extrapolation, other_scale
from reportgen.kinds.predict.findings.verdicts import (
    notable_change,
    note,
    strength,
    weakness,
    worsening,
)
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.records.predictions import Predictions
from reportgen.kinds.predict.records.sensitivity import Variation
from reportgen.results.answer import Finding

# A sentence cannot list more rows than this.
MOST_NAMED_ROWS = 8


def ranking_across_methods(analysis: PredictAnswer) -> Finding | None:
    """Whether even the least similar ranking agrees with permutation importance."""
    agreement = analysis.importance_checks.agreement
    if not agreement:
        return None
    least_similar = min(agreement, key=lambda method: agreement[method])
    lowest = agreement[least_similar]
    if lowest >= cutoffs.RANKS_AGREE:
        return strength("importance_agrees", method=least_similar, lowest=lowest)
    return weakness("importance_disagrees", method=least_similar, lowest=lowest)


def ranking_across_seeds(analysis: PredictAnswer) -> Finding | None:
    """Points out that another seed puts another feature first, or reorders the ranking."""
    agreements = []
    rivals = []
    for variation in _variations(analysis, "seed"):
        if variation.rank_agreement is not None:
            agreements.append(variation.rank_agreement)
        leader = variation.top_feature
        if leader != analysis.sensitivity.top_feature and leader not in rivals:
            rivals.append(leader)
    lowest = min(agreements, default=None)
    order_holds = lowest is None or lowest >= cutoffs.RANKS_AGREE
    if order_holds and not rivals:
        return None
    return weakness("ranking_unstable", lowest=lowest, rivals=rivals)


def correlated_features(analysis: PredictAnswer) -> Finding | None:
    """Names the first pair of features that can stand in for each other."""
    pairs = analysis.importance_checks.correlated
    if not pairs:
        return None
    first, second, correlation = pairs[0]
    return weakness("correlated_features", first=first, second=second, correlation=correlation)


def tree_without_split(analysis: PredictAnswer) -> Finding | None:
    """Notes that the first tree shown is a single leaf, and so has no rules."""
    if analysis.trees[0].root.children:
        return None
    return note("tree_without_split")


def score_under_noise(analysis: PredictAnswer) -> Finding:
    """Whether noise in the inputs notably worsens the main metric."""
    by_level = {variation.value: variation for variation in _variations(analysis, "noise")}
    before = analysis.sensitivity.score
    after = by_level[cutoffs.JUDGED_NOISE].score
    evidence = {"level": cutoffs.JUDGED_NOISE, "before": before, "after": after}
    if worsening(analysis, before, after) > notable_change(analysis):
        return weakness("noise_sensitive", **evidence)
    return strength("noise_robust", **evidence)


def score_across_parameters(analysis: PredictAnswer) -> Finding | None:
    """Whether a neighbouring value of a parameter notably changes the main metric."""
    return _score_across(analysis, "parameter")


def score_across_seeds(analysis: PredictAnswer) -> Finding | None:
    """Whether another seed notably changes the main metric."""
    return _score_across(analysis, "seed")


def flipped_predictions(analysis: PredictAnswer) -> Finding | None:
    """Whether any disturbance makes a prediction change its class or leave its interval."""
    predictions = analysis.predictions
    if predictions is None:
        return None
    flipped: set[int] = set()
    for variation in analysis.sensitivity.variations:
        flipped.update(variation.flipped or [])
    n_rows = analysis.sensitivity.n_answers or len(predictions.values)
    if not flipped:
        # Outside the known data, a prediction can be stable and still be wrong.
        is_doubtful = extrapolation(analysis) or other_scale(analysis)
        verdict = note if is_doubtful else strength
        return verdict("predictions_stable", n_flipped=0, n_rows=n_rows)
    names = _row_names(predictions, sorted(flipped)[:MOST_NAMED_ROWS])
    return weakness("predictions_flip", rows=names, n_flipped=len(flipped), n_rows=n_rows)


def _variations(analysis: PredictAnswer, kind: str) -> list[Variation]:
    return [variation for variation in analysis.sensitivity.variations if variation.kind == kind]


def _score_across(analysis: PredictAnswer, kind: str) -> Finding | None:
    """`KIND_sensitive` if a variation of this kind moves the score either way, or `KIND_robust`."""
    scores = [variation.score for variation in _variations(analysis, kind)]
    if not scores:
        return None
    undisturbed = analysis.sensitivity.score
    largest_change = max(abs(worsening(analysis, undisturbed, score)) for score in scores)
    evidence = {"lowest": min(undisturbed, *scores), "highest": max(undisturbed, *scores)}
    if largest_change > notable_change(analysis):
        return weakness(f"{kind}_sensitive", **evidence)
    return strength(f"{kind}_robust", **evidence)


def _row_names(predictions: Predictions, rows: list[int]) -> list[str]:
    """The rows' values in the first identifying column; without one, their numbers from 1."""
    columns = list(predictions.identifiers.values())
    if columns and columns[0]:
        return [columns[0][row] for row in rows]
    return [str(row + 1) for row in rows]


JUDGES = (
    ranking_across_methods,
    ranking_across_seeds,
    correlated_features,
    tree_without_split,
    score_under_noise,
    score_across_parameters,
    score_across_seeds,
    flipped_predictions,
)
