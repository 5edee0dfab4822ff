"""The steps of one prediction: tune and choose, then evaluate, explain and predict."""

from importlib import import_module

import numpy as np

from reportgen.errors import choose, refusal
from reportgen.kinds.predict.data.dataset import Dataset
from reportgen.kinds.predict.evaluate.evaluation import HeldOutPredictions, evaluate
from reportgen.kinds.predict.evaluate.prediction import PredictedRows, predict_unlabelled
from reportgen.kinds.predict.evaluate.retraining import forward_score, learning_curve
from reportgen.kinds.predict.evaluate.separation import find_separation
from reportgen.kinds.predict.evaluate.significance import HeldOutEvidence
from reportgen.kinds.predict.explain.criteria import split_criteria, target_impurity
from reportgen.kinds.predict.explain.dependence import start_dependence
from reportgen.kinds.predict.explain.equation import write_out
from reportgen.kinds.predict.explain.importance import rank_features
from reportgen.kinds.predict.explain.rules import SplitRows, extract_rules
from reportgen.kinds.predict.explain.segments import worst_segment
from reportgen.kinds.predict.explain.sensitivity import study_sensitivity
from reportgen.kinds.predict.explain.shapley import shap_summary
from reportgen.kinds.predict.models.available import chosen_models, require_extra
from reportgen.kinds.predict.models.fitting import Fitted
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import make_problem
from reportgen.kinds.predict.models.specs import BASELINE, SPECS, spec_of
from reportgen.kinds.predict.records.answer import PredictAnswer
from reportgen.kinds.predict.records.equation import LinearEquation
from reportgen.kinds.predict.records.importances import Screening, Shap
from reportgen.kinds.predict.search.choosing import best_of, by_mean
from reportgen.kinds.predict.search.experiment import Experiment, Trained
from reportgen.kinds.predict.search.spaces import search_space
from reportgen.kinds.predict.search.splits import make_plan
from reportgen.kinds.predict.search.training import train_models
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.running.run import Run, Task


def make_experiment(dataset: Dataset, question: PredictQuestion) -> Experiment:
    """Everything that can be refused is checked here, before any model is fitted."""
    problem = make_problem(dataset, question)
    models = chosen_models(question.models, problem)
    for name in question.space:
        search_space(choose(name, models, "model in [space]:", "待拟合模型"), problem, question)
    if question.shap:
        require_extra("shap")
        if not any(SPECS[name].shap for name in models):
            raise refusal(
                "--shap needs a tree, a forest or a booster.", "--shap 需要树、森林或提升模型。"
            )
    return Experiment(dataset, problem, make_plan(dataset, problem, question), question, models)


def analyse(experiment: Experiment, run: Run) -> PredictAnswer:
    """What is started early and collected late keeps the cores busy between the other steps."""
    dataset, problem, plan = experiment.dataset, experiment.problem, experiment.plan
    trained = train_models(experiment, run)
    ranked = [trained[name] for name in best_of(trained, problem)]
    chosen, baseline = ranked[0], trained[BASELINE]

    rows = SplitRows(dataset, plan.train, None if plan.nested else plan.held_out[0][1])
    trees = [model.fitted for model in ranked if model.fitted.spec.family == "tree"]
    depth = experiment.question.rule_depth
    answering = run.start(predict_unlabelled, experiment, chosen) if dataset.unlabelled else None
    shap = _start_shap(experiment, ranked, run)
    rules = run.start(extract_rules, chosen.fitted, trees, rows, depth, place="here")
    criteria = run.start(split_criteria, dataset.features, dataset.X, dataset.y, problem.classifies)

    ranking = rank_features(
        chosen.held_out, rows, _impurity_model(trained), baseline.fitted.encoder, run
    )
    segment = worst_segment(problem, chosen.held_out, chosen.test, list(ranking.losses))
    evaluation = run.start(evaluate, held_out_predictions(experiment, ranked, baseline), segment)
    dependence = start_dependence(chosen.fitted, rows, list(ranking.losses), run)

    answered = answering.result() if answering else None
    sensitivity = study_sensitivity(experiment, chosen, ranking.losses, answered, run)
    top = by_mean(trained, problem)[0]
    return PredictAnswer(
        task=problem.task,
        target=dataset.target.name,
        metric=problem.metric,
        cv_metric=problem.metric,
        classes=dataset.target.labels,
        positive=dataset.target.positive,
        balanced=problem.balanced,
        data=dataset.record,
        split=plan.record,
        models={name: model.record for name, model in trained.items()},
        best_model=chosen.fitted.name,
        top_model=None if top == chosen.fitted.name else top,
        equation=_equation(dataset, chosen, answered),
        learning_curve=learning_curve(experiment, chosen, run),
        separation=find_separation(experiment, chosen, run),
        forward=forward_score(experiment, chosen, baseline, run),
        evaluation=evaluation.result(),
        target_impurity=target_impurity(dataset.y, problem.classifies),
        split_criteria=criteria.result(),
        importances=ranking.importances,
        importance_checks=ranking.checks,
        screening=_screening(chosen.fitted),
        shap=shap.result() if shap else None,
        trees=rules.result().trees,
        rules=rules.result().rules,
        partial_dependence=dependence.curves(),
        interaction=dependence.surface(),
        sensitivity=sensitivity,
        predictions=answered.record if answered else None,
        prediction_preparation=dataset.unlabelled.record if dataset.unlabelled else None,
    )


