"""A ranking's words, tables and figures. `which` picks one of several groups."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from reportgen.figures.charts import Bars, Chart
from reportgen.kinds.rank.records import (
    LEAST_COMPARED_ROWS,
    MOST_COMPARED_CLASSES,
    Check,
    Place,
    RankAnswer,
    Ranking,
)
from reportgen.language.definitions import definitions
from reportgen.language.numbers import ABSENT, Number, in_latex
from reportgen.language.tables import Table
from reportgen.language.words import ItemWords, headings

SCORE_DIGITS = 4
MOST_DRAWN_ROWS = 20
# tables.xlsx lists so many; ranking.csv has them all.
MOST_TABLE_ROWS = 1_000


@dataclass(frozen=True)
class RankWords(ItemWords):
    """What a ranking's templates can call."""

    answer: RankAnswer

    def weighting_name(self, name: str | None = None) -> str:
        """By default that of the weighting which is used."""
        return self._cased(self.term(f"weightings.{name or self.answer.weighting}"))

    def check_name(self, check: Check) -> str:
        """Another weighting, or the indicator that is left out."""
        if check.without is None:
            return self.weighting_name(check.weighting)
        return self._cased(self.term("weightings.without", name=self.name(check.without)))

    def direction(self, indicator: str) -> str:
        """Which of its values are best."""
        better = self.answer.better[indicator]
        if isinstance(better, str):
            return self.term(f"directions.{better}")
        if isinstance(better, tuple):
            low, high = map(self.numbers.exact, better)
            return self.term("directions.range", low=low, high=high)
        return self.term("directions.value", value=self.numbers.exact(better))

    def why_not_compared(self, ranking: Ranking) -> str:
        """Why its scores are not compared with the study's target, as a clause."""
        key = f"not_compared.{ranking.not_compared}"
        return self.term(key, rows=LEAST_COMPARED_ROWS, classes=MOST_COMPARED_CLASSES)

    def closeness(self, score: float | None) -> Number:
        """A TOPSIS score."""
        return self.numbers.fixed(score, SCORE_DIGITS)

    def rank_range(self, place: Place) -> str:
        """The ranks that a row takes under moved weights."""
        if place.low == place.high:
            return str(place.low)
        return self.term("words.span", low=place.low, high=place.high)

    def worked_score(self, ranking: Ranking) -> str:
        """The first row's score as LaTeX, with its two distances."""
        best, worst = (in_latex(self.numbers.number(distance)) for distance in ranking.distances)
        return (
            rf"C = \frac{{{worst}}}{{{best} + {worst}}} = {self.closeness(ranking.places[0].score)}"
        )


def _caption(words: RankWords, key: str, ranking: Ranking) -> str:
    return words.of_group(words.term(key), ranking.by)


def _name_heading(words: RankWords) -> str:
    columns = words.answer.name_columns
    return (
        words.term("labels.row") if columns == ["row"] else " ".join(map(words.plain_name, columns))
    )


def indicators(words: RankWords, which: int = 0) -> Table:
    """Each indicator's direction and weight, beside its weight by the second weighting."""
    ranking, numbers = words.answer.rankings[which], words.numbers
    second = ranking.checks[0]
    rows = []
    for name, weight in ranking.weights.items():
        entropy = numbers.fixed(ranking.entropies.get(name), SCORE_DIGITS)
        weights = [numbers.fixed(value, SCORE_DIGITS) for value in (weight, second.weights[name])]
        rows.append([words.titled(name), words.direction(name), entropy, *weights])
    header = [
        *headings(words, "indicator", "best", "entropy"),
        words.weighting_name(),
        words.check_name(second),
    ]
    return Table(_caption(words, "tables.indicators", ranking), header, rows)


def comparisons(words: RankWords) -> Table | None:
    """The AHP matrix, with its columns numbered like its rows."""
    found = words.answer.consistency
    if found is None:
        return None
    rows = []
    for number, (name, row) in enumerate(zip(words.answer.better, found.matrix, strict=True), 1):
        cells = [_judgement(words, value) for value in row]
        rows.append([f"({number}) {words.plain_name(name)}", *cells])
    header = [
        words.term("labels.indicator"),
        *(f"({number})" for number in range(1, len(rows) + 1)),
    ]
    return Table(words.term("tables.comparisons"), header, rows)


