"""Verdicts on how well the chosen model predicts."""

from reportgen.kinds.predict.findings.verdicts import (
    lower_is_better,
    notable_change,
    note,
    strength,
    weakness,
    worsening,
)
from reportgen.kinds.predict.records import cutoffs
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.records.evaluation import ClassScore
from reportgen.results.answer import Finding

# Values beyond which a parameter cannot go, so that a best value there hints at nothing.
NATURAL_LIMITS = {"min_samples_leaf": 1, "min_samples_split": 2, "max_depth": 1, "min_cases": 2}
# Of two values, either is an end of the range.
FEWEST_VALUES_WITH_EDGE = 3
# The chance that the true error rate lies above its 95% upper limit.
ERROR_BOUND_RISK = 0.05


def against_baseline(analysis: PredictAnswer) -> Finding:
    """Whether the model is significantly better than using no feature at all."""
    evaluation = analysis.evaluation
    score = analysis.best.test[analysis.metric]
    baseline = analysis.models["baseline"].test[analysis.metric]
    # The scores to quote are those of the rows on which the significance was tested.
    tested_on = evaluation.pooled or evaluation.unseen
    if tested_on is not None:
        score = tested_on.score
        baseline = tested_on.baseline
    evidence = {"p": evaluation.baseline_p, "score": score, "baseline": baseline}
    if evaluation.baseline_p < cutoffs.BASELINE_LEVEL:
        return strength("beats_baseline", **evidence)
    return weakness("no_better_than_baseline", **evidence)


def against_runner_up(analysis: PredictAnswer) -> Finding | None:
    """Whether the held-out rows put the model ahead of the runner-up, behind it, or neither."""
    comparison = analysis.evaluation.comparison
    if comparison is None:
        return None
    interval = comparison.interval
    evidence = {
        "other": comparison.other,
        "advantage": comparison.advantage,
        "low": interval.low,
        "high": interval.high,
    }
    if interval.low > 0:
        return strength("clear_winner", **evidence)
    if interval.high < 0:
        return weakness("runner_up_ahead", **evidence)
    return note("models_tied", **evidence)


def against_the_rest(analysis: PredictAnswer) -> Finding | None:
    """The runner-up is that of cross-validation; a third model may lead on the held-out rows."""
    comparison = analysis.evaluation.comparison
    if comparison is None:
        return None
    chosen_score = analysis.best.test[analysis.metric]
    leads = {}
    for name, model in analysis.candidates.items():
        leads[name] = worsening(analysis, model.test[analysis.metric], chosen_score)
    leader = max(leads, key=lambda name: leads[name])
    if leader == comparison.other or leads[leader] <= notable_change(analysis):
        return None
    leading_score = analysis.models[leader].test[analysis.metric]
    return weakness("another_ahead", other=leader, score=leading_score)


def fit_level(analysis: PredictAnswer) -> Finding | None:
    """Points out a held-out score that is too low to act on, or too good to be ordinary."""
    metric = _usual_metric(analysis)
    score = analysis.best.test[metric]
    floor = cutoffs.WEAK_SCORE[analysis.task]
    if score < floor:
        return weakness("weak_fit", metric=metric, score=score, floor=floor)
    if score < cutoffs.PERFECT_SCORE:
        return None
    return note("perfect_fit", metric=metric, score=score, error_bound=_error_bound(analysis))


def fit_gap(analysis: PredictAnswer) -> Finding:
    """Whether the model overfits, underfits or generalises, by its training and held-out scores."""
    model = analysis.best
    metric = _usual_metric(analysis)
    train = model.train[metric]
    test = model.test[metric]
    # A model that has learned next to nothing has nothing to unlearn: its test rows just differ.
    has_learned = train - analysis.baseline.train.get(metric, 0) > cutoffs.OVERFIT_GAP
    if has_learned and train - test > _allowed_gap(metric, train, test):
        return weakness("overfit", metric=metric, train=train, test=test)

    main_train = model.train[analysis.metric]
    main_test = model.test[analysis.metric]
    drops = not lower_is_better(analysis) and main_train - main_test > cutoffs.OVERFIT_GAP
    if has_learned and drops:
        return weakness("overfit", metric=analysis.metric, train=main_train, test=main_test)

    if train < cutoffs.WEAK_SCORE[analysis.task]:
        return weakness("underfit", metric=metric, train=train, test=test)
    return strength("generalises", metric=metric, train=train, test=test)


def fold_spread(analysis: PredictAnswer) -> Finding | None:
    """Points out folds whose scores scatter too much to rank the models."""
    model = analysis.best
    if model.cv_sd is None or model.cv_mean is None or analysis.cv_metric != analysis.metric:
        return None
    limit = cutoffs.UNSTABLE_SD
    if lower_is_better(analysis):
        limit = cutoffs.UNSTABLE_RELATIVE_SD * model.cv_mean
    if model.cv_sd > limit:
        scores = model.cv_scores
        return weakness("unstable_folds", sd=model.cv_sd, lowest=min(scores), highest=max(scores))
    return None


