"""Which chapter each question is in, and what the paper calls both."""

from collections.abc import Collection
from dataclasses import dataclass

from reportgen.document.edition import Edition
from reportgen.results.document import Document


@dataclass(frozen=True)
class Chapters:
    """A position is a question's place in the study, from 0."""

    results: Document
    edition: Edition

    @property
    def positions(self) -> list[int]:
        """All of them, in the paper's order."""
        return [position for parts in self.results.chapters.values() for position in parts]

    @property
    def first_positions(self) -> list[int]:
        """That of each chapter's first question."""
        return [parts[0] for parts in self.results.chapters.values()]

    def _number(self, position: int) -> int:
        return next(number for number, parts in self.results.chapters.items() if position in parts)

    def beside(self, position: int) -> list[int]:
        """The questions of this one's chapter, itself included."""
        return self.results.chapters[self._number(position)]

    def chapter_label(self, position: int) -> str:
        """Such as "Question 2"; empty in a paper of one question."""
        if len(self.results.questions) == 1:
            return ""
        number = self._number(position)
        numerals = self.edition.terms.values["numerals"]
        shown = numerals[number - 1] if number <= len(numerals) else number
        return self.edition.terms.term("words.question", number=shown)

    def label(self, position: int) -> str:
        """The same, with the question's place in a chapter that it shares."""
        parts = self.beside(position)
        chapter = self.chapter_label(position)
        if len(parts) == 1:
            return chapter
        return self.edition.terms.term(
            "words.part", question=chapter, part=parts.index(position) + 1
        )

    def labels(self, positions: Collection[int]) -> str:
        """These questions in a list, in which a chapter stands for all of its parts."""
        names = []
        for position in self.positions:
            if set(self.beside(position)) <= set(positions):
                names.append(self.chapter_label(position))
            elif position in positions:
                names.append(self.label(position))
        return self.edition.terms.term("words.comma").join(dict.fromkeys(names))

    def title(self, position: int) -> str:
        """The one title that the chapter's questions have between them, or else nothing."""
        answers = [self.results.questions[part] for part in self.beside(position)]
        titles = {self.edition.words(answer).question_title() for answer in answers} - {""}
        return titles.pop() if len(titles) == 1 else ""