def _judgement(words: RankWords, value: float) -> str:
    fraction = Fraction(value).limit_denominator(9)
    return str(fraction) if abs(fraction - value) < 1e-9 else words.numbers.number(value)


def ranking(words: RankWords, which: int = 0) -> Table:
    """The rows from the best down."""
    found = words.answer.rankings[which]
    places = found.places[:MOST_TABLE_ROWS]
    rows = []
    for place, name in zip(
        places, words.row_names(place.position for place in places), strict=True
    ):
        score = words.closeness(place.score)
        rows.append(
            [
                place.rank,
                name,
                score,
                place.grade or ABSENT,
                words.rank_range(place),
                place.second_rank,
            ]
        )
    header = [
        words.term("labels.rank"),
        _name_heading(words),
        *headings(words, "score", "grade", "rank_range"),
    ]
    header.append(words.term("labels.rank_by", weighting=words.check_name(found.checks[0])))
    return Table(_caption(words, "tables.ranking", found), header, rows, len(found.places))


def grades(words: RankWords, which: int = 0) -> Table | None:
    """The size and the scores of each grade."""
    found = words.answer.rankings[which]
    rows = [
        [band.label, band.n_rows, words.closeness(band.lowest), words.closeness(band.highest)]
        for band in found.bands
    ]
    header = headings(words, "grade", "count", "lowest_score", "highest_score")
    return Table(_caption(words, "tables.grades", found), header, rows) if rows else None


def checks(words: RankWords, which: int = 0) -> Table:
    """How the ranking changes with other weights."""
    found = words.answer.rankings[which]
    rows = []
    for check in found.checks:
        kept = f"{check.n_kept}/{len(found.leading)}"
        rows.append(
            [
                words.check_name(check),
                words.numbers.fixed(check.correlation),
                words.some_rows(check.first, 3),
                kept,
            ]
        )
    header = headings(words, "weighting", "rank_agreement", "first", "leaders_kept")
    return Table(_caption(words, "tables.checks", found), header, rows)


def known(words: RankWords, which: int = 0) -> Table | None:
    """How each class of the study's target is placed."""
    found, column = words.answer.rankings[which], str(words.answer.known)
    rows: list[list[Any]] = []
    for standing in found.validation.standings if found.validation else ():
        rank = words.numbers.exact(standing.median_rank)
        rows.append(
            [
                words.level(column, standing.level),
                standing.n_rows,
                words.closeness(standing.mean_score),
                rank,
            ]
        )
    header = [words.plain_name(column), *headings(words, "count", "mean_score", "median_rank")]
    return Table(_caption(words, "tables.known", found), header, rows) if rows else None


def winners(words: RankWords) -> Table | None:
    """With `by`: the leading rows of each group."""
    answer = words.answer
    if answer.by is None:
        return None
    rows = []
    for found in answer.rankings:
        holds = words.setting(found.keeps_first)
        names = words.term("words.comma").join(words.row_names(found.leading_rows[:5]))
        rows.append(
            [
                words.level(answer.by, found.by),
                len(found.places),
                names,
                words.plain_name(found.heaviest),
                holds,
            ]
        )
    header = [
        words.plain_name(answer.by),
        *headings(words, "count", "leaders", "heaviest", "first_holds"),
    ]
    return Table(words.term("tables.winners"), header, rows)


def places(words: RankWords, which: int = 0) -> Chart:
    """The leading rows' scores, and the ranks that they take under moved weights."""
    found = words.answer.rankings[which]
    shown = found.places[: min(found.n_listed, MOST_DRAWN_ROWS)]
    names = words.row_names(place.position for place in shown)
    scores = Bars(words.term("labels.score"), names, [place.score for place in shown])
    spans = [(place.low, place.high) for place in shown]
    ranks = Bars(
        words.term("labels.rank"),
        names,
        [place.rank for place in shown],
        as_points=True,
        spans=spans,
        whole=True,
    )
    return Chart(
        _caption(words, "figures.places", found), [scores, ranks], height=0.55 + 0.15 * len(shown)
    )


OF_EACH_GROUP = (indicators, ranking, grades, checks, known)
TABLES: dict[str, Callable[..., Table | None]] = {
    table.__name__: table for table in (definitions, comparisons, winners, *OF_EACH_GROUP)
}
FIGURES = {"places": places}
