"""paper.pdf through WeasyPrint."""

import contextlib
import functools
import io
import locale
import sys
import tempfile
import warnings
from pathlib import Path

from reportgen.document.numbering import Numbered
from reportgen.errors import OutputError, say
from reportgen.export.figure_places import FigurePlace
from reportgen.export.formulas import formula_image
from reportgen.export.page_gaps import with_filled_pages
from reportgen.export.weasy_pages import Setter, text_and_listings
from reportgen.export.weasy_places import continued_places, figure_places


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


def typeset(document: Numbered, folder: Path) -> tuple[bytes, list[FigurePlace]]:
    """The PDF, and the places that it keeps for the figures. `folder` will hold the paper."""
    if obstacle() is not None:
        raise Unusable(obstacle())
    setter = Setter(document, folder)
    text, listings = text_and_listings(document)
    pages = with_filled_pages(text, setter.text)
    if listings.blocks:
        pages = setter.continued(pages, listings)
    places = figure_places(pages, document, folder) + continued_places(pages, document, setter)
    return setter.first_layout.copy(pages).write_pdf(full_fonts=True), places
