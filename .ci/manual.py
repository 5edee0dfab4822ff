"""Runs every `sh` and `python` block of the manual in a scratch folder, and every reproduce.py."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT, SCRATCH = Path(__file__).resolve().parents[1], Path(sys.argv[1])
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}
BLOCK = re.compile(r"^```(sh|python|\w+ file=\S+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run(*command):
    done = subprocess.run(command, cwd=SCRATCH, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command}\n{done.stdout}\n{done.stderr}")
    return done.stdout


def follow(page):
    print(page.name, flush=True)
    for kind, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if "file=" in kind:
            path = SCRATCH / kind.partition("file=")[2]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        else:
            run(*(("bash", "-ec") if kind == "sh" else (sys.executable, "-c")), text)


def reproduce(script):
    results = json.loads(script.with_name("results.json").read_text(encoding="utf-8"))
    data = next(SCRATCH.glob(f"examples/*/{results['data']['preparation']['source']['file']}"))
    printed = run(sys.executable, script, data)
    for name, model in results["models"].items():
        line = next(line for line in printed.splitlines() if line.startswith(f"{name}:"))
        for score in (model["cv_mean"], model["test"][results["metric"]]):
            assert f"{score:.4f}" in line, f"{script}: {score:.4f} is not in {line}"


shutil.copytree(PROJECT / "examples", SCRATCH / "examples")
for page in (PROJECT / "examples" / "README.md", *sorted((PROJECT / "docs").glob("*.md"))):
    follow(page)
for example in ("churn", "tea", "rent", "questions", "pottery"):
    reproduce(SCRATCH / "out" / example / "reproduce.py")
