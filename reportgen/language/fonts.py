"""The font files that ship with the dependencies, so that no system font is needed."""

import functools
import importlib.util
import re
from pathlib import Path

import pylopdf_fonts_zh_cn

CJK = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]")
WIDE_PUNCTUATION = "，。、；：！？（）《》“”～"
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
WORD_PIECES = re.compile(r"[A-Z]?[a-z]+ ?|[A-Z]+(?![a-z]) ?|[\d.−]+%? ?|.[）》”，、]? ?", re.DOTALL)


@functools.cache
def _measure(path: Path) -> tuple:
    import uharfbuzz

    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path))
    return uharfbuzz.Font(face), face.upem


@functools.cache
def _advance(character: str, path: Path) -> float:
    font, units = _measure(path)
    glyph = font.get_nominal_glyph(ord(character))
    return font.get_glyph_h_advance(glyph) / units if glyph else 1.0


def width(text: str, font: Path = BUNDLED["sans"]) -> float:
    """The width of the longest line, in em."""
    return max(sum(_advance(character, font) for character in line) for line in text.split("\n"))


def wrap(text: str, most: float, lines: int = 3) -> str:
    """Text in lines of at most `most` em, broken between words if it can be; cut off past `lines`."""
    done = [""]
    for word in re.findall(r"\S+ ?", text):
        whole = width(word.rstrip()) <= most and not CJK.search(word)
        for piece in [word] if whole else WORD_PIECES.findall(word):
            for part in [piece] if width(piece.rstrip()) <= most else piece:
                if done[-1] and width((done[-1] + part).rstrip()) > most:
                    done.append("")
                done[-1] += part
    kept = [line.strip() for line in done[:lines]]
    return "\n".join(kept)[:-1] + "…" if len(done) > lines else "\n".join(kept)


def needs_no_space(before: str, after: str) -> bool:
    """Whether Chinese sets these two characters without a space between them."""
    both_chinese = CJK.match(before) and CJK.match(after)
    return bool(both_chinese) or any(own and own in WIDE_PUNCTUATION for own in (before, after))


def lacking(text: str) -> list[str]:
    """The characters that no bundled font can draw."""
    fonts = [_measure(BUNDLED[role])[0] for role in ("sans", "latin", "symbols")]
    visible = (character for character in set(text) if character.isprintable())
    return sorted(
        own for own in visible if not any(font.get_nominal_glyph(ord(own)) for font in fonts)
    )


def beyond_tex(text: str) -> list[str]:
    """The Chinese characters outside GB 2312, which is about all that TeX Live's fonts have."""
    ideographs = set(re.findall("[\u3400-\u9fff\U00020000-\U0003ffff]", text))
    return sorted(own for own in ideographs if not own.encode("gb2312", "ignore"))


def subset(path: Path, characters: set[str]) -> bytes:
    import uharfbuzz

    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update(set(map(ord, characters)))
    return uharfbuzz.subset(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path)), wanted).blob.data
