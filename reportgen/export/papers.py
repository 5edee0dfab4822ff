"""Writes everything that results.json gives: the papers, their checklists, tables and scripts."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from reportgen import storage
from reportgen.document.built_ins import all_tables
from reportgen.document.checklist import ChecklistFacts, checklist_facts, section_title
from reportgen.document.draft import Draft, write_checklist, write_draft
from reportgen.document.edition import Edition
from reportgen.document.library import BUILT_IN, Library, is_built_in
from reportgen.document.manuscript import compile_templates
from reportgen.document.scripts import write_scripts
from reportgen.document.sections import known_sections
from reportgen.document.stale_numbers import Ledger, NumberCheck, check_numbers
from reportgen.document.supporting import ANSWERS, all_files, files_of, hand_in_names
from reportgen.document.team_text import REWRITTEN
from reportgen.document.time_limit import own_folder
from reportgen.errors import choose, refusal, say
from reportgen.export import weasy
from reportgen.export.folder import Folder, digest_of
from reportgen.export.manifest import PRIVATE
from reportgen.export.markdown import to_markdown
from reportgen.export.notices import draft_notices
from reportgen.export.publishing import Publisher, Written, may_use_weasyprint
from reportgen.export.sheets import Rows, write_answers, write_workbook
from reportgen.file_names import file_within, is_within
from reportgen.kinds import kind_named
from reportgen.kinds.protocol import Sheet
from reportgen.results.document import Document
from reportgen.results.paper import FORMATS, Paper
from reportgen.running.run import Run
from reportgen.settings.rendering import Rendering

TEXT_FOLDER = "text"
USUAL_FORMULAS = ("decrease", "pruning", "forest", "boosting", "newton", "dependence")
# The names that kinds give their files. A batch's summary may lie in the same folder.
SUPPORTING_FILE = re.compile(
    r"(?!summary\.)[^/]+\.(py|csv|xlsx)|answer_[^/]+\.json|own_code(_q\d+)?/.+"
)


def editions(options: Rendering, stored: Paper | None = None) -> list[Edition]:
    """Also checks the options, which a run does before it fits anything."""
    library = Library(options.templates)
    paper = options.paper(stored)
    for suffix in paper.formats:
        choose(suffix, FORMATS, "format", "格式")
    found = [Edition.of(library, language, paper) for language in dict.fromkeys(paper.lang)]
    for edition in found:
        for name in paper.sections or []:
            choose(name, known_sections(edition), "section", "章节")
    return found


def editions_for(results: Document, options: Rendering) -> list[Edition]:
    """The editions of these results' paper."""
    paper = results.paper
    if len(results.questions) > 1 and paper.length is None:
        # Two questions at full length would pass every contest's page limit.
        paper = paper.model_copy(update={"length": "brief"})
    return editions(options, paper)


def warm_up(chosen: list[Edition], kinds: Sequence[str], run: Run) -> None:
    """Queue the part of rendering that needs no results, which would later leave a core idle."""
    if may_use_weasyprint(chosen[0].paper):
        formulas = Library().values("shared/formulas.toml")
        run.when_idle(weasy.obstacle)
        for name in USUAL_FORMULAS:
            run.when_idle(weasy.set_ahead, formulas[name])
    for edition in chosen:
        # A user's own templates are compiled where they run, under a time limit.
        if kinds and not own_folder(edition.library, *edition.lineage):
            run.start(compile_templates, edition, kinds, place="here")


def write_everything(
    results: Document, folder: Folder, options: Rendering | None, run: Run, home: Path, store: bool
) -> Written:
    """Without `options`, only the results and the answer files. `home` holds the team's text."""
    written = Written(folder.path)
    text = storage.to_json(results)
    if store:
        folder.new(storage.FILE_NAME).write_text(text, encoding="utf-8", newline="\n")
        for _, file in all_files(results):
            if isinstance(file, Sheet):
                write_answers(file.rows(), folder.new(file.name))
    if ANSWERS in hand_in_names(results) and (store or not (folder.path / ANSWERS).exists()):
        write_workbook(folder.new(ANSWERS), _all_answers(results))
    slots = []
    if options:
        slots = _write_papers(results, options, Publisher(folder, run, written), home)
    written.documents.sort()
    if written.failures:
        folder.mark_incomplete()
    written.stale = _stale(folder, written, digest_of(text))
    new_results = store and folder.changes(storage.FILE_NAME)
    folder.commit(_obsolete(folder, written, new_results))
    written.note_commit(folder)
    written.unused_text += _unused_text(slots)
    if home == folder.path:
        _create_slots(slots, folder.path)
    return written


