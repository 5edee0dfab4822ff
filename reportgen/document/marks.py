"""Reads marked Markdown into a tree whose elements have no numbers yet.

Besides pandoc's own nodes the tree holds these, which each format lowers in its own way:
Section, Heading, Tabular, Grid, Picture, Equation, Reference, Citation, Bibliography, Styled and
PageBreak. Aside, Placed and Spare are gone by the time that it is numbered.

Each block also has `passages`, the optional passages that it is in; `under`, its heading; and an
`origin`: "stock", "team" for text that the team added, or "rewritten" for text that replaces a section's.
"""

import itertools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from reportgen.document import pandoc
from reportgen.document.displays import displayed_formula, split_at_formulas
from reportgen.document.edition import Edition
from reportgen.document.fitting import fitting_share, table_parts
from reportgen.document.harmless import checked_node
from reportgen.document.pandoc import Node, plain_text
from reportgen.errors import InputError, refusal
from reportgen.figures.charts import Chart
from reportgen.file_names import checked_name, file_within

EXHIBITS = ("Tabular", "Picture", "Equation")
EXHIBIT_KEY = re.compile(r"(tab|fig|eq):[\w-]+")
SPAN_STYLES = {"sup": "Superscript", "sub": "Subscript", "strong": "Strong", "em": "Emph"}
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
# The width of a team's picture that states none, as a share of the line.
USUAL_PICTURE_SHARE = 0.7
# Headings have no number at this level, and deeper ones are raised to it.
DEEPEST_HEADING = 4


class Passage(NamedTuple):
    """Text that a paper can do without. The lower its worth, the sooner it goes."""

    worth: int
    question: str
    """Such as `q2`."""


@dataclass
class Tree:
    """A whole document in one language."""

    edition: Edition
    charts: dict[str, Chart]
    picture_folders: list[Path]
    stored_pictures: dict[str, bytes] = field(default_factory=dict)
    """Those that the results hold, by the name that the Markdown uses."""
    blocks: list[Node] = field(default_factory=list)
    pictures: dict[str, bytes] = field(default_factory=dict)
    """The team's own pictures that are shown, by their names in the language's folder."""
    passages: list[Passage] = field(default_factory=list)
    headings: list[list[Node]] = field(default_factory=lambda: [[]])
    """The words of each, after those of none. A block has the position of the one that it is `under`."""


def read_marks(
    markdown: str,
    edition: Edition,
    charts: dict[str, Chart],
    folders: list[Path],
    stored_pictures: dict[str, bytes] | None = None,
) -> Tree:
    """The tree of this Markdown. Its pictures are the stored ones, or lie in the folders."""
    tree = Tree(edition, charts, folders, stored_pictures or {})
    reader = _Reader(tree)
    parsed = pandoc.walk(pandoc.parse(markdown), checked_node)
    try:
        tree.blocks = pandoc.walk(reader.blocks(parsed), reader.inline)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError) as error:
        raise malformed(error) from error
    return tree


def malformed(cause: object) -> InputError:
    """The refusal of a mark that no template function would have written."""
    return refusal(
        f"Your text or template has a ::: block or a [span]{{…}} that is malformed ({cause}). "
        "Make tables, figures and references with the template functions.",
        f"自写文字或模板中的 ::: 块或 [文字]{{…}} 标记有误（{cause}）。请用模板函数生成图表和引用。",
    )


def by_section(blocks: list[Node]) -> list[tuple[str, list[Node]]]:
    """The blocks in runs, each with its section's key. Between sections the key is empty."""
    runs: list[tuple[str, list[Node]]] = [("", [])]
    for block in blocks:
        if block["t"] == "Section":
            runs.append((block["key"], []))
        runs[-1][1].append(block)
    return runs


