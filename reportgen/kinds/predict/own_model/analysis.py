"""Analyses a model that the user has fitted. Nothing of theirs is refitted or changed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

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
from reportgen.kinds.predict.explain.sensitivity import noise_sensitivity
from reportgen.kinds.predict.models.fitting import Fitted, Training, fit
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.metrics import metrics_for
from reportgen.kinds.predict.models.problem import Problem, make_problem
from reportgen.kinds.predict.models.specs import BASELINE
from reportgen.kinds.predict.own_model.adopted_search import search_metric, settings_of
from reportgen.kinds.predict.own_model.adoption import (
    MIXED,
    AdoptedModel,
    adopt,
    check_agreement,
    in_fitted_order,
)
from reportgen.kinds.predict.own_model.user_model import UserModel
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

LEAST_UNSEEN_ROWS = 5
# Real tables have the odd repeated row, which moves no score.
LEAST_COPIES = 2
LEAST_COPIED_SHARE = 0.02
# scikit-learn also counts the rows that no tree left out.
OOB_TOLERANCE = 0.02


class UserRows(NamedTuple):
    """Features and targets as the user passed them: frames, arrays or lists."""

    X: Any
    y: Any


def analyse_fitted(
    fitted: Any,
    train: tuple[Any, Any],
    test: tuple[Any, Any],
    names: Sequence[str] | None,
    question: PredictQuestion,
) -> PredictAnswer:
    """Score and explain the model on the user's own split. `train` and `test` are each (X, y)."""
    user = UserModel.of(fitted)
    task = "classification" if user.classifies else "regression"
    question = question.model_copy(update={"task": task})
    X_train, y_train = train
    X_test, y_test = test
    train = UserRows(in_fitted_order(user, X_train, X_train), y_train)
    test = UserRows(in_fitted_order(user, X_test, X_train), y_test)
    given = _given(user, train, test, names, question)
    dataset = given.dataset
    n_train = np.shape(train.X)[0]
    train_rows, test_rows = np.split(np.arange(len(dataset.y)), [n_train])
    problem = _problem(user, dataset, question)
    check_classes(dataset, problem, [(train_rows, test_rows)])
    model = adopt(user, given, problem)
    held_out = HeldOut.of([model], [test_rows], dataset)
    check_agreement(model, test.X, held_out.X)
    with Run() as run:
        # One job: the user's model need not survive being sent to another process.
        rows = SplitRows(dataset, train_rows, test_rows)
        return _analysis(model, rows, held_out, question.rule_depth, run)


def _given(
    user: UserModel,
    train: UserRows,
    test: UserRows,
    names: Sequence[str] | None,
    question: PredictQuestion,
) -> Given:
    if np.ndim(train.y) > 1 and np.shape(train.y)[1] > 1:
        raise refusal("y must be one column.", "y 只能有一列。")
    X = stacked(train.X, test.X)
    y = stacked(train.y, test.y).iloc[:, 0]
    as_array = not isinstance(train.X, pd.DataFrame)
    return given_data(X, y, as_array, names, user.encoded_columns(X), question)


def _problem(user: UserModel, dataset: Dataset, question: PredictQuestion) -> Problem:
    searched = search_metric(user)
    metric = question.metric or None
    if metric is None and searched in metrics_for(dataset.target.task):
        metric = searched
    problem = make_problem(dataset, question.model_copy(update={"metric": metric}))
    balanced = str(getattr(user.final, "class_weight", "")).startswith("balanced")
    problem = replace(problem, tunes_threshold=False, costs=None, log_choices=())
    return replace(problem, balanced=balanced, screen=0, target_scale=1.0)


def _analysis(
    model: AdoptedModel, rows: SplitRows, held_out: HeldOut, rule_depth: int, run: Run
) -> PredictAnswer:
    dataset = rows.dataset
    problem = model.problem
    user = model.user
    X = dataset.X[rows.train]
    y = dataset.y[rows.train]
    baseline = fit(BASELINE, {}, problem, Training.of(problem, X, y))
    predicted = model.predict(held_out.X)
    by_baseline = baseline.predict(held_out.X)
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
    sensitivity = noise_sensitivity(held_out, ranking.losses, X, run)
    trees: list[Fitted] = []
    if model.spec.family == "tree" and not user.target_transform:
        trees.append(model)
    rules = extract_rules(model, trees, rows, rule_depth)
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
    """With an out-of-bag score only if ours equals the forest's own.

    It does not where the rows come in another order than the forest was fitted on.
    """
    if _has_out_of_bag_rows(model, len(y)):
        with suppress(IndexError):
            card = TrainingFit.of(model, X, y, with_oob=True).scorecard(model)
            metric = "accuracy" if model.problem.classifies else "r2"
            ours = (card.oob or {}).get(metric, np.nan)
            if abs(ours - model.estimator.oob_score_) < OOB_TOLERANCE:
                return card
    return TrainingFit.of(model, X, y, with_oob=False).scorecard(model)


def _has_out_of_bag_rows(model: Fitted, n_rows: int) -> bool:
    """Whether it is a forest that scored itself on the training rows, unchanged by any sampler."""
    if model.spec.family != "forest":
        return False
    if isinstance(model, AdoptedModel) and model.user.samplers:
        return False
    forest = model.estimator
    return forest.oob_score is True and len(forest.estimators_samples_[0]) <= n_rows


def _unseen_rows(rows: SplitRows) -> np.ndarray | None:
    """Per test row, whether it is no copy of a training row; None if chance explains the copies."""
    dataset = rows.dataset
    units = duplicate_units(dataset.X, dataset.y)
    if units is None or rows.test is None:
        return None
    unseen = ~np.isin(units[rows.test], units[rows.train])
    n_copies = (~unseen).sum()
    if n_copies < max(LEAST_COPIES, LEAST_COPIED_SHARE * len(unseen)):
        return None
    y = dataset.y[rows.test][unseen]
    if len(y) < LEAST_UNSEEN_ROWS or np.ptp(y) == 0:
        raise refusal(
            f"{n_copies} of the {len(unseen)} test rows are copies of training rows, so the "
            "test says nothing about new data. Split before you oversample or fit.",
            f"{len(unseen)} 个测试样本中有 {n_copies} 个与训练样本完全相同，无法反映模型在新数据上的表现。"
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
