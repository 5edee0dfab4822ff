"""A section's prose as a Markdown file, for the team to rewrite in its own words."""

from dataclasses import replace
from pathlib import Path

from reportgen.document import pandoc
from reportgen.document.checklist import section_title
from reportgen.document.draft import write_draft
from reportgen.document.marks import by_section
from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import Node, attributes, node, plain_text
from reportgen.document.rewriting import is_rewritten, is_stock_text
from reportgen.document.sections import LISTS
from reportgen.document.team_text import REWRITTEN
from reportgen.errors import choose, refusal
from reportgen.export.lowering import Lowered, Lowering
from reportgen.export.papers import editions_for, text_folder_of
from reportgen.file_names import is_within
from reportgen.results.document import Document
from reportgen.settings.rendering import Rendering


class Copy(Lowering):
    """The Markdown that a team may write. Each exhibit is a line that names it."""

    raw_format = "markdown"

    def __init__(self, document: Numbered) -> None:
        super().__init__(document)
        self.demotion = document.blocks[0]["demotion"]

    def on_reference(self, reference: Node) -> Lowered:
        """A link, whose words are only there to be read."""
        return self.raw(f"[{reference['label']}]({reference['key']})")

    def on_str(self, words: Node) -> Lowered:
        """That an exhibit is in the appendix is said anew in each paper."""
        return [] if "is_added" in words else words

    def on_citation(self, citation: Node) -> Lowered:
        """As the team cites its own works."""
        return self.raw(f"{'' if self.terms.values['chinese'] else ' '}[@{citation['key']}]")

    def on_heading(self, heading: Node) -> Lowered:
        """At the level that it would have in a paper of one question."""
        level = heading["level"] - self.demotion
        return node("Header", [level, attributes(heading["classes"]), heading["text"]])

    def on_styled(self, paragraph: Node) -> Lowered:
        """A paragraph that goes on after an equation is known by its first word."""
        return node("Para", paragraph["text"])

    def on_tabular(self, exhibit: Node) -> Lowered:
        """A table, a figure or an equation stays up to date, so the file only says where it goes."""
        if not exhibit["key"]:
            return []
        words = f"{exhibit['label']} {plain_text(exhibit.get('caption', []))}".replace("--", "–")
        return node("Para", [self.raw(f"![]({exhibit['key']}) <!-- {words.strip()} -->")])

    on_picture = on_equation = on_tabular


def section_titles(results: Document, options: Rendering, home: Path) -> dict[str, str]:
    """The name and the title of each section that can still be rewritten, in the first language."""
    edition = editions_for(results, options)[0]
    document = write_draft(results, edition, {}, text_folder_of(home, edition.language)).document
    return {key: section_title(key, results, edition) for key in _stock_sections(document)}


def write_copies(results: Document, names: list[str], options: Rendering, home: Path) -> list[Path]:
    """Write a copy of each named section in each language. Nothing is written if any is refused."""
    copies = {}
    for edition in editions_for(results, options):
        folder = text_folder_of(home, edition.language)
        paths = {name: folder / REWRITTEN / f"{Path(name).name}.md" for name in names}
        for path in paths.values():
            _check_free(path, home)
        document = write_draft(results, edition, {}, folder).document
        sections = _stock_sections(document)
        for name, path in paths.items():
            blocks = sections[choose(name, sections, "section", "章节")]
            lowered = Copy(replace(document, blocks=blocks)).lowered()
            copies[path] = pandoc.write(lowered, pandoc.READER)
    for path, text in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return list(copies)


def _check_free(path: Path, home: Path) -> None:
    if not is_within(path, home) or (path.exists() and path.stat().st_size):
        raise refusal(
            f"{path} is there already. Edit it, or move it away to start again.",
            f"{path} 已存在。请直接修改它；若要重新开始，请先把它移走。",
        )


def _stock_sections(document: Numbered) -> dict[str, list[Node]]:
    """Each section's mark and its stock text."""
    sections = {}
    for key, run in by_section(document.blocks):
        stock = list(filter(is_stock_text, run))
        if (
            key
            and key not in LISTS
            and not is_rewritten(run)
            and any(block["t"] != "Heading" for block in stock)
        ):
            sections[key] = [run[0], *stock]
    return sections
