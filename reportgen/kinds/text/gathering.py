"""Reads a chapter, and the pictures, tables and programs that go with it."""

import base64
import hashlib
import os
import re
from pathlib import Path

import numpy as np

from reportgen.errors import refusal
from reportgen.kinds.text.cleaning import cleaned, without_comments
from reportgen.kinds.text.links import HEADING, LINK, file_of, find_all, replace_all, shown_sources
from reportgen.kinds.text.pictures import anonymous_picture
from reportgen.kinds.text.record import Chapter, TextAnswer
from reportgen.kinds.text.settings import TextQuestion
from reportgen.limits import CHAPTER_MEGABYTES, CHAPTER_TABLE_CELLS
from reportgen.reading.files.delimited import DelimitedFile
from reportgen.results.record import Text
from reportgen.text_files import read_text, unreadable

SEPARATORS = ",\t;|，；"
TABLE_SUFFIXES = (".csv", ".tsv")


def gather(question: TextQuestion) -> TextAnswer:
    """Everything that the question's files hold."""
    _check_size(question.inputs())
    chapters = {}
    pictures = {}
    tables = {}
    for language, path in question.chapters.items():
        markdown = cleaned(_plain_text(path))
        keys = {}
        for source in shown_sources(markdown):
            file = _existing(source, path)
            # A key holds no path, and is the same for the same file in any question.
            key = hashlib.sha256(file.read_bytes()).hexdigest()[:12]
            if file.suffix.lower() in TABLE_SUFFIXES:
                key += ".csv"
                tables[key] = _cells(file)
            else:
                suffix, content = anonymous_picture(file)
                key += suffix
                pictures[key] = base64.b64encode(content).decode()
            keys[file] = key
        chapters[language] = _chapter(_with_keys(markdown, keys, path), path)
    return TextAnswer(
        chapters=chapters,
        abstract=_abstract(question.abstract),
        pictures=pictures,
        tables=tables,
        code=_programs(question.code),
    )


def _check_size(files: list[Path]) -> None:
    size = 0
    for file in set(files):
        try:
            size += file.stat().st_size
        except OSError as error:
            raise unreadable(file, error) from error
    CHAPTER_MEGABYTES.check(size / 1e6)


def _plain_text(path: Path) -> str:
    start = path.read_bytes()[:4] if path.is_file() else b""
    # Word's and PDF files would pass for text in some encoding.
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF"):
        raise refusal(
            f"{path.name} is not plain text. Give a Markdown file, or a program's source.",
            f"{path.name} 不是纯文本文件，请提供 Markdown 文件或程序的源代码。",
        )
    return read_text(path)


def _existing(source: str, chapter: Path) -> Path:
    file = file_of(source, chapter)
    if file is None:
        raise refusal(
            f"{chapter.name} shows “{source}”, which is no file in its folder or below. "
            "Put the file there, and link to it by its relative path.",
            f"{chapter.name} 引用的“{source}”不在其所在文件夹或子文件夹中。请把文件放到那里，并使用相对路径。",
        )
    return file


def _abstract(abstract: Text | None) -> Text | None:
    if isinstance(abstract, dict):
        return {language: without_comments(text) for language, text in abstract.items()}
    return abstract and without_comments(abstract)


def _separator(text: DelimitedFile) -> str:
    """One that the header holds, and never a space. A single column has none, so any will do."""
    header = text.utf8.decode().strip().partition("\n")[0]
    if text.separator in SEPARATORS and text.separator in header:
        return text.separator
    return max(SEPARATORS, key=header.count)


def _cells(file: Path) -> list[list[str]]:
    """As typed, since the team has rounded its numbers as it wants them."""
    text = DelimitedFile(file.read_bytes(), file)
    text.separator = _separator(text)
    grid = text.grid(text.utf8)
    cells = grid.cells
    filled = cells != ""
    if grid.widths is not None and filled.any():
        _check_widths(grid.widths, filled, file)
    rows = filled.any(axis=1)
    columns = filled.any(axis=0)
    if columns.sum() == 1:
        # In a single column, an empty line between others is an empty cell.
        first, last = np.flatnonzero(rows)[[0, -1]]
        rows[first:last] = True
    cells = cells[rows][:, columns]
    CHAPTER_TABLE_CELLS.check(cells.size)
    if len(cells) < 2:
        raise refusal(
            f"{file.name} needs a header and at least one row.",
            f"{file.name} 须有表头和至少一行数据。",
        )
    return cells.tolist()


def _check_widths(widths: np.ndarray, filled: np.ndarray, file: Path) -> None:
    """A stray separator would put the rest of its line under the wrong headings."""
    header_width = widths[filled.any(axis=1)][0]
    too_long = np.flatnonzero(filled[:, header_width:].any(axis=1))
    if len(too_long):
        raise refusal(
            f"In {file.name}, line {too_long[0] + 1} has more cells than the first line. "
            "Start with the header, and put quotes around a cell that holds the separator.",
            f"{file.name} 第 {too_long[0] + 1} 行的单元格比第一行多。"
            "第一行须是表头；含有分隔符的单元格请加英文引号。",
        )


def _with_keys(markdown: str, keys: dict[Path, str], chapter: Path) -> str:
    def renamed(link: re.Match[str]) -> str:
        is_reference = not link["shown"] and not link["caption"]
        is_of_results = not link["shown"] and re.match("(tab|fig|eq):", link["source"])
        if is_of_results or (not link["shown"] and not is_reference):
            return link[0]
        file = file_of(link["source"], chapter)
        if file not in keys:
            raise refusal(
                f"{chapter.name} refers to “{link['source']}”, but does not show it.",
                f"{chapter.name} 引用了“{link['source']}”的编号，却没有插入它。",
            )
        return f"{link['shown']}[{link['caption']}]({keys[file]}){link['attributes'] or ''}"

    return replace_all(LINK, markdown, renamed)


def _chapter(markdown: str, path: Path) -> Chapter:
    """The paper gives the chapter its heading, so the team's own start one level below that."""
    markdown = markdown.strip()
    if not markdown:
        raise refusal(f"{path} is empty.", f"{path} 是空文件。")
    title = None
    headings = find_all(HEADING, markdown)
    levels = [len(heading["marks"]) for heading in headings]
    if levels.count(1) == 1 and levels[0] == 1 and headings[0].start() == 0:
        title = headings[0]["words"].strip(" #")
        markdown = markdown[headings[0].end() :].strip()
        levels = levels[1:]
    top = min(levels, default=1)

    def raised(heading: re.Match[str]) -> str:
        return "#" * (len(heading["marks"]) - top + 1) + " " + heading["words"]

    return Chapter(title=title, markdown=replace_all(HEADING, markdown, raised))


def _programs(files: list[Path]) -> dict[str, str]:
    """They keep their places among each other, so that their imports still work."""
    if not files:
        return {}
    folder = os.path.commonpath([file.resolve().parent for file in files])
    return {file.resolve().relative_to(folder).as_posix(): _plain_text(file) for file in files}
