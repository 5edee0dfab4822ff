"""The tables of a regression. A column that is empty throughout is not shown."""

from typing import Any

from reportgen.kinds.regress.paper.readings import ratio
from reportgen.kinds.regress.paper.words import RegressWords
from reportgen.kinds.regress.records import INTERCEPT, Equation
from reportgen.language.definitions import definitions
from reportgen.language.numbers import ABSENT, Numbers
from reportgen.language.tables import Table

# A longer equation does not fit into a cell.
MOST_IN_CELL = 4


def _labels(words: RegressWords, *keys: str) -> list[str]:
    return [words.term(f"labels.{key}") for key in keys]


def _table(
    words: RegressWords, name: str, header: list[str], rows: list[list[Any]]
) -> Table | None:
    """With the column of `by` first."""
    by = words.plain_name(words.answer.by) if words.answer.by else ""
    caption = words.term(f"tables.{name}", target=words.plain_name(words.answer.target))
    return Table(caption, [by, *header], rows) if rows else None


def _by(words: RegressWords, equation: Equation) -> str:
    return ABSENT if equation.by is None else words.level(str(words.answer.by), equation.by)


def coefficients(words: RegressWords) -> Table | None:
    """Each coefficient with its error and its interval, and its ratio outside the linear family."""
    answer = words.answer
    numbers = words.numbers
    rows = []
    for equation in answer.equations:
        precise = Numbers(significant_digits=equation.digits)
        for name, item in answer.coefficients_of(equation).items():
            is_ratio = answer.family != "linear" and name != INTERCEPT
            ends = [numbers.number(end, item.se) for end in (item.low, item.high)]
            doubt = [numbers.number(item.se), words.term("words.span", low=ends[0], high=ends[1])]
            doubt.append(numbers.p_cell(item.p))
            row = [
                _by(words, equation),
                words.coefficient_name(equation, name),
                precise.number(item.estimate),
            ]
            row += [ABSENT] * 3 if equation.is_exact else doubt
            rows.append([*row, numbers.number(ratio(item.estimate)) if is_ratio else ABSENT])
    keys = ("parameter" if answer.first.curve else "term", "coefficient", "se", "interval", "p")
    last = "odds_ratio" if answer.classes else "rate_ratio"
    return _table(words, "coefficients", _labels(words, *keys, last), rows)


def terms(words: RegressWords) -> Table | None:
    """The test of each term."""
    numbers = words.numbers
    rows = []
    for equation in words.answer.equations:
        for test in () if equation.curve or equation.is_exact else equation.tests:
            statistic = numbers.number(test.statistic)
            row = [_by(words, equation), words.term_label(equation, test.term), test.df]
            row.append(numbers.number(test.sum_squares))
            row += [ABSENT, statistic] if test.df_error is None else [statistic, ABSENT]
            row += [numbers.p_cell(test.p), numbers.p_cell(test.p_adjusted)]
            rows.append(
                [*row, numbers.fixed(test.inflation, 1) if test.inflation > 1.001 else ABSENT]
            )
    header = [
        *_labels(words, "term", "df", "sum_squares"),
        "F",
        "χ²",
        *_labels(words, "p", "p_adjusted"),
        "VIF",
    ]
    return _table(words, "terms", header, rows)


def equations(words: RegressWords) -> Table | None:
    """Each group's equation and its fit."""
    answer = words.answer
    metric = answer.first.metric
    rows = []
    for equation in answer.equations:
        is_short = equation.curve or len(equation.regressors) < MOST_IN_CELL
        row = [
            _by(words, equation),
            equation.n,
            words.equation_text(equation) if is_short else ABSENT,
        ]
        row.append(words.score_of(metric, equation.fit[metric]))
        if equation.curve:
            course = equation.curve.course if answer.finding("terms_found") else None
            row += [ABSENT, words.numbers.p_cell(equation.tests[0].p_adjusted)]
            rows.append([*row, words.term(f"courses.{course}") if course else ABSENT, ABSENT])
        else:
            names = [words.term_label(equation, test.term) for test in equation.significant]
            row += [words.score_of(metric, equation.validated.get(metric)), ABSENT, ABSENT]
            rows.append([*row, words.term("words.comma").join(names) or ABSENT])
    name = words.term(f"metrics.{metric}")
    header = [*_labels(words, "n", "equation"), name, words.term("labels.validated", metric=name)]
    return _table(
        words, "equations", [*header, *_labels(words, "p_adjusted", "course", "significant")], rows
    )


def shapes(words: RegressWords) -> Table | None:
    """The shapes that were compared."""
    numbers = words.numbers
    rows = []
    for equation in words.answer.equations:
        for shape in equation.curve.shapes if equation.curve else ():
            fit: list[str] = [numbers.fixed(shape.r2), numbers.number(shape.sigma)]
            if shape.r2 is None:
                fit[1] = words.term("labels.not_converged")
            name = words.term(f"shapes.{shape.name}")
            rows.append([_by(words, equation), name, words.term(f"forms.{shape.name}"), *fit])
    header = [
        *_labels(words, "shape", "equation"),
        words.term("metrics.r2"),
        *_labels(words, "sigma"),
    ]
    return _table(words, "shapes", header, rows)


def contrasts(words: RegressWords) -> Table | None:
    """Whether each coefficient is the same in all groups."""
    numbers = words.numbers
    rows = []
    for item in words.answer.contrasts:
        name = words.coefficient_name(words.answer.first, item.term)
        p_values = [numbers.p_cell(item.p), numbers.p_cell(item.p_adjusted)]
        rows.append([ABSENT, name, numbers.number(item.statistic), *p_values])
    return _table(
        words, "contrasts", [*_labels(words, "term"), "F", *_labels(words, "p", "p_adjusted")], rows
    )


def predictions(words: RegressWords) -> Table | None:
    """The answers for the rows to predict."""
    answer = words.answer
    if answer.predictions is None:
        return None
    columns = answer.predictions.columns
    rows = []
    for place, value in enumerate(columns["prediction"]):
        names = [cells[place] for cells in answer.predictions.identifiers.values()] or [
            str(place + 1)
        ]
        cells: list[str] = [ABSENT, ABSENT, ABSENT]
        if isinstance(value, str):
            chance: Any = columns[f"p_{value}"][place]
            cells = [words.level(answer.target, value), words.numbers.percent(chance), ABSENT]
        elif value is not None:
            cells[0] = words.value(answer.target, value, unit=False)
            ends = columns["lower"][place], columns["upper"][place]
            if ends[0] is not None and ends[1] is not None:
                low, high = (words.value(answer.target, end or 0.0, unit=False) for end in ends)
                cells[2] = words.term("words.span", low=low, high=high)
        rows.append([*names, *cells])
    header = list(map(words.plain_name, answer.predictions.identifiers)) or _labels(words, "number")
    header += [words.titled(answer.target), *_labels(words, "probability", "prediction_interval")]
    return Table(words.term("tables.predictions"), header, rows)


TABLES = {
    make.__name__: make
    for make in (coefficients, terms, equations, shapes, contrasts, predictions, definitions)
}
