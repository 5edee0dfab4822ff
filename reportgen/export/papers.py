"""Writes everything that results.json gives: the papers, their checklists, tables and scripts."""

from functools import partial
from pathlib import Path

from reportgen.errors import choose
from reportgen.export import weasy
from reportgen.export.folder import Folder, digest_of
from reportgen.export.markdown import to_markdown
from reportgen.export.publishing import Publisher, Written, may_use_weasyprint
from reportgen.export.sheets import write_predictions, write_workbook
from reportgen.results import storage
from reportgen.results.document import Document
from reportgen.results.paper import Paper
from reportgen.study import FORMATS, Rendering
from reportgen.templating import Library
from reportgen.workers import Workers, together
from reportgen.writing.checklist import checklist_facts
from reportgen.writing.edition import Edition
from reportgen.writing.manuscript import Manuscript, compile_templates, known_sections
from reportgen.writing.numbering import Numbered, number
from reportgen.writing.scripts import compile_scripts, script_names, write_scripts
from reportgen.writing.tables import all_tables

TEXT_FOLDER = "text"
USUAL_FORMULAS = ("decrease", "pruning", "forest", "boosting", "residual", "dependence")


def editions(options: Rendering, stored: Paper | None = None) -> list[Edition]:
    """Also checks the options, which a run does before it fits anything."""
    for suffix in options.formats:
        choose(suffix, FORMATS, "format", "格式")
    library, paper = Library(options.templates), options.paper(stored)
    found = [Edition.of(library, language, paper) for language in dict.fromkeys(paper.lang)]
    for edition in found:
        for name in paper.sections or []:
            choose(name, known_sections(edition), "section", "章节")
    return found


def warm_up(options: Rendering, workers: Workers, stored: Paper | None = None) -> None:
    """Give idle moments the part of rendering that needs no results."""
    if may_use_weasyprint(options):
        formulas = Library().values("shared/formulas.toml")
        workers.prepare_typesetters(weasy.loads)
        for name in USUAL_FORMULAS:
            workers.prepare_typesetters(weasy.set_ahead, formulas[name])
    for edition in editions(options, stored):
        workers.submit(compile_templates, edition, place="here", turn="spare")
    workers.submit(compile_scripts, Library(options.templates), place="here", turn="spare")


def write_everything(
    results: Document,
    folder: Folder,
    options: Rendering | None,
    workers: Workers,
    home: Path,
    store: bool,
) -> Written:
    """Without `options`, only the results and the predictions. `home` holds the team's text."""
    written, text = Written(folder.path), storage.to_json(results)
    if store:
        folder.new(storage.FILE_NAME).write_text(text, encoding="utf-8", newline="\n")
        for at, analysis in enumerate(results.questions):
            if name := script_names(analysis, at).get("predictions"):
                write_predictions(analysis, folder.new(name))
    slots = (
        _write_papers(results, Publisher(folder, options, workers, written), home)
        if options
        else []
    )
    written.documents.sort()
    if written.failures:
        folder.manifest["stamp"] = None
    written.stale = _stale(folder, written, digest_of(text))
    folder.commit(_obsolete(folder, written, store and folder.changes(storage.FILE_NAME)))
    written.kept = folder.kept
    texts = {path for slot in slots for path in slot.parent.glob("*.md*")} - set(slots)
    written.unused_text = sorted(path for path in texts if path.stat().st_size)
    for slot in (own for own in slots if not own.exists() and home == folder.path):
        slot.parent.mkdir(parents=True, exist_ok=True)
        slot.touch()
    return written


def _stale(folder: Folder, written: Written, version: str) -> list[Path]:
    """Papers that other results produced, and that this run did not replace."""
    sources = folder.manifest.setdefault("papers", {})
    sources |= {path.relative_to(folder.path).as_posix(): version for path in written.documents}
    return [
        folder.path / name
        for name, own in sources.items()
        if own != version and (folder.path / name).exists()
    ]


def _obsolete(folder: Folder, written: Written, new_results: bool) -> list[str]:
    """Answers to an earlier study, and fragments of sections that the paper no longer has."""
    starts = [
        f"{path.parent.name}/sections/" for path in written.documents if path.suffix == ".tex"
    ]
    starts += ["predictions", "reproduce", "rules"] * new_results
    return [name for name in folder.own_files() if name.startswith(tuple(starts))]


def _write_papers(results: Document, publisher: Publisher, home: Path) -> list[Path]:
    """Gives the slot files that the papers read."""
    # Two questions at full length would pass every contest's page limit.
    default = {"length": "brief"} if results.other_questions and not results.paper.length else {}
    chosen = editions(publisher.options, results.paper.model_copy(update=default))
    scripts = write_scripts(results, chosen[0].library)
    for name, source in scripts.items():
        publisher.folder.new(name).write_text(source, encoding="utf-8")
    slots = together(
        [partial(_write_edition, results, edition, scripts, publisher, home) for edition in chosen]
    )
    return [path for own in slots for path in own]


def _write_edition(
    results: Document, edition: Edition, scripts: dict[str, str], publisher: Publisher, home: Path
) -> list[Path]:
    language, text_folder = edition.language, home / TEXT_FOLDER / edition.language
    manuscript = Manuscript(results, edition, scripts, text_folder)
    markdown, exhibits = manuscript.write(), manuscript.exhibits
    own_templates = [edition.library.own] if edition.library.own else []
    document = number(markdown, edition, exhibits.charts, [text_folder, *own_templates])
    together(
        [
            partial(publisher.publish, document, f"{language}/paper", exhibits.cited_works()),
            partial(_write_companions, manuscript, document, publisher.folder),
        ]
    )
    return [text_folder / f"{name}.md" for name in manuscript.slots]


def _write_companions(manuscript: Manuscript, document: Numbered, folder: Folder) -> None:
    edition, exhibits = manuscript.edition, manuscript.exhibits
    tables = exhibits.tables | {
        f"q{at + 1}-{name}": table
        for at, analysis in enumerate(manuscript.results.questions)
        for name, table in all_tables(edition.words(analysis, capitals=True)).items()
    }
    sheets = {f"tab {name}": [[own.caption], own.header, *own.rows] for name, own in tables.items()}
    sheets |= {
        f"fig {name}": [[own.caption], *own.cells()] for name, own in exhibits.charts.items()
    }
    write_workbook(folder.new(f"{edition.language}/tables.xlsx"), sheets)
    checklist = manuscript.write("checklist", **checklist_facts(manuscript, document))
    text = to_markdown(number(checklist, edition, {}, []))
    folder.new(f"{edition.language}/checklist.md").write_text(text, encoding="utf-8")
    folder.new(f"{edition.language}/rules.txt").write_text(
        _rules_text(manuscript), encoding="utf-8"
    )


def _rules_text(manuscript: Manuscript) -> str:
    lines = []
    for analysis in manuscript.results.questions:
        words = manuscript.edition.words(analysis)
        for rule in analysis.rules:
            known = isinstance(rule.prediction, str)
            then = words.label(rule.prediction) if known else words.response(float(rule.prediction))
            fields = {
                "model": words.model(rule.model),
                "target": words.name(analysis.target),
                "prediction": then,
            }
            fields |= {
                "conditions": words.conditions(rule.conditions),
                "rows": words.counted(rule.n_rows),
            }
            lines.append(words.term("words.rule", **fields) + "\n")
    return "".join(lines)
