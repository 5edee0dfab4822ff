"""Takes optional passages out of a paper until it keeps to its style's page limits.

They move to the appendix where the limit does not count that, and are otherwise left out.
"""

import bisect
import itertools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from reportgen.document import pandoc
from reportgen.document.displays import GAPS
from reportgen.document.heights import Ruler
from reportgen.document.marks import DEEPEST_HEADING, EXHIBITS, Tree, by_section, heading
from reportgen.document.pandoc import Node

NOTATION = "tab:q1-symbols"
LETTER = re.compile(r"\\mathrm\{\w+\}|\\[A-Za-z]+|[A-Za-z]")
PAGES_FOR_THE_TEAM = 6
# Breaks leave part of a page empty, and the abstract must fit in Word's fonts too.
PAGE_USED = 0.9
ABSTRACT_PAGE_USED = 0.92


@dataclass(frozen=True)
class Shortened:
    """A paper after shortening, and what that did. Pages are estimates."""

    tree: Tree
    left_out: set[str]
    """The keys of the exhibits that are no longer in it."""
    gone: set[int]
    """The passages outside the abstract that were moved or left out."""
    is_moved: bool
    pages: int
    most_pages: int
    """The pages that the style counts, and how many it was meant to take; 0 for any number."""
    abstract_fits: bool

    @property
    def n_passages(self) -> int:
        """How many are gone."""
        return len(self.gone)


def shortened(tree: Tree, already: set[int]) -> Shortened:
    """Besides those that are gone `already`, the passages of least worth go first, and later ones before earlier."""
    paper, rules = tree.edition.paper, tree.edition.style["rules"]
    ruler = Ruler(tree)
    abstract = replace(tree, blocks=_blocks_of(tree.blocks, "abstract"))
    abstract_room = rules["most_abstract_pages"] * ABSTRACT_PAGE_USED * ruler.page or math.inf

    def abstract_fits(gone: set[int]) -> bool:
        return sum(map(ruler.height, without_passages(abstract, gone))) <= abstract_room

    in_abstract = _in_order(abstract)
    gone = _fewest(in_abstract, abstract_fits)
    most = _most_pages(tree, ruler)
    in_body = set(already)
    if most and (paper.length != "full" or paper.pages):
        candidates = [passage for passage in _in_order(tree) if passage not in in_abstract]
        in_body |= _fewest(
            candidates, lambda more: _pages(without_passages(tree, already | more), ruler) <= most
        )
    blocks = without_passages(tree, gone | in_body)
    if in_body and not _has_spare_room(tree):
        blocks = _without_unused_symbols(blocks)
    return Shortened(
        tree=replace(tree, blocks=blocks),
        left_out=_keys(tree.blocks) - _keys(blocks),
        gone=in_body,
        is_moved=_has_spare_room(tree),
        pages=_pages(blocks, ruler),
        most_pages=most,
        abstract_fits=abstract_fits(gone),
    )


def _without_unused_symbols(blocks: list[Node]) -> list[Node]:
    """The table of notation loses the symbols whose formulas have been left out."""
    prose = [block for block in blocks if block.get("key") != NOTATION]
    formulas = [equation["tex"] for equation in pandoc.nodes(prose, "Equation")]
    formulas += map(pandoc.source_of, pandoc.nodes(prose, "Math"))
    letters = set(LETTER.findall(" ".join(formulas)))

    def is_used(row: pandoc.TableRow) -> bool:
        return set(LETTER.findall(pandoc.plain_text(row[0]).split(",")[0])) <= letters

    kept = []
    for block in blocks:
        if block.get("key") == NOTATION:
            block = block | {"rows": list(filter(is_used, block["rows"])) or block["rows"]}
        kept.append(block)
    return kept


def _fewest(candidates: list[int], fits: Callable[[set[int]], bool]) -> set[int]:
    """The shortest start of the candidates without which the text fits; all, if it never does."""
    if fits(set()):
        return set()
    counts = range(len(candidates))
    count = bisect.bisect_left(counts, True, key=lambda count: fits(set(candidates[:count])))
    return set(candidates[:count])


def _in_order(tree: Tree) -> list[int]:
    """The tree's passages, in the order in which they would go."""
    found = [passage for block in tree.blocks for passage in block["passages"]]
    found += [aside["passage"] for aside in pandoc.nodes(tree.blocks, "Aside")]
    return sorted(set(found), key=lambda passage: (tree.passages[passage].worth, -passage))


def _most_pages(tree: Tree, ruler: Ruler) -> int:
    """What the team has added already uses up the pages that are left for it."""
    rules = tree.edition.style["rules"]
    limit = rules["most_pages"] or rules["most_body_pages"]
    if tree.edition.paper.pages or not limit:
        return tree.edition.paper.pages or 0
    added = sum(ruler.height(block) for block in tree.blocks if block["origin"] == "team")
    return max(limit - PAGES_FOR_THE_TEAM + min(int(added / ruler.page), PAGES_FOR_THE_TEAM - 1), 1)


