"""Where templates are found: in the user's folder first, file by file, then among the built-ins."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.errors import choose, nearest, refusal
from reportgen.file_names import file_within
from reportgen.settings.base import overlay
from reportgen.text_files import parse_toml

_PACKAGE = Path(__file__).parents[1]
# Inside the package when installed, beside it in a checkout.
BUILT_IN = next(
    path for path in (_PACKAGE / "templates", _PACKAGE.parent / "templates") if path.is_dir()
)
SUFFIX = ".md.j2"
# A billion digits, or dots per inch, would never be finished.
LARGEST_STYLE_NUMBER = 1200


@dataclass(frozen=True)
class Library:
    own: Path | None = None

    def __post_init__(self) -> None:
        if self.own is not None and not self.own.is_dir():
            raise refusal(
                f"There is no template folder {self.own}. Make one with: reportgen templates copy",
                f"找不到模板文件夹 {self.own}。可用 reportgen templates copy 创建。",
            )

        for path in self.own.glob("*.j2") if self.own else ():
            raise refusal(
                f"{path} must lie in a language's folder, such as zh, and --templates names the folder above that.",
                f"{path} 须放在 zh 等语言文件夹中，--templates 应指向其上一级。",
            )

    @property
    def folders(self) -> list[Path]:
        return [self.own, BUILT_IN] if self.own else [BUILT_IN]

    def find(self, name: str) -> Path | None:
        return next(filter(None, (file_within(folder, name) for folder in self.folders)), None)

    def values(self, name: str) -> dict[str, Any]:
        """A TOML file; the user's copy needs only the keys that it changes."""
        merged: dict[str, Any] = {}
        for folder in reversed(self.folders):
            if path := file_within(folder, name):
                merged = overlay(merged, parse_toml(path))
        return merged

    def _holding(self, pattern: str) -> list[str]:
        return sorted(
            {path.parent.name for folder in self.folders for path in folder.glob(pattern)}
        )

    def languages(self) -> list[str]:
        return self._holding("*/terms.toml")

    def lineage(self, language: str) -> list[str]:
        """The language, then the one whose files stand in for those that it lacks."""
        choose(language, self.languages(), "language", "语言")
        base = self.values(f"{language}/terms.toml").get("based_on")
        return (
            [language, choose(base, self.languages(), "language", "语言")] if base else [language]
        )

    def terms(self, language: str, kind: str | None = None) -> dict[str, Any]:
        """A language's terms.toml, with a kind's own on top of it."""
        merged: dict[str, Any] = {}
        for name in reversed(self.lineage(language)):
            merged = overlay(merged, self.values(f"{name}/terms.toml"))
            if kind is not None:
                merged = overlay(merged, self.values(f"{name}/{kind}/terms.toml"))
        return merged | {"language": language}

    def style(self, name: str) -> dict[str, Any]:
        names = self._holding("styles/*/style.toml")
        own = self.values(f"styles/{choose(name, names, 'style', '样式')}/style.toml")
        base = choose(own.get("based_on", "plain"), names, "style", "样式")
        plain = self.values("styles/plain/style.toml")
        style = overlay(overlay(plain, self.values(f"styles/{base}/style.toml")), own)
        _check_like(style, Library().values("styles/plain/style.toml") | {"based_on": ""}, name)
        if not re.fullmatch("#[0-9A-Fa-f]{6}", style["colours"]["headings"]):
            raise refusal(
                f'In the style {name}, the colour of headings must look like "#17365D".',
                f'样式 {name} 中标题的颜色应形如 "#17365D"。',
            )
        return style | {"name": name}

    def files(self) -> list[Path]:
        return sorted(
            path for folder in self.folders for path in folder.rglob("*") if path.is_file()
        )


def is_built_in(path: Path, name: str) -> bool:
    """Whether a file is an unchanged copy of the built-in one of this name."""
    original = file_within(BUILT_IN, name)
    return original is not None and original.read_bytes() == path.read_bytes()


def _check_like(values: dict[str, Any], model: dict[str, Any], place: str) -> None:
    for key, value in values.items():
        expected = model[choose(key, model, f"value in the style {place}:", f"样式值（{place}）")]
        numbers = isinstance(expected, int | float) and isinstance(value, int | float)
        if not numbers and type(value) is not type(expected):
            raise refusal(
                f"In the style {place}, “{key}” must look like {expected!r}.",
                f"样式 {place} 中的“{key}”应形如 {expected!r}。",
            )
        if numbers and not 0 <= value <= LARGEST_STYLE_NUMBER:
            raise refusal(
                f"In the style {place}, “{key}” must lie between 0 and {LARGEST_STYLE_NUMBER}.",
                f"样式 {place} 中的“{key}”须在 0 与 {LARGEST_STYLE_NUMBER} 之间。",
            )
        if isinstance(value, dict):
            _check_like(value, expected, f"{place}.{key}")


def copy_templates(folder: Path, wanted: list[str]) -> tuple[list[Path], list[Path]]:
    """Copy the built-ins that are named, or all. Gives the files written and those left alone."""
    names = [path.relative_to(BUILT_IN).as_posix() for path in Library().files()]
    chosen = [name for word in wanted for name in _named(word, names)] if wanted else names
    existing = [folder / name for name in chosen if (folder / name).exists()]
    fresh = [name for name in dict.fromkeys(chosen) if folder / name not in existing]
    for name in fresh:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(BUILT_IN / name, folder / name)
    return [folder / name for name in fresh], existing


def _named(word: str, names: list[str]) -> list[str]:
    """`abstract`, `zh/abstract`, `zh`, `cumcm` and a full file name all name files."""
    part = "/" + word.replace("\\", "/").strip("/")
    found = [name for name in names if f"{part}/" in f"/{name}/" or f"{part}." in f"/{name}"]
    if not found:
        hint = nearest(word, {piece.split(".")[0] for name in names for piece in name.split("/")})
        raise refusal(f"There is no template “{word}”. {hint}", f"没有名为“{word}”的模板。{hint}")
    return found
