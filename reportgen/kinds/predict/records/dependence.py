"""How the prediction moves with the leading features."""

from typing import Literal, NamedTuple

from reportgen.kinds.predict.records.cutoffs import INTERACTION_SHARE
from reportgen.results.conditions import Condition
from reportgen.results.record import Record


class GridAxis(NamedTuple):
    """A feature, and the values that it is set to."""

    feature: str
    grid: list[float] | list[str]


class Shape(Record):
    """Positions count along the grid of the curve."""

    kind: Literal["flat", "rising", "falling", "peaked", "valley", "irregular", "levels"]
    lowest: int
    highest: int
    levels_off: int | None = None
    share_before: float | None = None
    jump: int | None = None
    """Where most of the change lies in the one step to the next position."""

    @property
    def jump_end(self) -> int | None:
        """The position at which that step arrives."""
        if self.jump is None:
            return None
        return self.jump + 1


class Opposition(Record):
    """A feature moves the prediction up in one part of the rows, and down in the other."""

    start: int
    end: int
    """The two positions on the curve's grid that are compared."""
    conditions: tuple[Condition, Condition]
    changes: tuple[float, float]
    """The mean change of the prediction in each part: first the rise, then the fall."""

    @property
    def rise(self) -> float:
        """How far the prediction goes up where the first condition holds."""
        return self.changes[0]

    @property
    def fall(self) -> float:
        """How far it goes down where the second holds, as a positive number."""
        return -self.changes[1]


class Dependence(Record):
    """The mean prediction as one feature is set to each value of a grid."""

    feature: str
    label: str | None
    """The class whose probability is shown."""
    grid: list[float] | list[str]
    values: list[float]
    shares: list[float]
    """Share of training rows nearest to each grid value."""
    shape: Shape
    opposition: Opposition | None = None
    moves_rows: bool = False
    """Whether single predictions move although the mean is flat."""
    n_rows: int

    @property
    def is_read_by_level(self) -> bool:
        """Whether its values are compared one by one: a category's, or a number's only two."""
        return self.shape.kind == "levels" or len(self.values) == 2


class Interaction(Record):
    """The mean prediction as two features vary together: `values[row][column]`."""

    features: tuple[str, str]
    label: str | None
    rows: list[float] | list[str]
    columns: list[float] | list[str]
    values: list[list[float]]
    highest: tuple[int, int]
    lowest: tuple[int, int]
    strength: float
    """Share of the surface's variance that the two separate effects leave unexplained."""
    n_rows: int

    @property
    def row_axis(self) -> GridAxis:
        """The first `feature` with its `grid`."""
        return GridAxis(self.features[0], self.rows)

    @property
    def column_axis(self) -> GridAxis:
        """The second `feature` with its `grid`."""
        return GridAxis(self.features[1], self.columns)

    @property
    def highest_value(self) -> float:
        """The mean prediction in the cell `highest`."""
        row, column = self.highest
        return self.values[row][column]

    @property
    def lowest_value(self) -> float:
        """The mean prediction in the cell `lowest`."""
        row, column = self.lowest
        return self.values[row][column]

    @property
    def is_strong(self) -> bool:
        """Whether the two features must be read together."""
        return self.strength >= INTERACTION_SHARE

    @property
    def additive_share(self) -> float:
        """Share of the surface's variance that the two separate effects explain."""
        return 1 - self.strength
