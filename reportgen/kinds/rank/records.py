"""A ranking's record in results.json, and the cut-offs by which it is judged."""

from typing import Literal

from reportgen.results.answer import ItemsAnswer
from reportgen.results.record import Better, Record

# Saaty's limit for the consistency ratio.
CONSISTENT_BELOW = 0.1
# Two indicators that correlate so closely measure one thing, which then counts twice.
TWIN_CORRELATION = 0.95
# Two rankings tell the same story from this rank correlation.
RANKINGS_AGREE = 0.9
# One indicator decides the ranking if it makes this share of the variance; of two, the second share.
DOMINANT_SHARE = 0.6
DOMINANT_OF_TWO = 0.9
# A value is extreme if it lies further from the next than this many times the span of the others.
EXTREME_SPANS = 3
# The paper lists every row up to so many; and of more, the first few.
MOST_RANKED_ROWS = 30
USUAL_TOP = 3
# The scores are compared with a target from so many rows, and in up to so many classes.
LEAST_COMPARED_ROWS = 8
MOST_COMPARED_CLASSES = 8

Weighting = Literal["entropy", "critic", "equal", "pca", "own", "ahp"]
Obstacle = Literal["few_rows", "no_variation", "many_classes"]


class Consistency(Record):
    """The test of an AHP matrix."""

    matrix: list[list[float]]
    eigenvalue: float
    index: float
    random_index: float
    ratio: float
    worst_pair: tuple[str, str]
    """The comparison that is furthest from the ratio of its two weights."""


class Place(Record):
    """One row's place."""

    position: int
    """In the table, from 0."""
    score: float
    rank: int
    low: int
    high: int
    """The best and the worst rank, nine times in ten, under moved weights."""
    second_rank: int
    """Under the second weighting."""
    grade: str | None = None


class Check(Record):
    """The ranking under another weighting, or without one of two near-identical indicators."""

    weighting: Weighting | None = None
    without: str | None = None
    weights: dict[str, float]
    correlation: float
    first: list[int]
    """The positions of the rows that then come first."""
    n_kept: int
    """How many of the leading rows stay among them."""


class Twins(Record):
    """Two indicators that are nearly the same."""

    first: str
    second: str
    correlation: float


class GradeBand(Record):
    """The rows of one grade."""

    label: str
    n_rows: int
    lowest: float | None
    highest: float | None


class Standing(Record):
    """How the rows of one class of the study's target are placed."""

    level: str
    n_rows: int
    mean_score: float
    median_rank: float


class Validation(Record):
    """The scores against a column that is no indicator."""

    standings: list[Standing] = []
    correlation: float | None = None
    """Spearman's, for a number."""
    p: float | None
    """Null where rows repeat subjects, or an earlier answer ties the column to the indicators."""


