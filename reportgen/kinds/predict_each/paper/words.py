"""The words for several predictions."""

from collections.abc import Iterable
from dataclasses import dataclass

from reportgen.kinds.predict.paper.words import PredictWords
from reportgen.kinds.predict_each.records import EachAnswer, Part
from reportgen.language.words import GroupedWords


@dataclass(frozen=True)
class EachWords(GroupedWords):
    """What these templates can call. Inside `as_member`, those of a prediction apply."""

    answer: EachAnswer

    def subject(self, part: Part) -> str:
        """A part in running text: its target, its group, or both."""
        if part.by is None:
            return self.name(part.answer.target)
        if not self.answer.has_several_targets:
            return self.by_name(part.by)
        target = self.name(part.answer.target)
        return self.term("words.target_in", target=target, group=self.by_name(part.by))

    def subjects(self, parts: Iterable[Part]) -> str:
        """Parts as a phrase."""
        return self.listing(map(self.subject, parts))

    def plain_subject(self, part: Part) -> str:
        """A part in a table."""
        names = []
        if self.answer.has_several_targets:
            names.append(self.plain_name(part.answer.target))
        if part.by is not None:
            names.append(self.level(str(self.answer.by), part.by))
        return self.term("words.comma").join(names)


def words_of(words: EachWords, part: Part) -> PredictWords:
    """The words of one part's own prediction."""
    return PredictWords(
        words.language, words.values, words.numbers, part.answer, capitals=words.capitals
    )
