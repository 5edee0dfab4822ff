"""The output folder. Files are built aside and then moved in, all of them or none.

A manifest of digests tells our own untouched files, which may be replaced, from all others, of
which a copy is kept.
"""

import functools
import hashlib
import json
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import filelock

from reportgen.errors import OutputError, refusal, say

PRIVATE, EDITED = ".reportgen", "edited"


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


@functools.cache
def product_digest() -> str:
    """Installs from git share one version number, so the source itself tells them apart."""
    return digest_of([digest(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))])


def read_manifest(folder: Path) -> dict[str, Any]:
    """Without a readable manifest every file counts as the user's, which loses nothing."""
    try:
        return json.loads((folder / PRIVATE / "manifest.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}


def is_unfinished(folder: Path) -> bool:
    """Whether a run is writing here, or was killed while it did."""
    return (folder / PRIVATE / "new").exists()


class Folder:
    def __init__(self, path: Path, inputs: Iterable[Path] = (), stamp: Any = None) -> None:
        """`stamp` is stored with the files, to tell a later run what they were made from."""
        self._stamp = stamp
        self.path, self._inputs = path, {own.resolve() for own in inputs}
        self._private = path / PRIVATE
        self.staging, self._previous = self._private / "new", self._private / "previous"
        self._journal = self._private / "moving.json"
        self._lock = filelock.FileLock(self._private / "lock", blocking=False)
        self.kept: list[Path] = []

    def __enter__(self) -> Self:
        self._created = [
            own for own in (self._private, self.path, *self.path.parents) if not own.exists()
        ]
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
        self.manifest = read_manifest(self.path) | {"stamp": self._stamp}
        self._digests: dict[str, str] = self.manifest.setdefault("files", {})
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            self._roll_back()
        finally:
            self._lock.release()
        if error is not None and self._created:
            shutil.rmtree(self._private, ignore_errors=True)
            for own in self._created[1:]:
                with suppress(OSError):
                    own.rmdir()
        if isinstance(error, OSError):
            raise self._unwritable(error) from error

    def _unwritable(self, error: OSError) -> OutputError:
        where = Path(error.filename or self.path)
        where = self.path if PRIVATE in where.parts else where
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
        (self.staging / name).parent.mkdir(parents=True, exist_ok=True)
        return self.staging / name

    def is_untouched(self, name: str) -> bool:
        return (self.path / name).is_file() and digest(self.path / name) == self._digests.get(name)

    def changes(self, name: str) -> bool:
        """Whether the new file differs from the one in place."""
        return not (self.path / name).is_file() or digest(self.path / name) != digest(
            self.staging / name
        )

    def own_files(self) -> list[str]:
        return [
            name
            for name in self._digests
            if (self.path / name).resolve().is_relative_to(self.path.resolve())
        ]

    def commit(self, obsolete: Iterable[str] = ()) -> None:
        """Move the new files in. `obsolete` files go too, if we wrote them and nobody edited them."""
        fresh = {
            own.relative_to(self.staging).as_posix(): digest(own)
            for own in self.staging.rglob("*")
            if own.is_file()
        }
        changed = list(filter(self.changes, fresh))
        gone = [
            name
            for name in obsolete
            if name not in fresh and self.is_untouched(name) and not self._is_input(name)
        ]
        self._keep_edited(changed)
        self.manifest["files"] = {
            name: own for name, own in (self._digests | fresh).items() if name not in gone
        }
        manifest = f"{PRIVATE}/manifest.json"
        self.new(manifest).write_text(
            json.dumps(self.manifest, ensure_ascii=False), encoding="utf-8"
        )
        names = [*gone, *changed, manifest]
        self._journal.write_text(
            json.dumps([n for n in names if not (self.path / n).exists()]), encoding="utf-8"
        )
        for name in names:
            _move(self.path / name, self._previous / name)
            _move(self.staging / name, self.path / name)
        self._journal.unlink()

    def _is_input(self, name: str) -> bool:
        return (self.path / name).resolve() in self._inputs

    def _keep_edited(self, names: list[str]) -> None:
        for name in filter(self._is_input, names):
            raise refusal(
                f"{self.path / name} is an input of this run and would be overwritten. Choose another folder with -o.",
                f"{self.path / name} 是本次的输入文件，不能覆盖。请用 -o 另选文件夹。",
            )
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9 // 10**6:03d}"
        for name in names:
            if (self.path / name).exists() and not self.is_untouched(name):
                copy = self.path / EDITED / stamp / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self.path / name, copy)
                self.kept.append(copy)

    def _roll_back(self) -> None:
        """Undo a move that failed or was killed halfway, then clear the scratch folders."""
        if self._journal.exists():
            with suppress(ValueError):
                for name in json.loads(self._journal.read_text(encoding="utf-8")):
                    if (self.path / name).resolve().is_relative_to(self.path.resolve()):
                        (self.path / name).unlink(missing_ok=True)
            for old in [own for own in self._previous.rglob("*") if own.is_file()]:
                _move(old, self.path / old.relative_to(self._previous))
            self._journal.unlink()
        for scratch in (self.staging, self._previous):
            shutil.rmtree(scratch, ignore_errors=True)


def _move(source: Path, target: Path) -> None:
    if source.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        source.replace(target)
