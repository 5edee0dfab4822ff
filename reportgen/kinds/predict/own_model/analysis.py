"""Analyses a model that the user has fitted. Nothing of theirs is refitted or changed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import refusal
from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.data.given import Given, given_data, stacked
from reportgen.kinds.predict.evaluate.evaluation import HeldOutPredictions, evaluate
from reportgen.kinds.predict.explain.criteria import split_criteria, target_impurity
from reportgen.kinds.predict.explain.dependence import start_dependence
from reportgen.kinds.predict.explain.importance import rank_features
from reportgen.kinds.predict.explain.rules import SplitRows, extract_rules
from reportgen.kinds.predict.explain.segments import worst_segment
from reportgen.kinds.predict.explain.sensitivity import noise_only, plan_measurements
from reportgen.kinds.predict.models.fitting import Fitted, Training, fit
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.metrics import metrics_for
from reportgen.kinds.predict.models.problem import Problem, make_problem
from reportgen.kinds.predict.models.specs import BASELINE
from reportgen.kinds.predict.own_model.adopted_search import search_metric, settings_of
from reportgen.kinds.predict.own_model.adoption import (
    MIXED,
    Adopted,
    UserModel,
    adopt,
    check_agreement,
    in_fitted_order,
)
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.records.data import Split
from reportgen.kinds.predict.search.scorecard import (
    ModelSettings,
    Scorecard,
    TrainingFit,
    model_record,
)
from reportgen.kinds.predict.search.splits import check_classes
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.preparing.leaks import duplicate_units
from reportgen.running.run import Run

Part = tuple[Any, Any]
LEAST_UNSEEN_ROWS = 5
# Real tables have the odd repeated row, which moves no score.
LEAST_COPIES, LEAST_COPIED_SHARE = 2, 0.02
# scikit-learn also counts the rows that no tree left out.
OOB_TOLERANCE = 0.02


def analyse_fitted(
    fitted: Any, train: Part, test: Part, names: Sequence[str] | None, question: PredictQuestion
) -> PredictAnswer:
    user = UserModel.of(fitted)
    question = question.model_copy(
        update={"task": "classification" if user.classifies else "regression"}
    )
    train, test = ((in_fitted_order(user, X, train[0]), y) for X, y in (train, test))
    given = _given(user, train, test, names, question)
    dataset, n_train = given.dataset, np.shape(train[0])[0]
    seen, unseen = np.split(np.arange(len(dataset.y)), [n_train])
    problem = _problem(user, dataset, question)
    check_classes(dataset, problem, [(seen, unseen)])
    model = adopt(user, given, problem)
    held_out = HeldOut.of([model], [unseen], dataset)
    check_agreement(model, test[0], held_out.X)
    with Run() as run:
        # One job: the user's model need not survive being sent to another process.
        rows = SplitRows(dataset, seen, unseen)
        return _analysis(model, rows, held_out, question.rule_depth, run)


def _given(
    user: UserModel, train: Part, test: Part, names: Sequence[str] | None, question: PredictQuestion
) -> Given:
    if np.ndim(train[1]) > 1 and np.shape(train[1])[1] > 1:
        raise refusal("y must be one column.", "y 只能有一列。")
    X, y = stacked(train[0], test[0]), stacked(train[1], test[1]).iloc[:, 0]
    as_array = not isinstance(train[0], pd.DataFrame)
    return given_data(X, y, as_array, names, user.encoded_columns(X), question)


def _problem(user: UserModel, dataset: Dataset, question: PredictQuestion) -> Problem:
    searched = search_metric(user)
    metric = question.metric or (searched if searched in metrics_for(dataset.target.task) else None)
    problem = make_problem(dataset, question.model_copy(update={"metric": metric}))
    balanced = str(getattr(user.final, "class_weight", "")).startswith("balanced")
    return replace(problem, tunes_threshold=False, balanced=balanced, screen=0, target_scale=1.0)


def _analysis(
    model: Adopted, rows: SplitRows, held_out: HeldOut, rule_depth: int, run: Run
) -> PredictAnswer:
    dataset, problem, user = rows.dataset, model.problem, model.user
    X, y = dataset.X[rows.train], dataset.y[rows.train]
    baseline = fit(BASELINE, {}, problem, Training.of(problem, X, y))
    predicted, by_baseline = model.predict(held_out.X), baseline.predict(held_out.X)
    records = {}
    for fitted, settings, test in (
        (baseline, ModelSettings(type(baseline.estimator).__name__), by_baseline),
        (model, settings_of(user), predicted),
    ):
        card = _scorecard(fitted, X, y)
        records[fitted.name] = model_record(
            fitted, settings, card, held_out.y, test, dataset.target
        )

    split = _split(user, len(y), len(held_out.y), problem)
    held = HeldOutPredictions(
        problem=problem,
        dataset=dataset,
        split=split,
        rows=held_out.rows,
        ranked={model.name: predicted},
        baseline=by_baseline,
        unseen=_unseen_rows(rows),
    )
    with_impurity = None if MIXED in model.encoder.source else model
    ranking = rank_features(held_out, rows, with_impurity, None, run)
    leading = list(ranking.losses)
    dependence = start_dependence(model, rows, leading, run)
    measurements = plan_measurements(problem, ranking.losses, X, None)
    sensitivity, _ = noise_only(measurements, held_out, None, len(y), run)
    gives_rules = model.spec.family == "tree" and not user.target_transform
    rules = extract_rules(model, [model] if gives_rules else [], rows, rule_depth)
    return PredictAnswer(
        task=problem.task,
        target=dataset.target.name,
        metric=problem.metric,
        cv_metric=search_metric(user) or problem.metric,
        classes=dataset.target.labels,
        positive=dataset.target.positive,
        balanced=problem.balanced,
        data=dataset.record,
        split=split,
        models=records,
        best_model=model.name,
        evaluation=evaluate(held, worst_segment(problem, held_out, predicted, leading)),
        target_impurity=target_impurity(dataset.y, problem.classifies),
        split_criteria=split_criteria(dataset.features, dataset.X, dataset.y, problem.classifies),
        importances=ranking.importances,
        importance_checks=ranking.checks,
        trees=rules.trees,
        rules=rules.rules,
        partial_dependence=dependence.curves(),
        interaction=dependence.surface(),
        sensitivity=sensitivity,
    )


def _scorecard(model: Fitted, X: np.ndarray, y: np.ndarray) -> Scorecard:
    """The out-of-bag score is kept only if it equals the forest's own. It does not where a sampler
    changed the rows, or where they come in another order."""
    forest = model.estimator
    if (
        model.spec.family == "forest"
        and forest.oob_score is True
        and len(forest.estimators_samples_[0]) <= len(y)
    ):
        with suppress(IndexError):
            card = TrainingFit.of(model, X, y, with_oob=True).scorecard(model)
            ours = (card.oob or {}).get("accuracy" if model.problem.classifies else "r2", np.nan)
            was_resampled = isinstance(model, Adopted) and model.user.samplers
            if abs(ours - forest.oob_score_) < OOB_TOLERANCE and not was_resampled:
                return card
    return TrainingFit.of(model, X, y, with_oob=False).scorecard(model)


def _unseen_rows(rows: SplitRows) -> np.ndarray | None:
    """Per test row, whether it is no copy of a training row; None if chance explains the copies."""
    dataset = rows.dataset
    units = duplicate_units(dataset.X, dataset.y)
    if units is None or rows.test is None:
        return None
    unseen = ~np.isin(units[rows.test], units[rows.train])
    if (~unseen).sum() < max(LEAST_COPIES, LEAST_COPIED_SHARE * len(unseen)):
        return None
    y = dataset.y[rows.test][unseen]
    if len(y) < LEAST_UNSEEN_ROWS or np.ptp(y) == 0:
        raise refusal(
            f"{(~unseen).sum()} of the {len(unseen)} test rows are copies of training rows, so the "
            "test says nothing about new data. Split before you oversample or fit.",
            f"{len(unseen)} 个测试样本中有 {(~unseen).sum()} 个与训练样本完全相同，无法反映模型在新数据上的表现。"
            "请先划分数据，再过采样或训练。",
        )
    return unseen


def _split(user: UserModel, n_train: int, n_test: int, problem: Problem) -> Split:
    return Split(
        scheme="given",
        unit="row",
        n_units=n_train + n_test,
        n_train=n_train,
        n_test=n_test,
        n_search=n_train,
        test_size=n_test / (n_train + n_test),
        folds=user.search.n_splits_ if user.search else 0,
        seed=problem.seed,
    )
