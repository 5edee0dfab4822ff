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
    verdicts = {key: case or _case_verdict(key, own) for key, own in groups.items() if len(own) > 1}
    if "unclear" in verdicts.values():
        habit = _habit(groups, verdicts)
        verdicts = {key: habit if own == "unclear" else own for key, own in verdicts.items()}
    spellings: Spellings = {}
    for key, verdict in verdicts.items():
        usual: dict[str, str] = {}
        for text, _ in groups[key].most_common():
            level = usual.setdefault(key if verdict == "merge" else same_width(text), text)
            if level != text:
                spellings[text] = level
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


def _habit(groups: dict[str, Counter[str]], verdicts: dict[str, str]) -> str:
    """For short codes. A careless typist changes the case of all of them, and now and then."""
    total = sum(own.total() for own in groups.values())
    n_varying = sum(groups[key].total() for key in verdicts)
    if "keep" in verdicts.values() or len(verdicts) == 1 or n_varying < 0.9 * total:
        return "keep"
    n_usual = sum(max(own.values()) for own in groups.values())
    return "merge" if n_usual > 0.65 * total else "unclear"


def _case_verdict(key: str, spellings: Counter[str]) -> str:
    """Case means nothing in a word, and everything in a genotype."""
    cased: Counter[str] = Counter()
    for text, count in spellings.items():
        cased[same_width(text)] += count
    _, *others = cased.most_common()
    is_genotype = bool(GENOTYPE.fullmatch(key))
    if (
        is_genotype
        and (len(cased) > 2 or any(not (own.isupper() or own.islower()) for own in cased))
        and others
    ):
        return "keep"
    if all(count <= max(STRAY_SHARE * cased.total(), 1) for _, count in others):
        return "merge"
    if is_genotype:
        return "keep"
    is_word = key in SHORT_WORDS or sum(letter.isalpha() for letter in key) > 2
    return "merge" if is_word else "unclear"


def spelt_as(texts: list[str], levels: Sequence[str], loosely: bool = False) -> Spellings:
    """Each text that is another spelling of one of these levels. `loosely` takes 1 for 01."""
    keys = [match_key(level) for level in levels] if loosely else fold_all(list(levels))
    repeats = Counter(keys)
    by_key = {key: level for key, level in zip(keys, levels, strict=True) if repeats[key] == 1}
    known = set(levels)
    unknown = [text for text in texts if text and text not in known]
    wanted = map(match_key, unknown) if loosely else fold_all(unknown)
    return {text: by_key[key] for text, key in zip(unknown, wanted, strict=True) if key in by_key}
