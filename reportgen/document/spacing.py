"""Templates put spaces around every value; Chinese keeps those beside Latin text only."""

from reportgen.document.pandoc import Node, plain_text
from reportgen.language.fonts import needs_no_space

SPACES = ("Space", "SoftBreak")
NODES_WITH_TEXT = ("Para", "Plain", "Strong", "Heading", "Styled", "Tabular", "Picture")
TEXT_FIELDS = ("c", "text", "caption")


def close_up(element: Node) -> None:
    """Take the spaces that Chinese does not want out of a node's text."""
    if element["t"] not in NODES_WITH_TEXT:
        return
    for field in TEXT_FIELDS:
        if isinstance(element.get(field), list):
            element[field] = _without_needless_spaces(element[field])


def _without_needless_spaces(inlines: list[Node]) -> list[Node]:
    texts = ["", *map(_spaced_like, inlines), ""]
    kept = []
    for before, inline, after in zip(texts[:-2], inlines, texts[2:], strict=True):
        if inline["t"] not in SPACES or not needs_no_space(before[-1:], after[:1]):
            kept.append(inline)
    return kept


def _spaced_like(inline: Node) -> str:
    # A raised citation number sits tight, like punctuation.
    return "、" if inline["t"] == "Citation" else plain_text(inline)
