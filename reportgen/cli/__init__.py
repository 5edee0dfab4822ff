"""The command line: arguments, progress and messages."""

import atexit
import gc
import os
import sys
from pathlib import Path

from reportgen.errors import ReportgenError, say
from reportgen.running.processes import tune_this_process

INTERRUPTED = 130


def main() -> None:
    """Run the command, and end with a message instead of a traceback where one is known."""
    tune_this_process()
    atexit.register(gc.freeze)  # Collecting the libraries' objects at exit takes a noticeable time.
    from reportgen.cli.commands import app

    for stream in (sys.stdout, sys.stderr):
        # A console in another code page must not stop a run at its first Chinese name.
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        # Typer's own wildcards would open 附件1.xlsx for 附件[1].xlsx. Only a batch has patterns.
        app(list(map(_with_home, sys.argv[1:])), windows_expand_args=False)
    except ReportgenError as error:
        notes = getattr(error, "__notes__", [])
        print(say("Error: ", "错误：") + str(error), *notes, sep="\n", file=sys.stderr)
        sys.exit(error.exit_status)
    except SystemExit as stop:
        if stop.code != INTERRUPTED:
            raise
        message = say("Stopped. Earlier output is unchanged.", "已中止，原有输出未受影响。")
        print(message, file=sys.stderr, flush=True)
        os._exit(INTERRUPTED)  # A fit that is still running would hold up a normal exit.
    except MemoryError:
        sys.exit(
            say(
                "Error: out of memory. Use fewer rows, or --jobs 1.",
                "错误：内存不足。请减少行数，或加上 --jobs 1。",
            )
        )


def _with_home(argument: str) -> str:
    """Windows shells leave ~ as it is."""
    if argument.startswith(("~/", "~\\")):
        return str(Path(argument).expanduser())
    return argument
