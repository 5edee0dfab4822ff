"""What template authors can look up: files, blocks, sample results, and the reference page."""

import inspect
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from jinja2 import nodes

from reportgen.figures import FIGURES
from reportgen.results import storage
from reportgen.results.document import Analysis, Document
from reportgen.results.record import Record
from reportgen.templating import BUILT_IN, Library
from reportgen.text_files import read_text
from reportgen.wording.numbers import Numbers
from reportgen.wording.words import Words
from reportgen.writing import manuscript
from reportgen.writing.exhibits import Exhibits
from reportgen.writing.filters import FILTERS
from reportgen.writing.sandbox import Sandbox
from reportgen.writing.tables import TABLES

SAMPLES = Path(__file__).parents[1] / "results" / "samples"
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
    return [storage.from_json(read_text(path)) for path in sorted(SAMPLES.glob("*.json"))]


def blocks_by_file(library: Library, language: str) -> dict[str, list[str]]:
    folders = [*library.lineage(language.split(",")[0]), "styles"]
    paths = (
        path.relative_to(root).as_posix()
        for root in library.folders
        for own in folders
        for path in (root / own).glob("*.j2")
    )
    order = {name: at for at, name in enumerate(manuscript.SECTIONS)}
    names = sorted(
        set(paths), key=lambda name: (order.get(Path(name).name.split(".")[0], len(order)), name)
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
    for name, member in vars(record).items():
        if isinstance(member, property):
            yield f"- `{name}` (derived) {inspect.getdoc(member) or ''}".rstrip()
    for inner in Record.__subclasses__():
        if inner not in seen and re.search(rf"\b{inner.__name__}\b", " ".join(kinds.values())):
            yield from _records(inner, seen)


def reference() -> str:
    owners = {
        "Numbers": manuscript.functions_of(Numbers, manuscript.NUMBER_FUNCTIONS),
        "Words": manuscript.functions_of(
            Words, manuscript.TERM_FUNCTIONS + manuscript.WORD_FUNCTIONS
        ),
        "Structure, tables, figures and findings": manuscript.functions_of(
            manuscript.Manuscript, manuscript.OWN_FUNCTIONS
        ),
        "Equations, references and layout": manuscript.functions_of(
            Exhibits, manuscript.EXHIBIT_FUNCTIONS
        ),
        "Filters, besides Jinja's own": FILTERS,
    }
    library = Library()
    names = {
        "Tables": TABLES,
        "Figures": FIGURES,
        "Formulas": library.values("shared/formulas.toml"),
        "Works": library.values("shared/references.toml"),
        "Findings": library.terms("en")["findings"],
    }
    lines = [
        "# Template reference",
        "",
        "Printed by `reportgen templates reference`.",
        "",
        "## Variables",
        "",
    ]
    lines += [f"- `{name}`: {meaning}" for name, meaning in VARIABLES.items()]
    for title, functions in owners.items():
        lines += ["", f"## {title}", "", *_functions(functions)]
    lines += [
        "",
        "## Macros of phrases.md.j2",
        "",
        *(f"- {own}: {_macros(own)}" for own in library.languages()),
    ]
    lines += [
        "",
        "## Built-in names",
        "",
        *(f"- {kind}: `{'`, `'.join(own)}`" for kind, own in names.items()),
    ]
    return (
        re.sub(r"\n{3,}", "\n\n", "\n".join([*lines, "", "## Results", *_records(Analysis, set())]))
        + "\n"
    )
