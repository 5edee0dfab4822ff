"""Each number that the stock paper prints, with the sentence or the table cell that holds it."""

import re
from collections import Counter
from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict

from reportgen.document import pandoc
from reportgen.document.marks import Tree, by_section
from reportgen.document.pandoc import Node, plain_text
from reportgen.language.fonts import without_needless_spaces

# Not the digits of a name such as A2, nor an index or a power.
NUMBER = re.compile(
    r"(?<![A-Za-z0-9_^.])(?<![_^]\{)(?:(?<![%)）])[−-])?"
    r"(?:[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)(?:\.[0-9]+)?%?"
)
# Not after an initial.
SENTENCE_END = re.compile(r"(?<=。)|(?<=\.)(?<!\b[A-Z]\.) ")
MASK = "#"


class Statement(BaseModel):
    """A sentence, an equation or a cell."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    section: str
    exhibit: str
    """The key of its table or equation; empty for a sentence."""
    about: str
    """A cell's row and column; or for a later sentence, the wording of its paragraph's first."""
    text: str
    repeat: int
    """How many earlier ones in the section differ from it in their numbers alone."""

    @property
    def numbers(self) -> list[re.Match[str]]:
        """As they are printed."""
        return list(NUMBER.finditer(self.text))

    @property
    def wording(self) -> str:
        """The text without its numbers."""
        return NUMBER.sub(MASK, self.text)

    @property
    def place(self) -> tuple[str, str, str, str, int]:
        """What finds it again when only its numbers have changed."""
        return self.section, self.exhibit, self.about, self.wording, self.repeat


def statements_of(tree: Tree) -> list[Statement]:
    """Those of the stock text, optional passages included."""
    is_chinese = tree.edition.terms.values["chinese"]
    found = []
    seen: Counter[tuple[str, ...]] = Counter()
    for section, run in by_section(tree.blocks):
        stock = [block for block in run if block["origin"] == "stock" and section != "appendix"]
        for exhibit, about, text in (part for block in stock for part in _parts(block)):
            if not (NUMBER.search(text) if exhibit else text.strip()):
                continue
            text = without_needless_spaces(text) if is_chinese else " ".join(text.split())
            alike = (section, exhibit, about, NUMBER.sub(MASK, text))
            found.append(
                Statement(
                    section=section, exhibit=exhibit, about=about, text=text, repeat=seen[alike]
                )
            )
            seen[alike] += 1
    return found


def _parts(block: Node) -> Iterator[tuple[str, str, str]]:
    """The exhibit, the subject and the text of each statement in a block."""
    if block["t"] == "Equation":
        yield block["key"], "", block["tex"]
    elif block["t"] == "Tabular":
        heads = list(map(plain_text, block["header"]))
        rows = [list(map(plain_text, row)) for row in block["rows"]]
        naming = _naming_columns(rows)
        for row in rows:
            for column, head in enumerate(heads):
                if column not in naming:
                    yield (
                        block["key"] or "table",
                        " / ".join([*(row[at] for at in naming), head]),
                        row[column],
                    )
    elif block["t"] in ("Para", "Styled", "OrderedList", "BulletList"):
        paragraphs = [*pandoc.nodes(block, "Para"), *pandoc.nodes(block, "Plain")] or [block]
        for paragraph in paragraphs:
            first, *others = SENTENCE_END.split(plain_text(paragraph))
            yield "", "", first
            for sentence in others:
                yield "", "".join(NUMBER.sub(MASK, first).split()), sentence


def _naming_columns(rows: list[list[str]]) -> list[int]:
    """The first columns of words that tell the rows apart. An item keeps its name, but not its rank."""
    naming: list[int] = []
    for column, cells in enumerate(zip(*rows, strict=True)):
        if any(re.search(r"[^\W\d]", cell.replace(" to ", "")) for cell in cells):
            naming.append(column)
            if len({tuple(row[at] for at in naming) for row in rows}) == len(rows):
                return naming
        elif naming:
            break
    return sorted({0, *naming})
