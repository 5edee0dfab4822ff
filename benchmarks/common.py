"""What the benchmarks share: where the tables are, and how a whole process is measured."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

HERE = Path(__file__).parent
SHARED = HERE.parents[1] / "shared"
DATA, TEXTBOOK = SHARED / "data", SHARED / "bench" / "textbook.py"
REPORTGEN = [sys.executable, "-m", "reportgen"]
# File, target, and the columns that a team would drop by hand for the other tools.
TIMED_TABLES = {
    "titanic": ("titanic_train.csv", "Survived", ["PassengerId", "Name", "Ticket", "Cabin"]),
    "telco": ("telco_churn.csv", "Churn", ["customerID"]),
    "ames": ("ames_train.csv", "SalePrice", ["Id"]),
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """Peak resident memory of the process and its children together."""
    busy: float
    """Share of all cores' time that was in use."""
    output: str


def measure(*command: object) -> Cost:
    # Without bytecode files, imports take three times as long.
    environment = {
        key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"
    }
    psutil.cpu_percent()
    start, peaks = time.perf_counter(), [0.0]
    process = psutil.Popen(
        list(map(str, command)),
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    threading.Thread(target=_watch_memory, args=(process, peaks), daemon=True).start()
    output, errors = process.communicate()
    if process.returncode:
        sys.exit(f"{command} failed:\n{errors[-2000:]}")
    return Cost(time.perf_counter() - start, max(peaks), psutil.cpu_percent() / 100, output)


def _watch_memory(process: psutil.Popen, peaks: list[float]) -> None:
    while process.returncode is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peaks.append(sum(member.memory_info().rss for member in family) / 1e6)
        time.sleep(0.25)


def ratio(ours: list[object], theirs: list[object]) -> float:
    """The median over nine turns: a short command's time varies a lot."""
    return median(measure(*ours).seconds / measure(*theirs).seconds for _ in range(9))


def inspect_ratio(path: Path) -> float:
    read = f"import pandas; pandas.read_csv({str(path)!r})"
    return ratio([*REPORTGEN, "inspect", path], [sys.executable, "-c", read])


def textbook(table: str, out: Path) -> Cost:
    file, target, dropped = TIMED_TABLES[table]
    return measure(sys.executable, TEXTBOOK, DATA / file, target, out, *dropped)


def paper(path: Path, target: str, out: Path, *flags: object) -> Cost:
    return measure(
        *REPORTGEN, "run", path, "--target", target, "--format", "pdf", "-o", out, *flags
    )
