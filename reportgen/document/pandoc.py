"""Runs pandoc, and reads, walks and builds its JSON tree.

A node is a dict with its type under "t" and its content under "c".
"""

import functools
import importlib.util
import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from reportgen.errors import OutputError, refusal, say

Node = dict[str, Any]
TableRow = list[list[Node]]
"""Its cells, each a list of inline nodes."""
API_VERSION = [1, 23, 1]
# Nothing raw gets through, and nothing that rewrites users' text: 1~5 stays 1~5.
READER = (
    "markdown_strict+pipe_tables+table_captions+fenced_divs+bracketed_spans+tex_math_dollars"
    "+backtick_code_blocks+all_symbols_escapable+header_attributes+link_attributes+footnotes"
    "+space_in_atx_header+intraword_underscores+startnum+implicit_figures+blank_before_header"
    "-raw_html-shortcut_reference_links-spaced_reference_links"
)


# Earlier ones lack --syntax-highlighting.
LEAST_VERSION = (3, 8)
# A paper takes under a second, but sixty nested brackets would take years.
LEAST_SECONDS = 20
CHARACTERS_PER_SECOND = 30_000


class UnfitPandoc(OutputError):
    """No pandoc that starts and is new enough. Nothing is wrong with the document."""


@functools.cache
def _programs() -> list[str]:
    """The pandoc that came with pypandoc, then any on PATH."""
    package = importlib.util.find_spec("pypandoc")
    bundled: Path | str = ""
    if package and package.origin:
        bundled = Path(package.origin).parent / "files"
    found = (shutil.which("pandoc", path=bundled), shutil.which("pandoc"))
    return [path for path in found if path]