def _pages(blocks: list[Node], ruler: Ruler) -> int:
    """All pages, if the style limits those; otherwise those between abstract and appendix."""
    counts_all = ruler.tree.edition.style["rules"]["most_pages"]
    cited = {citation["key"] for citation in pandoc.nodes(blocks, "Citation")}
    heights = [0.0]
    for section, run in by_section(blocks):
        if section in ("abstract", "appendix") and not counts_all:
            continue
        for block in run:
            if block["t"] == "PageBreak":
                heights.append(0)
            elif block["t"] == "Bibliography":
                works = [work for work in block["works"] if work["key"] in cited]
                heights[-1] += ruler.height(block | {"works": works})
            else:
                heights[-1] += ruler.height(block)
    return sum(math.ceil(height / (PAGE_USED * ruler.page)) for height in heights)


def _blocks_of(blocks: list[Node], section: str) -> list[Node]:
    return [block for key, run in by_section(blocks) if key == section for block in run]


def _keys(blocks: list[Node]) -> set[str]:
    exhibits = [block for block in blocks if block["t"] in EXHIBITS]
    return {exhibit["key"] for exhibit in exhibits if exhibit["key"]}


def _has_spare_room(tree: Tree) -> bool:
    return any(block["t"] == "Spare" for block in tree.blocks)


def without_passages(tree: Tree, gone: set[int]) -> list[Node]:
    """The blocks with these passages moved or left out, and with no Aside or Spare."""
    if not _has_spare_room(tree):
        gone = _not_needed(tree, gone)
    kept = []
    moved: list[Node] = []
    for position, block in enumerate(tree.blocks):
        if not gone.isdisjoint(block["passages"]):
            # Away from its place, a passage needs the heading that it stood under.
            if not moved or moved[-1]["under"] != block["under"]:
                moved.append(block | heading(DEEPEST_HEADING, tree.headings[block["under"]], []))
            if block["t"] != "Heading":
                moved.append(block)
        elif block["t"] == "Spare":
            kept += _spare_part(tree, block, moved)
        elif not _is_emptied(tree.blocks, position, gone):
            kept.append(block)
    return [block for block in (_without_asides(block, gone) for block in kept) if block]


def _not_needed(tree: Tree, gone: set[int]) -> set[int]:
    """The workbook can stand in for a table only, and not for one that the team refers to."""
    kept = [
        _without_asides(block, gone) for block in tree.blocks if gone.isdisjoint(block["passages"])
    ]
    needed = set()
    for reference in pandoc.nodes(kept, "Reference"):
        if reference.get("by_team") or not reference["key"].startswith("tab:"):
            needed.add(reference["key"])
    restored = {
        passage
        for block in tree.blocks
        if block.get("key") in needed
        for passage in block["passages"]
    }
    if gone.isdisjoint(restored):
        return gone
    return _not_needed(tree, gone - restored)


def _is_emptied(blocks: list[Node], position: int, gone: set[int]) -> bool:
    """Whether the block is a heading with no text left under it, which had some or is `.optional`."""
    if blocks[position]["t"] != "Heading":
        return False
    had_text = "optional" in blocks[position]["classes"]
    for block in itertools.islice(blocks, position + 1, None):
        if block["t"] == "Heading" and block["level"] <= blocks[position]["level"]:
            break
        if block["t"] not in ("Heading", "Section"):
            if gone.isdisjoint(block["passages"]):
                return False
            had_text = True
    return had_text


def _spare_part(tree: Tree, spare: Node, moved: list[Node]) -> list[Node]:
    """One question's moved passages, under a heading."""
    blocks = [
        block
        for block in moved
        if tree.passages[block["passages"][0]].question == spare["question"]
    ]
    if not blocks:
        return []
    return [spare | heading(2, spare["text"], ["unnumbered"]), *blocks]


def _without_asides(block: Node, gone: set[int]) -> Node | None:
    """None if nothing is left of a paragraph."""
    if block["t"] not in ("Para", "Styled", "OrderedList", "BulletList"):
        return block

    def changed(element: Node) -> Node | list[Node]:
        if element["t"] == "Aside":
            return [] if element["passage"] in gone else element["c"]
        if element["t"] in ("Para", "Plain"):
            return element | {"c": _with_single_gaps(element["c"])}
        return element

    (shorter,) = pandoc.walk([block], changed)
    return None if shorter.get("c") == [] else shorter


def _with_single_gaps(inlines: list[Node]) -> list[Node]:
    kept: list[Node] = []
    for inline in inlines:
        if inline["t"] not in GAPS or (kept and kept[-1]["t"] not in GAPS):
            kept.append(inline)
    if kept and kept[-1]["t"] in GAPS:
        kept.pop()
    return kept
