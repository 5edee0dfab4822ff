"""The form of a curve: as the study writes it, or one of the usual shapes; and where its fit starts."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd
from scipy import optimize

from reportgen import limits
from reportgen.errors import choose
from reportgen.portable.columns import column_type
from reportgen.preparing.expressions import Translator, parsed
from reportgen.reading.names import matches
from reportgen.results.formulas import CURVE_OPERATIONS, Formula, applied, constant

# A name such as b or b1 is a parameter, although it may be a word of some column's name.
SHORT_NAME = re.compile(r"[^\W\d_\u3400-\u9fff]_?\d*")
N_GUESSES = 1_500
SEARCHED_ROWS = 300
# Values that start so many ranges above 0, as years do, are counted from their first.
FAR_FROM_ZERO = 5
SHAPES = {
    "line": "a + b * x",
    "exponential": "a * exp(b * x)",
    "power": "a * x ** b",
    "logarithm": "a + b * log(x)",
    "saturation": "a * x / (b + x)",
    "parabola": "a + b * x + c * x ** 2",
    "logistic": "a / (1 + exp(-b * (x - c)))",
    "cubic": "a + b * x + c * x ** 2 + d * x ** 3",
}
Curve = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Form:
    """A formula in which the parameters stand as columns do."""

    formula: Formula
    parameters: list[str]
    inputs: list[str]
    start: dict[str, float] = field(default_factory=dict)
    shape: str | None = None

    def on(self, rows: pd.DataFrame) -> Curve:
        """The curve's values in these rows, as a function of the parameters."""
        code = compile(self.formula.code, "curve", "eval")
        columns = {name: rows[name].to_numpy(float) for name in self.inputs}

        def curve(values: np.ndarray) -> np.ndarray:
            table = columns | dict(zip(self.parameters, values, strict=True))
            return eval(code, {"__builtins__": {}, "np": np, "table": table})

        return curve

    @property
    def linear(self) -> list[int]:
        """The places of parameters that enter linearly, and so need no guess."""
        names: set[str] = set()
        for name in self.parameters:
            if name not in self.start and _degree(self.formula, names | {name}) == 1:
                names.add(name)
        return [place for place, name in enumerate(self.parameters) if name in names]


def _degree(formula: Formula, names: set[str]) -> float:
    """The formula's degree as a polynomial in these names; infinite if it is none."""
    if formula.operation == "column":
        return formula.value in names
    degrees = [_degree(operand, names) for operand in formula.operands]
    if formula.operation in ("+", "-", "negative"):
        return max(degrees)
    if formula.operation == "*" or (formula.operation == "/" and not degrees[1]):
        return sum(degrees)
    return np.inf if any(degrees) else 0


def stated_form(text: str, frame: pd.DataFrame, start: dict[str, float]) -> Form:
    """Every name that is no column is a parameter, but for pi."""
    with parsed(re.sub(r"^\s*y\s*=(?!=)", "", text)) as (tree, quoted_names):
        nodes = list(ast.walk(tree))
        functions = [node.func for node in nodes if isinstance(node, ast.Call)]
        names = [node for node in nodes if isinstance(node, ast.Name) and node not in functions]
        parameters = []
        for node in sorted(names, key=lambda node: node.col_offset):
            if node.id not in quoted_names and _is_parameter(node.id, list(frame)):
                parameters.append(node.id)
        parameters = list(dict.fromkeys(parameters))
        limits.CURVE_PARAMETERS.check(len(parameters))
        table = pd.concat([frame.head(0), pd.DataFrame(columns=parameters, dtype=float)], axis=1)
        translator = Translator(table, quoted_names)
        formula = _with_leaves(
            translator.formula(tree), {} if "pi" in frame else {"pi": constant(np.pi)}
        )
        inputs = [name for name in dict.fromkeys(translator.inputs) if name not in parameters]
        parameters = [name for name in parameters if name != "pi"]
        _check(formula, parameters, inputs, frame)
    for name in start:
        choose(name, parameters, "parameter of the curve:", "曲线参数")
    return Form(formula, parameters, inputs, start)


def _is_parameter(name: str, columns: list[str]) -> bool:
    if name in columns:
        return False
    if SHORT_NAME.fullmatch(name) or name == "pi":
        return True
    return not matches(name, columns)


def _check(formula: Formula, parameters: list[str], inputs: list[str], frame: pd.DataFrame) -> None:
    if not inputs:
        raise SyntaxError(f"it names no column, so {', '.join(parameters)} would all be parameters")
    if not parameters:
        raise SyntaxError("it has no parameter to fit")
    for name in inputs:
        if column_type(frame[name]) != "number":
            raise SyntaxError(f"“{name}” is no number column; derive one from it first")
    if not formula.consists_of(*CURVE_OPERATIONS):
        raise SyntaxError("a curve may use + - * / **, sqrt, exp, log, log10, sin, cos and arctan")


def _with_leaves(formula: Formula, leaves: dict[str, Formula]) -> Formula:
    if formula.operation == "column":
        return leaves.get(str(formula.value), formula)
    operands = [_with_leaves(operand, leaves) for operand in formula.operands]
    return formula.model_copy(update={"operands": operands})


