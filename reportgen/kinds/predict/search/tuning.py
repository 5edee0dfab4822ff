"""Tunes one model: screens every candidate cheaply, then cross-validates the finalists for real.

Each of the two is started and finished apart, so that all models' fits can be queued together.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.kinds.predict.models.fitting import (
    Fitted,
    Fold,
    Training,
    fold_prediction,
    has_out_of_bag,
)
from reportgen.kinds.predict.models.metrics import Prediction
from reportgen.kinds.predict.models.problem import Problem
from reportgen.kinds.predict.models.spec import Params, Space
from reportgen.kinds.predict.models.specs import SPECS
from reportgen.kinds.predict.records.models import Effect, Search
from reportgen.kinds.predict.search import sweeps
from reportgen.kinds.predict.search.pruning import TreeCurves, tree_curves
from reportgen.kinds.predict.search.spaces import list_candidates, search_space, shareable
from reportgen.kinds.predict.settings import PredictQuestion
from reportgen.running.run import Run, Task

SWEEPS_OF_A_FOLD = {
    "folds": sweeps.sweep_folds,
    "cuts": sweeps.sweep_cuts,
    "stages": sweeps.sweep_stages,
}


@dataclass(frozen=True)
class SearchRows:
    """The rows of one search. Every model is tuned on the same folds."""

    problem: Problem
    whole: Training
    folds: list[Fold]
    bag_units: np.ndarray | None
    """Units for out-of-bag screening; None where subjects or time would make it optimistic."""
    reported: bool = True
    """False inside an outer fold, where only the winning parameters are needed."""


@dataclass(frozen=True)
class StartedScreening:
    """One model's screening, while it runs."""

    name: str
    rows: SearchRows
    space: Space
    candidates: list[Params]
    method: Any
    families: list[list[int]]
    """Positions of the candidates that one fit can score together."""
    tasks: list[list[Task[sweeps.Swept]]]
    """By family and fold."""


@dataclass(frozen=True)
class Screened:
    """The finalists of one model."""

    name: str
    rows: SearchRows
    finalists: list[Params]
    known: dict[tuple[str, int], Prediction | Fitted]
    """By finalist and fold: the prediction that a real fit would repeat, or a booster part of the way."""
    search: Search | None
    curves: TreeCurves | None

    @property
    def is_settled(self) -> bool:
        """Whether cross-validating the finalists can no longer change the model."""
        return len(self.finalists) == 1


@dataclass(frozen=True)
class Tuned:
    """The best parameters, with their score and their predictions in each fold."""

    params: Params
    scores: list[float]
    predictions: list[Prediction]
    search: Search | None
    curves: TreeCurves | None


# By finalist and fold.
Validation = list[list[Prediction | Task[Prediction]]]


def start_screening(
    name: str, rows: SearchRows, question: PredictQuestion, run: Run
) -> StartedScreening:
    """Queue the fits that score every candidate."""
    space = search_space(name, rows.problem, question)
    candidates = list_candidates(space, question)
    shared = shareable(name, space)
    method = SPECS[name].screening if shared else "folds"
    allows_oob = rows.bag_units is not None and has_out_of_bag(SPECS[name], rows.problem)
    if method == "oob" and not allows_oob:
        method = "cuts"

    families: dict[str, list[int]] = {}
    for position, params in enumerate(candidates):
        unshared = {key: value for key, value in params.items() if key not in shared}
        families.setdefault(_key(unshared), []).append(position)

    tasks = []
    for family in families.values():
        arguments = (name, [candidates[position] for position in family], rows.problem)
        if method == "oob":
            tasks.append([run.start(sweeps.sweep_oob, *arguments, rows.whole, rows.bag_units)])
        else:
            sweep = SWEEPS_OF_A_FOLD[method]
            tasks.append([run.start(sweep, *arguments, fold) for fold in rows.folds])
    return StartedScreening(name, rows, space, candidates, method, list(families.values()), tasks)


