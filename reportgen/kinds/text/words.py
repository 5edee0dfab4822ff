"""A team's chapter as the Markdown that the paper takes."""

import re
from dataclasses import dataclass

from markupsafe import Markup

from reportgen.errors import refusal
from reportgen.kinds.text.blocks import with_blank_lines
from reportgen.kinds.text.labels import with_own_labels
from reportgen.kinds.text.links import HEADING, LINK, find_all, replace_all
from reportgen.kinds.text.record import Chapter, TextAnswer
from reportgen.kinds.text.typed_numbers import bare_caption, bare_title, without_typed_numbers
from reportgen.language.markdown import pipe_table, tidied
from reportgen.language.words import Words

# By suffix, where that is not the name itself. A listing without a language is Python.
CODE_LANGUAGES = {"py": "", "m": "matlab", "jl": "julia", "h": "c", "txt": "text"}


@dataclass(frozen=True)
class TextWords(Words):
    """What the templates of a team's chapter can call."""

    answer: TextAnswer

    def _chapter(self) -> Chapter:
        for language in (self.language, self.values.get("based_on"), ""):
            if language in self.answer.chapters:
                return self.answer.chapters[language]
        raise refusal(
            f'The chapter has no text in “{self.language}”. Add {self.language} = "FILE" to its `text`.',
            f'本章没有“{self.language}”的文字，请在其 text 设置中加上 {self.language} = "文件名"。',
        )

    def question_title(self) -> str:
        """The question's `title`, or else the heading above the team's text; it may be empty."""
        title = super().question_title() or Markup(self._chapter().title or "")
        return Markup(bare_title(title)) if isinstance(title, Markup) else bare_title(title)

    def code_language(self, file: str) -> str:
        """The language of a program, for `code()`."""
        suffix = file.rpartition(".")[2].lower()
        return CODE_LANGUAGES.get(suffix, suffix if suffix.isalnum() else "text")

    def chapter_abstract(self) -> Markup:
        """The team's paragraph for the abstract; it may be empty."""
        return Markup(tidied(self.own(self.answer.abstract) or ""))

    def chapter_text(self, prefix: str, level: int = 1) -> Markup:
        """The team's text, with its top headings at this level. `prefix` sets its labels apart."""
        markdown = without_typed_numbers(tidied(self._chapter().markdown))
        markdown = with_own_labels(with_blank_lines(markdown), prefix)
        markdown = replace_all(HEADING, markdown, lambda found: "\n" + "#" * (level - 1) + found[0])
        numbered = [
            link
            for link in find_all(LINK, markdown)
            if link["shown"] and (link["caption"] or link["source"] in self.answer.pictures)
        ]
        # A reference means the place where its file is first shown.
        firsts = {link["source"]: link.start() for link in reversed(numbered)}
        return Markup(replace_all(LINK, markdown, lambda link: self._link(link, prefix, firsts)))

    def _link(self, link: re.Match[str], prefix: str, firsts: dict[str, int]) -> str:
        source = link["source"]
        is_table = source in self.answer.tables
        if not is_table and source not in self.answer.pictures:
            return link[0]
        label = f"{'tab' if is_table else 'fig'}:{prefix}-{source.partition('.')[0]}"
        if not link["shown"]:
            if source not in firsts:
                raise refusal(
                    "A table that the text refers to needs a caption: ![caption](file).",
                    "被引用的表格须有标题：![标题](文件名)。",
                )
            return f"[]{{.ref key={label}}}"
        if firsts.get(source) != link.start():
            label += f"-{link.start()}"
        caption = bare_caption(link["caption"])
        if not is_table:
            attributes = (link["attributes"] or "").strip("{}")
            return f"\n\n![{caption}]({source}){{key={label} {attributes}}}\n\n"
        header, *rows = self.answer.tables[source]
        table = pipe_table(header, rows)
        if not link["caption"]:
            return f"\n\n{table}\n\n"
        return f"\n\n::: {{.table key={label} own=1}}\n{caption or '[]{}'}\n\n{table}\n:::\n\n"
