"""Keeps a chapter's labels of footnotes, links and equations apart from other chapters'."""

import re

from reportgen.errors import refusal
from reportgen.kinds.text.links import CODE, DISPLAYED, find_all, replace_all

DEFINITION = r"^ {0,3}\[(?P<label>[^\[\]\n]+)\]:"
NOTE = r"\[\^(?P<label>[^\[\]\s]+)\]"
LINK_DEFINITION = r"^ {0,3}\[(?P<label>[^\[\]\n^][^\[\]\n]*)\]:"
LINK_USE = r"\[(?P<words>[^\[\]\n]*)\]\[(?P<label>[^\[\]\n]*)\]"
EQUATION_NAME = re.compile(r"\\(tag|label)\*?\s*\{\(?([^{}]*?)\)?\}")
LABEL_USE = r"(?P<dollar>\$)?\\(?:eq)?ref\{(?P<label>[^{}]*)\}(?(dollar)\$)"
BRACKETED_LABEL_USE = rf"(?P<bracket>[(（])?{LABEL_USE}(?(bracket)[)）])"
TAG_USE = (
    r"(?P<word>(?:式|方程|约束|\b(?i:eqs?\.?|equations?|formula))[ ~]?)"
    r"[(（](?P<tag>[^()（）\n]+)[)）]"
)


def with_own_labels(markdown: str, prefix: str) -> str:
    """The Markdown with `prefix` in each label, and with live references to its equations."""
    return _with_equation_keys(_with_own_notes_and_links(markdown, prefix), prefix)


def has_tags(markdown: str) -> bool:
    """Whether the team has numbered an equation itself."""
    return any(r"\tag" in formula[0] for formula in find_all(DISPLAYED, markdown, CODE))


def _with_own_notes_and_links(markdown: str, prefix: str) -> str:
    defined = {found["label"].lower() for found in find_all(DEFINITION, markdown)}

    def note(found: re.Match[str]) -> str:
        if f"^{found['label'].lower()}" not in defined:
            return "\\" + found[0]
        return f"[^{prefix}-{found['label']}]"

    def link(found: re.Match[str]) -> str:
        label = found["label"] or found["words"]
        if label.startswith("^") or label.lower() not in defined:
            return found[0]
        return f"[{found['words']}][{prefix}-{label}]"

    markdown = replace_all(LINK_USE, markdown, link)
    markdown = replace_all(LINK_DEFINITION, markdown, lambda it: f"\n[{prefix}-{it['label']}]:")
    return replace_all(NOTE, markdown, note)


def _with_equation_keys(markdown: str, prefix: str) -> str:
    references = {}

    def keyed(formula: re.Match[str]) -> str:
        names = EQUATION_NAME.findall(formula[0])
        key = f"eq:{prefix}-at-{formula.start()}"
        for name in names:
            references[name] = f"[]{{.ref key={key} bare=1}}"
        # The space keeps a stray dollar in the text above from ending at this formula.
        return f"[ {formula[0]}]{{.equation key={key}}}" if names else formula[0]

    def by_label(found: re.Match[str]) -> str:
        if ("label", found["label"]) not in references:
            raise refusal(
                f"Your chapter has {found[0]}, but none of its equations has that \\label.",
                f"自写章节中有 {found[0]}，但该章没有公式带有这个 \\label。",
            )
        return references["label", found["label"]]

    def by_tag(found: re.Match[str]) -> str:
        reference = references.get(("tag", found["tag"]))
        return found["word"] + reference if reference else found[0]

    markdown = replace_all(DISPLAYED, markdown, keyed, CODE)
    markdown = replace_all(BRACKETED_LABEL_USE, markdown, by_label, f"{CODE}|{DISPLAYED}")
    return replace_all(TAG_USE, markdown, by_tag)
