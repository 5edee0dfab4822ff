"""The output folder. Files are built aside and then moved in, all of them or none.

A manifest of digests tells our own untouched files, which may be replaced, from all others, of
which a copy is kept. A file that another program holds open stays, and the new one goes beside it.
"""

import functools
import hashlib
import json
import re
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, Self

import filelock

from reportgen.errors import OutputError, refusal, say
from reportgen.export.manifest import MANIFEST, PRIVATE, read_manifest
from reportgen.file_names import checked_relative, is_within

EDITED = "edited"
# What marks a new version beside a file that was held open, as in `paper (new 2).docx`.
BESIDE = re.compile(r" \(new( \d+)?\)(?=\.\w+$)")


def digest(path: Path) -> str:
    """The SHA-256 of a file's content."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(*parts: object) -> str:
    """The SHA-256 of these values, as `repr` shows them."""
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


@functools.cache
def product_digest() -> str:
    """Installs from git share one version number, so the source itself tells them apart."""
    package = Path(__file__).parents[1]
    return digest_of([digest(path) for path in sorted(package.rglob("*.py"))])


def is_unfinished(folder: Path) -> bool:
    """Whether a run is writing here, or was killed while it did."""
    return (folder / PRIVATE / "new").exists()


class Folder:
    """One run's hold on an output folder: inside `with`, build at `new()`, then `commit()`."""

    def __init__(self, path: Path, inputs: Iterable[Path] = (), stamp: Any = None) -> None:
        """`stamp` is stored with the files, to tell a later run what they were made from."""
        self._stamp = stamp
        self.path = path
        self._inputs = {file.resolve() for file in inputs}
        self._private = path / PRIVATE
        self.staging = self._private / "new"
        self._previous = self._private / "previous"
        self._journal = self._private / "moving.json"
        """Exists while files are moved, and lists the new ones that replace nothing."""
        self._edited = path / EDITED / _timestamp()
        self._lock = filelock.FileLock(self._private / "lock", blocking=False, thread_local=False)
        self.kept: list[Path] = []
        """Copies of the replaced files that the user had edited."""
        self.held: dict[str, str] = {}
        """Each file that was held open, and the name that its new version got."""

    def __enter__(self) -> Self:
        needed = (self._private, self.path, *self.path.parents)
        self._created = [folder for folder in needed if not folder.exists()]
        for path in (self._private, self._previous, self._journal, Path(self._lock.lock_file)):
            self._check_within(path)
        try:
            self._private.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            self._roll_back()
            self.staging.mkdir()
        except filelock.Timeout as error:
            raise OutputError(
                say(
                    f"Another run is writing to {self.path}. Wait for it, or choose another folder with -o.",
                    f"另一个任务正在写入 {self.path}。请等它结束，或用 -o 另选文件夹。",
                )
            ) from error
        except OSError as error:
            self._lock.release()
            raise self._unwritable(error) from error
        self.manifest = read_manifest(self.path)
        self.manifest.stamp = self._stamp
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            self._roll_back()
        finally:
            self._lock.release()
        if error is not None and self._created:
            self._remove_created()
        if isinstance(error, OSError):
            raise self._unwritable(error) from error

    def _remove_created(self) -> None:
        """A run that fails leaves no folder of its making behind, unless something else is in it."""
        _, *outer = self._created
        shutil.rmtree(self._private, ignore_errors=True)
        for folder in outer:
            with suppress(OSError):
                folder.rmdir()

    def _unwritable(self, error: OSError) -> OutputError:
        where = Path(error.filename or self.path)
        if PRIVATE in where.parts:
            where = self.path
        return OutputError(
            say(
                f"Cannot write {where}: {error.strerror}. Close any program that has it open, free "
                "some disk space, or choose another folder with -o. Earlier output is unchanged.",
                f"无法写入 {where}：{error.strerror}。请关闭正在打开它的程序、清理磁盘，"
                "或用 -o 另选文件夹。原有输出未受影响。",
            )
        )

    def new(self, name: str) -> Path:
        """Where to build the file that will be `name`."""
        path = self.staging / checked_relative(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _check_within(self, path: Path) -> None:
        if not is_within(path, self.path):
            raise refusal(
                f"A link takes {path} out of the output folder. Delete the link, or use another -o.",
                f"{path} 经由链接指向输出文件夹之外。请删除该链接，或用 -o 另选文件夹。",
            )

    def is_untouched(self, name: str) -> bool:
        """Whether the file in place is just as we wrote it."""
        path = self.path / name
        return path.is_file() and digest(path) == self.manifest.files.get(name)

    def changes(self, name: str) -> bool:
        """Whether the new file differs from the one in place."""
        path = self.path / name
        return not path.is_file() or digest(path) != digest(self.staging / name)

    def commit(self, obsolete: Iterable[str] = ()) -> None:
        """Move the new files in. `obsolete` files go too, if we wrote them and nobody edited them."""
        fresh = self._staged_digests()
        changed = [name for name in fresh if self.changes(name)]
        self._check_destinations(changed)
        unwanted = self._unwanted(obsolete, fresh)

        self._journal.write_text("[]", encoding="utf-8")
        for name in unwanted:
            if self._make_way(name):
                del self.manifest.files[name]
        destinations = {name: self._free_name(name) for name in changed}
        self.held = {name: other for name, other in destinations.items() if other != name}
        for name, file_digest in fresh.items():
            self.manifest.files[destinations.get(name, name)] = file_digest
        self._note_held_papers()

        self.new(MANIFEST).write_text(self.manifest.model_dump_json(), encoding="utf-8")
        _move(self.path / MANIFEST, self._previous / MANIFEST)
        destinations[MANIFEST] = MANIFEST
        added = [name for name in destinations.values() if not (self._previous / name).exists()]
        self._journal.write_text(json.dumps(added), encoding="utf-8")
        for name, destination in destinations.items():
            _move(self.staging / name, self.path / destination)
        self._journal.unlink()

    def _staged_digests(self) -> dict[str, str]:
        digests = {}
        for file in _files_in(self.staging):
            digests[file.relative_to(self.staging).as_posix()] = digest(file)
        return digests

    def _unwanted(self, obsolete: Iterable[str], fresh: dict[str, str]) -> list[str]:
        """Those that may go, of the obsolete files and of earlier versions beside a fresh file."""
        superseded = [name for name in self.manifest.files if BESIDE.sub("", name) in fresh]
        candidates = dict.fromkeys([*obsolete, *superseded])
        return [name for name in candidates if name not in fresh and self._may_delete(name)]

    def _is_input(self, name: str) -> bool:
        return (self.path / name).resolve() in self._inputs

    def _may_delete(self, name: str) -> bool:
        is_ours = is_within(self.path / name, self.path) and self.is_untouched(name)
        return is_ours and not self._is_input(name)

    def _check_destinations(self, names: list[str]) -> None:
        for name in names:
            self._check_within(self.path / name)
            if self._is_input(name):
                raise refusal(
                    f"{self.path / name} is an input of this run and would be overwritten. "
                    "Choose another folder with -o.",
                    f"{self.path / name} 是本次的输入文件，不能覆盖。请用 -o 另选文件夹。",
                )

    def _make_way(self, name: str) -> bool:
        """Move the old file aside. False if Word, Excel or a PDF viewer holds it, as on Windows."""
        edited = (self.path / name).exists() and not self.is_untouched(name)
        try:
            _move(self.path / name, self._previous / name)
        except PermissionError:
            return False
        if edited:
            copy = self._edited / name
            self._check_within(copy)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self._previous / name, copy)
            self.kept.append(copy)
        return True

    def _free_name(self, name: str) -> str:
        """Where the new file goes: in the old one's place, or else as `paper (new).docx`."""
        if self._make_way(name):
            return name
        path = PurePosixPath(name)
        beside = path.with_stem(f"{path.stem} (new)")
        count = 1
        while (self.path / beside).exists():
            count += 1
            beside = path.with_stem(f"{path.stem} (new {count})")
        return str(beside)

    def _note_held_papers(self) -> None:
        """A file that was held shows earlier results, and a batch must write it again."""
        for name in self.held.keys() & self.manifest.papers.keys():
            self.manifest.papers[name] = ""
        if self.held:
            self.mark_incomplete()

    def mark_incomplete(self) -> None:
        """A batch will write these files again, but need not fit again."""
        stamp = self.manifest.stamp
        if isinstance(stamp, dict):
            self.manifest.stamp = stamp | {"paper": ""}
        else:
            self.manifest.stamp = None

    def _roll_back(self) -> None:
        """Undo a move that failed or was killed halfway, then clear the scratch folders."""
        if self._journal.exists():
            with suppress(ValueError, TypeError):
                for name in json.loads(self._journal.read_text(encoding="utf-8")):
                    self._take_back(checked_relative(str(name)))
            for old in _files_in(self._previous):
                place = self.path / old.relative_to(self._previous)
                self._check_within(place)
                _move(old, place)
            self._journal.unlink()
        for scratch in (self.staging, self._previous):
            shutil.rmtree(scratch, ignore_errors=True)

    def _take_back(self, name: str) -> None:
        if is_within(self.path / name, self.path):
            (self.path / name).unlink(missing_ok=True)


def _timestamp() -> str:
    milliseconds = time.time_ns() // 1_000_000 % 1000
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{milliseconds:03d}"


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]


def _move(source: Path, target: Path) -> None:
    if source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)