def _all_answers(results: Document) -> dict[str, Rows]:
    """A sheet for each answer file, named by the contest's number: `Q2 ranking`, `Q3.1 tests`."""
    sheets: dict[str, Rows] = {}
    for number, parts in results.chapters.items():
        for part, position in enumerate(parts, 1):
            label = f"Q{number}" if len(parts) == 1 else f"Q{number}.{part}"
            for name, file in files_of(results.questions[position], position).items():
                if isinstance(file, Sheet):
                    sheets[f"{label} {name}"] = file.rows()
    return sheets


def _unused_text(slots: list[Path]) -> list[Path]:
    texts: set[Path] = set()
    for slot in slots:
        texts.update(slot.parent.glob("*.md*"))
    return sorted(path for path in texts - set(slots) if path.stat().st_size)


def _create_slots(slots: list[Path], out: Path) -> None:
    for slot in slots:
        if not slot.exists() and is_within(slot, out):
            slot.parent.mkdir(parents=True, exist_ok=True)
            slot.touch()


def _stale(folder: Folder, written: Written, version: str) -> list[Path]:
    """Papers and an archive that other results produced, and that this run did not replace."""
    sources = folder.manifest.papers
    for path in written.documents:
        sources[path.relative_to(folder.path).as_posix()] = version
    stale = []
    for name, made_from in sources.items():
        if made_from != version and (folder.path / name).exists():
            stale.append(folder.path / name)
    return stale


def _obsolete(folder: Folder, written: Written, new_results: bool) -> list[str]:
    """Files of an earlier study, and fragments of sections that the paper no longer has."""
    latex_papers = [path for path in written.documents if path.suffix == ".tex"]
    fragments = tuple(f"{path.parent.name}/sections/" for path in latex_papers)
    obsolete = []
    for name in folder.manifest.files:
        belongs_to_results = SUPPORTING_FILE.fullmatch(name) or name.startswith("tables/")
        if name.startswith(fragments) or (new_results and belongs_to_results):
            obsolete.append(name)
    return obsolete


def _write_papers(
    results: Document, options: Rendering, publisher: Publisher, home: Path
) -> list[Path]:
    """Gives the slot files that the papers read."""
    chosen = editions_for(results, options)
    publisher.written.notices += _code_notices(chosen)

    jobs = []
    slots = []
    for edition in chosen:
        scripts = write_scripts(results, edition)
        if edition is chosen[0]:
            for name, source in scripts.items():
                publisher.folder.new(name).write_text(source, encoding="utf-8")
        text_folder = text_folder_of(home, edition.language)
        draft = write_draft(results, edition, scripts, text_folder)
        jobs.append(publisher.start(draft.document, f"{edition.language}/paper", draft.works))
        numbers = _check_numbers(draft, home, publisher.folder)
        publisher.written.notices += draft_notices(draft, numbers, text_folder)
        _write_companions(results, scripts, draft, numbers, publisher.folder)
        slots += [text_folder / f"{name}.md" for name in draft.slots]
        rewritten = set((text_folder / REWRITTEN).glob("*.md*"))
        used = {text_folder / name for name in draft.team_texts}
        publisher.written.unused_text += sorted(
            path for path in rewritten - used if path.stat().st_size
        )
    for job in jobs:
        publisher.finish(job)
    return slots


