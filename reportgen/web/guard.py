"""Lets in only the page itself. Contest data is private, and any web site can address this computer."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The page loads nothing from elsewhere, runs no inline script, and never tells its address.
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """The key is the first part of every path. A cookie would also go to other servers on this computer."""

    def __init__(self, app: ASGIApp, key: str, port: int) -> None:
        self._app = app
        self._key = key.encode()
        self._hosts = [f"127.0.0.1:{port}", f"localhost:{port}"]

    def _admits(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host")
        is_own = host in self._hosts and headers.get("origin", f"http://{host}") == f"http://{host}"
        given = scope["raw_path"].removeprefix(b"/").partition(b"/")[0]
        return is_own and secrets.compare_digest(given, self._key)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The page uses no web sockets, so all of them are closed."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        elif scope["type"] == "lifespan" or self._admits(scope):
            await self._app(scope, receive, send_with_headers)
        else:
            text = "Open the address that `reportgen serve` printed. 请打开 reportgen serve 显示的地址。"
            await PlainTextResponse(text, 403)(scope, receive, send_with_headers)
