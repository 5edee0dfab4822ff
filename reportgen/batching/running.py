"""Runs a batch's entries in parallel, skipping what is unchanged and surviving a dead worker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from reportgen import pipeline, storage
from reportgen.batching.entries import Entry
from reportgen.document.edition import Edition
from reportgen.document.library import Library
from reportgen.errors import ReportgenError, message_language, say
from reportgen.export.folder import digest, digest_of, is_unfinished, product_digest
from reportgen.export.manifest import read_manifest
from reportgen.export.papers import TEXT_FOLDER
from reportgen.export.publishing import may_use_weasyprint
from reportgen.kinds import kind_named
from reportgen.results.document import Document
from reportgen.results.paper import Paper
from reportgen.running.helper import HelperDied
from reportgen.running.run import Run, job_count
from reportgen.settings.rendering import Rendering
from reportgen.storage import FILE_NAME


@dataclass(frozen=True)
class Outcome:
    """What became of one entry."""

    folder: Path
    status: Literal["analysed", "rendered", "skipped", "failed"]
    error: str | None = None
    notes: tuple[str, ...] = ()
    """How its files were read, where that may surprise."""

    @property
    def name(self) -> str:
        """The entry's name, which is its folder's."""
        return self.folder.name


def look_digest(options: Rendering) -> str:
    """Everything but the results that a document depends on."""
    templates = [(path.name, digest(path)) for path in Library(options.templates).files()]
    return digest_of(options.model_dump(exclude={"jobs"}), templates, product_digest())


def _stamp(entry: Entry) -> dict[str, str]:
    """Digests of all that the entry's analysis and its paper are made from."""
    study = entry.study
    # A file counts by its name and content, so that the batch may be run from any folder.
    settings = [_without_places(question.model_dump()) for question in study.questions]
    data = [(path.name, path.is_file() and digest(path)) for path in study.inputs]
    team_text = []
    for path in sorted((entry.folder / TEXT_FOLDER).rglob("*.*")):
        if path.stat().st_size:
            team_text.append((path.name, digest(path)))
    return {
        "analysis": digest_of(settings, data, product_digest()),
        "paper": digest_of(look_digest(study.rendering), team_text),
    }


def _without_places(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_places(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_places(item) for item in value]
    if isinstance(value, Path):
        return value.name
    return value


def _is_done(entry: Entry) -> bool:
    manifest = read_manifest(entry.folder)
    try:
        unchanged = manifest.stamp == _stamp(entry) and not is_unfinished(entry.folder)
    except OSError, ReportgenError:
        return False
    return unchanged and all((entry.folder / name).is_file() for name in manifest.files)


def _has_current_results(entry: Entry, stamp: dict[str, str]) -> bool:
    """Whether results.json comes from these data and settings, and has not been edited."""
    manifest = read_manifest(entry.folder)
    if not isinstance(manifest.stamp, dict) or manifest.stamp.get("analysis") != stamp["analysis"]:
        return False
    stored = entry.folder / FILE_NAME
    return stored.is_file() and digest(stored) == manifest.files.get(FILE_NAME)


def run_entry(entry: Entry, pdf_engine: str | None = None) -> Outcome:
    """Another `pdf_engine` than the entry's own does not count as a change to the entry."""
    study = entry.study.rendered_with(
        jobs=1, pdf_engine=pdf_engine or entry.study.rendering.pdf_engine
    )
    try:
        stamp = _stamp(entry)
        reuse = _has_current_results(entry, stamp)
        if reuse:
            results = storage.load(entry.folder / FILE_NAME)
            results = results.model_copy(update={"paper": study.rendering.paper()})
            written = pipeline.rerun(results, study, entry.folder, stamp)
        else:
            results, written = pipeline.run(study, entry.folder, stamp=stamp)
    except Exception as error:  # Whatever goes wrong must fail this entry only.
        return Outcome(entry.folder, "failed", _cause(error, entry))
    if written.failures:
        causes = [f"{name}: {cause}" for name, cause in written.failures.items()]
        return Outcome(entry.folder, "failed", "; ".join(causes))
    return Outcome(entry.folder, "rendered" if reuse else "analysed", notes=_notes(results))


def _notes(results: Document) -> tuple[str, ...]:
    edition = Edition.of(Library(), message_language(), Paper())
    notes: list[str] = []
    for answer in results.questions:
        notes += kind_named(answer.kind).headline(edition.words(answer)).notes
    return tuple(notes)


def _cause(error: Exception, entry: Entry) -> str:
    message = str(error)
    if not isinstance(error, ReportgenError):
        message = f"{type(error).__name__}: {message}"
    # The summary may be passed on, and a full path holds the user's name.
    for path in entry.study.inputs:
        message = message.replace(str(path), path.name)
    return message


def run_entries(
    entries: list[Entry], jobs: int | None, report: Callable[[Outcome], None]
) -> list[Outcome]:
    """Each entry's outcome, in order. `report` gets each as soon as it is known."""
    outcomes = {}
    waiting = []
    for entry in entries:
        if _is_done(entry):
            outcomes[entry.folder] = Outcome(entry.folder, "skipped")
            report(outcomes[entry.folder])
        else:
            waiting.append(entry)
    # The largest start first, so that no core waits for a late long one.
    waiting.sort(key=_size, reverse=True)
    # Every entry goes to a helper, so that one which crashes takes no other with it.
    n_helpers = min(job_count(jobs), len(waiting))
    with Run(n_helpers + 1) as run:
        for outcome in _outcomes(waiting, run):
            outcomes[outcome.folder] = outcome
            report(outcome)
    return [outcomes[entry.folder] for entry in entries]


def _size(entry: Entry) -> int:
    return sum(path.stat().st_size for path in entry.study.inputs if path.is_file())


def _outcomes(entries: list[Entry], run: Run) -> Iterator[Outcome]:
    """WeasyPrint is the likeliest cause of a crash, so such an entry is tried again with Typst."""
    running = {run.start(run_entry, entry, place="helper"): entry for entry in entries}
    second_tries = set()
    while running:
        task = run.wait_for_any(list(running))
        entry = running.pop(task)
        try:
            yield task.result()
        except HelperDied:
            if task not in second_tries and may_use_weasyprint(entry.study.rendering.paper()):
                again = run.start(run_entry, entry, "typst", place="helper")
                running[again] = entry
                second_tries.add(again)
                continue
            cause = say(
                "Its worker process died: it crashed, or memory ran out.",
                "其工作进程意外退出：程序崩溃或内存不足。",
            )
            yield Outcome(entry.folder, "failed", cause)
