"""Searches for the best settings. Many problems are searched side by side, since a model predicts in bulk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.portable.columns import as_labels, column_type


@dataclass(frozen=True)
class Dial:
    """A column that can be set: to a number in a range, or to one of some choices."""

    name: str
    low: float = 0.0
    high: float = 0.0
    is_whole: bool = False
    choices: Sequence[Any] = ()

    def setting(self, positions: np.ndarray) -> np.ndarray:
        """The values at these positions, which run from 0 to 1."""
        if self.choices:
            places = (positions * len(self.choices)).astype(int).clip(max=len(self.choices) - 1)
            return np.array(self.choices)[places]
        values = self.low + positions * (self.high - self.low)
        return values.round() if self.is_whole else values

    def position(self, column: pd.Series) -> np.ndarray:
        """The reverse; NaN for a value that the dial cannot take."""
        if self.choices:
            known = as_labels(pd.Series(self.choices))
            places = {label: (place + 0.5) / len(known) for place, label in enumerate(known)}
            return as_labels(column).map(places).to_numpy(float)
        positions = (column - self.low) / (self.high - self.low or 1)
        return positions.where(column.between(self.low, self.high)).to_numpy(float)


@dataclass(frozen=True)
class Scenario:
    """`base` has a row for each problem. Gains are to be great, and no shortfall above 0."""

    base: pd.DataFrame
    dials: list[Dial]
    computed: dict[str, Callable[[pd.DataFrame], Any]]
    gains: list[Callable[[pd.DataFrame], Any]]
    shortfalls: list[Callable[[pd.DataFrame], Any]]

    def table(self, positions: np.ndarray) -> pd.DataFrame:
        """A row for each problem and each of its candidates, with all that follows from the dials."""
        flat = positions.reshape(-1, len(self.dials))
        rows = self.base.iloc[np.arange(len(flat)) // positions.shape[1]].reset_index(drop=True)
        settings = {
            dial.name: dial.setting(flat[:, place]) for place, dial in enumerate(self.dials)
        }
        table = pd.concat([rows.drop(columns=list(settings)), pd.DataFrame(settings)], axis=1)
        # A copy joins the columns in memory, without which pandas warns of a wide table.
        table = table.copy()
        for name, compute in self.computed.items():
            table[name] = compute(table)
        return table

    def judge(self, table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Each row's gains, and by how much it misses the constraints. Without a value it misses."""
        gains = np.column_stack([np.asarray(gain(table), float) for gain in self.gains])
        missed = np.where(np.isfinite(gains).all(axis=1), 0, np.inf)
        for shortfall in self.shortfalls:
            missed += np.nan_to_num(np.asarray(shortfall(table), float), nan=np.inf).clip(0)
        return gains, missed


def typical_row(table: pd.DataFrame) -> pd.DataFrame:
    """The middle one of each column's values, which is a value that occurs; of text, the commonest."""
    row = {}
    for name, column in table.items():
        known = column.dropna()
        is_text = column_type(column) == "category"
        row[name] = (
            known.astype("str").mode()[0] if is_text else known.sort_values().iloc[len(known) // 2]
        )
    return pd.DataFrame([row])


def evolved(scenario: Scenario, starts: np.ndarray, size: int, n_rounds: int) -> np.ndarray:
    """Differential evolution of the first gain, from the best of the starts. A tie keeps the earlier."""
    rng = np.random.default_rng(0)

    def score(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gains, missed = scenario.judge(scenario.table(positions))
        return gains[:, 0].reshape(positions.shape[:2]), missed.reshape(positions.shape[:2])

    gains, missed = score(starts)
    problems = np.arange(len(starts))[:, None]
    chosen = np.lexsort([-gains, missed])[:, :size]
    people, gains, missed = (
        starts[problems, chosen],
        gains[problems, chosen],
        missed[problems, chosen],
    )
    for _ in range(n_rounds):
        best = people[problems, np.lexsort([-gains, missed])[:, :1]]
        one, other = (people[problems, rng.integers(size, size=gains.shape)] for _ in range(2))
        pull, stride = rng.uniform(0.2, 1, (2, *gains.shape, 1))
        moved = (people + pull * (best - people) + stride * (one - other)).clip(0, 1)
        trials = np.where(rng.random(people.shape) < 0.9, moved, people)
        new_gains, new_missed = score(trials)
        wins = (new_missed < missed) | ((new_missed == missed) & (new_gains > gains))
        people[wins], gains[wins], missed[wins] = trials[wins], new_gains[wins], new_missed[wins]
    return people[problems, np.lexsort([-gains, missed])[:, :1]]


def first_candidates(dials: list[Dial], observed: pd.DataFrame) -> np.ndarray:
    """Settings that were observed, which so win any tie, and then 4,000 random ones."""
    known = np.unique(
        np.column_stack([dial.position(observed[dial.name]) for dial in dials]), axis=0
    )
    known = known[~np.isnan(known).any(axis=1)]
    drawn = np.random.default_rng(0).random((4_000, len(dials)))
    return np.vstack([known[:: len(known) // 2_000 + 1], drawn])


def best_for_one(scenario: Scenario, observed: pd.DataFrame) -> np.ndarray:
    """The best positions of the dials, where there is one problem."""
    return evolved(scenario, first_candidates(scenario.dials, observed)[None], 150, 60)


def best_for_each(scenario: Scenario) -> np.ndarray:
    """The same for each row of the base. Its own settings come first, and those of other rows next."""
    own = np.column_stack([dial.position(scenario.base[dial.name]) for dial in scenario.dials])
    rng = np.random.default_rng(0)
    starts = rng.random((len(own), 60, len(scenario.dials)))
    starts[:, :30] = own[rng.integers(len(own), size=(len(own), 30))]
    starts[:, 0] = own
    return evolved(scenario, np.nan_to_num(starts, nan=0.5), 24, 30)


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
    starts = np.vstack([ends[0], first_candidates(scenario.dials, observed)[::4]])
    found = evolved(stepped, np.tile(starts, (len(levels), 1, 1)), 40, 50)[:, 0]
    gains, missed = scenario.judge(scenario.table(found[None]))
    kept: list[int] = []
    for place in np.lexsort([-gains[:, 1], -gains[:, 0]]):
        if not missed[place] and (not kept or gains[place, 1] > gains[kept[-1], 1]):
            kept.append(place)
    return found[None, kept or [0]]
