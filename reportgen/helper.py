"""A second Python process that runs the calls that it is sent, one at a time.

multiprocessing would rerun a script that has no main guard, and joblib's pool first starts a
tracker process that costs a twentieth of a small run. A helper leaves when its pipe closes, so it
cannot outlive a parent that was killed.
"""

import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from reportgen.errors import ReportgenError, say
from reportgen.processes import SINGLE_THREADED, tune_this_process


class Helper:
    def __init__(self) -> None:
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ
            | SINGLE_THREADED
            | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            # In its own process group, it leaves Ctrl-C to the parent.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def run(self, call: Callable[[], Any]) -> Any:
        try:
            _send(call, self._process.stdin)
            result, error = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as failure:
            english = "A helper process died, perhaps for lack of memory. Try --jobs 1."
            raise ReportgenError(
                say(english, "辅助进程意外退出，可能是内存不足。请加上 --jobs 1 再试。")
            ) from failure
        if error is not None:
            raise error
        return result

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass  # Leaving the block closes the pipes and collects the process.


def _send(message: Any, pipe: Any) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _serve() -> None:
    tune_this_process()
    # Whatever a library prints must not end up among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        try:
            answer: Any = pickle.load(sys.stdin.buffer)(), None
        except (ReportgenError, OSError, MemoryError) as error:
            answer = None, error
        except Exception as error:  # Not every library's exceptions survive pickling.
            answer = None, RuntimeError(f"{type(error).__name__}: {error}")
            answer[1].add_note(traceback.format_exc())
        _send(answer, answers)


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        _serve()
    os._exit(0)
