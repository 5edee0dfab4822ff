"""Runs a batch's entries in parallel, skipping what is unchanged and surviving a dead worker."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import joblib

from reportgen import pipeline
from reportgen.batching.entries import Entry
from reportgen.errors import ReportgenError, say
from reportgen.export.folder import digest, digest_of, is_unfinished, product_digest, read_manifest
from reportgen.export.papers import TEXT_FOLDER
from reportgen.results.storage import FILE_NAME
from reportgen.study import Rendering
from reportgen.templating import Library
from reportgen.workers import job_count


@dataclass(frozen=True)
class Outcome:
    folder: Path
    status: Literal["analysed", "rendered", "skipped", "failed"]
    error: str | None = None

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
        unchanged = manifest.get("stamp") == _stamp(entry) and not is_unfinished(entry.folder)
    except (OSError, ReportgenError):
        return False
    return unchanged and all((entry.folder / name).is_file() for name in manifest["files"])


def run_entry(entry: Entry) -> Outcome:
    study = entry.study.model_copy(
        update={"rendering": entry.study.rendering.model_copy(update={"jobs": 1})}
    )
    try:
        stamp, manifest, stored = (
            _stamp(entry),
            read_manifest(entry.folder),
            entry.folder / FILE_NAME,
        )
        analysed = (manifest.get("stamp") or {}).get("analysis") == stamp["analysis"]
        reuse = analysed and stored.is_file() and digest(stored) == manifest["files"].get(FILE_NAME)
        if reuse:
            results = pipeline.load(stored).model_copy(update={"paper": study.rendering.paper()})
            written = pipeline.rerun(results, study, entry.folder, stamp)
        else:
            written = pipeline.run(study, entry.folder, stamp=stamp)[1]
    except Exception as error:  # Whatever goes wrong must fail this entry only.
        cause = (
            str(error) if isinstance(error, ReportgenError) else f"{type(error).__name__}: {error}"
        )
        return Outcome(entry.folder, "failed", _without_folders(cause, entry))
    if written.failures:
        return Outcome(entry.folder, "failed", "; ".join(map(": ".join, written.failures.items())))
    return Outcome(entry.folder, "rendered" if reuse else "analysed")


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
    """A dead worker stops its whole pool. Entries caught in mid-run are then tried one by one."""
    waiting = {entry.folder: entry for entry in entries}
    while waiting:
        try:
            for outcome in _in_parallel(list(waiting.values()), jobs):
                del waiting[outcome.folder]
                yield outcome
        except BrokenExecutor:
            for folder in [own for own in waiting if is_unfinished(own)] or list(waiting)[:1]:
                yield _alone(waiting.pop(folder), jobs)


def _in_parallel(entries: list[Entry], jobs: int) -> Iterator[Outcome]:
    streams = getattr(joblib.parallel.get_active_backend()[0], "supports_return_generator", False)
    parallel = joblib.Parallel(
        jobs, return_as="generator_unordered" if streams else "list", batch_size=1
    )
    with warnings.catch_warnings():
        # joblib replaces a worker that has grown, as one does by importing its libraries.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        yield from parallel(joblib.delayed(run_entry)(entry) for entry in entries)


def _alone(entry: Entry, jobs: int) -> Outcome:
    try:
        (outcome,) = _in_parallel([entry], jobs)
    except BrokenExecutor:
        cause = say(
            "Its worker process died, perhaps for lack of memory.",
            "其工作进程意外退出，可能是内存不足。",
        )
        return Outcome(entry.folder, "failed", cause)
    return outcome