def _check_numbers(draft: Draft, home: Path, folder: Folder) -> NumberCheck:
    """Compare the team's numbers with the last render's ledger, and leave one for the next."""
    name = f"{PRIVATE}/numbers-{draft.document.edition.language}.json"
    try:
        ledger = Ledger.model_validate_json((home / name).read_bytes())
    except OSError, ValueError:
        ledger = Ledger()
    numbers = check_numbers(draft.team_texts, draft.statements, ledger)
    folder.new(name).write_text(numbers.ledger.model_dump_json(), encoding="utf-8")
    return numbers


def _code_notices(chosen: list[Edition]) -> list[str]:
    """Warnings of templates that write programs for the user to run. No sandbox reaches those."""
    folder = chosen[0].library.own
    if folder is None:
        return []
    names = [path.relative_to(folder).as_posix() for path in sorted(folder.glob("code/**/*.j2"))]
    for edition in chosen:
        if "tex" in edition.paper.formats:
            names.append(str(edition.style_file("paper.tex.j2")))
            names.append(str(edition.style_file("references.bib.j2")))
    notices = []
    for name in dict.fromkeys(names):
        if not file_within(folder, name) or is_built_in(folder / name, name):
            continue
        if name.startswith("code/") and not (BUILT_IN / name).exists():
            notice = say(
                f"{folder / name} replaces no built-in template. See CHANGELOG.md if it once did.",
                f"{folder / name} 没有对应的内置模板，不会替换任何模板；升级方法见 CHANGELOG.md。",
            )
        else:
            notice = say(
                f"{folder / name} writes code that you will run. If it is not yours, read it first.",
                f"{folder / name} 生成的是将由你运行的代码；若来自他人，请先阅读。",
            )
        notices.append(notice)
    return notices


def text_folder_of(home: Path, language: str) -> Path:
    """Where the team's text for this language lies."""
    folder = home / TEXT_FOLDER / language
    if not is_within(folder, home):
        raise refusal(
            f"A link takes {folder} out of the output folder. Copy your text there instead.",
            f"{folder} 经由链接指向输出文件夹之外，请改为把文字复制到其中。",
        )
    return folder


def _write_companions(
    results: Document, scripts: dict[str, str], draft: Draft, numbers: NumberCheck, folder: Folder
) -> None:
    """What lies beside a paper: tables.xlsx, the checklist, and the kinds' listings."""
    edition = draft.document.edition
    tables = dict(draft.tables)
    listings: dict[str, str] = defaultdict(str)
    for number, answer in enumerate(results.questions, 1):
        for name, table in all_tables(edition.words(answer, capitals=True)).items():
            tables[f"q{number}-{name}"] = table
        for place, member in enumerate(answer.members, 1):
            for name, table in all_tables(edition.words(member, capitals=True)).items():
                tables[f"q{number}p{place}-{name}"] = table
        for name, text in kind_named(answer.kind).listings(edition.words(answer)).items():
            listings[name] += text

    sheets = {}
    for name, table in tables.items():
        sheets[f"tab {name}"] = [[table.caption], table.header, *table.rows]
    for name, chart in draft.charts.items():
        sheets[f"fig {name}"] = [[chart.caption], *chart.cells()]
    if sheets:
        write_workbook(folder.new(f"{edition.language}/tables.xlsx"), sheets)

    facts = checklist_facts(results, draft.document, draft.from_team, draft.shortening, numbers)
    listings["checklist.md"] = to_markdown(write_checklist(results, scripts, draft, facts))
    _write_facts_for_page(results, draft, facts, folder)
    for name, text in listings.items():
        folder.new(f"{edition.language}/{name}").write_text(text, encoding="utf-8")


def _write_facts_for_page(
    results: Document, draft: Draft, facts: ChecklistFacts, folder: Folder
) -> None:
    """The local page shows these beside the team's text."""
    edition = draft.document.edition
    sections = [block["key"] for block in draft.document.blocks if block["t"] == "Section"]
    keys = filter(None, [*draft.slots, *sections])
    content = {
        "titles": {key: section_title(key, results, edition) for key in keys},
        "shares": facts.shares,
        "stale": list(map(asdict, facts.stale)),
    }
    name = f"{PRIVATE}/checklist-{edition.language}.json"
    folder.new(name).write_text(json.dumps(content), encoding="utf-8")
