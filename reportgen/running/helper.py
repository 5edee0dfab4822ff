"""A second Python process that runs the calls that it is sent, one at a time.

loky starts it, so a user's script needs no main guard. Each helper is a pool of its own, because one
crash breaks a whole pool.
"""

import faulthandler
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from reportgen.errors import ReportgenError, say
from reportgen.running.processes import SINGLE_THREADED, tune_this_process

# On Windows, a wait without a timeout does not notice Ctrl-C.
WAIT_SECONDS = 0.2
ENVIRONMENT = {
    **SINGLE_THREADED,
    # loky would restart a process that has grown by 300 MB, as one large table makes it.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
    # We report a crash ourselves.
    "PYTHONFAULTHANDLER": "",
}
if os.name == "nt":
    # Pango expects file names in UTF-8, and WeasyPrint gives them in Python's encoding.
    ENVIRONMENT["PYTHONUTF8"] = "1"
_serving = threading.Event()


class HelperDied(ReportgenError):
    """The process ended without an answer: it crashed, or the system killed it."""


class Helper:
    """It starts with its first call, and again with the first call after a crash."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._lifeline: tuple[Any, ...] = ()

    def submit[T](self, call: Callable[[], T]) -> Future[T]:
        """Send a call. `outcome` gives its result once the future is done."""
        if self._pool is not None:
            with suppress(BrokenExecutor):
                return self._pool.submit(_with_plain_errors, call)
        with _safe_imports():
            self._start()
            return self._pool.submit(_with_plain_errors, call)

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        self._lifeline = multiprocessing.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(
            max_workers=1, initializer=_become_helper, initargs=self._lifeline[:1], env=ENVIRONMENT
        )

    def stop(self) -> None:
        """End the process, even in the middle of a call."""
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


@contextmanager
def _safe_imports() -> Iterator[None]:
    """A random.py in the working folder must not stand in for Python's own in a new process.

    loky also starts a process that tracks its locks, and that one takes our environment as it is.
    """
    was_unset = "PYTHONSAFEPATH" not in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        yield
    finally:
        if was_unset:
            os.environ.pop("PYTHONSAFEPATH", None)


def outcome[T](future: Future[T]) -> T:
    """The result of a helper's finished call. Raises what the call raised, or HelperDied."""
    try:
        return future.result()
    except BrokenExecutor as error:
        raise HelperDied(
            say(
                "A helper process died: it crashed, or memory ran out. Try --jobs 1.",
                "辅助进程意外退出：程序崩溃或内存不足。请加上 --jobs 1 再试。",
            )
        ) from error


def in_a_helper() -> bool:
    """Whether this process is itself a helper."""
    return _serving.is_set()


def run_within[T](seconds: float, call: Callable[[], T]) -> T:
    """Run a call that might never end, in a process of its own. Raises TimeoutError."""
    helper = Helper()
    started = time.monotonic()
    try:
        future = helper.submit(partial(_exit_after, seconds, call))
        while not future.done():
            wait([future], WAIT_SECONDS)
        return outcome(future)
    except HelperDied as error:
        if time.monotonic() - started >= seconds:
            raise TimeoutError from error
        raise
    finally:
        helper.stop()


def _exit_after[T](seconds: float, call: Callable[[], T]) -> T:
    # This timer needs no turn of the interpreter, so it also ends one endless step such as 9**9**9.
    faulthandler.dump_traceback_later(seconds, exit=True, file=os.open(os.devnull, os.O_WRONLY))
    return call()


def _become_helper(lifeline: Any) -> None:
    _serving.set()
    # Ctrl-C is for the parent, which then stops its helpers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_this_process()
    threading.Thread(target=_leave_with_parent, args=(lifeline,), daemon=True).start()


def _leave_with_parent(lifeline: Any) -> None:
    """loky's workers would outlive a killed parent. Nothing is ever sent here, but it closes."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(0)


def _with_plain_errors[T](call: Callable[[], T]) -> T:
    """Not every library's exceptions survive the way back to the parent."""
    try:
        return call()
    except ReportgenError, OSError, MemoryError:
        raise
    except Exception as error:
        plain = RuntimeError(f"{type(error).__name__}: {error}")
        plain.add_note(traceback.format_exc())
        raise plain from None
