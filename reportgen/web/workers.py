"""The processes beside the server, which stays free to answer while they compute."""

import asyncio
import importlib
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.errors import ReportgenError, message_language, speak
from reportgen.running.helper import Helper, outcome


def _call(language: str, name: str, *arguments: Any) -> Any:
    """By its name, so that only the helper imports the libraries behind it."""
    speak(language)
    module, _, function = name.partition(".")
    return getattr(importlib.import_module(f"reportgen.web.{module}"), function)(*arguments)


async def ask(helper: Helper, name: str, *arguments: Any) -> Any:
    """The result of a function such as `work.run`, in the language of the present request."""
    future = helper.submit(partial(_call, message_language(), name, *arguments))
    await asyncio.gather(asyncio.wrap_future(future), return_exceptions=True)
    return outcome(future)


def message_of(error: Exception) -> str:
    """Our own errors explain themselves. Any other is named, as a traceback's last line would."""
    if not isinstance(error, ReportgenError):
        return f"{type(error).__name__}: {error}"
    return "\n".join([str(error), *getattr(error, "__notes__", [])])


@dataclass
class Jobs:
    """One run or render at a time. The helper stays, so that the next need not import again."""

    progress: Path
    helper: Helper = field(default_factory=Helper)
    name: str | None = None
    status: str = "idle"
    """Or else running, done, failed or cancelled."""
    messages: list[str] = field(default_factory=list)
    question: int | None = None
    """The one that a failure is about."""
    _task: asyncio.Task | None = None

    def start(self, name: str, project: object) -> None:
        """Does nothing while another job is running."""
        if self.status != "running":
            self.name, self.status, self.messages, self.question = name, "running", [], None
            self.progress.write_text("1 ", encoding="utf-8")
            self._task = asyncio.create_task(self._work(name, project))

    async def _work(self, name: str, project: object) -> None:
        try:
            self.messages = await ask(self.helper, f"work.{name}", project, self.progress)
            self.status = "done"
        except Exception as error:
            self.status, self.messages = "failed", [message_of(error)]
            self.question = getattr(error, "question", None)

    def cancel(self) -> None:
        """End the process at once. The output folder keeps what the last job left."""
        if self._task is not None and self.status == "running":
            self._task.cancel()
            self.status = "cancelled"
        self.helper.stop()

    def state(self) -> dict[str, Any]:
        """For the page."""
        share = 0.0
        if self.status == "running":
            total, _, dots = self.progress.read_text(encoding="utf-8").partition(" ")
            share = len(dots) / int(total or 1)
        return {"share": share} | {
            key: getattr(self, key) for key in ("name", "status", "messages", "question")
        }
