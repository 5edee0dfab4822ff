"""paper.docx: editable equations, real styles, and fields for numbers and cross references."""

import hashlib
import re
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from reportgen.document import pandoc
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, attributes, node, text
from reportgen.export.lowering import Lowering
from reportgen.export.word_styles import field_runs, finish

# The reader's fonts may be wider than ours, so the columns get room to spare.
SPARE_WIDTH = 1.2


def _bookmark(key: str) -> str:
    return f"_Ref{int(hashlib.sha256(key.encode()).hexdigest()[:7], 16)}"


def _styled(style: str, inlines: list[Node]) -> Node:
    return node("Div", [attributes(custom_style=style), [node("Para", inlines)]])


class Word(Lowering):
    raw_format = "openxml"

    def _numbered(self, own: Node, before: str, after: str) -> list[Node]:
        """A SEQ field inside a bookmark, as Word's own Insert Caption makes it."""
        name = _bookmark(own["key"])
        counter = re.sub(r"\W", "", self.terms.term(f"numbering.{own['kind']}", number=""))
        start = f'<w:bookmarkStart w:id="{name[4:]}" w:name="{name}"/>'
        number = field_runs(f"SEQ {counter} \\* ARABIC", str(own["number"]))
        return [
            self.raw(start),
            text(before),
            self.raw(number),
            text(after),
            self.raw(f'<w:bookmarkEnd w:id="{name[4:]}"/>'),
        ]

    def caption(self, own: Node) -> list[Node]:
        if not own["key"]:
            return []
        before, _, after = own["label"].partition(str(own["number"]))
        return [
            *self._numbered(own, before, after),
            text(self.terms.term("numbering.after")),
            *own["caption"],
        ]

    def on_reference(self, own: Node) -> Any:
        shown = f"({own['number']})" if own["kind"] == "equation" else own["label"]
        before, _, after = own["label"].partition(shown)
        return [
            text(before),
            self.raw(field_runs(f"REF {_bookmark(own['key'])} \\h", escape(shown))),
            text(after),
        ]

    def on_heading(self, own: Node) -> Any:
        if own["label"] or own["level"] > 3:
            typed = [text(own["label"])] * (not own["label"].isascii())
            return node("Header", [own["level"], attributes(), typed + own["text"]])
        return _styled(
            "Abstract Title" if own["centred"] else f"Unnumbered Heading {min(own['level'], 2)}",
            own["text"],
        )

    def on_styled(self, own: Node) -> Any:
        return _styled(own["kind"].title(), own["text"])

    def on_tabular(self, own: Node) -> Any:
        columns = self.columns(own, SPARE_WIDTH * self.style["text"]["small"])
        table = pandoc.table(own["header"], own["rows"], *columns)
        return [_styled("Table Caption", self.caption(own)), table] if own["key"] else table

    def on_grid(self, own: Node) -> Any:
        count = len(own["rows"][0])
        return pandoc.table([], own["rows"], ["center"] * count, [1 / count] * count, "Layout")

    def on_picture(self, own: Node) -> Any:
        size = attributes(width=f"{own['share'] * self.edition.line_points / 72:.2f}in")
        picture = _styled("Figure", [node("Image", [size, [], [own["file"], ""]])])
        return [picture, _styled("Image Caption", self.caption(own))] if own["key"] else picture

    def on_equation(self, own: Node) -> Any:
        row = [
            [],
            [node("Math", [{"t": "DisplayMath"}, own["tex"]])],
            self._numbered(own, "(", ")"),
        ]
        return pandoc.table([], [row], ["left", "center", "right"], [0.06, 0.85, 0.09], "Layout")

    def on_bibliography(self, own: Node) -> Any:
        return [_styled("Bibliography", work) for work in self.works(own)]

    def on_pagebreak(self, _: Node) -> Any:
        return _styled("Page Break", [self.raw('<w:r><w:br w:type="page"/></w:r>')])


def write(document: Numbered, path: Path) -> None:
    lowering, edition = Word(document), document.edition
    own_styles = edition.style_file("reference.docx")
    options = ["--fail-if-warnings", "--syntax-highlighting=none", "--output", path.name]
    options += [f"--reference-doc={edition.library.find(own_styles)}"] if own_styles else []
    pandoc.write(lowering.lowered(), "docx", *options, folder=path.parent)
    finish(path, edition, lowering.title(), lowering.header_parts(), restyle=not own_styles)
