"""Places the boxes of a tree or a flow chart. Sizes and places are in points, with y upwards."""

from itertools import accumulate

import graphviz

Pair = tuple[float, float]
Edges = list[tuple[int, int]]
GAP, RANK_GAP = 4.0, 16.0


def place(sizes: list[Pair], edges: Edges, sideways: bool) -> tuple[list[Pair], Pair]:
    """Each box's centre, and the size of the whole. Parents come before their children."""
    try:
        # By name: while another thread fails to import it, a plain import gives an empty module.
        from pygraphviz import AGraph
    except ImportError:
        # Its wheel for Linux expects GLib and X11, which a bare system lacks.
        return place_plainly(sizes, edges, sideways)
    spacing = {"nodesep": str(GAP / 72), "ranksep": str(RANK_GAP / 72)}
    manner = {"splines": "false", "ordering": "out", "rankdir": "LR" if sideways else "TB"}
    graph = graphviz.Digraph(
        graph_attr=spacing | manner, node_attr={"shape": "box", "fixedsize": "true"}
    )
    for at, (across, down) in enumerate(sizes):
        graph.node(str(at), "", width=str(across / 72), height=str(down / 72))
    graph.edges((str(parent), str(child)) for parent, child in edges)
    placed = AGraph(string=graph.source)
    placed.layout("dot")
    centres = [placed.get_node(at).attr["pos"].split(",") for at in range(len(sizes))]
    across, down = map(float, placed.graph_attr["bb"].split(",")[2:])
    return [(float(x), float(y)) for x, y in centres], (across, down)


def place_plainly(sizes: list[Pair], edges: Edges, sideways: bool) -> tuple[list[Pair], Pair]:
    """Rank by rank. A little wider than Graphviz's layout, since no branch tucks under another."""
    breadths = [size[sideways] for size in sizes]
    lengths = [size[not sideways] for size in sizes]
    ranks = [0] * len(sizes)
    for parent, child in edges:
        ranks[child] = ranks[parent] + 1
    rows = [[at for at, own in enumerate(ranks) if own == rank] for rank in range(max(ranks) + 1)]
    is_tree = len(edges) == len(sizes) - 1
    middles = _over_their_children(breadths, edges) if is_tree else _in_centred_rows(breadths, rows)
    thicknesses = [max(lengths[at] for at in row) for row in rows]
    starts = list(accumulate((own + RANK_GAP for own in thicknesses), initial=0.0))
    depths = [starts[rank] + thicknesses[rank] / 2 for rank in ranks]
    breadth = max(middles[at] + breadths[at] / 2 for at in middles)
    length = starts[-1] - RANK_GAP
    if sideways:
        return [(depth, breadth - middles[at]) for at, depth in enumerate(depths)], (
            length,
            breadth,
        )
    return [(middles[at], length - depth) for at, depth in enumerate(depths)], (breadth, length)


def _total(breadths: list[float]) -> float:
    return sum(breadths) + GAP * (len(breadths) - 1)


def _side_by_side(breadths: list[float], middle: float) -> list[float]:
    starts = accumulate((own + GAP for own in breadths), initial=middle - _total(breadths) / 2)
    return [start + own / 2 for start, own in zip(starts, breadths, strict=False)]


def _in_centred_rows(breadths: list[float], rows: list[list[int]]) -> dict[int, float]:
    widest = max(_total([breadths[at] for at in row]) for row in rows)
    middles: dict[int, float] = {}
    for row in rows:
        middles.update(
            zip(row, _side_by_side([breadths[at] for at in row], widest / 2), strict=True)
        )
    return middles


def _over_their_children(breadths: list[float], edges: Edges) -> dict[int, float]:
    children = [[child for parent, child in edges if parent == at] for at in range(len(breadths))]
    spans = list(breadths)
    for at in reversed(range(len(spans))):
        spans[at] = max(spans[at], _total([spans[child] for child in children[at]]))
    middles = {0: spans[0] / 2}
    for at, own in enumerate(children):
        middles.update(
            zip(own, _side_by_side([spans[child] for child in own], middles[at]), strict=True)
        )
    return middles
