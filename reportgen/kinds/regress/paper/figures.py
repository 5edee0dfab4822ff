"""The figures of a regression."""

from reportgen.figures.charts import Bars, Chart, Plot, Series, bar_height
from reportgen.kinds.regress.paper.words import RegressWords
from reportgen.kinds.regress.records import Equation

MOST_CURVES = 24
MOST_EFFECTS = 12


def _dots(points: list[tuple[float, float]], style: str = "dots") -> Series:
    x, y = zip(*points, strict=True)
    return Series("", x, y, "line" if style == "line" else "dots")


def _diagonal(points: list[tuple[float, float]]) -> Series:
    ends = [min(x for x, _ in points), max(x for x, _ in points)]
    return Series("", ends, ends, "guide")


def curves(words: RegressWords) -> Chart | None:
    """The points and the curve; a small panel for each value of `by`."""
    answer = words.answer
    drawn = [(item, item.curve) for item in answer.equations if item.curve and item.curve.line]
    if not drawn:
        return None
    x, y = words.titled(drawn[0][1].inputs[0]), words.titled(answer.target)
    is_small = len(drawn) > 4
    panels = []
    for equation, curve in drawn[:MOST_CURVES]:
        title = "" if equation.by is None else words.level(str(answer.by), equation.by)
        series = [_dots(curve.line, "line"), _dots(curve.points)]
        panels.append(Plot("" if is_small else x, "" if is_small else y, series, title=title))
    caption = words.term("figures.curves", x=x, y=y)
    if len(drawn) > MOST_CURVES:
        caption = words.term(
            "tables.first_rows", caption=caption, count=MOST_CURVES, total=len(drawn)
        )
    if is_small:
        return Chart(caption, panels, 0.95, columns=5 if len(panels) > 12 else 4)
    return Chart(caption, panels, 2.2, 1.0 if len(panels) > 1 else 0.65)


def effects(words: RegressWords) -> Chart | None:
    """The coefficients on one scale, with their intervals."""
    answer = words.answer
    equation = answer.first
    inputs = [
        name
        for regressor in equation.regressors
        for name in regressor.inputs
        if not regressor.levels
    ]
    has_products = any(len(item.inputs) > 1 for item in equation.regressors) or len(inputs) > len(
        set(inputs)
    )
    if answer.by or len(equation.regressors) < 3 or has_products or equation.is_exact:
        return None
    coefficients = answer.coefficients_of(equation)
    regressors = [item for item in equation.regressors if item.term != equation.fixed_units]
    regressors = sorted(regressors, key=lambda item: coefficients[item.name].p)[:MOST_EFFECTS]
    values = []
    spans = []
    for regressor in regressors:
        item = coefficients[regressor.name]
        step = 1 if regressor.is_flag else regressor.sd
        values.append(item.estimate * step)
        spans.append((item.low * step, item.high * step))
    labels = [words.coefficient_name(equation, regressor.name) for regressor in regressors]
    axis = words.term(f"changes.{answer.family}", target=words.titled(answer.target))
    bars = Bars(axis, labels, values, as_points=True, spans=spans, guide=0)
    return Chart(words.term("figures.effects"), [bars], bar_height(len(labels)) * 0.9, 0.8)


def residuals(words: RegressWords) -> Chart | None:
    """The residuals of a linear fit; for the others, observed against expected values in bins."""
    equation: Equation = words.answer.first
    points = equation.residual_points
    if words.answer.by or not points:
        return None
    if not equation.quantile_points:
        key = words.answer.family if words.answer.classes else "count"
        x, y = words.term(f"expected.{key}"), words.term(f"observed.{key}")
        return Chart(
            words.term("figures.bins"), [Plot(x, y, [_dots(points), _diagonal(points)])], 2.1, 0.55
        )
    level = Series("", _diagonal(points).x, [0, 0], "guide")
    against_fitted = Plot(
        words.term("labels.fitted"), words.term("labels.residual"), [_dots(points), level]
    )
    ordered = equation.quantile_points
    labels = words.term("labels.normal_quantile"), words.term("labels.standard_residual")
    return Chart(
        words.term("figures.residuals"),
        [against_fitted, Plot(*labels, [_dots(ordered), _diagonal(ordered)])],
        2.0,
    )


FIGURES = {make.__name__: make for make in (curves, effects, residuals)}
