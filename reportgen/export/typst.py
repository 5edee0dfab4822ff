"""paper.pdf through Typst, which needs nothing but its wheel."""

import json
import re
from pathlib import Path
from typing import Any

import typst
import uharfbuzz

from reportgen.document import pandoc
from reportgen.document.edition import Edition
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, node
from reportgen.document.time_limit import in_time
from reportgen.errors import OutputError, refusal
from reportgen.export.lowering import Lowering, own_shells
from reportgen.language.fonts import BUNDLED, lacking


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


class Typst(Lowering):
    raw_format = "typst"

    def on_str(self, own: Node) -> Any:
        # As a string, text can never be taken for a list, a comment or a dash. "shown" keeps it
        # measurable for the widths of table columns.
        safe = re.fullmatch(r"[^\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\x7f]*", own["c"])
        return own if safe else {**self.raw(f"#{_string(own['c'])};"), "shown": own}

    def on_heading(self, own: Node) -> Any:
        name = "centred-heading[" if own["centred"] else f"heading(level: {own['level']})["
        return self.line(f"#{name}", pandoc.walk(self.heading_text(own), self._lower), "]")

    def on_styled(self, own: Node) -> Any:
        return self.line(f"#paper-{own['kind']}[", own["text"], "]")

    def _cells(self, rows: list[Any]) -> list[Any]:
        return [part for row in rows for cell in row for part in ("[", cell, "],")]

    def on_tabular(self, own: Node) -> Any:
        aligns, widths = self.columns(own)
        spec = f"({''.join(f'{share:.2%},' for share in widths)}), ({','.join(aligns)},)"
        cells = self._cells([own["header"], *own["rows"]])
        return self.line("#three-line-table([", self.caption(own), f"], {spec},", *cells, ")")

    def on_grid(self, own: Node) -> Any:
        return self.line(f"#plain-grid({len(own['rows'][0])},", *self._cells(own["rows"]), ")")

    def on_picture(self, own: Node) -> Any:
        file = own["file"].replace(".png", ".pdf") if own["drawn"] else own["file"]
        return self.line(f"#picture({_string(file)}, {own['share']:.1%})[", self.caption(own), "]")

    def on_equation(self, own: Node) -> Any:
        return self.line(
            f"#numbered({own['number']})[", [node("Math", [{"t": "DisplayMath"}, own["tex"]])], "]"
        )

    def on_bibliography(self, own: Node) -> Any:
        return [self.line("#work[", work, "]") for work in self.works(own)]

    def on_pagebreak(self, _: Node) -> Any:
        return self.line("#pagebreak(weak: true)")


def _family(path: Path) -> str:
    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path))
    names = uharfbuzz.OTNameIdPredefined
    return face.get_name(names.TYPOGRAPHIC_FAMILY) or face.get_name(names.FONT_FAMILY)


def _compile(source: str, edition: Edition, root: Any, to: Any = "pdf") -> Any:
    folders: Any = sorted({str(edition.font(role).parent) for role in BUNDLED})
    try:
        return typst.compile(
            source.encode(),
            root=root,
            font_paths=folders,
            ignore_system_fonts=not lacking(source),
            format=to,
        )
    except typst.TypstError as error:
        raise OutputError(f"Typst: {error}") from error


def formula_svg(tex: str, inline: bool, edition: Edition) -> tuple[str, float, float, float]:
    """A formula that holds Chinese, which ziamath cannot set: SVG, width, height, baseline in em."""
    math = node("Math", [{"t": "InlineMath" if inline else "DisplayMath"}, tex])
    fonts = f'("New Computer Modern Math", {_string(_family(edition.font("serif")))})'
    setup = (
        "#set page(width: auto, height: auto, margin: 1pt, fill: none)\n"
        f'#show math.equation: set text(10pt, font: {fonts}, top-edge: "bounds", bottom-edge: "bounds")\n'
    )
    svg = _compile(
        setup + pandoc.write([node("Plain", [math])], "typst", "--fail-if-warnings"),
        edition,
        BUNDLED["serif"].parent,
        "svg",
    )
    across, down = (
        float(own) / 10 for own in re.findall(r'viewBox="([^"]+)"', svg.decode())[0].split()[2:]
    )
    return svg.decode(), across, down, 0.3 - down / 2


def write(document: Numbered, path: Path) -> None:
    lowering, edition = Typst(document), document.edition
    fonts = {role: _string(_family(edition.font(role))) for role in BUNDLED}
    texts = [_string(text) for text in (lowering.title(), *lowering.header_parts())]
    shell = lowering.shell("paper.typ.j2", title=texts[0], header=texts[1:], fonts=fonts)
    _check_imports_nothing(shell, texts)
    source = shell + pandoc.write(lowering.lowered(), "typst", "--fail-if-warnings")
    # A shell is a program too. Setting a long paper takes a few seconds.
    path.write_bytes(in_time(own_shells(edition), _compile, source, edition, path.parent, units=3))


def _check_imports_nothing(shell: str, texts: list[str]) -> None:
    """Importing a package would download it. The paper's title may well hold these words."""
    for text in texts:
        shell = shell.replace(text, '""')
    if re.search(r"(?<![\w-])(import|include|eval)(?![\w-])", shell):
        raise refusal(
            "paper.typ.j2 may not hold the words import, include or eval.",
            "paper.typ.j2 中不能出现 import、include 或 eval。",
        )
