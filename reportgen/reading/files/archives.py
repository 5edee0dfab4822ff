"""Takes one table out of a .gz or .zip file."""

import gzip
import io
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, Literal, NamedTuple

from reportgen import limits
from reportgen.errors import quoted, refusal

ZIP_START = b"PK\x03\x04"
GZIP_START = b"\x1f\x8b"
# Workbooks are zip files too.
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}
OTHER_ARCHIVES = (b"Rar!\x1a", b"7z\xbc\xaf", b"BZh91AY", b"\xfd7zXZ")
TABLE_SUFFIXES = {
    ".csv",
    ".tsv",
    ".data",
    ".xls",
    ".xlsx",
    ".xlsm",
    ".ods",
    ".parquet",
    ".sav",
    ".dta",
}


class Unpacked(NamedTuple):
    """A table's own bytes, and how they were packed."""

    content: bytes
    packing: Literal["gzip", "zip"] | None = None
    member: str | None = None
    """The table's name inside a zip file."""


def unpacked(raw: bytes, path: Path) -> Unpacked:
    """The one table in an archive; any other file as it is."""
    try:
        if raw.startswith(GZIP_START):
            return Unpacked(_limited(gzip.GzipFile(fileobj=io.BytesIO(raw))), "gzip")
        if raw.startswith(ZIP_START) and zipfile.is_zipfile(io.BytesIO(raw)):
            archive = zipfile.ZipFile(io.BytesIO(raw))
            names = archive.namelist()
            if WORKBOOK_PARTS.isdisjoint(names) and not names[0].startswith("xl/"):
                member = _only_table(names, path)
                return Unpacked(_limited(archive.open(member)), "zip", member)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise refusal(
            f"{path.name} is a damaged archive, or one with a password ({error}). Unpack it first.",
            f"{path.name} 是已损坏或设有密码的压缩包（{error}），请先解压。",
        ) from error
    if raw.startswith(OTHER_ARCHIVES):
        raise refusal(
            f"{path.name} is an archive, and neither .zip nor .gz. Unpack it first.",
            f"{path.name} 是 .zip 和 .gz 以外的压缩包，请先解压。",
        )
    return Unpacked(raw)


def _only_table(names: list[str], path: Path) -> str:
    files = [name for name in names if _is_visible_file(name)]
    tables = [name for name in files if PurePosixPath(name).suffix.lower() in TABLE_SUFFIXES]
    if not tables:
        tables = files
    if len(tables) != 1:
        raise refusal(
            f"{path.name} holds {len(tables)} files, not one table: {quoted(tables)}. Unpack it, and name one.",
            f"{path.name} 中有 {len(tables)} 个文件：{quoted(tables)}。请先解压，再指定其中一个。",
        )
    return tables[0]


def _is_visible_file(name: str) -> bool:
    # A Mac adds a hidden twin of every file.
    return not name.endswith("/") and not PurePosixPath(name).name.startswith((".", "~$"))


def _limited(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    with stream:
        content = stream.read((limits.FILE_MEGABYTES.most + 1) * 10**6)
    limits.FILE_MEGABYTES.check(len(content) / 1e6)
    return content
