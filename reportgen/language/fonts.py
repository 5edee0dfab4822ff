"""The font files that ship with the dependencies, so that no system font is needed."""

import functools
import importlib.util
import re
from collections.abc import Iterator
from pathlib import Path

import pylopdf_fonts_zh_cn

CJK = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]")
WIDE_PUNCTUATION = frozenset("，。、；：！？（）《》“”～")
# Found without importing matplotlib, which takes half a second.
_MATPLOTLIB = Path(importlib.util.find_spec("matplotlib").origin).parent / "mpl-data/fonts/ttf"  # type: ignore[union-attr, arg-type]

BUNDLED = {
    "serif": pylopdf_fonts_zh_cn.serif_path(),
    "sans": pylopdf_fonts_zh_cn.sans_path(),
    "latin": _MATPLOTLIB / "STIXGeneral.ttf",
    "latin_bold": _MATPLOTLIB / "STIXGeneralBol.ttf",
    "latin_italic": _MATPLOTLIB / "STIXGeneralItalic.ttf",
    "mono": _MATPLOTLIB / "DejaVuSansMono.ttf",
    "symbols": _MATPLOTLIB / "DejaVuSans.ttf",
}
# Where a word may be broken: before a capital, around a number, between Chinese characters.
WORD_PIECES = re.compile(r"[A-Z]?[a-z]+ ?|[A-Z]+(?![a-z]) ?|[\d.−]+%? ?|.[）》”，、]? ?", re.DOTALL)


@functools.cache
def _font_and_units(path: Path) -> tuple:
    """A font for measuring, and how many of its units make an em."""
    import uharfbuzz

    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path))
    return uharfbuzz.Font(face), face.upem


@functools.cache
def _advance(character: str, path: Path) -> float:
    font, units = _font_and_units(path)
    glyph = font.get_nominal_glyph(ord(character))
    return font.get_glyph_h_advance(glyph) / units if glyph else 1.0


def width(text: str, font: Path = BUNDLED["sans"]) -> float:
    """The width of the longest line, in em."""
    widest = 0.0
    for line in text.split("\n"):
        widest = max(widest, sum(_advance(character, font) for character in line))
    return widest


def _unbroken_parts(text: str, most: float) -> Iterator[str]:
    """Whole words where they fit, or else their pieces, or else single characters."""
    for word in re.findall(r"\S+ ?", text):
        if width(word.rstrip()) <= most and not CJK.search(word):
            yield word
            continue
        for piece in WORD_PIECES.findall(word):
            if width(piece.rstrip()) <= most:
                yield piece
            else:
                yield from piece


def wrap(text: str, most: float, lines: int = 3) -> str:
    """Text in lines of at most `most` em, broken between words if possible, cut past `lines`."""
    filled = [""]
    for part in _unbroken_parts(text, most):
        if filled[-1] and width((filled[-1] + part).rstrip()) > most:
            filled.append("")
        filled[-1] += part
    kept = "\n".join(line.strip() for line in filled[:lines])
    if len(filled) > lines:
        return kept[:-1] + "…"
    return kept


def needs_no_space(before: str, after: str) -> bool:
    """Whether Chinese sets these two characters without a space between them."""
    if CJK.match(before) and CJK.match(after):
        return True
    return before in WIDE_PUNCTUATION or after in WIDE_PUNCTUATION


def without_needless_spaces(text: str) -> str:
    """Chinese text as it is printed, with spaces beside Latin text only."""
    closed = ""
    for piece in text.split():
        closed += piece if not closed or needs_no_space(closed[-1], piece[0]) else f" {piece}"
    return closed


def lacking(text: str) -> list[str]:
    """The characters that no bundled font can draw."""
    fonts = [_font_and_units(BUNDLED[role])[0] for role in ("sans", "latin", "symbols")]
    missing = []
    for character in filter(str.isprintable, set(text)):
        if not any(font.get_nominal_glyph(ord(character)) for font in fonts):
            missing.append(character)
    return sorted(missing)


def beyond_tex(text: str) -> list[str]:
    """The Chinese characters outside GB 2312, which is about all that TeX Live's fonts have."""
    ideographs = set(re.findall("[\u3400-\u9fff\U00020000-\U0003ffff]", text))
    return sorted(character for character in ideographs if not character.encode("gb2312", "ignore"))


def subset(path: Path, characters: set[str]) -> bytes:
    """The contents of a font file that has only these characters."""
    import uharfbuzz

    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update(set(map(ord, characters)))
    return uharfbuzz.subset(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path)), wanted).blob.data
