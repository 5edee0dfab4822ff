"""Expands files, folders, patterns, sheets and targets into one named study each."""

import glob
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
Values = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    folder: Path
    study: Study


def list_entries(inputs: list[Path], out: Path, flags: Values) -> tuple[list[Entry], Rendering]:
    shared, datasets = _settings(inputs, flags)
    options = rendering_from(shared)
    expanded = [pair for values in datasets for pair in _expanded(values, out)]
    if not expanded:
        raise refusal("Only Excel's lock files were named.", "所给文件都是 Excel 的临时锁定文件。")
    reserved = [*Library(options.templates).languages(), EDITED, "summary.csv", "summary.xlsx"]
    names = _distinct([(name, path) for name, path, _ in expanded], reserved)
    studies = (study_from(_without_batch_keys(values)) for _, _, values in expanded)
    return [Entry(out / name, study) for name, study in zip(names, studies, strict=True)], options


def _without_batch_keys(values: Values) -> Values:
    return {
        key: value for key, value in values.items() if key not in ("name", "targets", "each_sheet")
    }


def _settings(inputs: list[Path], flags: Values) -> tuple[Values, list[Values]]:
    """The shared settings, and each data set's own on top of them; flags win over both."""
    shared = read_toml(inputs[0]) if len(inputs) == 1 and is_toml(inputs[0]) else {}
    own = (
        tables_in(shared.pop("datasets", [{}]), "datasets")
        if shared
        else [{"data": path} for path in inputs]
    )
    datasets = [layered(shared, values, flags) for values in own]
    if not datasets or not all(isinstance(values.get("data"), Path) for values in datasets):
        raise refusal(
            'Name the data: files, or in a batch file data = "…" under each [[datasets]].',
            '请指定数据：文件名，或在批量文件的每个 [[datasets]] 下写 data = "…"。',
        )
    return overlay(shared, flags), datasets


def _expanded(values: Values, out: Path) -> Iterator[tuple[str, Path, Values]]:
    targets = values.get("targets") or [None]
    targets = [targets] if isinstance(targets, str) else targets
    for path in _files(values["data"], out):
        own = (
            layered(read_toml(path), values | {"data": None})
            if is_toml(path)
            else values | {"data": path}
        )
        stem = path.resolve().parent.name if path.name == "study.toml" else path.stem
        for sheet in _sheets(own["data"]) if values.get("each_sheet") else [None]:
            for target in targets:
                parts = (
                    values.get("name") or stem,
                    sheet,
                    target if len(targets) > 1 else None,
                )
                yield (
                    "-".join(map(str, filter(None, parts))),
                    own.get("data") or path,
                    overlay(own, {"sheet": sheet, "target": target}),
                )


def _files(source: Path, out: Path) -> list[Path]:
    """Windows shells pass patterns on as they are. A missing file fails as its own entry."""
    if source.is_dir():
        found = [path for path in source.iterdir() if path.suffix.lower() in TABLE_SUFFIXES]
    elif not source.exists() and re.search(r"[*?]", str(source)):
        # Brackets are common in names, such as 附件[1].xlsx, so they stand for themselves.
        pattern = str(source).replace("[", "[[]")
        found = [Path(name) for name in glob.glob(pattern, recursive=True)]  # noqa: PTH207
    else:
        # Other shells have expanded the pattern already.
        return [] if source.name.startswith(LOCK_PREFIX) else [source]
    found = [path for path in found if path.is_file() and _is_input(path, out)]
    if not found:
        raise refusal(f"No table matches {source}.", f"{source} 没有匹配到任何数据文件。")
    return sorted(found)


def _is_input(path: Path, out: Path) -> bool:
    """Neither a hidden file nor an earlier batch's output."""
    inside = path.resolve().is_relative_to(out.resolve())
    is_output = inside and path.name.startswith(("summary.", "predictions", "tables.", "rules."))
    return not is_output and not path.name.startswith((LOCK_PREFIX, "."))


def _sheets(path: Path) -> list[Any]:
    from reportgen.reading.files.opening import TableFile

    try:
        file = TableFile(path)
        return [name for name in file.visible if (file.grid(name).cells != "").any()] or [None]
    except InputError:
        return [None]  # Its entry will fail with this same message.


def _distinct(wanted: list[tuple[str, Path]], reserved: list[str]) -> list[str]:
    """Folder names that Windows accepts and tells apart. Equal ones get their parent's name."""
    places = Counter(
        name.casefold() for name, _ in {(name.casefold(), path.parent) for name, path in wanted}
    )
    taken, names = {name.casefold() for name in reserved}, []
    for name, path in wanted:
        base = f"{path.resolve().parent.name}-{name}" if places[name.casefold()] > 1 else name
        base = FORBIDDEN.sub("_", base)[:LONGEST_NAME].strip(". ") or "data"
        base = f"_{base}" if DEVICES.fullmatch(base) else base
        options = (base if count == 1 else f"{base}-{count}" for count in range(1, len(taken) + 2))
        names.append(next(option for option in options if option.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names
