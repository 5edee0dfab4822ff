"""What a significant term says, in numbers that a reader can picture."""

import math
from typing import NamedTuple

from reportgen.kinds.regress.records import (
    COLLINEAR,
    LEVEL,
    Coefficient,
    Equation,
    RegressAnswer,
    Regressor,
    TermTest,
)
from reportgen.results.formulas import Formula, applied, constant

# Past this, a ratio would overflow.
LARGEST_LOG = 700


class Reading(NamedTuple):
    """How the target changes with one term."""

    form: str
    """step, flag, level, doubling, part, slope, peak, valley; or other, which gives no number."""
    column: str = ""
    step: float = 1.0
    level: str = ""
    baseline: str = ""
    change: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """With its 95% interval: a difference in a linear equation, and else a ratio."""
    rises: bool = True
    turn: float = 0.0
    category: str = ""
    """For a slope, the column whose `level` changes it."""


def ratio(value: float) -> float:
    """The odds ratio or the rate ratio of a coefficient."""
    return math.exp(min(value, LARGEST_LOG))


def reading_of(test: TermTest, equation: Equation, answer: RegressAnswer) -> Reading:
    """A coefficient is read only where its column can change while the other terms stay."""
    own = [item for item in equation.regressors if item.term == test.term]
    if not own or len(own[0].inputs) > 2 or test.inflation > COLLINEAR:
        return Reading("other")
    coefficients = answer.coefficients_of(equation)
    if len(own[0].inputs) == 2:
        return _steeper(
            min(own, key=lambda item: coefficients[item.name].p), equation, coefficients
        )
    (column,) = own[0].inputs
    kin = [item for item in equation.regressors if column in item.inputs]
    if len(kin) > len(own):
        return _turn(kin, column, coefficients)
    clearest = min(own, key=lambda item: coefficients[item.name].p)
    coefficient = coefficients[clearest.name]
    reading = _form(clearest, column, equation, answer)
    if reading.form == "other" or coefficient.p >= LEVEL or column in " ".join(equation.aliased):
        return Reading("other")
    factor = math.log(2) if reading.form == "doubling" else reading.step
    low, middle, high = (
        factor * value for value in (coefficient.low, coefficient.estimate, coefficient.high)
    )
    change = (
        (middle, low, high)
        if answer.family == "linear"
        else (ratio(middle), ratio(low), ratio(high))
    )
    return reading._replace(change=change, rises=middle > 0)


def _form(regressor: Regressor, column: str, equation: Equation, answer: RegressAnswer) -> Reading:
    plain = Formula(operation="column", value=column)
    naming = answer.data.naming.get(column)
    if regressor.levels:
        return Reading(
            "level", column, level=regressor.levels[column], baseline=equation.baselines[column]
        )
    if regressor.number == applied("log", plain):
        return Reading("doubling", column)
    if regressor.number != plain:
        return Reading("other")
    if naming and naming.log_ratio_of:
        return Reading("part", column)
    if regressor.is_flag:
        return Reading("flag", column)
    # One unit, unless that is far more or far less than the column usually varies.
    step = 10.0 ** math.floor(math.log10(regressor.sd))
    if 0.5 <= regressor.sd < 30 or (answer.data.column(column).whole and step < 1):
        step = 1.0
    return Reading("step", column, step)


def _steeper(
    regressor: Regressor, equation: Equation, coefficients: dict[str, Coefficient]
) -> Reading:
    """A number times a level is the difference between that level's slope and the first level's."""
    number = regressor.number
    if number is None or number.operation != "column" or len(regressor.levels) != 1:
        return Reading("other")
    column = str(number.value)
    ((category, level),) = regressor.levels.items()
    kin = [item for item in equation.regressors if column in item.inputs]
    has_own_slope = any(item.number == number and not item.levels for item in kin)
    is_only_product = {item.term for item in kin if category in item.inputs} == {regressor.term}
    item = coefficients[regressor.name]
    if not (has_own_slope and is_only_product) or item.p >= LEVEL or equation.aliased:
        return Reading("other")
    change = item.estimate, item.low, item.high
    baseline = equation.baselines[category]
    return Reading(
        "slope", column, 1, level, baseline, change, item.estimate > 0, category=category
    )


def _turn(kin: list[Regressor], column: str, coefficients: dict[str, Coefficient]) -> Reading:
    """A number and its square turn somewhere. That is told if it lies among the data."""
    plain = Formula(operation="column", value=column)
    squares = (applied("**", plain, constant(2.0)), applied("*", plain, plain))
    if len(kin) != 2 or any(item.levels for item in kin):
        return Reading("other")
    line, square = kin if kin[0].number == plain else reversed(kin)
    if line.number != plain or square.number not in squares or coefficients[square.name].p >= LEVEL:
        return Reading("other")
    bend = coefficients[square.name].estimate
    turn = -coefficients[line.name].estimate / (2 * bend)
    if not line.span[0] < turn < line.span[1]:
        return Reading("other")
    return Reading("peak" if bend < 0 else "valley", column, turn=turn)
