"""Tunes one model: screens every candidate cheaply, then cross-validates the finalists for real."""

from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from reportgen.modeling import sweeps
from reportgen.modeling.fitting import Fitted, Fold, Training, fold_prediction
from reportgen.modeling.metrics import Prediction
from reportgen.modeling.problem import Problem
from reportgen.modeling.pruning import TreeCurves, tree_curves
from reportgen.modeling.spaces import list_candidates, search_space, shareable
from reportgen.modeling.specs import SPECS, Params, Space
from reportgen.results.models import Effect, Search
from reportgen.study import Question
from reportgen.workers import Workers

# By candidate and fold: the prediction that a real fit would repeat, or a booster part of the way.
Known = dict[tuple[Any, int], Prediction | Fitted]


@dataclass(frozen=True)
class Arena:
    """The rows of one search. Every model is tuned on the same folds."""

    problem: Problem
    question: Question
    workers: Workers
    whole: Training
    folds: list[Fold]
    bag_units: np.ndarray | None
    """Units for out-of-bag screening; None where subjects or time would make it optimistic."""
    reported: bool = True
    """False inside an outer fold, where only the winning parameters are needed."""


@dataclass(frozen=True)
class Tuned:
    params: Params
    scores: list[float]
    predictions: list[Prediction]
    search: Search | None
    curves: TreeCurves | None


@dataclass(frozen=True)
class Screened:
    finalists: list[Params]
    known: Known
    search: Search | None
    curves: TreeCurves | None


def screen(name: str, arena: Arena) -> Screened:
    space = search_space(name, arena.problem, arena.question)
    candidates, shared = list_candidates(space, arena.question), shareable(name, space)
    screening = SPECS[name].screening if shared else "folds"
    if screening == "oob" and arena.bag_units is None:
        screening = "cuts"
    merits, known = _sweep(name, candidates, shared, screening, arena)
    scores, ranking = merits[:, 0], arena.problem.best_first(merits)
    finalists, curves = [candidates[at] for at in ranking[: SPECS[name].finalists]], None
    if name == "tree":
        curves = tree_curves(
            finalists[0], space, arena.problem, arena.whole, arena.folds, arena.workers
        )
        finalists += curves.pruned_finalists
    sampled_trees = name == "forest" and shared and "n_estimators" not in space
    exhaustive = len(candidates) == np.prod([len(values) for values in space.values()])
    search = Search(
        strategy="grid" if exhaustive else "random",
        screening=screening,
        n_candidates=len(candidates),
        n_finalists=len(finalists),
        screening_trees=sweeps.SCREENING_TREES if sampled_trees else None,
        space=space,
        effects=effects(space, candidates, scores, arena.problem.sign),
    )
    wanted = set(map(_key, finalists))
    known = {place: own for place, own in known.items() if place[0] in wanted}
    return Screened(finalists, known, search if space else None, curves)


def is_settled(screened: Screened) -> bool:
    """Whether cross-validating the finalists can no longer change the model."""
    return len(screened.finalists) == 1


def confirm(name: str, screened: Screened, arena: Arena) -> Tuned:
    if is_settled(screened) and not arena.reported and not arena.problem.tunes_threshold:
        return Tuned(screened.finalists[0], [], [], None, None)
    best = _cross_validate(name, screened.finalists, screened.known, arena)
    return Tuned(*best, screened.search, screened.curves)


def _key(params: Params) -> Any:
    # repr keeps max_features=1 (one feature) apart from 1.0 (all of them).
    return repr(sorted(params.items()))


def _sweep(
    name: str, candidates: list[Params], shared: tuple[str, ...], screening: str, arena: Arena
) -> tuple[np.ndarray, Known]:
    families: dict[Any, list[int]] = {}
    for at, params in enumerate(candidates):
        own = {key: value for key, value in params.items() if key not in shared}
        families.setdefault(_key(own), []).append(at)
    sweep: Any = {
        "folds": sweeps.sweep_folds,
        "cuts": sweeps.sweep_cuts,
        "oob": sweeps.sweep_oob,
        "stages": sweeps.sweep_stages,
    }[screening]
    parts: list[Any] = [(fold,) for fold in arena.folds]
    parts = [(arena.whole, arena.bag_units)] if screening == "oob" else parts
    runs = [(members, at) for members in families.values() for at in range(len(parts))]
    calls = [
        (name, [candidates[m] for m in members], arena.problem, *parts[at]) for members, at in runs
    ]
    merits = np.zeros((len(candidates), 2, len(parts)))
    known: Known = {}
    results: list[sweeps.Swept] = arena.workers.map(sweep, calls)
    for (members, at), swept in zip(runs, results, strict=True):
        merits[members, :, at] = swept.merits
        for m, found in (swept.exact | swept.begun).items():
            known[_key(candidates[members[m]]), at] = found
    return mean_of_defined(merits), known


def mean_of_defined(scores: np.ndarray) -> np.ndarray:
    """An inner fold of a tiny table can lack a class, which leaves its AUC undefined."""
    return np.nansum(scores, axis=-1) / np.maximum((~np.isnan(scores)).sum(axis=-1), 1)


def _cross_validate(
    name: str, finalists: list[Params], known: Known, arena: Arena
) -> tuple[Params, list[float], list[Prediction]]:
    # With several finalists, the final fit is still waiting for this outcome.
    submit = partial(arena.workers.submit, turn="first" if len(finalists) > 1 else "normal")

    def start(params: Params, at: int) -> Prediction | Future[Prediction]:
        own, fold = known.get((_key(params), at)), arena.folds[at]
        if isinstance(own, Fitted):
            return submit(sweeps.resumed_prediction, own, params, fold)
        return own or submit(fold_prediction, name, params, arena.problem, fold)

    started = [[start(params, at) for at in range(len(arena.folds))] for params in finalists]
    predictions = [
        [own.result() if isinstance(own, Future) else own for own in row] for row in started
    ]
    merits = np.array(
        [
            [arena.problem.merit(fold.y, each) for fold, each in zip(arena.folds, own, strict=True)]
            for own in predictions
        ]
    )
    best = arena.problem.best_first(mean_of_defined(merits.swapaxes(1, 2)))[0]
    return finalists[best], merits[best, :, 0].tolist(), predictions[best]


def effects(space: Space, candidates: list[Params], scores: np.ndarray, sign: int) -> list[Effect]:
    found = []
    for key, values in space.items():
        best = {
            value: sign * (sign * scores[own]).max()
            for value in sorted(values, key=_ascending)
            if (
                own := [at for at, params in enumerate(candidates) if params.get(key, ...) == value]
            )
        }
        if len(best) > 1:
            found.append(Effect(parameter=key, values=list(best), scores=list(best.values())))
    return found


def _ascending(value: Any) -> float:
    return np.inf if value is None else -np.inf if isinstance(value, str) else value
