"""Lets text fill the end of a page where a table or a figure had to wait for the next."""

import itertools
from collections.abc import Callable
from dataclasses import replace

from reportgen.document.heights import Ruler
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node

# Shares of the text's height: an emptier page is mended, and text is moved until it is this full.
LARGEST_GAP = 0.25
WANTED_GAP = 0.1
# Each gap costs one more layout.
MOST_GAPS = 8

type Gaps = dict[str, float]
"""By an exhibit's key, the points that are empty at the end of the page before it."""


def with_filled_pages[T](document: Numbered, lay_out: Callable[[Numbered], tuple[T, Gaps]]) -> T:
    """The layout, once such exhibits have moved down. One move shifts all later pages."""
    ruler = Ruler(document)
    document = replace(document, blocks=_marked(document.blocks))
    layout, gaps = lay_out(document)
    for _ in range(MOST_GAPS):
        blocks = _without_first_gap(document.blocks, gaps, ruler)
        if blocks is None:
            break
        document = replace(document, blocks=blocks)
        layout, gaps = lay_out(document)
    return layout


def _is_exhibit(block: Node) -> bool:
    return block["t"] in ("Tabular", "Picture")


def _marked(blocks: list[Node]) -> list[Node]:
    """An exhibit that `may_move` gets a mark before it, by which the engine tells its gap."""
    marked = blocks[:1]
    for before, block in itertools.pairwise(blocks):
        may_move = (
            _is_exhibit(block) and block["key"] and before["t"] not in ("Heading", "PageBreak")
        )
        marked.append(block | {"may_move": True} if may_move else block)
    return marked


def _without_first_gap(blocks: list[Node], gaps: Gaps, ruler: Ruler) -> list[Node] | None:
    """None if there is no gap that moving would fill."""
    for start, block in enumerate(blocks):
        gap = gaps.get(block["key"], 0) if block.get("may_move") else 0
        if gap <= LARGEST_GAP * ruler.page:
            continue
        # Exhibits in a row keep their order, so they move together.
        end = start + len(list(itertools.takewhile(_is_exhibit, blocks[start:])))
        text = _filling(blocks[end:], gap - WANTED_GAP * ruler.page, ruler)
        if text:
            return [*blocks[:start], *text, *blocks[start:end], *blocks[end + len(text) :]]
    return None


def _filling(blocks: list[Node], wanted: float, ruler: Ruler) -> list[Node]:
    """The first blocks, as far as they fill this height, up to the next exhibit or chapter."""
    count = 0
    height = 0.0
    for position, (block, following) in enumerate(itertools.pairwise(blocks), 1):
        if _is_exhibit(block) or block["t"] == "PageBreak" or block.get("level") == 1:
            break
        height += ruler.height(block)
        goes_on = following["t"] == "Equation" or following.get("kind") == "continued"
        if block["t"] not in ("Heading", "Section") and not goes_on:
            count = position
            if height >= wanted:
                break
    return blocks[:count]
