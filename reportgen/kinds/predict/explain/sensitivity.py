"""Disturbs the chosen model, and sees how its score, ranking and predictions move."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from reportgen.kinds.predict.evaluate.intervals import Bounds, within
from reportgen.kinds.predict.evaluate.prediction import Answered
from reportgen.kinds.predict.explain.importance import rank_agreement
from reportgen.kinds.predict.explain.permutation import permutation_losses
from reportgen.kinds.predict.models.fitting import Fitted, Training
from reportgen.kinds.predict.models.heldout import HeldOut
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.portable.splitting import Pair
from reportgen.kinds.predict.records.explanations import Sensitivity, Variation
from reportgen.kinds.predict.search.experiment import Choice, Experiment, Part, Trained, fit_choice
from reportgen.kinds.predict.search.splits import SEARCH_ROWS, some_folds
from reportgen.portable.thinning import thinned
from reportgen.running.run import Run

NOISE_LEVELS, NOISE_REPEATS = (0.01, 0.05, 0.1, 0.2), 5
OTHER_SEEDS, MOVED_PARAMETERS = 2, 3
RANKED_FEATURES, RANKING_ROWS, RANKING_REPEATS = 6, 400, 3
SCORED_ROWS = 5_000
# The requested rows are predicted again some 25 times.
REPEATED_ANSWERS = 10_000

# The features' positions, most important first, each with its permutation importance.
Ranking = dict[int, float]


@dataclass(frozen=True)
class Outcome:
    score: float
    losses: np.ndarray
    """Permutation importance of the ranked features."""
    answers: np.ndarray | None
    """(repeats, rows): the requested predictions."""


@dataclass(frozen=True)
class Measurements:
    """The measurements that are taken of every disturbed model."""

    problem: Problem
    columns: list[int]
    importances: np.ndarray
    """Of those columns, as the paper reports them."""
    donors: np.ndarray
    """Training rows, from which noise takes its spread and its categories."""
    requested: np.ndarray | None = None
    sample: np.ndarray | None = None
    """The positions of `requested` among all the rows to predict, if it holds only some."""
    intervals: tuple[np.ndarray, np.ndarray] | None = None
    """A predicted number counts as changed when it leaves its interval."""
    bounds: Bounds = (None, None)

    def measure(self, held_out: HeldOut, answering: Fitted | None, noise: float = 0) -> Outcome:
        rng, repeats = np.random.default_rng(self.problem.seed), NOISE_REPEATS if noise else 1
        held_out = held_out.sample(SCORED_ROWS, self.problem.classifies)
        rows = np.tile(np.arange(len(held_out.y)), repeats)
        X = self._noisy(held_out.X[rows], noise, rng)
        stack = held_out.predict(X, rows)[np.arange(len(rows)).reshape(repeats, -1)]
        ranked = replace(held_out, X=X[: len(held_out.y)]).sample(
            RANKING_ROWS, self.problem.classifies
        )
        losses = permutation_losses(self.problem, ranked, self.columns, RANKING_REPEATS)
        answers = None
        if answering is not None and self.requested is not None:
            copies = (self._noisy(self.requested, noise, rng) for _ in range(repeats))
            answers = np.stack([answering.predict(copy).point for copy in copies])
        return Outcome(
            float(self.problem.score(held_out.y, stack).mean()), losses.mean(axis=1), answers
        )

    def _noisy(self, X: np.ndarray, level: float, rng: np.random.Generator) -> np.ndarray:
        """Numbers move by `level` of their SD; that share of the categories is drawn anew."""
        if not level:
            return X
        spread = np.ma.masked_invalid(self.donors).std(axis=0).filled(0)
        redrawn = self.donors[rng.integers(len(self.donors), size=len(X))]
        categories = np.where(rng.random(X.shape) < level, redrawn, X)
        has_levels = [bool(feature.levels) for feature in self.problem.features]
        # A user's pipeline may take a logarithm, so noise must not leave the known range.
        low, high = (pick(pick.reduce(self.donors), X) for pick in (np.fmin, np.fmax))
        numbers = (X + level * spread * rng.standard_normal(X.shape)).clip(low, high)
        return np.where(has_levels, categories, numbers)

    def top_feature(self, losses: np.ndarray) -> str:
        return self.problem.features[self.columns[losses.argmax()]].name

    def _flipped(self, reference: Outcome, outcome: Outcome) -> list[int] | None:
        if outcome.answers is None:
            return None
        moved = outcome.answers != reference.answers
        if self.intervals is not None:
            answers = within(outcome.answers, self.bounds)
            moved &= (answers < self.intervals[0]) | (answers > self.intervals[1])
        rows = np.flatnonzero(moved.any(axis=0))
        return (rows if self.sample is None else self.sample[rows]).tolist()

    def variation(self, reference: Outcome, outcome: Outcome, **label: Any) -> Variation:
        losses = outcome.losses
        if label["kind"] != "seed":
            # These are measured more roughly than the paper's ranking, but on the same rows and
            # shuffles as the reference. So their change is what counts.
            losses = self.importances + losses - reference.losses
        return Variation(
            score=outcome.score,
            rank_agreement=rank_agreement(self.importances, losses),
            top_feature=self.top_feature(losses),
            flipped=self._flipped(reference, outcome),
            **label,
        )


def plan_measurements(
    problem: Problem, ranking: Ranking, X: np.ndarray, answered: Answered | None
) -> Measurements:
    columns = list(ranking)[:RANKED_FEATURES]
    importances = np.array([ranking[column] for column in columns])
    measurements = Measurements(problem, columns, importances, thinned(X, SCORED_ROWS))
    if answered is None:
        return measurements
    rows = thinned(np.arange(len(answered.X)), REPEATED_ANSWERS)
    sample = rows if len(rows) < len(answered.X) else None
    measurements, record = (
        replace(measurements, requested=answered.X[rows], sample=sample),
        answered.record,
    )
    if not record.lower:
        return measurements
    intervals = np.array(record.lower)[rows], np.array(record.upper)[rows]
    return replace(measurements, intervals=intervals, bounds=answered.bounds)


def noise_only(
    measurements: Measurements, held_out: HeldOut, answering: Fitted | None, n_train: int, run: Run
) -> tuple[Sensitivity, Outcome]:
    levels = (0, *NOISE_LEVELS)
    reference, *noisy = run.map(
        measurements.measure, [(held_out, answering, level) for level in levels]
    )
    return Sensitivity(
        score=reference.score,
        top_feature=measurements.top_feature(measurements.importances),
        n_train=n_train,
        n_test=len(held_out.sample(SCORED_ROWS, measurements.problem.classifies).y),
        n_ranked=len(measurements.columns),
        n_answers=None if measurements.sample is None else len(measurements.sample),
        noise_repeats=NOISE_REPEATS,
        variations=[
            measurements.variation(reference, outcome, kind="noise", value=level)
            for level, outcome in zip(NOISE_LEVELS, noisy, strict=True)
        ],
    ), reference


def study_sensitivity(
    experiment: Experiment, chosen: Trained, ranking: Ranking, answered: Answered | None, run: Run
) -> Sensitivity:
    """Noise in the inputs, the leading parameters moved, and other seeds."""
    plan, seed = experiment.plan, experiment.problem.seed
    donors = experiment.dataset.X[plan.search_rows]
    measurements = plan_measurements(experiment.problem, ranking, donors, answered)
    plan_refit = partial(_plan_refit, experiment, chosen, answered is not None)

    labels: list[dict[str, Any]] = []
    tasks = []
    for key, value in _moves(chosen):
        labels.append({"kind": "parameter", "parameter": key, "value": value})
        tasks.append(run.start(_measure_refit, measurements, plan_refit({key: value}, seed)))
    for other_seed in range(seed + 1, seed + OTHER_SEEDS + 1):
        labels.append({"kind": "seed", "value": other_seed})
        tasks.append(run.start(_measure_refit, measurements, plan_refit({}, other_seed)))

    held_out, answering = chosen.held_out, answered.fitted if answered else None
    if len(experiment.dataset.y) > SEARCH_ROWS:
        # A large table is studied on a sample, so the undisturbed model must use that sample too.
        held_out, answering = run.start(plan_refit({}, seed).fitted).result()
    record, reference = noise_only(measurements, held_out, answering, len(plan.search_rows), run)

    variations = list(record.variations)
    for outcome, label in zip(run.gather(tasks), labels, strict=True):
        if np.isfinite(outcome.score):
            variations.append(measurements.variation(reference, outcome, **label))
    return record.model_copy(update={"variations": variations})


def _moves(chosen: Trained) -> list[tuple[str, Any]]:
    """Each of the most influential parameters, moved to the neighbour that screened worse."""
    effects = chosen.record.search.effects if chosen.record.search else []
    moves, sign = [], chosen.fitted.problem.sign
    for effect in sorted(effects, key=lambda own: -np.ptp(own.scores))[:MOVED_PARAMETERS]:
        value = chosen.choice.params.get(effect.parameter)
        if value not in effect.values:
            continue  # A random search never drew the loose value that a pruned tree is grown with.
        at = effect.values.index(value)
        beside = [other for other in (at - 1, at + 1) if 0 <= other < len(effect.values)]
        moves.append(
            (effect.parameter, effect.values[min(beside, key=lambda o: sign * effect.scores[o])])
        )
    return moves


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


def _measure_refit(measurements: Measurements, refit: Refit) -> Outcome:
    return measurements.measure(*refit.fitted())


def _plan_refit(
    experiment: Experiment, chosen: Trained, answers: bool, change: dict[str, Any], seed: int
) -> Refit:
    """Another seed draws another split, too."""
    plan, problem = experiment.plan, replace(experiment.problem, seed=seed)
    splitter, everything = replace(plan.splitter, seed=seed), np.arange(len(experiment.dataset.y))
    pairs: list[Pair] = plan.held_out
    if seed != experiment.problem.seed:
        folds, share = plan.record.outer_folds, plan.record.test_size
        pairs = (
            some_folds(splitter, everything, folds) if plan.nested else [splitter.holdout(share)]
        )
    runs: list[tuple[Choice, np.ndarray]] = [
        (choice, train) for choice, (train, _) in zip(chosen.held_out_choices, pairs, strict=True)
    ]
    runs += [(chosen.choice, everything)] * answers
    parts: list[Any] = [experiment.part(splitter.sample(rows, SEARCH_ROWS)) for _, rows in runs]
    if seed == experiment.problem.seed and len(everything) <= SEARCH_ROWS:
        # The same rows give the same encoder, and screening a wide table again would be slow.
        for at, model in enumerate(chosen.held_out.models):
            parts[at] = Training(parts[at][0], parts[at][1], model.encoder)
    fits = []
    for (choice, _), part in zip(runs, parts, strict=True):
        fits.append((replace(choice, params=choice.params | change), part))
    held_out = HeldOut.of([], [test for _, test in pairs], experiment.dataset)
    return Refit(problem, fits, held_out, answers)
