"""Turns marked Markdown into one tree with numbered elements and resolved cross references.

Besides pandoc's own nodes the tree holds these, which each format lowers in its own way:
Section, Heading, Tabular, Grid, Picture, Equation, Reference, Citation, Bibliography, Styled and
PageBreak.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reportgen.document import pandoc
from reportgen.document.displays import displayed_formula, split_at_formulas
from reportgen.document.edition import Edition
from reportgen.document.fitting import fitting_share, table_parts
from reportgen.document.harmless import checked_node
from reportgen.document.pandoc import Node, plain_text
from reportgen.document.spacing import close_up
from reportgen.errors import InputError, refusal
from reportgen.figures.charts import Chart
from reportgen.file_names import checked_name, file_within

KINDS = {"tab": "table", "fig": "figure", "eq": "equation"}
SPAN_STYLES = {"sup": "Superscript", "sub": "Subscript", "strong": "Strong", "em": "Emph"}
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
# The width of a team's picture that states none, as a share of the line.
USUAL_PICTURE_SHARE = 0.7
# Headings have no number at this level, and deeper ones are raised to it.
DEEPEST_HEADING = 4


@dataclass
class Numbered:
    """A whole document in one language, ready to be written in any format."""

    edition: Edition
    charts: dict[str, Chart]
    picture_folders: list[Path]
    stored_pictures: dict[str, bytes] = field(default_factory=dict)
    """Those that the results hold, by the name that the Markdown uses."""
    blocks: list[Node] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)
    """The team's own pictures that are shown, by their names in the language's folder."""


def number(
    markdown: str,
    edition: Edition,
    charts: dict[str, Chart],
    folders: list[Path],
    stored_pictures: dict[str, bytes] | None = None,
) -> Numbered:
    """The document of this Markdown. Its pictures are the stored ones, or lie in the folders."""
    document = Numbered(edition, charts, folders, stored_pictures or {})
    numberer = _Numberer(document)
    parsed = pandoc.walk(pandoc.parse(markdown), checked_node)
    try:
        blocks = numberer.blocks(parsed)
        document.blocks = pandoc.walk(blocks, numberer.resolved)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise refusal(
            f"Your text or template has a ::: block or a [span]{{…}} that is malformed ({error}). "
            "Make tables, figures and references with the template functions.",
            f"自写文字或模板中的 ::: 块或 [文字]{{…}} 标记有误（{error}）。请用模板函数生成图表和引用。",
        ) from error
    return document


class _Numberer:
    """Goes through the blocks in order, and counts headings, tables, figures and equations."""

    def __init__(self, document: Numbered) -> None:
        self.document = document
        self.terms = document.edition.terms
        self.counts: Counter[str] = Counter()
        self.heading_counts = [0] * DEEPEST_HEADING
        self.demotion = 0
        self.previous_type = ""
        self.targets: dict[str, dict[str, Any]] = {}
        """By key, the kind, number and label of all that a reference can point at."""

    def blocks(self, blocks: list[Node]) -> list[Node]:
        """The next blocks, with a number for all that takes one."""
        numbered = []
        for block in blocks:
            for part in map(self._block, split_at_formulas(block)):
                if part["t"] == "Tabular" and _is_own_table(block):
                    numbered += table_parts(part, self.document.edition)
                else:
                    numbered.append(part)
        return numbered

    def _nested(self, blocks: list[Node]) -> list[Node]:
        """The blocks of a list item or a quotation, where only equations take numbers."""
        numbered = []
        for block in blocks:
            for part in split_at_formulas(block):
                is_formula = part["t"] == "Para" and any(map(displayed_formula, part["c"]))
                holds_blocks = part["t"] in ("BulletList", "OrderedList", "BlockQuote")
                numbered.append(self._numbered(part) if is_formula or holds_blocks else part)
        return numbered

    def _block(self, block: Node) -> Node:
        """The next top-level block, as one of our nodes if it is marked or takes a number."""
        follows_equation = self.previous_type == "Equation" and block["t"] == "Para"
        if follows_equation and re.match(self.terms.values["continues"], plain_text(block)):
            numbered = {"t": "Styled", "kind": "continued", "text": block["c"]}
        else:
            numbered = self._numbered(block)
        self.previous_type = numbered["t"]
        return numbered

    def resolved(self, element: Node) -> Node | list[Node]:
        """A node at any depth, with references resolved. Every block must have its number first."""
        if element["t"] in ("Image", "Figure"):
            raise refusal("Put each picture in a paragraph of its own.", "每张图片须单独成段。")
        if element["t"] == "Span":
            _, classes, pairs = pandoc.attributes_of(element)
            if classes == ["ref"]:
                target = self.targets[pairs["key"]]
                label = f"({target['number']})" if "bare" in pairs else target["label"]
                return {"t": "Reference", **target, "label": label}
            if len(classes) == 1 and classes[0] in SPAN_STYLES:
                _, words = element["c"]
                return pandoc.node(SPAN_STYLES[classes[0]], words)
            if classes == ["cite"]:
                return {"t": "Citation", "key": pairs["key"], "number": int(pairs["number"])}
        if element["t"] in ("Span", "Div"):
            _, content = element["c"]
            return content
        if self.terms.values["chinese"]:
            close_up(element)
        return element

    def _numbered(self, block: Node) -> Node:
        match block["t"]:
            case "Header":
                return self._heading(block)
            case "Table":
                return self._team_table(block)
            case "Figure":
                _, _caption, body = block["c"]
                return self._team_picture(_first_inline(body[0]), numbered=True)
            case "Para" if len(block["c"]) == 1:
                return self._standing_alone(_first_inline(block)) or block
            case "BulletList":
                return pandoc.node("BulletList", list(map(self._nested, block["c"])))
            case "OrderedList":
                style, items = block["c"]
                return pandoc.node("OrderedList", [style, list(map(self._nested, items))])
            case "BlockQuote":
                return pandoc.node("BlockQuote", self._nested(block["c"]))
            case "Div":
                return self._marked(block) or block
        return block

    def _standing_alone(self, inline: Node) -> Node | None:
        """A picture or a displayed formula that has a paragraph to itself."""
        if inline["t"] == "Image":
            return self._team_picture(inline, numbered="key" in pandoc.attributes_of(inline).pairs)
        formula = displayed_formula(inline)
        if formula is None:
            return None
        pairs = pandoc.attributes_of(inline).pairs if inline["t"] == "Span" else {}
        return self._equation(formula, pairs.get("key", self._unused_key("eq")))

    def _marked(self, div: Node) -> Node | None:
        """What a `::: {.kind}` block of the template functions stands for."""
        _, classes, pairs = pandoc.attributes_of(div)
        _, body = div["c"]
        kind = classes[0] if classes else None
        match kind:
            case "section":
                return self._section(pairs)
            case "table":
                caption, table = body[0], body[1]
                return self._table(table, pairs["key"], caption["c"])
            case "grid":
                return {"t": "Grid", "rows": pandoc.rows_of(body[0])}
            case "figure":
                return self._chart(pairs["key"], body)
            case "equation":
                return self._equation(_first_inline(body[0]), pairs["key"])
            case "bibliography":
                return {"t": "Bibliography", "works": list(map(_work, body))}
            case "title" | "keywords":
                return {"t": "Styled", "kind": kind, "text": body[0]["c"]}
            case "pagebreak":
                return {"t": "PageBreak"}
        return None

    def _unused_key(self, prefix: str) -> str:
        """A key for what the team wrote in plain Markdown, and so did not name."""
        return f"{prefix}:own-{len(self.targets)}"

    def _take_number(self, key: str | None) -> dict[str, Any]:
        """The next number of the key's kind, with its label. Without a key there is neither."""
        if key is None:
            return {"key": None, "label": ""}
        prefix, _, _ = key.partition(":")
        kind = KINDS[prefix]
        self.counts[kind] += 1
        label = self.terms.term(f"numbering.{kind}", number=self.counts[kind])
        self.targets[key] = {"key": key, "kind": kind, "number": self.counts[kind], "label": label}
        return self.targets[key]

    def _section(self, pairs: dict[str, str]) -> Node:
        """The start of a section or, without a key, its end."""
        self.demotion = {"1": 1, "2": 2}.get(pairs.get("demote", ""), 0)
        key = checked_name(pairs["key"]) if "key" in pairs else ""
        return {"t": "Section", "key": key}

    def _heading(self, header: Node) -> Node:
        level, (_, classes, _), words = header["c"]
        level = min(level + self.demotion, DEEPEST_HEADING)
        label = ""
        if "unnumbered" not in classes and level < DEEPEST_HEADING:
            label = self._take_heading_number(level)
        centred = "centred" in classes
        return {"t": "Heading", "level": level, "label": label, "text": words, "centred": centred}

    def _take_heading_number(self, level: int) -> str:
        """Such as 2.1, or at the top level the language's numeral if the style asks for it."""
        counts = self.heading_counts
        counts[level - 1] += 1
        counts[level:] = [0] * (DEEPEST_HEADING - level)
        numerals = self.terms.values["numerals"]
        wants_numeral = level == 1 and self.document.edition.style["headings"]["numerals"]
        if wants_numeral and counts[0] <= len(numerals):
            return self.terms.term("numbering.heading", number=numerals[counts[0] - 1])
        return ".".join(map(str, counts[:level]))

    def _equation(self, formula: Node, key: str) -> Node:
        # Only a formula's LaTeX has been checked.
        if formula["t"] != "Math":
            raise ValueError("an equation must hold a formula")
        return {"t": "Equation", "tex": pandoc.source_of(formula), **self._take_number(key)}

    def _team_table(self, table: Node) -> Node:
        """A table in plain Markdown has a number only if it has a caption."""
        _, (_short_caption, caption), *_ = table["c"]
        if not caption:
            return self._table(table, None, [])
        return self._table(table, self._unused_key("tab"), caption[0]["c"])

    def _table(self, table: Node, key: str | None, caption: list[Node]) -> Node:
        header, *rows = pandoc.rows_of(table)
        target = self._take_number(key)
        return {"t": "Tabular", "caption": caption, "header": header, "rows": rows, **target}

    def _chart(self, key: str, body: list[Node]) -> Node:
        name = key.removeprefix("fig:")
        share = self.document.charts[name].share
        picture = {"file": f"figures/{name}.png", "drawn": True, "share": share}
        return {"t": "Picture", "caption": body[0]["c"], **picture, **self._take_number(key)}

    def _team_picture(self, image: Node, numbered: bool) -> Node:
        pairs = pandoc.attributes_of(image).pairs
        _, caption, (source, _title) = image["c"]
        share = _share_of_line(pairs.get("width", ""))
        file = self._fetch(source)
        share = fitting_share(share, self.document.pictures[file], self.document.edition)
        picture = {"file": file, "drawn": False, "share": share}
        key = None
        if numbered:
            key = pairs.get("key", self._unused_key("fig"))
        return {"t": "Picture", "caption": caption, **picture, **self._take_number(key)}

    def _fetch(self, source: str) -> str:
        """A picture may come from the results, text or templates only, never from the network."""
        content = self.document.stored_pictures.get(source)
        for folder in self.document.picture_folders:
            path = file_within(folder, unquote(source))
            if content is None and path is not None and path.suffix.lower() in PICTURE_SUFFIXES:
                content = path.read_bytes()
        suffix = Path(source).suffix.lower()
        if content is None or suffix not in PICTURE_SUFFIXES:
            raise refusal(
                f"The picture “{source}” is not a PNG or JPEG file beside your text or your templates.",
                f"图片“{source}”须是与自写文字或模板放在一起的 PNG 或 JPEG 文件。",
            )
        name = f"figures/own-{len(self.document.pictures) + 1}{suffix}"
        self.document.pictures[name] = content
        return name


def _is_own_table(block: Node) -> bool:
    return block["t"] == "Table" or "own" in pandoc.attributes_of(block).pairs


def _first_inline(paragraph: Node) -> Node:
    inlines = paragraph["c"]
    return inlines[0]


def _work(paragraph: Node) -> dict[str, Any]:
    """An entry of the bibliography, which is written as `[text]{key=…}`."""
    (_, _, pairs), words = _first_inline(paragraph)["c"]
    return {"key": dict(pairs)["key"], "text": words}


def _share_of_line(width: str) -> float:
    percent = re.fullmatch(r"(\d+)%", width)
    if percent is None:
        return USUAL_PICTURE_SHARE
    return min(int(percent[1]) / 100, 1)
