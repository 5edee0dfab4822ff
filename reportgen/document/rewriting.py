"""Puts the team's own words in place of a section's prose, and keeps its exhibits."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.document.marks import EXHIBITS, Tree, by_section
from reportgen.document.pandoc import Node, nodes, plain_text
from reportgen.document.shortening import shortened

# A run of this many letters or Chinese characters, without spaces, counts as copied.
COPIED_RUN = {True: 8, False: 24}


def is_frame(block: Node) -> bool:
    """Whether a stock block is part of the page, like the title, and no part of the prose."""
    is_styled = block["t"] == "Styled" and block["kind"] != "continued"
    return is_styled or block["t"] in ("Section", "Grid", "PageBreak", "Bibliography", "Spare")


def is_stock_text(block: Node) -> bool:
    """Whether it is among what a rewritten section replaces."""
    return block["origin"] == "stock" and not is_frame(block)


def is_rewritten(section: list[Node]) -> bool:
    """Whether the team has replaced its prose."""
    return any(block["origin"] == "rewritten" for block in section)


def unseen_passages(tree: Tree) -> set[int]:
    """Those that the rewritten sections lose to shortening anyway, so that their copies lacked them."""
    rewritten = [run for _, run in by_section(tree.blocks) if is_rewritten(run)]
    if not rewritten:
        return set()
    stock = replace(tree, blocks=[block for block in tree.blocks if block["origin"] != "rewritten"])
    is_chinese = tree.edition.terms.values["chinese"]
    gone = shortened(stock, set()).gone
    return {passage for run in rewritten for passage in _not_taken_up(run, gone, is_chinese)}


def _not_taken_up(section: list[Node], gone: set[int], is_chinese: bool) -> Iterator[int]:
    """The copy may be from a longer paper, and then shows a passage's exhibits or has its words."""
    own = [block for block in section if block["origin"] == "rewritten"]
    own_words = _letters(own)
    placed = {block["target"] for block in own if block["t"] == "Placed"}
    for passage in gone & {passage for block in section for passage in block["passages"]}:
        blocks = [block for block in section if passage in block["passages"]]
        words = _letters(blocks)
        is_copied = _n_copied(words, own_words, is_chinese) > len(words) / 2
        if not is_copied and not any(block.get("key") in placed for block in blocks):
            yield passage


def with_own_words(tree: Tree, unseen: set[int]) -> tuple[Tree, list[str]]:
    """The `unseen` passages keep their stock text.

    Also gives the keys that the team's text shows, and that no exhibit has.
    """
    exhibits = {
        block["key"]: block for block in tree.blocks if block["t"] in EXHIBITS and block["key"]
    }
    placed = {block["target"] for block in tree.blocks if block["t"] == "Placed"}
    blocks = []
    unshown = dict(exhibits)
    for _, run in by_section(tree.blocks):
        for block in _rewritten(run, unseen):
            if block["t"] == "Placed" and block["target"] in unshown:
                exhibit = unshown.pop(block["target"])
                caption = {"caption": block["caption"]} if block["caption"] else {}
                blocks.append(exhibit | caption | {"passages": []})
            elif block["t"] != "Placed" and block.get("key") not in placed:
                blocks.append(block)
    referred = {reference["key"] for reference in nodes(blocks, "Reference")}
    blocks = [block for block in blocks if "if_referred" not in block or block["key"] in referred]
    return replace(tree, blocks=blocks), sorted(placed - set(exhibits))


def _rewritten(section: list[Node], unseen: set[int]) -> list[Node]:
    """The team's words stand where the first stock paragraph stood."""
    own = [block for block in section if block["origin"] == "rewritten"]
    if not own:
        return section

    def is_replaced(block: Node) -> bool:
        return is_stock_text(block) and unseen.isdisjoint(block["passages"])

    stock = list(filter(is_replaced, section))
    heading = stock[0] if stock and stock[0]["t"] == "Heading" else None
    own_heading = own.pop(0) if heading and own[0]["t"] == "Heading" else None
    # An equation that the team neither shows nor refers to would stand unexplained.
    own += [block | {"passages": []} for block in stock if block["t"] in ("Tabular", "Picture")]
    own += [block | {"if_referred": True} for block in stock if block["t"] == "Equation"]
    blocks: list[Node] = []
    for block in section:
        if block is heading:
            blocks.append((own_heading or block) | {"passages": []})
        elif is_replaced(block) or block["origin"] == "rewritten":
            blocks += own
            own = []
        else:
            blocks.append(block)
    return blocks


def own_characters(section: list[Node], is_chinese: bool) -> int:
    """How much of a section's rewritten prose is not copied from its stock text."""
    stock = _letters([block for block in section if block["origin"] == "stock"])
    own = _letters(
        [block for block in section if block["origin"] == "rewritten" and block["t"] != "Heading"]
    )
    return len(own) - _n_copied(own, stock, is_chinese)


def _n_copied(text: str, source: str, is_chinese: bool) -> int:
    """How many characters of the text lie in runs that the source has too."""
    length = COPIED_RUN[is_chinese]
    runs = {source[start : start + length] for start in range(len(source))}
    copied: set[int] = set()
    for start in range(len(text)):
        if text[start : start + length] in runs:
            copied.update(range(start, min(start + length, len(text))))
    return len(copied)


def _letters(blocks: list[Node]) -> str:
    prose = [block for block in blocks if block["t"] not in EXHIBITS]
    return "".join(plain_text(prose).split())
