"""The one way to run work: a queue of tasks that this process and its helpers share.

Whoever waits for a result works on the queue meanwhile, so a short job never waits for a helper to
finish its imports. Every task runs single-threaded, which makes results the same for any number of
jobs. A task is a plain function of its arguments, and starts no tasks itself.
"""

import importlib
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, Self

from threadpoolctl import threadpool_limits

from reportgen.errors import ReportgenError, say
from reportgen.running.helper import WAIT_SECONDS, Helper, in_a_helper, outcome

# A task that may crash goes to a helper, which spares the run.
Place = Literal["anywhere", "here", "helper"]
# Called with the name of each step that has finished.
Progress = Callable[[str], None]

# Each helper holds its own copy of the libraries; past this many the tasks run out first.
MOST_DEFAULT_JOBS = 6
# matplotlib's settings and Python's warning filters are shared by all threads of a caller.
_ONE_TASK_HERE = threading.RLock()


class Cancelled(ReportgenError):
    """The run was cancelled before it had finished."""


def job_count(jobs: int | None) -> int:
    """The processes that the setting `jobs` stands for. Zero or less means one per core."""
    if jobs is not None and jobs > 0:
        return jobs
    from loky import cpu_count

    if jobs is None:
        return min(cpu_count(), MOST_DEFAULT_JOBS)
    return cpu_count()


def quietly(_: str) -> None:
    """Progress that shows nothing."""


@dataclass(eq=False)
class Task[T]:
    """A call that has been queued."""

    run: Run
    call: Callable[[], T]
    place: Place
    future: Future[T] = field(default_factory=Future)

    def result(self) -> T:
        """Work on the queue until this task is done. Raises what the call raised."""
        return self.run.gather([self])[0]


class Run:
    """Runs tasks, reports progress, and can be cancelled. Use it in a `with` block."""

    def __init__(
        self, jobs: int | None = 1, progress: Progress = quietly, preload: Sequence[str] = ()
    ) -> None:
        """`preload` names the modules that a helper imports before it joins in."""
        self.jobs = job_count(jobs)
        self._progress = progress
        self._changed = threading.Condition()
        self._queue: list[Task] = []
        self._cancelled = False
        self._thread_limits: Any = None
        # With one job, the helper starts only if a task asks for one.
        self._helpers = [Helper() for _ in range(max(self.jobs - 1, 1))]
        self._busy: set[Helper] = set()
        self._spare_work: dict[Helper, list[Task]] = {}
        for helper in self._helpers:
            self._spare_work[helper] = []
            if self.jobs > 1:
                self._send(Task(self, partial(_import_all, preload), "helper"), helper)

    def start[T](
        self, function: Callable[..., T], *arguments: Any, place: Place = "anywhere"
    ) -> Task[T]:
        """Queue a call behind the others, and return at once."""
        if place == "helper" and self.jobs == 1 and in_a_helper():
            place = "here"  # Whoever started this helper deals with its crash.
        task = Task(self, partial(function, *arguments), place)
        with self._changed:
            self._check_not_cancelled()
            self._queue.append(task)
            self._hand_out()
        return task

    def map[T](self, function: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> list[T]:
        """The result of a call for each tuple of arguments."""
        return self.gather([self.start(function, *arguments) for arguments in calls])

    def gather[T](self, tasks: Sequence[Task[T]]) -> list[T]:
        """The results of these tasks. Since the caller waits for them, they go before the rest."""
        wanted = set(tasks)
        with self._changed:
            # What only a helper can run stays in front, or it would start when all else is done.
            self._queue.sort(key=lambda task: task not in wanted and task.place != "helper")
        for task in tasks:
            self.wait_for_any([task])
            task.future.result()  # The first failure need not wait for the other tasks.
        return [task.future.result() for task in tasks]

    def when_idle(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Warm every helper up with this call, in a moment in which it has nothing to do."""
        if self.jobs == 1:
            return
        with self._changed:
            for helper in self._helpers:
                self._spare_work[helper].append(Task(self, partial(function, *arguments), "helper"))
            self._hand_out()

    def wait_for_any[T](self, tasks: Sequence[Task[T]]) -> Task[T]:
        """Work on the queue until one of these tasks is done, and give that one."""
        while True:
            with self._changed:
                self._check_not_cancelled()
                for task in tasks:
                    if task.future.done():
                        return task
                other = self._take(("anywhere", "here"))
                if other is None:
                    self._changed.wait(WAIT_SECONDS)
                    continue
            with _ONE_TASK_HERE:
                _settle(other, other.call)

    def report(self, step: str) -> None:
        """Tell the user that a step has finished."""
        self._check_not_cancelled()
        self._progress(step)

    def cancel(self) -> None:
        """May be called from any thread. The run raises Cancelled after its present task."""
        with self._changed:
            self._cancelled = True
            self._queue.clear()
            self._changed.notify_all()

    def limit_threads(self) -> None:
        """Call once the numerical libraries are loaded; it lasts until the run ends."""
        self._thread_limits = threadpool_limits(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        for helper in self._helpers:
            helper.stop()
        if self._thread_limits is not None:
            self._thread_limits.restore_original_limits()

    def _check_not_cancelled(self) -> None:
        if self._cancelled:
            raise Cancelled(say("The run was cancelled.", "运行已取消。"))

    def _take(self, places: Sequence[Place]) -> Task | None:
        for task in self._queue:
            if task.place in places:
                self._queue.remove(task)
                return task
        return None

    def _hand_out(self) -> None:
        places: list[Place] = ["helper", "anywhere"] if self.jobs > 1 else ["helper"]
        for helper in self._helpers:
            if helper in self._busy or self._cancelled:
                continue
            task = self._take(places)
            if task is None and self._spare_work[helper]:
                task = self._spare_work[helper].pop(0)
            if task is not None:
                self._send(task, helper)

    def _send(self, task: Task, helper: Helper) -> None:
        try:
            future = helper.submit(task.call)
        except OSError as error:  # No new process can start, so nobody may wait for one.
            task.future.set_exception(error)
            return
        self._busy.add(helper)
        future.add_done_callback(partial(self._receive, task, helper))

    def _receive(self, task: Task, helper: Helper, future: Future) -> None:
        """loky calls this from its own thread."""
        with self._changed:
            _settle(task, partial(outcome, future))
            self._busy.remove(helper)
            self._changed.notify_all()
            self._hand_out()


def _settle[T](task: Task[T], call: Callable[[], T]) -> None:
    try:
        task.future.set_result(call())
    except Exception as error:
        task.future.set_exception(error)


def _import_all(modules: Sequence[str]) -> None:
    for module in modules:
        importlib.import_module(module)