def range_edges(analysis: PredictAnswer) -> Finding | None:
    """Names the first parameter that is best at an end of its range, with the score climbing."""
    model = analysis.best
    if model.search is None:
        return None
    for effect in model.search.effects:
        parameter = effect.parameter
        best = model.best_params[parameter]
        if best is None or isinstance(best, str) or best == NATURAL_LIMITS.get(parameter):
            continue
        if len(effect.values) < FEWEST_VALUES_WITH_EDGE:
            continue
        scores = effect.scores
        if best == effect.values[0] and _climbs(analysis, beside=scores[1], end=scores[0]):
            return weakness("edge_of_range", parameter=parameter, value=best, upper=False)
        if best == effect.values[-1] and _climbs(analysis, beside=scores[-2], end=scores[-1]):
            return weakness("edge_of_range", parameter=parameter, value=best, upper=True)
    return None


def weak_minority(analysis: PredictAnswer) -> Finding | None:
    """Warns if the worst found of the smaller classes is often missed."""
    counts = analysis.data.class_counts
    smaller_classes = []
    for scores in analysis.evaluation.per_class:
        if scores.support and counts[scores.label] < max(counts.values()):
            smaller_classes.append(scores)
    if not smaller_classes:
        return None
    worst = min(smaller_classes, key=_worst_found_first)
    if (worst.recall or 0) >= cutoffs.WEAK_RECALL:
        return None
    return weakness(
        "weak_minority",
        label=worst.label,
        recall=worst.recall,
        hits=worst.hits,
        support=worst.support,
    )


def calibration(analysis: PredictAnswer) -> Finding | None:
    """Whether the probabilities match the observed frequencies, as far as the rows can tell."""
    measured = analysis.evaluation.calibration
    if measured is None:
        return None
    evidence = {"error": measured.error, "chance_error": measured.chance_error}
    if measured.error <= cutoffs.CALIBRATION_ERROR:
        return strength("well_calibrated", **evidence)
    if measured.error > measured.chance_error:
        return weakness("poor_calibration", **evidence)
    return note("calibration_unclear", **evidence)


def weak_segment(analysis: PredictAnswer) -> Finding | None:
    """Points out a group of rows on which the model errs much more than overall."""
    segment = analysis.evaluation.worst_segment
    if segment is None or segment.error < cutoffs.WEAK_SEGMENT_RATIO * segment.overall_error:
        return None
    return weakness("weak_segment", ratio=segment.error / segment.overall_error)


def gain_from_more_rows(analysis: PredictAnswer) -> Finding | None:
    """Whether all rows score clearly better than every share of them; a perfect score cannot."""
    curve = analysis.learning_curve
    if curve is None or analysis.best.test[_usual_metric(analysis)] >= cutoffs.PERFECT_SCORE:
        return None
    half, whole = curve.validation[-2:]
    gain = -worsening(analysis, half, whole)
    needed = cutoffs.LEARNING_RELATIVE_GAIN if lower_is_better(analysis) else cutoffs.LEARNING_GAIN
    if gain <= needed:
        return note("learning_levelled", half=half, whole=whole)
    if all(-worsening(analysis, earlier, whole) > needed for earlier in curve.validation[:-1]):
        return note("more_data_helps", half=half, whole=whole)
    return None  # A curve that only recovers from a dip shows neither.


def _usual_metric(analysis: PredictAnswer) -> str:
    """The task's scale-free metric; accuracy where that could not be computed."""
    metric = cutoffs.USUAL_METRIC[analysis.task]
    return metric if metric in analysis.best.test else "accuracy"


def _error_bound(analysis: PredictAnswer) -> float | None:
    """The 95% upper limit of the error rate of a classifier that made no mistake."""
    if analysis.best.test.get("accuracy") != 1:
        return None
    n_independent = analysis.split.n_test * analysis.split.n_units / analysis.data.n_rows
    return 1 - ERROR_BOUND_RISK ** (1 / n_independent)


def _allowed_gap(metric: str, train: float, test: float) -> float:
    """How far the training score may lie above the held-out one before that is overfitting."""
    # Near 1, a small gap in R² is already a several times larger error.
    if metric == "r2" and 1 - test > cutoffs.OVERFIT_ERROR_RATIO**2 * (1 - train):
        return cutoffs.OVERFIT_GAP / 2
    return cutoffs.OVERFIT_GAP


def _climbs(analysis: PredictAnswer, beside: float, end: float) -> bool:
    """Whether the score at the end of a range is enough better than the one beside it."""
    return worsening(analysis, end, beside) > cutoffs.EDGE_GAIN


def _worst_found_first(scores: ClassScore) -> tuple[float, int]:
    """Orders classes by recall; of two that tie, the one with more rows is the graver."""
    return scores.recall or 0, -scores.support


# All but `against_baseline`, on whose verdict the others depend.
JUDGES = (
    against_runner_up,
    against_the_rest,
    fit_level,
    fit_gap,
    fold_spread,
    range_edges,
    weak_minority,
    calibration,
    weak_segment,
    gain_from_more_rows,
)
