"""Analyses a model that the user has fitted. Nothing of theirs is refitted or changed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.explained import Explainer, Fields
from reportgen.errors import refusal
from reportgen.explain.rules import Rows
from reportgen.explain.sensitivity import Ranking, make_probe, noise_only
from reportgen.modeling.adopted_search import alterations, search_metric, settings_of
from reportgen.modeling.adoption import (
    MIXED,
    Adopted,
    UserModel,
    adopt,
    check_agreement,
    in_fitted_order,
)
from reportgen.modeling.fitting import Fitted, Training, fit
from reportgen.modeling.heldout import HeldOut
from reportgen.modeling.metrics import metrics_for
from reportgen.modeling.problem import Problem, make_problem
from reportgen.modeling.scorecard import Scorecard, TrainingFit, fold_summary, scored, tree_size
from reportgen.modeling.splits import check_classes
from reportgen.results.data import Split
from reportgen.results.document import Analysis
from reportgen.results.models import Model
from reportgen.study import Question
from reportgen.tables.dataset import Dataset
from reportgen.tables.given import Given, given_data, stacked
from reportgen.tables.leaks import duplicate_units
from reportgen.workers import Workers

Part = tuple[Any, Any]
LEAST_UNSEEN_ROWS = 5
# Real tables have the odd repeated row, which moves no score.
LEAST_COPIES, LEAST_COPIED_SHARE = 2, 0.02
# scikit-learn also counts the rows that no tree left out.
OOB_TOLERANCE = 0.02


def analyse_fitted(
    fitted: Any, train: Part, test: Part, names: Sequence[str] | None, question: Question
) -> Analysis:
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
    with Workers(1) as workers:
        return _analysis(model, Rows(dataset, seen, unseen), held_out, question, workers)


def _given(
    user: UserModel, train: Part, test: Part, names: Sequence[str] | None, question: Question
) -> Given:
    if np.ndim(train[1]) > 1 and np.shape(train[1])[1] > 1:
        raise refusal("y must be one column.", "y 只能有一列。")
    X, y = stacked(train[0], test[0]), stacked(train[1], test[1]).iloc[:, 0]
    as_array = not isinstance(train[0], pd.DataFrame)
    return given_data(X, y, as_array, names, user.encoded_columns(X), question)


def _problem(user: UserModel, dataset: Dataset, question: Question) -> Problem:
    searched = search_metric(user)
    metric = question.metric or (searched if searched in metrics_for(dataset.target.task) else None)
    problem = make_problem(dataset, question.model_copy(update={"metric": metric}))
    balanced = str(getattr(user.final, "class_weight", "")).startswith("balanced")
    return replace(problem, tunes_threshold=False, balanced=balanced, screen=0, target_scale=1.0)


def _analysis(
    model: Adopted, rows: Rows, held_out: HeldOut, question: Question, workers: Workers
) -> Analysis:
    dataset, problem, user = rows.dataset, model.problem, model.user
    X, y = dataset.X[rows.train], dataset.y[rows.train]
    baseline = fit("baseline", {}, problem, Training.of(problem, X, y))
    predicted = {own.name: own.predict(held_out.X) for own in (baseline, model)}

    def record(own: Fitted, **fields: Any) -> Model:
        card = _scorecard(own, X, y)
        outcome = scored(card, held_out.y, predicted[own.name], dataset.target)
        return Model(estimator=type(own.estimator).__name__, **outcome, **fields)

    def disturbed(ranking: Ranking) -> Fields:
        probe = make_probe(problem, ranking, X, None)
        return {"sensitivity": noise_only(probe, held_out, None, len(y), workers)[0]}

    ranked, split = (
        {model.name: predicted[model.name]},
        _split(user, len(y), len(held_out.y), problem),
    )
    explainer = Explainer(
        problem,
        rows,
        split,
        model,
        held_out,
        ranked,
        predicted["baseline"],
        workers,
        unseen=_unseen_rows(rows),
    )
    ranking = partial(
        explainer.ranking, None if MIXED in model.encoder.source else model, disturbed
    )
    rules = partial(
        explainer.rules,
        {"tree": model} if model.name == "tree" and not user.target_transform else {},
        question.rule_depth,
    )
    # One stage at a time: the user's model need not be safe to call from several threads.
    fields = {
        key: value
        for stage in (ranking, explainer.evaluation, explainer.criteria, rules)
        for key, value in stage().items()
    }
    fields["models"] = {
        "baseline": record(baseline, best_params={}, **fold_summary([])),
        model.name: record(
            model,
            steps=user.step_names(),
            **alterations(user),
            **settings_of(user),
            **tree_size(user.final),
        ),
    }
    return explainer.analysis(fields | {"cv_metric": search_metric(user) or problem.metric})


def _scorecard(model: Fitted, X: np.ndarray, y: np.ndarray) -> Scorecard:
    """The out-of-bag score is kept only if it equals the forest's own. It does not where a sampler
    changed the rows, or where they come in another order."""
    forest = model.estimator
    if (
        model.name == "forest"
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


def _unseen_rows(rows: Rows) -> np.ndarray | None:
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
