"""Reads the team's .bib files into works like those of shared/references.toml."""

import re
from pathlib import Path
from typing import Any

from reportgen.errors import refusal
from reportgen.language.fonts import CJK
from reportgen.text_files import read_text

KINDS = {
    "conference": "inproceedings",
    "incollection": "inproceedings",
    "phdthesis": "thesis",
    "mastersthesis": "thesis",
    "techreport": "report",
}
# BibLaTeX's names for fields, and those that only some kinds of entry have.
FIELDS = {
    "journaltitle": "journal",
    "location": "address",
    "school": "publisher",
    "institution": "publisher",
    "organization": "publisher",
}
SHOWN_FIELDS = {
    *("title", "year", "journal", "volume", "number", "pages", "booktitle"),
    *("address", "publisher", "url", "urldate"),
}


def read_works(folders: list[Path]) -> dict[str, dict[str, Any]]:
    """The entries of every .bib file in these folders, by their keys."""
    works = {}
    for folder in folders:
        for path in sorted(folder.glob("*.bib")):
            works.update(_works_in(path))
    return works


def _works_in(path: Path) -> dict[str, dict[str, Any]]:
    import bibtexparser
    from bibtexparser import middlewares

    steps = [
        middlewares.NormalizeFieldKeys(),
        middlewares.SeparateCoAuthors(),
        middlewares.SplitNameParts(),
        middlewares.LatexDecodingMiddleware(),
    ]
    library = bibtexparser.parse_string(read_text(path), append_middleware=steps)
    for block in library.failed_blocks:
        line = (block.start_line or 0) + 1
        raise refusal(
            f"{path}, line {line}: this entry cannot be read, or its key is used twice.",
            f"{path} 第 {line} 行的条目无法读取，或其键名重复。",
        )
    return {entry.key: _work(entry) for entry in library.entries}


def _work(entry: Any) -> dict[str, Any]:
    fields = {FIELDS.get(name, name): field.value for name, field in entry.fields_dict.items()}
    work = {name: " ".join(str(fields[name]).split()) for name in SHOWN_FIELDS if fields.get(name)}
    work.setdefault("title", entry.key)
    if "date" in fields:
        work.setdefault("year", str(fields["date"])[:4])
    if "pages" in work:
        work["pages"] = re.sub(r" ?[-–—]+ ?", "-", work["pages"])
    authors = list(map(_author, fields.get("author") or fields.get("editor") or []))
    kind = entry.entry_type.lower()
    return work | {"kind": KINDS.get(kind, kind), "authors": authors, "is_own": True}


def _author(name: Any) -> str:
    """As "Family, I. J."; a Chinese name or an organisation's stays whole."""
    family = " ".join([*name.von, *name.last])
    if CJK.search(family) or not name.first:
        return family + "".join(name.first)
    initials = []
    for given in re.findall(r"[^\s.]+(?:\.-[^\s.]+)?", " ".join(name.first)):
        initials.append("-".join(f"{part[0]}." for part in given.split("-") if part))
    return f"{family}, {' '.join(initials)}"
