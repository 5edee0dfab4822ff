"""The words, tables and figures of a search for the best inputs."""

from dataclasses import dataclass
from typing import Any

from reportgen.figures.charts import Bars, Chart, Panel, Plot, Series
from reportgen.kinds.optimize.records import OptimizeAnswer, Point, Setting, Varied
from reportgen.language.formulas import unbracketed
from reportgen.language.numbers import ABSENT
from reportgen.language.tables import Table
from reportgen.language.words import TableWords
from reportgen.results.formulas import Formula

MOST_TOLD = 6
MOST_PANELS = 4
MOST_CHOICES = 8
MOST_COLUMNS = 4
# Of more dials than that, a table of rows shows those that move furthest.
MOST_MOVED = 2


@dataclass(frozen=True)
class OptimizeWords(TableWords):
    """Settings and objectives as text."""

    answer: OptimizeAnswer

    def formula(self, formula: Formula) -> str:
        """An objective or a condition, in which a model is called as its target is."""
        return unbracketed(formula, self)

    def goal(self, place: int = 0) -> str:
        """An objective in running text."""
        formula = self.answer.objectives[place].formula
        if formula.operation != "column":
            return self.quote(self.formula(formula))
        return self.name(str(formula.value))

    def stated_settings(self) -> str:
        """The values at which the study holds inputs."""
        held = self.answer.held
        return self.settings({name: held[name] for name in held if name in self.answer.stated})

    def settings(self, values: dict[str, Setting]) -> str:
        """Such as "temperature at 350 and loading at 2". A long list is cut short."""
        parts = []
        for name, value in list(values.items())[:MOST_TOLD]:
            shown = (
                self.quote(self.level(name, value))
                if isinstance(value, str)
                else self.value(name, value)
            )
            parts.append(self.term("words.set_to", name=self.name(name), value=shown))
        text = self.term("words.comma").join(parts)
        return (
            text
            if len(values) <= MOST_TOLD
            else self.term("words.among", some=text, count=len(values))
        )

    def allowed(self, item: Varied, values: list[Any] | None = None) -> str:
        """A dial's range or choices; or, with `values`, a part of them."""
        values = values or item.choices or [item.low, item.high]
        shown = [self.value(item.name, value, unit=False) for value in values]
        if not item.choices:
            return (
                shown[0]
                if shown[0] == shown[-1]
                else self.term("words.span", low=shown[0], high=shown[-1])
            )
        if sum(map(len, shown)) > 5 * MOST_CHOICES and len(shown) > 1:
            return self.term("words.n_choices", count=len(shown))
        return self.term("words.comma").join(shown)


def _labels(words: OptimizeWords, *keys: str) -> list[str]:
    return [words.term(f"labels.{key}") for key in keys]


def _cell(words: OptimizeWords, point: Point | None, name: str) -> str:
    return ABSENT if point is None else words.value(name, point.settings[name], unit=False)


def _goals(words: OptimizeWords) -> list[str]:
    return [words.formula(item.formula) for item in words.answer.objectives]


def _outcome(words: OptimizeWords, value: float, is_cut: bool) -> str:
    shown = words.numbers.number(value)
    return words.term("words.cut", value=shown) if is_cut else shown


def _objective(words: OptimizeWords, point: Point | None, place: int) -> str:
    if point is None:
        return ABSENT
    return _outcome(words, point.objectives[place], words.answer.objectives[place].is_cut(point))


def _changes(words: OptimizeWords) -> Table:
    varied = {item.name: item for item in words.answer.varied}
    rows = []
    for change in words.answer.changes:
        name = change.name
        usual = [
            ABSENT if value is None else words.value(name, value, unit=False)
            for value in (change.before, change.after)
        ]
        rows.append([words.titled(name), words.allowed(varied[name]), str(change.n_rows), *usual])
    labels = _labels(words, "quantity", "allowed", "n_changed", "before", "after")
    return Table(words.term("tables.changes"), labels, rows)


