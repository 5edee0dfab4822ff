"""paper.pdf through WeasyPrint."""

import contextlib
import functools
import io
import locale
import string
import sys
import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit
from urllib.request import url2pathname

from reportgen.document import pandoc
from reportgen.document.edition import MILLIMETRES_PER_INCH, POINTS_PER_INCH, Edition
from reportgen.document.numbering import Numbered
from reportgen.errors import OutputError, say
from reportgen.export.figure_places import FigurePlace
from reportgen.export.formulas import formula_image
from reportgen.export.html import CONTINUED_PLACE, END_MARK, FIGURE_PLACE, Html
from reportgen.export.page_gaps import Gaps, with_filled_pages
from reportgen.language.fonts import BUNDLED, subset

POINTS_PER_PIXEL = 0.75
PAGE_EDGES = ("top-left", "top-right", "bottom-center")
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
    setter = _Setter(document, folder)
    text, listings = _text_and_listings(document)
    _, paper = with_filled_pages(text, setter.text)
    pages = list(paper.pages)
    if listings.blocks:
        first_page = f"<style>@page :first {{ counter-reset: page {len(pages) + 1} }}</style>"
        pages += setter.laid_out(Html(listings, folder).page() + first_page).pages
    places = _figure_places(pages, document, folder)
    labels = _continued_labels(pages, Html(document, folder))
    if labels:
        label_pdf = setter.laid_out(_label_pages(labels)).write_pdf(full_fonts=True)
        for number, label in enumerate(labels):
            places.append(_place(label_pdf, label.page, label.corners, number))
    return paper.copy(pages).write_pdf(full_fonts=True), places


def _text_and_listings(document: Numbered) -> tuple[Numbered, Numbered]:
    """The text may be laid out several times, so the appendix's programs are set apart from it."""
    blocks = document.blocks
    start = len(blocks)
    # A running head counts all pages, which takes one layout of the whole.
    if not document.edition.style["page"]["header"]:
        listing = ("Heading", "CodeBlock", "Section")
        while start > 1 and blocks[start - 1]["t"] in listing:
            start -= 1
    if not any(block["t"] == "CodeBlock" for block in blocks[start:]):
        start = len(blocks)
    return replace(document, blocks=blocks[:start]), replace(document, blocks=blocks[start:])


class _Setter:
    """Lays out HTML with one paper's style sheet and fonts."""

    def __init__(self, document: Numbered, folder: Path) -> None:
        from weasyprint import CSS
        from weasyprint.text.fonts import FontConfiguration

        self.folder = folder
        lowering = Html(document, folder)
        edition = document.edition
        css = lowering.shell("paper.css.j2", header=list(map(_css_string, lowering.header_parts())))
        characters = lowering.characters() + css + string.printable + BULLETS_AND_HYPHEN
        self.fetcher = _fetcher(
            _subset_fonts(edition, set(characters)), [folder, *edition.library.folders]
        )
        self.fonts = FontConfiguration()
        base = (edition.library.folders[0].resolve() / "styles/paper.css").as_uri()
        self.sheet = CSS(
            string=css, base_url=base, font_config=self.fonts, url_fetcher=self.fetcher
        )
        self.images: dict[str, Any] = {}

    def laid_out(self, page: str) -> Any:
        from weasyprint import HTML

        # Without a base URL, links to other files stay relative.
        source = HTML(string=page, url_fetcher=self.fetcher)
        return source.render(
            stylesheets=[self.sheet], font_config=self.fonts, full_fonts=True, cache=self.images
        )

    def text(self, document: Numbered) -> tuple[Any, Gaps]:
        paper = self.laid_out(Html(document, self.folder).page())
        margin = document.edition.style["page"]["bottom"] * POINTS_PER_INCH / MILLIMETRES_PER_INCH
        gaps = {}
        for page in paper.pages:
            for anchor, (_, top, _, _) in page.anchors.items():
                key = anchor.removeprefix(END_MARK)
                if anchor.startswith(END_MARK) and key not in page.anchors:
                    gaps[key] = (page.height - top) * POINTS_PER_PIXEL - margin
        return paper, gaps


class Label(NamedTuple):
    """Words for an empty box on a page. Its corners are in pixels."""

    text: str
    page: int
    corners: tuple[float, float, float, float]


def _continued_labels(pages: list[Any], lowering: Html) -> list[Label]:
    """One for each page that a table runs on to. CSS cannot tell those from its first."""
    labels = []
    for table in pandoc.nodes(lowering.document.blocks, "Tabular"):
        anchor = f"{CONTINUED_PLACE}{table['key']}"
        numbers = [number for number, page in enumerate(pages) if anchor in page.anchors]
        for number in numbers[1:]:
            labels.append(Label(lowering.continued(table), number, pages[number].anchors[anchor]))
    return labels


def _label_pages(labels: list[Label]) -> str:
    """HTML with a page for each label, in the size of its box."""
    page = ""
    for number, label in enumerate(labels):
        left, top, right, bottom = label.corners
        size = f"size: {right - left}px {bottom - top}px !important; margin: 0 !important"
        edges = " ".join(f"@{edge} {{ content: none !important }}" for edge in PAGE_EDGES)
        page += f"<style>@page label{number} {{ {size}; {edges} }}</style>"
        page += f'<p class="caption" style="page: label{number}; margin: 0 !important">{escape(label.text)}</p>'
    return page


def _place(
    figure: Path | bytes, page: int, corners: Sequence[float], figure_page: int = 0
) -> FigurePlace:
    left, top, right, bottom = [side * POINTS_PER_PIXEL for side in corners]
    return FigurePlace(figure, page, left, top, right - left, bottom - top, figure_page)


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
                places.append(_place(folder / "figures" / f"{name}.pdf", number, corners))
    return places
