"""paper.pdf through WeasyPrint."""

import contextlib
import functools
import io
import locale
import string
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit
from urllib.request import url2pathname

from reportgen.document.edition import Edition
from reportgen.document.numbering import Numbered
from reportgen.errors import OutputError, say
from reportgen.export.figure_places import FigurePlace
from reportgen.export.formulas import formula_image
from reportgen.export.html import FIGURE_PLACE, Html
from reportgen.language.fonts import BUNDLED, subset

POINTS_PER_PIXEL = 0.75
# In a Chinese paper these must be full-width, so the Latin font goes without them.
CHINESE_PUNCTUATION = set("“”‘’—…")
# WeasyPrint adds these to the text by itself.
BULLETS_AND_HYPHEN = "•◦▪‐"


class Unusable(OutputError):
    """WeasyPrint cannot work on this machine."""


@functools.cache
def obstacle() -> str | None:
    """Why WeasyPrint cannot be used here, if it cannot."""
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
            # It asks for a system library to subset fonts with. Ours are subset already.
            warnings.filterwarnings("ignore", "HarfBuzz-Subset")
            import weasyprint  # noqa: F401
    except OSError, ImportError:
        # As after a plain pip install on Windows or macOS.
        return say("WeasyPrint cannot find the Pango library.", "WeasyPrint 找不到 Pango 库。")
    # It keeps the fonts there, names them once in each encoding, and silently goes without them
    # if the names differ.
    folder = tempfile.gettempdir()
    local_encoding = locale.getpreferredencoding(do_setlocale=False)
    if folder.encode(local_encoding, "replace") != folder.encode("utf-8", "backslashreplace"):
        return say(
            f"WeasyPrint cannot load fonts from the temporary folder {folder} under this locale.",
            f"在当前的系统编码下，WeasyPrint 无法从临时文件夹 {folder} 载入字体。",
        )
    return None


def set_ahead(tex: str) -> None:
    """Set a displayed formula before a paper asks for it, if WeasyPrint is loaded here."""
    if "weasyprint" in sys.modules:
        formula_image(tex, False)


def _fetcher(fonts: dict[str, bytes], folders: list[Path]) -> Any:
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class LocalFetcher(URLFetcher):
        """Serves our fonts, inline data and the given folders; never the network."""

        def fetch(self, url: str, headers: Any = None) -> Any:
            parts = urlsplit(url)
            if parts.scheme == "font":
                return URLFetcherResponse(url, fonts[parts.path])
            if parts.scheme != "data" and not _is_file_in(parts, folders):
                raise ValueError(f"{url} is outside the template and output folders")
            return super().fetch(url, headers)

    return LocalFetcher()


def _is_file_in(url: SplitResult, folders: list[Path]) -> bool:
    if url.scheme != "file":
        return False
    path = Path(url2pathname(url.path)).resolve()
    return not url.netloc and any(path.is_relative_to(folder.resolve()) for folder in folders)


def _css_string(text: str) -> str:
    escaped = ""
    for character in text:
        escaped += character if character.isalnum() else f"\\{ord(character):06x}"
    return f'"{escaped}"'


def typeset(document: Numbered, folder: Path) -> tuple[bytes, list[FigurePlace]]:
    """The PDF, and the places that it keeps for the figures. `folder` will hold the paper."""
    if obstacle() is not None:
        raise Unusable(obstacle())
    from weasyprint import CSS, HTML
    from weasyprint.text.fonts import FontConfiguration

    lowering = Html(document, folder)
    edition = document.edition
    html, shown = lowering.page()
    css = lowering.shell("paper.css.j2", header=list(map(_css_string, lowering.header_parts())))
    fonts = _subset_fonts(edition, set(shown + css + string.printable + BULLETS_AND_HYPHEN))
    fetcher = _fetcher(fonts, [folder, *edition.library.folders])
    configuration = FontConfiguration()
    base = (edition.library.folders[0].resolve() / "styles/paper.css").as_uri()
    sheet = CSS(string=css, base_url=base, font_config=configuration, url_fetcher=fetcher)
    # Without a base URL, links to other files stay relative.
    source = HTML(string=html, url_fetcher=fetcher)
    laid_out = source.render(stylesheets=[sheet], font_config=configuration, full_fonts=True)
    places = _figure_places(laid_out.pages, document, folder)
    return laid_out.write_pdf(full_fonts=True), places


def _subset_fonts(edition: Edition, characters: set[str]) -> dict[str, bytes]:
    """Each role's font with only these characters. WeasyPrint takes seconds for a Chinese one."""
    fonts = {}
    for role in BUNDLED:
        kept = characters
        if "latin" in role and edition.terms.values["chinese"]:
            kept = characters - CHINESE_PUNCTUATION
        fonts[role] = subset(edition.font(role), kept)
    return fonts


def _figure_places(pages: list[Any], document: Numbered, folder: Path) -> list[FigurePlace]:
    places = []
    for number, page in enumerate(pages):
        for anchor, corners in page.anchors.items():
            name = anchor.removeprefix(FIGURE_PLACE)
            if anchor.startswith(FIGURE_PLACE) and name in document.charts:
                left, top, right, bottom = [side * POINTS_PER_PIXEL for side in corners]
                figure = folder / "figures" / f"{name}.pdf"
                places.append(FigurePlace(figure, number, left, top, right - left, bottom - top))
    return places
