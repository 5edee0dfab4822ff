"""Runs XeLaTeX as a user would."""

import re
import subprocess


def xelatex(path, passes=2):
    """Gives the log."""
    for _ in range(passes):
        done = subprocess.run(
            ["xelatex", "-interaction=nonstopmode", "-halt-on-error", path.name],
            cwd=path.parent,
            capture_output=True,
        )
        assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    return path.with_suffix(".log").read_text(encoding="utf-8", errors="replace")


def complaints(log):
    return re.findall(
        r"Missing character.*|(?:Reference|Citation) .* undefined|.*multiply defined", log
    )
