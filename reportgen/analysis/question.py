"""Analyses one question: fit and choose, then evaluate, explain, predict and judge."""

from collections.abc import Callable
from functools import partial

import numpy as np

from reportgen.analysis.explained import Explainer, Fields, gather
from reportgen.errors import refusal
from reportgen.explain.rules import Rows
from reportgen.explain.sensitivity import Ranking, sensitivity
from reportgen.explain.shapley import EXPLAINABLE, shap_summary
from reportgen.modeling import refits
from reportgen.modeling.experiment import Experiment, Trained, best_of, by_mean, threshold_metric
from reportgen.modeling.metrics import Prediction
from reportgen.modeling.prediction import answer
from reportgen.modeling.problem import make_problem
from reportgen.modeling.separation import separation
from reportgen.modeling.significance import Evidence
from reportgen.modeling.specs import SINGLE_TREES, chosen_models, require_extra
from reportgen.modeling.splits import make_plan
from reportgen.results.document import Analysis
from reportgen.results.explanations import Screening
from reportgen.study import Question
from reportgen.tables.dataset import Dataset
from reportgen.workers import Workers


def make_experiment(dataset: Dataset, question: Question, workers: Workers) -> Experiment:
    """Everything that can be refused is checked here, before any model is fitted."""
    problem = make_problem(dataset, question)
    names = chosen_models(question.models, problem)
    if question.shap:
        require_extra("shap")
        if set(names).isdisjoint(EXPLAINABLE):
            raise refusal(
                "--shap needs a tree, a forest or a booster.", "--shap 需要树、森林或提升模型。"
            )
    return Experiment(dataset, problem, make_plan(dataset, problem, question), question, workers)


def analyse(experiment: Experiment, done: Callable[[str], None]) -> Analysis:
    trained = experiment.run(done)
    order = best_of(trained, experiment.problem)
    chosen, explainer = trained[order[0]], make_explainer(experiment, trained, order)
    trees = {name: trained[name].fitted for name in order if name in SINGLE_TREES}
    impurity = next((trained[name].fitted for name in ("forest", "tree") if name in trained), None)
    fields = gather(
        [
            partial(explainer.ranking, impurity, partial(_predict_and_disturb, experiment, chosen)),
            explainer.evaluation,
            explainer.criteria,
            partial(explainer.rules, trees, experiment.question.rule_depth),
            lambda: {"learning_curve": refits.learning_curve(experiment, chosen)},
            lambda: {"separation": separation(experiment, chosen)},
            lambda: {"forward": refits.forward_score(experiment, chosen, trained["baseline"])},
            partial(_shap, experiment, [trained[name] for name in order]),
        ]
    )
    fields["models"] = {name: own.record for name, own in trained.items()}
    top = by_mean(trained, experiment.problem)[0]
    fields["top_model"] = None if top == order[0] else top
    fields["screening"] = _screening(experiment, chosen)
    threshold = chosen.choice.threshold
    tuned_for = None if threshold is None else threshold_metric(experiment.problem)
    done("explain")
    return explainer.analysis(fields, threshold=threshold, threshold_metric=tuned_for)


def make_explainer(
    experiment: Experiment, trained: dict[str, Trained], order: list[str]
) -> Explainer:
    plan, chosen = experiment.plan, trained[order[0]]
    search = chosen.record.search
    return Explainer(
        problem=experiment.problem,
        rows=Rows(experiment.dataset, plan.train, None if plan.nested else plan.held_out[0][1]),
        split=plan.record,
        chosen=chosen.fitted,
        held_out=chosen.held_out,
        ranked={name: trained[name].test for name in order},
        baseline=trained["baseline"].test,
        workers=experiment.workers,
        encoder=trained["baseline"].fitted.encoder,
        folds=None if plan.nested else _folds(experiment, chosen, trained["baseline"]),
        n_settings=search.n_candidates if search and not plan.nested else 1,
    )


def _folds(experiment: Experiment, chosen: Trained, baseline: Trained) -> Evidence:
    rows = np.concatenate([check for _, check in experiment.plan.folds])
    model, floor = (Prediction.joined(own.tuned.predictions) for own in (chosen, baseline))
    return Evidence.of(experiment.dataset, rows, model, floor)


def _predict_and_disturb(experiment: Experiment, chosen: Trained, ranking: Ranking) -> Fields:
    answered, unlabelled = answer(experiment, chosen), experiment.dataset.unlabelled
    return {
        "predictions": answered and answered.record,
        "prediction_preparation": unlabelled and unlabelled.record,
        "sensitivity": sensitivity(experiment, chosen, ranking, answered),
    }


def _shap(experiment: Experiment, ranked: list[Trained]) -> Fields:
    if not experiment.question.shap:
        return {}
    own = next(own for own in ranked if own.choice.name in EXPLAINABLE)
    arguments = (own.fitted, own.held_out.X, experiment.dataset.target)
    return {"shap": experiment.workers.submit(shap_summary, *arguments).result()}


def _screening(experiment: Experiment, chosen: Trained) -> Screening | None:
    screen = experiment.problem.screen
    if not screen:
        return None
    kept = [experiment.problem.features[at].name for at in chosen.fitted.encoder.used]
    return Screening(top=int(screen) or None, threshold=screen if screen < 1 else None, kept=kept)
