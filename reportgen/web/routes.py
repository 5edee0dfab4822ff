"""The requests that the page can make. Each is a method of `Routes`."""

import json
import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reportgen import limits
from reportgen.errors import ReportgenError, choose, refusal, speak
from reportgen.file_names import checked_name
from reportgen.running.helper import Helper
from reportgen.text_files import read_text
from reportgen.web import forms, status, text_moves
from reportgen.web.project import Conflict, Project, changed_at, save
from reportgen.web.study_edits import edited
from reportgen.web.workers import Jobs, ask, message_of

BYTES_PER_MEGABYTE = 1_000_000
GETS = (
    "state",
    "forms",
    "table",
    "sheets",
    "answers",
    "figure",
    "paper",
    "page",
    "text",
    "download",
    "sections",
)
POSTS = ("edit", "upload", "example", "job", "cancel", "save_text", "rewrite", "check")
Handler = Callable[[Request], Awaitable[Any]]


@dataclass
class Routes:
    """A method gives what is sent as JSON, or the bytes of a file."""

    project: Project
    scratch: Path
    jobs: Jobs
    reader: Helper = field(default_factory=Helper)
    """For the short calls, which need not wait for a job."""

    def table_of_routes(self) -> list[Route]:
        """Only a POST changes anything."""
        methods = dict.fromkeys(GETS, "GET") | dict.fromkeys(POSTS, "POST")
        return [
            Route(f"/api/{name}", _responding(getattr(self, name)), methods=[method])
            for name, method in methods.items()
        ]

    async def state(self, request: Request) -> dict[str, Any]:
        """The page asks every second, and so notices what was changed outside it."""
        return status.state_of(self.project) | {"job": self.jobs.state()}

    async def forms(self, request: Request) -> dict[str, Any]:
        """The descriptions of all settings."""
        return forms.all_forms()

    async def edit(self, request: Request) -> dict[str, Any]:
        """Set or remove settings of the study: all of them, or none."""
        body, study = await _body(request), self.project.study
        text = read_text(study) if study.exists() else ""
        for path, value in body["changes"]:
            text = edited(text, path, value)
        save(study, text, body["version"])
        for path, value in body["changes"]:
            if path[0] == "questions" and len(path) == 2 and value is None:
                text_moves.after_removal(self.project, path[1])
        return await self.state(request)

    async def upload(self, request: Request) -> dict[str, Any]:
        """Keep an attachment, and say which name it got."""
        name = checked_name(request.query_params["name"])
        if name.lower().endswith((".toml", ".py")) or name.startswith("."):
            raise refusal(f"“{name}” is no attachment.", f"“{name}”不是附件。")
        with tempfile.TemporaryDirectory(prefix=".", dir=self.project.folder) as folder:
            arrived = await _received(request, Path(folder, "upload"))
            return {"name": self.project.keep_upload(arrived, name)}

    async def example(self, request: Request) -> None:
        """Copy one into the folder."""
        self.project.open_example(request.query_params["name"])

    async def sheets(self, request: Request) -> Any:
        """Those of an attachment."""
        name = request.query_params["file"]
        return await ask(self.reader, "table_views.sheets_in", self.project, name)

    async def table(self, request: Request) -> Any:
        """A table as it is read."""
        name = request.query_params.get("name") or None
        return await ask(self.reader, "table_views.table_view", self.project, name)

    async def job(self, request: Request) -> dict[str, Any]:
        """Start a run or a render."""
        self.jobs.start(
            choose(request.query_params["name"], ("run", "render"), "job", "任务"), self.project
        )
        return await self.state(request)

    async def cancel(self, request: Request) -> dict[str, Any]:
        """Stop the job."""
        self.jobs.cancel()
        return await self.state(request)

    async def answers(self, request: Request) -> Any:
        """Those of the last run."""
        return await ask(self.reader, "result_views.answers_view", self.project)

    async def figure(self, request: Request) -> Response:
        """One of a question's figures."""
        position, name = int(request.query_params["question"]), request.query_params["name"]
        content = await ask(
            self.reader, "result_views.figure_picture", self.project, position, name
        )
        return Response(content, media_type="image/png")

    def _of_paper(self, request: Request, name: str) -> Path:
        return self.project.path(f"out/{checked_name(request.query_params['paper'])}/{name}")

    async def paper(self, request: Request) -> dict[str, Any]:
        """A paper's pages, stock shares and stale numbers."""
        pdf = self._of_paper(request, "paper.pdf")
        facts = self.project.path(f"out/.reportgen/checklist-{pdf.parent.name}.json")
        n_pages = await ask(self.reader, "result_views.page_count", pdf) if changed_at(pdf) else 0
        return json.loads(read_text(facts) if facts.exists() else "{}") | {"n_pages": n_pages}

    async def page(self, request: Request) -> Response:
        """One page as a picture."""
        pdf, number = self._of_paper(request, "paper.pdf"), int(request.query_params["number"])
        content = await ask(self.reader, "result_views.page_picture", pdf, number)
        return Response(content, media_type="image/png")

    async def text(self, request: Request) -> dict[str, str]:
        """One of the team's files."""
        return self.project.read_text(request.query_params["name"])

    async def save_text(self, request: Request) -> dict[str, str]:
        """Write it, unless it has changed elsewhere."""
        body = await _body(request)
        return {
            "version": save(self.project.text_path(body["name"]), body["text"], body["version"])
        }

    async def sections(self, request: Request) -> Any:
        """Those that can be rewritten."""
        language = request.query_params["paper"]
        return await ask(self.reader, "result_views.rewritable_sections", self.project, language)

    async def rewrite(self, request: Request) -> None:
        """Hand a section over to the team."""
        language, section = request.query_params["paper"], request.query_params["section"]
        await ask(self.reader, "result_views.start_rewriting", self.project, language, section)

    async def download(self, request: Request) -> Response:
        """A paper, an answer file or an archive. The page gives the file its name."""
        name = request.query_params["name"]
        if name == "latex.zip":
            language = self._of_paper(request, "paper.tex").parent.name
            content = await ask(self.reader, "result_views.latex_archive", self.project, language)
        elif name == "supporting.zip":
            content = await ask(self.reader, "result_views.supporting_archive", self.project)
        elif name in ("paper.docx", "paper.pdf", "checklist.md"):
            content = self._of_paper(request, name).read_bytes()
        else:
            choose(name, status.answer_files(self.project), "file", "文件")
            content = self.project.path(f"out/{name}").read_bytes()
        return Response(content, media_type="application/octet-stream")

    async def check(self, request: Request) -> Any:
        """Test the team's final PDF against a style's rules. The file is not kept."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            pdf = await _received(request, Path(folder, "paper.pdf"))
            return await ask(
                self.reader, "result_views.checked_pdf", pdf, request.query_params["style"]
            )


def _responding(handler: Handler) -> Handler:
    """Answers in the page's language, and turns a failure into a message."""

    async def respond(request: Request) -> Response:
        speak(request.query_params.get("lang", "en"))
        try:
            result = await handler(request)
        except Exception as error:
            code = (
                409
                if isinstance(error, Conflict)
                else 400
                if isinstance(error, ReportgenError)
                else 500
            )
            return JSONResponse({"error": message_of(error)}, code)
        return result if isinstance(result, Response) else JSONResponse(result)

    return respond


async def _received(request: Request, path: Path) -> Path:
    """The body as a file. One that is too large is refused before it has arrived."""
    size = 0
    limits.FILE_MEGABYTES.check(int(request.headers.get("content-length", 0)) / BYTES_PER_MEGABYTE)
    with path.open("wb") as file:
        async for chunk in request.stream():
            size += len(chunk)
            limits.FILE_MEGABYTES.check(size / BYTES_PER_MEGABYTE)
            file.write(chunk)
    return path


async def _body(request: Request) -> Any:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        limits.CHAPTER_MEGABYTES.check(len(content) / BYTES_PER_MEGABYTE)
    return json.loads(content)