def optimum(words: OptimizeWords) -> Table | None:
    """Each dial's range and best setting, beside the best observed row or the rows' own."""
    answer = words.answer
    if answer.changes:
        return _changes(words)
    best, seen = answer.optimum, answer.best_observed
    near = {profile.name: profile.near for profile in answer.profiles}
    rows = []
    for item in answer.varied:
        good = words.allowed(item, near[item.name]) if item.name in near else ABSENT
        cells = [_cell(words, best, item.name), good, _cell(words, seen, item.name)]
        rows.append([words.titled(item.name), words.allowed(item), *cells])
    number = words.numbers.number
    names = [model.name for model in answer.models] if best else []
    plain = [item.formula.value for item in answer.objectives if item.formula.operation == "column"]
    for name in names:
        if best and name not in plain:
            actual = number(seen.predictions[name]) if seen else ABSENT
            predicted = _outcome(words, best.predictions[name], name in best.uncut)
            rows.append([words.titled(name), "", predicted, ABSENT, actual])
    for place, goal in enumerate(_goals(words) if best else ()):
        values = [_objective(words, point, place) for point in (best, seen)]
        rows.append([goal, "", values[0], ABSENT, values[1]])
    caption = words.term("tables.optimum" if best else "tables.ranges")
    return Table(
        caption, _labels(words, "quantity", "allowed", "optimum", "near", "observed"), rows
    )


def points(words: OptimizeWords) -> Table | None:
    """The trade-off, or each row's result; with as many of the settings as fit."""
    answer = words.answer
    if len(answer.points) < 2 and not (answer.n_problems and answer.points):
        return None
    names = [item.name for item in answer.varied]
    if len(names) > MOST_COLUMNS:
        names = [change.name for change in answer.changes[:MOST_MOVED]]
    number = words.numbers.number
    rows = []
    for point in answer.points:
        cells = [_cell(words, point, name) for name in names]
        values = [_objective(words, point, place) for place in range(len(point.objectives))]
        rows.append([point.label or ABSENT, *cells, number(point.before), *values])
    label = (
        words.plain_name(answer.label_column) if answer.label_column else words.term("labels.row")
    )
    goals = _labels(words, "after") if answer.n_problems else _goals(words)
    caption = words.term(
        "tables.each_row" if answer.n_problems else "tables.trade_off", goal=_goals(words)[0]
    )
    return Table(
        caption, [label, *map(words.titled, names), *_labels(words, "before"), *goals], rows
    )


def profiles(words: OptimizeWords) -> Chart | None:
    """The objective along each of the dials that matter most."""
    answer = words.answer
    goal = _goals(words)[0]
    panels: list[Panel] = []
    for profile in answer.profiles[:MOST_PANELS]:
        settings: Any = profile.settings
        if len(settings) < 2:
            continue
        if not isinstance(settings[0], str):
            panels.append(
                Plot(
                    words.titled(profile.name), goal, [Series("", settings, profile.values, "line")]
                )
            )
            continue
        pairs = sorted(
            zip(profile.values, settings, strict=True), reverse=answer.objectives[0].is_maximized
        )
        values, levels = zip(*pairs[:MOST_CHOICES], strict=True)
        labels = [words.level(profile.name, level) for level in levels]
        panels.append(Bars(goal, labels, values, as_points=True))
    if not panels:
        return None
    has_choices = any(isinstance(panel, Bars) for panel in panels)
    caption = words.term("figures.profiles")
    if any(isinstance(profile.settings[0], str) for profile in answer.profiles[:MOST_PANELS]):
        caption = words.term("figures.best_categories", caption=caption)
    return Chart(
        caption,
        panels,
        2.7 if has_choices else 1.9,
        1.0 if len(panels) > 1 else 0.6,
    )


def front(words: OptimizeWords) -> Chart | None:
    """One objective against the other, along the trade-off."""
    answer = words.answer
    if len(answer.objectives) < 2 or len(answer.points) < 2:
        return None
    first, second = zip(*(point.objectives for point in answer.points), strict=True)
    chosen = slice(answer.chosen, answer.chosen + 1)
    series = [
        Series("", first, second),
        Series(words.term("labels.compromise"), first[chosen], second[chosen]),
    ]
    x, y = _goals(words)
    return Chart(words.term("figures.front"), [Plot(x, y, series)], 2.3, 0.6)


TABLES = {"optimum": optimum, "points": points}
FIGURES = {"profiles": profiles, "front": front}
