"""Gives each displayed formula a paragraph of its own, so that it can take a number."""

import re

from reportgen.document import pandoc
from reportgen.document.pandoc import Node, node

GAPS = ("Space", "SoftBreak", "LineBreak")
PUNCTUATION = re.compile(r"[,.;，。；]")


def displayed_formula(inline: Node) -> Node | None:
    """The displayed formula that this is, or that it holds as `[$$…$$]{.equation}`."""
    if inline["t"] == "Span" and pandoc.attributes_of(inline).classes == ["equation"]:
        _, content = inline["c"]
        return displayed_formula(content[-1]) if content else None
    if inline["t"] == "Math" and pandoc.is_displayed(inline):
        return inline
    return None


def split_at_formulas(block: Node) -> list[Node]:
    """A paragraph as several, cut before and after each displayed formula."""
    if block["t"] not in ("Para", "Plain") or not any(map(displayed_formula, block["c"])):
        return [block]
    runs: list[list[Node]] = [[]]
    for inline in block["c"]:
        if displayed_formula(inline):
            runs += [[inline], []]
        elif runs[-1]:
            runs[-1].append(inline)
        elif inline["t"] == "Str" and len(runs) > 1 and PUNCTUATION.match(inline["c"]):
            mark, rest = inline["c"][0], inline["c"][1:]
            runs[-2] = _ending_with(runs[-2], mark)
            runs[-1] = [pandoc.text(rest)] if rest else []
        elif inline["t"] not in GAPS:
            runs[-1].append(inline)
    for run in runs:
        while run and run[-1]["t"] in GAPS:
            run.pop()
    return [node("Para", run) for run in runs if run]


def _ending_with(formula: list[Node], mark: str) -> list[Node]:
    """No paragraph should start with the mark that ends the formula's sentence."""

    def ended(element: Node) -> Node:
        if element["t"] != "Math":
            return element
        return pandoc.math(f"{pandoc.source_of(element)} \\text{{{mark}}}")

    return pandoc.walk(formula, ended)
