"""paper.tex for XeLaTeX, and one fragment per section that needs no preamble of ours."""

import re
import secrets
import unicodedata
from pathlib import Path
from typing import Any

from reportgen.document import pandoc
from reportgen.document.edition import Edition
from reportgen.document.harmless import check_tex
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, node
from reportgen.export.lowering import Lowering
from reportgen.export.rare_characters import FONT_FILE, fallback_preamble
from reportgen.language.fonts import CJK, beyond_tex

HEADINGS = ("section", "subsection", "subsubsection", "paragraph", "subparagraph", "subparagraph")
FLOATING_ROWS = 18
# Where the text is cut into fragments. It is random, so that no text of a user's can hold it.
MARK = f"%{secrets.token_hex(8)}:"
PACKAGES = {
    "amsmath": r"\\begin\{equation\}|\\eqref|\\\(",
    "amssymb": r"\\mathbb",
    "graphicx": r"\\includegraphics",
    "array": r"\\arraybackslash",
    "booktabs": r"\\toprule",
    "longtable": r"\\begin\{longtable\}",
    "listings": r"\\begin\{lstlisting\}",
}
# Text fonts lack these signs, so they are set as mathematics.
GREEK = {
    chr(code): "\\" + unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda")
    for code in range(0x3B1, 0x3CA)
    if chr(code) not in "ος"
}
SIGNS = GREEK | {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∈": r"\in", "∉": r"\notin", "−": "-", "±": r"\pm",
    "×": r"\times", "→": r"\to", "≈": r"\approx", "√": r"\surd", "∞": r"\infty", "Δ": r"\Delta",
    "Ω": r"\Omega", "Σ": r"\Sigma", "℃": r"^\circ\mathrm{C}", "～": r"\sim", "²": "^2", "³": "^3",
    **{chr(0x2080 + digit): f"_{digit}" for digit in range(10)},
}  # fmt: skip
SIGN = re.compile(f"([{''.join(SIGNS)}])")


class Latex(Lowering):
    raw_format = "latex"

    def on_section(self, own: Node) -> Any:
        return self.line(f"{MARK}{own['key']}")

    def on_emph(self, own: Node) -> Any:
        # Some contest classes underline \emph.
        return [self.raw(r"\textit{"), *own["c"], self.raw("}")]

    def on_link(self, own: Node) -> Any:
        return own["c"][1]

    def on_reference(self, own: Node) -> Any:
        label = own["label"].replace(" ", "~")
        return self.raw(label.replace(str(own["number"]), f"\\ref{{{_label(own)}}}"))

    def on_citation(self, own: Node) -> Any:
        cite = f"\\cite{{{own['key']}}}"
        return self.raw(
            f"\\textsuperscript{{{cite}}}" if self.terms.values["chinese"] else f"~{cite}"
        )

    def on_heading(self, own: Node) -> Any:
        if own["centred"]:
            return self.line("\\begin{center}\\large\\textbf{", own["text"], "}\\end{center}")
        return self.line(
            f"\\{HEADINGS[own['level'] - 1]}{'' if own['label'] else '*'}{{", own["text"], "}"
        )

    def on_styled(self, own: Node) -> Any:
        if own["kind"] == "title":
            return self.line("\\begin{center}\\Large\\textbf{", own["text"], "}\\end{center}")
        return self.line("\\medskip" * (own["kind"] == "keywords") + "\\noindent ", own["text"])

    def _rows(self, rows: list[list[list[Node]]]) -> list[Any]:
        # The braces keep a cell that starts with [ or * from being read as an option of \\.
        cells = [
            [part for cell in row for part in (" & ", self.breakable(cell, "\\allowbreak{}"))]
            for row in rows
        ]
        return [part for row in cells for part in ("{}", *row[1:], " \\\\\n")]

    def on_tabular(self, own: Node) -> Any:
        aligns, widths = self.columns(own, self.style["text"]["size"])
        spec, caption = "".join(map(_column, aligns, widths)), _caption(own)
        head, body = (
            ["\\toprule\n", *self._rows([own["header"]]), "\\midrule\n"],
            self._rows(own["rows"]),
        )
        if len(own["rows"]) > FLOATING_ROWS:
            first = [*caption, "\\\\\n"] if caption else []
            start = [f"\\begin{{longtable}}{{{spec}}}\n", *first, *head, "\\endfirsthead\n", *head]
            return self.line(
                *start, "\\endhead\n\\bottomrule\n\\endfoot\n", *body, "\\end{longtable}"
            )
        start = [
            "\\begin{table}[!htbp]\n\\centering\n",
            *caption,
            f"\\begin{{tabular}}{{{spec}}}\n",
        ]
        return self.line(*start, *head, *body, "\\bottomrule\n\\end{tabular}\n\\end{table}")

    def on_grid(self, own: Node) -> Any:
        count = len(own["rows"][0])
        spec = _column("center", 1 / count) * count
        start = f"\\begin{{center}}\\begin{{tabular}}{{{spec}}}\n"
        return self.line(
            start, *self._rows(own["rows"]), "\\bottomrule\n\\end{tabular}\\end{center}"
        )

    def on_picture(self, own: Node) -> Any:
        file = own["file"].replace(".png", ".pdf") if own["drawn"] else own["file"]
        image = f"\\includegraphics[width={own['share']:.2f}\\linewidth]{{{file}}}\n"
        return self.line(
            "\\begin{figure}[!htbp]\n\\centering\n", image, *_caption(own), "\\end{figure}"
        )

    def on_equation(self, own: Node) -> Any:
        return self.line(
            f"\\begin{{equation}}\\label{{{_label(own)}}}\n{own['tex'].strip()}\n\\end{{equation}}"
        )

    def on_bibliography(self, own: Node) -> Any:
        items = [
            part
            for work in own["works"]
            for part in (f"\n\\bibitem{{{work['key']}}} ", work["text"])
        ]
        return self.line("\\begin{thebibliography}{99}", *items, "\n\\end{thebibliography}")

    def on_codeblock(self, own: Node) -> Any:
        code = own["c"][1].replace("\\end{lstlisting}", "\\end {lstlisting}")
        listing = f"\\begin{{lstlisting}}[language=Python,breaklines]\n{code}\n\\end{{lstlisting}}"
        return node("RawBlock", ["latex", listing]) | {"code": code}

    def on_note(self, own: Node) -> Any:
        """Inside a command's argument, TeX would read a listing's text as commands."""

        def as_inline(inner: Node) -> Node:
            if "code" not in inner:
                return inner
            return node("Para", [node("Code", [pandoc.attributes(), inner["code"]])])

        return node("Note", pandoc.walk(own["c"], as_inline))

    def on_pagebreak(self, _: Node) -> Any:
        return self.line("\\clearpage")