def run(source: str, *arguments: str | Path, folder: Path | None = None) -> str:
    """What the first pandoc that works here prints for this input."""
    # pypandoc's own wrapper starts pandoc three more times to ask for its version and formats.
    problem = say("pandoc cannot be started.", "无法启动 pandoc。")
    seconds = LEAST_SECONDS + len(source) / CHARACTERS_PER_SECOND
    for program in _programs():
        try:
            done = subprocess.run(
                [program, *arguments],
                input=source.encode(),
                capture_output=True,
                cwd=folder,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired as error:
            raise refusal(
                f"The text could not be converted within {seconds:.0f} seconds. Look for dozens of "
                "unclosed brackets or asterisks in your text, background or templates.",
                f"{seconds:.0f} 秒内未能完成文本转换。请检查自写文字或模板中是否有大量未闭合的括号或星号。",
            ) from error
        except OSError:
            continue  # The macOS arm64 wheel holds an Intel program.
        if done.returncode == 0:
            return done.stdout.decode().replace("\r\n", "\n")
        version = _version(program)
        if not version or version >= LEAST_VERSION:
            raise _failure(done.stderr.decode(errors="replace").strip())
        found = ".".join(map(str, version))
        problem = say(f"pandoc {found} is too old.", f"pandoc {found} 版本过低。")
    least = ".".join(map(str, LEAST_VERSION))
    command = f'conda install -c conda-forge "pandoc>={least}"'
    raise UnfitPandoc(
        say(
            f"{problem} Install pandoc {least} or newer, for example: {command}",
            f"{problem}请安装 pandoc {least} 或更新的版本，例如：{command}",
        )
    )


def _failure(complaint: str) -> OutputError:
    formula = re.search(r"Could not convert TeX math (.*?), rendering as TeX", complaint, re.DOTALL)
    if formula is None:
        return OutputError(f"pandoc: {complaint}")
    tex = " ".join(formula[1].split())
    advice = say(
        f"The formula “{tex}” cannot be set. Find it in your chapter or text, and correct it.",
        f"无法排版公式“{tex}”，请在自写的章节或文字中找到它并修改。",
    )
    return OutputError(f"{advice}\npandoc: {complaint}")


def _version(program: str) -> tuple[int, ...]:
    printed = subprocess.run([program, "--version"], capture_output=True).stdout
    return tuple(int(part) for part in re.findall(rb"\d+", printed)[:2])


def parse(markdown: str) -> list[Node]:
    """The blocks of a text in the Markdown that templates and teams may write."""
    return json.loads(run(markdown, "--from", READER, "--to", "json"))["blocks"]


def write(blocks: list[Node], to: str, *arguments: str | Path, folder: Path | None = None) -> str:
    """The blocks as text in the format `to`."""
    tree = json.dumps(
        {"pandoc-api-version": API_VERSION, "meta": {}, "blocks": blocks}, ensure_ascii=False
    )
    return run(tree, "--from", "json", "--to", to, "--wrap=none", *arguments, folder=folder)


def walk(items: Any, change: Callable[[Node], Any]) -> Any:
    """A copy with `change` applied to each node, innermost first. It may return a list of nodes."""
    if isinstance(items, dict):
        return {key: walk(value, change) for key, value in items.items()}
    if not isinstance(items, list):
        return items
    changed = []
    for item in items:
        copy = walk(item, change)
        if not isinstance(copy, dict) or "t" not in copy:
            changed.append(copy)
            continue
        replacement = change(copy)
        if isinstance(replacement, list):
            changed += replacement
        else:
            changed.append(replacement)
    return changed


def nodes(items: Any, kind: str) -> Iterator[Node]:
    """The nodes of this type at any depth, in order."""
    if isinstance(items, dict):
        if items.get("t") == kind:
            yield items
        items = items.values()
    for item in items:
        if isinstance(item, dict | list):
            yield from nodes(item, kind)


class Attributes(NamedTuple):
    """What Markdown writes as `{#identifier .class key=value}`."""

    identifier: str
    classes: list[str]
    pairs: dict[str, str]


def attributes_of(element: Node) -> Attributes:
    """Those of a Div, a Span or an Image, whose content begins with them."""
    (identifier, classes, pairs), *_ = element["c"]
    return Attributes(identifier, classes, dict(pairs))


def source_of(element: Node) -> str:
    """The LaTeX of a Math node, or the code of a Code or a CodeBlock."""
    return element["c"][1]


def is_displayed(formula: Node) -> bool:
    """Whether a Math node stands on a line of its own, and not in the running text."""
    mode, _ = formula["c"]
    return mode["t"] == "DisplayMath"


def rows_of(table: Node) -> list[TableRow]:
    """The rows of pandoc's own Table, the header first."""
    _, _caption, _columns, (_, head_rows), bodies, _foot = table["c"]
    rows = list(head_rows)
    for *_, body_rows in bodies:
        rows += body_rows
    return [list(map(_cell_text, cells)) for _, cells in rows]


def _cell_text(cell: list[Any]) -> list[Node]:
    *_, blocks = cell
    return blocks[0]["c"] if blocks else []


def node(kind: str, content: Any) -> Node:
    """A node of one of pandoc's types, such as "Para"."""
    return {"t": kind, "c": content}


def text(words: str) -> Node:
    """Plain words, which pandoc escapes for each format."""
    return node("Str", words)


def math(tex: str, inline: bool = False) -> Node:
    """A formula, on a line of its own unless it is `inline`."""
    mode = "InlineMath" if inline else "DisplayMath"
    return node("Math", [{"t": mode}, tex])


def attributes(classes: Iterable[str] = (), identifier: str = "", **pairs: str) -> list[Any]:
    """Attributes as pandoc's JSON has them. `custom_style` stands for `custom-style`."""
    named = [[key.replace("_", "-"), value] for key, value in pairs.items()]
    return [identifier, list(classes), named]


def plain_text(items: Any) -> str:
    """The words that a node or a list of nodes shows, without any markup."""
    if isinstance(items, list):
        return "".join(map(plain_text, items))
    if not isinstance(items, dict):
        return ""
    match items.get("t"):
        case "Str":
            return items["c"]
        case "Space" | "SoftBreak" | "LineBreak":
            return " "
        case "Math" | "Code" | "CodeBlock":
            return source_of(items)
        case "Tabular" | "Grid":
            parts = [items.get("caption", []), *items.get("header", [])]
            for row in items["rows"]:
                parts += row
            return " | ".join(map(plain_text, parts))
        case "Reference":
            return items["label"]
    return plain_text(list(items.values()))


def table(
    header: TableRow,
    rows: list[TableRow],
    aligns: list[str],
    widths: list[float] | None,
    style: str = "",
) -> Node:
    """pandoc's own Table, from cells of inlines."""
    columns = []
    for column, align in enumerate(aligns):
        width = node("ColWidth", widths[column]) if widths else {"t": "ColWidthDefault"}
        columns.append([{"t": f"Align{align.title()}"}, width])
    styled = attributes(custom_style=style) if style else attributes()
    no_caption: list[Any] = [None, []]
    head = [attributes(), [_row(header)] if header else []]
    body = [attributes(), 0, [], list(map(_row, rows))]
    no_foot = [attributes(), []]
    return node("Table", [styled, no_caption, columns, head, [body], no_foot])


def _row(cells: TableRow) -> list[Any]:
    return [attributes(), list(map(_cell, cells))]


def _cell(inlines: list[Node]) -> list[Any]:
    row_span = column_span = 1
    return [attributes(), {"t": "AlignDefault"}, row_span, column_span, [node("Plain", inlines)]]
