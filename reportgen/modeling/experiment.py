"""Tunes every model on the same folds, chooses one, and only then looks at held-out rows."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.errors import choose
from reportgen.modeling.fitting import Fitted, Fold, Training, fit
from reportgen.modeling.heldout import HeldOut
from reportgen.modeling.metrics import METRICS, Prediction, score
from reportgen.modeling.problem import Problem
from reportgen.modeling.scorecard import TrainingFit, model_record
from reportgen.modeling.search import Arena, Tuned, confirm, is_settled, screen
from reportgen.modeling.significance import without_ranking
from reportgen.modeling.spaces import search_space
from reportgen.modeling.specs import SPECS, Params, chosen_models
from reportgen.modeling.splits import INNER_FOLDS, Pair, Plan
from reportgen.results.cutoffs import SIMPLER_MODEL_GAP
from reportgen.results.models import Model
from reportgen.study import Question
from reportgen.tables.dataset import Dataset
from reportgen.waiting import together
from reportgen.workers import Workers

# A final fit takes at most this many encoded cells, which is 400 MB.
MOST_CELLS = 50_000_000
THRESHOLDS = np.r_[np.arange(1, 10) / 1000, np.arange(1, 100) / 100]


@dataclass(frozen=True)
class Choice:
    """What a search settled on."""

    name: str
    params: Params
    threshold: float | None = None


@dataclass(frozen=True)
class Trained:
    choice: Choice
    tuned: Tuned
    fitted: Fitted
    """On the training rows."""
    held_out: HeldOut
    held_out_choices: list[Choice]
    test: Prediction
    record: Model


@dataclass(frozen=True)
class Experiment:
    dataset: Dataset
    problem: Problem
    plan: Plan
    question: Question
    workers: Workers

    def run(self, done: Callable[[str], None]) -> dict[str, Trained]:
        names = chosen_models(self.question.models, self.problem)
        for name in self.question.space:
            search_space(
                choose(name, names, "model in [space]:", "待拟合模型"), self.problem, self.question
            )
        plan = self.plan
        inner = [
            partial(self._arena, rows, plan.splitter.folds(rows, INNER_FOLDS), reported=False)
            for rows, _ in (plan.held_out if plan.nested else [])
        ]
        arenas = together([partial(self._arena, plan.search_rows, plan.folds), *inner])
        steps = [partial(self._train, name, arenas, done) for name in reversed(names)]
        return dict(zip(names, reversed(together(steps)), strict=True))

    def _arena(self, rows: np.ndarray, pairs: list[Pair], reported: bool = True) -> Arena:
        X, y = self.dataset.X, self.dataset.y
        parts = [(self.problem, X[own], y[own]) for own in (rows, *(own for own, _ in pairs))]
        whole, *fitted_on = self.workers.map(Training.of, parts)
        folds = [
            Fold(own, X[check], y[check]) for own, (_, check) in zip(fitted_on, pairs, strict=True)
        ]
        units = self.dataset.units[rows] if self.allows_oob else None
        return Arena(self.problem, self.question, self.workers, whole, folds, units, reported)

    @property
    def allows_oob(self) -> bool:
        return self.dataset.unit_kind in ("row", "duplicates")

    def _train(self, name: str, arenas: list[Arena], done: Callable[[str], None]) -> Trained:
        most_rows = min(SPECS[name].most_rows, MOST_CELLS // len(arenas[0].whole.encoder.source))
        fit_final = partial(self._start_final_fit, arenas[0].whole, most_rows)
        screened = together([partial(screen, name, arena) for arena in arenas])
        # The final fit is the longest task, and would leave the other cores idle if it came last.
        settled = is_settled(screened[0])
        early = fit_final(Choice(name, screened[0].finalists[0])) if settled else None
        searches = together(
            [partial(confirm, name, *pair) for pair in zip(screened, arenas, strict=True)]
        )
        choice, *outer = map(partial(self._choice, name), searches, arenas)
        final = early or fit_final(choice)
        calls = [(own, self.problem, a.whole) for own, a in zip(outer, arenas[1:], strict=True)]
        outer_models = self.workers.map(fit_choice, calls)
        fitted, trained_on = final.result()
        fitted = replace(fitted, threshold=choice.threshold)
        card = trained_on.scorecard(fitted)
        parts = [test for _, test in self.plan.held_out]
        held_out = HeldOut.of(outer_models or [fitted], parts, self.dataset)
        test = without_ranking(held_out.predict()) if name == "baseline" else held_out.predict()
        record = model_record(fitted, searches[0], card, held_out.y, test, self.dataset.target)
        thresholds = [own.threshold for own in (choice, *(outer or [choice])) if own.threshold]
        chosen = {"outer_params": [own.params for own in outer], "thresholds": thresholds}
        record = record.model_copy(update=chosen | {"most_rows": most_rows})
        done(name)
        return Trained(choice, searches[0], fitted, held_out, outer or [choice], test, record)

    def _start_final_fit(
        self, searched: Training, most_rows: int, choice: Choice
    ) -> Future[tuple[Fitted, TrainingFit]]:
        rows = self.plan.splitter.sample(self.plan.train, most_rows)
        training = searched if len(rows) == len(searched.y) else self.part(rows)
        return self.workers.submit(_fit_and_score, choice, self.problem, training, self.allows_oob)

    def _choice(self, name: str, tuned: Tuned, arena: Arena) -> Choice:
        if not self.problem.tunes_threshold or name == "baseline":
            return Choice(name, tuned.params)
        y = np.concatenate([fold.y for fold in arena.folds])
        values = Prediction.joined(tuned.predictions).values
        stack = Prediction(values, (values[:, 1] >= THRESHOLDS[:, None]).astype(int))
        scores = score(threshold_metric(self.problem), y, stack)
        # With few cases the very best threshold is luck. The middle of the good ones is steadier.
        best = scores.max()
        good = THRESHOLDS[
            scores >= best - np.sqrt(best * (1 - best) / np.bincount(y).min()) - 1e-12
        ]
        middle = good[np.abs(good - (good[0] + good[-1]) / 2).argmin()]
        return Choice(name, tuned.params, float(middle))

    def rows_for(self, model: Trained, rows: np.ndarray) -> np.ndarray:
        return self.plan.splitter.sample(rows, model.record.most_rows)

    def part(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.dataset.X[rows], self.dataset.y[rows]


def threshold_metric(problem: Problem) -> str:
    """Recall or precision alone would push the threshold to an extreme, and AUC ignores it."""
    usable = METRICS[problem.metric].on_labels and problem.metric not in ("recall", "precision")
    # The F1 of the larger class is highest when it is always predicted.
    return problem.metric if usable else "f1" if problem.positive_is_rare else "f1_macro"


def by_mean(trained: dict[str, Trained], problem: Problem) -> list[str]:
    """The models other than the baseline, best cross-validated score first."""
    means = {name: np.mean(own.tuned.scores) for name, own in trained.items() if name != "baseline"}
    return sorted(means, key=lambda name: -problem.sign * means[name])


def best_of(trained: dict[str, Trained], problem: Problem) -> list[str]:
    """First the simplest model that the folds cannot tell from the best, then the rest by mean."""
    order = by_mean(trained, problem)
    top = np.array(trained[order[0]].tuned.scores)
    allowed = SIMPLER_MODEL_GAP * (top.mean() if problem.sign < 0 else 1)
    for name in sorted(order, key=lambda own: (SPECS[own].complexity, order.index(own))):
        gaps = problem.sign * (top - trained[name].tuned.scores)
        # Folds share training rows, which Nadeau and Bengio's second term allows for.
        error = gaps.std(ddof=1) * np.sqrt(1 / len(gaps) + 1 / (len(gaps) - 1))
        if gaps.mean() <= min(error, allowed) + 1e-12:
            return [name, *(other for other in order if other != name)]
    return order


Rows = Training | tuple[np.ndarray, np.ndarray]


def _as_training(problem: Problem, rows: Rows) -> Training:
    return rows if isinstance(rows, Training) else Training.of(problem, *rows)


def fit_choice(choice: Choice, problem: Problem, rows: Rows) -> Fitted:
    fitted = fit(choice.name, choice.params, problem, _as_training(problem, rows))
    return replace(fitted, threshold=choice.threshold)


def _fit_and_score(
    choice: Choice, problem: Problem, rows: Rows, oob: bool
) -> tuple[Fitted, TrainingFit]:
    training = _as_training(problem, rows)
    fitted = fit_choice(choice, problem, training)
    return fitted, TrainingFit.of(fitted, training.X, training.y, oob and choice.name == "forest")
