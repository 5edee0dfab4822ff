"""Starts the page's server, on this computer only."""

import mimetypes
import secrets
import socket
import tempfile
import webbrowser
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from reportgen.errors import refusal, say
from reportgen.web.guard import Guard
from reportgen.web.project import Project
from reportgen.web.routes import Routes
from reportgen.web.workers import Jobs

STATIC = Path(__file__).with_name("static")


def serve(folder: Path, port: int, opens_browser: bool) -> None:
    """Runs until Ctrl-C. Port 0 takes any that is free."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise refusal(
            f"The page cannot start: {error}. Give another folder or --port.",
            f"页面无法启动：{error}。请换一个文件夹或 --port。",
        ) from error
    # Windows' registry may call a script plain text, which a browser refuses to run.
    mimetypes.add_type("text/javascript", ".js")
    port, key = listener.getsockname()[1], secrets.token_urlsafe(24)
    address = f"http://127.0.0.1:{port}/{key}/"
    with listener, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        routes = Routes(Project(folder.resolve()), Path(scratch), Jobs(Path(scratch, "progress")))
        static = Mount("/", StaticFiles(directory=STATIC, html=True))
        app = Starlette(routes=[Mount(f"/{key}", routes=[*routes.table_of_routes(), static])])
        config = uvicorn.Config(
            Guard(app, key, port), log_level="error", ws="none", timeout_graceful_shutdown=1
        )
        print(address)
        print(
            say("Keep this window open; Ctrl-C ends it.", "请勿关闭此窗口；按 Ctrl-C 结束。"),
            flush=True,
        )
        if opens_browser:
            webbrowser.open(address)
        try:
            uvicorn.Server(config).run([listener])
        except KeyboardInterrupt:
            pass
        finally:
            routes.jobs.helper.stop()
            routes.reader.stop()
