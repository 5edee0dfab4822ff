"""Draws a document's figures and writes it in each format. One failure does not stop the rest."""

import errno
import importlib
import shutil
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, OutputError, say
from reportgen.export import weasy
from reportgen.export.folder import Folder, digest_of, product_digest
from reportgen.figures.charts import Chart
from reportgen.figures.look import Look
from reportgen.study import Rendering
from reportgen.workers import Workers
from reportgen.writing.numbering import Numbered

WRITERS = {"pdf": "weasy", "docx": "word", "tex": "latex", "md": "markdown"}


@dataclass
class Written:
    """What a render left on disk."""

    folder: Path
    documents: list[Path] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    """Each document that could not be written, with the cause and the cure."""
    pdf_engine: str | None = None
    kept: list[Path] = field(default_factory=list)
    """Copies of output files that the user had edited."""
    unused_text: list[Path] = field(default_factory=list)
    """Files of the team's text that no section of this paper took."""
    stale: list[Path] = field(default_factory=list)
    """Documents from earlier results that this run did not write again."""


@dataclass(frozen=True)
class Publisher:
    folder: Folder
    options: Rendering
    workers: Workers
    written: Written

    def publish(self, document: Numbered, stem: str, works: list[Any] | None = None) -> None:
        """`stem` is the path without its suffix. With `works`, LaTeX also comes in fragments."""
        language = stem.rpartition("/")[0]
        for name, source in document.pictures.items():
            shutil.copyfile(source, self.folder.new(f"{language}/{name}"))
        formats = [suffix for suffix in WRITERS if suffix in self.options.formats]

        def start(suffix: str) -> Future[str]:
            extra = {"tex": (self.options.heading_level, works), "pdf": (self.options.pdf_engine,)}
            path = self.folder.new(f"{stem}.{suffix}")
            return self.workers.submit(_write, suffix, document, path, *extra.get(suffix, ()))

        undrawn = self._undrawn(document, language)
        # WeasyPrint takes longest and needs the figures last, so a helper starts on it first.
        early = may_use_weasyprint(self.options) and self.workers.jobs > 1
        head_start = early and self.workers.submit(
            _weasyprint_ahead, document, self.folder.new(f"{stem}.pdf"), place="typesetter"
        )
        self.workers.map(_save_figure, undrawn)
        jobs = {suffix: start(suffix) for suffix in formats if not (early and suffix == "pdf")}
        if head_start:
            unavailable = head_start.exception() is None and not head_start.result()
            jobs["pdf"] = start("pdf") if unavailable else head_start
        for suffix, job in jobs.items():
            self._collect(f"{stem}.{suffix}", job)

    def _undrawn(self, document: Numbered, language: str) -> list[tuple[Chart, Look, list[Path]]]:
        """A figure whose description is unchanged is copied, not drawn again."""
        formats, look = set(self.options.formats), document.edition.look
        suffixes = [".png"] * bool(formats - {"tex"}) + [".pdf"] * ("tex" in formats)
        known, drawings = self.folder.manifest.setdefault("figures", {}), []
        for name, chart in document.charts.items():
            key = digest_of(chart.panels, chart.size, look, product_digest())
            missing = []
            for file in (f"{language}/figures/{name}{suffix}" for suffix in suffixes):
                if known.get(file) == key and self.folder.is_untouched(file):
                    shutil.copyfile(self.folder.path / file, self.folder.new(file))
                else:
                    missing.append(self.folder.new(file))
                known[file] = key
            drawings += [(chart, look, missing)] if missing else []
        return drawings

    def _collect(self, name: str, job: Future[str]) -> None:
        try:
            writer = job.result()
        except InputError:
            raise
        except Exception as error:  # Whatever a typesetter raises, the other formats still count.
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise
            self.folder.new(name).unlink(missing_ok=True)
            self.written.failures[name] = f"{error} {_cure(name)}"
        else:
            self.written.documents.append(self.folder.path / name)
            if name.endswith(".pdf"):
                self.written.pdf_engine = "Typst" if writer == "typst" else "WeasyPrint"


def _cure(name: str) -> str:
    if name.endswith(".pdf"):
        return say(
            "Try the other --pdf-engine (weasyprint or typst), or save the Word file as PDF.",
            "可改用另一种 --pdf-engine（weasyprint 或 typst），或把 Word 文件另存为 PDF。",
        )
    return say(
        "Check the formulas in your own text and templates, then run `reportgen render` again.",
        "请检查自写文字和模板中的公式，再运行 reportgen render。",
    )


def _save_figure(chart: Chart, look: Look, paths: list[Path]) -> None:
    from reportgen.figures.painter import encoded

    for path, content in zip(
        paths, encoded(chart, look, [own.suffix for own in paths]), strict=True
    ):
        # The PDF's typesetter may look at any moment, and must see all of a file or nothing.
        partial = path.with_suffix(".part")
        partial.write_bytes(content)
        partial.replace(path)


def _write(suffix: str, document: Numbered, path: Path, *options: Any) -> str:
    """Each writer is imported only where and when it is needed."""
    writer = _pdf_writer(*options) if suffix == "pdf" else WRITERS[suffix]
    module = importlib.import_module(f"reportgen.export.{writer}")
    module.write(document, path, *(() if suffix == "pdf" else options))
    return writer


def may_use_weasyprint(options: Rendering) -> bool:
    return "pdf" in options.formats and options.pdf_engine != "typst"


def _weasyprint_ahead(document: Numbered, path: Path) -> str:
    """Gives "" where WeasyPrint does not load: Typst must wait for the figures."""
    return _write("pdf", document, path, "weasyprint") if weasy.loads() else ""


def _pdf_writer(engine: str) -> str:
    if engine != "typst" and weasy.loads():
        return "weasy"
    if engine == "weasyprint":
        raise OutputError(
            say("WeasyPrint cannot find the Pango library.", "WeasyPrint 找不到 Pango 库。")
        )
    return "typst"
