"""The settings of a chapter that the team wrote."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator

from reportgen.kinds.text.cleaning import cleaned
from reportgen.kinds.text.links import file_of, shown_sources
from reportgen.results.record import Text
from reportgen.settings.base import About, Question, as_list
from reportgen.text_files import read_text


class TextQuestion(Question):
    """A Markdown file, with a paragraph for the abstract and the code behind it."""

    ASKS = About("A chapter of our own", "自己写的一章")
    MAIN = ("text", "abstract")

    OWN_FILES = ("text", "code")

    text: Annotated[
        Path | dict[str, Path],
        About(
            "The chapter's Markdown file, or one per language.",
            "本章的 Markdown 文件，可按语言各给一个。",
        ),
    ]
    abstract: Annotated[
        Text | None, About("Its paragraph in the abstract.", "本问在摘要中的一段话。")
    ] = None
    code: Annotated[
        list[Path],
        BeforeValidator(as_list),
        About("Programs for the appendix and the archive.", "放入附录和支撑材料的程序文件。"),
    ] = []

    @property
    def chapters(self) -> dict[str, Path]:
        """The file for each language; "" stands for every language."""
        return self.text if isinstance(self.text, dict) else {"": self.text}

    def inputs(self) -> list[Path]:
        """The chapters, the pictures and tables that they show, and the code."""
        files = [*self.chapters.values(), *self.code]
        for chapter in self.chapters.values():
            sources = shown_sources(cleaned(read_text(chapter))) if chapter.is_file() else []
            files += filter(None, (file_of(source, chapter) for source in sources))
        return files


SETTINGS = TextQuestion
