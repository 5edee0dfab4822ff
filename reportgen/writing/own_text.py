"""The Markdown that a team writes for a section's slot."""

import re
from pathlib import Path

from reportgen.text_files import read_text

# Formulas and code are matched too, so that they are left as they are.
OUTSIDE_DOLLARS = re.compile(
    r"\$\$.*?\$\$|```.*?```|^\\begin\{((?:align|equation|gather|eqnarray|multline)\*?)\}.*?\\end\{\1\}",
    re.DOTALL | re.MULTILINE,
)


def read_own_text(path: Path) -> str:
    """The team's Markdown without comments, with LaTeX's brackets as dollars, and 3*4*5 intact."""
    text = re.sub(r"<!--.*?-->", "", read_text(path), flags=re.DOTALL)
    text = re.sub(r"\\\((.+?)\\\)", lambda own: f"${own[1].strip()}$", text)
    text = re.sub(r"(?ms)^\\\[(.+?)\\\]$", r"$$\1$$", text)
    text = OUTSIDE_DOLLARS.sub(lambda own: f"\n$${own[0]}$$\n" if own[1] else own[0], text)
    parts = re.split(r"(\$\$.*?\$\$|\$[^$\n]*\$|`+[^`]*`+)", text, flags=re.DOTALL)
    parts[::2] = [re.sub(r"(?<=\d)\*(?=\d)", r"\\*", own) for own in parts[::2]]
    return "".join(parts).strip()
