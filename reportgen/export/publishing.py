"""Draws a document's figures and writes it in each format. One failure does not stop the rest."""

import errno
import importlib
import shutil
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, OutputError, say
from reportgen.export import weasy
from reportgen.export.folder import Folder, digest_of, product_digest
from reportgen.figures.charts import Chart
from reportgen.figures.look import Look
from reportgen.helper import HelperDied
from reportgen.results.paper import Paper
from reportgen.workers import Workers
from reportgen.writing.numbering import Numbered
from reportgen.writing.pandoc import UnfitPandoc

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
    notices: list[str] = field(default_factory=list)
    """What else the user should know of this render."""

    def note_commit(self, folder: Folder) -> None:
        self.kept = folder.kept
        self.documents = [
            path
            for path in self.documents
            if path.relative_to(folder.path).as_posix() not in folder.held
        ]
        for name, beside in folder.held.items():
            self.failures[name] = say(
                f"Another program has it open, so the new version is {beside}. Nothing is lost: "
                "close the file and run `reportgen render` to put it in its place.",
                f"它正被其他程序打开，新版本已存为 {beside}，结果没有丢失。"
                "关闭该文件后运行 reportgen render 即可替换。",
            )


@dataclass(frozen=True)
class Publisher:
    folder: Folder
    workers: Workers
    written: Written

    def publish(self, document: Numbered, stem: str, works: list[Any] | None = None) -> None:
        """`stem` is the path without its suffix. With `works`, LaTeX also comes in fragments."""
        language = stem.rpartition("/")[0]
        for name, source in document.pictures.items():
            shutil.copyfile(source, self.folder.new(f"{language}/{name}"))
        paper = document.edition.paper
        pdf, undrawn = self.folder.new(f"{stem}.pdf"), self._undrawn(document, language)
        start_weasyprint = partial(
            self.workers.submit, _try_weasyprint, document, pdf, place="typesetter"
        )
        # WeasyPrint takes longest and needs the figures last, so a helper starts on it first.
        attempt = None
        if may_use_weasyprint(paper) and self.workers.jobs > 1:
            attempt = start_weasyprint()
        self.workers.map(_save_figure, undrawn)
        if may_use_weasyprint(paper) and attempt is None:
            attempt = start_weasyprint()
        jobs = {}
        for suffix, writer in WRITERS.items():
            if suffix in paper.formats and suffix != "pdf":
                extra = (paper.heading_level, works) if suffix == "tex" else ()
                path = self.folder.new(f"{stem}.{suffix}")
                jobs[suffix] = self.workers.submit(_write, writer, document, path, *extra)
        if "pdf" in paper.formats:
            self._collect(f"{stem}.pdf", partial(self._finish_pdf, document, pdf, attempt))
        for suffix, job in jobs.items():
            self._collect(f"{stem}.{suffix}", job.result)

    def _finish_pdf(self, document: Numbered, path: Path, attempt: Future | None) -> None:
        """Typst takes over where WeasyPrint cannot work, or crashes."""
        if attempt is not None:
            crashed = isinstance(attempt.exception(), HelperDied)
            obstacle = _crash_notice() if crashed else attempt.result()
            if obstacle is None:
                self.written.pdf_engine = "WeasyPrint"
                return
            if document.edition.paper.pdf_engine == "weasyprint":
                raise OutputError(obstacle)
            if crashed:
                self.written.notices.append(
                    obstacle + say(" Typst set the PDF instead.", "已改用 Typst 生成 PDF。")
                )
        self.workers.submit(_write, "typst", document, path).result()
        self.written.pdf_engine = "Typst"

    def _undrawn(self, document: Numbered, language: str) -> list[tuple[Chart, Look, list[Path]]]:
        """A figure whose description is unchanged is copied, not drawn again."""
        formats, look = set(document.edition.paper.formats), document.edition.look
        suffixes = [".png"] * bool(formats - {"tex"}) + [".pdf"] * ("tex" in formats)
        known, drawings = self.folder.manifest.figures, []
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

    def _collect(self, name: str, finish: Callable[[], object]) -> None:
        try:
            finish()
        except InputError:
            raise
        except Exception as error:  # Whatever a typesetter raises, the other formats still count.
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise
            self.folder.new(name).unlink(missing_ok=True)
            cure = "" if isinstance(error, UnfitPandoc) else _cure(name)
            self.written.failures[name] = f"{error} {cure}".strip()
        else:
            self.written.documents.append(self.folder.path / name)


def _crash_notice() -> str:
    return say("WeasyPrint crashed.", "WeasyPrint 崩溃了。")


def _cure(name: str) -> str:
    if name.endswith(".pdf"):
        return say(
            "Try the other --pdf-engine (weasyprint or typst), or save the Word file as PDF.",
            "可改用另一种 --pdf-engine（weasyprint 或 typst），或把 Word 文件另存为 PDF。",
        )
    return say(
        "If this names a formula or a template of yours, mend it. Then run `reportgen render` again.",
        "若上述原因涉及自写的公式或模板，请先修改，再运行 reportgen render。",
    )


def _save_figure(chart: Chart, look: Look, paths: list[Path]) -> None:
    from reportgen.figures.painter import encoded

    for path, content in zip(
        paths, encoded(chart, look, [own.suffix for own in paths]), strict=True
    ):
        # The PDF's typesetter may look at any moment, and must see all of a file or nothing.
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(content)
        unfinished.replace(path)


def _write(writer: str, document: Numbered, path: Path, *options: Any) -> None:
    """Each writer is imported only where and when it is needed."""
    importlib.import_module(f"reportgen.export.{writer}").write(document, path, *options)


def may_use_weasyprint(paper: Paper) -> bool:
    return "pdf" in paper.formats and paper.pdf_engine != "typst"


def _try_weasyprint(document: Numbered, path: Path) -> str | None:
    """Gives what stood in its way, if anything did."""
    obstacle = weasy.obstacle()
    if obstacle is None:
        weasy.write(document, path)
    return obstacle