def usual_forms(name: str, x: np.ndarray) -> list[Form]:
    """The shapes that these values allow, the simplest first."""
    forms = []
    for shape, text in SHAPES.items():
        if shape in ("power", "logarithm", "saturation") and not _starts_near_zero(shape, x):
            continue
        form = stated_form(text, pd.DataFrame({"x": x[:0]}), {})
        # A shape needs two rows more than it has parameters, and one more value of x.
        if len(form.parameters) + 2 > len(x) or len(form.parameters) > max(
            len(np.unique(x)) - 1, 2
        ):
            continue
        parameters = [key + "_" if key == name else key for key in form.parameters]
        names = {"x": name, **dict(zip(form.parameters, parameters, strict=True))}
        leaves = {old: Formula(operation="column", value=new) for old, new in names.items()}
        if x.min() > FAR_FROM_ZERO * np.ptp(x) and shape != "logistic":
            leaves["x"] = applied("-", leaves["x"], constant(float(x.min())))
        forms.append(Form(_with_leaves(form.formula, leaves), parameters, [name], shape=shape))
    return forms


def _starts_near_zero(shape: str, x: np.ndarray) -> bool:
    """Far from 0, these shapes only imitate a line or an exponential, with unreadable numbers."""
    is_defined = x.min() >= 0 if shape == "saturation" else x.min() > 0
    return bool(is_defined and x.max() >= 2 * x.min())


def first_guesses(form: Form, rows: pd.DataFrame, y: np.ndarray, count: int) -> list[np.ndarray]:
    """The best few of many guesses. For each, the linear parameters are solved for."""
    chosen = np.unique(np.linspace(0, len(y) - 1, SEARCHED_ROWS).astype(int))
    curve = form.on(rows.iloc[chosen])
    linear = form.linear
    ranked = []
    for guess in _guesses(form, rows, y):
        solved = _with_linear_solved(curve, guess, linear, y[chosen])
        squares = ((curve(solved) - y[chosen]) ** 2).sum()
        if np.isfinite(squares):
            ranked.append((squares, solved))
    ranked.sort(key=lambda pair: pair[0])
    return [guess for _, guess in ranked[:count]]


def _with_linear_solved(
    curve: Curve, guess: np.ndarray, linear: list[int], y: np.ndarray
) -> np.ndarray:
    solved = guess.copy()
    solved[linear] = 0
    rest = curve(solved)
    columns = np.array([curve(solved + np.eye(len(guess))[place]) - rest for place in linear]).T
    if linear and np.isfinite(rest).all() and np.isfinite(columns).all():
        scales = np.abs(columns).max(axis=0).clip(1e-300)
        solved[linear] = np.linalg.lstsq(columns / scales, y - rest)[0] / scales
    return solved


def improved(form: Form, curve: Curve, guess: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Searches the other parameters alone, which crosses long valleys such as that of exp(b * year)."""
    linear = form.linear
    others = [place for place in range(len(guess)) if place not in linear]

    def completed(factors: np.ndarray) -> np.ndarray:
        values = guess.copy()
        values[others] *= factors
        return _with_linear_solved(curve, values, linear, y)

    def errors(factors: np.ndarray) -> np.ndarray:
        return np.nan_to_num(curve(completed(factors)) - y, nan=1e100).clip(-1e100, 1e100)

    if not linear or not others:
        return guess
    return completed(
        optimize.least_squares(errors, np.ones(len(others)), method="lm", max_nfev=200).x
    )


def _guesses(form: Form, rows: pd.DataFrame, y: np.ndarray) -> np.ndarray:
    """A parameter may be a rate, a place or a width on the scale of any input, or a power."""
    given = np.array([form.start.get(name, 0.0) for name in form.parameters])
    free = [
        place for place, name in enumerate(form.parameters)
        if name not in form.start and place not in form.linear
    ]  # fmt: skip
    if not free:
        return given[None, :]
    if form.shape:
        return _guesses_for_shape(form.shape, rows[form.inputs[0]].to_numpy(float))
    sizes = [1.0, 1.0, np.abs(y).max(), 1 / np.abs(y).max()]
    places = []
    for name in form.inputs:
        x = rows[name].to_numpy(float)
        width = np.ptp(x) or 1.0
        sizes += [1 / width, 5 / width, 1 / width**2, width / 20, width / 8, width / 3]
        places += list(np.quantile(x, np.linspace(0, 1, 21)))
    rng = np.random.default_rng(0)
    shape = N_GUESSES, len(free)
    drawn = rng.choice(sizes, shape) * rng.lognormal(0, 1, shape) * rng.choice([1, 1, 1, -1], shape)
    guesses = np.tile(given, (N_GUESSES, 1))
    guesses[:, free] = np.where(rng.random(shape) < 0.25, rng.choice(places, shape), drawn)
    return guesses


def _guesses_for_shape(shape: str, x: np.ndarray) -> np.ndarray:
    rates = np.array([-15, -6, -2, -0.5, 0.5, 2, 6, 15]) / np.ptp(x)
    choices = {
        "exponential": [rates],
        "power": [np.array([-4, -2, -1, -0.3, 0.3, 1, 2, 4, 8])],
        "saturation": [x.max() * np.array([0.01, 0.1, 0.3, 1, 3])],
        "logistic": [rates, x.min() + np.ptp(x) * np.array([0, 0.25, 0.5, 0.75, 1])],
    }
    return np.array(list(product([0.0], *choices[shape])))
