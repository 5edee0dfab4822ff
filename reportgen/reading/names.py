"""Matches the names that users type against the names in their files."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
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
    if not texts:
        return []
    return fold("\n".join(texts)).split("\n")


def name_key(name: str) -> str:
    """The form in which names are compared: without letter case, width or spaces."""
    return "".join(fold(name).split())


def words_of(name: str) -> list[str]:
    """In lower case. `SalePrice` and `sale_price` have two; each Chinese character is one."""
    return [word.casefold() for word in WORD.findall(CAMEL_JOINT.sub(" ", same_width(name)))]


def last_word_of(name: str) -> str:
    """The word that says what a column holds, as in `zip_code`; "" if the name has no words."""
    words = words_of(name)
    return words[-1] if words else ""


def matches(wanted: str, names: Iterable[str]) -> list[str]:
    """The names equal to `wanted`; else equal but for case and spaces; else holding its words."""
    known = list(names)
    if wanted in known:
        return [name for name in known if name == wanted]
    key = name_key(wanted)
    equal = [name for name in known if name_key(name) == key]
    if equal or not key:
        return equal
    return [name for name in known if key in name_key(name) and _holds_words(name, wanted)]


def _holds_words(name: str, wanted: str) -> bool:
    """`id` is a word of `user_id`, and not of `humidity`."""
    # Typed in one case, `saleprice` has lost the joint that `SalePrice` shows.
    joined = "".join(words_of(wanted))
    words = words_of(name)
    edges = set(accumulate(map(len, words), initial=0))
    text = "".join(words)
    return any(text.startswith(joined, start) and start + len(joined) in edges for start in edges)


def find_column(wanted: str, names: Iterable[str]) -> str:
    """The one column that the user means; refuses if none or several match."""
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


def fits_pattern(name: str, pattern: str) -> bool:
    """Whether a pattern with * or ? matches the name. Any other text is no pattern."""
    key = name_key(pattern)
    is_pattern = "*" in key or "?" in key
    return is_pattern and fnmatchcase(name_key(name), key.replace("[", "[[]"))


def split_at_commas(text: str) -> list[str]:
    """The names in a list such as `a, b`, which may be written with Chinese commas."""
    return [name.strip() for name in text.replace("，", ",").split(",")]


def pick_columns(wanted: Iterable[str], names: Iterable[str]) -> list[str]:
    """The columns that a setting lists, by name, as `a,b`, as a pattern, or as `first:last`."""
    known = list(names)
    picked = []
    for text in wanted:
        # A column may have a comma, a star or a colon in its very name.
        for entry in [text.strip()] if matches(text, known) else split_at_commas(text):
            picked += _picked_by(entry, known)
    return list(dict.fromkeys(picked))


def _picked_by(entry: str, known: list[str]) -> list[str]:
    if any(name_key(name) == name_key(entry) for name in known):
        return [find_column(entry, known)]
    fitting = [name for name in known if fits_pattern(name, entry)]
    if fitting:
        return fitting
    ends = same_width(entry).split(":")
    if len(ends) == 2 and all(ends) and not matches(entry, known):
        first, last = sorted(known.index(find_column(end.strip(), known)) for end in ends)
        return known[first : last + 1]
    return [find_column(entry, known)]


def find_level(wanted: str, levels: Iterable[str], column: str) -> str:
    """The column's own spelling of a value that the user typed; refuses if it has none."""
    known = list(levels)
    if wanted in known:
        return wanted
    key = name_key(wanted.removesuffix(".0"))
    for level in known:
        if name_key(level) == key:
            return level
    hint = nearest(wanted, known)
    raise refusal(
        f"“{column}” has no value “{wanted}”. {hint}", f"“{column}”中没有取值“{wanted}”。{hint}"
    )


def column_letter(position: int) -> str:
    """As a spreadsheet heads its columns: 0 is A, and 26 is AA."""
    before, last = divmod(position, 26)
    letter = chr(ord("A") + last)
    if before:
        return column_letter(before - 1) + letter
    return letter


def column_position(letters: str) -> int:
    """The reverse of `column_letter`."""
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def name_or_letter(name: str, position: int) -> str:
    """A column without a name is called by its letter, such as (C)."""
    return name or f"({column_letter(position)})"


def numbered_apart(names: Iterable[str]) -> list[str]:
    """The names, with a number after each repeat."""
    unique: dict[str, None] = {}
    for name in names:
        candidate = name
        count = 1
        while candidate in unique:
            count += 1
            candidate = f"{name} ({count})"
        unique[candidate] = None
    return list(unique)


def natural_key(text: str) -> tuple[float, list[tuple[int, str]]]:
    """Sorts numbers by value, and "A2" before "A10"."""
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return float(text), []
    parts = []
    for part in re.split(r"(\d+)", text):
        n_digits = len(part) if part.isdigit() else 0
        parts.append((n_digits, part))
    return float("inf"), parts
