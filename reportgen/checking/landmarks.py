"""Finds the parts of a paper by their headings, in either language."""

import re

from reportgen.checking.pages import Pdf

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


def first_page_with(pdf: Pdf, pattern: re.Pattern[str], skipped: int = 0) -> int | None:
    """The number of the first page, after those skipped, that holds the pattern."""
    for page in pdf.pages[skipped:]:
        if pattern.search(page.text):
            return page.number
    return None


def count_pages_before_ai_report(pdf: Pdf, skipped: int = 0) -> int:
    """All pages but MCM's report on AI use, which is sought after those skipped."""
    start = first_page_with(pdf, AI_REPORT, skipped)
    if start is None:
        return len(pdf.pages)
    return start - 1


def count_body_pages(pdf: Pdf) -> int:
    """The pages between the abstract's and the appendix."""
    # The first two pages may list the appendix among the contents.
    appendix = first_page_with(pdf, APPENDIX, skipped=2)
    if appendix is None:
        last = len(pdf.pages)
    elif APPENDIX.match(pdf.pages[appendix - 1].text):
        last = appendix - 1
    else:
        last = appendix
    return last - 1
