"""paper.docx: editable equations, real styles, and fields for numbers and cross references."""

import hashlib
import re
from pathlib import Path
from xml.sax.saxutils import escape

from reportgen.document import pandoc
from reportgen.document.edition import POINTS_PER_INCH
from reportgen.document.marks import DEEPEST_HEADING
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, attributes, node, text
from reportgen.export.lowering import Lowered, Lowering, column_count
from reportgen.export.word_styles import field_runs, finish

# The reader's fonts may be wider than ours, so the columns get room to spare.
SPARE_WIDTH = 1.2
# The shares of the line for an empty margin, the formula and its number.
EQUATION_WIDTHS = [0.06, 0.85, 0.09]
UNNUMBERED_HEADING_STYLES = 2


def _bookmark_id(key: str) -> int:
    """Seven hexadecimal digits fit into the whole number that Word expects."""
    return int(hashlib.sha256(key.encode()).hexdigest()[:7], 16)


def _bookmark(key: str) -> str:
    return f"_Ref{_bookmark_id(key)}"


def _styled(style: str, inlines: list[Node]) -> Node:
    return node("Div", [attributes(custom_style=style), [node("Para", inlines)]])


class Word(Lowering):
    """Paragraphs in the styles of word.xml.j2, with numbers that Word can update."""

    raw_format = "openxml"

    def _numbered(self, target: Node, before: str, after: str) -> list[Node]:
        """A SEQ field inside a bookmark, as Word's own Insert Caption makes it."""
        key = target["key"]
        counter = re.sub(r"\W", "", self.terms.term(f"numbering.{target['kind']}", number=""))
        start = f'<w:bookmarkStart w:id="{_bookmark_id(key)}" w:name="{_bookmark(key)}"/>'
        number = field_runs(f"SEQ {counter} \\* ARABIC", str(target["number"]))
        end = f'<w:bookmarkEnd w:id="{_bookmark_id(key)}"/>'
        return [self.raw(start), text(before), self.raw(number), text(after), self.raw(end)]

    def caption(self, exhibit: Node) -> list[Node]:
        """As in the other formats, but the number is a field."""
        if not exhibit["key"]:
            return []
        before, _, after = exhibit["label"].partition(str(exhibit["number"]))
        label = self._numbered(exhibit, before, after)
        return [*label, text(self.terms.term("numbering.after")), *exhibit["caption"]]

    def on_reference(self, reference: Node) -> Lowered:
        """A field that repeats the target's bookmark. An equation's holds only its number."""
        shown = reference["label"]
        if reference["kind"] == "equation":
            shown = f"({reference['number']})"
        before, _, after = reference["label"].partition(shown)
        field = field_runs(f"REF {_bookmark(reference['key'])} \\h", escape(shown))
        return [text(before), self.raw(field), text(after)]

    def on_heading(self, heading: Node) -> Lowered:
        """Word's heading styles number themselves, so unnumbered headings need other styles."""
        level = heading["level"]
        words = heading["text"]
        if heading["label"] or level >= DEEPEST_HEADING:
            return node("Header", [level, attributes(), words])
        if heading["centred"]:
            return _styled("Abstract Title", words)
        return _styled(f"Unnumbered Heading {min(level, UNNUMBERED_HEADING_STYLES)}", words)

    def on_styled(self, paragraph: Node) -> Lowered:
        """A paragraph in the style of its kind, such as Title."""
        return _styled(paragraph["kind"].title(), paragraph["text"])

    def on_tabular(self, table: Node) -> Lowered:
        """A table, under its caption if it has a number."""
        aligns, widths = self.columns(table, SPARE_WIDTH * self.style["text"]["small"])
        body = pandoc.table(table["header"], table["rows"], aligns, widths)
        if not table["key"]:
            return body
        return [_styled("Table Caption", self.caption(table)), body]

    def on_grid(self, grid: Node) -> Lowered:
        """A table of equal, centred columns."""
        count = column_count(grid)
        return pandoc.table([], grid["rows"], ["center"] * count, [1 / count] * count, "Layout")

    def on_picture(self, picture: Node) -> Lowered:
        """The image, above its caption if it has a number."""
        inches = picture["share"] * self.edition.line_points / POINTS_PER_INCH
        image = node("Image", [attributes(width=f"{inches:.2f}in"), [], [picture["file"], ""]])
        figure = _styled("Figure", [image])
        if not picture["key"]:
            return figure
        return [figure, _styled("Image Caption", self.caption(picture))]

    def on_equation(self, equation: Node) -> Lowered:
        """A table of one row, which holds the formula in the middle and its number at the right."""
        row = [[], [pandoc.math(equation["tex"])], self._numbered(equation, "(", ")")]
        return pandoc.table([], [row], ["left", "center", "right"], EQUATION_WIDTHS, "Layout")

    def on_bibliography(self, bibliography: Node) -> Lowered:
        """A paragraph for each work."""
        return [_styled("Bibliography", work) for work in self.works(bibliography)]

    def on_pagebreak(self, _: Node) -> Lowered:
        """A paragraph that holds only the break."""
        return _styled("Page Break", [self.raw('<w:r><w:br w:type="page"/></w:r>')])


def write(document: Numbered, path: Path) -> None:
    """Have pandoc write the file, then style it. The figures must lie beside `path` already."""
    lowering = Word(document)
    edition = document.edition
    reference = edition.style_file("reference.docx")
    options = ["--fail-if-warnings", "--syntax-highlighting=none", "--output", path.name]
    if reference:
        options.append(f"--reference-doc={edition.library.find(reference)}")
    pandoc.write(lowering.lowered(), "docx", *options, folder=path.parent)
    finish(path, edition, lowering.title(), lowering.header_parts(), restyle=not reference)
