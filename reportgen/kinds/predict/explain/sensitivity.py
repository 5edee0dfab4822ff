"""Disturbs the chosen model, and sees how its score, ranking and predictions move."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.kinds.predict.evaluate.prediction import PredictedRows
from reportgen.kinds.predict.explain.measuring import (
    NOISE_REPEATS,
    SCORED_ROWS,
    Disturbance,
    Measurement,
    ModelGauge,
    make_gauge,
)
from reportgen.kinds.predict.models.fitting import Fitted, Training
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.spec import LOG_TARGET, Params
from reportgen.kinds.predict.portable.splitting import Pair
from reportgen.kinds.predict.records.models import Effect
from reportgen.kinds.predict.records.sensitivity import Sensitivity, Variation
from reportgen.kinds.predict.search.experiment import Choice, Experiment, Part, Trained, fit_choice
from reportgen.kinds.predict.search.splits import SEARCH_ROWS, some_folds
from reportgen.results.record import Value
from reportgen.running.run import Run

NOISE_LEVELS = (0.01, 0.05, 0.1, 0.2)
OTHER_SEEDS = 2
MOVED_PARAMETERS = 3


def study_sensitivity(
    experiment: Experiment,
    chosen: Trained,
    ranking: dict[int, float],
    requested: PredictedRows | None,
    run: Run,
) -> Sensitivity:
    """Noise in the inputs, the leading parameters moved, and other seeds.

    `ranking` has the features' positions, most important first, with their importances.
    """
    search_rows = experiment.plan.search_rows
    seed = experiment.problem.seed
    gauge = make_gauge(experiment.problem, ranking, experiment.dataset.X[search_rows], requested)
    planner = RefitPlanner(experiment, chosen, answers=requested is not None)

    disturbances = []
    tasks = []
    for parameter, value in _moves(chosen):
        disturbances.append(Disturbance("parameter", value, parameter))
        tasks.append(run.start(_measure_refit, gauge, planner.refit({parameter: value}, seed)))
    for other_seed in range(seed + 1, seed + OTHER_SEEDS + 1):
        disturbances.append(Disturbance("seed", other_seed))
        tasks.append(run.start(_measure_refit, gauge, planner.refit({}, other_seed)))

    held_out = chosen.held_out
    answering = requested.fitted if requested else None
    if len(experiment.dataset.y) > SEARCH_ROWS:
        # A large table is studied on a sample, so the undisturbed model must use that sample too.
        held_out, answering = run.start(planner.refit({}, seed).fitted).result()
    reference, variations = _under_noise(gauge, held_out, answering, run)

    for disturbance, measured in zip(disturbances, run.gather(tasks), strict=True):
        if np.isfinite(measured.score):
            variations.append(gauge.variation(disturbance, reference, measured))
    return _record(gauge, held_out, len(search_rows), reference, variations)


def noise_sensitivity(
    held_out: HeldOut, ranking: dict[int, float], X_train: np.ndarray, run: Run
) -> Sensitivity:
    """Noise in the inputs only, for a model that must not be fitted again."""
    gauge = make_gauge(held_out.models[0].problem, ranking, X_train, None)
    reference, variations = _under_noise(gauge, held_out, None, run)
    return _record(gauge, held_out, len(X_train), reference, variations)


def _under_noise(
    gauge: ModelGauge, held_out: HeldOut, answering: Fitted | None, run: Run
) -> tuple[Measurement, list[Variation]]:
    """The undisturbed measurement, and how each level of noise differs from it."""
    calls = [(held_out, answering, level) for level in (0, *NOISE_LEVELS)]
    reference, *noisy = run.map(gauge.measure, calls)
    variations = []
    for level, measured in zip(NOISE_LEVELS, noisy, strict=True):
        variations.append(gauge.variation(Disturbance("noise", level), reference, measured))
    return reference, variations


def _record(
    gauge: ModelGauge,
    held_out: HeldOut,
    n_train: int,
    reference: Measurement,
    variations: list[Variation],
) -> Sensitivity:
    return Sensitivity(
        score=reference.score,
        top_feature=gauge.top_feature(gauge.importances),
        n_train=n_train,
        n_test=len(held_out.sample(SCORED_ROWS, gauge.problem.classifies).y),
        n_ranked=len(gauge.columns),
        n_answers=None if gauge.sample is None else len(gauge.sample),
        noise_repeats=NOISE_REPEATS,
        variations=variations,
    )


def _moves(chosen: Trained) -> list[tuple[str, Value]]:
    """Each of the most influential parameters, moved to the neighbour that screened worse."""
    if chosen.record.search is None:
        return []
    # Another scale of the target is another model, and no neighbouring value.
    effects = [effect for effect in chosen.record.search.effects if effect.parameter != LOG_TARGET]
    effects.sort(key=lambda effect: -effect.spread)
    moves = []
    for effect in effects[:MOVED_PARAMETERS]:
        value = chosen.choice.params.get(effect.parameter)
        # A random search never drew the loose value that a pruned tree is grown with.
        if value in effect.values:
            neighbour = _worse_neighbour(effect, value, chosen.fitted.problem.sign)
            moves.append((effect.parameter, neighbour))
    return moves


def _worse_neighbour(effect: Effect, value: Value, sign: int) -> Value:
    position = effect.values.index(value)
    beside = [other for other in (position - 1, position + 1) if 0 <= other < len(effect.values)]
    worse = min(beside, key=lambda other: sign * effect.scores[other])
    return effect.values[worse]


@dataclass(frozen=True)
class Refit:
    """The fits of one disturbed model: one per held-out part, then any for the requested rows."""

    problem: Problem
    fits: list[tuple[Choice, Training | Part]]
    held_out: HeldOut
    """Without its models yet."""
    answers: bool

    def fitted(self) -> tuple[HeldOut, Fitted | None]:
        """The held-out rows with their models, and the model for the requested rows."""
        models = [fit_choice(choice, self.problem, rows) for choice, rows in self.fits]
        answering = models.pop() if self.answers else None
        return replace(self.held_out, models=models), answering


def _measure_refit(gauge: ModelGauge, refit: Refit) -> Measurement:
    held_out, answering = refit.fitted()
    return gauge.measure(held_out, answering)


@dataclass(frozen=True)
class RefitPlanner:
    """Picks the rows and settings for fitting the chosen model again."""

    experiment: Experiment
    chosen: Trained
    answers: bool
    """Whether there are requested rows, which need a fit on every labelled row."""

    def refit(self, change: Params, seed: int) -> Refit:
        """The fits with these parameters changed, and with this seed."""
        experiment = self.experiment
        splitter = replace(experiment.plan.splitter, seed=seed)
        n_rows = len(experiment.dataset.y)
        pairs = self._pairs(seed)
        choices = list(self.chosen.held_out_choices)
        training_rows = [train for train, _ in pairs]
        if self.answers:
            choices.append(self.chosen.choice)
            training_rows.append(np.arange(n_rows))

        # The same rows give the same encoder, and screening a wide table again would be slow.
        on_same_rows = []
        if seed == experiment.problem.seed and n_rows <= SEARCH_ROWS:
            on_same_rows = self.chosen.held_out.models
        fits: list[tuple[Choice, Training | Part]] = []
        for position, (choice, rows) in enumerate(zip(choices, training_rows, strict=True)):
            changed = replace(choice, params=choice.params | change)
            X, y = experiment.part(splitter.sample(rows, SEARCH_ROWS))
            if position < len(on_same_rows):
                fits.append((changed, Training(X, y, on_same_rows[position].encoder)))
            else:
                fits.append((changed, (X, y)))
        held_out = HeldOut.of([], [test for _, test in pairs], experiment.dataset)
        return Refit(replace(experiment.problem, seed=seed), fits, held_out, self.answers)

    def _pairs(self, seed: int) -> list[Pair]:
        """Another seed draws another split, too."""
        plan = self.experiment.plan
        if seed == self.experiment.problem.seed:
            return plan.held_out
        splitter = replace(plan.splitter, seed=seed)
        if plan.nested:
            everything = np.arange(len(self.experiment.dataset.y))
            return some_folds(splitter, everything, plan.record.outer_folds)
        return [splitter.holdout(plan.record.test_size)]
