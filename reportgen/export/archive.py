"""The supporting archive: our own files only, without the problem's data or the team's number."""

import zipfile
from pathlib import Path

from reportgen import storage
from reportgen.document.supporting import all_files
from reportgen.errors import refusal
from reportgen.export.folder import Folder, digest_of
from reportgen.file_names import file_within
from reportgen.results.document import Document
from reportgen.results.paper import Paper

ARCHIVE = "supporting.zip"
MOST_MEGABYTES = 20


def pack(results: Document, out: Path) -> Path:
    names = [file.name for _, file in all_files(results)]
    if lacking := [name for name in names if not file_within(out, name)]:
        raise refusal(
            f"{out} has no {lacking[0]}. Run `reportgen render` on it first.",
            f"{out} 中没有 {lacking[0]}，请先对它运行 reportgen render。",
        )
    with Folder(out) as folder:
        # Another language's files may be left from earlier results.
        version = digest_of(storage.to_json(results))
        current = {
            name.split("/")[0]
            for name, own in folder.manifest.papers.items()
            if own == version and name != ARCHIVE
        }
        for name in folder.manifest.files:
            language, _, file = name.partition("/")
            # Beside a paper, these are tables.xlsx and the kinds' listings.
            if language in current and "/" not in file and file.endswith((".xlsx", ".txt")):
                names.append(name)
        files = {name: (out / name).read_bytes() for name in names if file_within(out, name)}
        anonymous = results.model_copy(update={"paper": Paper(lang=results.paper.lang)})
        files[storage.FILE_NAME] = storage.to_json(anonymous).encode()
        with zipfile.ZipFile(folder.new(ARCHIVE), "w") as archive:
            for name, content in sorted(files.items()):
                # A bare ZipInfo carries no date and no owner.
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        if (size := folder.new(ARCHIVE).stat().st_size / 1e6) > MOST_MEGABYTES:
            raise refusal(
                f"The archive would be {size:.0f} MB, and contests allow {MOST_MEGABYTES}. Predict fewer rows.",
                f"压缩包将达 {size:.0f} MB，超过竞赛允许的 {MOST_MEGABYTES} MB。请减少待预测的行数。",
            )
        folder.manifest.papers[ARCHIVE] = version
        folder.commit()
    return out / folder.held.get(ARCHIVE, ARCHIVE)
