"""The answer to a search for the best inputs."""

from typing import Literal

from reportgen.results.answer import TableAnswer
from reportgen.results.formulas import Formula
from reportgen.results.record import Record

Setting = float | str
# In standard deviations. This close is near, however densely the rows lie.
NEAR = 0.25


class UsedModel(Record):
    """An earlier question's model."""

    name: str
    position: int
    """That question's place in the study, from 0."""
    target: str
    is_sound: bool
    is_weak: bool
    has_steps: bool
    error: float | None


class Objective(Record):
    """What is made greatest or least."""

    formula: Formula
    is_maximized: bool

    def uses(self, name: str) -> bool:
        """Whether it names this model or column."""
        return any(part.value == name for part in self.formula.using("column"))

    def is_cut(self, point: Point) -> bool:
        """Whether it rests on a prediction that was cut off at a limit there."""
        return any(map(self.uses, point.uncut))


class Constraint(Record):
    """A condition on the settings or on the predictions."""

    formula: Formula
    shortfall: Formula
    """Above 0 where the condition fails."""


class Varied(Record):
    """A column that is set: within a range, or to one of some choices."""

    name: str
    low: float = 0.0
    high: float = 0.0
    is_whole: bool = False
    choices: list[float] | list[str] = []


class Point(Record):
    """Settings with their outcome."""

    label: str | None = None
    """The row that it is for, or that it was observed in."""
    settings: dict[str, Setting]
    objectives: list[float]
    predictions: dict[str, float] = {}
    """Of each model; for an observed row, the actual values."""
    before: float | None = None
    """Row by row: the first objective that the models give for the row's own settings."""
    uncut: dict[str, float] = {}
    """For each model whose prediction was cut off at a limit, what it gave before that."""


class Change(Record):
    """Row by row: what became of one dial."""

    name: str
    n_rows: int
    """The rows in which it is changed."""
    before: Setting | None
    after: Setting
    """Its middle or commonest value."""


class Profile(Record):
    """The first objective along one dial, with the others at the optimum."""

    name: str
    settings: list[float] | list[str]
    values: list[float]
    near: list[float] | list[str]
    """The ends of the range, or the choices, with which some allowed setting is nearly as good."""


class Trust(Record):
    """How far the optimum can be relied on. Row by row, `low` and `high` are of the mean gain."""

    low: float
    high: float
    """The least and the greatest first objective that the models' other versions give."""
    share_feasible: float
    """The share of versions, and of rows, for which the constraints still hold."""
    tolerance: float = 0.0
    """Within this, a setting is nearly as good."""
    share_agreeing: float = 1.0
    """The share of versions for which the optimum is nearly as good as their own best."""
    distance: float
    """From the nearest observed row, in standard deviations; row by row, the median."""
    usual_distance: float
    """The one that 95% of the observed rows keep from their nearest other."""
    outside: list[str]
    """Inputs that are set beyond their observed range."""
    at_limit: list[str]

    @property
    def is_far(self) -> bool:
        """Whether the optimum is an extrapolation."""
        return bool(self.outside) or self.distance > max(self.usual_distance, NEAR)


class OptimizeAnswer(TableAnswer):
    """The settings with the best predicted outcome."""

    WARNINGS = (
        "unsound_model",
        "nothing_feasible",
        "weak_model",
        "far_from_data",
        "cut_off",
        "constraints_at_risk",
        "hopeful_value",
        "unsteady_optimum",
    )

    kind: Literal["optimize"] = "optimize"
    models: list[UsedModel]
    objectives: list[Objective]
    constraints: list[Constraint]
    varied: list[Varied]
    held: dict[str, Setting]
    """The other inputs, unless each row has its own."""
    stated: list[str]
    """Those of them that the study gives; the rest are medians or commonest values."""
    following: dict[str, Formula]
    """Derived columns that are worked out again from the settings."""
    row_condition: Formula | None = None
    label_column: str | None = None
    n_problems: int = 0
    """Row by row: how many rows there are. Otherwise 0."""
    n_incomplete: int = 0
    """Further rows, which are left out because a gap leaves them without a prediction."""
    n_breaking: int = 0
    """Rows with a setting that break a constraint as they are."""
    points: list[Point] = []
    """The optimum; the trade-off of two objectives; or each row's, where it has one."""
    chosen: int = 0
    """The place among `points` of the compromise between two objectives."""
    best_observed: Point | None = None
    measured: Point | None = None
    """The observed row whose settings are recommended, if they are a row's."""
    passed_over: Point | None = None
    """The search's own best point, where that row displaced it."""
    changes: list[Change] = []
    profiles: list[Profile] = []
    trust: Trust | None = None

    @property
    def optimum(self) -> Point | None:
        """The recommended point; null row by row, or without a recommendation."""
        return self.points[self.chosen] if self.points and not self.n_problems else None

    @property
    def recommended(self) -> list[Point]:
        """The optimum, or each row's."""
        return [self.optimum] if self.optimum else self.points

    @property
    def cut_models(self) -> list[str]:
        """The models whose prediction was cut off at a limit, at a recommended point."""
        return list(dict.fromkeys(name for point in self.recommended for name in point.uncut))

    @property
    def has_cut_objective(self) -> bool:
        """Whether an objective rests on such a limit."""
        return any(item.is_cut(point) for point in self.recommended for item in self.objectives)

    @property
    def mean_gain(self) -> float:
        """Row by row: the mean improvement."""
        return (self.mean_after - self.mean_before) * (1 if self.objectives[0].is_maximized else -1)

    @property
    def mean_before(self) -> float:
        """Row by row: the mean objective at the rows' own settings."""
        return sum(point.before or 0 for point in self.points) / len(self.points)

    @property
    def mean_after(self) -> float:
        """The same at their best settings."""
        return sum(point.objectives[0] for point in self.points) / len(self.points)
