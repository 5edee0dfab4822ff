"""Keeps the team's text with its question. The files are named by position, as q2-data.md."""

import re
from collections.abc import Sequence
from pathlib import Path

from reportgen.text_files import read_text
from reportgen.web.project import Project

POSITION = re.compile(r"q(\d+)-")
EXHIBIT_POSITION = re.compile(r"(?<=(?:tab|fig):q)\d+(?=-)|(?<=eq:q)\d+(?=-)")


def _files(project: Project) -> list[Path]:
    return [project.text_path(name) for name in project.text_versions()]


def _move(path: Path, name: str) -> None:
    """Text is never replaced: where the name is taken, it gets a number, and is then in no section."""
    target, number = path.with_name(name), 1
    while target.exists() and target.stat().st_size:
        number += 1
        target = path.with_name(f"{Path(name).stem}-{number}.md")
    path.replace(target)


def after_removal(project: Project, position: int) -> None:
    """The text of the removed question is set aside, and that of the later ones moves up."""

    def moved_up(found: re.Match[str]) -> str:
        return str(int(found[0]) - (int(found[0]) > position + 1))

    numbered = []
    for path in _files(project):
        text = read_text(path) if path.stat().st_size else ""
        if EXHIBIT_POSITION.search(text):
            path.write_text(EXHIBIT_POSITION.sub(moved_up, text), encoding="utf-8")
        if text and (found := POSITION.match(path.name)):
            numbered.append((int(found[1]), path, path.name[found.end() :]))
    for number, path, section in sorted(numbered):
        if number == position + 1:
            _move(path, f"removed-{section}")
        elif number > position + 1:
            _move(path, f"q{number - 1}-{section}")


def fit_count(project: Project, first_sections: Sequence[str], n_questions: int) -> None:
    """The sections of a lone question have no q1- in front."""
    old, new = ("", "q1-") if n_questions > 1 else ("q1-", "")
    names = {f"{old}{section}.md": f"{new}{section}.md" for section in first_sections}
    for path in _files(project):
        if path.name in names and path.stat().st_size:
            _move(path, names[path.name])
