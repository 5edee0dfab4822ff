"""The document as HTML for WeasyPrint, with formulas as SVG."""

import functools
import html
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reportgen.document import pandoc
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, attributes, node, plain_text
from reportgen.errors import OutputError, say
from reportgen.export.lowering import Lowering, is_short
from reportgen.language.fonts import CJK

# pandoc sets letters with indices as plain text, which is far quicker than a picture each.
SIMPLE_MATH = re.compile(
    r"(?:[A-Za-z0-9(),.=+<>^_{} -]|\\(?:alpha|beta|gamma|delta|eta|lambda|mu|nu|rho|sigma|tau|Delta)\b)+"
)
# The anchor of the empty picture that keeps a figure's place is this and the figure's name.
FIGURE_PLACE = "place-of-"
# Pango never breaks a line beside a quotation mark, so Chinese text is given the chance.
QUOTE_EDGES = re.compile(r"(?<=[\u4e00-\u9fff，。、；：”])(?=“)|(?<=”)(?=[\u4e00-\u9fff（])")


@functools.cache
def formula(tex: str, inline: bool) -> tuple[str, float, float, float]:
    """SVG, with its width, height and baseline in em."""
    import ziamath

    ziamath.config.svg2, ziamath.config.precision = False, 2
    size = 20
    try:
        svg = ziamath.Latex(tex, size=size, inline=inline).svg()
    except Exception as error:  # The converter has an exception class for each kind of typo.
        message = say(f"The formula {tex} cannot be set.", f"无法排版公式 {tex}。")
        raise OutputError(f"{message} ({type(error).__name__})") from error
    _, top, across, down = map(float, re.findall(r'viewBox="([^"]+)"', svg)[0].split())
    return svg, across / size, down / size, -(top + down) / size


class Html(Lowering):
    raw_format = "html"

    def __init__(self, document: Numbered, folder: Path) -> None:
        super().__init__(document)
        self.folder = folder.resolve()

    def _picture_of(self, tex: str, inline: bool) -> str:
        if CJK.search(tex):
            from reportgen.export.typst import formula_svg

            svg, across, down, drop = formula_svg(tex, inline, self.edition)
        else:
            svg, across, down, drop = formula(tex, inline)
        style = f"width:{across:.2f}em;height:{down:.2f}em;vertical-align:{drop:.2f}em"
        return f'<img class="math" style="{style}" src="data:image/svg+xml,{quote(svg)}">'

    def on_math(self, own: Node) -> Any:
        tex = own["c"][1]
        simple = SIMPLE_MATH.fullmatch(tex) and not ("^" in tex and "_" in tex)
        return own if simple else self.raw(self._picture_of(tex, "Inline" in own["c"][0]["t"]))

    def on_reference(self, own: Node) -> Any:
        return node("Link", [attributes(), [super().on_reference(own)], [f"#{own['key']}", ""]])

    def on_heading(self, own: Node) -> Any:
        return node(
            "Header",
            [own["level"], attributes(["centred"] * own["centred"]), self.heading_text(own)],
        )

    def on_styled(self, own: Node) -> Any:
        return self.line(f'<p class="{own["kind"]}">', own["text"], "</p>")

    def _rows(self, rows: list[Any], tag: str, aligns: list[str]) -> list[Any]:
        starts = [f"<{tag}{' class=left' * (align == 'left')}>" for align in aligns]
        return [
            part
            for row in rows
            for part in ("<tr>", *(p for pair in zip(starts, row, strict=True) for p in pair))
        ]

    def on_tabular(self, own: Node) -> Any:
        aligns, widths = self.columns(own)
        columns = "".join(f'<col style="width:{share / sum(widths):.2%}">' for share in widths)
        whole = " whole" * (is_short(len(own["rows"]), plain_text(own)))
        return self.line(
            *(
                f'<div class="table{whole}" id="{own["key"]}"><p class="caption">',
                self.caption(own),
                "</p>",
            ),
            f'<table style="width:{sum(widths):.1%}">{columns}<thead>',
            *self._rows([own["header"]], "th", aligns),
            "<tbody>",
            *self._rows(own["rows"], "td", aligns),
            "</table></div>",
        )

    def on_grid(self, own: Node) -> Any:
        return self.line(
            '<table class="grid">',
            *self._rows(own["rows"], "td", ["center"] * len(own["rows"][0])),
            "</table>",
        )

    def on_picture(self, own: Node) -> Any:
        style = f"width:{own['share']:.1%}"
        tag = f'<img style="{style}" src="{(self.folder / own["file"]).as_uri()}">'
        if own["drawn"]:
            name = Path(own["file"]).stem
            width, height = self.document.charts[name].size
            empty = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"/>'
            source = f"data:image/svg+xml,{quote(empty)}"
            tag = f'<img id="{FIGURE_PLACE}{name}" style="{style}" src="{source}">'
        image = f'<figure id="{own["key"]}">{tag}'
        return self.line(image, '<p class="caption">', self.caption(own), "</p></figure>")

    def on_equation(self, own: Node) -> Any:
        picture = self._picture_of(own["tex"], inline=False)
        return self.line(
            f'<div class="equation" id="{own["key"]}">{picture}<span>({own["number"]})</span></div>'
        )

    def on_bibliography(self, own: Node) -> Any:
        return [self.line('<p class="work">', work, "</p>") for work in self.works(own)]

    def on_pagebreak(self, _: Node) -> Any:
        return self.line('<div class="pagebreak"></div>')

    def page(self) -> tuple[str, str]:
        """The HTML, and every character that it shows."""
        body = pandoc.write(self.lowered(), "html5", "--syntax-highlighting=none")
        body, header = QUOTE_EDGES.sub("\u200b", body), self.header_parts()
        title = html.escape(self.title())
        tag = html.escape(self.terms.values["tag"])
        page = f'<!doctype html><html lang="{tag}"><title>{title}</title>{body}'
        return page, html.unescape(body) + "".join(header) + plain_text(self.document.blocks)
