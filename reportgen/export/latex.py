"""paper.tex for XeLaTeX, and one fragment per section that needs no preamble of ours."""

import re
import unicodedata
from pathlib import Path
from typing import Any

from reportgen.document import pandoc
from reportgen.document.edition import Edition
from reportgen.document.harmless import check_tex
from reportgen.document.marks import DEEPEST_HEADING
from reportgen.document.numbering import Numbered
from reportgen.export.latex_nodes import HEADINGS, MARK, Latex
from reportgen.export.rare_characters import FONT_FILE, fallback_preamble
from reportgen.language.fonts import CJK, beyond_tex

BEGIN_DOCUMENT = "\\begin{document}"
END_OF_HEADER_PART = f"{MARK}|"
LISTING = re.compile(r"(\\begin\{lstlisting\}.*?\\end\{lstlisting\})", re.DOTALL)
PANDOC_LIST_SETTINGS = re.compile(r"^ *\\tightlist\n|^\\def\\labelenum.*\n", re.MULTILINE)
BIBLIOGRAPHY_HEADING = re.compile(r"\\\w*section\*\{[^\n]*\}\n+(?=\\begin\{thebibliography)")
HEADING_COMMAND = re.compile(rf"^\\({'|'.join(HEADINGS[:DEEPEST_HEADING])})\b", re.MULTILINE)
# Each package, and what shows that a fragment needs it.
PACKAGES = {
    "amsmath": r"\\begin\{equation\}|\\eqref|\\\(",
    "amssymb": r"\\mathbb",
    "graphicx": r"\\includegraphics",
    "array": r"\\arraybackslash",
    "booktabs": r"\\toprule",
    "longtable": r"\\begin\{longtable\}",
    "listings": r"\\begin\{lstlisting\}",
}


def _greek_commands() -> dict[str, str]:
    commands = {}
    for letter in "αβγδεζηθικλμνξπρστυφχψω":
        name = unicodedata.name(letter).split()[-1].lower()
        commands[letter] = "\\" + name.replace("lamda", "lambda")
    return commands


# Text fonts lack these signs, so they are set as mathematics.
SIGNS = _greek_commands() | {
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "∈": r"\in", "∉": r"\notin", "−": "-", "±": r"\pm",
    "×": r"\times", "→": r"\to", "≈": r"\approx", "√": r"\surd", "∞": r"\infty", "Δ": r"\Delta",
    "Ω": r"\Omega", "Σ": r"\Sigma", "℃": r"^\circ\mathrm{C}", "～": r"\sim", "²": "^2", "³": "^3",
    **{chr(ord("₀") + digit): f"_{digit}" for digit in range(10)},
}  # fmt: skip
SIGN = re.compile(f"[{''.join(SIGNS)}]")


def write(
    document: Numbered, path: Path, heading_level: int = 1, works: list[Any] | None = None
) -> None:
    """Save the paper. With `works`, also references.bib and the fragments in sections/."""
    lowering = Latex(document)
    # The team has its own works in its own .bib files.
    built_in_works = [work for work in works or [] if "is_own" not in work]
    _check_raw_values(document.edition, built_in_works)
    header, marked_body = _header_and_body(lowering)
    body = re.sub(rf"^{MARK}.*\n*", "", marked_body, flags=re.MULTILINE)
    has_chinese = bool(CJK.search(marked_body))
    paper = lowering.shell("paper.tex.j2", body=body, header=header, has_chinese=has_chinese)
    preamble, _, _ = paper.partition(BEGIN_DOCUMENT)
    if "ctex" in preamble:
        fallback = fallback_preamble(paper, path.parent)
        paper = paper.replace(BEGIN_DOCUMENT, fallback + BEGIN_DOCUMENT, 1)
    path.write_text(paper, encoding="utf-8")
    if works is None:
        return
    bibtex = lowering.shell("references.bib.j2", works=built_in_works)
    (path.parent / "references.bib").write_text(bibtex, encoding="utf-8")
    _write_fragments(marked_body, path.parent / "sections", heading_level)


def _check_raw_values(edition: Edition, works: list[Any]) -> None:
    """These come from TOML files, and are printed as they stand."""
    terms = edition.terms.values
    values = [*terms["numbering"].values(), terms["page"]["references"]]
    values.append(edition.style["word_fonts"]["latin"])
    for work in works:
        for field, value in work.items():
            values.append(field)
            if isinstance(value, list):
                values += value
            else:
                values.append(value)
    for value in values:
        check_tex(str(value))


def _header_and_body(lowering: Latex) -> tuple[list[str], str]:
    """The parts of the running head, and the text with its marks, from one run of pandoc."""
    blocks = []
    for part in lowering.header_parts():
        blocks.append(pandoc.node("Plain", [pandoc.text(part)]))
        blocks.append(lowering.line(END_OF_HEADER_PART))
    blocks += lowering.lowered()
    latex = _finished(pandoc.write(blocks, "latex", "--syntax-highlighting=none"))
    *header, body = [part.strip("\n") for part in latex.split(END_OF_HEADER_PART)]
    return header, body


def _finished(latex: str) -> str:
    """pandoc's LaTeX with its prose tidied, and its listings left as they are."""
    parts = LISTING.split(latex)
    # Prose and listings take turns.
    parts[::2] = map(_tidied, parts[::2])
    return "".join(parts)


def _tidied(prose: str) -> str:
    """Signs as mathematics, and nothing that needs pandoc's own preamble."""
    prose = SIGN.sub(_as_mathematics, prose)
    prose = PANDOC_LIST_SETTINGS.sub("", prose)
    # A blank line around an equation would end the paragraph.
    prose = prose.replace("\n\n\\begin{equation}", "\n\\begin{equation}")
    prose = prose.replace("\\end{equation}\n\n\\noindent ", "\\end{equation}\n")
    # thebibliography sets its own heading.
    return BIBLIOGRAPHY_HEADING.sub("", prose)


def _as_mathematics(sign: re.Match[str]) -> str:
    return f"\\ensuremath{{{SIGNS[sign[0]]}}}"


def _write_fragments(marked_body: str, folder: Path, heading_level: int) -> None:
    folder.mkdir(exist_ok=True)
    # Each mark's key and the text after it take turns. A mark without a key ends a section.
    _, *parts = re.split(rf"^{MARK}(.*)$", marked_body, flags=re.MULTILINE)
    for key, section in zip(parts[::2], parts[1::2], strict=True):
        if key:
            fragment = _fragment(section, heading_level - 1)
            (folder / f"{key}.tex").write_text(fragment, encoding="utf-8")


def _fragment(section: str, shift: int) -> str:
    """A section with its headings `shift` levels down, under a comment on what it needs."""

    def shifted(command: re.Match[str]) -> str:
        return "\\" + HEADINGS[HEADINGS.index(command[1]) + shift]

    section = HEADING_COMMAND.sub(shifted, section).replace("\\clearpage", "").strip()
    needed = [name for name, use in PACKAGES.items() if re.search(use, section)]
    comment = f"% Packages used: {', '.join(needed) or 'none'}."
    if CJK.search(section):
        comment += " Holds Chinese: compile with XeLaTeX and ctex."
    rare = beyond_tex(section)
    if rare:
        comment += f" Your font may lack {''.join(rare)}: paper.tex shows how to load {FONT_FILE}."
    return f"{comment}\n{section}\n"
