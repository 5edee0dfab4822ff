"""What the formats share: turning the document's own nodes into pandoc's, and sizing tables."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reportgen.document import pandoc
from reportgen.document.edition import Edition
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, node, plain_text, text
from reportgen.document.sandbox import Sandbox, located
from reportgen.document.time_limit import in_time
from reportgen.language.fonts import BUNDLED, CJK, width

CELL_PADDING, LEAST_TABLE_SHARE = 1.1, 0.7
# Text columns are set flush left from this width, in em.
LONG_CELL = 11
LONG_WORD = re.compile(r"[!-~]{13,}")
WORD_JOINTS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[_/,.-])(?=[A-Za-z])")


class Lowering:
    """A method named `on_<kind>` replaces each node of that kind."""

    raw_format = ""

    def __init__(self, document: Numbered) -> None:
        self.document, self.edition = document, document.edition
        self.style, self.terms = document.edition.style, document.edition.terms

    def lowered(self) -> list[Node]:
        return pandoc.walk(self.document.blocks, self._lower)

    def _lower(self, own: Node) -> Any:
        method = getattr(self, f"on_{own['t'].lower()}", None)
        return method(own) if method else own

    def raw(self, source: str) -> Node:
        return node("RawInline", [self.raw_format, source])

    def line(self, *parts: str | Sequence[Node]) -> Node:
        """A block in which strings are the format's own code, and lists are the user's text."""
        return node(
            "Plain",
            [
                own
                for part in parts
                for own in ([self.raw(part)] if isinstance(part, str) else part)
            ],
        )

    def on_section(self, _: Node) -> Any:
        return []

    def on_reference(self, own: Node) -> Any:
        return text(own["label"].replace(" ", "\u00a0"))

    def on_citation(self, own: Node) -> Any:
        number = text(f"[{own['number']}]")
        return (
            node("Superscript", [number])
            if self.terms.values["chinese"]
            else [text("\u00a0"), number]
        )

    def on_heading(self, own: Node) -> Any:
        return node("Header", [own["level"], pandoc.attributes(), self.heading_text(own)])

    def heading_text(self, own: Node) -> list[Node]:
        gap = "" if CJK.match(own["label"][-1:] or "、") else "\u2002"
        return [text(own["label"] + gap), *own["text"]]

    def caption(self, own: Node) -> list[Node]:
        return (
            [text(own["label"] + self.terms.term("numbering.after")), *own["caption"]]
            if own["key"]
            else []
        )

    def works(self, own: Node) -> list[list[Node]]:
        return [[text(f"[{at}]\u00a0"), *work["text"]] for at, work in enumerate(own["works"], 1)]

    def title(self) -> str:
        titles = (own["text"] for own in self.document.blocks if own.get("kind") == "title")
        return plain_text(next(titles, []))

    def shell(self, name: str, **variables: Any) -> str:
        return render_shell(self.edition, name, variables)

    def header_parts(self) -> list[str]:
        """The running head: its left text, and the right one split at the page numbers."""
        team = self.terms.term("page.team", team=self.edition.paper.team or "").strip()
        return [team, *re.split(r"\{page\}|\{pages\}", self.terms.values["page"]["number"])]

    def columns(self, table: Node, size: float | None = None) -> tuple[list[str], list[float]]:
        """Each column's alignment, and its width as a share of the line."""
        line = self.edition.line_points / (size or self.style["text"]["small"])
        heads = [plain_text(cell) for cell in table["header"]]
        bodies = [[plain_text(row[at]) for row in table["rows"]] for at in range(len(heads))]
        needs = [max(map(_ems, cells), default=0) for cells in bodies]
        natural = [
            max(need, 1.1 * _ems(head)) + CELL_PADDING
            for need, head in zip(needs, heads, strict=True)
        ]
        if sum(natural) > line:
            natural = [
                max(need, _wrapped_head(head)) + CELL_PADDING
                for need, head in zip(needs, heads, strict=True)
            ]
        widths = _shrunk(natural, line)
        stretch = max(LEAST_TABLE_SHARE * line / sum(widths), 1)
        has_words = [
            any(re.search(r"[^\W\d]{2}", cell.replace(" to ", "")) for cell in cells)
            for cells in bodies
        ]
        aligns = [
            "left" if need > LONG_CELL and words else "center"
            for need, words in zip(needs, has_words, strict=True)
        ]
        return aligns, [round(own * stretch / line, 4) for own in widths]

    def breakable(self, inlines: list[Node], joint: str) -> list[Node]:
        """The text with `joint`, the format's chance to break a line, inside very long words."""

        def split(own: Node) -> Any:
            if own["t"] != "Str" or not LONG_WORD.search(own["c"]):
                return own
            pieces = [
                part for word in WORD_JOINTS.split(own["c"]) for part in re.findall(".{1,16}", word)
            ]
            return [part for piece in pieces for part in (self.raw(joint), text(piece))][1:]

        return pandoc.walk(inlines, split)


def render_shell(edition: Edition, name: str, variables: dict[str, Any], xml: bool = False) -> str:
    """A format's frame, such as paper.css.j2."""
    return in_time(own_shells(edition), _shell, edition, name, variables, xml)


def own_shells(edition: Edition) -> Path | None:
    own = edition.library.own
    return own if own and any(own.glob("styles/**/*.j2")) else None


def _shell(edition: Edition, name: str, variables: dict[str, Any], xml: bool) -> str:
    environment = Sandbox(edition.library, autoescape=xml)
    shared = {"style": edition.style, "terms": edition.terms.values}
    with located(environment):
        return environment.get_template(str(edition.style_file(name))).render(shared | variables)


def is_short(n_rows: int, content: str) -> bool:
    """A short table stays on one page. A longer one may run over, and so leaves no large gap."""
    return n_rows <= 10 and len(content) < 750


def _ems(words: str) -> float:
    return 1.03 * width(re.sub(r"\\[a-zA-Z]+", "x", words), BUNDLED["latin"])


def _wrapped_head(head: str) -> float:
    return 1.1 * (min(_ems(head), 4) if CJK.search(head) else max(map(_ems, head.split() or [""])))


def _shrunk(widths: list[float], line: float) -> list[float]:
    """Narrow the widest columns first, until the table fits."""
    room, cap = line, max(widths)
    for done, own in enumerate(sorted(widths)):
        if own * (len(widths) - done) > room:
            cap = room / (len(widths) - done)
            break
        room -= own
    return [min(own, cap) for own in widths]
