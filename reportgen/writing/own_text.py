"""The Markdown that a team writes for a section's slot."""

import re
from pathlib import Path

from reportgen.text_files import read_text


def read_own_text(path: Path) -> str:
    """The team's Markdown without comments, with LaTeX's brackets as dollars, and 3*4*5 intact."""
    text = re.sub(r"<!--.*?-->", "", read_text(path), flags=re.DOTALL)
    text = re.sub(r"\\\((.+?)\\\)", lambda own: f"${own[1].strip()}$", text)
    text = re.sub(r"(?ms)^\\\[(.+?)\\\]$", r"$$\1$$", text)
    parts = re.split(r"(\$\$.*?\$\$|\$[^$\n]*\$|`+[^`]*`+)", text, flags=re.DOTALL)
    parts[::2] = [re.sub(r"(?<=\d)\*(?=\d)", r"\\*", own) for own in parts[::2]]
    return "".join(parts).strip()
