"""Checks the names that become paths. Study files, results and templates come from other teams."""

import glob
import re
from pathlib import Path

from reportgen.errors import refusal

# What Windows forbids in a name, which includes both kinds of slash.
FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
WILDCARD = re.compile(r"[*?]")
DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def checked_name(name: str) -> str:
    """The name, if it can only mean one file inside a folder."""
    if not name.strip(". ") or FORBIDDEN.search(name) or DEVICES.fullmatch(name):
        raise refusal(
            f"“{name}” cannot be the name of a file. Use letters, digits and -.",
            f"“{name}”不能用作文件名，请只使用文字、数字和 -。",
        )
    return name


def checked_relative(name: str) -> str:
    """A path with forward slashes that stays below its folder."""
    for part in name.split("/"):
        checked_name(part)
    return name


def is_within(path: Path, folder: Path) -> bool:
    """False where a `..` or a link leads out of the folder."""
    return path.resolve().is_relative_to(folder.resolve())


def file_within(folder: Path, name: str) -> Path | None:
    """The file, unless it is missing or lies outside the folder."""
    path = folder / name
    # On Windows, merely resolving a network path would log in to its host.
    if not path.is_relative_to(folder) or not is_within(path, folder) or not path.is_file():
        return None
    return path.resolve()


def is_toml(data: object) -> bool:
    """Whether this names a study or batch file, and not a table."""
    return isinstance(data, str | Path) and Path(data).suffix.lower() == ".toml"


def files_like(pattern: Path) -> list[Path]:
    """The files that * and ? match, with 2 before 10; or the path itself, if there are none."""
    if not WILDCARD.search(str(pattern)) or pattern.is_file():
        return [pattern]
    # Brackets are common in names, as in 附件[1].xlsx, so they stand for themselves.
    found = map(Path, glob.glob(str(pattern).replace("[", "[[]")))  # noqa: PTH207
    # Excel keeps a ~$ file beside each open workbook.
    files = [path for path in found if path.is_file() and not path.name.startswith("~$")]
    return sorted(files, key=lambda path: (len(str(path)), path)) or [pattern]
