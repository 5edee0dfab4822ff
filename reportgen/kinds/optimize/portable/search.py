"""Searches for the best settings: widely by evolution, and then closely."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.kinds.optimize.portable.polishing import polished, restored
from reportgen.kinds.optimize.portable.scenario import Scenario, best_first


def evolved(scenario: Scenario, starts: np.ndarray, size: int, n_rounds: int) -> np.ndarray:
    """Differential evolution of the first gain, from the best of the starts. A tie keeps the earlier."""
    rng = np.random.default_rng(0)
    gains, missed = scenario.score(starts)
    problems = np.arange(len(starts))[:, None]
    chosen = problems, best_first(gains, missed)[:, :size]
    people, gains, missed = starts[chosen], gains[chosen], missed[chosen]
    for _ in range(n_rounds):
        best = people[problems, best_first(gains, missed)[:, :1]]
        one, other = (people[problems, rng.integers(size, size=missed.shape)] for _ in range(2))
        pull, stride = rng.uniform(0.2, 1, (2, *missed.shape, 1))
        moved = (people + pull * (best - people) + stride * (one - other)).clip(0, 1)
        trials = np.where(rng.random(people.shape) < 0.9, moved, people)
        new_gains, new_missed = scenario.score(trials)
        wins = (new_missed < missed) | ((new_missed == missed) & (new_gains > gains)[..., 0])
        people[wins], gains[wins], missed[wins] = trials[wins], new_gains[wins], new_missed[wins]
    return people[problems, best_first(gains, missed)[:, :1]]


def searched(scenario: Scenario, starts: np.ndarray, size: int, n_rounds: int) -> np.ndarray:
    """Evolve, polish, and undo the changes that gain nothing."""
    rough = evolved(scenario, starts, size, n_rounds)[:, 0]
    return restored(scenario, polished(scenario, rough))[:, None]


def first_candidates(scenario: Scenario, observed: pd.DataFrame) -> np.ndarray:
    """Settings that were observed, which so win any tie, and then 4,000 random ones."""
    known = np.unique(scenario.positions(observed), axis=0)
    known = known[~np.isnan(known).any(axis=1)]
    drawn = np.random.default_rng(0).random((4_000, len(scenario.dials)))
    return np.vstack([known[:: len(known) // 2_000 + 1], drawn])


def best_for_one(scenario: Scenario, observed: pd.DataFrame) -> np.ndarray:
    """The best positions of the dials, where there is one problem."""
    return searched(scenario, first_candidates(scenario, observed)[None], 150, 60)


def best_for_each(scenario: Scenario) -> np.ndarray:
    """The same for each row of the base. Its own settings come first, and those of other rows next."""
    own = scenario.positions(scenario.base)
    rng = np.random.default_rng(0)
    starts = rng.random((len(own), 60, len(scenario.dials)))
    starts[:, :30] = own[rng.integers(len(own), size=(len(own), 30))]
    starts[:, 0] = own
    return searched(scenario, np.nan_to_num(starts, nan=0.5), 24, 30)


def trade_off(scenario: Scenario, observed: pd.DataFrame) -> np.ndarray:
    """Up to 15 settings, from the best for the first gain to the best for the second."""
    reversed_gains = replace(scenario, gains=scenario.gains[::-1])
    ends = np.hstack([best_for_one(part, observed) for part in (scenario, reversed_gains)])
    end_gains, _ = scenario.judge(scenario.table(ends))
    levels = np.linspace(end_gains[0, 1], end_gains[1, 1], 15)
    least = "least second gain"
    stepped = replace(
        scenario,
        base=scenario.base.iloc[[0] * len(levels)].assign(**{least: levels}),
        shortfalls=[*scenario.shortfalls, lambda table: table[least] - scenario.gains[1](table)],
    )
    starts = np.vstack([ends[0], first_candidates(scenario, observed)[::4]])
    found = searched(stepped, np.tile(starts, (len(levels), 1, 1)), 40, 50)[:, 0]
    gains, missed = scenario.judge(scenario.table(found[None]))
    kept: list[int] = []
    for place in np.lexsort([-gains[:, 1], -gains[:, 0]]):
        if not missed[place] and (not kept or gains[place, 1] > gains[kept[-1], 1]):
            kept.append(place)
    return found[None, kept or [0]]
