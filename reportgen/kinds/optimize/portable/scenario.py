"""What a search works on. Many problems stand side by side, since a model predicts in bulk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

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
        if self.is_whole:
            return values.round()
        # Thirteen digits give back an observed value as it was written.
        digits = 12 - int(np.log10(max(abs(self.low), abs(self.high)) or 1))
        return values.round(digits).clip(self.low, self.high)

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

    def part(self, problems: np.ndarray) -> Self:
        """Only these problems."""
        return replace(self, base=self.base.iloc[problems])

    def positions(self, table: pd.DataFrame) -> np.ndarray:
        """Where each row of the table has the dials."""
        return np.column_stack([dial.position(table[dial.name]) for dial in self.dials])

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

    def score(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same by problem and candidate."""
        gains, missed = self.judge(self.table(positions))
        return gains.reshape(*positions.shape[:2], -1), missed.reshape(positions.shape[:2])


def best_first(gains: np.ndarray, missed: np.ndarray) -> np.ndarray:
    """Each problem's candidates in order: by the constraints, then by the first gain. A tie keeps the earlier."""
    return np.lexsort([-gains[..., 0], missed])


def is_no_worse(gains: np.ndarray, others: np.ndarray | float) -> np.ndarray:
    """Whether each gain is at least the other, give or take rounding."""
    return (gains >= others) | np.isclose(gains, others, rtol=1e-11, atol=0)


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
