"""A cell's text, in the forms in which it is shown and compared."""

import re
import unicodedata

INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")


def tidy(cell: object) -> str:
    """A cell as one line of text. Spreadsheets store the whole number 1 as 1.0."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(INVISIBLE.sub("", str(cell)).split())


def same_width(text: str) -> str:
    """Full-width letters and digits as ordinary ones."""
    return unicodedata.normalize("NFKC", text)


def fold(text: str) -> str:
    """Text without its letter case and character width."""
    return same_width(text).casefold()


def match_key(text: str) -> str:
    """For keys and categories from another file, where Excel may have turned 01 into 1."""
    return re.sub(r"^0+(?=\d)", "", fold(text))
