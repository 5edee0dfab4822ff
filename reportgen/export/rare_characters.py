"""Gives LaTeX a font for the Chinese characters that TeX Live's own fonts lack, such as 镕 and 喆."""

from pathlib import Path

from reportgen.language.fonts import BUNDLED, beyond_tex, subset

FONT_FILE = "fonts/rare.otf"
# ctex's text, sans and code fonts, and the family of headings.
FAMILIES = (r"\CJKrmdefault", r"\CJKsfdefault", r"\CJKttdefault", "zhhei")


def fallback_preamble(text: str, folder: Path) -> str:
    """Writes the font beside paper.tex, if the text needs it."""
    rare = beyond_tex(text)
    if not rare:
        return ""
    (folder / FONT_FILE).parent.mkdir(exist_ok=True)
    (folder / FONT_FILE).write_bytes(subset(BUNDLED["serif"], {*rare, " "}))
    preamble = "\\xeCJKsetup{AutoFallBack=true}\n"
    for family in FAMILIES:
        preamble += f"\\setCJKfallbackfamilyfont{{{family}}}[Path=fonts/]{{rare.otf}}\n"
    return preamble
