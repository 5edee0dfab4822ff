"""Verdicts on how well the chosen model predicts."""

from reportgen.kinds.predict.findings.verdicts import (
    is_error,
    loss,
    notable,
    note,
    strength,
    weakness,
)
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.results.answer import Finding

# Values beyond which a parameter cannot go, so that a best value there hints at nothing.
NATURAL_LIMITS = {"min_samples_leaf": 1, "min_samples_split": 2, "max_depth": 1, "min_cases": 2}


def against_baseline(analysis: PredictAnswer) -> Finding:
    p = analysis.evaluation.baseline_p
    score, baseline = (
        own.test[analysis.metric] for own in (analysis.best, analysis.models["baseline"])
    )
    tested_on = analysis.evaluation.pooled or analysis.evaluation.unseen
    if tested_on is not None:
        score, baseline = tested_on.score, tested_on.baseline
    if p < cutoffs.BASELINE_LEVEL:
        return strength("beats_baseline", p=p, score=score, baseline=baseline)
    return weakness("no_better_than_baseline", p=p, score=score, baseline=baseline)


def against_runner_up(analysis: PredictAnswer) -> Finding | None:
    comparison = analysis.evaluation.comparison
    if comparison is None:
        return None
    low, high = comparison.interval.low, comparison.interval.high
    evidence = {
        "other": comparison.other,
        "advantage": comparison.advantage,
        "low": low,
        "high": high,
    }
    if low > 0:
        return strength("clear_winner", **evidence)
    return weakness("runner_up_ahead", **evidence) if high < 0 else note("models_tied", **evidence)


def against_the_rest(analysis: PredictAnswer) -> Finding | None:
    """The runner-up is that of cross-validation; a third model may lead on the held-out rows."""
    comparison = analysis.evaluation.comparison
    if comparison is None:
        return None
    own = analysis.best.test[analysis.metric]
    scores = {name: model.test[analysis.metric] for name, model in analysis.candidates.items()}
    leader = max(scores, key=lambda name: loss(analysis, scores[name], own))
    if leader == comparison.other or loss(analysis, scores[leader], own) <= notable(analysis):
        return None
    return weakness("another_ahead", other=leader, score=scores[leader])


def _usual_scores(analysis: PredictAnswer) -> tuple[str, float, float]:
    metric = cutoffs.USUAL_METRIC[analysis.task]
    metric = metric if metric in analysis.best.test else "accuracy"
    return metric, analysis.best.train[metric], analysis.best.test[metric]


def fit_gap(analysis: PredictAnswer) -> Finding:
    metric, train, test = _usual_scores(analysis)
    evidence = {"metric": metric, "train": train, "test": test}
    # Near 1, a small gap in R² is already a several times larger error.
    errs_more = metric == "r2" and 1 - test > cutoffs.OVERFIT_ERROR_RATIO**2 * (1 - train)
    if train - test > cutoffs.OVERFIT_GAP / (2 if errs_more else 1):
        return weakness("overfit", **evidence)
    main_train, main_test = (
        own[analysis.metric] for own in (analysis.best.train, analysis.best.test)
    )
    if not is_error(analysis) and main_train - main_test > cutoffs.OVERFIT_GAP:
        return weakness("overfit", metric=analysis.metric, train=main_train, test=main_test)
    if train < cutoffs.WEAK_SCORE[analysis.task]:
        return weakness("underfit", **evidence)
    return strength("generalises", **evidence)


def fit_level(analysis: PredictAnswer) -> Finding | None:
    metric, _, test = _usual_scores(analysis)
    floor = cutoffs.WEAK_SCORE[analysis.task]
    if test < floor:
        return weakness("weak_fit", metric=metric, score=test, floor=floor)
    if test < cutoffs.PERFECT_SCORE:
        return None
    # With no error in n independent cases, this is the 95% upper limit of the error rate.
    cases = analysis.split.n_test * analysis.split.n_units / analysis.data.n_rows
    bound = 1 - 0.05 ** (1 / cases) if analysis.best.test.get("accuracy") == 1 else None
    return note("perfect_fit", metric=metric, score=test, error_bound=bound)


def fold_spread(analysis: PredictAnswer) -> Finding | None:
    model = analysis.best
    if model.cv_sd is None or model.cv_mean is None or analysis.cv_metric != analysis.metric:
        return None
    limit = (
        cutoffs.UNSTABLE_RELATIVE_SD * model.cv_mean if is_error(analysis) else cutoffs.UNSTABLE_SD
    )
    evidence = {"sd": model.cv_sd, "lowest": min(model.cv_scores), "highest": max(model.cv_scores)}
    return weakness("unstable_folds", **evidence) if model.cv_sd > limit else None


def range_edges(analysis: PredictAnswer) -> Finding | None:
    model = analysis.best
    for effect in model.search.effects if model.search else []:
        best = model.best_params[effect.parameter]
        if len(effect.values) < 3 or best is None or isinstance(best, str):
            continue
        for end, beside in ((0, 1), (-1, -2)):
            climbing = loss(analysis, effect.scores[end], effect.scores[beside]) > cutoffs.EDGE_GAIN
            if best == effect.values[end] != NATURAL_LIMITS.get(effect.parameter) and climbing:
                return weakness(
                    "edge_of_range", parameter=effect.parameter, value=best, upper=end < 0
                )
    return None


def calibration(analysis: PredictAnswer) -> Finding | None:
    found = analysis.evaluation.calibration
    if found is None:
        return None
    evidence = {"error": found.error, "chance_error": found.chance_error}
    if found.error <= cutoffs.CALIBRATION_ERROR:
        return strength("well_calibrated", **evidence)
    if found.error > found.chance_error:
        return weakness("poor_calibration", **evidence)
    return note("calibration_unclear", **evidence)


def weak_minority(analysis: PredictAnswer) -> Finding | None:
    counts = analysis.data.class_counts
    smaller = [
        own
        for own in analysis.evaluation.per_class
        if own.support and counts[own.label] < max(counts.values())
    ]
    worst = min(smaller, key=lambda own: (own.recall or 0, -own.support), default=None)
    if worst is None or (worst.recall or 0) >= cutoffs.WEAK_RECALL:
        return None
    return weakness(
        "weak_minority",
        label=worst.label,
        recall=worst.recall,
        hits=worst.hits,
        support=worst.support,
    )


def weak_segment(analysis: PredictAnswer) -> Finding | None:
    segment = analysis.evaluation.worst_segment
    if segment is None or segment.error < cutoffs.WEAK_SEGMENT_RATIO * segment.overall_error:
        return None
    return weakness("weak_segment", ratio=segment.error / segment.overall_error)


def learning(analysis: PredictAnswer) -> Finding | None:
    curve = analysis.learning_curve
    if curve is None or _usual_scores(analysis)[2] >= cutoffs.PERFECT_SCORE:
        return None
    half, whole = curve.validation[-2:]
    climbing = -loss(analysis, half, whole) > cutoffs.LEARNING_GAIN * (
        3 if is_error(analysis) else 1
    )
    return note("more_data_helps" if climbing else "learning_levelled", half=half, whole=whole)


JUDGES = (
    against_baseline,
    against_runner_up,
    against_the_rest,
    fit_level,
    fit_gap,
    fold_spread,
    range_edges,
    weak_minority,
    calibration,
    weak_segment,
    learning,
)
