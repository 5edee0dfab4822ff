"""Takes out of a chapter what an editor hides, and respells its common HTML as Markdown."""

import re

from reportgen.kinds.text.links import CODE_OR_FORMULA, LINK, find_all, replace_all
from reportgen.kinds.text.typed_numbers import EXHIBIT_NUMBER

FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n(?=(?:#.*\n)*[\w -]+[:：])(?s:.*?)\n(?:---|\.\.\.)[ \t]*$", re.MULTILINE
)
COMMENT = r"<!--(?s:.*?)-->"
CONTENTS = r"^\[(?i:toc)\][ \t]*$"
UNDERLINED = r"(?:\A|(?<=\n\n))(?P<words>[^\s#|>*+-].*)\n(?P<rule>=+|-{2,})[ \t]*$"
IMAGE = r"<(?i:img)\s[^<>]*>"
ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
CENTRED_CAPTION = rf"(?=!){LINK}\s*<center>\s*(?P<centred>{EXHIBIT_NUMBER}[^<\[\]\n]*)</center>"
WRAPPER = r"</?(?i:center|div|p)(?:\s+[\w-]+\s*=[^<>]*)?>"
LINE_BREAK = r"<(?i:br)\s*/?>(?P<line_end>[ \t]*\n)?"
STYLED = r"<(?P<tag>sup|sub|b|strong|i|em)>(?P<words>[^\n]*?)</(?P=tag)>"
SPAN_CLASSES = {"b": "strong", "i": "em"}
OTHER_HTML = r"</[A-Za-z]+[1-6]?>|<(?i:hr|img)\b[^<>]*>"


def without_comments(markdown: str) -> str:
    """Comments often name the team's members. Those in code are part of the code."""
    return replace_all(COMMENT, markdown, lambda _: "", CODE_OR_FORMULA)


def cleaned(markdown: str) -> str:
    """The chapter without front matter, comments and [TOC], and with HTML's pictures as links."""
    markdown = without_comments(FRONT_MATTER.sub("", markdown))
    markdown = replace_all(CONTENTS, markdown, lambda _: "")
    markdown = replace_all(UNDERLINED, markdown, _marked_heading)
    markdown = replace_all(IMAGE, markdown, _picture)
    markdown = replace_all(CENTRED_CAPTION, markdown, _captioned)
    markdown = replace_all(rf"[ \t]*{WRAPPER}\s*", markdown, _paragraph_break)
    markdown = replace_all(LINE_BREAK, markdown, _line_break)
    return replace_all(STYLED, markdown, _span)


def has_html(markdown: str) -> bool:
    """Whether any HTML is left, which the paper prints as it was typed."""
    return bool(find_all(OTHER_HTML, markdown))


def _marked_heading(heading: re.Match[str]) -> str:
    marks = "#" if heading["rule"].startswith("=") else "##"
    return f"{marks} {heading['words']}"


def _picture(tag: re.Match[str]) -> str:
    pairs = {name.lower(): "".join(values) for name, *values in ATTRIBUTE.findall(tag[0])}
    if not pairs.get("src"):
        return tag[0]
    sizes = f"width:{pairs.get('width', '')};{pairs.get('style', '')}"
    percent = re.search(r"(?:zoom|width)\s*:\s*(\d+%)", sizes)
    width = f"{{width={percent[1]}}}" if percent else ""
    return f"![{pairs.get('alt', '')}](<{pairs['src']}>){width}"


def _captioned(link: re.Match[str]) -> str:
    """Typora shows no captions, so teams type them centred below the picture."""
    return f"![{link['centred'].strip()}](<{link['source']}>){link['attributes'] or ''}"


def _is_in_row_or_heading(tag: re.Match[str]) -> bool:
    before = tag.string[: tag.start()].rpartition("\n")[2]
    return "|" in before or before.startswith("#")


def _paragraph_break(tag: re.Match[str]) -> str:
    if _is_in_row_or_heading(tag):
        return " " + "\n" * tag[0].count("\n")
    return "\n\n"


def _line_break(tag: re.Match[str]) -> str:
    if _is_in_row_or_heading(tag):
        return tag["line_end"] or " "
    return "  \n"


def _span(tag: re.Match[str]) -> str:
    return f"[{tag['words']}]{{.{SPAN_CLASSES.get(tag['tag'], tag['tag'])}}}"
