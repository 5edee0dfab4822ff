"""One edition's paper and checklist, as plain data that can pass between processes."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.document import pandoc
from reportgen.document.checklist import ChecklistFacts
from reportgen.document.edition import Edition
from reportgen.document.manuscript import Manuscript
from reportgen.document.marks import Tree, by_section, read_marks
from reportgen.document.numbering import Numbered, number, numbered
from reportgen.document.rewriting import (
    is_rewritten,
    own_characters,
    unseen_passages,
    with_own_words,
)
from reportgen.document.shortening import Shortened, shortened
from reportgen.document.statements import Statement, statements_of
from reportgen.document.time_limit import in_time, own_folder
from reportgen.figures.charts import Chart
from reportgen.kinds import kind_named
from reportgen.language.tables import Table
from reportgen.results.document import Document


@dataclass(frozen=True)
class Draft:
    """A paper before it has a format, with what the files beside it are made from."""

    document: Numbered
    works: list[dict[str, Any]]
    """The cited works, in order."""
    tables: dict[str, Table]
    charts: dict[str, Chart]
    """With those that had to make room."""
    slots: list[str]
    """The names of the places that take the team's own text."""
    from_team: Counter[str]
    """Characters of the team's own text in each section."""
    team_texts: dict[str, str]
    """The team's files that it holds, by their names in the text folder."""
    statements: list[Statement]
    lost_keys: list[str]
    """What the team's text shows or refers to, though these results have no such exhibit."""
    shortening: Shortened


def write_draft(
    results: Document, edition: Edition, scripts: dict[str, str], text_folder: Path | None
) -> Draft:
    """The paper, with the team's text. A user's templates run under the time limit."""
    folder = own_folder(edition.library, *edition.lineage)
    return in_time(
        folder, _draft, results, edition, scripts, text_folder, units=len(results.questions)
    )


def _draft(
    results: Document, edition: Edition, scripts: dict[str, str], text_folder: Path | None
) -> Draft:
    manuscript = Manuscript(results, edition, scripts, text_folder)
    markdown = manuscript.write()
    exhibits = manuscript.exhibits
    picture_folders = [folder for folder in (text_folder, edition.library.own) if folder]
    pictures = {}
    for answer in results.questions:
        pictures.update(kind_named(answer.kind).pictures(answer))
    whole = read_marks(markdown, edition, exhibits.charts, picture_folders, pictures)
    unseen = unseen_passages(whole)
    rewritten, unplaced = with_own_words(whole, unseen)
    shortening = shortened(rewritten, unseen)
    document = numbered(shortening.tree, shortening.left_out)
    cited = [citation["key"] for citation in pandoc.nodes(document.blocks, "Citation")]
    return Draft(
        document=document,
        works=[
            exhibits.works[key] | {"key": key}
            for key in dict.fromkeys(cited)
            if key in exhibits.works
        ],
        tables=exhibits.tables,
        charts=exhibits.charts,
        slots=manuscript.team_text.slots,
        from_team=manuscript.team_text.characters + _rewritten_characters(whole),
        team_texts=manuscript.team_text.texts,
        statements=statements_of(whole),
        lost_keys=sorted({*unplaced, *_dangling(rewritten)}),
        shortening=shortening,
    )


def _rewritten_characters(tree: Tree) -> Counter[str]:
    counts: Counter[str] = Counter()
    for section, run in by_section(tree.blocks):
        if is_rewritten(run):
            counts[section] = own_characters(run, tree.edition.terms.values["chinese"])
    return counts


def _dangling(tree: Tree) -> set[str]:
    keys = {block.get("key") for block in tree.blocks}
    references = pandoc.nodes(tree.blocks, "Reference")
    return {reference["key"] for reference in references if reference.get("by_team")} - keys


def write_checklist(
    results: Document, scripts: dict[str, str], draft: Draft, facts: ChecklistFacts
) -> Numbered:
    """What the team must still write or verify in this draft, as a document of its own."""
    edition = draft.document.edition
    folder = own_folder(edition.library, *edition.lineage)
    return in_time(folder, _checklist, results, edition, scripts, facts)


def _checklist(
    results: Document, edition: Edition, scripts: dict[str, str], facts: ChecklistFacts
) -> Numbered:
    markdown = Manuscript(results, edition, scripts).write("checklist", **facts._asdict())
    return number(markdown, edition, charts={}, folders=[])
