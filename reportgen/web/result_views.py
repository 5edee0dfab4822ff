"""What the page shows of the results and the paper. These run in a helper process."""

import io
import zipfile
from pathlib import Path
from typing import Any

import pypdfium2

from reportgen import pipeline, storage
from reportgen.checking import pages, rules
from reportgen.document.built_ins import built_in_chart, built_in_table
from reportgen.document.edition import Edition
from reportgen.document.library import Library
from reportgen.document.supporting import files_of
from reportgen.errors import message_language
from reportgen.export import archive, section_copies
from reportgen.figures.painter import encoded
from reportgen.file_names import is_within
from reportgen.kinds import kind_named
from reportgen.kinds.protocol import Sheet
from reportgen.results.answer import Answer
from reportgen.results.paper import Paper
from reportgen.settings.rendering import Rendering
from reportgen.web.project import Project

MOST_FIGURES = 2
MOST_ROWS = 12
PAGE_SCALE = 1.6


def _edition() -> Edition:
    return Edition.of(Library(), message_language(), Paper())


def answers_view(project: Project) -> list[dict[str, Any]]:
    """Each question's answer and warnings, its main table and the names of its main figures."""
    results = storage.load(project.path(f"out/{storage.FILE_NAME}"))
    numbers = {position: number for number, parts in results.chapters.items() for position in parts}
    return [
        _answer_view(answer)
        | {"number": numbers[position], "sheets": _first_rows(answer, position)}
        for position, answer in enumerate(results.questions)
    ]


def _first_rows(answer: Answer, position: int) -> list[dict[str, Any]]:
    """The top of each answer file, such as the predictions."""
    number = _edition().terms.numbers.number
    sheets = []
    for file in files_of(answer, position).values():
        if isinstance(file, Sheet):
            header, *rows = file.rows()
            cells = [
                [number(cell) if isinstance(cell, float) else cell for cell in row]
                for row in rows[:MOST_ROWS]
            ]
            sheets.append({"name": file.name, "n_rows": len(rows), "header": header, "rows": cells})
    return sheets


def _answer_view(answer: Answer) -> dict[str, Any]:
    kind, edition = kind_named(answer.kind), _edition()
    words, titled = edition.words(answer), edition.words(answer, capitals=True)
    headline = kind.headline(words)
    table = built_in_table(titled, headline.table, MOST_ROWS) if headline.table else None
    charts = {name: built_in_chart(titled, name) for name in kind.main_figures or kind.figures}
    return {
        "title": words.question_title() or headline.subject or headline.task,
        "answer": headline.answer,
        "details": [*headline.details],
        "notes": [*headline.notes],
        "warnings": [words.term(f"findings.{code}") for code in answer.warnings],
        "table": table
        and {
            "caption": table.caption,
            "header": table.header,
            "rows": [list(map(str, row)) for row in table.rows],
        },
        "figures": [[name, chart.caption] for name, chart in charts.items() if chart][
            :MOST_FIGURES
        ],
    }


def figure_picture(project: Project, position: int, name: str) -> bytes:
    """A question's figure as a PNG file."""
    edition = _edition()
    answer = storage.load(project.path(f"out/{storage.FILE_NAME}")).questions[position]
    chart = built_in_chart(edition.words(answer, capitals=True), name)
    return encoded(chart, edition.look, [".png"])[0] if chart else b""


def page_count(pdf: Path) -> int:
    """Like the next, it reads the bytes, since an open file could not be replaced on Windows."""
    with pypdfium2.PdfDocument(pdf.read_bytes()) as document:
        return len(document)


def page_picture(pdf: Path, number: int) -> bytes:
    """A page, counted from 1, as a PNG file."""
    content = io.BytesIO()
    with pypdfium2.PdfDocument(pdf.read_bytes()) as document:
        document[number - 1].render(scale=PAGE_SCALE).to_pil().save(
            content, "PNG", compress_level=1
        )
    return content.getvalue()


def _rendering(project: Project, language: str) -> Rendering:
    options = pipeline.with_remembered_templates(Rendering(lang=[language]), project.out)
    if options.templates:
        project.checked(options.templates)
    return options


def rewritable_sections(project: Project, language: str) -> dict[str, str]:
    """The name and the title of each section that is still stock text."""
    options = _rendering(project, language)
    return section_copies.section_titles(storage.load(project.out), options, project.out)


def start_rewriting(project: Project, language: str, section: str) -> None:
    """Copy a section's text to a file of the team's."""
    options = _rendering(project, language)
    section_copies.write_copies(storage.load(project.out), [section], options, project.out)


def latex_archive(project: Project, language: str) -> bytes:
    """paper.tex with everything that it includes."""
    folder, content = project.path(f"out/{language}"), io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as packed:
        for path in sorted(folder.rglob("*.*")):
            is_needed = path.suffix in (".tex", ".bib") or path.parent != folder
            if is_needed and is_within(path, project.folder):
                packed.write(path, path.relative_to(folder))
    return content.getvalue()


def supporting_archive(project: Project) -> bytes:
    """What `reportgen pack` writes."""
    return archive.pack(storage.load(project.out), project.out).read_bytes()


def checked_pdf(pdf: Path, style: str) -> dict[str, Any]:
    """What `reportgen check` prints."""
    wanted, read = Library().style(style)["rules"], pages.read_pdf(pdf)
    return {
        "n_pages": len(read.pages),
        "breaches": rules.breaches(read, wanted),
        "reminders": list(rules.reminders(read, wanted)),
    }