def _column(align: str, share: float) -> str:
    alignment = "raggedright" if align == "left" else "centering"
    return f">{{\\{alignment}\\arraybackslash}}p{{\\dimexpr {share:.3f}\\linewidth-2\\tabcolsep\\relax}}"


def _caption(own: Node) -> list[Any]:
    return ["\\caption{", own["caption"], f"}}\\label{{{_label(own)}}}\n"] if own["key"] else []


def _label(own: Node) -> str:
    return own["key"].replace(":", ":rg-")


def _finished(latex: str) -> str:
    """Outside listings: signs as mathematics, and nothing that needs pandoc's own preamble."""
    parts = re.split(r"(\\begin\{lstlisting\}.*?\\end\{lstlisting\})", latex, flags=re.DOTALL)
    for at in range(0, len(parts), 2):
        text = SIGN.sub(lambda sign: f"\\ensuremath{{{SIGNS[sign[1]]}}}", parts[at])
        text = re.sub(r"^ *\\tightlist\n|^\\def\\labelenum.*\n", "", text, flags=re.MULTILINE)
        # A blank line around an equation would end the paragraph.
        text = text.replace("\n\n\\begin{equation}", "\n\\begin{equation}")
        text = text.replace("\\end{equation}\n\n\\noindent ", "\\end{equation}\n")
        # thebibliography sets its own heading.
        parts[at] = re.sub(r"\\\w*section\*\{[^\n]*\}\n+(?=\\begin\{thebibliography)", "", text)
    return "".join(parts)


def _fragment(body: str, shift: int) -> str:
    lower = dict(zip(HEADINGS[:4], HEADINGS[shift:], strict=False))
    body = re.sub(
        rf"^\\({'|'.join(lower)})\b", lambda own: "\\" + lower[own[1]], body, flags=re.MULTILINE
    )
    body = body.replace("\\clearpage", "").strip()
    needed = [name for name, use in PACKAGES.items() if re.search(use, body)]
    chinese = " Holds Chinese: compile with XeLaTeX and ctex." if CJK.search(body) else ""
    if rare := beyond_tex(body):
        chinese += f" Your font may lack {''.join(rare)}: paper.tex shows how to load {FONT_FILE}."
    return f"% Packages used: {', '.join(needed) or 'none'}.{chinese}\n{body}\n"


def _check_raw_values(edition: Edition, works: list[Any]) -> None:
    """These come from TOML files, and are printed as they stand."""
    terms = edition.terms.values
    values = [*terms["numbering"].values(), terms["page"]["references"]]
    values.append(edition.style["word_fonts"]["latin"])
    for work in works:
        for field, value in work.items():
            values += [field, *value] if isinstance(value, list) else [field, value]
    for value in values:
        check_tex(str(value))


def write(
    document: Numbered, path: Path, heading_level: int = 1, works: list[Any] | None = None
) -> None:
    lowering = Latex(document)
    _check_raw_values(document.edition, works or [])
    pieces = [node("Plain", [pandoc.text(part)]) for part in lowering.header_parts()]
    blocks = [own for piece in pieces for own in (piece, lowering.line(f"{MARK}|"))]
    latex = pandoc.write([*blocks, *lowering.lowered()], "latex", "--syntax-highlighting=none")
    *header, body = (part.strip("\n") for part in _finished(latex).split(f"{MARK}|"))
    text = re.sub(rf"^{MARK}.*\n+", "", body, flags=re.MULTILINE)
    shell = lowering.shell(
        "paper.tex.j2", body=text, header=header, has_chinese=bool(CJK.search(body))
    )
    start = "\\begin{document}"
    if "ctex" in shell.partition(start)[0]:
        shell = shell.replace(start, fallback_preamble(shell, path.parent) + start, 1)
    path.write_text(shell, encoding="utf-8")
    if works is None:
        return
    (path.parent / "references.bib").write_text(
        lowering.shell("references.bib.j2", works=works), encoding="utf-8"
    )
    (folder := path.parent / "sections").mkdir(exist_ok=True)
    _, *sections = re.split(rf"^{MARK}(.*)$", body, flags=re.MULTILINE)
    for name, own in zip(sections[::2], sections[1::2], strict=True):
        if name:
            (folder / f"{name}.tex").write_text(_fragment(own, heading_level - 1), encoding="utf-8")
