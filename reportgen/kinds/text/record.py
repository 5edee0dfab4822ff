"""A team's own chapter in results.json. It is stored whole, so that rendering needs no file."""

from typing import Literal

from pydantic import field_validator

from reportgen.file_names import checked_relative
from reportgen.results.answer import Answer
from reportgen.results.record import Record, Text


class Chapter(Record):
    """The team's text in one language."""

    title: str | None = None
    """The heading that stood above all of the text."""
    markdown: str
    """Without that heading. Its pictures and tables are named by their keys in the answer."""


class TextAnswer(Answer):
    """A chapter that the team wrote."""

    WARNINGS = ("no_abstract", "typed_numbers", "html_as_text")

    kind: Literal["text"] = "text"
    chapters: dict[str, Chapter]
    """By language; "" stands for every language."""
    abstract: Text | None = None
    pictures: dict[str, str] = {}
    """Each PNG or JPEG file, in Base64."""
    tables: dict[str, list[list[str]]] = {}
    """The cells of each CSV file, as typed."""
    code: dict[str, str] = {}
    """Each program, by its file name."""

    @field_validator("code")
    @classmethod
    def _stays_in_its_folder(cls, code: dict[str, str]) -> dict[str, str]:
        return {checked_relative(name): text for name, text in code.items()}
