"""Which template files are sections, and which of them a paper has."""

from collections.abc import Sequence

from reportgen.document.edition import Edition
from reportgen.document.library import SUFFIX
from reportgen.kinds import all_kinds
from reportgen.kinds.protocol import AnyKind

OPENING = ("abstract", "problem", "assumptions")
CLOSING = ("discussion", "references", "appendix")
# These are written once for all questions.
SHARED_SECTIONS = OPENING + CLOSING
# These have no prose for a team to rewrite.
LISTS = ("references", "appendix")
# What a kind may add to the shared sections, each from a file in the kind's folder.
PARTS = (
    *("title", "heading", "abstract", "keywords", "task", "approach"),
    *("assumptions", "symbols", "files", "details", "code"),
)
NOT_SECTIONS = (
    "paper",
    "phrases",
    "steps",
    "examined",
    "verdicts",
    "appraisals",
    "advice",
    "checklist",
    "batch",
)


def default_sections(kinds: Sequence[AnyKind]) -> list[str]:
    """The sections of a paper with questions of these kinds."""
    chapters = [name for kind in kinds for name in kind.sections]
    return list(dict.fromkeys([*OPENING, *chapters, *CLOSING]))


def known_sections(edition: Edition) -> list[str]:
    """The built-in sections of every kind, and those that a team has added."""
    names = set(default_sections(all_kinds()))
    for root in edition.library.folders:
        for language in edition.lineage:
            for kind in all_kinds():
                for path in (root / language / kind.section_folder).glob(f"*{SUFFIX}"):
                    name = path.name.removesuffix(SUFFIX)
                    if not (kind.section_folder and name in PARTS):
                        names.add(name)
    return sorted(names - set(NOT_SECTIONS))
