"""Runs pandoc, and walks and builds its JSON tree."""

import functools
import importlib.util
import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from reportgen.errors import OutputError, refusal, say

Node = dict[str, Any]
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
LEAST_SECONDS, CHARACTERS_PER_SECOND = 20, 30_000


class UnfitPandoc(OutputError):
    """No pandoc that starts and is new enough. Nothing is wrong with the document."""


@functools.cache
def _programs() -> list[str]:
    """The pandoc that came with pypandoc, then any on PATH."""
    package = importlib.util.find_spec("pypandoc")
    bundled = Path(package.origin).parent / "files" if package and package.origin else ""
    return [path for path in (shutil.which("pandoc", path=bundled), shutil.which("pandoc")) if path]


def run(source: str, *arguments: str | Path, folder: Path | None = None) -> str:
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
            raise OutputError(f"pandoc: {done.stderr.decode(errors='replace').strip()}")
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


def _version(program: str) -> tuple[int, ...]:
    printed = subprocess.run([program, "--version"], capture_output=True).stdout
    return tuple(int(part) for part in re.findall(rb"\d+", printed)[:2])


def parse(markdown: str) -> list[Node]:
    return json.loads(run(markdown, "--from", READER, "--to", "json"))["blocks"]


def write(blocks: list[Node], to: str, *arguments: str | Path, folder: Path | None = None) -> str:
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
        own = walk(item, change)
        if isinstance(own, dict) and "t" in own:
            own = change(own)
            changed += own if isinstance(own, list) else [own]
        else:
            changed.append(own)
    return changed


def node(kind: str, content: Any) -> Node:
    return {"t": kind, "c": content}


def text(words: str) -> Node:
    return node("Str", words)


def attributes(classes: Iterable[str] = (), identifier: str = "", **pairs: str) -> list[Any]:
    return [
        identifier,
        list(classes),
        [[key.replace("_", "-"), value] for key, value in pairs.items()],
    ]


def plain_text(items: Any) -> str:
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
            return items["c"][1]
        case "Tabular" | "Grid":
            cells = (cell for row in (items.get("header", []), *items["rows"]) for cell in row)
            return " | ".join(map(plain_text, (items.get("caption", []), *cells)))
        case "Reference":
            return items["label"]
    return plain_text(list(items.values()))


def table(
    header: list[Any],
    rows: list[Any],
    aligns: list[str],
    widths: list[float] | None,
    style: str = "",
) -> Node:
    """pandoc's own Table, from cells of inlines."""

    def row(cells: list[Any]) -> list[Any]:
        return [
            attributes(),
            [[attributes(), {"t": "AlignDefault"}, 1, 1, [node("Plain", own)]] for own in cells],
        ]

    specs = [
        [
            {"t": f"Align{align.title()}"},
            node("ColWidth", widths[at]) if widths else {"t": "ColWidthDefault"},
        ]
        for at, align in enumerate(aligns)
    ]
    head, body = (
        [attributes(), [row(header)] if header else []],
        [[attributes(), 0, [], list(map(row, rows))]],
    )
    styled = attributes(custom_style=style) if style else attributes()
    return node("Table", [styled, [None, []], specs, head, body, [attributes(), []]])
