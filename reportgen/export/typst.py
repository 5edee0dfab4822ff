"""paper.pdf through Typst, which needs nothing but its wheel."""

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import typst
import uharfbuzz

from reportgen.document import pandoc
from reportgen.document.edition import Edition, in_points
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, TableRow, node
from reportgen.document.time_limit import in_time
from reportgen.errors import OutputError, refusal
from reportgen.export.formulas import FormulaImage, view_box
from reportgen.export.lowering import LinePart, Lowered, Lowering, column_count, vector_file
from reportgen.export.page_gaps import Gaps, with_filled_pages
from reportgen.export.shells import own_shells
from reportgen.language.fonts import BUNDLED, lacking

# No space, control character or ASCII punctuation, any of which may mean something to Typst.
WITHOUT_MARKUP = re.compile(r"[^\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f]*")
CASES = re.compile(r"\\begin\{cases\}.*?\\end\{cases\}", re.DOTALL)
COLUMN_WITHOUT_GAP = re.compile(r"(?<!\\)&(?!\s*\\q?quad)")
# What the document calls besides the shell's functions. A mark takes no room.
PRELUDE = """#let continued-label = state("continued-label")
#let place-mark(key) = block(height: 0pt, spacing: 0pt, context [
  #metadata((key, here().page(), here().position().y.pt())) <place-mark>
])
"""
# paper.typ.j2 keeps a table of this many rows on one page.
WHOLE_TABLE_ROWS = 10
FORMULA_POINTS = 10
# Typst's SVG tells no baseline, so a formula's middle is put this far above it, in em.
FORMULA_MIDDLE = 0.3


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _with_gaps(tex: str) -> str:
    """Typst leaves no room between a case's value and its condition."""
    return CASES.sub(lambda cases: COLUMN_WITHOUT_GAP.sub(r"&\\quad ", cases[0]), tex)


class Typst(Lowering):
    """Calls of the functions that paper.typ.j2 defines."""

    raw_format = "typst"

    def on_str(self, words: Node) -> Lowered:
        """As a string, text can never be taken for a list, a comment or a dash."""
        if WITHOUT_MARKUP.fullmatch(words["c"]):
            return words
        # "shown" keeps it measurable for the widths of table columns.
        return {**self.raw(f"#{_string(words['c'])};"), "shown": words}

    def on_math(self, formula: Node) -> Lowered:
        """A formula in the running text."""
        return pandoc.math(_with_gaps(pandoc.source_of(formula)), not pandoc.is_displayed(formula))

    def on_heading(self, heading: Node) -> Lowered:
        """A heading with its number written out, which is escaped like any other text."""
        call = "centred-heading" if heading["centred"] else f"heading(level: {heading['level']})"
        words = pandoc.walk(self.heading_text(heading), self._lower)
        return self.line(f"#{call}[", words, "]")

    def on_styled(self, paragraph: Node) -> Lowered:
        """The function for the paragraph's kind, such as `paper-title`."""
        return self.line(f"#paper-{paragraph['kind']}[", paragraph["text"], "]")

    def on_tabular(self, table: Node) -> Lowered:
        """`three-line-table` takes the caption, the widths, the alignments, and then each cell."""
        aligns, widths = self.columns(table)
        shares = "".join(f"{share:.2%}," for share in widths)
        columns = f"({shares}), ({','.join(aligns)},)"
        cells = _cells([table["header"], *table["rows"]])
        block = self.line("#three-line-table([", self.caption(table), f"], {columns},", *cells, ")")
        label = _string(self.continued(table)) if table["key"] else "none"
        return self._between_marks(table, [self.line(f"#continued-label.update({label})"), block])

    def _between_marks(self, exhibit: Node, blocks: list[Node]) -> list[Node]:
        """Where the text before it ends, and where it ends itself."""
        if not exhibit.get("may_move"):
            return blocks
        mark = self.line(f"#place-mark({_string(exhibit['key'])})")
        return [mark, *blocks, mark]

    def on_grid(self, grid: Node) -> Lowered:
        """`plain-grid` takes the number of columns, and then each cell."""
        return self.line(f"#plain-grid({column_count(grid)},", *_cells(grid["rows"]), ")")

    def on_picture(self, picture: Node) -> Lowered:
        """`picture` takes the file, its width and the caption."""
        call = f"#picture({_string(vector_file(picture))}, {picture['share']:.1%})"
        block = self.line(f"{call}[", self.caption(picture), "]")
        return self._between_marks(picture, [block])

    def on_equation(self, equation: Node) -> Lowered:
        """`numbered` takes the number and the formula, which pandoc translates from LaTeX."""
        return self.line(
            f"#numbered({equation['number']})[", [pandoc.math(_with_gaps(equation["tex"]))], "]"
        )

    def on_bibliography(self, bibliography: Node) -> Lowered:
        """A call of `work` for each entry."""
        return [self.line("#work[", work, "]") for work in self.works(bibliography)]

    def on_pagebreak(self, _: Node) -> Lowered:
        """A weak break, which never leaves an empty page."""
        return self.line("#pagebreak(weak: true)")


