"""The folder that the page works on. Its files are the only state, so a restart loses nothing."""

import hashlib
import json
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, choose, refusal, say
from reportgen.file_names import checked_name, checked_relative, is_within
from reportgen.settings.rendering import Rendering
from reportgen.text_files import parse_toml, read_text

STUDY = "study.toml"
PACKAGE = Path(__file__).parents[1]
# Inside the package when installed, beside it in a checkout.
EXAMPLES = PACKAGE / "examples" if (PACKAGE / "examples").is_dir() else PACKAGE.parent / "examples"
EXAMPLE_NAMES = ("factory", "shop", "customers")


class Conflict(InputError):
    """A file has changed since the page read it."""


@dataclass(frozen=True)
class Project:
    """DIR holds the attachments and study.toml, and DIR/out what `reportgen run` would write."""

    folder: Path

    @property
    def study(self) -> Path:
        """The study file, which need not exist yet."""
        return self.path(STUDY)

    @property
    def out(self) -> Path:
        """The output folder."""
        return self.path("out")

    def path(self, name: str) -> Path:
        """A path below the folder, also where links are followed."""
        return self.checked(self.folder / checked_relative(name))

    def checked(self, path: Path) -> Path:
        """Refuse a path outside the folder. A network path is not even resolved."""
        if not path.is_relative_to(self.folder) or not is_within(path, self.folder):
            raise refusal(
                f"{path} lies outside the page's folder. Drop the file onto the page instead.",
                f"{path} 不在本页面的文件夹中，请把文件拖入页面。",
            )
        return path

    def values(self) -> dict[str, Any]:
        """The study file's content as it is written."""
        return parse_toml(self.study) if self.study.exists() else {}

    def attachments(self) -> list[str]:
        """The files that a table could be read from."""
        files = [path for path in self.folder.iterdir() if is_within(path, self.folder)]
        names = [path.name for path in files if path.is_file() and path.suffix != ".toml"]
        return sorted(name for name in names if not name.startswith((".", "~$")))

    def keep_upload(self, arrived: Path, name: str) -> str:
        """Move an uploaded file into place. It never replaces another file, and gets a number instead."""
        wanted = Path(checked_name(name))
        target, number = self.path(name), 1
        while target.exists() and version_of(target) != version_of(arrived):
            number += 1
            target = self.path(f"{wanted.stem} ({number}){wanted.suffix}")
        arrived.replace(target)
        return target.name

    def open_example(self, name: str) -> None:
        """Copy a synthetic example into the folder, unless that would replace anything."""
        files = list((EXAMPLES / choose(name, EXAMPLE_NAMES, "example", "示例")).glob("*.*"))
        if any(self.path(file.name).exists() for file in files):
            raise refusal(
                "This folder has a study already. Open the example in an empty folder.",
                "该文件夹中已有研究文件，请在空文件夹中打开示例。",
            )
        for file in files:
            shutil.copyfile(file, self.path(file.name))

    def text_path(self, name: str) -> Path:
        """One of the team's Markdown files, such as `zh/abstract.md`."""
        if not name.endswith(".md"):
            raise refusal(f"{name} is no Markdown file.", f"{name} 不是 Markdown 文件。")
        return self.path(f"out/text/{name}")

    def read_text(self, name: str) -> dict[str, str]:
        """Its text and its version."""
        path = self.text_path(name)
        return {"version": version_of(path), "text": read_text(path) if path.exists() else ""}

    def text_versions(self) -> dict[str, str]:
        """The version of each of those files."""
        folder = self.path("out/text")
        files = [path for path in sorted(folder.rglob("*.md")) if is_within(path, self.folder)]
        return {path.relative_to(folder).as_posix(): version_of(path) for path in files}

    def analysis_stamp(self) -> str:
        """It changes with the attachments in use and with any setting but the paper's."""
        values = {
            key: item for key, item in self.values().items() if key not in Rendering.model_fields
        }
        text = json.dumps(values, default=str, ensure_ascii=False)
        used = [name for name in self.attachments() if name in text]
        return _digest(f"{text}{[changed_at(self.folder / name) for name in used]}".encode())

    def paper_stamp(self) -> str:
        """It changes with the team's text and with the settings of the paper."""
        values = {key: item for key, item in self.values().items() if key in Rendering.model_fields}
        texts = {name: own for name, own in self.text_versions().items() if own != NO_TEXT}
        return _digest(json.dumps([values, texts], default=str).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


NO_TEXT = _digest(b"")


def version_of(path: Path) -> str:
    """A digest of a file's content. A missing file is like an empty one."""
    return _digest(path.read_bytes() if path.exists() else b"")


def changed_at(path: Path) -> float:
    """When a file was last written; 0 if it is missing."""
    return path.stat().st_mtime if path.exists() else 0


def save(path: Path, text: str, version: str) -> str:
    """Write a file whole or not at all, if it is still at the version that was edited."""
    if version_of(path) != version:
        raise Conflict(
            say(
                f"{path.name} was changed elsewhere in the meantime.",
                f"{path.name} 刚刚在别处被修改过。",
            )
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        draft.write(text.encode())
    Path(draft.name).replace(path)
    return version_of(path)
