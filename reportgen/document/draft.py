"""One edition's paper and checklist, as plain data that can pass between processes."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.document.checklist import ChecklistFacts, checklist_facts
from reportgen.document.edition import Edition
from reportgen.document.manuscript import Manuscript
from reportgen.document.numbering import Numbered, number
from reportgen.document.time_limit import in_time, own_folder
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
    slots: list[str]
    """The names of the places that take the team's own text."""
    from_team: Counter[str]
    """Characters of the team's own text in each section."""


def write_draft(
    results: Document, edition: Edition, scripts: dict[str, str], text_folder: Path
) -> Draft:
    """The paper, with the team's text. A user's templates run under the time limit."""
    folder = own_folder(edition.library, *edition.lineage)
    return in_time(
        folder, _draft, results, edition, scripts, text_folder, units=len(results.questions)
    )


def _draft(
    results: Document, edition: Edition, scripts: dict[str, str], text_folder: Path
) -> Draft:
    manuscript = Manuscript(results, edition, scripts, text_folder)
    markdown = manuscript.write()
    exhibits = manuscript.exhibits
    picture_folders = [text_folder]
    if edition.library.own:
        picture_folders.append(edition.library.own)
    pictures = {}
    for answer in results.questions:
        pictures.update(kind_named(answer.kind).pictures(answer))
    document = number(markdown, edition, exhibits.charts, picture_folders, pictures)
    return Draft(
        document, exhibits.cited_works(), exhibits.tables, manuscript.slots, manuscript.from_team
    )


def write_checklist(results: Document, scripts: dict[str, str], draft: Draft) -> Numbered:
    """What the team must still write or verify in this draft, as a document of its own."""
    edition = draft.document.edition
    facts = checklist_facts(results, draft.document, draft.from_team)
    folder = own_folder(edition.library, *edition.lineage)
    return in_time(folder, _checklist, results, edition, scripts, facts)


def _checklist(
    results: Document, edition: Edition, scripts: dict[str, str], facts: ChecklistFacts
) -> Numbered:
    markdown = Manuscript(results, edition, scripts).write("checklist", **facts._asdict())
    return number(markdown, edition, charts={}, folders=[])
