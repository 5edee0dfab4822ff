"""Tunes every model on the same folds, and only then lets it predict the held-out rows."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.kinds.predict.evaluate.significance import without_ranking
from reportgen.kinds.predict.models.fitting import (
    Fitted,
    Fold,
    Training,
    estimator_class,
    fixed_settings,
    has_out_of_bag,
    weighted_by,
)
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.portable.splitting import Pair
from reportgen.kinds.predict.search.choosing import best_threshold
from reportgen.kinds.predict.search.experiment import (
    Choice,
    Experiment,
    Part,
    Trained,
    as_training,
    fit_choice,
)
from reportgen.kinds.predict.search.scorecard import ModelSettings, TrainingFit, model_record
from reportgen.kinds.predict.search.splits import INNER_FOLDS, some_folds
from reportgen.kinds.predict.search.tuning import (
    Screened,
    SearchRows,
    Tuned,
    Validation,
    finish_screening,
    finish_validation,
    start_screening,
    start_validation,
)
from reportgen.running.run import Run, Task

# A final fit takes at most this many encoded cells, which is 400 MB.
MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Finals:
    """One model after its screening. Each list has the main search, then those of any outer folds."""

    screened: list[Screened]
    validations: list[Validation]
    most_rows: int
    final_fit: Task[tuple[Fitted, TrainingFit]]


def train_models(experiment: Experiment, run: Run) -> dict[str, Trained]:
    """Every model of the experiment. All screenings are queued first, which keeps the cores busy."""
    searches = _searches(experiment, run)
    screenings = {}
    for name in experiment.models:
        screenings[name] = [
            start_screening(name, rows, experiment.question, run) for rows in searches
        ]

    finals = {}
    for name in experiment.models:
        screened = [finish_screening(screening, run) for screening in screenings.pop(name)]
        finals[name] = _start_finals(screened, experiment, run)

    trained = {}
    for name in experiment.models:
        trained[name] = _finish(finals.pop(name), experiment, run)
        run.report(name)
    return trained


def _searches(experiment: Experiment, run: Run) -> list[SearchRows]:
    """The main search and, under nested cross-validation, one inside each outer fold."""
    plan = experiment.plan
    searches = [_search_rows(experiment, plan.search_rows, plan.folds, run)]
    if plan.nested:
        for rows, _ in plan.held_out:
            folds = some_folds(plan.splitter, rows, INNER_FOLDS)
            searches.append(replace(_search_rows(experiment, rows, folds, run), reported=False))
    return searches


def _search_rows(
    experiment: Experiment, rows: np.ndarray, pairs: list[Pair], run: Run
) -> SearchRows:
    problem = experiment.problem
    parts = [rows, *(fit_rows for fit_rows, _ in pairs)]
    whole, *trainings = run.map(Training.of, [(problem, *experiment.part(part)) for part in parts])
    folds = []
    for training, (_, check_rows) in zip(trainings, pairs, strict=True):
        folds.append(Fold(training, *experiment.part(check_rows)))
    bag_units = experiment.dataset.units[rows] if experiment.allows_oob else None
    return SearchRows(problem, whole, folds, bag_units)


def _start_finals(screened: list[Screened], experiment: Experiment, run: Run) -> Finals:
    main, plan = screened[0], experiment.plan
    searched = main.rows.whole
    most_rows = min(SPECS[main.name].most_rows, MOST_CELLS // len(searched.encoder.source))
    rows = plan.splitter.sample(plan.train, most_rows)
    training = searched if len(rows) == len(searched.y) else experiment.part(rows)

    params = main.finalists[0]
    validation = None
    if not main.is_settled:
        validation = start_validation(main, run)
        params = finish_validation(main, validation, run).params
    # The final fit is the longest task, and would leave the other cores idle if it came last.
    choice = Choice(main.name, params)
    final_fit = run.start(
        _fit_and_score, choice, experiment.problem, training, experiment.allows_oob
    )
    validations = [validation or start_validation(main, run)]
    validations += [start_validation(inner, run) for inner in screened[1:]]
    return Finals(screened, validations, most_rows, final_fit)


def _fit_and_score(
    choice: Choice, problem: Problem, rows: Training | Part, allows_oob: bool
) -> tuple[Fitted, TrainingFit]:
    training = as_training(problem, rows)
    fitted = fit_choice(choice, problem, training)
    with_oob = allows_oob and has_out_of_bag(fitted.spec, problem)
    return fitted, TrainingFit.of(fitted, training.X, training.y, with_oob)


def _finish(finals: Finals, experiment: Experiment, run: Run) -> Trained:
    problem, dataset = experiment.problem, experiment.dataset
    tuned = []
    choices = []
    for screened, validation in zip(finals.screened, finals.validations, strict=True):
        tuned.append(finish_validation(screened, validation, run))
        choices.append(_choice(screened, tuned[-1]))
    choice, *outer_choices = choices
    calls = []
    for outer_choice, screened in zip(outer_choices, finals.screened[1:], strict=True):
        calls.append((outer_choice, problem, screened.rows.whole))
    outer_models = run.map(fit_choice, calls)

    fitted, on_training = finals.final_fit.result()
    fitted = replace(fitted, threshold=choice.threshold)
    test_parts = [test for _, test in experiment.plan.held_out]
    held_out = HeldOut.of(outer_models or [fitted], test_parts, dataset)
    held_out_choices = outer_choices or [choice]
    test = held_out.predict()
    if fitted.spec.is_baseline:
        test = without_ranking(test)

    fixed = fixed_settings(fitted.spec, problem)
    settings = ModelSettings(
        estimator=estimator_class(fitted.spec, problem).__name__,
        best_params=choice.params,
        fixed_params={key: value for key, value in fixed.items() if key not in choice.params},
        cv_scores=tuned[0].scores,
        search=tuned[0].search,
        curves=tuned[0].curves,
        most_rows=finals.most_rows,
        weighted_by=weighted_by(fitted.spec, problem),
        thresholds=[each.threshold for each in (choice, *held_out_choices) if each.threshold],
        outer_params=[each.params for each in outer_choices],
    )
    record = model_record(
        fitted, settings, on_training.scorecard(fitted), held_out.y, test, dataset.target
    )
    return Trained(choice, tuned[0], fitted, held_out, held_out_choices, test, record)


def _choice(screened: Screened, tuned: Tuned) -> Choice:
    problem = screened.rows.problem
    if not problem.tunes_threshold or SPECS[screened.name].is_baseline:
        return Choice(screened.name, tuned.params)
    y = np.concatenate([fold.y for fold in screened.rows.folds])
    threshold = best_threshold(problem, y, Prediction.joined(tuned.predictions).values)
    return Choice(screened.name, tuned.params, threshold)
