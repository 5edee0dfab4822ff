"""A clustering's figures. `which` picks one of several groups."""

from reportgen.figures.charts import Chart, Dendrogram, Plot, Series
from reportgen.kinds.cluster.paper.words import ClusterWords, caption


def elbow(words: ClusterWords, which: int = 0) -> Chart | None:
    """The variance within the clusters, and their silhouette, against their count."""
    grouping = words.answer.groupings[which]
    trials = grouping.trials
    if len(trials) < 2:
        return None
    counts = [trial.k for trial in trials]
    within = Series("", [1, *counts], [1, *(trial.within for trial in trials)])
    silhouettes = Series("", counts, [trial.silhouette for trial in trials])
    k = words.term("labels.k")
    panels = [
        Plot(k, words.term("labels.within"), [within], "whole", y_percent=True),
        Plot(k, words.term("labels.silhouette"), [silhouettes], "whole"),
    ]
    return Chart(caption(words, "figures.elbow", grouping), panels, height=1.8, share=0.9)


def scores(words: ClusterWords, which: int = 0) -> Chart | None:
    """The rows in the plane of the first two components."""
    grouping = words.answer.groupings[which]
    found = grouping.components
    if found is None:
        return None
    series = []
    for place, cluster in enumerate(grouping.clusters):
        dots = [(x, y) for x, y, own in found.scores if own == place]
        series.append(
            Series(
                words.cluster_name(cluster.label),
                [x for x, _ in dots],
                [y for _, y in dots],
                "group",
            )
        )
    x_label, y_label = (
        words.term("labels.component", number=number, share=words.numbers.percent(share))
        for number, share in enumerate(found.shares[:2], 1)
    )
    plot = Plot(x_label, y_label, series, legend="beside")
    return Chart(caption(words, "figures.scores", grouping), [plot], height=2.3, share=0.65)


def dendrogram(words: ClusterWords, which: int = 0) -> Chart:
    """Ward's merges. A leaf is a row, or a bundle of rows."""
    grouping = words.answer.groupings[which]
    merges = grouping.merges
    labels = []
    for n_rows, cluster, position in merges.leaves:
        name = words.row_names([position])[0] if n_rows == 1 else words.counted(n_rows)
        labels.append(f"{name} [{cluster + 1}]")
    panel = Dendrogram(
        words.term("labels.merge_distance"), labels, merges.heights, merges.places, merges.cut
    )
    height = 0.5 + 0.135 * len(labels)
    return Chart(caption(words, "figures.dendrogram", grouping), [panel], height, share=0.75)


FIGURES = {figure.__name__: figure for figure in (elbow, scores, dendrogram)}
