"""Whole-process time and memory beside the yardstick and mljar, taking turns.

python benchmarks/speed.py [--mljar PYTHON] [--rounds 3]
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median

from common import (
    DATA,
    HERE,
    REPORTGEN,
    TIMED_TABLES,
    inspect_ratio,
    measure,
    paper,
    ratio,
    textbook,
)

STAGES = """
import json, sys, time
start, marks = time.perf_counter(), {}
from reportgen.running.processes import tune_this_process
tune_this_process()
from pathlib import Path
from reportgen import pipeline, study
settings = study.make_study(sys.argv[1], {"target": sys.argv[2], "formats": "pdf"})
pipeline.run(settings, Path(sys.argv[3]), lambda stage: marks.update({stage: time.perf_counter() - start}))
print(json.dumps(marks))
"""


def one_round(table, scratch, mljar):
    """Every output folder is new, so that nothing is cached."""
    file, target, dropped = TIMED_TABLES[table]
    for old in scratch.iterdir():
        shutil.rmtree(old)
    costs = {
        "reportgen": paper(DATA / file, target, scratch / "ours"),
        "yardstick": textbook(table, scratch / "theirs"),
    }
    if mljar:
        costs["mljar"] = measure(
            mljar, HERE / "mljar_run.py", "time", DATA / file, target, scratch / "mljar", *dropped
        )
    return costs


def stage_times(table, scratch):
    file, target, _ = TIMED_TABLES[table]
    marks = json.loads(
        measure(sys.executable, "-c", STAGES, DATA / file, target, scratch / "stages").output
    )
    read, explained, written = (marks.pop(stage) for stage in ("read", "answer", "write"))
    fitted = max(marks.values())
    stages = {
        "start and read": read,
        "search": fitted - read,
        "explain": explained - fitted,
        "write": written - explained,
    }
    return ", ".join(f"{stage} {seconds:.1f} s" for stage, seconds in stages.items())


def small_commands(scratch, yardstick_seconds):
    template = scratch / "templates" / "zh" / "problem.md.j2"
    template.parent.mkdir(parents=True)
    times = []
    for edit in range(5):
        template.write_text(
            f"{{% extends 'zh/problem.md.j2' %}}{{% block task %}}{edit}{{% endblock %}}",
            encoding="utf-8",
        )
        times.append(
            measure(
                *REPORTGEN,
                "render",
                scratch / "ours",
                "--format",
                "pdf",
                "--templates",
                template.parents[1],
            ).seconds
        )
    print(
        f"render after a template edit: 1/{yardstick_seconds / median(times):.1f} of the yardstick"
    )
    pandas = [sys.executable, "-c", "import pandas"]
    print(f"--help: {ratio([*REPORTGEN, '--help'], pandas):.2f} × importing pandas")
    for file, *_ in TIMED_TABLES.values():
        print(f"inspect {file}: {inspect_ratio(DATA / file):.2f} × pandas")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mljar")
    parser.add_argument("--rounds", type=int, default=3)
    options, gains = parser.parse_args(), []
    for table in TIMED_TABLES:
        with tempfile.TemporaryDirectory() as name:
            rounds = [one_round(table, Path(name), options.mljar) for _ in range(options.rounds)]
            for tool in rounds[0]:
                seconds, memory = (
                    median(getattr(own[tool], key) for own in rounds)
                    for key in ("seconds", "megabytes")
                )
                gain = median(own[tool].seconds / own["reportgen"].seconds for own in rounds)
                gains += [gain] * (tool == "yardstick")
                print(
                    f"{table:8} {tool:10} {seconds:6.1f} s {memory:6.0f} MB {gain:5.2f} × reportgen's time"
                )
            print(f"{table:8} {stage_times(table, Path(name))}", flush=True)
            if table == "titanic":
                small_commands(Path(name), median(own["yardstick"].seconds for own in rounds))
    print(f"geometric mean against the yardstick: {geometric_mean(gains):.2f} ×")


if __name__ == "__main__":
    main()
