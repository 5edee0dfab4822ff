"""Puts in the blank lines that pandoc needs before lists and tables, and Typora does not.

pandoc's extension for such lists would also cut a formula at a line that starts with a minus.
"""

import re

from reportgen.kinds.text.links import find_all

ITEM = re.compile(r" {0,3}(?:[-+*]|\d{1,3}[.)])[ \t]+\S")
TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[ \t|:-]+$")


def with_blank_lines(markdown: str) -> str:
    """The Markdown with each list and pipe table parted from the line of text above it."""
    for line in reversed(_block_starts(markdown)):
        markdown = f"{markdown[:line]}\n{markdown[line:]}"
    return markdown


def _block_starts(markdown: str) -> list[int]:
    starts = []
    in_list = False
    for line in find_all(r"^(?=[^\n])", markdown):
        start = line.start()
        text, _, rest = markdown[start:].partition("\n")
        above = markdown[:start].removesuffix("\n").rpartition("\n")[2]
        is_item = ITEM.match(text) is not None
        is_table = "|" in text and TABLE_RULE.match(rest.partition("\n")[0])
        if above.strip() and (is_table or (is_item and not in_list)):
            starts.append(start)
        if is_item:
            in_list = True
        elif not above.strip() and not text[0].isspace():
            in_list = False
    return starts
