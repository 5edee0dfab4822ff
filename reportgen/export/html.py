"""The document as HTML for WeasyPrint, with formulas as SVG."""

import html
import re
from pathlib import Path
from urllib.parse import quote

from reportgen.document import pandoc
from reportgen.document.columns import is_short
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, TableRow, attributes, node, plain_text
from reportgen.export.formulas import formula_image
from reportgen.export.lowering import LinePart, Lowered, Lowering, column_count
from reportgen.language.fonts import CJK

# pandoc sets letters with indices as plain text, which is far quicker than a picture each.
SIMPLE_MATH = re.compile(
    r"(?:[A-Za-z0-9(),.=+<>^_{} -]|\\(?:alpha|beta|gamma|delta|eta|lambda|mu|nu|rho|sigma|tau|Delta)\b)+"
)
# Those that pandoc puts into such formulas and footnotes, and that our own marks are made of.
ADDED_CHARACTERS = "αβγδηλμνρστΔ−↩\ufe0e\u00a0\u2002\u2004\u2005\u2006\u2009\u200a\u200b\u205f"
# The anchor of the empty picture that keeps a figure's place is this and the figure's name.
FIGURE_PLACE = "place-of-"
# With an exhibit's key, the anchor at the end of the text before it.
END_MARK = "before-"
# The same for the empty line above a long table's head, with the table's key.
CONTINUED_PLACE = "continued-"
# Pango never breaks a line beside a quotation mark, so Chinese text is given the chance.
QUOTE_EDGES = re.compile(r"(?<=[\u4e00-\u9fff，。、；：”])(?=“)|(?<=”)(?=[\u4e00-\u9fff（])")
ZERO_WIDTH_SPACE = "\u200b"
# WeasyPrint justifies by stretching spaces, so Chinese gets one of no width at each of these.
PAUSES = re.compile(r"(?<=[，。、；：”）])(?=\w)|(?<=[\u4e00-\u9fff])(?=[“（［])")
PAUSE = '<span class="pause"> </span>'
TAG = re.compile(r"(<[^<>]*>)")
JUSTIFIED = re.compile(r"<(p|li)(?: class=\"continued\")?>.*?</\1>", re.DOTALL)


