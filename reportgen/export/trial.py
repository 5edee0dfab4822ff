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
from reportgen.document.sections import known_sections
from reportgen.document.time_limit import in_time
from reportgen.errors import InputError, nearest, refusal
from reportgen.export.folder import Folder
from reportgen.export.papers import editions, write_everything
from reportgen.file_names import file_within
from reportgen.kinds import all_kinds
from reportgen.results.document import Document
from reportgen.results.paper import Paper
from reportgen.running.run import Run
from reportgen.settings.rendering import Rendering

TEMPLATE_SUFFIXES = (".j2", ".toml", ".md")


def try_templates(folder: Path) -> int:
    """Raises at the first mistake; gives the number of papers rendered."""
    library, samples = Library(folder), sample_results()
    in_time(folder, _check_files, library, folder)
    languages = [
        own for own in library.languages() if (folder / own).is_dir()
    ] or library.languages()
    chosen = [
        edition
        for length in ("full", "brief")
        for edition in editions(Rendering(templates=folder, lang=languages), Paper(length=length))
    ]
    for results in samples:
        scripts = write_scripts(results, chosen[0])
        in_time(folder, _write_every_section, results, chosen, scripts, units=len(languages))
    for style in (path.parent.name for path in folder.glob("styles/*/style.toml")):
        library.style(style)
    if (folder / "styles").is_dir():
        _typeset(samples[0], Rendering(templates=folder, lang=languages[:1]))
    return len(samples) * len(chosen)


def _check_files(library: Library, folder: Path) -> None:
    """A misnamed file would be ignored without a word."""
    environment, built_in = MarkdownSandbox(library), {path.name for path in Library().files()}
    kinds = [kind.name for kind in all_kinds()]
    for path in sorted(own for own in folder.rglob("*") if own.suffix in TEMPLATE_SUFFIXES):
        name = path.relative_to(folder).as_posix()
        is_prose = name.endswith(SUFFIX) and name.split("/")[0] in library.languages()
        is_prose = is_prose and (name.count("/") == 1 or name.split("/")[1] in kinds)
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


def _write_every_section(results: Document, chosen: list[Edition], scripts: dict[str, str]) -> None:
    """The user's new sections too, though only a study file would call for them."""
    for edition in chosen:
        manuscript = Manuscript(results, edition, scripts)
        usual: Any = manuscript.environment.globals["sections"]
        manuscript.environment.globals["sections"] = list(
            dict.fromkeys([*usual, *known_sections(edition)])
        )
        manuscript.write()


def _typeset(results: Document, options: Rendering) -> None:
    for update in ({}, {"formats": ["pdf"], "pdf_engine": "typst"}):
        with (
            tempfile.TemporaryDirectory() as scratch,
            Folder(Path(scratch)) as out,
            Run() as run,
        ):
            written = write_everything(
                results, out, options.model_copy(update=update), run, out.path, False
            )
        for name, cause in written.failures.items():
            raise InputError(f"{name}: {cause}")
