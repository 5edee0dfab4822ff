"""paper.md, in the Markdown that GitHub, Typora and VS Code show."""

from pathlib import Path
from typing import Any

from reportgen.document import pandoc
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, attributes, node, text
from reportgen.export.lowering import Lowering


class Markdown(Lowering):
    raw_format = "html"

    def on_str(self, own: Node) -> Any:
        # pandoc's writer swallows the sign that follows a backslash.
        backslash = node("RawInline", ["markdown", "\\\\"])
        return [part for piece in own["c"].split("\\") for part in (backslash, text(piece))][1:]

    def on_strong(self, own: Node) -> Any:
        # CommonMark leaves **结论：**模型 unbolded.
        return [self.raw("<strong>"), *own["c"], self.raw("</strong>")]

    def on_reference(self, own: Node) -> Any:
        return text(own["label"])

    def on_citation(self, own: Node) -> Any:
        return self.raw(f"{'' if self.terms.values['chinese'] else ' '}[{own['number']}]")

    def on_heading(self, own: Node) -> Any:
        return node("Header", [own["level"] + 1, attributes(), self.heading_text(own)])

    def on_styled(self, own: Node) -> Any:
        return (
            node("Header", [1, attributes(), own["text"]])
            if own["kind"] == "title"
            else node("Para", own["text"])
        )

    def on_tabular(self, own: Node) -> Any:
        return [
            node("Para", self.caption(own)),
            pandoc.table(own["header"], own["rows"], self.columns(own)[0], None),
        ]

    def on_grid(self, own: Node) -> Any:
        return pandoc.table(own["rows"][0], own["rows"][1:], ["center"] * len(own["rows"][0]), None)

    def on_picture(self, own: Node) -> Any:
        image = node("Image", [attributes(), [text(own["label"])], [own["file"], ""]])
        return [node("Para", [image]), node("Para", self.caption(own))]

    def on_equation(self, own: Node) -> Any:
        return node(
            "Para",
            [node("Math", [{"t": "DisplayMath"}, f"\n{own['tex']} \\tag{{{own['number']}}}\n"])],
        )

    def on_bibliography(self, own: Node) -> Any:
        return [node("Para", work) for work in self.works(own)]

    def on_codeblock(self, own: Node) -> Any:
        return node("CodeBlock", [attributes(["python"]), own["c"][1]])

    def on_pagebreak(self, _: Node) -> Any:
        return []


def to_markdown(document: Numbered) -> str:
    return pandoc.write(
        Markdown(document).lowered(), "gfm-tex_math_gfm+tex_math_dollars", "--columns=1000"
    )


def write(document: Numbered, path: Path) -> None:
    path.write_text(to_markdown(document), encoding="utf-8")
