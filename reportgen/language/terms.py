"""A language's terms.toml: captions, labels and the names of models, metrics and parameters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from reportgen.errors import choose
from reportgen.language.fonts import CJK, needs_no_space
from reportgen.language.numbers import Numbers
from reportgen.results.record import Text, Value


def capital(text: str) -> str:
    """The text with its first letter as a capital, and the rest as it is."""
    return type(text)(str(text)[:1].upper() + str(text)[1:])


@dataclass(frozen=True)
class Terms:
    """One language's entries, and the phrases that need nothing else."""

    language: str
    values: dict[str, Any]
    numbers: Numbers
    capitals: bool = field(default=False, kw_only=True)
    """In tables and figures, the names of models, metrics and parameters start with a capital."""

    def _cased(self, text: str) -> str:
        return capital(text) if self.capitals else text

    def term(self, path: str, /, **fields: object) -> str:
        """An entry of terms.toml, such as `term("labels.train")`, with its {fields} filled."""
        entry: Any = self.values
        for key in path.split("."):
            entry = entry[choose(key, entry, f"term in {self.language}/terms.toml:", "术语")]
        # Not str.format, which would let a terms file reach into Python objects.
        pieces = re.split(r"(\{\w+\})", entry)
        for position in range(1, len(pieces), 2):
            placeholder = pieces[position]
            pieces[position] = str(fields.get(placeholder.strip("{}"), placeholder))
        return self.joined(*pieces)

    def joined(self, *pieces: str) -> str:
        """In Chinese, a space where two pieces meet stays only beside Latin text."""
        text = ""
        for piece in pieces:
            before = text.rstrip(" ")
            after = piece.lstrip(" ")
            if self.values["chinese"] and needs_no_space(before[-1:], after[:1]):
                text = before + after
            else:
                text += piece
        return text

    def own(self, text: Text | None) -> str | None:
        """The team's wording for this language, if it gave one."""
        return text.get(self.language) if isinstance(text, dict) else text

    def listing(self, items: Iterable[object], joint: str = "and") -> str:
        """Items as a phrase: `a, b and c`. The joint may also be "or"."""
        texts = [str(item) for item in items]
        if len(texts) < 2:
            return texts[0] if texts else ""
        firsts = self.term("words.comma").join(texts[:-1])
        return self.joined(firsts, self.term(f"words.{joint}"), texts[-1])

    def quote(self, text: object) -> str:
        """Text in quotation marks."""
        return self.term("words.quoted", text=text)

    def readable(self, text: str | None) -> bool:
        """Whether a sheet's or a file's name can be shown: an English paper must have no Chinese."""
        return bool(text and (self.values["chinese"] or not CJK.search(text)))

    def parameter(self, name: str) -> str:
        """A parameter's name in words."""
        known = self.values["parameters"].get(name)
        return self._cased(known[0]) if known else name

    def setting(self, value: Value) -> str:
        """A parameter's value in words: `None` reads "unlimited"."""
        if isinstance(value, int | float) and not isinstance(value, bool):
            return self.numbers.exact(value)
        return self.values["settings"].get(str(value), str(value))
