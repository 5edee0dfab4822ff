"""Runs small tasks on this process and on helper processes at once.

This process starts on the tasks immediately. A helper joins in when it has finished its imports,
so a short job never waits for one. Every task runs single-threaded, which makes results the same
for any number of jobs.
"""

import importlib
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, Self, TypeVar, get_args

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from reportgen.helper import Helper, in_a_helper
from reportgen.waiting import Pending, in_background

T = TypeVar("T")
# A "typesetter" is one of the first helpers: those that `prepare_typesetters` reaches. A crash
# there spares the run.
Place = Literal["anywhere", "here", "typesetter"]
# A task that later ones wait for goes first; a spare one runs only when its worker would be idle.
Turn = Literal["first", "normal", "spare"]

# Each helper holds its own copy of the libraries; past this many the tasks run out first.
MOST_DEFAULT_JOBS = 6
# One per language of a paper.
MOST_TYPESETTERS = 2
# matplotlib's settings and Python's warning filters are shared by all threads of a process.
_IN_THIS_PROCESS = threading.Lock()


def job_count(jobs: int | None) -> int:
    if jobs is None:
        return min(cpu_count(), MOST_DEFAULT_JOBS)
    return jobs if jobs > 0 else cpu_count()


@dataclass(frozen=True, eq=False)
class Task:
    call: Callable[[], Any]
    place: Place | Helper
    turn: Turn
    future: Future = field(default_factory=Pending)


class Workers:
    def __init__(self, jobs: int | None = 1, preload: Sequence[str] = ()) -> None:
        self.jobs = job_count(jobs)
        self._tasks: list[Task] = []
        self._changed, self._closed, self._limits = threading.Condition(), False, None
        self._helpers = [Helper() for _ in range(self.jobs - 1)]
        self._typesetters = self._helpers[:MOST_TYPESETTERS]
        for helper in self._helpers:
            helper.start()
            in_background(partial(self._feed, helper, preload))
        # With one job, a typesetter starts only when it is needed, and this process waits for it.
        self._lone_typesetter = Helper()
        places = ("anywhere", "here") if self._helpers else get_args(Place)
        in_background(partial(self._serve, places, self._run_from_here))

    def limit_threads(self) -> None:
        """Call once the numerical libraries are loaded; it lasts until the workers close."""
        self._limits = threadpool_limits(1)
        # OpenMP keeps its limit per thread.
        self.submit(threadpool_limits, 1, "openmp", place="here").result()

    def submit(
        self,
        function: Callable[..., T],
        *arguments: Any,
        place: Place | Helper = "anywhere",
        turn: Turn = "normal",
    ) -> Future[T]:
        task = Task(partial(function, *arguments), place, turn)
        with self._changed:
            if self._closed:
                task.future.cancel()
            self._tasks.append(task)
            self._changed.notify_all()
        return task.future

    def prepare_typesetters(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Run this on each of them when it is idle."""
        for helper in self._typesetters:
            self.submit(function, *arguments, place=helper, turn="spare")

    def map(
        self, function: Callable[..., T], calls: Iterable[tuple[Any, ...]], turn: Turn = "normal"
    ) -> list[T]:
        futures = [self.submit(function, *arguments, turn=turn) for arguments in calls]
        return [future.result() for future in futures]

    def _feed(self, helper: Helper, preload: Sequence[str]) -> None:
        """If a helper cannot start, its tasks run in this process."""
        failed = in_background(partial(helper.run, partial(_import, preload))).exception()
        places: list[object] = ["anywhere"]
        if helper in self._typesetters:
            places += ["typesetter", helper]

        def run(task: Task) -> Any:
            return _run_here(task.call) if failed else helper.run(task.call)

        self._serve(places, run)

    def _run_from_here(self, task: Task) -> Any:
        # A batch's entry is in a helper already, and is tried again if that dies.
        if task.place == "typesetter" and not in_a_helper():
            return self._lone_typesetter.run(task.call)
        return _run_here(task.call)

    def _serve(self, places: Sequence[object], run: Callable[[Task], Any]) -> None:
        while task := self._next(places):
            try:
                task.future.set_result(run(task))
            except BaseException as error:
                task.future.set_exception(error)

    def _next(self, places: Sequence[object]) -> Task | None:
        with self._changed:
            while not self._closed:
                suited = (task for task in self._tasks if task.place in places)
                if task := min(
                    suited, key=lambda own: get_args(Turn).index(own.turn), default=None
                ):
                    self._tasks.remove(task)
                    return task
                self._changed.wait()
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed = True
            for task in self._tasks:
                task.future.cancel()
            self._changed.notify_all()
        for helper in (*self._helpers, self._lone_typesetter):
            helper.stop()
        if self._limits is not None:
            self._limits.restore_original_limits()


def _run_here(call: Callable[[], T]) -> T:
    with _IN_THIS_PROCESS:
        return call()


def _import(modules: Sequence[str]) -> None:
    for module in modules:
        importlib.import_module(module)
