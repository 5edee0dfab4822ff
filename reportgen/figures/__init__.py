"""Figures. One function per figure describes it as a Chart; `painter` draws any Chart."""

from collections.abc import Callable

from reportgen.figures import of_data, of_explanations, of_models
from reportgen.figures.charts import Chart
from reportgen.figures.diagrams import flow, tree
from reportgen.wording.words import Words

# Each gives None when the results do not hold what it shows.
FIGURES: dict[str, Callable[..., Chart | None]] = {
    function.__name__: function
    for function in (flow, *of_data.FIGURES, *of_models.FIGURES, tree, *of_explanations.FIGURES)
}


def all_charts(words: Words) -> dict[str, Chart]:
    charts = {name: describe(words) for name, describe in FIGURES.items()}
    charts |= {f"tree-{at + 1}": tree(words, at) for at in range(1, len(words.analysis.trees))}
    return {name: chart for name, chart in charts.items() if chart is not None}
