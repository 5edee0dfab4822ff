"""Figures of the table itself."""

from reportgen.figures.charts import Bars, Chart, Heatmap, Plot, Series, bar_height
from reportgen.kinds.predict.paper.words import PredictWords

MOST_CLASSES = 20


def target(words: PredictWords) -> Chart:
    data, name = words.answer.data, words.answer.target
    caption = words.term("figures.target", target=words.name(name))
    if data.histogram:
        bins = Series("", data.histogram.edges, data.histogram.counts, "bins")
        return Chart(
            caption, [Plot(words.titled(name), words.term("labels.count"), [bins])], 2.1, 0.7
        )
    largest = sorted(data.class_counts, key=lambda label: -data.class_counts[label])[:MOST_CLASSES]
    counts = {label: count for label, count in data.class_counts.items() if label in largest}
    texts = [f"{n} ({words.numbers.percent(n / data.n_rows)})" for n in counts.values()]
    bars = Bars(
        words.term("labels.count"), list(map(words.label, counts)), list(counts.values()), texts
    )
    if len(counts) < len(data.class_counts):
        caption = words.term("figures.largest_classes", caption=caption, count=len(counts))
    return Chart(caption, [bars], bar_height(len(counts)), 0.7)


def correlation(words: PredictWords) -> Chart | None:
    found = words.answer.data.correlation
    if found is None:
        return None
    numbers = [f"({at + 1})" for at in range(len(found.columns))]
    rows = [
        f"{words.plain_name(name)} {number}"
        for name, number in zip(found.columns, numbers, strict=True)
    ]
    texts = [[str(words.numbers.fixed(value, 2)) for value in row] for row in found.matrix]
    heatmap = Heatmap("", "", rows, numbers, found.matrix, texts, "signed")
    share = min(0.4 + 0.06 * len(rows), 1)
    return Chart(words.term("figures.correlation"), [heatmap], 0.45 + 0.27 * len(rows), share)


FIGURES = (target, correlation)
