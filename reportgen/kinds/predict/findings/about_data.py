"""Verdicts on what the table itself allows."""

from reportgen.kinds.predict.findings.verdicts import note, strength, weakness, worsening
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.results.answer import Finding


def separating_feature(analysis: PredictAnswer) -> Finding | None:
    """Warns of columns that each nearly give the target away, and names the strongest."""
    if analysis.separation is None or not analysis.separation.alone:
        return None
    scores_alone = analysis.separation.alone
    strongest = max(scores_alone, key=lambda feature: scores_alone[feature])
    return weakness(
        "single_feature_separates",
        feature=strongest,
        features=list(scores_alone),
        alone=scores_alone[strongest],
        score_with=analysis.best.test[analysis.metric],
        score_without=analysis.separation.score_without,
    )


def separating_features(analysis: PredictAnswer) -> Finding | None:
    """Warns of columns that nearly give the target away together, though none does alone."""
    if analysis.separation is None or not analysis.separation.together:
        return None
    return weakness(
        "features_separate",
        features=analysis.separation.together,
        score_with=analysis.best.test[analysis.metric],
        score_without=analysis.separation.score_without,
    )


def seen_test_rows(analysis: PredictAnswer) -> Finding | None:
    """Warns of test rows that are copies of training rows."""
    unseen = analysis.evaluation.unseen
    if unseen is None:
        return None
    n_copies = analysis.split.n_test - unseen.n_rows
    return weakness("test_rows_seen", n_copies=n_copies, n_unseen=unseen.n_rows, score=unseen.score)


def forward_in_time(analysis: PredictAnswer) -> Finding | None:
    """Whether the score of a random split holds when later rows are predicted from earlier ones."""
    if analysis.forward is None:
        return None
    random_score = analysis.best.test[analysis.metric]
    forward_score = analysis.forward.score
    if worsening(analysis, random_score, forward_score) > cutoffs.FORWARD_DROP:
        return weakness("forward_drop", random=random_score, forward=forward_score)
    return strength("forward_holds", random=random_score, forward=forward_score)


def small_sample(analysis: PredictAnswer) -> Finding | None:
    """Warns of too few subjects, rows or cases of a class for one test set to be trusted."""
    split = analysis.split
    n_rows = analysis.data.n_rows
    if split.too_few == "units" and split.unit == "subject":
        return weakness("few_subjects", n_subjects=split.n_units)
    if split.too_few or n_rows < cutoffs.SMALL_SAMPLE_ROWS:
        return weakness("small_sample", n_rows=n_rows, too_few=split.too_few or "rows")
    return None


def imbalance(analysis: PredictAnswer) -> Finding | None:
    """Points out classes so unequal in size that accuracy would mislead."""
    counts = analysis.data.class_counts
    if not counts:
        return None
    largest = max(counts, key=lambda label: counts[label])
    smallest = min(counts, key=lambda label: counts[label])
    if counts[largest] < cutoffs.IMBALANCE_RATIO * counts[smallest]:
        return None
    ratio = counts[largest] / counts[smallest]
    return weakness("class_imbalance", largest=largest, smallest=smallest, ratio=ratio)


def target_is_sum(analysis: PredictAnswer) -> Finding | None:
    """Names the columns whose sum or product is the target; a weakness if all are features."""
    parts = list(analysis.data.target_parts)
    if not parts:
        return None
    if set(parts) <= set(analysis.data.features):
        return weakness("target_sum_kept", features=parts)
    return note("target_is_sum", features=parts)


def described_answer(analysis: PredictAnswer) -> Finding | None:
    """Warns that the target is a cluster or a grade which was formed from the features."""
    if not analysis.data.formed_from:
        return None
    return weakness("describes_answer", features=analysis.data.formed_from)


def optimistic_oob(analysis: PredictAnswer) -> Finding | None:
    """Notes why the out-of-bag rows may not be wholly new to a forest."""
    if not any(model.oob for model in analysis.models.values()):
        return None
    if analysis.data.n_duplicates:
        return note("oob_optimistic", cause="duplicates")
    if analysis.screening:
        return note("oob_optimistic", cause="screening")
    return None


def extrapolation(analysis: PredictAnswer) -> Finding | None:
    """Warns of rows to predict that have an unseen category or a value out of range."""
    predictions = analysis.predictions
    if predictions is None or not predictions.n_unusual:
        return None
    n_rows = len(predictions.values)
    return weakness("unusual_predictions", n_unusual=predictions.n_unusual, n_rows=n_rows)


def other_scale(analysis: PredictAnswer) -> Finding | None:
    """Warns of features that seem to have another unit in the rows to predict."""
    mismatches = analysis.data.mismatches
    features = [mismatch.column for mismatch in mismatches if mismatch.kind == "scale"]
    if not features:
        return None
    return weakness("other_scale", features=features)


JUDGES = (
    described_answer,
    separating_feature,
    separating_features,
    seen_test_rows,
    forward_in_time,
    small_sample,
    imbalance,
    target_is_sum,
    optimistic_oob,
    extrapolation,
    other_scale,
)
