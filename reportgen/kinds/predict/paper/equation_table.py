"""The table of a linear model's variables and coefficients."""

from reportgen.kinds.predict.paper.table_parts import captioned, headings
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.equation import LinearTerm
from reportgen.language.numbers import ABSENT, Numbers
from reportgen.language.sums import SUBSCRIPTS
from reportgen.language.tables import Table

MOST_NAMED_LEVELS = 4


def coefficients(words: PredictWords) -> Table | None:
    """The intercept and then each term, with a column for each of several classes."""
    equation = words.answer.equation
    if equation is None:
        return None
    show = Numbers(significant_digits=equation.digits).number
    rows = [
        [ABSENT, words.term("labels.intercept"), *map(show, equation.intercepts), ABSENT, ABSENT]
    ]
    for place, term in enumerate(equation.terms, 1):
        symbol = "u" + str(place).translate(SUBSCRIPTS)
        cells = [*map(show, term.coefficients), show(term.fill), show(term.least)]
        rows.append([symbol, _meaning(words, term), *cells])
    sums = headings(words, "coefficient")
    if equation.link == "softmax":
        sums = [words.label(label) for label in words.answer.classes]
    header = [
        *headings(words, "symbol", "variable"),
        *sums,
        *headings(words, "if_missing", "at_least"),
    ]
    return captioned(words, "coefficients", header, rows)


def _meaning(words: PredictWords, term: LinearTerm) -> str:
    if term.kind == "log":
        added = f" + {words.numbers.exact(term.added)}" if term.added else ""
        return f"ln({words.plain_name(term.feature)}{added})"
    if term.kind == "number":
        is_time = words.answer.data.column(term.feature).clock
        return words.term(
            f"variables.{'hours' if is_time else 'number'}", name=words.titled(term.feature)
        )
    level = words.level(term.feature, term.level)
    if term.kind == "other" and 0 < len(term.rare) <= MOST_NAMED_LEVELS:
        level = words.term("words.comma").join(
            words.level(term.feature, name) for name in term.rare
        )
        return words.term("variables.rare", name=words.plain_name(term.feature), level=level)
    if term.kind == "ordered":
        level = words.level(term.feature, words.answer.data.column(term.feature).order[0])
    return words.term(f"variables.{term.kind}", name=words.plain_name(term.feature), level=level)