class Ranking(Record):
    """The ranking of all rows, or of one value of `by`."""

    by: str | None
    weights: dict[str, float]
    entropies: dict[str, float] = {}
    influence: dict[str, float]
    """Each indicator's share of the variance of the weighted, normalised table."""
    constant: list[str] = []
    shifted: list[str] = []
    """Indicators with negative values, which were raised to start at 0."""
    twins: list[Twins] = []
    extremes: dict[str, int] = {}
    """Indicators in which one row lies far from all others, with its position."""
    places: list[Place]
    """From the best down."""
    n_top: int
    distances: tuple[float, float]
    """The first row's, from the best and from the worst values."""
    strongest: str
    weakest: str
    """The indicators in which the first row is placed best, and worst."""
    strongest_rank: int
    shares_strongest: bool
    weakest_rank: int
    checks: list[Check]
    """The second weighting comes first."""
    steady: list[int]
    """The positions of the leading rows that stay among them under moved weights and every check."""
    n_draws: int
    bands: list[GradeBand] = []
    n_same_grade: int | None = None
    """The rows whose grade the second weighting leaves as it is."""
    validation: Validation | None = None
    not_compared: Obstacle | None = None
    """Why there is no `validation`, though the study has a target."""

    @property
    def leading(self) -> list[Place]:
        """The best few, with any that tie with the last of them."""
        return [
            place
            for place in self.places[: 2 * self.n_top + MOST_RANKED_ROWS]
            if place.rank <= self.n_top
        ]

    @property
    def leading_rows(self) -> list[int]:
        """Their positions in the table."""
        return [place.position for place in self.leading]

    @property
    def first_rows(self) -> list[int]:
        """The positions of the rows that share the first place."""
        return [place.position for place in self.leading if place.rank == 1]

    @property
    def keeps_first(self) -> bool:
        """Whether the first row stays first under moved weights and every check."""
        return self.places[0].high == 1 and self.checks_keep_first

    @property
    def checks_keep_first(self) -> bool:
        """Whether the first row is first in every check."""
        return all(self.places[0].position in check.first for check in self.checks)

    @property
    def keeps_order(self) -> bool:
        """Whether every check gives much the same ranking."""
        return self.least_agreeing.correlation >= RANKINGS_AGREE

    @property
    def least_agreeing(self) -> Check:
        """The check whose ranking differs most."""
        return min(self.checks, key=lambda check: check.correlation)

    @property
    def heaviest(self) -> str:
        """The indicator with the largest weight."""
        return max(self.weights, key=self.weights.__getitem__)

    @property
    def dominant(self) -> str | None:
        """The one of several indicators that all but decides the ranking, if any does."""
        least = DOMINANT_OF_TWO if len(self.influence) == 2 else DOMINANT_SHARE
        is_dominant = len(self.influence) > 1 and self.influence[self.most_telling] >= least
        return self.most_telling if is_dominant else None

    @property
    def most_telling(self) -> str:
        """The indicator that spreads the rows most, once it is normalised and weighted."""
        return max(self.influence, key=self.influence.__getitem__)

    @property
    def mean_range(self) -> float:
        """How many places a rank's range spans on average."""
        return sum(place.high - place.low for place in self.places) / len(self.places)

    @property
    def n_listed(self) -> int:
        """How many rows the paper's table shows."""
        if len(self.places) <= MOST_RANKED_ROWS:
            return len(self.places)
        return min(max(self.n_top, 10), 2 * MOST_RANKED_ROWS)


class RankAnswer(ItemsAnswer):
    """Everything that was computed for one ranking."""

    WARNINGS = (
        "ahp_inconsistent",
        "rows_unranked",
        "ranking_depends_on_weights",
        "extreme_value",
        "twin_indicators",
        "dominant_indicator",
    )

    kind: Literal["rank"] = "rank"
    better: dict[str, Better]
    scales: dict[str, list[str]] = {}
    weighting: Weighting
    weights: dict[str, float]
    """Empty with `by`, where each ranking has its own."""
    stated_weights: dict[str, float] = {}
    """The team's numbers, or those of its AHP matrix."""
    consistency: Consistency | None = None
    normalize: Literal["vector", "minmax"]
    is_top_stated: bool
    cuts: list[float] = []
    seed: int
    rankings: list[Ranking]

    @property
    def n_unranked(self) -> int:
        """Rows that lack an indicator or a group, or whose group has nothing to rank."""
        return self.data.n_rows - sum(len(ranking.places) for ranking in self.rankings)

    @property
    def unranked_rows(self) -> list[int]:
        """Their positions in the table."""
        ranked = {place.position for ranking in self.rankings for place in ranking.places}
        return [position for position in range(self.data.n_rows) if position not in ranked]

    @property
    def directions(self) -> set[str]:
        """Those that occur: high, low, and best for a value or a range."""
        return {better if isinstance(better, str) else "best" for better in self.better.values()}

    @property
    def has_few_rankings(self) -> bool:
        """Whether the paper has room to tell each in full."""
        return len(self.rankings) <= 3
