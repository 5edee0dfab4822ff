"""The drawn tree and the flow chart."""

from reportgen.figures.charts import Chart
from reportgen.figures.diagrams import LINE_POINTS, PADDING, Sketch, diagram_chart
from reportgen.figures.placing import GAP
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.explanations import Node
from reportgen.language.fonts import width, wrap

TREE_FONT, FLOW_FONT = 7.5, 8.5
MOST_LEAVES, MOST_LINES = 14, 4


def flow(words: PredictWords) -> Chart:
    analysis, sketch = words.answer, Sketch(FLOW_FONT)
    split, data = analysis.split, analysis.data
    facts = {
        **dict(split),
        "n_rows": data.n_rows,
        "n_columns": len(data.columns),
        "n_features": len(data.features),
    }

    def step(key: str) -> str:
        return words.term(f"flow.{key}", **facts, model=words.model(), metric=words.metric())

    models = [words.model(name) for name in analysis.candidates]
    uses = ["importance", "rules", "dependence", "sensitivity"] + ["predictions"] * bool(
        analysis.predictions
    )
    ranks = [
        [step("prepare")],
        [step(split.scheme)],
        models,
        [step(f"choose_{split.scheme}")],
        list(map(step, uses)),
    ]
    parents: list[int] = []
    for rank in ranks:
        room = (LINE_POINTS / len(rank) - 2 * PADDING - GAP - 2) / FLOW_FONT
        shade = 0.25 if len(rank) == 1 else 0
        parents = [
            sketch.add(wrap(text, room), parents, shade, text == words.model()) for text in rank
        ]
    return diagram_chart(words.term("figures.flow"), sketch.laid_out())


def tree(words: PredictWords, which: int = 0) -> Chart | None:
    shown = words.answer.trees[which]
    if not shown.root.children:
        return None
    depth = max(
        d for d in range(1, shown.depth + 1) if d == 1 or _leaves(shown.root, d) <= MOST_LEAVES
    )
    if _leaves(shown.root, depth) > MOST_LEAVES + 4:
        return None
    key = "tree" if shown.complete and depth == shown.depth else "tree_top"
    caption = words.term(f"figures.{key}", model=words.model(shown.model), depth=depth)
    upright = _sketch(words, shown.root, depth, sideways=False)
    diagram = upright.laid_out()
    if diagram.size[0] > LINE_POINTS or any("…" in text for text, _, _ in upright.boxes):
        diagram = _sketch(words, shown.root, depth, sideways=True).laid_out()
    return diagram_chart(caption, diagram)


def _leaves(node: Node, depth: int) -> int:
    return (
        sum(_leaves(child, depth - 1) for child in node.children) if depth and node.children else 1
    )


def _sketch(words: PredictWords, root: Node, depth: int, sideways: bool) -> Sketch:
    sketch, slot = Sketch(TREE_FONT, sideways), (LINE_POINTS - 6) / _leaves(root, depth)
    column = (LINE_POINTS - 75) / depth - 17

    def add(node: Node, parents: list[int], left: int) -> None:
        points = column if sideways else min(slot * _leaves(node, left), 130) - GAP
        room = (points - 2 * PADDING) / TREE_FONT
        test = (
            words.condition(node.condition, "symbols")
            if node.condition
            else words.term("labels.all_rows")
        )
        is_leaf = not (left and node.children)
        facts, shade = _node_facts(words, node, is_leaf)
        together = words.term("words.semicolon").join(facts)
        lines = (
            [together]
            if sideways and width(together) <= room
            else [wrap(own, room, 2) for own in facts]
        )
        own = sketch.add("\n".join([wrap(test, room, MOST_LINES), *lines]), parents, shade, is_leaf)
        for child in [] if is_leaf else node.children:
            add(child, [own], left - 1)

    add(root, [], depth)
    return sketch


def _node_facts(words: PredictWords, node: Node, is_leaf: bool) -> tuple[list[str], float]:
    """The node's size and prediction, and how dark to shade it."""
    analysis, size = words.answer, f"n = {node.n_rows}"
    if node.counts is None:
        summary = analysis.data.column(analysis.target).summary
        shade = 0.5 + (float(node.prediction) - summary.mean) / (4 * summary.sd) if summary else 0
        return [
            size,
            f"{words.term('labels.mean')} {words.response(float(node.prediction), False)}",
        ], min(max(shade, 0), 1)
    shares = [count / max(node.n_rows, 1) for count in node.counts]
    # Class weights can make a node predict a rare class; only a leaf's prediction is a rule's.
    at = analysis.classes.index(str(node.prediction)) if is_leaf else shares.index(max(shares))
    shade = shares[1] if analysis.task == "binary" else shares[at]
    return [
        size,
        f"{words.label(analysis.classes[at])} ({words.numbers.percent(shares[at])})",
    ], shade
