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
from reportgen.language.words import GroupedWords, ItemWords, TableWords, Words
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
BLOCK = re.compile(r"{%-?\s*block\s+(\w+)")
# Python and Jinja pass these, so a template's author never does.
HIDDEN_PARAMETERS = ("self", "caller", "context", "environment")
MODULE_PREFIX = re.compile(r"\b[a-z_.]+\.")


def sample_results() -> list[Document]:
    """The results in each kind's folder `samples`, against which templates are checked."""
    samples: list[Document] = []
    for kind in all_kinds():
        folder = Path(inspect.getfile(type(kind))).with_name("samples")
        samples += map(storage.load, sorted(folder.glob("*.json")))
    return samples


def blocks_by_file(library: Library, language: str) -> dict[str, list[str]]:
    """The blocks of the shells and of a language's templates, with the sections in paper order."""
    names = _template_names(library, language.split(",")[0])
    positions = {name: position for position, name in enumerate(default_sections(all_kinds()))}

    def paper_order(name: str) -> tuple[int, str]:
        _, _, file = name.partition("/")
        section, _, _ = file.partition(".")
        return positions.get(section, len(positions)), name

    blocks = {}
    for name in sorted(names, key=paper_order):
        blocks[name] = BLOCK.findall(read_text(library.find(name) or Path(name)))
    return blocks


def _template_names(library: Library, language: str) -> set[str]:
    lineage = library.lineage(language)
    names: set[str] = set()
    for root in library.folders:
        paths = list((root / "styles").glob("*.j2"))
        for folder in lineage:
            paths += (root / folder).glob("**/*.j2")
        names.update(path.relative_to(root).as_posix() for path in paths)
    return names


def _function_lines(by_name: Mapping[str, Any]) -> list[str]:
    lines = []
    for name, function in by_name.items():
        parameters = []
        for parameter in inspect.signature(function).parameters.values():
            if parameter.name not in HIDDEN_PARAMETERS:
                parameters.append(str(parameter.replace(annotation=parameter.empty)))
        meaning = " ".join(str(inspect.getdoc(function)).split())
        lines.append(f"- `{name}({', '.join(parameters)})`: {meaning}")
    return lines


def _macros(language: str) -> str:
    tree = Sandbox(Library()).parse(read_text(BUILT_IN / language / "phrases.md.j2"))
    calls = []
    for macro in tree.find_all(nodes.Macro):
        arguments = ", ".join(argument.name for argument in macro.args)
        calls.append(f"`{macro.name}({arguments})`")
    return ", ".join(calls)


def _record_lines(record: type[Record], seen: set[type]) -> Iterator[str]:
    """A record's fields and properties, then those of the records in it that are not yet `seen`."""
    seen.add(record)
    record.model_rebuild()  # Resolves the names of records that refer to each other.
    meaning = (record.__doc__ or "").strip()
    yield f"\n### {record.__name__}\n\n{meaning}".rstrip() + "\n"
    field_types = []
    for name, field in record.model_fields.items():
        field_type = MODULE_PREFIX.sub("", inspect.formatannotation(field.annotation))
        field_types.append(field_type)
        yield f"- `{name}` (`{field_type}`) {field.description or ''}".rstrip()
    for name, member in inspect.getmembers_static(record):
        if isinstance(member, property) and name not in PYDANTIC_NAMES:
            yield f"- `{name}` (derived) {inspect.getdoc(member) or ''}".rstrip()
    for inner in _subclasses(Record):
        if inner not in seen and re.search(rf"\b{inner.__name__}\b", " ".join(field_types)):
            yield from _record_lines(inner, seen)


def _subclasses(parent: type[Record]) -> Iterator[type[Record]]:
    for child in sorted(parent.__subclasses__(), key=lambda child: child.__name__):
        if child.__module__.startswith("reportgen.") and "inspection" not in child.__module__:
            yield child
            yield from _subclasses(child)


def _methods(owner: type, names: Iterable[str]) -> list[str]:
    return _function_lines(functions.functions_of(owner, names))


def _added_methods(words: type[Words]) -> list[str]:
    """Those that the class has besides its parent's."""
    added = [name for name in functions.public_methods(words) if name in vars(words)]
    return _methods(words, added)


def _named(title: str, names: Iterable[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names)
    return f"- {title}: {listed or 'none'}"


def reference() -> str:
    """The text of docs/template-reference.md."""
    library = Library()
    chapters = {
        "Variables": [f"- `{name}`: {meaning}" for name, meaning in VARIABLES.items()],
        "Numbers": _methods(Numbers, functions.NUMBER_FUNCTIONS),
        "Words": _methods(Words, functions.public_methods(Words)),
        "Words for a question about a table": _added_methods(TableWords)
        + _added_methods(GroupedWords)
        + _added_methods(ItemWords),
        "Structure, tables, figures and findings": _methods(
            Manuscript, functions.MANUSCRIPT_FUNCTIONS
        ),
        "Equations, references and layout": _methods(Exhibits, functions.EXHIBIT_FUNCTIONS),
        "Filters, besides Jinja's own": _function_lines(FILTERS),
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
        records += _record_lines(kind.record, seen)
    chapters["Results"] = records
    lines = ["# Template reference", "", "Printed by `reportgen templates reference`."]
    for title, body in chapters.items():
        lines += ["", f"## {title}", "", *body]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)) + "\n"
