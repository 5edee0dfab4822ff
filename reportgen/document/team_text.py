"""The team's own Markdown files for one language's paper."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from reportgen.document.exhibits import Exhibits, fenced
from reportgen.file_names import file_within
from reportgen.language.markdown import tidied
from reportgen.text_files import read_text

REWRITTEN = "rewritten"


@dataclass
class TeamText:
    """Reads the files that a paper asks for, and remembers which it has used."""

    folder: Path | None
    exhibits: Exhibits
    slots: list[str] = field(default_factory=list)
    """The names of the places that take added text."""
    texts: dict[str, str] = field(default_factory=dict)
    """What each file that is in the paper says, by its name inside the folder."""
    characters: Counter[str] = field(default_factory=Counter)
    """How much the team has added to each section."""

    def _read(self, name: str) -> str:
        path = self.folder and file_within(self.folder, name)
        text = read_text(path) if path else ""
        markdown = tidied(text)
        if markdown:
            self.texts[name] = text
        return markdown

    def slot(self, name: str) -> str:
        """The text to add at this place; nothing if the place has had it."""
        if name in self.slots:
            return ""
        self.slots.append(name)
        return self._read(f"{name}.md")

    def added(self, markdown: str, section: str) -> str:
        """Text that the team adds to a section, with its citations."""
        self.characters[section] += len(re.sub(r"\s", "", markdown))
        return self.exhibits.with_citations(markdown)

    def rewritten(self, section: str) -> str:
        """The marked text that replaces this section's prose, if there is any."""
        text = self._read(f"{REWRITTEN}/{section}.md")
        return of_origin("rewritten", self.exhibits.with_citations(text))


def of_origin(origin: str, markdown: str) -> str:
    """Whole paragraphs, between marks that tell them from the stock text."""
    if not markdown.strip():
        return ""
    return f"{fenced(f'.origin of={origin}')}{markdown}{fenced('.origin of=stock')}"
