"""Lowers a document's nodes to LaTeX, which numbers and refers to things by itself."""

import re
import secrets

from reportgen.document import pandoc
from reportgen.document.pandoc import Node, TableRow, node, text
from reportgen.export.lowering import (
    LinePart,
    Lowered,
    Lowering,
    column_count,
    separated,
    vector_file,
)

HEADINGS = ("section", "subsection", "subsubsection", "paragraph", "subparagraph", "subparagraph")
# A table with more rows does not float, and may run over several pages.
FLOATING_ROWS = 18
# Where the text is cut into fragments. It is random, so that no text of a user's can hold it.
MARK = f"%{secrets.token_hex(8)}:"
LONG_WORD = re.compile(r"[!-~]{13,}")
WORD_JOINTS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[_/,.-])(?=[A-Za-z])")
UNBROKEN_PIECE = re.compile(".{1,16}")


class Latex(Lowering):
    """Standard commands only, so that the text also works in a contest's own class."""

    raw_format = "latex"

    def on_section(self, section: Node) -> Lowered:
        """A mark with the section's key, at which the fragments are cut."""
        return self.line(f"{MARK}{section['key']}")

    def on_emph(self, emphasis: Node) -> Lowered:
        r"""Italics by name, because some contest classes underline \emph."""
        return [self.raw(r"\textit{"), *emphasis["c"], self.raw("}")]

    def on_link(self, link: Node) -> Lowered:
        """Only the link's words."""
        _, words, _target = link["c"]
        return words

    def on_reference(self, reference: Node) -> Lowered:
        r"""The label, with \ref in place of its number."""
        return self._reference(reference)

    def _reference(self, reference: Node) -> Node:
        label = reference["label"].replace(" ", "~")
        return self.raw(label.replace(str(reference["number"]), f"\\ref{{{_label(reference)}}}"))

    def on_citation(self, citation: Node) -> Lowered:
        r"""\cite: raised in Chinese, and otherwise after a space."""
        cite = f"\\cite{{{citation['key']}}}"
        if self.terms.values["chinese"]:
            return self.raw(f"\\textsuperscript{{{cite}}}")
        return self.raw(f"~{cite}")

    def on_heading(self, heading: Node) -> Lowered:
        """A sectioning command, starred if the heading has no number."""
        if heading["centred"]:
            return self._centred(heading["text"], "large")
        command = HEADINGS[heading["level"] - 1]
        if not heading["label"]:
            command += "*"
        return self.line(f"\\{command}{{", heading["text"], "}")

    def on_styled(self, paragraph: Node) -> Lowered:
        """The centred title, or a paragraph without an indent."""
        if paragraph["kind"] == "title":
            return self._centred(paragraph["text"], "Large")
        if paragraph["kind"] == "keywords":
            return self.line("\\medskip\\noindent ", paragraph["text"])
        return self.line("\\noindent ", paragraph["text"])

    def on_tabular(self, table: Node) -> Lowered:
        """A floating table, or a long one that repeats its head on each page."""
        aligns, widths = self.columns(table, self.style["text"]["size"])
        columns = "".join(map(_column, aligns, widths, strict=True))
        caption = _caption(table)
        head = ["\\toprule\n", *self._rows([table["header"]]), "\\midrule\n"]
        body = self._rows(table["rows"])
        if len(table["rows"]) <= FLOATING_ROWS:
            return self.line(
                "\\begin{table}[!htbp]\n\\centering\n",
                *caption,
                f"\\begin{{tabular}}{{{columns}}}\n",
                *head,
                *body,
                "\\bottomrule\n\\end{tabular}\n\\end{table}",
            )
        if caption:
            caption.append("\\\\\n")
        return self.line(
            f"\\begin{{longtable}}{{{columns}}}\n",
            *caption,
            *head,
            "\\endfirsthead\n",
            *self._continued_row(table),
            *head,
            "\\endhead\n\\bottomrule\n\\endfoot\n",
            *body,
            "\\end{longtable}",
        )

    def _continued_row(self, table: Node) -> list[LinePart]:
        if not table["key"]:
            return []
        before, _, after = self.terms.values["numbering"]["continued"].partition("{label}")
        label = [text(before), self._reference(table), text(after)]
        return [f"\\multicolumn{{{len(table['header'])}}}{{c}}{{", label, "}\\\\\n"]

    def on_grid(self, grid: Node) -> Lowered:
        """A table of equal, centred columns that does not float."""
        count = column_count(grid)
        columns = _column("center", 1 / count) * count
        return self.line(
            f"\\begin{{center}}\\begin{{tabular}}{{{columns}}}\n",
            *self._rows(grid["rows"]),
            "\\bottomrule\n\\end{tabular}\\end{center}",
        )

    def on_picture(self, picture: Node) -> Lowered:
        """A floating figure, above its caption."""
        return self.line(
            "\\begin{figure}[!htbp]\n\\centering\n",
            f"\\includegraphics[width={picture['share']:.2f}\\linewidth]{{{vector_file(picture)}}}\n",
            *_caption(picture),
            "\\end{figure}",
        )

    def on_equation(self, equation: Node) -> Lowered:
        """The formula as it was written, in an environment that numbers it."""
        start = f"\\begin{{equation}}\\label{{{_label(equation)}}}"
        return self.line(f"{start}\n{equation['tex'].strip()}\n\\end{{equation}}")

    def on_bibliography(self, bibliography: Node) -> Lowered:
        """The works written out, so that compiling needs no BibTeX."""
        items: list[LinePart] = []
        for work in bibliography["works"]:
            items += [f"\n\\bibitem{{{work['key']}}} ", work["text"]]
        return self.line("\\begin{thebibliography}{99}", *items, "\n\\end{thebibliography}")

    def on_codeblock(self, listing: Node) -> Lowered:
        """A listing that its own text cannot end. The node keeps the code for `on_note`."""
        code = pandoc.source_of(listing).replace("\\end{lstlisting}", "\\end {lstlisting}")
        language = "Matlab" if "matlab" in pandoc.attributes_of(listing).classes else "Python"
        latex = (
            f"\\begin{{lstlisting}}[language={language},breaklines]\n{code}\n\\end{{lstlisting}}"
        )
        return node("RawBlock", ["latex", latex]) | {"code": code}

    def on_note(self, note: Node) -> Lowered:
        """Inside a command's argument, TeX would read a listing's text as commands."""
        return node("Note", pandoc.walk(note["c"], _listing_as_inline_code))

    def on_pagebreak(self, _: Node) -> Lowered:
        """A new page, after any floats that are still waiting."""
        return self.line("\\clearpage")

    def _centred(self, words: list[Node], size: str) -> Node:
        return self.line(f"\\begin{{center}}\\{size}\\textbf{{", words, "}\\end{center}")

    def _rows(self, rows: list[TableRow]) -> list[LinePart]:
        parts: list[LinePart] = []
        for row in rows:
            cells = [pandoc.walk(cell, self._breakable) for cell in row]
            # The braces keep a cell that starts with [ or * from being read as an option of \\.
            parts += ["{}", *separated(cells, " & "), " \\\\\n"]
        return parts

    def _breakable(self, inline: Node) -> Lowered:
        """A very long word with chances to break the line, so that it stays in its column."""
        if inline["t"] != "Str" or not LONG_WORD.search(inline["c"]):
            return inline
        pieces = []
        for word in WORD_JOINTS.split(inline["c"]):
            pieces += UNBROKEN_PIECE.findall(word)
        return separated(map(text, pieces), self.raw("\\allowbreak{}"))


def _listing_as_inline_code(element: Node) -> Node:
    if "code" not in element:
        return element
    return node("Para", [node("Code", [pandoc.attributes(), element["code"]])])


def _column(align: str, share: float) -> str:
    alignment = "raggedright" if align == "left" else "centering"
    width = f"\\dimexpr {share:.3f}\\linewidth-2\\tabcolsep\\relax"
    return f">{{\\{alignment}\\arraybackslash}}p{{{width}}}"


def _caption(exhibit: Node) -> list[LinePart]:
    if not exhibit["key"]:
        return []
    return ["\\caption{", exhibit["caption"], f"}}\\label{{{_label(exhibit)}}}\n"]


def _label(target: Node) -> str:
    """The prefix keeps our labels apart from the team's, where fragments join their paper."""
    return target["key"].replace(":", ":rg-")
