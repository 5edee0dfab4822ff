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
from reportgen.document.edition import Edition
from reportgen.document.harmless import checked_node
from reportgen.document.pandoc import Node, plain_text
from reportgen.errors import InputError, refusal
from reportgen.figures.charts import Chart
from reportgen.file_names import checked_name, file_within
from reportgen.language.fonts import needs_no_space

KINDS = {"tab": "table", "fig": "figure", "eq": "equation"}
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
SPACES = ("Space", "SoftBreak")


@dataclass
class Numbered:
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
        blocks = [numberer.block(block) for block in parsed]
        document.blocks = pandoc.walk(blocks, numberer.inner)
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
    def __init__(self, document: Numbered) -> None:
        self.document, self.terms = document, document.edition.terms
        self.counts: Counter[str] = Counter()
        self.headings, self.demote, self.previous = [0] * 6, 0, ""
        self.targets: dict[str, dict[str, Any]] = {}

    def block(self, block: Node) -> Node:
        follows_equation = self.previous == "Equation" and block["t"] == "Para"
        if follows_equation and re.match(self.terms.values["continues"], plain_text(block)):
            numbered = {"t": "Styled", "kind": "continued", "text": block["c"]}
        else:
            numbered = self._numbered(block)
        self.previous = numbered["t"]
        return numbered

    def _numbered(self, block: Node) -> Node:
        match block["t"]:
            case "Header":
                return self._heading(*block["c"])
            case "Table":
                caption = block["c"][1][1]
                key = f"tab:own-{len(self.targets)}" if caption else None
                return self._table(block, key, caption[0]["c"] if caption else [])
            case "Figure":
                return self._own_picture(block["c"][2][0]["c"][0], numbered=True)
            case "Para" if [own["t"] for own in block["c"]] == ["Image"]:
                return self._own_picture(block["c"][0], numbered=False)
            case "Para" if [own["t"] for own in block["c"]] == ["Math"] and "Display" in block["c"][
                0
            ]["c"][0]["t"]:
                return {
                    "t": "Equation",
                    "tex": block["c"][0]["c"][1],
                    **self._next(f"eq:own-{len(self.targets)}"),
                }
            case "Div" if block["c"][0][1]:
                (_, (kind, *_), pairs), body = block["c"]
                return self._marked(kind, dict(pairs), body) or block
        return block

    def _marked(self, kind: str, pairs: dict[str, str], body: list[Node]) -> Node | None:
        match kind:
            case "section":
                self.demote = int(pairs.get("demote") == "1")
                return {"t": "Section", "key": checked_name(pairs["key"]) if "key" in pairs else ""}
            case "table":
                return self._table(body[1], pairs["key"], body[0]["c"])
            case "grid":
                return {"t": "Grid", "rows": _cells(body[0])}
            case "figure":
                name = pairs["key"].removeprefix("fig:")
                share = self.document.charts[name].share
                picture = {"file": f"figures/{name}.png", "drawn": True, "share": share}
                return {
                    "t": "Picture",
                    "caption": body[0]["c"],
                    **picture,
                    **self._next(pairs["key"]),
                }
            case "equation":
                return {"t": "Equation", "tex": body[0]["c"][0]["c"][1], **self._next(pairs["key"])}
            case "bibliography":
                spans = [paragraph["c"][0]["c"] for paragraph in body]
                return {
                    "t": "Bibliography",
                    "works": [{"key": dict(a[2])["key"], "text": own} for a, own in spans],
                }
            case "title" | "keywords":
                return {"t": "Styled", "kind": kind, "text": body[0]["c"]}
        return {"t": "PageBreak"} if kind == "pagebreak" else None

    def _next(self, key: str | None) -> dict[str, Any]:
        if key is None:
            return {"key": None, "label": ""}
        kind = KINDS[key.partition(":")[0]]
        self.counts[kind] += 1
        label = self.terms.term(f"numbering.{kind}", number=self.counts[kind])
        self.targets[key] = {"key": key, "kind": kind, "number": self.counts[kind], "label": label}
        return self.targets[key]

    def _heading(self, level: int, attributes: list[Any], words: list[Node]) -> Node:
        level, label = min(level + self.demote, 4), ""
        if "unnumbered" not in attributes[1] and level < 4:
            self.headings[level - 1 :] = [self.headings[level - 1] + 1] + [0] * (6 - level)
            label = ".".join(map(str, self.headings[:level]))
            numerals = self.terms.values["numerals"]
            if (
                level == 1
                and self.document.edition.style["headings"]["numerals"]
                and int(label) <= len(numerals)
            ):
                label = self.terms.term("numbering.heading", number=numerals[int(label) - 1])
        return {
            "t": "Heading",
            "level": level,
            "label": label,
            "text": words,
            "centred": "centred" in attributes[1],
        }

    def _table(self, table: Node, key: str | None, caption: list[Node]) -> Node:
        header, *rows = _cells(table)
        return {
            "t": "Tabular",
            "caption": caption,
            "header": header,
            "rows": rows,
            **self._next(key),
        }

    def _own_picture(self, image: Node, numbered: bool) -> Node:
        (_, _, pairs), caption, (source, _) = image["c"]
        width = re.fullmatch(r"(\d+)%", dict(pairs).get("width", ""))
        picture = {
            "file": self._fetch(source),
            "drawn": False,
            "share": min(int(width[1]) / 100, 1) if width else 0.7,
        }
        key = None
        if numbered:
            key = dict(pairs).get("key", f"fig:own-{len(self.targets)}")
        return {"t": "Picture", "caption": caption, **picture, **self._next(key)}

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

    def inner(self, own: Node) -> Any:
        if own["t"] in ("Image", "Figure"):
            raise refusal("Put each picture in a paragraph of its own.", "每张图片须单独成段。")
        if own["t"] == "Span" and own["c"][0][1] == ["ref"]:
            return {"t": "Reference", **self.targets[dict(own["c"][0][2])["key"]]}
        if own["t"] == "Span" and own["c"][0][1] == ["cite"]:
            pairs = dict(own["c"][0][2])
            return {"t": "Citation", "key": pairs["key"], "number": int(pairs["number"])}
        if own["t"] in ("Span", "Div"):
            return own["c"][1]
        if self.terms.values["chinese"]:
            for key in ("c", "text", "caption"):
                if isinstance(own.get(key), list) and own["t"] in (
                    "Para",
                    "Plain",
                    "Strong",
                    "Heading",
                    "Styled",
                    "Tabular",
                    "Picture",
                ):
                    own[key] = _closed_up(own[key])
        return own


def _cells(table: Node) -> list[list[list[Node]]]:
    _, _, _, (_, head), bodies, _ = table["c"]
    rows = [*head, *(row for body in bodies for row in body[3])]
    return [[cell[4][0]["c"] if cell[4] else [] for cell in cells] for _, cells in rows]


def _closed_up(inlines: list[Node]) -> list[Node]:
    """Templates put spaces around every value; Chinese keeps those beside Latin text only."""
    # A raised citation number sits tight, like punctuation.
    texts = ["", *("、" if own["t"] == "Citation" else plain_text(own) for own in inlines), ""]
    return [
        own
        for at, own in enumerate(inlines)
        if own["t"] not in SPACES or not needs_no_space(texts[at][-1:], texts[at + 2][:1])
    ]
