"""The filters that templates get besides Jinja's own."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import jinja2
from markupsafe import Markup

from reportgen.language.terms import capital


@jinja2.pass_context
def apply(context: Any, value: Any, function: Callable[..., Any], *arguments: Any) -> Any:
    """`columns | map("apply", name)` calls a function on each item, with any further arguments."""
    return context.environment.call(context, function, value, *arguments)


@jinja2.pass_environment
def grouped(environment: Any, items: Iterable[Any], attribute: str) -> list[tuple[Any, list[Any]]]:
    """Pairs of an attribute's value and the items that have it, in order of first appearance."""
    groups: dict[Any, list[Any]] = {}
    for item in items:
        groups.setdefault(environment.getattr(item, attribute), []).append(item)
    return list(groups.items())


def markdown(text: str) -> Markup:
    """Text that is already Markdown, to be kept as it is."""
    return Markup(text)


def headed(text: str, heading: str) -> Markup:
    """The text under a Markdown heading; nothing at all if the text is empty."""
    if not text.strip():
        return Markup()
    return Markup(f"\n\n{heading}\n\n{text}\n\n")


def paragraphs_of(text: str) -> list[str]:
    """Each paragraph of the text, on one line."""
    lines = [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text)]
    return [line for line in lines if line]


def numbered(text: str) -> Markup:
    """Each paragraph of the text as an item of a numbered list."""
    return Markup("".join(f"1. {paragraph}\n" for paragraph in paragraphs_of(text)))


FILTERS: dict[str, Callable[..., Any]] = {
    "apply": apply,
    "grouped": grouped,
    "markdown": markdown,
    "headed": headed,
    "numbered": numbered,
    "capital": capital,
}
