"""Analyses a model that the user has fitted. Nothing of theirs is refitted or changed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.explained import Explainer, Fields
from reportgen.errors import refusal
from reportgen.explain.rules import Rows
from reportgen.explain.sensitivity import make_probe, noise_only
from reportgen.modeling.adopted_search import search_metric, settings_of
from reportgen.modeling.adoption import MIXED, Adopted, UserModel, adopt
from reportgen.modeling.fitting import Fitted, Training, fit
from reportgen.modeling.heldout import HeldOut
from reportgen.modeling.metrics import metrics_for
from reportgen.modeling.problem import Problem, make_problem
from reportgen.modeling.scorecard import fold_summary, scorecard, scored, tree_size
from reportgen.modeling.splits import check_classes
from reportgen.results.data import Split
from reportgen.results.document import Analysis
from reportgen.results.models import Model
from reportgen.study import Question
from reportgen.tables.dataset import Dataset
from reportgen.tables.given import Given, given_data, stacked
from reportgen.workers import Workers

Part = tuple[Any, Any]


def analyse_fitted(
    fitted: Any, train: Part, test: Part, names: Sequence[str] | None, question: Question
) -> Analysis:
    user = UserModel.of(fitted)
    question = question.model_copy(
        update={"task": "classification" if user.classifies else "regression"}
    )
    given = _given(user, train, test, names, question)
    dataset, n_train = given.dataset, np.shape(train[0])[0]
    seen, unseen = np.split(np.arange(len(dataset.y)), [n_train])
    problem = _problem(user, dataset, question)
    check_classes(dataset, problem, [(seen, unseen)])
    model = adopt(user, given, problem)
    with Workers(1) as workers:
        held_out = HeldOut.of([model], [unseen], dataset)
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
    return replace(problem, balanced=balanced, screen=0, target_scale=1.0)


def _analysis(
    model: Adopted, rows: Rows, held_out: HeldOut, question: Question, workers: Workers
) -> Analysis:
    dataset, problem, user = rows.dataset, model.problem, model.user
    X, y = dataset.X[rows.train], dataset.y[rows.train]
    baseline = fit("baseline", {}, problem, Training.of(problem, X, y))
    predicted = {own.name: own.predict(held_out.X) for own in (baseline, model)}

    def record(own: Fitted, **fields: Any) -> Model:
        card = scorecard(own, X, y, with_oob=own.name == "forest" and own.estimator.oob_score)
        outcome = scored(card, held_out.y, predicted[own.name], dataset.target)
        return Model(estimator=type(own.estimator).__name__, **outcome, **fields)

    def disturbed(ranking: list[int]) -> Fields:
        probe = make_probe(problem, ranking, X, None)
        return {"sensitivity": noise_only(probe, held_out, None, len(y), workers)[0]}

    ranked, split = (
        {model.name: predicted[model.name]},
        _split(user, len(y), len(held_out.y), problem),
    )
    explainer = Explainer(
        problem, rows, split, model, held_out, ranked, predicted["baseline"], workers
    )
    ranking = partial(
        explainer.ranking, None if MIXED in model.encoder.source else model, disturbed
    )
    rules = partial(
        explainer.rules, {"tree": model} if model.name == "tree" else {}, question.rule_depth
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
            model, steps=user.step_names(), **settings_of(user), **tree_size(user.final)
        ),
    }
    return explainer.analysis(fields | {"cv_metric": search_metric(user) or problem.metric})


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
