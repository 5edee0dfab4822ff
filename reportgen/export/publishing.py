"""Draws a document's figures and writes it in each format. One failure does not stop the rest."""

import errno
import importlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.document.numbering import Numbered
from reportgen.document.pandoc import UnfitPandoc
from reportgen.errors import InputError, OutputError, say
from reportgen.export import weasy
from reportgen.export.figure_places import fill_places
from reportgen.export.folder import Folder, digest_of, product_digest
from reportgen.figures.charts import Chart
from reportgen.figures.look import Look
from reportgen.results.paper import Paper
from reportgen.running.helper import HelperDied
from reportgen.running.run import Cancelled, Run, Task

# The module that writes each format, longest job first. For a PDF, WeasyPrint is tried before it.
WRITERS = {"pdf": "typst", "docx": "word", "tex": "latex", "md": "markdown"}
FIGURE_SUFFIXES = {"pdf": ".pdf", "tex": ".pdf", "docx": ".png", "md": ".png"}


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
        """Take over what the commit found. A file that was held open counts as a failure."""
        self.kept = folder.kept
        held = [folder.path / name for name in folder.held]
        self.documents = [path for path in self.documents if path not in held]
        for name, beside in folder.held.items():
            self.failures[name] = say(
                f"Another program has it open, so the new version is {beside}. Nothing is lost: "
                "close the file and run `reportgen render` to put it in its place.",
                f"它正被其他程序打开，新版本已存为 {beside}，结果没有丢失。"
                "关闭该文件后运行 reportgen render 即可替换。",
            )


class Drawing(NamedTuple):
    """A figure that is still to be drawn, with the files that it goes into."""

    chart: Chart
    look: Look
    paths: list[Path]


@dataclass(frozen=True)
class Job:
    """A document whose formats are being written."""

    document: Numbered
    stem: str
    tasks: dict[str, Task]
    """By suffix."""


@dataclass(frozen=True)
class Publisher:
    """Writes documents into a folder, and notes the outcome in `written`."""

    folder: Folder
    run: Run
    written: Written

    def start(self, document: Numbered, stem: str, works: list[Any] | None = None) -> Job:
        """`stem` is the path without its suffix. With `works`, LaTeX also comes in fragments."""
        language = stem.rpartition("/")[0]
        for name, content in document.pictures.items():
            self.folder.new(f"{language}/{name}").write_bytes(content)
        paper = document.edition.paper
        tasks: dict[str, Task] = {}
        # WeasyPrint takes longest and needs no figures, so it starts first.
        if may_use_weasyprint(paper):
            folder = self.folder.new(f"{stem}.pdf").parent
            tasks["pdf"] = self.run.start(weasy.typeset, document, folder, place="helper")
        self.run.map(_save_figure, self._undrawn(document, language))

        for suffix, writer in WRITERS.items():
            if suffix in paper.formats and suffix not in tasks:
                path = self.folder.new(f"{stem}.{suffix}")
                options = (paper.heading_level, works) if suffix == "tex" else ()
                tasks[suffix] = self.run.start(_write, writer, document, path, *options)
        return Job(document, stem, tasks)

    def finish(self, job: Job) -> None:
        """Wait for each format. One that fails is noted, and does not stop the others."""
        for suffix, task in job.tasks.items():
            name = f"{job.stem}.{suffix}"
            if suffix == "pdf":
                self._collect(name, partial(self._finish_pdf, job.document, name, task))
            else:
                self._collect(name, task.result)

    def _finish_pdf(self, document: Numbered, name: str, task: Task) -> None:
        """Typst takes over where WeasyPrint cannot work, or crashes."""
        paper = document.edition.paper
        if not may_use_weasyprint(paper):
            task.result()
            self.written.pdf_engine = "Typst"
            return
        try:
            typeset, places = task.result()
        except weasy.Unusable as error:
            obstacle = str(error)
        except HelperDied:
            obstacle = say("WeasyPrint crashed.", "WeasyPrint 崩溃了。")
            notice = say(" Typst set the PDF instead.", "已改用 Typst 生成 PDF。")
            if paper.pdf_engine != "weasyprint":
                self.written.notices.append(obstacle + notice)
        else:
            fill_places(typeset, places, self.folder.new(name))
            self.written.pdf_engine = "WeasyPrint"
            return
        if paper.pdf_engine == "weasyprint":
            raise OutputError(obstacle)
        self.run.start(_write, "typst", document, self.folder.new(name)).result()
        self.written.pdf_engine = "Typst"

    def _undrawn(self, document: Numbered, language: str) -> list[Drawing]:
        """A figure whose description is unchanged is copied, not drawn again."""
        look = document.edition.look
        suffixes = sorted({FIGURE_SUFFIXES[name] for name in document.edition.paper.formats})
        drawn_from = self.folder.manifest.figures
        drawings = []
        for name, chart in document.charts.items():
            description = digest_of(chart.panels, chart.size, look, product_digest())
            missing = []
            for suffix in suffixes:
                file = f"{language}/figures/{name}{suffix}"
                if drawn_from.get(file) == description and self.folder.is_untouched(file):
                    shutil.copyfile(self.folder.path / file, self.folder.new(file))
                else:
                    missing.append(self.folder.new(file))
                drawn_from[file] = description
            if missing:
                drawings.append(Drawing(chart, look, missing))
        return drawings

    def _collect(self, name: str, finish: Callable[[], object]) -> None:
        """Wait for one document, and note it as written or as failed."""
        try:
            finish()
        except InputError, Cancelled:
            raise
        except Exception as error:  # Whatever a typesetter raises, the other formats still count.
            if isinstance(error, OSError) and error.errno == errno.ENOSPC:
                raise
            self.folder.new(name).unlink(missing_ok=True)
            cure = "" if isinstance(error, UnfitPandoc) else _cure(name)
            self.written.failures[name] = f"{error} {cure}".strip()
        else:
            self.written.documents.append(self.folder.path / name)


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

    contents = encoded(chart, look, [path.suffix for path in paths])
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)


def _write(writer: str, document: Numbered, path: Path, *options: Any) -> None:
    """Each writer is imported only where and when it is needed."""
    importlib.import_module(f"reportgen.export.{writer}").write(document, path, *options)


def may_use_weasyprint(paper: Paper) -> bool:
    """Whether a PDF is wanted, and the user has not chosen Typst for it."""
    return "pdf" in paper.formats and paper.pdf_engine != "typst"