def finish_screening(screening: StartedScreening, run: Run) -> Screened:
    """Wait for the scores, and pick the finalists."""
    name, rows, candidates = screening.name, screening.rows, screening.candidates
    spec, problem = SPECS[name], rows.problem
    by_fold = np.zeros((len(candidates), 2, len(screening.tasks[0])))
    known: dict[tuple[str, int], Prediction | Fitted] = {}
    for family, tasks in zip(screening.families, screening.tasks, strict=True):
        for fold, swept in enumerate(run.gather(tasks)):
            by_fold[family, :, fold] = swept.merits
            for member, found in (swept.exact | swept.begun).items():
                known[_key(candidates[family[member]]), fold] = found
    merits = mean_of_defined(by_fold)

    order = problem.best_first(merits, is_linear=spec.family == "linear")
    finalists = [candidates[position] for position in order[: spec.finalists]]
    curves = None
    if spec.post_pruned:
        space = screening.space
        curves = tree_curves(name, finalists[0], space, problem, rows.whole, rows.folds, run)
        finalists += curves.pruned_finalists
    wanted = set(map(_key, finalists))
    known = {place: found for place, found in known.items() if place[0] in wanted}
    search = _search_record(screening, merits[:, 0], len(finalists))
    return Screened(name, rows, finalists, known, search, curves)


def _search_record(
    screening: StartedScreening, scores: np.ndarray, n_finalists: int
) -> Search | None:
    space, candidates = screening.space, screening.candidates
    if not space:
        return None
    is_exhaustive = len(candidates) == np.prod([len(values) for values in space.values()])
    has_fewer_trees = (
        SPECS[screening.name].family == "forest"
        and screening.method != "folds"
        and "n_estimators" not in space
    )
    return Search(
        strategy="grid" if is_exhaustive else "random",
        screening=screening.method,
        n_candidates=len(candidates),
        n_finalists=n_finalists,
        screening_trees=sweeps.SCREENING_TREES if has_fewer_trees else None,
        space=space,
        effects=effects(space, candidates, scores, screening.rows.problem.sign),
    )


def start_validation(screened: Screened, run: Run) -> Validation:
    """Queue the finalists' real fits, except those whose predictions the screening has made."""
    rows = screened.rows
    if screened.is_settled and not rows.reported and not rows.problem.tunes_threshold:
        return []
    validation: Validation = []
    for params in screened.finalists:
        validation.append([])
        for position, fold in enumerate(rows.folds):
            found = screened.known.get((_key(params), position))
            if isinstance(found, Prediction):
                validation[-1].append(found)
            elif isinstance(found, Fitted):
                task = run.start(sweeps.resumed_prediction, found, params["max_iter"], fold)
                validation[-1].append(task)
            else:
                task = run.start(fold_prediction, screened.name, params, rows.problem, fold)
                validation[-1].append(task)
    return validation


def finish_validation(screened: Screened, validation: Validation, run: Run) -> Tuned:
    """Wait for the predictions, and pick the best finalist."""
    if not validation:
        return Tuned(screened.finalists[0], [], [], None, None)
    problem, folds = screened.rows.problem, screened.rows.folds
    run.gather([item for finalist in validation for item in finalist if isinstance(item, Task)])
    predictions = []
    merits = np.zeros((len(validation), 2, len(folds)))
    for finalist, items in enumerate(validation):
        predictions.append([item.result() if isinstance(item, Task) else item for item in items])
        for position, fold in enumerate(folds):
            merits[finalist, :, position] = problem.merit(fold.y, predictions[finalist][position])
    best = problem.best_first(mean_of_defined(merits))[0]
    scores = merits[best, 0].tolist()
    return Tuned(
        screened.finalists[best], scores, predictions[best], screened.search, screened.curves
    )


def _key(params: Params) -> str:
    # repr keeps max_features=1 (one feature) apart from 1.0 (all of them).
    return repr(sorted(params.items()))


def mean_of_defined(scores: np.ndarray) -> np.ndarray:
    """An inner fold of a tiny table can lack a class, which leaves its AUC undefined."""
    return np.nansum(scores, axis=-1) / np.maximum((~np.isnan(scores)).sum(axis=-1), 1)


def effects(space: Space, candidates: list[Params], scores: np.ndarray, sign: int) -> list[Effect]:
    """For each parameter that was varied, the best score at each of its values."""
    found = []
    for key, values in space.items():
        best = {}
        for value in sorted(values, key=_ascending):
            has_value = [key in params and params[key] == value for params in candidates]
            if any(has_value):
                best[value] = sign * (sign * scores[has_value]).max()
        if len(best) > 1:
            found.append(Effect(parameter=key, values=list(best), scores=list(best.values())))
    return found


def _ascending(value: Any) -> float:
    """Words first, then numbers, then None, which means unlimited."""
    if value is None:
        return np.inf
    return -np.inf if isinstance(value, str) else value
