"""A second Python process that runs the calls that it is sent, one at a time.

multiprocessing would rerun a script that has no main guard. joblib's pool fails under a Chinese
user name, and its workers outlive a parent that was killed. A helper leaves as soon as its pipe
closes, even in the middle of a call.
"""

import faulthandler
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO, TypeVar

from reportgen.errors import ReportgenError, say
from reportgen.processes import SINGLE_THREADED, tune_this_process
from reportgen.waiting import in_background

T = TypeVar("T")
# On Windows, Pango expects file names in UTF-8, and WeasyPrint gives them in Python's encoding.
ENCODING = {"PYTHONUTF8": "1"} if os.name == "nt" else {}
_serving = threading.Event()


class HelperDied(ReportgenError):
    """The process ended without an answer: it crashed, or the system killed it."""


class Helper:
    """After a crash, the next call starts a new process."""

    def __init__(self) -> None:
        self._process: Any = None
        self._stopped = False
        self._changing = threading.Lock()

    def start(self) -> Any:
        with self._changing:
            if self._process is None and not self._stopped:
                self._process = _new_process()
            return self._process

    def run(self, call: Callable[[], T]) -> T:
        process = self.start()
        if process is None:
            raise _died()
        try:
            # Wrapped as bytes, a call can be received without importing what it needs.
            _send(pickle.dumps(call, pickle.HIGHEST_PROTOCOL), process.stdin)
            result, error = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as failure:
            self._end_process()
            raise _died() from failure
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        self._stopped = True
        self._end_process()

    def _end_process(self) -> None:
        with self._changing:
            process, self._process = self._process, None
        if process is not None:
            process.kill()
            with suppress(OSError), process:
                pass  # Leaving the block closes the pipes and collects the process.


def in_a_helper() -> bool:
    return _serving.is_set()


def run_within(seconds: float, call: Callable[[], T]) -> T:
    """Run a call that might never end, in a process of its own. Raises TimeoutError."""
    helper, started = Helper(), time.monotonic()
    try:
        limited = partial(_exit_after, seconds, call)
        return in_background(partial(helper.run, limited)).result()
    except HelperDied as error:
        if time.monotonic() - started >= seconds:
            raise TimeoutError from error
        raise
    finally:
        helper.stop()


def _exit_after(seconds: float, call: Callable[[], T]) -> T:
    # This timer needs no turn of the interpreter, so it also ends one endless step such as 9**9**9.
    faulthandler.dump_traceback_later(seconds, exit=True, file=os.open(os.devnull, os.O_WRONLY))
    return call()


def _died() -> HelperDied:
    return HelperDied(
        say(
            "A helper process died: it crashed, or memory ran out. Try --jobs 1.",
            "辅助进程意外退出：程序崩溃或内存不足。请加上 --jobs 1 再试。",
        )
    )


def _new_process() -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as helper; helper.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | SINGLE_THREADED | ENCODING | {"PYTHONPATH": search_path},
        # In its own process group, it leaves Ctrl-C to the parent.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _send(message: Any, pipe: Any) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def serve() -> None:
    """The helper's own side."""
    _serving.set()
    tune_this_process()
    # Whatever a library prints must not end up among the answers. And on Windows, loading a
    # library would hang while another thread waits on standard input.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(requests, calls), daemon=True).start()
    with suppress(OSError):
        while True:
            _send(_outcome(calls.get()), answers)
    os._exit(0)


def _receive(requests: BinaryIO, calls: queue.SimpleQueue[bytes]) -> None:
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)  # The parent has gone.


def _outcome(call: bytes) -> tuple[Any, BaseException | None]:
    try:
        return pickle.loads(call)(), None
    except (ReportgenError, OSError, MemoryError) as error:
        return None, error
    except Exception as error:  # Not every library's exceptions survive pickling.
        plain = RuntimeError(f"{type(error).__name__}: {error}")
        plain.add_note(traceback.format_exc())
        return None, plain
