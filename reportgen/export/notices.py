"""What a render tells the team about the paper's length and its own text."""

from pathlib import Path

from reportgen.document.draft import Draft
from reportgen.document.stale_numbers import NumberCheck, StaleNumber
from reportgen.errors import say

MOST_SHOWN_NUMBERS = 20


def draft_notices(draft: Draft, numbers: NumberCheck, text_folder: Path) -> list[str]:
    """The checklist has the stale numbers in full."""
    stale = numbers.stale
    notices = [_stale_notice(number, text_folder) for number in stale[:MOST_SHOWN_NUMBERS]]
    if len(stale) > MOST_SHOWN_NUMBERS:
        notices.append(
            say(
                f"checklist.md lists all {len(stale)} numbers that are out of date.",
                f"共有 {len(stale)} 个数字已过时，详见 checklist.md。",
            )
        )
    for file in numbers.news:
        notices.append(
            say(
                f"The results now say other things than when you wrote {text_folder / file}. checklist.md lists them.",
                f"写下 {text_folder / file} 之后，该节的结论已有变化，详见 checklist.md。",
            )
        )
    for key in draft.lost_keys:
        notices.append(
            say(
                f"Your text in {text_folder} names {key}, which this paper does not have. "
                "A reference to it is printed as ??.",
                f"{text_folder} 中的文字提到了 {key}，但论文中没有它，对它的引用印为 ??。",
            )
        )
    language = draft.document.edition.language
    cut = draft.shortening
    if 0 < cut.most_pages < cut.pages:
        notices.append(
            say(
                f"The {language} paper takes about {cut.pages} pages, and was meant to take {cut.most_pages}. "
                "Test it with `reportgen check`; --sections leaves out whole sections.",
                f"{language} 论文约 {cut.pages} 页，超过了目标 {cut.most_pages} 页。"
                "请用 reportgen check 检查；可用 --sections 去掉整节。",
            )
        )
    if not cut.abstract_fits:
        notices.append(
            say(
                f"The {language} abstract may not fit its page. `reportgen rewrite` lets you shorten it.",
                f"{language} 摘要可能超出摘要页，可用 reportgen rewrite 改写。",
            )
        )
    return notices


def _stale_notice(number: StaleNumber, text_folder: Path) -> str:
    path = text_folder / number.file
    start = say(
        f"{path}, line {number.line}: {number.old}", f"{path} 第 {number.line} 行：{number.old}"
    )
    if number.new is None:
        return (
            start
            + say(" came from words that the paper no longer has: ", " 的出处已不在论文中：")
            + number.statement
        )
    if number.is_doubtful:
        now = say(
            f" may now be {number.new}, if it means: ",
            f" 可能已变为 {number.new}，请核对是否指：",
        )
    else:
        now = say(f" is now {number.new}, in: ", f" 现为 {number.new}，见：")
    return start + now + number.statement
