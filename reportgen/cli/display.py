"""What the commands print. Users' text goes through Text, so that rich reads no markup in it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from reportgen.document.library import Library
from reportgen.errors import message_language, say
from reportgen.kinds import kind_named
from reportgen.results.document import Document
from reportgen.results.paper import Paper

if TYPE_CHECKING:
    from reportgen.batching.running import Outcome
    from reportgen.export.publishing import Written


def show(text: str, style: str = "", error: bool = False) -> None:
    """Print one line as it is, in a style of rich's."""
    Console(stderr=error, soft_wrap=True).print(Text(text, style))


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    return Progress(
        *columns,
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )


@contextmanager
def stages(total: int, first: str = "read") -> Iterator[Callable[[str], None]]:
    """A progress bar of so many steps. Gives the function to call with each finished one."""
    doing = {
        "read": say("Reading", "读取数据"),
        "fit": say("Computing", "计算"),
        "write": say("Writing", "生成文档"),
    }
    with _progress() as progress:
        task = progress.add_task(doing[first], total=total)

        def advance(finished: str) -> None:
            stage = "write" if finished in ("answer", "write") else "fit"
            progress.update(task, advance=1, description=doing[stage])

        yield advance


@contextmanager
def entries() -> Iterator[Callable[[Outcome, int], None]]:
    """A batch's progress bar. Gives the function to call with each outcome."""
    in_chinese = {
        "analysed": "已完成",
        "rendered": "已重新排版",
        "skipped": "无变化，已跳过",
        "failed": "失败",
    }
    with _progress() as progress:
        task = progress.add_task(say("Data sets", "数据集"), total=None)

        def report(outcome: Outcome, total: int) -> None:
            progress.update(task, advance=1, total=total)
            line = f"{outcome.name}: {say(outcome.status, in_chinese[outcome.status])}"
            if outcome.error:
                show(f"{line}: {outcome.error}", "red")
            else:
                show(line)
            for note in outcome.notes:
                show(f"  {note}")

        yield report


def show_results(results: Document) -> None:
    """Print each question's answer, with its details and warnings."""
    from reportgen.document.edition import Edition

    edition = Edition.of(Library(), message_language(), Paper())
    for answer in results.questions:
        words = edition.words(answer)
        headline = kind_named(answer.kind).headline(words)
        for line in (*headline.details, *headline.notes):
            show(line)
        show(headline.answer, "bold green")
        for code in answer.warnings:
            show(f"{say('Warning: ', '警示：')}{words.term(f'findings.{code}')} [{code}]", "yellow")


def show_files(written: Written) -> int:
    """Print what was written and what was not. Gives the exit status."""
    _show_documents(written)
    for warning in _file_warnings(written):
        show(warning, "yellow")
    for name, cause in written.failures.items():
        message = say(f"{name} was not written: {cause}", f"未能生成 {name}：{cause}")
        show(message, "red", error=True)
    return 1 if written.failures else 0


def _show_documents(written: Written) -> None:
    if not written.documents:
        show(say(f"Written to {written.folder}.", f"已写入 {written.folder}。"))
        return
    show(say(f"Written to {written.folder}:", f"已写入 {written.folder}："))
    for path in written.documents:
        if path.suffix == ".pdf" and written.pdf_engine:
            show(f"  {path} ({written.pdf_engine})")
        else:
            show(f"  {path}")
    if any(path.stem == "paper" for path in written.documents):
        show(
            say(
                "Read checklist.md beside the paper before you hand it in.",
                "交稿前请阅读论文旁的 checklist.md。",
            )
        )


def _file_warnings(written: Written) -> Iterator[str]:
    for path in written.kept:
        yield say(f"Your edited copy is kept as {path}", f"你修改过的文件已另存为 {path}")
    for path in written.unused_text:
        yield say(
            f"{path} is not in the paper: no section has that name.",
            f"{path} 未写入论文：没有同名的章节。",
        )
    yield from written.notices
    for path in written.stale:
        command = "reportgen pack" if path.suffix == ".zip" else "reportgen render"
        yield say(
            f"{path} still shows earlier results. `{command}` renews it.",
            f"{path} 仍是旧结果，可用 {command} 更新。",
        )


def show_check(breaches: list[str], reminders: list[str], n_pages: int, style: str) -> None:
    """Print what checking a PDF found."""
    for breach in breaches:
        show(say("Breach: ", "违规：") + breach, "red")
    for reminder in reminders:
        show(say("Reminder: ", "提醒：") + reminder, "yellow")
    if not breaches:
        verdict = say(
            f"{n_pages} pages; no breach of the {style} rules found.",
            f"共 {n_pages} 页，未发现违反 {style} 格式规定之处。",
        )
        show(verdict, "green")
