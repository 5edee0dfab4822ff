"""What the formats share in lowering: turning the nodes of `numbering` into pandoc's own."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from reportgen.document import pandoc
from reportgen.document.columns import Columns, fit_columns
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, node, plain_text, text
from reportgen.export.shells import render_shell
from reportgen.language.fonts import CJK

Lowered = Node | list[Node]
"""What takes a node's place: one node, several, or none."""
LinePart = str | Sequence[Node]
"""A string is the format's own code, and a list of nodes is the user's text."""

NO_BREAK_SPACE = "\u00a0"
EN_SPACE = "\u2002"


class Lowering:
    """A method named `on_<kind>` replaces each node of that kind."""

    raw_format = ""
    """pandoc's name for the code that this format passes through."""

    def __init__(self, document: Numbered) -> None:
        self.document = document
        self.edition = document.edition
        self.style = document.edition.style
        self.terms = document.edition.terms

    def lowered(self) -> list[Node]:
        """The whole document, in nodes that pandoc can write."""
        return pandoc.walk(self.document.blocks, self._lower)

    def _lower(self, element: Node) -> Lowered:
        method = getattr(self, f"on_{element['t'].lower()}", None)
        return method(element) if method else element

    def on_section(self, section: Node) -> Lowered:
        """The marks of a section's start and end show nothing."""
        return []

    def on_reference(self, reference: Node) -> Lowered:
        """The target's label, which no line break may part from its number."""
        return text(reference["label"].replace(" ", NO_BREAK_SPACE))

    def on_citation(self, citation: Node) -> Lowered:
        """A number in brackets: raised in Chinese, and otherwise after a space."""
        number = text(f"[{citation['number']}]")
        if self.terms.values["chinese"]:
            return node("Superscript", [number])
        return [text(NO_BREAK_SPACE), number]

    def raw(self, source: str) -> Node:
        """The format's own code, which pandoc leaves unescaped."""
        return node("RawInline", [self.raw_format, source])

    def line(self, *parts: LinePart) -> Node:
        """A block in which strings are the format's own code, and lists are the user's text."""
        inlines = []
        for part in parts:
            if isinstance(part, str):
                inlines.append(self.raw(part))
            else:
                inlines.extend(part)
        return node("Plain", inlines)

    def heading_text(self, heading: Node) -> list[Node]:
        """A heading's words after its number. A Chinese number, such as 一、, needs no gap."""
        label = heading["label"]
        if label and not CJK.match(label[-1]):
            label += EN_SPACE
        return [text(label), *heading["text"]]

    def caption(self, exhibit: Node) -> list[Node]:
        """A table's or a picture's label and caption; nothing if it has no number."""
        if not exhibit["key"]:
            return []
        return [text(exhibit["label"] + self.terms.term("numbering.after")), *exhibit["caption"]]

    def continued(self, table: Node) -> str:
        """What stands above a table on the pages after its first."""
        return self.terms.term("numbering.continued", label=table["label"])

    def works(self, bibliography: Node) -> list[list[Node]]:
        """The text of each entry, after its number."""
        entries = []
        for work in bibliography["works"]:
            entries.append([text(f"[{work['number']}]{NO_BREAK_SPACE}"), *work["text"]])
        return entries

    def title(self) -> str:
        """The paper's title without markup, for the file's properties."""
        for block in self.document.blocks:
            if block.get("kind") == "title":
                return plain_text(block["text"])
        return ""

    def shell(self, name: str, **variables: Any) -> str:
        """The text of a format's frame, such as paper.css.j2, in this edition's style."""
        return render_shell(self.edition, name, variables)

    def header_parts(self) -> list[str]:
        """The running head: its left text, and the right one split at the page numbers."""
        team = self.terms.term("page.team", team=self.edition.paper.team or "").strip()
        return [team, *re.split(r"\{page\}|\{pages\}", self.terms.values["page"]["number"])]

    def columns(self, table: Node, size: float | None = None) -> Columns:
        """The table's columns in type of `size` points, by default the style's small type."""
        return fit_columns(table, self.edition.line_points / (size or self.style["text"]["small"]))


def column_count(grid: Node) -> int:
    """A Grid has no header, so its first row tells."""
    return len(grid["rows"][0])


def vector_file(picture: Node) -> str:
    """The PDF of a figure that we drew. A team's picture has only its one file."""
    if picture["drawn"]:
        return picture["file"].replace(".png", ".pdf")
    return picture["file"]


def separated(items: Iterable[Any], separator: Any) -> list[Any]:
    """The items, with the separator between each two."""
    parts: list[Any] = []
    for item in items:
        if parts:
            parts.append(separator)
        parts.append(item)
    return parts
