"""paper.md, in the Markdown that GitHub, Typora and VS Code show."""

from pathlib import Path

from reportgen.document import pandoc
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, attributes, node, text
from reportgen.export.lowering import Lowered, Lowering, column_count, separated

WRITER = "gfm-tex_math_gfm+tex_math_dollars"


class Markdown(Lowering):
    """Markdown numbers nothing itself, so every number is written out."""

    raw_format = "html"

    def on_str(self, words: Node) -> Lowered:
        """Backslashes go in raw: pandoc's writer swallows the sign that follows one."""
        backslash = node("RawInline", ["markdown", "\\\\"])
        return separated(map(text, words["c"].split("\\")), backslash)

    def on_strong(self, strong: Node) -> Lowered:
        """HTML tags, because CommonMark leaves **结论：**模型 unbolded."""
        return [self.raw("<strong>"), *strong["c"], self.raw("</strong>")]

    def on_reference(self, reference: Node) -> Lowered:
        """The target's label, with ordinary spaces."""
        return text(reference["label"])

    def on_citation(self, citation: Node) -> Lowered:
        """A number in brackets, after a space except in Chinese."""
        gap = "" if self.terms.values["chinese"] else " "
        return self.raw(f"{gap}[{citation['number']}]")

    def on_heading(self, heading: Node) -> Lowered:
        """One level down, because the title has the first."""
        return node("Header", [heading["level"] + 1, attributes(), self.heading_text(heading)])

    def on_styled(self, paragraph: Node) -> Lowered:
        """The title is the top heading. Other styles are plain paragraphs."""
        if paragraph["kind"] == "title":
            return node("Header", [1, attributes(), paragraph["text"]])
        return node("Para", paragraph["text"])

    def on_tabular(self, table: Node) -> Lowered:
        """A pipe table under its caption."""
        aligns = self.columns(table).aligns
        caption = node("Para", self.caption(table))
        return [caption, pandoc.table(table["header"], table["rows"], aligns, None)]

    def on_grid(self, grid: Node) -> Lowered:
        """A pipe table must have a header, so the first row serves as one."""
        header, *rows = grid["rows"]
        return pandoc.table(header, rows, ["center"] * column_count(grid), None)

    def on_picture(self, picture: Node) -> Lowered:
        """The image above its caption."""
        image = node("Image", [attributes(), [text(picture["label"])], [picture["file"], ""]])
        return [node("Para", [image]), node("Para", self.caption(picture))]

    def on_equation(self, equation: Node) -> Lowered:
        """A displayed formula with its number as a tag."""
        tagged = f"\n{equation['tex']} \\tag{{{equation['number']}}}\n"
        return node("Para", [pandoc.math(tagged)])

    def on_bibliography(self, bibliography: Node) -> Lowered:
        """A paragraph for each work."""
        return [node("Para", work) for work in self.works(bibliography)]

    def on_codeblock(self, listing: Node) -> Lowered:
        """Marked with its language, by default Python, so that viewers colour it."""
        languages = pandoc.attributes_of(listing).classes or ["python"]
        return node("CodeBlock", [attributes(languages), pandoc.source_of(listing)])

    def on_pagebreak(self, _: Node) -> Lowered:
        """Markdown has no pages."""
        return []


def to_markdown(document: Numbered) -> str:
    """The document as the text of a .md file."""
    return pandoc.write(Markdown(document).lowered(), WRITER, "--columns=1000")


def write(document: Numbered, path: Path) -> None:
    """Save the document as Markdown that links to the figures beside it."""
    path.write_text(to_markdown(document), encoding="utf-8")
