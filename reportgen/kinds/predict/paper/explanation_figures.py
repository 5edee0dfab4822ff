"""Figures of importance, dependence and sensitivity."""

from typing import Any

from reportgen.figures.charts import Bars, Chart, Heatmap, Plot, Series, bar_height
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.explanations import Dependence

MOST_BARS = 10


def importance(words: PredictWords) -> Chart:
    found = words.answer.importances
    shown = ([own for own in found if own.permutation_sd] or found)[:MOST_BARS]
    bars = Bars(
        words.term("labels.score_lost", metric=words.metric()),
        [words.plain_name(own.feature) for own in shown],
        [own.permutation for own in shown],
        errors=[own.permutation_sd for own in shown],
    )
    return Chart(
        words.term("figures.importance", model=words.model()), [bars], bar_height(len(shown)), 0.8
    )


def shap(words: PredictWords) -> Chart | None:
    found = words.answer.shap
    if found is None:
        return None
    bars = Bars(
        words.term(f"labels.shap_{found.scale}"),
        [words.plain_name(own.feature) for own in found.features],
        [own.mean_abs for own in found.features],
        dots=[own.values for own in found.features],
        shades=[own.ranks for own in found.features],
        shade_labels=(words.term("labels.low_value"), words.term("labels.high_value")),
        guide=0,
    )
    caption = words.term("figures.shap", model=words.model(found.model))
    return Chart(caption, [bars], 0.7 + 0.28 * len(found.features), 0.9)


def _response(words: PredictWords, label: str | None) -> str:
    if label is None:
        return words.term("labels.mean_prediction")
    return words.term("labels.probability_of", label=words.label(label))


def _curve(words: PredictWords, curve: Dependence) -> Plot | Bars:
    name, classifies = words.titled(curve.feature), curve.label is not None
    grid: Any = curve.grid
    column = words.answer.data.column(curve.feature)
    if column.type == "category" or len(grid) == 2:
        labels = [
            f"{words.value(curve.feature, value, False)} ({words.numbers.percent(share, 0)})"
            for value, share in zip(grid, curve.shares, strict=True)
        ]
        texts = [str(words.response(value, False)) for value in curve.values]
        return Bars(
            _response(words, curve.label),
            labels,
            curve.values,
            texts,
            percent=classifies,
            title=name,
        )
    series = [
        Series("", grid, curve.values),
        Series(words.term("labels.share"), grid, curve.shares, "density"),
    ]
    whole = all(value % 1 == 0 for value in grid)
    scale: Any = "date" if column.type == "date" else "whole" if whole else "linear"
    scale = "clock" if column.clock else scale
    return Plot(name, _response(words, curve.label), series, scale, classifies)


def dependence(words: PredictWords) -> Chart | None:
    panels = [_curve(words, curve) for curve in words.answer.partial_dependence]
    if not panels:
        return None
    height = max(
        [1.95, *(0.85 + 0.17 * len(own.labels) for own in panels if isinstance(own, Bars))]
    )
    return Chart(words.term("figures.dependence"), panels, height, 1 if len(panels) > 1 else 0.6)


def interaction(words: PredictWords) -> Chart | None:
    found = words.answer.interaction
    if found is None:
        return None
    first, second = found.features
    heatmap = Heatmap(
        words.titled(first),
        words.titled(second),
        [str(words.value(first, value, False)) for value in found.rows],
        [str(words.value(second, value, False)) for value in found.columns],
        found.values,
        [[str(words.response(value, False)) for value in row] for row in found.values],
        title=_response(words, found.label),
    )
    caption = words.term("figures.interaction", first=words.name(first), second=words.name(second))
    return Chart(caption, [heatmap], 1.1 + 0.24 * len(found.rows), 0.5 + 0.06 * len(found.columns))


def sensitivity(words: PredictWords) -> Chart:
    study = words.answer.sensitivity
    labels = [words.disturbance(variation) for variation in study.variations]
    scores = [variation.score for variation in study.variations]
    bars = Bars(words.metric(), labels, scores, as_points=True, guide=study.score)
    return Chart(
        words.term("figures.sensitivity", metric=words.metric()),
        [bars],
        0.6 + 0.2 * len(labels),
        0.85,
    )


FIGURES = (importance, shap, dependence, interaction, sensitivity)
