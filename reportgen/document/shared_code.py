"""Completes a script with the product's own functions that it calls.

Those lie in the folders called `portable`. They are read as text, so that rendering need not import
their libraries.
"""

import ast
import symtable
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# Where a script's template wants the imports and the definitions.
PLACE = "# <shared code>"
PACKAGE = Path(__file__).parents[1]
# scikit-learn calls these.
ALWAYS_KEPT = ("__init__", "fit", "predict", "predict_proba")


@dataclass(frozen=True)
class Definition:
    """A function, a class or a constant, with the lines of its file."""

    node: ast.stmt
    lines: list[str]

    def methods(self) -> list[ast.FunctionDef]:
        """Its methods, if it is a class."""
        if not isinstance(self.node, ast.ClassDef):
            return []
        return [item for item in self.node.body if isinstance(item, ast.FunctionDef)]

    def source(self, attributes: set[str]) -> str:
        """Its text, without the methods that are not among these attributes."""
        numbers = set(self._line_numbers(self.node))
        for method in self.methods():
            if method.name not in attributes:
                unused = self._line_numbers(method)
                # The blank line above it goes too.
                numbers -= {unused[0] - 1, *unused}
        return "\n".join(self.lines[number] for number in sorted(numbers))

    def _line_numbers(self, node: ast.stmt) -> range:
        """From 0, with any decorators and comments above the node."""
        start = min(part.lineno for part in (node, *getattr(node, "decorator_list", []))) - 1
        while self.lines[start - 1].lstrip().startswith("#"):
            start -= 1
        return range(start, node.end_lineno or start)


@dataclass(frozen=True)
class Import:
    """`import module as name`, or `from module import member`."""

    module: str
    member: str | None
    name: str


def portable_files() -> list[Path]:
    """The general ones, then each kind's."""
    return [*sorted(PACKAGE.glob("portable/*.py")), *sorted(PACKAGE.glob("kinds/*/portable/*.py"))]


@cache
def _index() -> tuple[dict[str, Definition], dict[str, Import]]:
    """What each name in the portable files stands for. A name means the same in all of them."""
    definitions = {}
    imports = {}
    for path in portable_files():
        source = path.read_text(encoding="utf-8")
        lines = source.split("\n")
        for node in ast.parse(source).body:
            for name in defined_by(node):
                definitions[name] = Definition(node, lines)
            for item in _imported_by(node):
                if not item.module.startswith("reportgen"):
                    imports[item.name] = item
    return definitions, imports


def defined_by(node: ast.stmt) -> list[str]:
    """The names that a statement at the top of a file defines."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Assign):
        return [name for target in node.targets for name in _names_in(target)]
    return []


def _imported_by(node: ast.stmt) -> list[Import]:
    if isinstance(node, ast.Import):
        return [Import(alias.name, None, alias.asname or alias.name) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [Import(str(node.module), alias.name, alias.name) for alias in node.names]
    return []


def _names_in(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _attributes_in(tree: ast.AST) -> set[str]:
    return {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}


@cache
def _uses(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """The global names and the attributes in a source."""
    names = _global_names(symtable.symtable(source, "script", "exec"))
    return frozenset(names), frozenset(_attributes_in(ast.parse(source)))


def _global_names(scope: symtable.SymbolTable) -> set[str]:
    """A local variable that is named like another kind's function must not bring that in."""
    names = {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return names.union(*map(_global_names, scope.get_children()))


def completed(script: str) -> str:
    """The script with PLACE replaced. Its own imports, which stand above PLACE, join the others."""
    above, place, below = script.partition(f"\n{PLACE}\n")
    if not place:
        return script
    head = ast.parse(above).body
    own_imports = [item for node in head for item in _imported_by(node)]
    opening = [ast.get_source_segment(above, node) or "" for node in head if not _imported_by(node)]

    sources, names = _needed_by(below)
    imports = [item for name, item in _index()[1].items() if name in names]
    parts = [*opening, _import_lines([*imports, *own_imports]), *sources, below.strip("\n")]
    return _joined(parts)


def _needed_by(script: str) -> tuple[list[str], set[str]]:
    """The sources of all that the script needs, in order, and every name in them."""
    definitions = _index()[0]
    own_names = {name for node in ast.parse(script).body for name in defined_by(node)}
    names, attributes = map(set, _uses(script))
    attributes |= set(ALWAYS_KEPT)
    sources: dict[str, str] = {}
    while True:
        found = {}
        for name, definition in definitions.items():
            if name in names and name not in own_names:
                found[name] = definition.source(attributes)
        if found == sources:
            return _in_order(sources), names
        sources = found
        for source in sources.values():
            names |= _uses(source)[0]
            attributes |= _uses(source)[1]


def _in_order(sources: dict[str, str]) -> list[str]:
    """Each after those that it uses, since base classes and annotations are needed at once."""
    ordered: list[str] = []
    visited: set[str] = set()

    def visit(name: str) -> None:
        visited.add(name)
        used = _uses(sources[name])[0]
        for other in sources:
            if other in used and other not in visited:
                visit(other)
        ordered.append(sources[name])

    for name in sources:
        if name not in visited:
            visit(name)
    return list(dict.fromkeys(ordered))


def _import_lines(imports: Iterable[Import]) -> str:
    """Python's own modules, then the libraries."""
    lines = set()
    members = defaultdict(set)
    for item in imports:
        if item.member is not None:
            members[item.module].add(item.member)
        elif item.name == item.module:
            lines.add((item.module, f"import {item.module}"))
        else:
            lines.add((item.module, f"import {item.module} as {item.name}"))
    for module, names in members.items():
        lines.add((module, f"from {module} import {', '.join(sorted(names))}"))
    standard: list[str] = []
    libraries: list[str] = []
    for module, line in sorted(lines, key=lambda pair: (pair[1].startswith("from"), pair[0])):
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        (standard if is_standard else libraries).append(line)
    return "\n\n".join(filter(None, ("\n".join(standard), "\n".join(libraries))))


def _joined(parts: list[str]) -> str:
    """Two blank lines around functions and classes, and one elsewhere."""
    text = ""
    follows_block = False
    for part in parts:
        is_block = part.startswith(("def ", "class ", "@"))
        text += ("\n\n\n" if is_block or follows_block else "\n\n") + part
        follows_block = is_block
    return text.lstrip("\n") + "\n"