class _Reader:
    """Goes through the blocks in order, and keeps track of what they are inside."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.demotion = 0
        self.previous_type = ""
        self.origin = "stock"
        self.open_passages: list[int] = []
        self.unnamed = itertools.count()

    def blocks(self, blocks: list[Node]) -> list[Node]:
        """The top-level blocks, as our own nodes where they are marked or take a number."""
        found = []
        for block in blocks:
            if self._opens_or_closes(block):
                continue
            for whole in map(self._block, split_at_formulas(block)):
                parts = [whole]
                if whole["t"] == "Tabular" and _is_own_table(block):
                    parts = table_parts(whole, self.tree.edition)
                for part in parts:
                    found.append(part | self._surroundings())
        return found

    def _surroundings(self) -> Node:
        return {
            "passages": [*self.open_passages],
            "origin": self.origin,
            "under": len(self.tree.headings) - 1,
        }

    def _opens_or_closes(self, block: Node) -> bool:
        """Follow a mark at either end of an optional passage, or of the team's text."""
        if block["t"] != "Div":
            return False
        _, classes, pairs = pandoc.attributes_of(block)
        if classes == ["optional"] and pairs:
            self.open_passages.append(self._new_passage(pairs))
        elif classes == ["optional"]:
            self.open_passages.pop()
        elif classes == ["origin"]:
            self.origin = pairs["of"]
        else:
            return False
        return True

    def _new_passage(self, pairs: dict[str, str]) -> int:
        self.tree.passages.append(Passage(int(pairs["worth"]), pairs["question"]))
        return len(self.tree.passages) - 1

    def _nested(self, blocks: list[Node]) -> list[Node]:
        """The blocks of a list item or a quotation, where only equations take numbers."""
        found = []
        for block in blocks:
            for part in split_at_formulas(block):
                is_formula = part["t"] == "Para" and any(map(displayed_formula, part["c"]))
                holds_blocks = part["t"] in ("BulletList", "OrderedList", "BlockQuote")
                found.append(self._recognised(part) if is_formula or holds_blocks else part)
        return found

    def _block(self, block: Node) -> Node:
        """The next top-level block, as one of our nodes if it is marked or takes a number."""
        follows_equation = self.previous_type == "Equation" and block["t"] == "Para"
        if follows_equation and re.match(
            self.tree.edition.terms.values["continues"], plain_text(block)
        ):
            found = {"t": "Styled", "kind": "continued", "text": block["c"]}
        else:
            found = self._recognised(block)
        self.previous_type = found["t"]
        return found

    def inline(self, element: Node) -> Node | list[Node]:
        """A node at any depth, as one of ours if it is marked."""
        if element["t"] in ("Image", "Figure"):
            raise refusal("Put each picture in a paragraph of its own.", "每张图片须单独成段。")
        if element["t"] == "Link":
            _, _words, (target, _title) = element["c"]
            if EXHIBIT_KEY.fullmatch(target):
                return {"t": "Reference", "key": target, "label": "", "by_team": True}
        if element["t"] not in ("Span", "Div"):
            return element
        _, classes, pairs = pandoc.attributes_of(element)
        _, content = element["c"]
        if classes == ["ref"]:
            return {"t": "Reference", "key": pairs["key"], "label": "", "bare": "bare" in pairs}
        if classes == ["cite"]:
            return {"t": "Citation", "key": pairs["key"], "number": int(pairs["number"])}
        if classes == ["aside"] and element["t"] == "Span":
            return {"t": "Aside", "passage": self._new_passage(pairs), "c": content}
        if len(classes) == 1 and classes[0] in SPAN_STYLES and element["t"] == "Span":
            return pandoc.node(SPAN_STYLES[classes[0]], content)
        return content

    def _recognised(self, block: Node) -> Node:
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
            case "spare":
                return {"t": "Spare", "question": pairs["question"], "text": body[0]["c"]}
            case "pagebreak":
                return {"t": "PageBreak"}
        return None

    def _unused_key(self, prefix: str) -> str:
        """A key for what the team wrote in plain Markdown, and so did not name."""
        return f"{prefix}:own-{next(self.unnamed)}"

    def _section(self, pairs: dict[str, str]) -> Node:
        """The start of a section or, without a key, its end."""
        self.demotion = {"1": 1, "2": 2}.get(pairs.get("demote", ""), 0)
        key = checked_name(pairs["key"]) if "key" in pairs else ""
        return {"t": "Section", "key": key, "demotion": self.demotion}

    def _heading(self, header: Node) -> Node:
        level, (_, classes, _), words = header["c"]
        self.tree.headings.append(pandoc.walk(words, self.inline))
        return heading(min(level + self.demotion, DEEPEST_HEADING), words, classes)

    def _equation(self, formula: Node, key: str) -> Node:
        # Only a formula's LaTeX has been checked.
        if formula["t"] != "Math":
            raise ValueError("an equation must hold a formula")
        return {"t": "Equation", "tex": pandoc.source_of(formula), "key": key}

    def _team_table(self, table: Node) -> Node:
        """A table in plain Markdown has a number only if it has a caption."""
        _, (_short_caption, caption), *_ = table["c"]
        if not caption:
            return self._table(table, None, [])
        return self._table(table, self._unused_key("tab"), caption[0]["c"])

    def _table(self, table: Node, key: str | None, caption: list[Node]) -> Node:
        header, *rows = pandoc.rows_of(table)
        return {"t": "Tabular", "caption": caption, "header": header, "rows": rows, "key": key}

    def _chart(self, key: str, body: list[Node]) -> Node:
        name = key.removeprefix("fig:")
        share = self.tree.charts[name].share
        picture = {"file": f"figures/{name}.png", "drawn": True, "share": share}
        return {"t": "Picture", "caption": body[0]["c"], **picture, "key": key}

    def _team_picture(self, image: Node, numbered: bool) -> Node:
        pairs = pandoc.attributes_of(image).pairs
        _, caption, (source, _title) = image["c"]
        if EXHIBIT_KEY.fullmatch(source):
            return {"t": "Placed", "target": source, "caption": caption}
        share = _share_of_line(pairs.get("width", ""))
        file = self._fetch(source)
        share = fitting_share(share, self.tree.pictures[file], self.tree.edition)
        picture = {"file": file, "drawn": False, "share": share}
        key = None
        if numbered:
            key = pairs.get("key", self._unused_key("fig"))
        return {"t": "Picture", "caption": caption, **picture, "key": key}

    def _fetch(self, source: str) -> str:
        """A picture may come from the results, text or templates only, never from the network."""
        content = self.tree.stored_pictures.get(source)
        for folder in self.tree.picture_folders:
            path = file_within(folder, unquote(source))
            if content is None and path is not None and path.suffix.lower() in PICTURE_SUFFIXES:
                content = path.read_bytes()
        suffix = Path(source).suffix.lower()
        if content is None or suffix not in PICTURE_SUFFIXES:
            raise refusal(
                f"The picture “{source}” is not a PNG or JPEG file beside your text or your templates.",
                f"图片“{source}”须是与自写文字或模板放在一起的 PNG 或 JPEG 文件。",
            )
        name = f"figures/own-{len(self.tree.pictures) + 1}{suffix}"
        self.tree.pictures[name] = content
        return name


def heading(level: int, words: list[Node], classes: list[str]) -> Node:
    """A Heading, whose classes may hold `unnumbered` and `centred`."""
    return {
        "t": "Heading",
        "level": level,
        "text": words,
        "classes": classes,
        "centred": "centred" in classes,
    }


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
