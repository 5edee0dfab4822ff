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
    *("address", "publisher", "urldate", "edition"),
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
    work = {name: _decoded(str(fields[name])) for name in SHOWN_FIELDS if fields.get(name)}
    if fields.get("url"):
        work["url"] = fields["url"].replace("\\", "").strip("{} ")
    work.setdefault("title", entry.key)
    if "date" in fields:
        work.setdefault("year", str(fields["date"])[:4])
    if "pages" in work:
        work["pages"] = re.sub(r" ?[-–—]+ ?", "-", work["pages"])
    if work.get("edition", "").isdigit() and not CJK.search(work["title"]):
        work["edition"] += {"1": "st", "2": "nd", "3": "rd"}.get(work["edition"], "th")
    authors = list(map(_author, fields.get("author") or fields.get("editor") or []))
    kind = entry.entry_type.lower()
    return work | {"kind": KINDS.get(kind, kind), "authors": authors, "is_own": True}


def _decoded(latex: str) -> str:
    """People type % and & bare, and mean the signs."""
    from pylatexenc.latex2text import LatexNodes2Text

    escaped = re.sub(r"(?<!\\)[%&]", r"\\\g<0>", latex)
    return " ".join(LatexNodes2Text().latex_to_text(escaped).split())


def _author(name: Any) -> str:
    """As "Family, I. J."; a Chinese name or an organisation's stays whole."""
    family = _decoded(" ".join([*name.von, *name.last, *name.jr]))
    first = _decoded(" ".join(name.first))
    if CJK.search(family) or not first:
        return family + first
    initials = []
    for given in re.findall(r"[^\s.]+(?:\.-[^\s.]+)?", first):
        initials.append("-".join(f"{part[0]}." for part in given.split("-") if part))
    return f"{family}, {' '.join(initials)}"
