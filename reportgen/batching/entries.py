"""Expands files, folders, patterns, sheets and targets into one named study each."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.document.library import Library
from reportgen.errors import InputError, refusal
from reportgen.export.folder import EDITED
from reportgen.file_names import DEVICES, FORBIDDEN, is_toml
from reportgen.settings.base import overlay
from reportgen.settings.rendering import Rendering
from reportgen.study import Study, layered, read_toml, rendering_from, study_from, tables_in

TABLE_SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".xls",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".ods",
    ".gz",
    ".parquet",
    ".sav",
    ".dta",
)
LONGEST_NAME = 60
# Excel keeps such a file beside each workbook that it has open.
LOCK_PREFIX = "~$"
BATCH_KEYS = ("name", "targets", "each_sheet")
OUTPUT_PREFIXES = ("summary.", "predictions", "tables.", "rules.")
RawSettings = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """One study of a batch, and the folder that it is written to."""

    folder: Path
    study: Study


class Wanted(NamedTuple):
    """An entry before its settings are checked and its name is made distinct."""

    name: str
    file: Path
    values: RawSettings


def list_entries(
    inputs: list[Path], out: Path, flags: RawSettings
) -> tuple[list[Entry], Rendering]:
    """The batch's entries, and the settings for writing its summary."""
    shared, datasets = _settings(inputs, flags)
    options = rendering_from(shared)
    wanted: list[Wanted] = []
    for values in datasets:
        wanted += _expanded(values, out)
    if not wanted:
        raise refusal("Only Excel's lock files were named.", "所给文件都是 Excel 的临时锁定文件。")
    reserved = [*Library(options.templates).languages(), EDITED, "summary.csv", "summary.xlsx"]
    entries = []
    for name, item in zip(_folder_names(wanted, reserved), wanted, strict=True):
        entries.append(Entry(out / name, study_from(item.values)))
    return entries, options


def _settings(inputs: list[Path], flags: RawSettings) -> tuple[RawSettings, list[RawSettings]]:
    """The shared settings, and each data set's own on top of them; flags win over both."""
    shared = {}
    if len(inputs) == 1 and is_toml(inputs[0]) and not _is_pattern(inputs[0]):
        shared = read_toml(inputs[0])
    listed = [{"data": path} for path in inputs]
    if shared:
        listed = tables_in(shared.pop("datasets", [{}]), "datasets")
    datasets = [layered(shared, values, flags) for values in listed]
    if not datasets or not all(isinstance(values.get("data"), Path) for values in datasets):
        raise refusal(
            'Name the data: files, or in a batch file data = "…" under each [[datasets]].',
            '请指定数据：文件名，或在批量文件的每个 [[datasets]] 下写 data = "…"。',
        )
    return overlay(shared, flags), datasets


def _expanded(values: RawSettings, out: Path) -> Iterator[Wanted]:
    """One entry for each file, sheet and target that a data set's settings name."""
    targets = values.get("targets") or [None]
    if isinstance(targets, str):
        targets = [targets]
    for path in _files(values["data"], out):
        settings = _with_file(values, path)
        stem = values.get("name") or _stem(path)
        file = settings.get("data") or path
        sheets = _sheets(settings["data"]) if values.get("each_sheet") else [None]
        for sheet, target in product(sheets, targets):
            parts = [stem, sheet]
            if len(targets) > 1:
                parts.append(target)
            name = "-".join(str(part) for part in parts if part)
            chosen = overlay(settings, {"sheet": sheet, "target": target})
            if target is not None:
                chosen.pop("targets", None)
            yield Wanted(name, file, chosen)


def _with_file(values: RawSettings, path: Path) -> RawSettings:
    """The settings for one table, or for one study file, which names its own table."""
    # A study file's own `targets` are one question, and stay with it.
    values = {key: value for key, value in values.items() if key not in BATCH_KEYS}
    if is_toml(path):
        return layered(read_toml(path), values | {"data": None})
    return values | {"data": path}


def _stem(path: Path) -> str:
    """Every study file may be called study.toml, so such a one goes by its folder's name."""
    if path.name == "study.toml":
        return path.resolve().parent.name
    return path.stem


def _is_pattern(source: Path) -> bool:
    return not source.exists() and bool(re.search(r"[*?]", str(source)))


def _files(source: Path, out: Path) -> list[Path]:
    """Windows shells pass patterns on as they are. A missing file fails as its own entry."""
    if source.is_dir():
        found = [path for path in source.iterdir() if path.suffix.lower() in TABLE_SUFFIXES]
    elif _is_pattern(source):
        # Brackets are common in names, such as 附件[1].xlsx, so they stand for themselves.
        pattern = str(source).replace("[", "[[]")
        found = [Path(name) for name in glob.glob(pattern, recursive=True)]  # noqa: PTH207
    elif source.name.startswith(LOCK_PREFIX):
        return []  # Other shells have expanded the pattern already.
    else:
        return [source]
    found = [path for path in found if path.is_file() and _is_input(path, out)]
    if not found:
        raise refusal(f"No table matches {source}.", f"{source} 没有匹配到任何数据文件。")
    return sorted(found)


def _is_input(path: Path, out: Path) -> bool:
    """Neither a hidden file nor an earlier batch's output."""
    inside = path.resolve().is_relative_to(out.resolve())
    is_output = inside and path.name.startswith(OUTPUT_PREFIXES)
    return not is_output and not path.name.startswith((LOCK_PREFIX, "."))


def _sheets(path: Path) -> list[Any]:
    """The visible sheets that hold anything; [None] if there is none to name."""
    from reportgen.reading.files.opening import TableFile

    try:
        file = TableFile(path)
        return [name for name in file.visible if (file.grid(name).cells != "").any()] or [None]
    except InputError:
        return [None]  # Its entry will fail with this same message.


def _folder_names(wanted: list[Wanted], reserved: list[str]) -> list[str]:
    """Folder names that Windows accepts and tells apart. Equal ones get their parent's name."""
    parents = defaultdict(set)
    for item in wanted:
        parents[item.name.casefold()].add(item.file.parent)
    taken = {name.casefold() for name in reserved}
    names = []
    for item in wanted:
        name = item.name
        if len(parents[name.casefold()]) > 1:
            name = f"{item.file.resolve().parent.name}-{name}"
        name = _untaken(_acceptable(name), taken)
        names.append(name)
        taken.add(name.casefold())
    return names


def _acceptable(name: str) -> str:
    name = FORBIDDEN.sub("_", name)[:LONGEST_NAME].strip(". ") or "data"
    if DEVICES.fullmatch(name):
        return f"_{name}"
    return name


def _untaken(base: str, taken: set[str]) -> str:
    """The first of base, base-2, base-3 … that is free."""
    name = base
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{base}-{number}"
    return name