class Html(Lowering):
    """Tags with the classes that paper.css.j2 styles. `folder` holds the team's pictures."""

    raw_format = "html"

    def __init__(self, document: Numbered, folder: Path) -> None:
        super().__init__(document)
        self.folder = folder.resolve()

    def page(self) -> str:
        """The whole HTML."""
        body = pandoc.write(self.lowered(), "html5", "--syntax-highlighting=none")
        if self.terms.values["chinese"]:
            body = JUSTIFIED.sub(_with_pauses, body)
        body = QUOTE_EDGES.sub(ZERO_WIDTH_SPACE, body)
        title = html.escape(self.title())
        tag = html.escape(self.terms.values["tag"])
        return f'<!doctype html><html lang="{tag}"><title>{title}</title>{body}'

    def characters(self) -> str:
        """Every character that the pages show."""
        labels = [element["label"] for element in self.document.blocks if "label" in element]
        added = [*self.header_parts(), *labels, *self.terms.values["numbering"].values()]
        return "".join([*added, plain_text(self.document.blocks), ADDED_CHARACTERS])

    def on_math(self, formula: Node) -> Lowered:
        """A picture, unless pandoc can set the formula as text."""
        tex = pandoc.source_of(formula)
        has_both_indices = "^" in tex and "_" in tex
        if SIMPLE_MATH.fullmatch(tex) and not has_both_indices:
            return formula
        return self.raw(self._formula_tag(tex, inline=not pandoc.is_displayed(formula)))

    def on_reference(self, reference: Node) -> Lowered:
        """The label, as a link to its target."""
        label = super().on_reference(reference)
        return node("Link", [attributes(), [label], [f"#{reference['key']}", ""]])

    def on_heading(self, heading: Node) -> Lowered:
        """A heading with its number written out."""
        classes = ["centred"] if heading["centred"] else []
        return node("Header", [heading["level"], attributes(classes), self.heading_text(heading)])

    def on_styled(self, paragraph: Node) -> Lowered:
        """A paragraph whose class is its kind, such as `title`."""
        return self.line(f'<p class="{paragraph["kind"]}">', paragraph["text"], "</p>")

    def on_tabular(self, table: Node) -> Lowered:
        """A table under its caption. The class `whole` keeps a short one on one page."""
        aligns, widths = self.columns(table)
        columns = "".join(f'<col style="width:{share / sum(widths):.2%}">' for share in widths)
        is_whole = is_short(len(table["rows"]), plain_text(table))
        gap = ""
        if table["key"] and not is_whole:
            gap = (
                f'<tr class="gap"><td colspan="{len(widths)}" id="{CONTINUED_PLACE}{table["key"]}">'
            )
        return self.line(
            _end_mark(table),
            f'<div class="table {"whole" if is_whole else "long"}" id="{table["key"]}"><p class="caption">',
            self.caption(table),
            "</p>",
            f'<table style="width:{sum(widths):.1%}">{columns}<thead>{gap}',
            *_rows([table["header"]], "th", aligns),
            "<tbody>",
            *_rows(table["rows"], "td", aligns),
            "</table></div>",
        )

    def on_grid(self, grid: Node) -> Lowered:
        """A table of centred cells."""
        rows = _rows(grid["rows"], "td", ["center"] * column_count(grid))
        return self.line('<table class="grid">', *rows, "</table>")

    def on_picture(self, picture: Node) -> Lowered:
        """The image above its caption."""
        start = f'<figure id="{picture["key"]}">{self._picture_tag(picture)}'
        return self.line(
            _end_mark(picture), start, '<p class="caption">', self.caption(picture), "</p></figure>"
        )

    def on_equation(self, equation: Node) -> Lowered:
        """The formula's picture, and its number."""
        image = self._formula_tag(equation["tex"], inline=False)
        number = f"<span>({equation['number']})</span>"
        return self.line(f'<div class="equation" id="{equation["key"]}">{image}{number}</div>')

    def on_bibliography(self, bibliography: Node) -> Lowered:
        """A paragraph for each work."""
        return [self.line('<p class="work">', work, "</p>") for work in self.works(bibliography)]

    def on_pagebreak(self, _: Node) -> Lowered:
        """An empty block, at which the style sheet breaks the page."""
        return self.line('<div class="pagebreak"></div>')

    def _picture_tag(self, picture: Node) -> str:
        """A figure of ours is still being drawn, so an empty image of its shape keeps its place."""
        style = f"width:{picture['share']:.1%}"
        if not picture["drawn"]:
            return f'<img style="{style}" src="{(self.folder / picture["file"]).as_uri()}">'
        name = Path(picture["file"]).stem
        width, height = self.document.charts[name].size
        empty = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}"/>'
        return f'<img id="{FIGURE_PLACE}{name}" style="{style}" src="{_data_url(empty)}">'

    def _formula_tag(self, tex: str, inline: bool) -> str:
        if CJK.search(tex):
            from reportgen.export.typst import chinese_formula_image

            svg, width, height, bottom = chinese_formula_image(tex, inline, self.edition)
        else:
            svg, width, height, bottom = formula_image(tex, inline)
        style = f"width:{width:.2f}em;height:{height:.2f}em;vertical-align:{bottom:.2f}em"
        return f'<img class="math" style="{style}" src="{_data_url(svg)}">'


def _with_pauses(paragraph: re.Match[str]) -> str:
    parts = TAG.split(paragraph[0])
    parts[::2] = [PAUSES.sub(PAUSE, words) for words in parts[::2]]
    return "".join(parts)


def _end_mark(exhibit: Node) -> str:
    return f'<div id="{END_MARK}{exhibit["key"]}"></div>' if exhibit.get("may_move") else ""


def _data_url(svg: str) -> str:
    return f"data:image/svg+xml,{quote(svg)}"


def _rows(rows: list[TableRow], tag: str, aligns: list[str]) -> list[LinePart]:
    parts: list[LinePart] = []
    for row in rows:
        parts.append("<tr>")
        for align, cell in zip(aligns, row, strict=True):
            start = f"<{tag} class=left>" if align == "left" else f"<{tag}>"
            parts += [start, cell]
    return parts
