"""The Jinja environments: sandboxed, strict about names, and escaping for Markdown by themselves."""

import re
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sized
from contextlib import contextmanager
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup
from pydantic import BaseModel

from reportgen.document.compiled import compiled_templates
from reportgen.document.filters import FILTERS
from reportgen.document.library import Library
from reportgen.errors import InputError, nearest, refusal
from reportgen.language.markdown import escape
from reportgen.results.record import Record
from reportgen.text_files import read_text

BUILT_IN_PREFIX = "builtin/"
MOST_ITEMS = 1_000_000
# pydantic's own methods, such as parse_file, would give a template a way to the disk.
PYDANTIC_NAMES = frozenset(dir(BaseModel))
# A dict has some of those names too, such as copy, and keeps them.
UNSAFE_NAMES = PYDANTIC_NAMES - set(dir(dict))


class Loader(jinja2.BaseLoader):
    """Reads templates from the library. `builtin/NAME` passes over the user's folder."""

    def __init__(self, library: Library) -> None:
        self.library = library

    def get_source(self, environment: jinja2.Environment, template: str) -> Any:
        """The template's text and path. Jinja need not check it for changes."""
        library = Library() if template.startswith(BUILT_IN_PREFIX) else self.library
        path = library.find(template.removeprefix(BUILT_IN_PREFIX))
        if path is None:
            raise jinja2.TemplateNotFound(template, f"there is no template {template}")
        return read_text(path), str(path), None


class Sandbox(SandboxedEnvironment):
    """Runs a template that may be a stranger's. An unknown name in it is an error."""

    intercepted_binops = frozenset(["*", "**"])

    def __init__(self, library: Library, **options: Any) -> None:
        super().__init__(
            loader=Loader(library),
            bytecode_cache=compiled_templates(
                type(self).__name__, options.get("autoescape", False)
            ),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            **options,
        )
        self.filters.update(FILTERS)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        """These would fill the memory before the time limit ends them."""
        if _result_size(operator, left, right) > MOST_ITEMS:
            raise refusal(f"the result of {operator} is too large", f"{operator} 的结果过大")
        return super().call_binop(context, operator, left, right)

    def join_path(self, template: str, parent: str) -> str:
        """A file that extends its own name means the built-in one."""
        return BUILT_IN_PREFIX + template if template == parent else template

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Jinja's own rule, and none of pydantic's names."""
        return attr not in UNSAFE_NAMES and super().is_safe_attribute(obj, attr, value)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """`obj.attribute` in a template. The error for a missing one names the nearest."""
        found = super().getattr(obj, attribute)
        if isinstance(found, jinja2.Undefined) and not hasattr(obj, attribute):
            hint = f"there is no “{attribute}” here. {nearest(attribute, _members(obj))}"
            return self.undefined(hint, obj, attribute)
        return found


def _result_size(operator: str, left: Any, right: Any) -> int:
    """In bits of a whole number, or items of a repeated text or list."""
    if operator == "**" and isinstance(left, int) and isinstance(right, int):
        return (left.bit_length() - 1) * right
    for repeated, times in ((left, right), (right, left)):
        if operator == "*" and isinstance(repeated, Sized) and isinstance(times, int):
            return len(repeated) * times
    return 0


def _members(obj: Any) -> list[str]:
    if isinstance(obj, Mapping):
        return list(map(str, obj))
    names = [name for name in dir(obj) if not name.startswith("_")]
    if isinstance(obj, Record):
        return [name for name in names if name not in PYDANTIC_NAMES]
    return names


class _JoiningGenerator(CodeGenerator):
    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        """Jinja's `~` would escape for HTML, so it goes through our `join`."""
        parts = nodes.List(node.nodes, lineno=node.lineno)
        self.write("environment.joined(")
        self.visit(parts, frame)
        self.write(")")


# With the context as an argument, Jinja does not escape constants for HTML in advance.
@jinja2.pass_context
def _escaped(_context: Any, value: Any) -> Any:
    return escape(value)


class MarkdownSandbox(Sandbox):
    """Every printed value is escaped, unless a macro made it."""

    code_generator_class = _JoiningGenerator
    intercepted_binops = Sandbox.intercepted_binops | {"+"}

    def __init__(self, library: Library) -> None:
        super().__init__(library, autoescape=True, finalize=_escaped, optimized=False)
        self.filters["join"] = self.joined

    def joined(
        self, items: Iterable[Any], separator: str = "", attribute: str | None = None
    ) -> str:
        """The filter `join`. If any part is Markdown already, the others are escaped to match."""
        parts = list(items)
        if attribute:
            parts = [self.getattr(part, attribute) for part in parts]
        if any(isinstance(part, Markup) for part in (separator, *parts)):
            return Markup(str(escape(separator)).join(map(escape, parts)))
        return separator.join(map(str, parts))

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        """`+` joins two texts as `join` does; Jinja's would escape for HTML."""
        if operator == "+" and isinstance(left, str) and isinstance(right, str):
            return self.joined([left, right])
        return super().call_binop(context, operator, left, right)


def template_line(frames: Iterable[Any]) -> str:
    """The innermost template among these stack frames, as `file, line N`."""
    found = [frame for frame in frames if frame.filename.endswith(".j2")]
    if not found:
        return ""
    return f"{found[-1].filename}, line {found[-1].lineno}"


@contextmanager
def located(environment: jinja2.Environment) -> Iterator[None]:
    """Report any failure inside a template with its file, its line and the nearest valid name."""
    try:
        yield
    except Exception as error:
        place = template_line(traceback.extract_tb(error.__traceback__))
        if not place or getattr(error, "located", False):
            raise
        reason = _reason_with_hint(error, environment)
        chinese_place = place.replace(", line", " 第")
        failure: Any = refusal(f"{place}: {reason}", f"{chinese_place} 行：{reason}")
        failure.located = True
        raise failure from error


def _reason_with_hint(error: Exception, environment: jinja2.Environment) -> str:
    reason = str(getattr(error, "message", None) or error)
    unknown_name = re.fullmatch(r"'(\w+)' is undefined", reason)
    if unknown_name:
        return f"{reason}. {nearest(unknown_name[1], environment.globals)}"
    unknown_filter = re.match(r"No filter named '(\w+)'", reason)
    if unknown_filter:
        return f"{reason} {nearest(unknown_filter[1], environment.filters)}"
    return reason


def check_blocks(environment: jinja2.Environment, name: str) -> None:
    """Jinja would silently ignore a misspelt block in a file that extends another."""
    source, path, _ = environment.loader.get_source(environment, name)  # type: ignore[union-attr]
    tree = environment.parse(source, name, path)
    for extends in tree.find_all(nodes.Extends):
        if not isinstance(extends.template, nodes.Const):
            continue
        parent = extends.template.value
        if _file_name(parent) != _file_name(name):
            raise InputError(
                f"{path}, line {extends.lineno}: a file must have the name of the one that it extends."
            )
        known = environment.get_template(parent, name).blocks
        for statement in tree.body:
            if isinstance(statement, nodes.Block) and statement.name not in known:
                hint = nearest(statement.name, known)
                raise InputError(
                    f"{path}, line {statement.lineno}: there is no block “{statement.name}”. {hint}"
                )


def _file_name(template: str) -> str:
    return template.rpartition("/")[2]
