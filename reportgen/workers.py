"""Runs small tasks on this process and on helper processes at once.

This process starts on the tasks immediately. A helper joins in when it has finished its imports,
so a short job never waits for one. Every task runs single-threaded, which makes results the same
for any number of jobs.
"""

import importlib
import os
import queue
import signal
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

T = TypeVar("T")

# Each helper holds its own copy of the libraries; past this many the tasks run out first.
MOST_DEFAULT_JOBS = 6
SINGLE_THREADED = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# Windows does not tell a helper that its parent was killed, so an idle one leaves by itself.
IDLE_SECONDS = 300
# matplotlib's settings and Python's warning filters are shared by all threads of a process.
_IN_THIS_PROCESS = threading.Lock()


def job_count(jobs: int | None) -> int:
    if jobs is None:
        return min(cpu_count(), MOST_DEFAULT_JOBS)
    return jobs if jobs > 0 else cpu_count()


class Workers:
    def __init__(self, jobs: int | None = 1, preload: Sequence[str] = ()) -> None:
        self.jobs = job_count(jobs)
        self._threads = ThreadPoolExecutor(self.jobs)
        self._own = ThreadPoolExecutor(1)
        self._helpers = [
            ProcessPoolExecutor(1, timeout=IDLE_SECONDS, env=SINGLE_THREADED)
            for _ in range(self.jobs - 1)
        ]
        self._idle: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._idle.put(self._own)
        for helper in self._helpers:
            self._enlist(helper, preload)

    def _enlist(self, helper: Any, preload: Sequence[str]) -> None:
        ready = helper.submit(_start_helper, preload)
        ready.add_done_callback(lambda done: done.exception() or self._idle.put(helper))

    def limit_threads(self) -> None:
        """Call once the numerical libraries are loaded; it lasts until the workers close."""
        self._limits = threadpool_limits(1)
        # OpenMP keeps its limit per thread.
        self._own.submit(threadpool_limits, 1, "openmp").result()

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._threads.submit(self._run, function, arguments)

    def map(self, function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> list[T]:
        futures = [self.submit(function, *arguments) for arguments in calls]
        return [future.result() for future in futures]

    def _run(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        lane = self._idle.get()
        try:
            call = (_alone, function) if lane is self._own else (function,)
            return lane.submit(*call, *arguments).result()
        finally:
            self._idle.put(lane)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._own.shutdown(wait=False, cancel_futures=True)
        for helper in self._helpers:
            helper.shutdown(kill_workers=True)
        if hasattr(self, "_limits"):
            self._limits.restore_original_limits()


def together(steps: Sequence[Callable[[], T]]) -> list[T]:
    """Run steps that mostly wait for workers side by side, so that the queue never runs dry."""
    threads = ThreadPoolExecutor(max(len(steps), 1))
    futures = [threads.submit(step) for step in steps]
    threads.shutdown(wait=False)
    return [future.result() for future in futures]


def _alone(function: Callable[..., T], *arguments: Any) -> T:
    with _IN_THIS_PROCESS:
        return function(*arguments)


def _leave_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _start_helper(modules: Sequence[str]) -> None:
    # Ctrl-C is the parent's to handle: it stops the helpers itself.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, args=(os.getppid(),), daemon=True).start()
    for module in modules:
        importlib.import_module(module)
