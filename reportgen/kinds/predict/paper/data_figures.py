"""Figures of the table itself."""

from reportgen.figures.charts import Bars, Chart, Heatmap, Plot, Series, bar_height, numbered
from reportgen.kinds.predict.paper.words import PredictWords

MOST_CLASSES = 20


def target(words: PredictWords) -> Chart:
    """The target's histogram, or the sizes of its largest classes."""
    data = words.answer.data
    caption = words.term("figures.target", target=words.name(words.answer.target))
    count_label = words.term("labels.count")
    if data.histogram:
        bins = Series("", data.histogram.edges, data.histogram.counts, "bins")
        plot = Plot(words.titled(words.answer.target), count_label, [bins])
        return Chart(caption, [plot], height=2.1, share=0.7)
    if data.grades:
        return _grades(words, caption)
    by_size = sorted(data.class_counts, key=data.class_counts.__getitem__, reverse=True)
    largest = by_size[:MOST_CLASSES]
    labels = []
    counts = []
    texts = []
    for label, count in data.class_counts.items():
        if label in largest:
            labels.append(words.label(label))
            counts.append(count)
            texts.append(f"{count} ({words.numbers.percent(count / data.n_rows)})")
    if len(largest) < len(by_size):
        caption = words.term("figures.largest_classes", caption=caption, count=len(largest))
    bars = Bars(count_label, labels, counts, texts)
    return Chart(caption, [bars], height=bar_height(len(labels)), share=0.7)


def _grades(words: PredictWords, caption: str) -> Chart:
    grades = words.answer.data.grades
    counts = [grade.n_rows for grade in grades]
    count_label = words.term("labels.count")
    if len(grades) > MOST_CLASSES:
        edges = [grade.number - 0.5 for grade in grades] + [grades[-1].number + 0.5]
        plot = Plot(
            words.titled(words.answer.target), count_label, [Series("", edges, counts, "bins")]
        )
        return Chart(caption, [plot], height=2.1, share=0.7)
    labels = [words.grade(grade.number) for grade in grades]
    bars = Bars(count_label, labels, counts, list(map(str, counts)))
    return Chart(caption, [bars], height=0.6 + 0.18 * len(labels), share=0.7)


def correlation(words: PredictWords) -> Chart | None:
    """The correlation of each pair of number columns."""
    found = words.answer.data.correlation
    if found is None:
        return None
    rows, columns = numbered(map(words.plain_name, found.columns))
    texts = []
    for row in found.matrix:
        texts.append([str(words.numbers.fixed(value, 2)) for value in row])
    heatmap = Heatmap("", "", rows, columns, found.matrix, texts, shading="signed")
    height = 0.45 + 0.27 * len(rows)
    share = min(0.4 + 0.06 * len(rows), 1)
    return Chart(words.term("figures.correlation"), [heatmap], height, share)


FIGURES = (target, correlation)
