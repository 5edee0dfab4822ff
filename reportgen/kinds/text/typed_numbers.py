"""Takes off the numbers that a team typed where the paper puts its own."""

import re

from reportgen.kinds.text.links import HEADING, LINK, find_all, replace_all

NUMERAL = "[一二三四五六七八九十]+"
QUESTION_NUMBER = re.compile(
    rf"^(?:问题\s*(?:{NUMERAL}|\d+)|第(?:{NUMERAL}|\d+)[问题章]|(?i:question|problem|task) \d+)"
    r"(?:\s*[:：、—]\s*|\.?\s+|$)"
)
HEADING_NUMBER = re.compile(
    r"^(?:\d{1,2}(?:\.\d{1,2})+\.?(?![\d.A-Za-z-]|\s*[%倍万亿米秒])|\d{1,2}[.、．](?!\d)"
    rf"|{NUMERAL}、|[(（](?:{NUMERAL}|\d{{1,2}})[)）])\s*(?=\S)"
)
DOTTED_NUMBER = re.compile(r"(?P<parent>\d+(?:\.\d+)*)\.(?P<last>\d+)")
WHOLE_NUMBER = re.compile(r"^(\d{1,2}) +(?=\S)")
EXHIBIT_NUMBER = (
    r"(?:[图表]|(?i:figure|fig\.?|table)) ?\d+(?:[.-]\d+)*(?:[:：.、]\s*|\s+|$|(?=[一-鿿]))"
)
TABLE_CAPTION = rf"^(?P<start>(?:Table)?: *){EXHIBIT_NUMBER}"
# The paper does not number the headings below this level of a chapter.
DEEPEST_NUMBERED = 2


def bare_title(title: str) -> str:
    """A chapter's title without "1." or "Question 1:"."""
    return (
        title
        if _is_quantity(title, set())
        else QUESTION_NUMBER.sub("", HEADING_NUMBER.sub("", title))
    )


def bare_caption(caption: str) -> str:
    """A caption without "Figure 3"."""
    return re.sub(f"^{EXHIBIT_NUMBER}", "", caption)


def without_typed_numbers(markdown: str) -> str:
    """The Markdown without the numbers of its headings and of its own tables' captions."""
    headings = [heading["words"] for heading in find_all(HEADING, markdown)]
    # "3 methods" is a number of a heading only among other numbered headings.
    n_numbered = sum(bool(HEADING_NUMBER.match(it) or WHOLE_NUMBER.match(it)) for it in headings)
    counts_up = n_numbered > 1 and n_numbered == len(headings)

    dotted = {found[0] for found in map(DOTTED_NUMBER.match, headings) if found}

    def bare(heading: re.Match[str]) -> str:
        if len(heading["marks"]) > DEEPEST_NUMBERED or _is_quantity(heading["words"], dotted):
            return heading[0]
        words = HEADING_NUMBER.sub("", heading["words"])
        if counts_up and words == heading["words"]:
            words = WHOLE_NUMBER.sub("", words)
        return f"{heading['marks']} {words}"

    markdown = replace_all(HEADING, markdown, bare)
    return replace_all(TABLE_CAPTION, markdown, lambda caption: caption["start"])


def _is_quantity(heading: str, dotted: set[str]) -> bool:
    """As in "2.5 tonnes": a heading's number would be a first, or have a neighbour."""
    number = DOTTED_NUMBER.match(heading)
    if number is None:
        return False
    last = int(number["last"])
    neighbours = {f"{number['parent']}.{last + step}" for step in (-1, 1)}
    return last != 1 and not dotted & {*neighbours, f"{number[0]}.1"}


def has_numbered_captions(markdown: str) -> bool:
    """Whether the team has numbered a picture or a table itself."""
    captions = [link["caption"] for link in find_all(LINK, markdown) if link["shown"]]
    return captions != list(map(bare_caption, captions)) or bool(find_all(TABLE_CAPTION, markdown))
