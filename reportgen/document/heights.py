"""Estimates the room that blocks take, so that every format can be cut to the same length.

Heights are in points. The spaces around blocks are those of the built-in shells, in em.
"""

import math
import re

from reportgen.document import pandoc
from reportgen.document.columns import CELL_PADDING, TEX_COMMAND, fit_columns
from reportgen.document.edition import in_points
from reportgen.document.fitting import pixel_size
from reportgen.document.marks import Tree
from reportgen.document.pandoc import Node, plain_text
from reportgen.language.fonts import BUNDLED, width, without_needless_spaces

AFTER_PARAGRAPH = 0.3
INDENT = 2
AROUND_EXHIBIT = 1.6
# A line that is broken between words is not quite full.
LINE_USED = 0.96
# Chinese fonts give these a whole em, as they do a full stop.
FULL_WIDTH = str.maketrans("“”‘’—…", "。" * 6)
TEX_MARKUP = re.compile(r"\\(?:left|right|mathrm|,)|[{}_^]")


class Ruler:
    """Measures the blocks of one tree."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        style = tree.edition.style
        self.is_chinese = tree.edition.terms.values["chinese"]
        self.sizes = style["text"]
        self.size = self.sizes["size"]
        self.leading = self.sizes["chinese_line_height" if self.is_chinese else "line_height"]
        self.line = tree.edition.line_points
        page = style["page"]
        millimetres = page["height"] - page["top"] - page["bottom"]
        self.page = in_points(millimetres)

    def height(self, block: Node) -> float:
        """The block with the space around it."""
        match block["t"]:
            case "Section" | "PageBreak" | "Spare":
                return 0
            case "Heading":
                sizes = self.tree.edition.style["headings"]["sizes"]
                return 2.4 * sizes[min(block["level"], len(sizes)) - 1]
            case "Styled" if block["kind"] == "title":
                size = self.tree.edition.style["headings"]["title"]
                return size * (1.3 * self._lines(block, self.line / size) + 1)
            case "BulletList" | "OrderedList":
                items = block["c"] if block["t"] == "BulletList" else block["c"][1]
                return sum(self._item(item) for item in items)
            case "Tabular":
                return self._table(block)
            case "Picture":
                return self._picture(block) + self._caption(block)
            case "Equation":
                tall = re.search(r"\\(frac|sum)", block["tex"])
                return self.size * (0.6 + (2.9 if tall else 1.3) * (block["tex"].count("\\\\") + 1))
        return self._plain(block)

    def _plain(self, block: Node) -> float:
        if block["t"] == "Bibliography":
            return sum(self._text(work["text"], self.sizes["small"]) for work in block["works"])
        if block["t"] == "CodeBlock":
            return 1.3 * self.sizes["code"] * (pandoc.source_of(block).count("\n") + 2)
        if block["t"] == "Grid":
            return 1.7 * self.size * len(block["rows"])
        return self._text(block, self.size, INDENT)

    def _lines(self, content: Node | list[Node], room: float, indent: float = 0) -> int:
        text = TEX_COMMAND.sub("x", TEX_MARKUP.sub("", plain_text(content)))
        if self.is_chinese:
            text = without_needless_spaces(text).translate(FULL_WIDTH)
        return max(math.ceil((indent + width(text, BUNDLED["latin"])) / room), 1)

    def _text(self, content: Node | list[Node], size: float, indent: float = 0) -> float:
        lines = self._lines(content, LINE_USED * self.line / size, indent)
        return size * (lines * self.leading + AFTER_PARAGRAPH)

    def _item(self, blocks: list[Node]) -> float:
        lines = self._lines(blocks, LINE_USED * self.line / self.size - INDENT)
        return self.size * (lines * self.leading + AFTER_PARAGRAPH)

    def _caption(self, exhibit: Node) -> float:
        small = self.sizes["small"]
        lines = self._lines(exhibit["caption"], self.line / small, indent=4)
        return small * (1.3 * lines + AFTER_PARAGRAPH) + AROUND_EXHIBIT * self.size

    def _table(self, table: Node) -> float:
        small = self.sizes["small"]
        line = self.line / small
        rooms = [
            max(share * line - CELL_PADDING / 2, 1) for share in fit_columns(table, line).widths
        ]
        height = self._caption(table)
        for row in (table["header"], *table["rows"]):
            height += small * (1.25 * max(map(self._lines, row, rooms, strict=True)) + 0.45)
        return height

    def _picture(self, picture: Node) -> float:
        if picture["drawn"]:
            across, down = self.tree.charts[picture["key"].removeprefix("fig:")].size
        else:
            across, down = pixel_size(self.tree.pictures[picture["file"]]) or (1, 1)
        return picture["share"] * self.line * down / across
