"""What template authors can look up: files, blocks, sample results, and the reference page."""

import inspect
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import nodes

from reportgen import storage
from reportgen.document import functions
from reportgen.document.exhibits import Exhibits
from reportgen.document.filters import FILTERS
from reportgen.document.library import BUILT_IN, Library
from reportgen.document.manuscript import Manuscript
from reportgen.document.sandbox import PYDANTIC_NAMES, Sandbox
from reportgen.document.sections import default_sections
from reportgen.kinds import all_kinds
from reportgen.language.numbers import Numbers
from reportgen.language.words import TableWords, Words
from reportgen.results.document import Document
from reportgen.results.record import Record
from reportgen.text_files import read_text

VARIABLES = {
    "r": "The current question's results; see [Results](#results).",
    "questions": "Every question's results.",
    "paper": "`title`, `keywords`, `team`, `problem` and `background`; pass each through `own()`.",
    "full": "True for a full-length paper.",
    "sections": "The chosen sections, in order; `shared_sections` are written once for all questions.",
    "style": "The values of the style's style.toml.",
    "terms": "The values of the language's terms.toml.",
    "cutoffs": "The cut-offs of the findings, by their lower-case names.",
    "versions": "Each library's version.",
    "scripts": "The generated programs: file name and text.",
    "e": "In verdicts, appraisals and advice: the finding's evidence.",
}


def sample_results() -> list[Document]:
    """The results in each kind's folder `samples`, against which templates are checked."""
    samples: list[Document] = []
    for kind in all_kinds():
        folder = Path(inspect.getfile(type(kind))).with_name("samples")
        samples += map(storage.load, sorted(folder.glob("*.json")))
    return samples


def blocks_by_file(library: Library, language: str) -> dict[str, list[str]]:
    folders = [*library.lineage(language.split(",")[0]), "styles"]
    paths = (
        path.relative_to(root).as_posix()
        for root in library.folders
        for own in folders
        for path in (root / own).glob("*.j2" if own == "styles" else "**/*.j2")
    )
    order = {name: at for at, name in enumerate(default_sections(all_kinds()))}
    names = sorted(
        set(paths),
        key=lambda name: (order.get(name.split("/", 1)[1].split(".")[0], len(order)), name),
    )
    sources = {name: read_text(library.find(name) or Path(name)) for name in names}
    return {name: re.findall(r"{%-?\s*block\s+(\w+)", source) for name, source in sources.items()}


def _functions(functions: Mapping[str, Any]) -> Iterator[str]:
    for name, function in functions.items():
        hidden = ("self", "caller", "context", "environment")
        parameters = [
            own for own in inspect.signature(function).parameters.values() if own.name not in hidden
        ]
        shown = ", ".join(str(own.replace(annotation=own.empty)) for own in parameters)
        yield f"- `{name}({shown})`: {' '.join(str(inspect.getdoc(function)).split())}"


def _macros(language: str) -> str:
    tree = Sandbox(Library()).parse(read_text(BUILT_IN / language / "phrases.md.j2"))
    return ", ".join(
        f"`{own.name}({', '.join(a.name for a in own.args)})`" for own in tree.find_all(nodes.Macro)
    )


def _records(record: type[Record], seen: set[type]) -> Iterator[str]:
    seen.add(record)
    yield f"\n### {record.__name__}\n\n{(record.__doc__ or '').strip()}\n".rstrip() + "\n"
    kinds = {
        name: re.sub(r"\b[a-z_.]+\.", "", inspect.formatannotation(own.annotation))
        for name, own in record.model_fields.items()
    }
    for name, own in record.model_fields.items():
        yield f"- `{name}` (`{kinds[name]}`) {own.description or ''}".rstrip()
    for name, member in inspect.getmembers_static(record):
        if isinstance(member, property) and name not in PYDANTIC_NAMES:
            yield f"- `{name}` (derived) {inspect.getdoc(member) or ''}".rstrip()
    for inner in _subclasses(Record):
        if inner not in seen and re.search(rf"\b{inner.__name__}\b", " ".join(kinds.values())):
            yield from _records(inner, seen)


def _subclasses(parent: type[Record]) -> Iterator[type[Record]]:
    for child in sorted(parent.__subclasses__(), key=lambda child: child.__name__):
        if child.__module__.startswith("reportgen.") and "inspection" not in child.__module__:
            yield child
            yield from _subclasses(child)


def _methods(owner: type, names: Iterable[str]) -> list[str]:
    return list(_functions(functions.functions_of(owner, names)))


def _added_methods(words: type[Words]) -> list[str]:
    """Those that the class has besides its parent's."""
    return _methods(
        words, [name for name in functions.public_methods(words) if name in vars(words)]
    )


def _named(title: str, names: Iterable[str]) -> str:
    return f"- {title}: " + (", ".join(f"`{name}`" for name in names) or "none")


def reference() -> str:
    """The text of docs/template-reference.md."""
    library = Library()
    chapters = {
        "Variables": [f"- `{name}`: {meaning}" for name, meaning in VARIABLES.items()],
        "Numbers": _methods(Numbers, functions.NUMBER_FUNCTIONS),
        "Words": _methods(Words, functions.public_methods(Words)),
        "Words for a question about a table": _added_methods(TableWords),
        "Structure, tables, figures and findings": _methods(
            Manuscript, functions.MANUSCRIPT_FUNCTIONS
        ),
        "Equations, references and layout": _methods(Exhibits, functions.EXHIBIT_FUNCTIONS),
        "Filters, besides Jinja's own": list(_functions(FILTERS)),
        "Macros of phrases.md.j2": [f"- {name}: {_macros(name)}" for name in library.languages()],
        "Built-in names": [
            _named("Formulas", library.values("shared/formulas.toml")),
            _named("Works", library.values("shared/references.toml")),
        ],
    }
    records: list[str] = []
    seen: set[type] = set()
    for kind in all_kinds():
        chapters[f"The kind `{kind.name}`"] = [
            _named("Sections", kind.sections),
            _named("Tables", kind.tables),
            _named("Figures", kind.figures),
            *_added_methods(kind.words),
        ]
        records += _records(kind.record, seen)
    chapters["Results"] = records
    lines = ["# Template reference", "", "Printed by `reportgen templates reference`."]
    for title, body in chapters.items():
        lines += ["", f"## {title}", "", *body]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)) + "\n"
