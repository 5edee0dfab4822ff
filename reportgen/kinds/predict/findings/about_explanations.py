"""Verdicts on how far the rankings and the predictions can be relied on."""

from reportgen.kinds.predict.findings.verdicts import loss, notable, note, strength, weakness
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.results.answer import Finding

NAMED_ROWS = 8


def rankings(analysis: PredictAnswer) -> Finding | None:
    agreement = analysis.importance_checks.agreement
    if not agreement:
        return None
    method = min(agreement, key=agreement.__getitem__)
    if agreement[method] >= cutoffs.RANKS_AGREE:
        return strength("importance_agrees", method=method, lowest=agreement[method])
    return weakness("importance_disagrees", method=method, lowest=agreement[method])


def unstable_ranking(analysis: PredictAnswer) -> Finding | None:
    study = analysis.sensitivity
    seeds = [variation for variation in study.variations if variation.kind == "seed"]
    agreements = [own.rank_agreement for own in seeds if own.rank_agreement is not None]
    rivals = list(
        dict.fromkeys(own.top_feature for own in seeds if own.top_feature != study.top_feature)
    )
    lowest = min(agreements, default=None)
    if not rivals and (lowest is None or lowest >= cutoffs.RANKS_AGREE):
        return None
    return weakness("ranking_unstable", lowest=lowest, rivals=rivals)


def correlated(analysis: PredictAnswer) -> Finding | None:
    for first, second, value in analysis.importance_checks.correlated:
        return weakness("correlated_features", first=first, second=second, correlation=value)
    return None


def no_split(analysis: PredictAnswer) -> Finding | None:
    return None if analysis.trees[0].root.children else note("tree_without_split")


def noise(analysis: PredictAnswer) -> Finding:
    study = analysis.sensitivity
    score = next(
        v.score for v in study.variations if v.kind == "noise" and v.value == cutoffs.JUDGED_NOISE
    )
    evidence = {"level": cutoffs.JUDGED_NOISE, "before": study.score, "after": score}
    if loss(analysis, study.score, score) > notable(analysis):
        return weakness("noise_sensitive", **evidence)
    return strength("noise_robust", **evidence)


def _spread(analysis: PredictAnswer, kind: str) -> Finding | None:
    study = analysis.sensitivity
    scores = [variation.score for variation in study.variations if variation.kind == kind]
    if not scores:
        return None
    largest = max(abs(loss(analysis, study.score, score)) for score in scores)
    evidence = {"lowest": min(study.score, *scores), "highest": max(study.score, *scores)}
    if largest > notable(analysis):
        return weakness(f"{kind}_sensitive", **evidence)
    return strength(f"{kind}_robust", **evidence)


def parameters(analysis: PredictAnswer) -> Finding | None:
    return _spread(analysis, "parameter")


def seeds(analysis: PredictAnswer) -> Finding | None:
    return _spread(analysis, "seed")


def flips(analysis: PredictAnswer) -> Finding | None:
    if analysis.predictions is None:
        return None
    flipped = {
        row for variation in analysis.sensitivity.variations for row in variation.flipped or []
    }
    n_rows = analysis.sensitivity.n_answers or len(analysis.predictions.values)
    evidence = {"n_flipped": len(flipped), "n_rows": n_rows}
    if not flipped:
        return strength("predictions_stable", **evidence)
    names = next(iter(analysis.predictions.identifiers.values()), None)
    first = [names[row] if names else str(row + 1) for row in sorted(flipped)[:NAMED_ROWS]]
    return weakness("predictions_flip", rows=first, **evidence)


JUDGES = (rankings, unstable_ranking, correlated, no_split, noise, parameters, seeds, flips)
