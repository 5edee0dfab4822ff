"""Verdicts on what the table itself allows."""

from reportgen.kinds.predict.findings.verdicts import loss, note, strength, weakness
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.results.answer import Finding


def separating_feature(analysis: PredictAnswer) -> Finding | None:
    if analysis.separation is None or not analysis.separation.alone:
        return None
    alone = analysis.separation.alone
    feature = max(alone, key=alone.__getitem__)
    return weakness(
        "single_feature_separates",
        feature=feature,
        features=list(alone),
        alone=alone[feature],
        score_with=analysis.best.test[analysis.metric],
        score_without=analysis.separation.score_without,
    )


def separating_features(analysis: PredictAnswer) -> Finding | None:
    if analysis.separation is None or not analysis.separation.together:
        return None
    return weakness(
        "features_separate",
        features=analysis.separation.together,
        score_with=analysis.best.test[analysis.metric],
        score_without=analysis.separation.score_without,
    )


def seen_test_rows(analysis: PredictAnswer) -> Finding | None:
    unseen = analysis.evaluation.unseen
    if unseen is None:
        return None
    n_copies = analysis.split.n_test - unseen.n_rows
    return weakness("test_rows_seen", n_copies=n_copies, n_unseen=unseen.n_rows, score=unseen.score)


def forward(analysis: PredictAnswer) -> Finding | None:
    if analysis.forward is None:
        return None
    random, later = analysis.best.test[analysis.metric], analysis.forward.score
    if loss(analysis, random, later) > cutoffs.FORWARD_DROP:
        return weakness("forward_drop", random=random, forward=later)
    return strength("forward_holds", random=random, forward=later)


def small_sample(analysis: PredictAnswer) -> Finding | None:
    if analysis.split.too_few == "units" and analysis.split.unit == "subject":
        return weakness("few_subjects", n_subjects=analysis.split.n_units)
    if analysis.split.too_few or analysis.data.n_rows < cutoffs.SMALL_SAMPLE_ROWS:
        return weakness(
            "small_sample", n_rows=analysis.data.n_rows, too_few=analysis.split.too_few or "rows"
        )
    return None


def imbalance(analysis: PredictAnswer) -> Finding | None:
    counts = analysis.data.class_counts
    if not counts or max(counts.values()) < cutoffs.IMBALANCE_RATIO * min(counts.values()):
        return None
    largest, smallest = (pick(counts, key=counts.__getitem__) for pick in (max, min))
    ratio = counts[largest] / counts[smallest]
    return weakness("class_imbalance", largest=largest, smallest=smallest, ratio=ratio)


def target_is_sum(analysis: PredictAnswer) -> Finding | None:
    parts = list(analysis.data.target_parts)
    if not parts:
        return None
    if set(parts) <= set(analysis.data.features):
        return weakness("target_sum_kept", features=parts)
    return note("target_is_sum", features=parts)


def optimistic_oob(analysis: PredictAnswer) -> Finding | None:
    has_oob = any(model.oob for model in analysis.models.values())
    if has_oob and (analysis.data.n_duplicates or analysis.screening):
        return note(
            "oob_optimistic", cause="duplicates" if analysis.data.n_duplicates else "screening"
        )
    return None


def extrapolation(analysis: PredictAnswer) -> Finding | None:
    predictions = analysis.predictions
    if predictions is None or not predictions.n_unusual:
        return None
    return weakness(
        "unusual_predictions", n_unusual=predictions.n_unusual, n_rows=len(predictions.values)
    )


def other_scale(analysis: PredictAnswer) -> Finding | None:
    unlike = [own for own in analysis.data.mismatches if own.kind == "scale"]
    return weakness("other_scale", features=[own.column for own in unlike]) if unlike else None


JUDGES = (
    separating_feature,
    separating_features,
    seen_test_rows,
    forward,
    small_sample,
    imbalance,
    target_is_sum,
    optimistic_oob,
    extrapolation,
    other_scale,
)