def held_out_predictions(
    experiment: Experiment, ranked: list[Trained], baseline: Trained
) -> HeldOutPredictions:
    """What the evaluation needs of the models. `ranked` has the chosen one first."""
    plan, chosen = experiment.plan, ranked[0]
    folds = None
    n_settings = 1
    if not plan.nested:
        folds = HeldOutEvidence.of(
            experiment.dataset,
            np.concatenate([check for _, check in plan.folds]),
            Prediction.joined(chosen.tuned.predictions),
            Prediction.joined(baseline.tuned.predictions),
        )
        if chosen.record.search:
            n_settings = chosen.record.search.n_candidates
    return HeldOutPredictions(
        problem=experiment.problem,
        dataset=experiment.dataset,
        split=plan.record,
        rows=chosen.held_out.rows,
        ranked={model.fitted.name: model.test for model in ranked},
        baseline=baseline.test,
        threshold=chosen.choice.threshold,
        folds=folds,
        n_settings=n_settings,
    )


def _equation(
    dataset: Dataset, chosen: Trained, answered: PredictedRows | None
) -> LinearEquation | None:
    """That of the model which gives the answers, so that a reader can repeat them."""
    if answered is None:
        return write_out(chosen.fitted, dataset, chosen.record.n_fitted, None)
    return write_out(answered.fitted, dataset, answered.record.n_fitted, answered.X)


def _impurity_model(trained: dict[str, Trained]) -> Fitted | None:
    """The most complex, since a forest's importances are steadier than one tree's."""
    able = [model.fitted for model in trained.values() if model.fitted.spec.has_impurity]
    return max(able, key=lambda fitted: fitted.spec.complexity, default=None)


def _start_shap(experiment: Experiment, ranked: list[Trained], run: Run) -> Task[Shap] | None:
    if not experiment.question.shap:
        return None
    best = next(model for model in ranked if model.fitted.spec.shap)
    return run.start(shap_summary, best.fitted, best.held_out.X, experiment.dataset.target)


def _screening(chosen: Fitted) -> Screening | None:
    screen = chosen.problem.screen
    if not screen:
        return None
    kept = [chosen.problem.features[column].name for column in chosen.encoder.used]
    return Screening(top=int(screen) or None, threshold=screen if screen < 1 else None, kept=kept)


def library_versions(answer: PredictAnswer) -> dict[str, str]:
    """The libraries that every prediction needs, then those of its models and of SHAP."""
    modules = {"scikit-learn": "sklearn", "pandas": "pandas", "numpy": "numpy"}
    extras = [spec_of(name).package for name in answer.models]
    if answer.shap:
        extras.append("shap")
    for name in sorted(filter(None, extras)):
        modules[name] = name
    return {name: import_module(module).__version__ for name, module in modules.items()}
