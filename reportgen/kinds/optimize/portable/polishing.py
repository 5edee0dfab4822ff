"""Finishes a search dial by dial. Evolution alone stops short where the dials are many."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linprog

from reportgen.kinds.optimize.portable.scenario import Scenario, best_first, is_no_worse
from reportgen.portable.thinning import thinned


def polished(scenario: Scenario, start: np.ndarray) -> np.ndarray:
    """Improve each problem's positions by moves whose reach shrinks whenever they fail."""
    positions = start.copy()
    reach = np.ones(len(positions))
    n_moves = len(single_moves(scenario, positions[:1], reach[:1])[0])
    for _ in range(30):
        for batch in in_batches(np.flatnonzero(reach > 1e-3), n_moves * len(scenario.dials)):
            part = scenario.part(batch)
            trials = next_trials(part, positions[batch], reach[batch])
            gains, missed = part.score(trials)
            best = np.arange(len(batch)), best_first(gains, missed)[:, 0]
            wins = (missed[best] < missed[:, 0]) | ~is_no_worse(gains[:, 0], gains[best])[:, 0]
            positions[batch[wins]] = trials[best][wins]
            reach[batch[~wins]] /= 4
    return positions


def in_batches(problems: np.ndarray, cells_each: int) -> list[np.ndarray]:
    """So many problems at a time as fit in memory."""
    size = max(4_000_000 // cells_each, 1)
    return [problems[first : first + size] for first in range(0, len(problems), size)]


def single_moves(
    scenario: Scenario, positions: np.ndarray, reach: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each move's dial, and where it leads in each problem: down, up, or to one of the choices."""
    places, ends = [], []
    for place, dial in enumerate(scenario.dials):
        if dial.choices:
            choices = dial.position(thinned(pd.Series(dial.choices), 50))
            own = [np.full(len(positions), choice) for choice in choices]
        else:
            own = [positions[:, place] - reach, positions[:, place] + reach]
        places += [place] * len(own)
        ends += own
    return np.array(places), np.column_stack(ends).clip(0, 1)


def one_at_a_time(positions: np.ndarray, places: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The positions as they are, and then after each move by itself."""
    probes = np.repeat(positions[:, None], len(places) + 1, axis=1)
    probes[:, np.arange(len(places)) + 1, places] = ends
    return probes


def next_trials(scenario: Scenario, positions: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """The positions as they are, after the best single move, and along the best blend of moves."""
    places, ends = single_moves(scenario, positions, reach)
    probes = one_at_a_time(positions, places, ends)
    table = scenario.table(probes)
    shape = (*probes.shape[:2], -1)
    gains, missed = scenario.judge(table)
    order = best_first(gains.reshape(shape), missed.reshape(shape[:2]))
    shortfalls = [np.asarray(shortfall(table), float) for shortfall in scenario.shortfalls]
    costs = np.column_stack([-gains[:, 0], *shortfalls])
    belongs = np.eye(len(scenario.dials))[places]
    shares = best_blend(costs.reshape(shape), belongs)
    step = (shares * (ends - positions[:, places])) @ belongs
    # Effects need not add up, so shorter steps are tried too, and steps of only some dials.
    steps = [share * step for share in (0, 1, 0.5, 0.25, 0.1)]
    rng = np.random.default_rng(0)
    steps += [step * (rng.random(step.shape[1]) < share) for share in np.linspace(0.1, 0.9, 17)]
    trials = [positions + step for step in steps]
    return np.stack([*trials, probes[np.arange(len(probes)), order[:, 0]]], axis=1).clip(0, 1)


def best_blend(costs: np.ndarray, belongs: np.ndarray) -> np.ndarray:
    """The share of each move that is best if their effects add up: a linear programme.

    `costs` has, by problem and probe, the lost gain and then each shortfall.
    """
    with np.errstate(invalid="ignore"):
        effects = costs[:, 1:] - costs[:, :1]
    is_usable = np.isfinite(effects).all(axis=2)
    effects[~is_usable] = 0
    scales = np.abs(effects).max(axis=1)
    scales[scales == 0] = 1
    effects /= scales[:, None]
    # Aim just inside a constraint, or rounding could break it.
    room = np.nan_to_num(-costs[:, 0] / scales + 1e-7 * effects.min(axis=1).clip(max=0))
    room = room[:, 1:].clip(-1e6, 1e6).ravel()
    one_move_each = sparse.kron(sparse.eye_array(len(costs)), sparse.csr_array(belongs.T))
    constraints = sparse.block_diag([sparse.coo_array(own[:, 1:].T) for own in effects])
    # A constraint may be missed at a high price, so that every problem has a solution.
    solution = linprog(
        np.append(effects[..., 0], np.full(len(room), 1e6)),
        sparse.block_array([[one_move_each, None], [constraints, -sparse.eye_array(len(room))]]),
        np.append(np.ones(one_move_each.shape[0]), room),
    )
    if not solution.success:
        return np.zeros(is_usable.shape)
    return solution.x[: is_usable.size].reshape(is_usable.shape) * is_usable


def home_positions(scenario: Scenario) -> np.ndarray:
    """Each problem's own settings, or the nearest allowed. A gap gets the middle of the others."""
    own = {}
    for dial in scenario.dials:
        column = scenario.base[dial.name]
        own[dial.name] = column if dial.choices else column.clip(dial.low, dial.high)
    home = pd.DataFrame(scenario.positions(pd.DataFrame(own)))
    return home.fillna(home.median()).fillna(0.5).to_numpy()


def restored(scenario: Scenario, found: np.ndarray) -> np.ndarray:
    """Put back every dial whose change neither gains anything nor is needed by a constraint."""
    positions = found.copy()
    home = home_positions(scenario)
    places = np.arange(len(scenario.dials))
    gains, missed = scenario.score(found[:, None])

    def loses_nothing(problems: np.ndarray, trials: np.ndarray) -> np.ndarray:
        new_gains, new_missed = scenario.part(problems).score(trials)
        is_as_good = is_no_worse(new_gains, gains[problems]).all(axis=2)
        return is_as_good & (new_missed <= missed[problems])

    def put_back(problems: np.ndarray, group: np.ndarray) -> None:
        """All of the group at once; where that loses something, each half by itself."""
        is_back = is_idle[problems] & np.isin(places, group)
        problems, is_back = problems[is_back.any(axis=1)], is_back[is_back.any(axis=1)]
        if not len(problems):
            return
        trials = np.where(is_back, home[problems], positions[problems])
        works = loses_nothing(problems, trials[:, None])[:, 0]
        positions[problems[works]] = trials[works]
        if len(group) > 1:
            for half in np.array_split(group, 2):
                put_back(problems[~works], half)

    everyone = np.arange(len(found))
    is_idle = np.zeros(found.shape, bool)
    for batch in in_batches(everyone, len(places) ** 2):
        is_idle[batch] = loses_nothing(batch, one_at_a_time(found[batch], places, home[batch]))[
            :, 1:
        ]
    put_back(everyone, places)
    return positions
