"""Figures of importance, dependence and sensitivity."""

from typing import Any, Literal

from reportgen.figures.charts import Bars, Chart, Heatmap, Plot, Series, bar_height
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.dependence import Dependence
from reportgen.results.data import Column

MOST_BARS = 10


def importance(words: PredictWords) -> Chart:
    """The score lost by shuffling each leading feature. Those that change nothing are left out."""
    importances = words.answer.importances
    used = [found for found in importances if found.permutation_sd]
    shown = (used or importances)[:MOST_BARS]
    bars = Bars(
        words.term("labels.score_lost", metric=words.metric()),
        [words.plain_name(found.feature) for found in shown],
        [found.permutation for found in shown],
        errors=[found.permutation_sd for found in shown],
    )
    caption = words.term("figures.importance", model=words.model())
    return Chart(caption, [bars], height=bar_height(len(shown)), share=0.8)


def shap(words: PredictWords) -> Chart | None:
    """Each row's SHAP value for each feature, shaded by the feature's own value."""
    found = words.answer.shap
    if found is None:
        return None
    bars = Bars(
        words.term(f"labels.shap_{found.scale}"),
        [words.plain_name(effect.feature) for effect in found.features],
        [effect.mean_abs for effect in found.features],
        dots=[effect.values for effect in found.features],
        shades=[effect.ranks for effect in found.features],
        shade_labels=(words.term("labels.low_value"), words.term("labels.high_value")),
        guide=0,
    )
    caption = words.term("figures.shap", model=words.model(found.model))
    return Chart(caption, [bars], height=0.7 + 0.28 * len(found.features), share=0.9)


def _response_label(words: PredictWords, label: str | None) -> str:
    if label is None:
        return words.term("labels.mean_prediction")
    return words.term("labels.probability_of", label=words.label(label))


def _responses(words: PredictWords, values: list[float]) -> list[str]:
    return [str(words.response(value, unit=False)) for value in values]


def _scale(column: Column, grid: list[float]) -> Literal["linear", "whole", "date", "clock"]:
    if column.clock:
        return "clock"
    if column.type == "date":
        return "date"
    if all(value % 1 == 0 for value in grid):
        return "whole"
    return "linear"


def _dependence_panel(words: PredictWords, curve: Dependence) -> Plot | Bars:
    """Bars for categories and for two values, and otherwise a curve over the values' density."""
    name = words.titled(curve.feature)
    response = _response_label(words, curve.label)
    classifies = curve.label is not None
    grid: Any = curve.grid
    column = words.answer.data.column(curve.feature)
    if column.type == "category" or len(grid) == 2:
        labels = []
        for value, share in zip(grid, curve.shares, strict=True):
            shown = words.value(curve.feature, value, unit=False)
            labels.append(f"{shown} ({words.numbers.percent(share, 0)})")
        texts = _responses(words, curve.values)
        return Bars(response, labels, curve.values, texts, percent=classifies, title=name)
    series = [
        Series("", grid, curve.values),
        Series(words.term("labels.share"), grid, curve.shares, "density"),
    ]
    return Plot(name, response, series, _scale(column, grid), y_percent=classifies)


def dependence(words: PredictWords) -> Chart | None:
    """How the prediction changes with each leading feature."""
    panels = [_dependence_panel(words, curve) for curve in words.answer.partial_dependence]
    if not panels:
        return None
    height = 1.95
    for panel in panels:
        if isinstance(panel, Bars):
            height = max(height, 0.85 + 0.17 * len(panel.labels))
    share = 1 if len(panels) > 1 else 0.6
    return Chart(words.term("figures.dependence"), panels, height, share)


def interaction(words: PredictWords) -> Chart | None:
    """How the prediction changes with two features together."""
    found = words.answer.interaction
    if found is None:
        return None
    first, second = found.features
    heatmap = Heatmap(
        words.titled(first),
        words.titled(second),
        [str(words.value(first, value, unit=False)) for value in found.rows],
        [str(words.value(second, value, unit=False)) for value in found.columns],
        found.values,
        [_responses(words, row) for row in found.values],
        title=_response_label(words, found.label),
    )
    caption = words.term("figures.interaction", first=words.name(first), second=words.name(second))
    height = 1.1 + 0.24 * len(found.rows)
    share = 0.5 + 0.06 * len(found.columns)
    return Chart(caption, [heatmap], height, share)


def sensitivity(words: PredictWords) -> Chart:
    """The score under each disturbance, against the undisturbed score."""
    study = words.answer.sensitivity
    labels = [words.disturbance(variation) for variation in study.variations]
    scores = [variation.score for variation in study.variations]
    bars = Bars(words.metric(), labels, scores, as_points=True, guide=study.score)
    caption = words.term("figures.sensitivity", metric=words.metric())
    return Chart(caption, [bars], height=0.6 + 0.2 * len(labels), share=0.85)


FIGURES = (importance, shap, dependence, interaction, sensitivity)
