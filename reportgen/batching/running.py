"""Runs a batch's entries in parallel, skipping what is unchanged and surviving a dead worker."""

import queue
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import joblib

from reportgen import pipeline
from reportgen.batching.entries import Entry
from reportgen.errors import ReportgenError, say
from reportgen.export.folder import digest, digest_of, is_unfinished, product_digest
from reportgen.export.manifest import read_manifest
from reportgen.export.papers import TEXT_FOLDER
from reportgen.export.publishing import may_use_weasyprint
from reportgen.helper import Helper, HelperDied
from reportgen.results.storage import FILE_NAME
from reportgen.study import Rendering
from reportgen.templating import Library
from reportgen.waiting import in_background
from reportgen.wording.notes import analysis_notes
from reportgen.workers import job_count


@dataclass(frozen=True)
class Outcome:
    folder: Path
    status: Literal["analysed", "rendered", "skipped", "failed"]
    error: str | None = None
    notes: tuple[str, ...] = ()
    """How its files were read, where that may surprise."""

    @property
    def name(self) -> str:
        return self.folder.name


def look_digest(options: Rendering) -> str:
    """Everything but the results that a document depends on."""
    templates = [(path.name, digest(path)) for path in Library(options.templates).files()]
    return digest_of(options.model_dump(exclude={"jobs"}), templates, product_digest())


def _stamp(entry: Entry) -> dict[str, str]:
    study = entry.study
    # A file counts by its name and content, so that the batch may be run from any folder.
    unplaced = {"data": True, "predict": True, "join": {"__all__": {"data"}}}
    settings = [question.model_dump(exclude=unplaced) for question in study.questions]  # type: ignore[arg-type]
    data = [(path.name, path.is_file() and digest(path)) for path in study.inputs]
    texts = sorted(
        path for path in (entry.folder / TEXT_FOLDER).rglob("*.*") if path.stat().st_size
    )
    own_text = [(path.name, digest(path)) for path in texts]
    return {
        "analysis": digest_of(settings, data, product_digest()),
        "paper": digest_of(look_digest(study.rendering), own_text),
    }


def _is_done(entry: Entry) -> bool:
    manifest = read_manifest(entry.folder)
    try:
        unchanged = manifest.stamp == _stamp(entry) and not is_unfinished(entry.folder)
    except (OSError, ReportgenError):
        return False
    return unchanged and all((entry.folder / name).is_file() for name in manifest.files)


def run_entry(entry: Entry, **changes: str) -> Outcome:
    """`changes` are settings of the paper that do not count as a change to the entry."""
    study = entry.study.rendered_with(jobs=1, **changes)
    try:
        stamp, manifest = _stamp(entry), read_manifest(entry.folder)
        stored = entry.folder / FILE_NAME
        before = manifest.stamp if isinstance(manifest.stamp, dict) else {}
        analysed = before.get("analysis") == stamp["analysis"]
        reuse = analysed and stored.is_file() and digest(stored) == manifest.files.get(FILE_NAME)
        if reuse:
            results = pipeline.load(stored).model_copy(update={"paper": study.rendering.paper()})
            written = pipeline.rerun(results, study, entry.folder, stamp)
        else:
            results, written = pipeline.run(study, entry.folder, stamp=stamp)
    except Exception as error:  # Whatever goes wrong must fail this entry only.
        cause = (
            str(error) if isinstance(error, ReportgenError) else f"{type(error).__name__}: {error}"
        )
        return Outcome(entry.folder, "failed", _without_folders(cause, entry))
    if written.failures:
        return Outcome(entry.folder, "failed", "; ".join(map(": ".join, written.failures.items())))
    notes = tuple(note for analysis in results.questions for note in analysis_notes(analysis))
    return Outcome(entry.folder, "rendered" if reuse else "analysed", notes=notes)


def _without_folders(message: str, entry: Entry) -> str:
    """The summary may be passed on, and a full path holds the user's name."""
    for path in entry.study.inputs:
        message = message.replace(str(path), path.name)
    return message


def run_entries(
    entries: list[Entry], jobs: int | None, report: Callable[[Outcome], None]
) -> list[Outcome]:
    outcomes = {}
    waiting = [entry for entry in entries if not _is_done(entry)]
    skipped = (Outcome(entry.folder, "skipped") for entry in entries if entry not in waiting)
    # The largest start first, so that no core waits for a late long one.
    waiting.sort(
        key=lambda entry: -sum(path.stat().st_size for path in entry.study.inputs if path.is_file())
    )
    for source in (
        skipped,
        _run(waiting, jobs or joblib.parallel.get_active_backend()[1] or job_count(None)),
    ):
        for outcome in source:
            outcomes[outcome.folder] = outcome
            report(outcome)
    return [outcomes[entry.folder] for entry in entries]


def _run(entries: list[Entry], jobs: int) -> Iterator[Outcome]:
    """joblib hands out the entries, on the caller's backend or else on threads."""
    backend = joblib.parallel.get_active_backend(prefer="threads")[0]
    parallel = joblib.Parallel(
        jobs,
        prefer="threads",
        return_as="generator_unordered" if backend.supports_return_generator else "list",
        batch_size=1,
    )
    # Threads share helpers, which then import the libraries once. Other processes cannot.
    helpers = [Helper() for _ in range(job_count(jobs))]
    idle: queue.SimpleQueue[Helper] = queue.SimpleQueue()
    for helper in helpers:
        idle.put(helper)
    shares_memory = getattr(backend, "uses_threads", False)
    run = partial(_on_an_idle_helper, idle) if shares_memory else _on_a_new_helper
    try:
        yield from parallel(joblib.delayed(run)(entry) for entry in entries)
    finally:
        for helper in helpers:
            helper.stop()


def _on_an_idle_helper(idle: queue.SimpleQueue[Helper], entry: Entry) -> Outcome:
    helper = idle.get()
    try:
        # With one job this is the main thread, which Ctrl-C must be able to reach.
        return in_background(partial(_on_helper, helper, entry)).result()
    finally:
        idle.put(helper)


def _on_a_new_helper(entry: Entry) -> Outcome:
    helper = Helper()
    try:
        return _on_helper(helper, entry)
    finally:
        helper.stop()


def _on_helper(helper: Helper, entry: Entry) -> Outcome:
    """An entry that dies takes no other with it. WeasyPrint is the likeliest cause."""
    attempts = [partial(run_entry, entry)]
    if may_use_weasyprint(entry.study.rendering.paper()):
        attempts.append(partial(run_entry, entry, pdf_engine="typst"))
    for attempt in attempts:
        with suppress(HelperDied):
            return helper.run(attempt)
    cause = say(
        "Its worker process died: it crashed, or memory ran out.",
        "其工作进程意外退出：程序崩溃或内存不足。",
    )
    return Outcome(entry.folder, "failed", cause)
