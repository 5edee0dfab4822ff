"""Numbers a tree's headings, exhibits and citations, and resolves its cross references."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from reportgen.document import pandoc
from reportgen.document.edition import Edition
from reportgen.document.marks import (
    DEEPEST_HEADING,
    EXHIBITS,
    Tree,
    by_section,
    malformed,
    read_marks,
)
from reportgen.document.pandoc import Node
from reportgen.document.shortening import without_passages
from reportgen.document.spacing import close_up
from reportgen.figures.charts import Chart

KINDS = {"tab": "table", "fig": "figure", "eq": "equation"}
# As LaTeX prints a reference that points at nothing.
LOST_REFERENCE = "??"

type Numbered = Tree
"""A tree that is ready to be written in any format."""


def number(
    markdown: str, edition: Edition, charts: dict[str, Chart], folders: list[Path]
) -> Numbered:
    """The document of this Markdown, with all of its optional passages."""
    tree = read_marks(markdown, edition, charts, folders)
    return numbered(replace(tree, blocks=without_passages(tree, set())))


def numbered(tree: Tree, in_workbook: set[str] | None = None) -> Numbered:
    """`in_workbook` has the keys of the tables and figures that had to make room."""
    numberer = _Numberer(tree, in_workbook or set())
    blocks = []
    for section, run in by_section(tree.blocks):
        numberer.section = section
        blocks += pandoc.walk(run, numberer.counted)
    resolved = []
    for section, run in by_section(blocks):
        numberer.section = section
        resolved += pandoc.walk(run, numberer.resolved)
    charts = {
        name: chart for name, chart in tree.charts.items() if f"fig:{name}" in numberer.targets
    }
    return replace(tree, blocks=resolved, charts=charts)


class _Numberer:
    """Goes through the nodes twice: to count, and then to resolve."""

    def __init__(self, tree: Tree, in_workbook: set[str]) -> None:
        self.edition = tree.edition
        self.terms = tree.edition.terms
        self.in_workbook = in_workbook
        self.section = ""
        self.counts: Counter[str] = Counter()
        self.heading_counts = [0] * DEEPEST_HEADING
        self.targets: dict[str, dict[str, Any]] = {}
        """By key, the kind, number and label of all that a reference can point at."""
        self.in_appendix: set[str] = set()
        self.cited: dict[str, int] = {}
        # A template that lists the works by itself has fixed their numbers.
        self.numbers_works = any(block["t"] == "Bibliography" for block in tree.blocks)

    def counted(self, element: Node) -> Node:
        """The node with its number, if it takes one."""
        if element["t"] == "Heading":
            return element | {"label": self._take_heading_number(element)}
        if element["t"] in EXHIBITS:
            return element | self._take_number(element["key"])
        if element["t"] == "Citation" and self.numbers_works:
            return element | {"number": self.cited.setdefault(element["key"], len(self.cited) + 1)}
        return element

    def _take_number(self, key: str | None) -> dict[str, Any]:
        """The next number of the key's kind, with its label. Without a key there is neither."""
        if key is None:
            return {"label": ""}
        prefix, _, _ = key.partition(":")
        if prefix not in KINDS:
            raise malformed(key)
        kind = KINDS[prefix]
        self.counts[kind] += 1
        label = self.terms.term(f"numbering.{kind}", number=self.counts[kind])
        self.targets[key] = {"key": key, "kind": kind, "number": self.counts[kind], "label": label}
        if self.section == "appendix":
            self.in_appendix.add(key)
        return self.targets[key]

    def _take_heading_number(self, heading: Node) -> str:
        """Such as 2.1, or at the top level the language's numeral if the style asks for it."""
        level = heading["level"]
        if "unnumbered" in heading["classes"] or level >= DEEPEST_HEADING:
            return ""
        counts = self.heading_counts
        counts[level - 1] += 1
        counts[level:] = [0] * (DEEPEST_HEADING - level)
        numerals = self.terms.values["numerals"]
        wants_numeral = level == 1 and self.edition.style["headings"]["numerals"]
        if wants_numeral and counts[0] <= len(numerals):
            return self.terms.term("numbering.heading", number=numerals[counts[0] - 1])
        return ".".join(map(str, counts[:level]))

    def resolved(self, element: Node) -> Node | list[Node]:
        """A node at any depth, once everything has its number."""
        if element["t"] == "Reference":
            return self._reference(element)
        if element["t"] == "Bibliography":
            works = [work | {"number": self.cited.get(work["key"])} for work in element["works"]]
            cited = [work for work in works if work["number"]]
            return element | {"works": sorted(cited, key=lambda work: work["number"])}
        if self.terms.values["chinese"]:
            close_up(element)
        return element

    def _reference(self, reference: Node) -> Node | list[Node]:
        key = reference["key"]
        if key in self.in_workbook:
            return pandoc.text(self.terms.term("numbering.in_workbook"))
        if key not in self.targets:
            if reference.get("by_team"):
                return pandoc.text(LOST_REFERENCE)
            raise malformed(key)
        found = {"t": "Reference", **self.targets[key]}
        if reference.get("bare"):
            found["label"] = f"({found['number']})"
        if key not in self.in_appendix or self.section == "appendix":
            return found
        before, _, after = self.terms.values["numbering"]["in_appendix"].partition("{label}")
        around = [pandoc.text(words) | {"is_added": True} for words in (before, after)]
        return [part for part in (around[0], found, around[1]) if part.get("c") != ""]
