"""Writes everything that results.json gives: the papers, their checklists, tables and scripts."""

from functools import partial
from pathlib import Path

from reportgen.errors import choose, refusal, say
from reportgen.export import weasy
from reportgen.export.folder import Folder, digest_of
from reportgen.export.markdown import to_markdown
from reportgen.export.publishing import Publisher, Written, may_use_weasyprint
from reportgen.export.sheets import write_predictions, write_workbook
from reportgen.file_names import file_within, is_within
from reportgen.results import storage
from reportgen.results.document import Document
from reportgen.results.paper import FORMATS, Paper
from reportgen.study import Rendering
from reportgen.templating import Library, is_built_in
from reportgen.waiting import together
from reportgen.workers import Workers
from reportgen.writing.draft import Draft, write_checklist, write_draft
from reportgen.writing.edition import Edition
from reportgen.writing.manuscript import compile_templates, known_sections
from reportgen.writing.scripts import SCRIPT_TEMPLATES, compile_scripts, script_names, write_scripts
from reportgen.writing.tables import all_tables
from reportgen.writing.time_limit import own_folder

TEXT_FOLDER = "text"
USUAL_FORMULAS = ("decrease", "pruning", "forest", "boosting", "residual", "dependence")


def editions(options: Rendering, stored: Paper | None = None) -> list[Edition]:
    """Also checks the options, which a run does before it fits anything."""
    library, paper = Library(options.templates), options.paper(stored)
    for suffix in paper.formats:
        choose(suffix, FORMATS, "format", "格式")
    found = [Edition.of(library, language, paper) for language in dict.fromkeys(paper.lang)]
    for edition in found:
        for name in paper.sections or []:
            choose(name, known_sections(edition), "section", "章节")
    return found


def warm_up(options: Rendering, workers: Workers, stored: Paper | None = None) -> None:
    """Give idle moments the part of rendering that needs no results."""
    if may_use_weasyprint(options.paper(stored)):
        formulas = Library().values("shared/formulas.toml")
        workers.prepare_typesetters(weasy.obstacle)
        for name in USUAL_FORMULAS:
            workers.prepare_typesetters(weasy.set_ahead, formulas[name])
    # A user's own templates are compiled where they run, under a time limit.
    for edition in editions(options, stored):
        if not own_folder(edition.library, *edition.lineage):
            workers.submit(compile_templates, edition, place="here", turn="spare")
    workers.submit(compile_scripts, Library(), place="here", turn="spare")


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
    slots = []
    if options:
        slots = _write_papers(results, options, Publisher(folder, workers, written), home)
    written.documents.sort()
    if written.failures:
        folder.mark_incomplete()
    written.stale = _stale(folder, written, digest_of(text))
    folder.commit(_obsolete(folder, written, store and folder.changes(storage.FILE_NAME)))
    written.note_commit(folder)
    texts = {path for slot in slots for path in slot.parent.glob("*.md*")} - set(slots)
    written.unused_text = sorted(path for path in texts if path.stat().st_size)
    for slot in (own for own in slots if not own.exists() and home == folder.path):
        if is_within(slot, folder.path):
            slot.parent.mkdir(parents=True, exist_ok=True)
            slot.touch()
    return written


def _stale(folder: Folder, written: Written, version: str) -> list[Path]:
    """Papers and an archive that other results produced, and that this run did not replace."""
    sources = folder.manifest.papers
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
    return [name for name in folder.manifest.files if name.startswith(tuple(starts))]


def _write_papers(
    results: Document, options: Rendering, publisher: Publisher, home: Path
) -> list[Path]:
    """Gives the slot files that the papers read."""
    # Two questions at full length would pass every contest's page limit.
    default = {"length": "brief"} if results.other_questions and not results.paper.length else {}
    chosen = editions(options, results.paper.model_copy(update=default))
    scripts = write_scripts(results, chosen[0].library)
    publisher.written.notices += _own_code(chosen)
    for name, source in scripts.items():
        publisher.folder.new(name).write_text(source, encoding="utf-8")
    slots = together(
        [partial(_write_edition, results, edition, scripts, publisher, home) for edition in chosen]
    )
    return [path for own in slots for path in own]


def _own_code(chosen: list[Edition]) -> list[str]:
    """Templates that write programs for the user to run. No sandbox reaches those."""
    own, names = chosen[0].library.own, [f"code/{kind}.py.j2" for kind in SCRIPT_TEMPLATES]
    if own is None:
        return []
    for edition in chosen:
        if "tex" in edition.paper.formats:
            names += [
                str(edition.style_file(name)) for name in ("paper.tex.j2", "references.bib.j2")
            ]
    return [
        say(
            f"{own / name} writes code that you will run. If it is not yours, read it first.",
            f"{own / name} 生成的是将由你运行的代码；若来自他人，请先阅读。",
        )
        for name in dict.fromkeys(names)
        if file_within(own, name) and not is_built_in(own / name, name)
    ]


def _write_edition(
    results: Document, edition: Edition, scripts: dict[str, str], publisher: Publisher, home: Path
) -> list[Path]:
    language, text_folder = edition.language, home / TEXT_FOLDER / edition.language
    if not is_within(text_folder, home):
        raise refusal(
            f"A link takes {text_folder} out of the output folder. Copy your text there instead.",
            f"{text_folder} 经由链接指向输出文件夹之外，请改为把文字复制到其中。",
        )
    draft = write_draft(results, edition, scripts, text_folder)
    together(
        [
            partial(publisher.publish, draft.document, f"{language}/paper", draft.works),
            partial(_write_companions, results, scripts, draft, publisher.folder),
        ]
    )
    return [text_folder / f"{name}.md" for name in draft.slots]


def _write_companions(
    results: Document, scripts: dict[str, str], draft: Draft, folder: Folder
) -> None:
    edition, charts = draft.document.edition, draft.document.charts
    tables = draft.tables | {
        f"q{at + 1}-{name}": table
        for at, analysis in enumerate(results.questions)
        for name, table in all_tables(edition.words(analysis, capitals=True)).items()
    }
    sheets = {f"tab {name}": [[own.caption], own.header, *own.rows] for name, own in tables.items()}
    sheets |= {f"fig {name}": [[own.caption], *own.cells()] for name, own in charts.items()}
    write_workbook(folder.new(f"{edition.language}/tables.xlsx"), sheets)
    text = to_markdown(write_checklist(results, scripts, draft))
    folder.new(f"{edition.language}/checklist.md").write_text(text, encoding="utf-8")
    folder.new(f"{edition.language}/rules.txt").write_text(
        _rules_text(results, edition), encoding="utf-8"
    )


def _rules_text(results: Document, edition: Edition) -> str:
    lines = []
    for analysis in results.questions:
        words = edition.words(analysis)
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
