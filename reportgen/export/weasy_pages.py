"""Has WeasyPrint lay out a paper's pages, with our fonts and nothing from the network."""

import string
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit
from urllib.request import url2pathname

from reportgen.document import pandoc
from reportgen.document.edition import Edition, in_points
from reportgen.document.numbering import Numbered
from reportgen.export.html import END_MARK, Html
from reportgen.export.page_gaps import Gaps
from reportgen.language.fonts import BUNDLED, subset

POINTS_PER_PIXEL = 0.75
# In a Chinese paper these must be full-width, so the Latin font goes without them.
CHINESE_PUNCTUATION = set("“”‘’—…")
# WeasyPrint adds these to the text by itself.
BULLETS_AND_HYPHEN = "•◦▪‐"


class Setter:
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
        self.first_layout: Any = None
        """It has the title, for the file's properties."""
        self.last_blocks: list[pandoc.Node] = []
        self.last_pages: list[Any] = []

    def laid_out(self, page: str) -> Any:
        """WeasyPrint's document for this HTML."""
        from weasyprint import HTML

        # Without a base URL, links to other files stay relative.
        source = HTML(string=page, url_fetcher=self.fetcher)
        return source.render(
            stylesheets=[self.sheet], font_config=self.fonts, full_fonts=True, cache=self.images
        )

    def continued(self, pages: list[Any], rest: Numbered) -> list[Any]:
        """These pages, and after them those of the rest."""
        numbering = f"<style>@page :first {{ counter-reset: page {len(pages) + 1} }}</style>"
        paper = self.laid_out(Html(rest, self.folder).page() + numbering)
        self.first_layout = self.first_layout or paper
        return [*pages, *paper.pages]

    def text(self, document: Numbered) -> tuple[list[Any], Gaps]:
        """Its pages. Those before the first change are the last layout's."""
        start, n_pages = self._unchanged(document)
        pages = self.continued(
            self.last_pages[:n_pages], replace(document, blocks=document.blocks[start:])
        )
        self.last_blocks, self.last_pages = document.blocks, pages
        margin = in_points(document.edition.style["page"]["bottom"])
        gaps = {}
        for key, number in _waiting_exhibits(pages).items():
            page = pages[number - 1]
            _, top, _, _ = page.anchors[END_MARK + key]
            gaps[key] = (page.height - top) * POINTS_PER_PIXEL - margin
        return pages, gaps

    def _unchanged(self, document: Numbered) -> tuple[int, int]:
        """How many blocks and pages come before the last unmoved exhibit that opens a page."""
        found = (0, 0)
        if _counts_pages(document):
            return found
        opening = _waiting_exhibits(self.last_pages)
        for position, (old, new) in enumerate(zip(self.last_blocks, document.blocks, strict=False)):
            if old is not new:
                break
            if new.get("may_move") and new["key"] in opening:
                found = (position, opening[new["key"]])
        return found


def _waiting_exhibits(pages: list[Any]) -> dict[str, int]:
    """For each exhibit that had to wait for the next page, the number of pages before it."""
    waiting = {}
    for number, page in enumerate(pages, 1):
        for anchor in page.anchors:
            key = anchor.removeprefix(END_MARK)
            if anchor.startswith(END_MARK) and key not in page.anchors:
                waiting[key] = number
    return waiting


def text_and_listings(document: Numbered) -> tuple[Numbered, Numbered]:
    """The text may be laid out several times, so the appendix's programs are set apart from it."""
    blocks = document.blocks
    start = len(blocks)
    if not _counts_pages(document):
        listing = ("Heading", "CodeBlock", "Section")
        while start > 1 and blocks[start - 1]["t"] in listing:
            start -= 1
    if not any(block["t"] == "CodeBlock" for block in blocks[start:]):
        start = len(blocks)
    return replace(document, blocks=blocks[:start]), replace(document, blocks=blocks[start:])


def _counts_pages(document: Numbered) -> bool:
    """A running head counts all pages, which takes one layout of the whole."""
    return document.edition.style["page"]["header"]


def _subset_fonts(edition: Edition, characters: set[str]) -> dict[str, bytes]:
    """Each role's font with only these characters. WeasyPrint takes seconds for a Chinese one."""
    fonts = {}
    for role in BUNDLED:
        kept = characters
        if "latin" in role and edition.terms.values["chinese"]:
            kept = characters - CHINESE_PUNCTUATION
        fonts[role] = subset(edition.font(role), kept)
    return fonts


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
