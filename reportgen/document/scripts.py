"""Writes the programs that go with the results, such as reproduce.py, from their templates.

Results may be a stranger's, so a template prints each of their values through `py` or `arguments`.
"""

import re
import textwrap
import tokenize
from typing import Any

from reportgen.document.comments import translated
from reportgen.document.edition import Edition
from reportgen.document.sandbox import Sandbox, located
from reportgen.document.shared_code import completed
from reportgen.document.supporting import RUN_ALL, all_files, hand_in_names, programs
from reportgen.document.time_limit import in_time, own_folder
from reportgen.errors import altered_results, refusal
from reportgen.kinds.protocol import Script, TextFile
from reportgen.results.answer import Answer
from reportgen.results.document import Document

LINE_LENGTH = 88
# What may stand on a line before a value that is not wrapped.
ROOM_FOR_NAME = 32


def write_scripts(results: Document, edition: Edition) -> dict[str, str]:
    """The text of every program, by its file name, with comments in the edition's language."""
    return in_time(own_folder(edition.library, "code"), _scripts, results, edition)


def _scripts(results: Document, edition: Edition) -> dict[str, str]:
    environment = Sandbox(edition.library)
    environment.filters.update(py=literal, arguments=arguments)
    comments: dict[str, str] = {}
    for language in reversed(edition.lineage):
        comments.update(edition.library.values(f"{language}/comments.toml"))
    scripts = {}
    for answer, file in all_files(results):
        if isinstance(file, TextFile):
            scripts[file.name] = file.text
        elif isinstance(file, Script):
            scripts[file.name] = _script(file, answer, environment, comments)
    if RUN_ALL in hand_in_names(results):
        runner = Script(RUN_ALL, "code/run_all.py.j2", lambda: {"programs": programs(results)})
        scripts[RUN_ALL] = _script(runner, results.questions[0], environment, comments)
    return scripts


def _script(file: Script, answer: Answer, environment: Sandbox, comments: dict[str, str]) -> str:
    try:
        variables = file.variables()
    except LookupError as error:
        raise altered_results(str(error)) from error
    with located(environment):
        source = environment.get_template(file.template).render(variables, r=answer, file=file.name)
    source = re.sub(r"\n{4,}", "\n\n\n", source).strip() + "\n"
    try:
        return translated(completed(source), comments)
    except (SyntaxError, tokenize.TokenError) as error:
        raise refusal(
            f"The template {file.template} does not give valid Python: {error}.",
            f"模板 {file.template} 生成的不是有效的 Python 代码：{error}。",
        ) from error


def literal(value: Any, indent: int | None = None) -> str:
    """A value as Python source, so that users' text stays text. With `indent`, long ones wrap."""
    if isinstance(value, dict):
        items = [f"{key!r}: {literal(item)}" for key, item in value.items()]
        return _enclosed(items, "{}", indent)
    if isinstance(value, list):
        return _enclosed(list(map(literal, value)), "[]", indent)
    return repr(value)


def arguments(values: dict[str, Any], indent: int) -> str:
    """Keyword arguments in their brackets."""
    for key in values:
        if not key.isidentifier():
            raise altered_results(key)
    return _enclosed([f"{key}={value!r}" for key, value in values.items()], "()", indent)


def _enclosed(items: list[str], brackets: str, indent: int | None) -> str:
    opening, closing = brackets[0], brackets[1]
    one_line = ", ".join(items)
    if indent is None or indent + len(one_line) < LINE_LENGTH - ROOM_FOR_NAME:
        return opening + one_line + closing
    lines = [""]
    for item in items:
        if lines[-1] and indent + 4 + len(lines[-1]) + len(item) + 2 > LINE_LENGTH:
            lines.append("")
        lines[-1] += f"{item}, "
    body = textwrap.indent("\n".join(line.rstrip() for line in lines), " " * (indent + 4))
    return f"{opening}\n{body}\n{' ' * indent}{closing}"
