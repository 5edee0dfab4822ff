"""Places the boxes of a tree or a flow chart. Sizes and places are in points, with y upwards."""

import graphviz

from reportgen.figures.charts import POINTS_PER_INCH

XY = tuple[float, float]
Edges = list[tuple[int, int]]
GAP = 4.0
RANK_GAP = 16.0


def place(sizes: list[XY], edges: Edges, sideways: bool) -> tuple[list[XY], XY]:
    """Each box's centre, and the size of the whole. Parents come before their children."""
    try:
        # By name: while another thread fails to import it, a plain import gives an empty module.
        from pygraphviz import AGraph
    except ImportError:
        # Its wheel for Linux expects GLib and X11, which a bare system lacks.
        return place_plainly(sizes, edges, sideways)
    placed = AGraph(string=_dot_source(sizes, edges, sideways))
    placed.layout("dot")
    centres = []
    for box in range(len(sizes)):
        x, y = placed.get_node(box).attr["pos"].split(",")
        centres.append((float(x), float(y)))
    _, _, across, down = placed.graph_attr["bb"].split(",")
    return centres, (float(across), float(down))


def _inches(points: float) -> str:
    return str(points / POINTS_PER_INCH)


def _dot_source(sizes: list[XY], edges: Edges, sideways: bool) -> str:
    graph = graphviz.Digraph(
        graph_attr={
            "nodesep": _inches(GAP),
            "ranksep": _inches(RANK_GAP),
            "splines": "false",
            "ordering": "out",
            "rankdir": "LR" if sideways else "TB",
        },
        node_attr={"shape": "box", "fixedsize": "true"},
    )
    for box, (across, down) in enumerate(sizes):
        graph.node(str(box), "", width=_inches(across), height=_inches(down))
    for parent, child in edges:
        graph.edge(str(parent), str(child))
    return graph.source


def place_plainly(sizes: list[XY], edges: Edges, sideways: bool) -> tuple[list[XY], XY]:
    """Rank by rank. A little wider than Graphviz's layout, since no branch tucks under another.

    A box's breadth lies along its rank, and its length in the direction of the arrows.
    """
    breadths = [across for across, _ in sizes]
    lengths = [down for _, down in sizes]
    if sideways:
        breadths, lengths = lengths, breadths
    ranks = _ranks(len(sizes), edges)
    middles = _middles(breadths, edges, ranks)
    depths, length = _one_behind_another(lengths, ranks)
    breadth = max(middles[box] + breadths[box] / 2 for box in middles)
    boxes = range(len(sizes))
    if sideways:
        return [(depths[box], breadth - middles[box]) for box in boxes], (length, breadth)
    return [(middles[box], length - depths[box]) for box in boxes], (breadth, length)


def _ranks(n_boxes: int, edges: Edges) -> list[list[int]]:
    """The boxes, grouped by how many arrows lie between them and the first."""
    rank_of = [0] * n_boxes
    for parent, child in edges:
        rank_of[child] = max(rank_of[child], rank_of[parent] + 1)
    ranks: list[list[int]] = [[] for _ in range(max(rank_of) + 1)]
    for box, rank in enumerate(rank_of):
        ranks[rank].append(box)
    return ranks


def _one_behind_another(
    lengths: list[float], ranks: list[list[int]]
) -> tuple[dict[int, float], float]:
    """How far along each box's centre lies, and the length of the whole."""
    depths = {}
    start = 0.0
    for rank in ranks:
        thickness = max(lengths[box] for box in rank)
        for box in rank:
            depths[box] = start + thickness / 2
        start += thickness + RANK_GAP
    return depths, start - RANK_GAP


def _total(boxes: list[int], breadths: list[float]) -> float:
    """The breadth of these boxes side by side."""
    return sum(breadths[box] for box in boxes) + GAP * (len(boxes) - 1)


def _side_by_side(boxes: list[int], breadths: list[float], middle: float) -> dict[int, float]:
    """The middle of each box, when together they are centred on `middle`."""
    middles = {}
    start = middle - _total(boxes, breadths) / 2
    for box in boxes:
        middles[box] = start + breadths[box] / 2
        start += breadths[box] + GAP
    return middles


def _middles(breadths: list[float], edges: Edges, ranks: list[list[int]]) -> dict[int, float]:
    """Where each box's centre lies along its rank."""
    is_tree = sorted(child for _, child in edges) == list(range(1, len(breadths)))
    if is_tree:
        return _over_their_children(breadths, edges)
    return _in_centred_ranks(breadths, ranks)


def _in_centred_ranks(breadths: list[float], ranks: list[list[int]]) -> dict[int, float]:
    widest = max(_total(rank, breadths) for rank in ranks)
    middles: dict[int, float] = {}
    for rank in ranks:
        middles.update(_side_by_side(rank, breadths, widest / 2))
    return middles


def _over_their_children(breadths: list[float], edges: Edges) -> dict[int, float]:
    children: list[list[int]] = [[] for _ in breadths]
    for parent, child in edges:
        children[parent].append(child)
    # A box's span is the breadth of its whole branch.
    spans = list(breadths)
    for box in reversed(range(len(spans))):
        spans[box] = max(spans[box], _total(children[box], spans))
    middles = {0: spans[0] / 2}
    for box in range(len(spans)):
        middles.update(_side_by_side(children[box], spans, middles[box]))
    return middles
