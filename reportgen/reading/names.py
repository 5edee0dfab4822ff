"""Matches the names that users type against the names in their files."""

import re
from collections.abc import Iterable
from itertools import accumulate
from typing import cast

from reportgen.errors import nearest, quoted, refusal
from reportgen.portable.text import fold, same_width, tidy

WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def tidy_all(cells: list[object]) -> list[str]:
    """`tidy` on each cell, with "" for NaN. One look at all of them shows that most need nothing."""
    if set(map(type, cells)) == {str}:
        texts = cast(list[str], cells)
        joined = "|".join(["", *texts, ""])
        if joined.isprintable() and not any(gap in joined for gap in ("  ", "| ", " |")):
            return texts
    return ["" if cell != cell else tidy(cell) for cell in cells]


def fold_all(texts: list[str]) -> list[str]:
    """`fold` on each of these tidy texts, in one call."""
    return fold("\n".join(texts)).split("\n") if texts else []


def name_key(name: str) -> str:
    return "".join(fold(name).split())


def words_of(name: str) -> list[str]:
    """In lower case. `SalePrice` and `sale_price` have two; each Chinese character is one."""
    return [word.casefold() for word in WORD.findall(CAMEL_JOINT.sub(" ", same_width(name)))]


def matches(wanted: str, names: Iterable[str]) -> list[str]:
    """The names equal to `wanted`; else equal but for case and spaces; else holding its words."""
    known, key = list(names), name_key(wanted)
    return (
        [name for name in known if name == wanted]
        or [name for name in known if name_key(name) == key]
        or [name for name in known if key and key in name_key(name) and _holds_words(name, wanted)]
    )


def _holds_words(name: str, wanted: str) -> bool:
    """`id` is a word of `user_id`, and not of `humidity`."""
    # Typed in one case, `saleprice` has lost the joint that `SalePrice` shows.
    joined = "".join(words_of(wanted))
    edges = set(accumulate(map(len, words_of(name)), initial=0))
    text = "".join(words_of(name))
    return any(text.startswith(joined, at) and at + len(joined) in edges for at in edges)


def find_column(wanted: str, names: Iterable[str]) -> str:
    known = list(names)
    found = matches(wanted, known)
    if len(found) == 1:
        return found[0]
    if found:
        raise refusal(
            f"“{wanted}” fits several columns: {quoted(found)}. Give more of the name.",
            f"“{wanted}”对应多个列：{quoted(found)}。请写出更完整的列名。",
        )
    hint = nearest(wanted, known)
    raise refusal(f"There is no column “{wanted}”. {hint}", f"没有名为“{wanted}”的列。{hint}")


def find_level(wanted: str, levels: Iterable[str], column: str) -> str:
    known = list(levels)
    found = [level for level in known if level == wanted] or [
        level for level in known if name_key(level) == name_key(wanted.removesuffix(".0"))
    ]
    if not found:
        hint = nearest(wanted, known)
        raise refusal(
            f"“{column}” has no value “{wanted}”. {hint}", f"“{column}”中没有取值“{wanted}”。{hint}"
        )
    return found[0]


def column_letter(position: int) -> str:
    before, last = divmod(position, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def numbered_apart(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat."""
    unique: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in unique:
            count += 1
            candidate = f"{name} ({count})"
        unique[candidate] = None
    return list(unique)


def natural_key(text: str) -> tuple[float, list[tuple[int, str]]]:
    """Sorts numbers by value, and "A2" before "A10"."""
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return float(text), []
    parts = re.split(r"(\d+)", text)
    return float("inf"), [(len(part) if part.isdigit() else 0, part) for part in parts]


def column_position(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters))) - 1
