"""The names that prose templates can use."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from reportgen.document.exhibits import Exhibits
from reportgen.kinds import all_kinds
from reportgen.language.terms import Terms

NUMBER_FUNCTIONS = ("number", "fixed", "percent", "exact", "p_value")
EXHIBIT_FUNCTIONS = (
    *("equation", "math", "ref", "cite", "cited_works"),
    *("bibliography", "grid", "styled", "page_break", "code", "optional", "aside"),
)
MANUSCRIPT_FUNCTIONS = (
    *("table", "figure", "has", "found", "verdict", "appraisal", "advice", "section", "slot"),
    *("each_question", "question", "question_key", "first_time", "script_names"),
    *(
        "each_chapter",
        "each_part",
        "as_member",
        "shares_chapter",
        "chapter",
        "chapter_title",
        "told_in",
        "untold",
    ),
    *("part_of_kind", "suggested_keywords", "symbol", "symbols", "by_team", "has_workbook"),
    *("moved_passages", "across_questions", "overview", "part_number", "hand_in_files"),
)


def public_methods(words: type[Terms]) -> list[str]:
    """The template functions of a class of words."""
    members = inspect.getmembers(words, inspect.isfunction)
    return [name for name, _ in members if not name.startswith("_")]


def functions_of(owner: object, names: Iterable[str]) -> dict[str, Callable[..., Any]]:
    """These methods of an object or a class, by name."""
    return {name: getattr(owner, name) for name in names}


def common_globals(exhibits: Exhibits) -> dict[str, Any]:
    """What any prose template can use, the batch summary included."""
    edition = exhibits.edition
    cutoffs: dict[str, Any] = {}
    for kind in all_kinds():
        cutoffs.update(kind.cutoffs)
    return {
        **functions_of(edition.terms.numbers, NUMBER_FUNCTIONS),
        **functions_of(edition.terms, public_methods(Terms)),
        **functions_of(exhibits, EXHIBIT_FUNCTIONS),
        "paper": edition.paper,
        "style": edition.style,
        "terms": edition.terms.values,
        "full": edition.full,
        "cutoffs": cutoffs,
    }
