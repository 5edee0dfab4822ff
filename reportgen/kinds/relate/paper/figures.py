"""The figures of a question about relations."""

from reportgen.figures.charts import (
    Bars,
    BoxPlot,
    Chart,
    Heatmap,
    Panel,
    Plot,
    Series,
    Shares,
    bar_height,
    numbered,
)
from reportgen.kinds.relate.paper.words import RelateWords
from reportgen.kinds.relate.records import Test
from reportgen.language.numbers import ABSENT

MOST_PANELS = 4
MOST_ROWS = 12
MOST_PARTS = 6
MOST_IN_HEAT_MAP = 14
MOST_HEAT_MAPS = 3


def _by_title(words: RelateWords, by: str | None) -> str:
    return "" if by is None else words.level(str(words.answer.by), by)


def _panel(words: RelateWords, test: Test) -> Panel | None:
    """None if the test has too many groups to draw."""
    title = _by_title(words, test.by)
    b = str(test.b)
    if test.points:
        x, y = zip(*test.points, strict=True)
        is_date = words.answer.data.column(b).type == "date"
        dots = [Series("", x, y, "dots")]
        return Plot(
            words.titled(b),
            words.titled(test.a),
            dots,
            "date" if is_date else "linear",
            title=title,
        )
    table = test.table
    if table and len(table.rows) <= MOST_PARTS and len(table.columns) <= MOST_ROWS:
        labels = [words.level(b, level) for level in table.columns]
        parts = [words.level(test.a, level) for level in table.rows]
        counts = list(zip(*table.counts, strict=True))
        return Shares(words.plain_name(test.a), words.plain_name(b), labels, parts, counts, title)
    if not test.groups or len(test.groups) > MOST_ROWS:
        return None
    marks = [(group.whiskers[0], *group.quartiles, group.whiskers[1]) for group in test.groups]
    beyond = [group.beyond for group in test.groups]
    if test.grouped_by is None:
        return BoxPlot(
            "", "", [words.titled(group.level) for group in test.groups], marks, beyond, title
        )
    labels = [words.level(test.grouped_by, group.level) for group in test.groups]
    return BoxPlot(
        words.titled(test.measured), words.plain_name(test.grouped_by), labels, marks, beyond, title
    )


def relations(words: RelateWords) -> Chart | None:
    """The data behind the first tests."""
    drawn = [_panel(words, test) for test in words.answer.pair_tests[:MOST_PANELS]]
    panels = [panel for panel in drawn if panel is not None]
    if not panels:
        return None
    n_rows = max(len(getattr(panel, "labels", "123456")) for panel in panels)
    height = max(0.85 + 0.17 * n_rows, 1.5)
    return Chart(words.term("figures.relations"), panels, height, 1.0 if len(panels) > 1 else 0.6)


def heat(words: RelateWords) -> Chart | None:
    """The correlations among the columns with the strongest ones, or else their Cramér's V."""
    answer = words.answer
    tests = [test for test in answer.pair_tests if test.is_correlation]
    key = "heat"
    if len(tests) < 3:
        tests = [test for test in answer.pair_tests if test.measure == "v"]
        key = "heat_v"
    leading = list(dict.fromkeys(name for test in tests for name in (test.a, test.b)))
    names = [name for name in answer.data.features if name in leading[:MOST_IN_HEAT_MAP]]
    if answer.target or len(names) < 3 or len(answer.by_levels) > MOST_HEAT_MAPS:
        return None
    found = {(test.by, frozenset((test.a, test.b))): test for test in tests}
    panels = []
    for by in answer.parts:
        grid = [[found.get((by, frozenset((a, b)))) for b in names] for a in names]
        values = [[(test and test.effect) or 0.0 for test in row] for row in grid]
        texts = [[_heat_text(words, test) for test in row] for row in grid]
        rows, columns = numbered(map(words.plain_name, names))
        panels.append(Heatmap("", "", rows, columns, values, texts, "signed", _by_title(words, by)))
    share = min(0.35 + 0.07 * len(names), 1.0)
    return Chart(words.term(f"figures.{key}"), panels, 0.55 + 0.19 * len(names), share, columns=1)


def _heat_text(words: RelateWords, test: Test | None) -> str:
    if test is None:
        return ABSENT
    # Without the leading zero, a field holds its sign and its star.
    text = words.numbers.fixed(test.effect, 2).replace("0.", ".")
    return f"{text}*" if test.is_significant else text


def distribution(words: RelateWords) -> Chart | None:
    """A single column's histogram, or its commonest levels."""
    answer = words.answer
    if not answer.distributions or len(answer.distributions) > MOST_PANELS:
        return None
    name = answer.single_column
    count = words.term("labels.count")
    panels: list[Panel] = []
    height = 1.9
    for item in answer.distributions:
        title = _by_title(words, item.by)
        if item.edges:
            bins = [Series("", item.edges, item.counts, "bins")]
            panels.append(Plot(words.titled(name), count, bins, title=title))
            continue
        least = sorted(item.counts)[-MOST_ROWS:][0]
        shown = [pair for pair in zip(item.levels, item.counts, strict=True) if pair[1] >= least]
        levels, counts = zip(*shown[:MOST_ROWS], strict=True)
        labels = [words.level(name, level) for level in levels]
        panels.append(Bars(count, labels, counts, list(map(str, counts)), title=title))
        height = bar_height(len(labels)) + 0.2
    caption = words.term("figures.target", target=words.plain_name(name))
    return Chart(caption, panels, height, 1.0 if len(panels) > 1 else 0.6)


FIGURES = {make.__name__: make for make in (relations, heat, distribution)}
