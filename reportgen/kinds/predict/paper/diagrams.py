"""The drawn tree and the flow chart."""

from reportgen.figures.charts import Chart
from reportgen.figures.diagrams import LINE_POINTS, PADDING, Sketch, diagram_chart
from reportgen.figures.placing import GAP
from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict.records.rules import Node
from reportgen.language.fonts import width, wrap

TREE_FONT = 7.5
FLOW_FONT = 8.5
# A tree is cut to the depth that has at most so many leaves. Its first split alone may have more.
MOST_LEAVES = 14
MOST_ROOT_BRANCHES = 18
MOST_CONDITION_LINES = 4
# In points: an upright tree's widest box and margin; a sideways tree's root and gap between ranks.
WIDEST_BOX = 130
TREE_MARGIN = 6
ROOT_WIDTH = 75
COLUMN_GAP = 17


def _flow_ranks(words: PredictWords) -> list[list[str]]:
    """The texts of the flow chart's boxes, row by row."""
    answer = words.answer
    facts = {
        **dict(answer.split),
        "n_rows": answer.data.n_rows,
        "n_columns": len(answer.data.columns),
        "n_features": len(answer.data.features),
    }

    def step(key: str) -> str:
        return words.term(f"flow.{key}", **facts, model=words.model(), metric=words.metric())

    uses = ["importance", "rules", "dependence", "sensitivity"]
    if answer.predictions:
        uses.append("predictions")
    return [
        [step("prepare")],
        [step(answer.split.scheme)],
        [words.model(name) for name in answer.candidates],
        [step(f"choose_{answer.split.scheme}")],
        [step(use) for use in uses],
    ]


def flow(words: PredictWords) -> Chart:
    """The steps from the table to the answers, with the chosen model outlined."""
    sketch = Sketch(FLOW_FONT)
    parents: list[int] = []
    for rank in _flow_ranks(words):
        room = (LINE_POINTS / len(rank) - 2 * PADDING - GAP - 2) / FLOW_FONT
        shade = 0.25 if len(rank) == 1 else 0
        added = []
        for text in rank:
            added.append(sketch.add(wrap(text, room), parents, shade, strong=text == words.model()))
        parents = added
    return diagram_chart(words.term("figures.flow"), sketch.laid_out())


def tree(words: PredictWords, which: int = 0) -> Chart | None:
    """As much of a tree as fits: upright if it can be, and otherwise growing to the right."""
    shown = words.answer.trees[which]
    if not shown.root.children:
        return None
    depth = shown.depth
    while depth > 1 and _n_leaves(shown.root, depth) > MOST_LEAVES:
        depth -= 1
    if _n_leaves(shown.root, depth) > MOST_ROOT_BRANCHES:
        return None
    key = "tree" if shown.complete and depth == shown.depth else "tree_top"
    caption = words.term(f"figures.{key}", model=words.model(shown.model), depth=depth)
    if shown.is_surrogate and shown.root.counts is None:
        caption = words.term("figures.of_predictions", caption=caption)
    diagram = _sketch(words, shown.root, depth, sideways=False).laid_out()
    if diagram.size[0] > LINE_POINTS or any("…" in box.text for box in diagram.boxes):
        diagram = _sketch(words, shown.root, depth, sideways=True).laid_out()
    return diagram_chart(caption, diagram)


def _n_leaves(node: Node, depth: int) -> int:
    """How many leaves the branch has when it is cut to this depth."""
    if depth == 0 or not node.children:
        return 1
    return sum(_n_leaves(child, depth - 1) for child in node.children)


def _sketch(words: PredictWords, root: Node, depth: int, sideways: bool) -> Sketch:
    sketch = Sketch(TREE_FONT, sideways)
    width_per_leaf = (LINE_POINTS - TREE_MARGIN) / _n_leaves(root, depth)

    def add(node: Node, parents: list[int], levels_left: int) -> None:
        if sideways:
            box_width = (LINE_POINTS - ROOT_WIDTH) / depth - COLUMN_GAP
        else:
            box_width = min(width_per_leaf * _n_leaves(node, levels_left), WIDEST_BOX) - GAP
        room = (box_width - 2 * PADDING) / TREE_FONT
        is_leaf = levels_left == 0 or not node.children
        prediction, shade = _node_prediction(words, node, is_leaf)
        text = _node_text(words, node, prediction, room, sideways)
        position = sketch.add(text, parents, shade, strong=is_leaf)
        if not is_leaf:
            for child in node.children:
                add(child, [position], levels_left - 1)

    add(root, [], depth)
    return sketch


def _node_text(
    words: PredictWords, node: Node, prediction: str, room: float, sideways: bool
) -> str:
    """The node's condition, size and prediction, in lines of at most `room` em."""
    condition = words.term("labels.all_rows")
    if node.condition:
        condition = words.condition(node.condition, "symbols")
    lines = [wrap(condition, room, MOST_CONDITION_LINES)]
    size = f"n = {node.n_rows}"
    together = size + words.term("words.semicolon") + prediction
    if sideways and width(together) <= room:
        lines.append(together)
    else:
        lines += [wrap(size, room, 2), wrap(prediction, room, 2)]
    return "\n".join(lines)


def _node_prediction(words: PredictWords, node: Node, is_leaf: bool) -> tuple[str, float]:
    """The node's prediction as text, and how dark to shade it."""
    answer = words.answer
    if node.counts is None:
        mean = float(node.prediction)
        text = f"{words.term('labels.mean')} {words.response(mean, unit=False)}"
        return text, _mean_shade(words, mean)
    shares = [count / max(node.n_rows, 1) for count in node.counts]
    # Class weights can make a node predict a rare class; only a leaf's prediction is a rule's.
    shown = answer.classes.index(str(node.prediction)) if is_leaf else shares.index(max(shares))
    text = f"{words.label(answer.classes[shown])} ({words.numbers.percent(shares[shown])})"
    if answer.task == "binary":
        return text, shares[1]
    return text, shares[shown]


def _mean_shade(words: PredictWords, mean: float) -> float:
    """From 0 to 1, between two standard deviations below the target's mean and two above."""
    summary = words.answer.data.column(words.answer.target).summary
    if not summary:
        return 0
    shade = 0.5 + (mean - summary.mean) / (4 * summary.sd)
    return min(max(shade, 0), 1)
