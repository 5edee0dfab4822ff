"""`templates check`: renders a user's templates against sample results of every task type."""

import tempfile
from pathlib import Path
from typing import Any

from reportgen.document.catalogue import sample_results
from reportgen.document.edition import Edition
from reportgen.document.library import SUFFIX, Library
from reportgen.document.manuscript import Manuscript
from reportgen.document.sandbox import MarkdownSandbox, check_blocks, located
from reportgen.document.scripts import write_scripts
from reportgen.document.sections import PARTS, known_sections
from reportgen.document.time_limit import in_time
from reportgen.errors import InputError, nearest, refusal
from reportgen.export.folder import Folder
from reportgen.export.papers import editions, write_everything
from reportgen.file_names import file_within
from reportgen.kinds import DEFAULT_KIND, all_kinds
from reportgen.results.document import Document
from reportgen.results.paper import Paper
from reportgen.running.run import Run
from reportgen.settings.rendering import Rendering

TEMPLATE_SUFFIXES = (".j2", ".toml", ".md")


def try_templates(folder: Path) -> int:
    """Raises at the first mistake; gives the number of papers rendered."""
    library = Library(folder)
    samples = [results for results in sample_results() if _concerns(folder, results)]
    in_time(folder, _check_files, library, folder)
    languages = [language for language in library.languages() if (folder / language).is_dir()]
    if not languages:
        languages = library.languages()
    chosen = []
    for length in ("full", "brief"):
        chosen += editions(Rendering(templates=folder, lang=languages), Paper(length=length))
    for results in samples:
        scripts = write_scripts(results, chosen[0])
        in_time(folder, _write_every_section, results, chosen, scripts, units=len(languages))
    for path in folder.glob("styles/*/style.toml"):
        library.style(path.parent.name)
    if (folder / "styles").is_dir():
        _typeset(samples[0], Rendering(templates=folder, lang=languages[:1]))
    return len(samples) * len(chosen)


def _concerns(folder: Path, results: Document) -> bool:
    """A team's templates are for predictions, unless it has files in another kind's folder."""
    kind = results.questions[0].kind
    return kind == DEFAULT_KIND or any(folder.glob(f"*/{kind}/*"))


def _check_files(library: Library, folder: Path) -> None:
    """A misnamed file would be ignored without a word."""
    environment = MarkdownSandbox(library)
    built_in = {path.name for path in Library().files()}
    for path in sorted(folder.rglob("*")):
        if path.suffix not in TEMPLATE_SUFFIXES:
            continue
        name = path.relative_to(folder).as_posix()
        is_prose = _is_prose(name, library)
        is_known = path.name in built_in and not name.endswith(SUFFIX)
        if not is_prose and not is_known and path.name != "README.md":
            hint = nearest(path.name, built_in)
            raise refusal(
                f"No paper would use {path}. {hint}", f"{path} 不会被任何论文用到。{hint}"
            )
        if is_prose and file_within(folder, name):
            with located(environment):
                check_blocks(environment, name)
    for language in library.languages():
        library.terms(language)


def _is_prose(name: str, library: Library) -> bool:
    """Whether a file of this name would be a section, or a kind's part of one."""
    language, *inner = name.removesuffix(SUFFIX).split("/")
    if not name.endswith(SUFFIX) or language not in library.languages():
        return False
    if len(inner) == 1:
        return True
    kinds = {kind.name: kind for kind in all_kinds()}
    if inner[0] not in kinds:
        return False
    is_built_in = any(
        Library().find("/".join([other, *inner]) + SUFFIX) for other in library.languages()
    )
    return is_built_in or inner[1] in PARTS or bool(kinds[inner[0]].section_folder)


def _write_every_section(results: Document, chosen: list[Edition], scripts: dict[str, str]) -> None:
    """The user's new sections too, though only a study file would call for them."""
    for edition in chosen:
        manuscript = Manuscript(results, edition, scripts)
        variables: dict[str, Any] = manuscript.environment.globals
        sections = [*variables["sections"], *known_sections(edition)]
        variables["sections"] = list(dict.fromkeys(sections))
        manuscript.write()


def _typeset(results: Document, options: Rendering) -> None:
    """Try the user's shells: in the usual formats, and then through Typst."""
    through_typst = options.model_copy(update={"formats": ["pdf"], "pdf_engine": "typst"})
    for rendering in (options, through_typst):
        with tempfile.TemporaryDirectory() as scratch, Folder(Path(scratch)) as out, Run() as run:
            written = write_everything(results, out, rendering, run, home=out.path, store=False)
        for name, cause in written.failures.items():
            raise InputError(f"{name}: {cause}")
