"""The format rules. Each yields a sentence per breach; reminders are not breaches."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from reportgen.checking import landmarks
from reportgen.checking.landmarks import first_page_with
from reportgen.checking.pages import Page, Pdf
from reportgen.errors import say
from reportgen.language.fonts import CJK

# A style's `rules`. A limit of 0 means that there is none.
FormatRules = dict[str, Any]
PAPER_SIZES = {"A4": (210, 297), "Letter": (215.9, 279.4)}
# Glyphs overhang their line, and typesetters round.
SLACK_MM = 1.0
SLACK_POINTS = 0.15
PAPER_SLACK_MM = 3
CENTRE_SLACK_MM = 12
# A longer line at the top or the bottom of a page belongs to the body.
MOST_RUNNING_CHARACTERS = 20
MOST_LISTED_PAGES = 8
TEAM_NUMBER = re.compile(r"\d{5,}")


def breaches(pdf: Pdf, rules: FormatRules) -> list[str]:
    """A sentence for each rule that the paper breaks."""
    checks = (
        _file_size,
        _paper_size,
        _length,
        _margins,
        _abstract,
        _contents,
        _page_numbers,
        _header,
        _identity,
        _language,
        _font_size,
    )
    found: list[str] = []
    for check in checks:
        found += check(pdf, rules)
    return found


def reminders(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    """What the team should still look at before handing the paper in."""
    if rules["page_numbers"] == "head" and not TEAM_NUMBER.search(pdf.pages[-1].edge_text("head")):
        yield say(
            "The page header has no team number yet (--team).", "页眉中还没有队号（--team）。"
        )
    if rules["ai_statement"] and first_page_with(pdf, landmarks.AI_STATEMENT) is None:
        yield say("No statement on AI use was found.", "未找到 AI 工具使用声明。")
    edition = rules["edition"]
    if edition:
        yield say(
            f"These are the rules of {edition}; compare them with this year's notice.",
            f"以上依据 {edition} 的规定，请对照当年的通知。",
        )


def _listed(pages: list[Page]) -> str:
    shown = ", ".join(str(page.number) for page in pages[:MOST_LISTED_PAGES])
    if len(pages) > MOST_LISTED_PAGES:
        shown += " …"
    return say(f"page {shown}", f"第 {shown} 页")


def _file_size(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    most = rules["most_megabytes"]
    if 0 < most < pdf.megabytes:
        yield say(
            f"The file has {pdf.megabytes:.1f} MB; the limit is {most}.",
            f"文件为 {pdf.megabytes:.1f} MB，上限为 {most} MB。",
        )


def _paper_size(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    allowed = [PAPER_SIZES[name] for name in rules["paper_sizes"]]
    wrong = [page for page in pdf.pages if not _has_size_among(page, allowed)]
    if allowed and wrong:
        names = " / ".join(rules["paper_sizes"])
        where = _listed(wrong)
        yield say(f"The paper size is not {names} on {where}.", f"{where}的纸张不是 {names}。")


def _has_size_among(page: Page, sizes: list[tuple[float, float]]) -> bool:
    short, long = sorted((page.width, page.height))
    return any(abs(short - width) + abs(long - height) < PAPER_SLACK_MM for width, height in sizes)


def _length(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    advice = say(
        " Render with a lower --pages, leave out sections, or cut your own text.",
        "可用更小的 --pages 重新生成、去掉部分章节，或删减自写的文字。",
    )
    most = rules["most_pages"]
    # MCM does not count the report on AI use.
    counted = landmarks.count_pages_before_ai_report(pdf, skipped=most)
    if 0 < most < counted:
        yield say(
            f"There are {counted} pages; the limit is {most}." + advice,
            f"共 {counted} 页，上限为 {most} 页。" + advice,
        )
    most = rules["most_body_pages"]
    body = landmarks.count_body_pages(pdf)
    if 0 < most < body:
        yield say(
            f"The body has {body} pages; the limit is {most}." + advice,
            f"正文 {body} 页，上限为 {most} 页。" + advice,
        )


def _margins(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    least = rules["least_margin"]
    if not least:
        return
    wrong = [page for page in pdf.pages if _prints_in_margin(page, least)]
    if wrong:
        where = _listed(wrong)
        yield say(f"A margin is under {least} mm on {where}.", f"{where}的页边距小于 {least} mm。")


def _prints_in_margin(page: Page, margin: float) -> bool:
    """Whether anything but a short header or footer lies that near to an edge."""
    running = []
    for side in ("head", "foot"):
        if len(page.edge_text(side)) <= MOST_RUNNING_CHARACTERS:
            running += page.edge_line(side)
    for mark in page.marks:
        if mark in running or mark.text.isspace():
            continue
        room = min(mark.left, mark.top, page.width - mark.right, page.height - mark.bottom)
        if room < margin - SLACK_MM:
            return True
    return False


def _abstract(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    most = rules["most_abstract_pages"]
    if not most:
        return
    start = first_page_with(pdf, landmarks.ABSTRACT)
    end = first_page_with(pdf, landmarks.KEYWORDS)
    if start is None or start > most:
        yield say("The first page is not the abstract or summary sheet.", "第一页不是摘要页。")
    elif end is None:
        if rules["page_numbers"] == "foot":
            yield say("The abstract has no keywords.", "摘要页没有关键词。")
    elif end - start >= most:
        yield say(
            f"The abstract runs to page {end}; it may take {most}.",
            f"摘要延续到第 {end} 页，至多 {most} 页。",
        )
    elif _has_heading_after_keywords(pdf.pages[end - 1]):
        yield say("The body starts on the abstract's page.", "正文应在摘要页之后另起一页。")


def _has_heading_after_keywords(page: Page) -> bool:
    rest = landmarks.KEYWORDS.split(page.text, 1)[-1]
    return bool(landmarks.FIRST_HEADING.search(rest))


def _contents(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    if not rules["no_contents"]:
        return
    wrong = [page for page in pdf.pages if landmarks.CONTENTS.search(page.text)]
    if wrong:
        where = _listed(wrong)
        yield say(
            f"There is a table of contents on {where}; none is allowed.",
            f"{where}有目录，按规定不能有目录。",
        )


def _page_numbers(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    side = rules["page_numbers"]
    if not side:
        return
    # Where a cover page is allowed, the numbers may start after it.
    n_covers = 0
    if rules["most_abstract_pages"] > 1:
        n_covers = (first_page_with(pdf, landmarks.ABSTRACT) or 1) - 1
    pages = pdf.pages[n_covers : landmarks.count_pages_before_ai_report(pdf)]
    place = say("centred at the foot", "页脚居中处")
    if side == "head":
        pages = pages[1:]  # The summary sheet needs no header.
        place = say("at the top", "页眉")
    wrong = [page for page in pages if not _is_numbered(page, side, page.number - n_covers)]
    if wrong:
        where = _listed(wrong)
        yield say(
            f"The page number is not {place}, counting from 1, on {where}.",
            f"{where}的{place}没有从 1 起编的页码。",
        )


def _is_numbered(page: Page, side: str, number: int) -> bool:
    if str(number) not in re.findall(r"\d+", page.edge_text(side)):
        return False
    if side == "head":
        return True
    marks = page.edge_line(side)
    left = min(mark.left for mark in marks)
    right = max(mark.right for mark in marks)
    return abs((left + right) / 2 - page.width / 2) < CENTRE_SLACK_MM


def _header(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    if not rules["no_header"]:
        return
    wrong = [page for page in pdf.pages if page.edge_line("head")]
    if wrong:
        where = _listed(wrong)
        yield say(
            f"There is a header on {where}; none is allowed.", f"{where}有页眉，按规定不能有页眉。"
        )


def _identity(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    author = pdf.metadata.get("Author", "").strip()
    if rules["anonymous"] and author:
        yield say(
            f"The file's properties name an author: “{author}”.", f"文件属性中含有作者“{author}”。"
        )


def _language(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    if not rules["english_only"]:
        return
    wrong = [page for page in pdf.pages if CJK.search(page.text)]
    if wrong:
        where = _listed(wrong)
        yield say(f"There is Chinese text on {where}.", f"{where}含有中文。")


def _font_size(pdf: Pdf, rules: FormatRules) -> Iterator[str]:
    sizes: Counter[float] = Counter()
    for page in pdf.pages:
        sizes += page.sizes
    if not sizes:
        return
    usual, _ = sizes.most_common(1)[0]
    least = rules["least_font_size"]
    if usual < least - SLACK_POINTS:
        yield say(
            f"Most text is {usual} pt; at least {least} is required.",
            f"正文字号为 {usual} 磅，应不小于 {least} 磅。",
        )
