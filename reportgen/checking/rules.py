"""The format rules. Each yields a sentence per breach; reminders are not breaches."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from reportgen.checking.pages import Mark, Page, Pdf
from reportgen.errors import say
from reportgen.language.fonts import CJK

Rules = dict[str, Any]
PAPER_SIZES = {"A4": (210, 297), "Letter": (215.9, 279.4)}
# Glyphs overhang their line, and typesetters round.
SLACK_MM, SLACK_POINTS = 1.0, 0.15
ABSTRACT = re.compile(r"摘\s*要|summary|abstract", re.IGNORECASE)
KEYWORDS = re.compile(r"关\s*键\s*[词字]|key\s?words", re.IGNORECASE)
CONTENTS = re.compile(r"^\s*(目\s*录|(table of )?contents)\s*$", re.IGNORECASE | re.MULTILINE)
APPENDIX = re.compile(
    r"^\s*([一二三四五六七八九十]+、|\d+\s)?\s*(附\s*录|Appendi(x|ces))[^\n。.]{0,30}$",
    re.MULTILINE,
)
FIRST_HEADING = re.compile(r"^\s*(一\s*[、.．]|1[.、\s]\s*[^\d\s])", re.MULTILINE)
AI_STATEMENT = re.compile(r"AI\s*工具|人工智能工具|use of (generative )?AI|AI use", re.IGNORECASE)
AI_REPORT = re.compile(r"^\s*Report on (the )?Use of AI", re.IGNORECASE | re.MULTILINE)


def _on(pages: Iterable[Page]) -> str:
    numbers = [str(page.number) for page in pages]
    shown = ", ".join(numbers[:8]) + (" …" if len(numbers) > 8 else "")
    return say(f"page {shown}", f"第 {shown} 页") if numbers else ""


def _first(pdf: Pdf, pattern: re.Pattern[str], start: int = 0) -> int | None:
    return next((page.number for page in pdf.pages[start:] if pattern.search(page.text)), None)


def _line(page: Page, side: str) -> str:
    return "".join(mark.text for mark in sorted(page.edge_line(side), key=lambda mark: mark.left))


def size(pdf: Pdf, rules: Rules) -> Iterator[str]:
    if 0 < (most := rules["most_megabytes"]) < pdf.megabytes:
        yield say(
            f"The file has {pdf.megabytes:.1f} MB; the limit is {most}.",
            f"文件为 {pdf.megabytes:.1f} MB，上限为 {most} MB。",
        )
    allowed = [PAPER_SIZES[name] for name in rules["paper_sizes"]]
    sides = {page.number: sorted((page.width, page.height)) for page in pdf.pages}
    wrong = [
        p
        for p in pdf.pages
        if not any(
            abs(sides[p.number][0] - w) + abs(sides[p.number][1] - h) < 3 for w, h in allowed
        )
    ]
    if allowed and wrong:
        names = " / ".join(rules["paper_sizes"])
        yield say(
            f"The paper size is not {names} on {_on(wrong)}.", f"{_on(wrong)}的纸张不是 {names}。"
        )


def length(pdf: Pdf, rules: Rules) -> Iterator[str]:
    # MCM does not count the report on AI use.
    counted = (_first(pdf, AI_REPORT, rules["most_pages"]) or len(pdf.pages) + 1) - 1
    if 0 < (most := rules["most_pages"]) < counted:
        yield say(
            f"There are {counted} pages; the limit is {most}.",
            f"共 {counted} 页，上限为 {most} 页。",
        )
    end = _first(pdf, APPENDIX, 2)
    starts_page = end is not None and APPENDIX.match(pdf.pages[end - 1].text)
    body = (end or len(pdf.pages)) - bool(starts_page) - 1
    if 0 < (most := rules["most_body_pages"]) < body:
        yield say(
            f"The body has {body} pages; the limit is {most}. Try --length brief.",
            f"正文 {body} 页，上限为 {most} 页。可试用 --length brief。",
        )


def margins(pdf: Pdf, rules: Rules) -> Iterator[str]:
    least = rules["least_margin"]

    def intrudes(page: Page, mark: Mark) -> bool:
        room = min(mark.left, mark.top, page.width - mark.right, page.height - mark.bottom)
        return room < least - SLACK_MM and (not mark.text or bool(mark.text.strip()))

    def body(page: Page) -> list[Mark]:
        running = [
            mark
            for side in ("head", "foot")
            if len(_line(page, side)) <= 20
            for mark in page.edge_line(side)
        ]
        return [mark for mark in page.marks if mark not in running]

    if least and (
        wrong := [page for page in pdf.pages if any(intrudes(page, mark) for mark in body(page))]
    ):
        yield say(
            f"A margin is under {least} mm on {_on(wrong)}.",
            f"{_on(wrong)}的页边距小于 {least} mm。",
        )


def first_page(pdf: Pdf, rules: Rules) -> Iterator[str]:
    most = rules["most_abstract_pages"]
    if not most:
        return
    start, end = _first(pdf, ABSTRACT), _first(pdf, KEYWORDS)
    if start is None or start > most:
        yield say("The first page is not the abstract or summary sheet.", "第一页不是摘要页。")
    elif end is None and rules["page_numbers"] == "foot":
        yield say("The abstract has no keywords.", "摘要页没有关键词。")
    elif end is not None and end - start >= most:
        yield say(
            f"The abstract runs to page {end}; it may take {most}.",
            f"摘要延续到第 {end} 页，至多 {most} 页。",
        )
    elif end is not None and FIRST_HEADING.search(KEYWORDS.split(pdf.pages[end - 1].text, 1)[-1]):
        yield say("The body starts on the abstract's page.", "正文应在摘要页之后另起一页。")


def contents(pdf: Pdf, rules: Rules) -> Iterator[str]:
    if rules["no_contents"] and (
        found := _on(page for page in pdf.pages if CONTENTS.search(page.text))
    ):
        yield say(
            f"There is a table of contents on {found}; none is allowed.",
            f"{found}有目录，按规定不能有目录。",
        )


def running_text(pdf: Pdf, rules: Rules) -> Iterator[str]:
    side = rules["page_numbers"]
    # Where a cover page is allowed, the numbers may start after it.
    skipped = (_first(pdf, ABSTRACT) or 1) - 1 if rules["most_abstract_pages"] > 1 else 0
    pages = pdf.pages[
        skipped + (side == "head") : (_first(pdf, AI_REPORT) or len(pdf.pages) + 1) - 1
    ]
    if side and (
        wrong := _on(page for page in pages if not _is_numbered(page, side, page.number - skipped))
    ):
        place = (
            say("at the top", "页眉")
            if side == "head"
            else say("centred at the foot", "页脚居中处")
        )
        yield say(
            f"The page number is not {place}, counting from 1, on {wrong}.",
            f"{wrong}的{place}没有从 1 起编的页码。",
        )
    if rules["no_header"] and (wrong := _on(page for page in pdf.pages if page.edge_line("head"))):
        yield say(
            f"There is a header on {wrong}; none is allowed.", f"{wrong}有页眉，按规定不能有页眉。"
        )


def _is_numbered(page: Page, side: str, number: int) -> bool:
    marks = page.edge_line(side)
    centre = (min(m.left for m in marks) + max(m.right for m in marks)) / 2 if marks else 0
    return str(number) in re.findall(r"\d+", _line(page, side)) and (
        side == "head" or abs(centre - page.width / 2) < 12
    )


def identity(pdf: Pdf, rules: Rules) -> Iterator[str]:
    if rules["anonymous"] and (author := pdf.metadata.get("Author", "").strip()):
        yield say(
            f"The file's properties name an author: “{author}”.", f"文件属性中含有作者“{author}”。"
        )


def language(pdf: Pdf, rules: Rules) -> Iterator[str]:
    if rules["english_only"] and (
        wrong := _on(page for page in pdf.pages if CJK.search(page.text))
    ):
        yield say(f"There is Chinese text on {wrong}.", f"{wrong}含有中文。")
    sizes: Counter[float] = sum((page.sizes for page in pdf.pages), Counter())
    if sizes and (usual := sizes.most_common(1)[0][0]) < rules["least_font_size"] - SLACK_POINTS:
        least = rules["least_font_size"]
        yield say(
            f"Most text is {usual} pt; at least {least} is required.",
            f"正文字号为 {usual} 磅，应不小于 {least} 磅。",
        )


def breaches(pdf: Pdf, rules: Rules) -> list[str]:
    checks = (size, length, margins, first_page, contents, running_text, identity, language)
    return [breach for check in checks for breach in check(pdf, rules)]


def reminders(pdf: Pdf, rules: Rules) -> Iterator[str]:
    if rules["page_numbers"] == "head" and not re.search(r"\d{5,}", _line(pdf.pages[-1], "head")):
        yield say(
            "The page header has no team number yet (--team).", "页眉中还没有队号（--team）。"
        )
    if rules["ai_statement"] and _first(pdf, AI_STATEMENT) is None:
        yield say("No statement on AI use was found.", "未找到 AI 工具使用声明。")
    if edition := rules["edition"]:
        yield say(
            f"These are the rules of {edition}; compare them with this year's notice.",
            f"以上依据 {edition} 的规定，请对照当年的通知。",
        )
