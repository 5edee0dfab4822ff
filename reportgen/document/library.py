"""Where templates are found: in the user's folder first, file by file, then among the built-ins."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.errors import choose, nearest, refusal
from reportgen.file_names import file_within
from reportgen.kinds import added_templates
from reportgen.settings.base import overlay
from reportgen.text_files import parse_toml

_PACKAGE = Path(__file__).parents[1]
# Inside the package when installed, beside it in a checkout.
BUILT_IN = _PACKAGE / "templates"
if not BUILT_IN.is_dir():
    BUILT_IN = _PACKAGE.parent / "templates"
SUFFIX = ".md.j2"
PLAIN_STYLE = "styles/plain/style.toml"
# A billion digits, or dots per inch, would never be finished.
LARGEST_STYLE_NUMBER = 1200


@dataclass(frozen=True)
class Library:
    """The templates, terms and styles that one render can use."""

    own: Path | None = None
    """The user's template folder."""

    def __post_init__(self) -> None:
        if self.own is None:
            return
        if not self.own.is_dir():
            raise refusal(
                f"There is no template folder {self.own}. Make one with: reportgen templates copy",
                f"找不到模板文件夹 {self.own}。可用 reportgen templates copy 创建。",
            )
        for path in self.own.glob("*.j2"):
            raise refusal(
                f"{path} must lie in a language's folder, such as zh, and --templates names the folder above that.",
                f"{path} 须放在 zh 等语言文件夹中，--templates 应指向其上一级。",
            )

    @property
    def folders(self) -> list[Path]:
        """The folders in the order in which they are searched."""
        return [*filter(None, [self.own]), BUILT_IN, *added_templates()]

    def find(self, name: str) -> Path | None:
        """The first file of this name, such as `zh/abstract.md.j2`, that lies inside a folder."""
        for folder in self.folders:
            path = file_within(folder, name)
            if path:
                return path
        return None

    def values(self, name: str) -> dict[str, Any]:
        """A TOML file; the user's copy needs only the keys that it changes."""
        merged: dict[str, Any] = {}
        for folder in reversed(self.folders):
            path = file_within(folder, name)
            if path:
                merged = overlay(merged, parse_toml(path))
        return merged

    def _folders_holding(self, pattern: str) -> list[str]:
        names: set[str] = set()
        for folder in self.folders:
            names.update(path.parent.name for path in folder.glob(pattern))
        return sorted(names)

    def languages(self) -> list[str]:
        """The codes of the languages that have a terms.toml."""
        return self._folders_holding("*/terms.toml")

    def lineage(self, language: str) -> list[str]:
        """The language, then the one whose files stand in for those that it lacks."""
        choose(language, self.languages(), "language", "语言")
        base = self.values(f"{language}/terms.toml").get("based_on")
        if not base:
            return [language]
        return [language, choose(base, self.languages(), "language", "语言")]

    def terms(self, language: str, kind: str | None = None) -> dict[str, Any]:
        """A language's terms.toml, with a kind's own on top of it."""
        merged: dict[str, Any] = {}
        for name in reversed(self.lineage(language)):
            merged = overlay(merged, self.values(f"{name}/terms.toml"))
            if kind is not None:
                merged = overlay(merged, self.values(f"{name}/{kind}/terms.toml"))
        return merged | {"language": language}

    def style(self, name: str) -> dict[str, Any]:
        """A style's checked values, on top of those of its base and of the plain style."""
        names = self._folders_holding("styles/*/style.toml")
        choose(name, names, "style", "样式")
        changes = self.values(f"styles/{name}/style.toml")
        base = choose(changes.get("based_on", "plain"), names, "style", "样式")
        inherited = overlay(self.values(PLAIN_STYLE), self.values(f"styles/{base}/style.toml"))
        style = overlay(inherited, changes)
        _check_like(style, Library().values(PLAIN_STYLE) | {"based_on": ""}, name)
        if not re.fullmatch("#[0-9A-Fa-f]{6}", style["colours"]["headings"]):
            raise refusal(
                f'In the style {name}, the colour of headings must look like "#17365D".',
                f'样式 {name} 中标题的颜色应形如 "#17365D"。',
            )
        return style | {"name": name}

    def files(self) -> list[Path]:
        """Every file of every folder, the built-ins that the user has replaced included."""
        files: list[Path] = []
        for folder in self.folders:
            files += filter(Path.is_file, folder.rglob("*"))
        return sorted(files)


def is_built_in(path: Path, name: str) -> bool:
    """Whether a file is an unchanged copy of the built-in one of this name."""
    original = file_within(BUILT_IN, name)
    return original is not None and original.read_bytes() == path.read_bytes()


def _check_like(values: dict[str, Any], model: dict[str, Any], place: str) -> None:
    """Refuse a key that the model lacks, a value of another type, and a number out of range."""
    for key, value in values.items():
        expected = model[choose(key, model, f"value in the style {place}:", f"样式值（{place}）")]
        are_numbers = isinstance(expected, int | float) and isinstance(value, int | float)
        if not are_numbers and type(value) is not type(expected):
            raise refusal(
                f"In the style {place}, “{key}” must look like {expected!r}.",
                f"样式 {place} 中的“{key}”应形如 {expected!r}。",
            )
        if are_numbers and not 0 <= value <= LARGEST_STYLE_NUMBER:
            raise refusal(
                f"In the style {place}, “{key}” must lie between 0 and {LARGEST_STYLE_NUMBER}.",
                f"样式 {place} 中的“{key}”须在 0 与 {LARGEST_STYLE_NUMBER} 之间。",
            )
        if isinstance(value, dict):
            _check_like(value, expected, f"{place}.{key}")


def copy_templates(folder: Path, wanted: list[str]) -> tuple[list[Path], list[Path]]:
    """Copy the built-ins that are named, or all. Gives the files written and those left alone."""
    names = [
        path.relative_to(BUILT_IN).as_posix()
        for path in sorted(BUILT_IN.rglob("*"))
        if path.is_file()
    ]
    chosen = names
    if wanted:
        chosen = []
        for word in wanted:
            chosen += _named(word, names)
    existing = [folder / name for name in chosen if (folder / name).exists()]
    written = []
    for name in dict.fromkeys(chosen):
        copy = folder / name
        if copy not in existing:
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(BUILT_IN / name, copy)
            written.append(copy)
    return written, existing


def _named(word: str, names: list[str]) -> list[str]:
    """`abstract`, `zh/abstract`, `zh`, `cumcm` and a full file name all name files."""
    part = "/" + word.replace("\\", "/").strip("/")
    found = [name for name in names if f"{part}/" in f"/{name}/" or f"{part}." in f"/{name}"]
    if found:
        return found
    known_words: set[str] = set()
    for name in names:
        known_words.update(piece.split(".")[0] for piece in name.split("/"))
    hint = nearest(word, known_words)
    raise refusal(f"There is no template “{word}”. {hint}", f"没有名为“{word}”的模板。{hint}")
