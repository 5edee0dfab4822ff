"""The supporting archive: our own files only, without the problem's data or the team's number."""

import zipfile
from pathlib import Path

from reportgen import storage
from reportgen.document.supporting import all_files, hand_in_names
from reportgen.errors import refusal
from reportgen.export.folder import Folder, digest_of
from reportgen.export.manifest import Manifest
from reportgen.file_names import file_within
from reportgen.results.document import Document
from reportgen.results.paper import Paper

ARCHIVE = "supporting.zip"
MOST_MEGABYTES = 20
BYTES_PER_MEGABYTE = 1e6


def pack(results: Document, out: Path) -> Path:
    """Zip the supporting files of a rendered folder, and give the archive's path."""
    names = [file.name for _, file in all_files(results)]
    for name in names:
        if not file_within(out, name):
            raise refusal(
                f"{out} has no {name}. Run `reportgen render` on it first.",
                f"{out} 中没有 {name}，请先对它运行 reportgen render。",
            )
    with Folder(out) as folder:
        version = digest_of(storage.to_json(results))
        names += hand_in_names(results) + _companions(folder.manifest, version)
        files = {name: (out / name).read_bytes() for name in names if file_within(out, name)}
        anonymous = results.model_copy(update={"paper": Paper(lang=results.paper.lang)})
        files[storage.FILE_NAME] = storage.to_json(anonymous).encode()
        _write_archive(folder.new(ARCHIVE), files)
        folder.manifest.papers[ARCHIVE] = version
        folder.commit()
    return out / folder.held.get(ARCHIVE, ARCHIVE)


def _companions(manifest: Manifest, version: str) -> list[str]:
    """tables.xlsx and the kinds' listings, which lie beside the papers of these results."""
    # Another language's files may be left from earlier results.
    current_languages = set()
    for name, made_from in manifest.papers.items():
        if made_from == version and name != ARCHIVE:
            language, _, _ = name.partition("/")
            current_languages.add(language)
    names = []
    for name in manifest.files:
        language, _, file = name.partition("/")
        if language in current_languages and "/" not in file and file.endswith((".xlsx", ".txt")):
            names.append(name)
    return names


def _write_archive(path: Path, files: dict[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in sorted(files.items()):
            # A bare ZipInfo carries no date and no owner.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    size = path.stat().st_size / BYTES_PER_MEGABYTE
    if size > MOST_MEGABYTES:
        raise refusal(
            f"The archive would be {size:.0f} MB, and contests allow {MOST_MEGABYTES}. Predict fewer rows.",
            f"压缩包将达 {size:.0f} MB，超过竞赛允许的 {MOST_MEGABYTES} MB。请减少待预测的行数。",
        )