def _cells(rows: list[TableRow]) -> list[LinePart]:
    parts: list[LinePart] = []
    for row in rows:
        for cell in row:
            parts += ["[", cell, "],"]
    return parts


def _family(path: Path) -> str:
    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path))
    names = uharfbuzz.OTNameIdPredefined
    return face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY)


def _compiler(
    source: str, edition: Edition, root: Path, file: Path | None = None
) -> typst.Compiler:
    """A query needs the source in a `file`, inside the root."""
    given: Any = file or source.encode()
    if file:
        file.write_text(source, encoding="utf-8")
    folders: Any = sorted({str(edition.font(role).parent) for role in BUNDLED})
    return typst.Compiler(
        given,
        root=root,
        font_paths=folders,
        ignore_system_fonts=not lacking(source),
    )


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (typst.TypstError, RuntimeError) as error:
        raise OutputError(f"Typst: {error}") from error


def chinese_formula_image(tex: str, inline: bool, edition: Edition) -> FormulaImage:
    """A formula that holds Chinese, which ziamath cannot set."""
    fonts = f'("New Computer Modern Math", {_string(_family(edition.font("serif")))})'
    setup = (
        "#set page(width: auto, height: auto, margin: 1pt, fill: none)\n"
        f"#show math.equation: set text({FORMULA_POINTS}pt, font: {fonts}, "
        'top-edge: "bounds", bottom-edge: "bounds")\n'
    )
    block = node("Plain", [pandoc.math(_with_gaps(tex), inline)])
    source = setup + pandoc.write([block], "typst", "--fail-if-warnings")
    with _plain_errors():
        svg = cast(
            bytes, _compiler(source, edition, BUNDLED["serif"].parent).compile(format="svg")
        ).decode()
    _, _, width, height = view_box(svg)
    width /= FORMULA_POINTS
    height /= FORMULA_POINTS
    return FormulaImage(svg, width, height, FORMULA_MIDDLE - height / 2)


def write(document: Numbered, path: Path) -> None:
    """Typeset the PDF. The figures must lie beside `path` already."""
    lowering = Typst(document)
    edition = document.edition
    fonts = {role: _string(_family(edition.font(role))) for role in BUNDLED}
    title = _string(lowering.title())
    header = list(map(_string, lowering.header_parts()))
    # The shell gets a copy, so that it cannot add to the texts that the check passes over.
    shell = lowering.shell("paper.typ.j2", title=title, header=list(header), fonts=fonts)
    _check_imports_nothing(shell, [title, *header])
    # A shell is a program too. Setting a long paper takes a few seconds.
    path.write_bytes(in_time(own_shells(edition), _pdf, document, shell, path.parent, units=3))


def _pdf(document: Numbered, shell: str, folder: Path) -> bytes:
    file = folder / "typesetting.typ"

    def lay_out(document: Numbered) -> tuple[typst.Compiler, Gaps]:
        body = pandoc.write(Typst(document).lowered(), "typst", "--fail-if-warnings")
        compiler = _compiler(PRELUDE + shell + body, document.edition, folder, file)
        return compiler, _gaps(json.loads(compiler.query("<place-mark>", field="value")), document)

    try:
        with _plain_errors():
            compiler = with_filled_pages(document, lay_out)
            return cast(bytes, compiler.compile(format="pdf"))
    finally:
        file.unlink(missing_ok=True)


def _gaps(marks: list[Any], document: Numbered) -> Gaps:
    """A long table runs on to the next page too, but leaves no gap."""
    page = document.edition.style["page"]
    bottom = in_points(page["height"] - page["bottom"])
    whole = {
        block["key"]
        for block in document.blocks
        if block.get("may_move") and len(block.get("rows", [])) <= WHOLE_TABLE_ROWS
    }
    gaps = {}
    for (key, start_page, top), (_, end_page, _) in itertools.batched(marks, 2, strict=True):
        if end_page > start_page and key in whole:
            gaps[key] = bottom - top
    return gaps


def _check_imports_nothing(shell: str, texts: list[str]) -> None:
    """Importing a package would download it. The paper's title may well hold these words."""
    for text in texts:
        shell = shell.replace(text, '""')
    if re.search(r"(?<![\w-])(import|include|eval)(?![\w-])", shell):
        raise refusal(
            "paper.typ.j2 may not hold the words import, include or eval.",
            "paper.typ.j2 中不能出现 import、include 或 eval。",
        )
