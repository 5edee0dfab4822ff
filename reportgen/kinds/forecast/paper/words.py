"""The words for times, steps and methods."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.kinds.forecast.paper.notation import method_formula, treatment_formula
from reportgen.kinds.forecast.records import ForecastAnswer, Season, SeriesForecast, Variant
from reportgen.kinds.forecast.times import moment, time_text
from reportgen.language.numbers import ABSENT, printed
from reportgen.language.words import GroupedWords

MOST_NAMED_SERIES = 6
WORKING_WEEK = [0, 1, 2, 3, 4]


@dataclass(frozen=True)
class ForecastWords(GroupedWords):
    """What a forecast's templates can call."""

    answer: ForecastAnswer

    def time_name(self, time: float) -> str:
        """A step's time in running text, such as "1 March 2023"."""
        calendar = self.answer.calendar
        text = time_text(time, calendar)
        if calendar.axis == "number" and calendar.unit == "year":
            return self.term("times.year", year=text)
        if calendar.axis == "number":
            key = "times.step" if self.answer.time else "words.row_number"
            return self.term(key, name=self.time_title(), number=text)
        date = moment(time)
        form = calendar.unit if calendar.axis == "month" else "day"
        return self.term(
            f"times.{'clock' if ' ' in text else form}",
            year=date.year,
            quarter=(date.month + 2) // 3,
            month=self.term(f"months.{date.month}"),
            day=date.day,
            clock=text.partition(" ")[2],
        )

    def time_cell(self, time: float) -> str:
        """The same for a table."""
        calendar = self.answer.calendar
        text = time_text(time, calendar)
        if calendar.axis != "month":
            return text
        quarter = f"{text[:4]} Q{(moment(time).month + 2) // 3}"
        return {"year": text[:4], "quarter": quarter, "month": text[:7]}[calendar.unit]

    def time_title(self) -> str:
        """The name of the column of time."""
        time = self.answer.time
        return self.plain_name(time[0]) if len(time) == 1 else self.term("labels.time")

    def time_span(self, first: float, last: float) -> str:
        """Two times as "a to b", or as one if they are the same."""
        if first == last:
            return self.time_name(first)
        return self.term("times.span", low=self.time_name(first), high=self.time_name(last))

    def steps(self, count: int) -> str:
        """So many steps in the calendar's units, such as "7 days"."""
        calendar = self.answer.calendar
        unit: str = calendar.unit
        if unit == "day" and calendar.closed_weekdays:
            unit = "business_day" if calendar.weekdays == WORKING_WEEK else "open_day"

        def counted(number: int, noun: str) -> str:
            plural = "" if number == 1 else self.term("words.plural")
            return self.term(
                "times.counted", count=number, unit=self.term(f"units.{noun}") + plural
            )

        if calendar.size == 1:
            return counted(count, unit)
        size = counted(calendar.size, unit)
        return (
            size
            if count == 1
            else self.term("times.sized", steps=counted(count, "step"), size=size)
        )

    def weekday_names(self, weekdays: Sequence[int]) -> str:
        """Days of the week, with 0 for Monday."""
        return self.listing((self.term(f"weekdays.{weekday}") for weekday in weekdays), "or")

    def month_names(self, months: Sequence[int]) -> str:
        """Months of the year, with 1 for January."""
        return self.listing((self.term(f"months.{month}") for month in months), "or")

    def date_of_year(self, time: float) -> str:
        """A date without its year."""
        date = moment(time)
        return self.term("times.of_any_year", month=self.term(f"months.{date.month}"), day=date.day)

    def place_name(self, season: Season, position: int) -> str:
        """A place in a season, such as "Saturday"."""
        time = season.places[position]
        if season.cycle == "place":
            return self.term("times.place", time=self.time_cell(time))
        date = moment(time)
        if season.cycle == "weekday":
            return self.weekday_names([date.weekday()])
        if season.cycle == "quarter":
            return self.term("times.of_year", quarter=(date.month + 2) // 3)
        return self.term(f"months.{date.month}") if season.cycle == "month" else f"{date:%H:%M}"

    def amount(self, value: float | None, unit: bool = True) -> str:
        """A value of the target."""
        return ABSENT if value is None else self.value(self.answer.target, value, unit)

    def effect_size(self, series: SeriesForecast, effect: float) -> str:
        """A season's effect with its sign: a percentage for a logged series, and else an amount."""
        size = self.numbers.percent(effect) if series.is_logged else self.numbers.number(effect)
        return printed(f"+{size}" if effect > 0 else size, effect)

    def known_effect(self, series: SeriesForecast, position: int) -> str:
        """That of one unit of a known column, in the same form."""
        effect = series.effects[position]
        return self.effect_size(series, math.expm1(min(effect, 50)) if series.is_logged else effect)

    def forecaster_name(self, method: str) -> str:
        """A method's name."""
        return self._cased(self.term(f"forecasters.{method}"))

    def variant_name(self, variant: Variant) -> str:
        """What a row of the sensitivity study did otherwise."""
        if variant.kind == "method":
            return self.forecaster_name(variant.method)
        return self._cased(self.term(f"variants.{variant.kind}"))

    def series_names(self, labels: Sequence[str]) -> str:
        """Values of `by` as a phrase. A long list is cut short, with its count."""
        names = [self.by_name(label) for label in labels[:MOST_NAMED_SERIES]]
        if len(labels) <= MOST_NAMED_SERIES:
            return self.listing(names)
        some = self.term("words.comma").join(names[:3])
        return self.term("words.among_series", some=some, count=len(labels))

    def method_formula(self, series: SeriesForecast, method: str) -> str:
        """A method's forecast in LaTeX, with this series' numbers."""
        return method_formula(series, method, self.answer, self.numbers)

    def treatment_formula(self, series: SeriesForecast) -> str:
        """What the models see, in LaTeX; empty if that is the target itself."""
        return treatment_formula(series, self.numbers)
