"""Starts `reportgen serve` for a test, as a user would."""

import http.client
import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from support import PROJECT


@dataclass
class Server:
    folder: Path
    address: str
    process: psutil.Process

    @property
    def port(self):
        return urlsplit(self.address).port

    def stop(self):
        """Without warning, as closing its window does. Its helpers then end by themselves."""
        with suppress(psutil.NoSuchProcess):
            self.process.kill()

    def send(self, path, body=None, headers=None, key=None):
        """The status and the content. The path goes as it is written, dots and all."""
        start = urlsplit(self.address).path if key is None else key
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request("GET" if body is None else "POST", start + path, body, headers or {})
            response = connection.getresponse()
            self.headers = response.headers
            return response.status, response.read()
        finally:
            connection.close()

    def api(self, route, body=None):
        content = json.dumps(body).encode() if isinstance(body, dict) else body
        status, answer = self.send(f"api/{route}", content)
        return status, json.loads(answer)


@contextmanager
def serving(folder):
    command = [sys.executable, "-m", "reportgen", "serve", str(folder), "--no-browser"]
    environment = os.environ | {"PYTHONPATH": str(PROJECT)}
    with psutil.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        server = Server(folder, process.stdout.readline().decode(errors="replace").strip(), process)
        try:
            yield server
        finally:
            server.stop()
