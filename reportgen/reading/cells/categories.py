"""Reads a column of categories, and decides which spellings are one category."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from reportgen.errors import quoted, say
from reportgen.portable.text import match_key, same_width
from reportgen.reading.names import fold_all

# A spelling on so few of its category's cells is a slip.
STRAY_SHARE = 0.05
GENOTYPE = re.compile(r"(([a-z])\2[ /]?)+")
# Short as they are, these are words or their initials.
SHORT_WORDS = {"no", "ok", "na", "on", "up", "y", "n", "m", "f", "t"}

Spellings = dict[str, str]


def merged_spellings(
    texts: list[str], counts: Sequence[int], case: str | None, name: str
) -> tuple[Spellings, str | None]:
    """Each spelling that becomes a commoner one; and the question, if letter case is unclear."""
    folded = fold_all(texts)
    if len(set(folded)) == len(texts):
        return {}, None
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for key, text, count in zip(folded, texts, counts, strict=True):
        if text:
            groups[key][text] += int(count)
    verdicts = _verdicts(groups, case)
    spellings: Spellings = {}
    for key, verdict in verdicts.items():
        spellings.update(_respellings(groups[key], merges_case=verdict == "merge"))
    unclear = [key for key, verdict in verdicts.items() if verdict == "unclear"]
    if not unclear:
        return spellings, None
    shown = quoted(groups[unclear[0]])
    return spellings, say(
        f"In “{name}”, are {shown} one category or several? In a study file (reportgen init), "
        f'set case = "merge" or case = "keep" under [columns."{name}"].',
        f"“{name}”中的 {shown} 是同一类还是不同的类？请在研究文件（reportgen init）的 "
        f'[columns."{name}"] 下写 case = "merge"（合并）或 case = "keep"（区分）。',
    )


def _verdicts(groups: dict[str, Counter[str]], case: str | None) -> dict[str, str]:
    """For each group of several spellings: "merge", "keep" or "unclear", as to letter case."""
    verdicts = {}
    for key, spellings in groups.items():
        if len(spellings) > 1:
            verdicts[key] = case or _case_verdict(key, spellings)
    unclear = [key for key, verdict in verdicts.items() if verdict == "unclear"]
    if unclear:
        verdicts.update(dict.fromkeys(unclear, _habit(groups, verdicts)))
    return verdicts


def _respellings(group: Counter[str], merges_case: bool) -> Spellings:
    """The commonest spelling wins. Full-width letters are merged in any case."""
    commonest: dict[str, str] = {}
    spellings = {}
    for text, _ in group.most_common():
        key = "" if merges_case else same_width(text)
        level = commonest.setdefault(key, text)
        if level != text:
            spellings[text] = level
    return spellings


def _habit(groups: dict[str, Counter[str]], verdicts: dict[str, str]) -> str:
    """For short codes. A careless typist changes the case of all of them, and now and then."""
    total = sum(group.total() for group in groups.values())
    n_varying = sum(groups[key].total() for key in verdicts)
    if "keep" in verdicts.values() or len(verdicts) == 1 or n_varying < 0.9 * total:
        return "keep"
    n_usual = sum(max(group.values()) for group in groups.values())
    return "merge" if n_usual > 0.65 * total else "unclear"


def _case_verdict(key: str, spellings: Counter[str]) -> str:
    """Case means nothing in a word, and everything in a genotype."""
    cased: Counter[str] = Counter()
    for text, count in spellings.items():
        cased[same_width(text)] += count
    _, *others = cased.most_common()
    is_genotype = bool(GENOTYPE.fullmatch(key))
    if is_genotype and others and (len(cased) > 2 or any(map(_has_mixed_case, cased))):
        return "keep"
    most_slips = max(STRAY_SHARE * cased.total(), 1)
    if all(count <= most_slips for _, count in others):
        return "merge"
    if is_genotype:
        return "keep"
    is_word = key in SHORT_WORDS or sum(map(str.isalpha, key)) > 2
    return "merge" if is_word else "unclear"


def _has_mixed_case(text: str) -> bool:
    return not (text.isupper() or text.islower())


def spelt_as(texts: list[str], levels: Sequence[str], loosely: bool = False) -> Spellings:
    """Each text that is another spelling of one of these levels. `loosely` takes 1 for 01."""
    keys = _keys(list(levels), loosely)
    repeats = Counter(keys)
    by_key = {key: level for key, level in zip(keys, levels, strict=True) if repeats[key] == 1}
    known = set(levels)
    unknown = [text for text in texts if text and text not in known]
    wanted = _keys(unknown, loosely)
    return {text: by_key[key] for text, key in zip(unknown, wanted, strict=True) if key in by_key}


def _keys(texts: list[str], loosely: bool) -> list[str]:
    if loosely:
        return list(map(match_key, texts))
    return fold_all(texts)
